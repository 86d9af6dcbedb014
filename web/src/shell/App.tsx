// The bar at the top, and the page that the address names.
import { Moon, Sun } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { reachable } from "../api";
import { Gallery } from "../gallery/Gallery";
import { Compare } from "../results/Compare";
import { RunList } from "../results/RunList";
import { RunPage } from "../run/RunPage";
import { ScenarioPage } from "../scenario/ScenarioPage";
import { StudyList } from "../studies/StudyList";
import { StudyPage } from "../studies/StudyPage";
import { NoServer } from "./serverStatus";
import { IconButton, Toast } from "./widgets";
import { href, route } from "./route";
import "./shell.css";
import { dark, toggleTheme } from "./theme";

export function App() {
  const [page, id, more] = route.value;
  const inRuns = ["runs", "run", "compare"].includes(page);
  const inStudies = ["studies", "study"].includes(page);
  useEffect(() => void (document.title = id ? `${id} · dwellsim` : "dwellsim"), [id]);
  return (
    <>
      <header class="top row">
        <a class="brand row" href={href("")} aria-label="dwellsim">
          <img src="./icon.svg" alt="" width={22} height={22} />
          <span>dwellsim</span>
        </a>
        <nav class="tabs grow" aria-label="Studio">
          <a href={href("")} aria-current={!inRuns && !inStudies && "page"}>
            Scenarios
          </a>
          <a href={href("runs")} aria-current={inRuns && "page"}>
            Runs
          </a>
          <a href={href("studies")} aria-current={inStudies && "page"}>
            Studies
          </a>
        </nav>
        <a class="button quiet soft" href="api/openapi.json" target="_blank">
          API
        </a>
        <IconButton
          icon={dark.value ? Sun : Moon}
          label={dark.value ? "Light theme" : "Dark theme"}
          onClick={toggleTheme}
        />
      </header>
      {!reachable.value && <NoServer />}
      <main>
        {page === "scenario" && id ? (
          <ScenarioPage key={id} id={id} tab={more ?? "start"} />
        ) : page === "run" && id ? (
          <RunPage key={id} id={id} tab={more ?? "watch"} />
        ) : page === "compare" && id && more ? (
          <Compare key={`${id}/${more}`} ids={[id, more]} />
        ) : page === "study" && id ? (
          <StudyPage key={id} id={id} />
        ) : inStudies ? (
          <StudyList withForm={id === "corpus"} />
        ) : inRuns ? (
          <RunList />
        ) : (
          <Gallery />
        )}
      </main>
      <Toast />
    </>
  );
}
