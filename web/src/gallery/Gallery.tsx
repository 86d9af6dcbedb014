// The first page: the user's own scenarios and the examples, each with a picture.
import { Dices, Plus, Upload } from "lucide-preact";
import { useState } from "preact/hooks";
import { get, post, url, type Checked, type Imported, type Listed } from "../api";
import { useLoad } from "../shell/hooks";
import { FileButton, useBusy, Waiting } from "../shell/widgets";
import { go, href } from "../shell/route";
import { count } from "../shell/format";
import { RandomHomeForm } from "../studies/HomeForms";
import { DrawingForm } from "./DrawingForm";
import "./gallery.css";
import { LogForm, openFiles } from "./OpenFiles";
import { Thumbnail } from "./Thumbnail";

/** One of each kind leads the examples. */
const FIRST = ["apartment", "starter", "office-fire", "bicing", "smart-room"];

export function Gallery() {
  const listed = useLoad(() => get<Listed[]>(url`scenarios`), []);
  const [importing, start] = useBusy();
  const [held, setHeld] = useState<{ files: File[]; answer: Imported } | null>(null);
  const [random, setRandom] = useState(false);
  if (!listed.value) return <Waiting on={listed} />;
  const own = listed.value.filter((each) => !each.example).sort((a, b) => b.changed - a.changed);
  const rank = ({ name }: Listed) => FIRST.indexOf(name) + 1 || FIRST.length + 1;
  const examples = listed.value.filter((each) => each.example).sort((a, b) => rank(a) - rank(b));

  async function open(files: File[]) {
    setHeld(null);
    const answer = await openFiles(files);
    if (answer) setHeld({ files, answer });
  }

  return (
    <div class="scroll">
      <div class="page stack">
        <div class="row wrap">
          <h1 class="grow">Your scenarios</h1>
          <FileButton multiple onFiles={(files) => start(() => open(files))}>
            <Upload /> {importing ? "Opening…" : "Open files"}
          </FileButton>
          <button aria-expanded={random} onClick={() => setRandom(!random)}>
            <Dices /> Random home
          </button>
          <NewScenario />
        </div>
        {random && <RandomHomeForm onCancel={() => setRandom(false)} />}
        {held?.answer.kind === "drawing" && (
          <DrawingForm files={held.files} held={held.answer} onCancel={() => setHeld(null)} />
        )}
        {held?.answer.kind === "log" && (
          <LogForm
            files={held.files}
            plans={[...own, ...examples]}
            onCancel={() => setHeld(null)}
          />
        )}
        {own.length ? (
          <Cards scenarios={own} />
        ) : (
          <p class="panel empty">
            None yet. Draw your own home with New scenario, open a scenario file or a plan (IFC,
            DXF, PDF, Sweet Home 3D or Linac), or start from a random home or an example below.
          </p>
        )}
        <h1>Examples</h1>
        <Cards scenarios={examples} />
      </div>
    </div>
  );
}

function NewScenario() {
  const [name, setName] = useState("");
  const [busy, start] = useBusy();
  async function create() {
    const made = await post<Listed>(url`scenarios`, { name: name.trim() || "home" });
    go("scenario", made.id, "plan");
  }
  return (
    <form class="row" onSubmit={(event) => (event.preventDefault(), start(create))}>
      <input
        aria-label="Name of the new scenario"
        placeholder="Name, such as home"
        value={name}
        onInput={(event) => setName(event.currentTarget.value)}
      />
      <button class="primary" aria-busy={busy}>
        <Plus /> New scenario
      </button>
    </form>
  );
}

function Cards({ scenarios }: { scenarios: Listed[] }) {
  return (
    <div class="cards">
      {scenarios.map((scenario) => (
        <Card key={scenario.id} scenario={scenario} />
      ))}
    </div>
  );
}

// One at a time, so that a large gallery never stands in the way of what the user does next.
let queue: Promise<unknown> = Promise.resolve();
const known = new Map<string, Checked>();

function checked({ id, changed }: Listed): Promise<Checked> {
  const key = `${id} ${changed}`;
  if (known.has(key)) return Promise.resolve(known.get(key)!);
  const answer = queue.then(async () => {
    if (!document.querySelector(".cards")) throw new Error("The gallery was left.");
    known.set(key, known.get(key) ?? (await post(url`scenarios/${id}/check`, {})));
    return known.get(key)!;
  });
  queue = answer.catch(() => {});
  return answer;
}

function Card({ scenario }: { scenario: Listed }) {
  const found = useLoad(() => checked(scenario), [scenario]).value;
  return (
    <a class="card" href={href("scenario", scenario.id, "start")}>
      <Thumbnail sketch={found?.sketch} />
      <div class="row">
        <h2 class="grow clip">{scenario.name}</h2>
        {!!found?.problems.length && (
          <span class="tag failed">{count(found.problems.length, "problem")}</span>
        )}
      </div>
      <p class="soft small">{scenario.about}</p>
    </a>
  );
}
