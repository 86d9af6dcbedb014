// Two runs: first what differs between them, and then the two side by side, on one timeline.
import { useEffect, useMemo, useState } from "preact/hooks";
import { get, url, type Differences, type Findings, type Stage, type Status } from "../api";
import { Clock } from "../run/clock";
import { FrameLoader } from "../run/frameLoader";
import { RunPicture } from "../run/RunPicture";
import { Timeline } from "../run/Timeline";
import { StatusTag } from "../shell/serverStatus";
import { useLoad } from "../shell/hooks";
import { Waiting } from "../shell/widgets";
import { href } from "../shell/route";
import { clockOf } from "../shell/format";
import { FindingsView } from "../studies/FindingsView";
import { Charts } from "./Charts";
import "./compare.css";
import { DifferenceTables } from "./DifferenceTables";
import { alignment, causes, cautions, effects } from "./sentences";

const isLive = (run: Status) => run.status === "live";

export function Compare({ ids }: { ids: string[] }) {
  const [live, setLive] = useState(false);
  const statuses = useLoad(
    () => Promise.all(ids.map((id) => get<Status>(url`runs/${id}`))),
    [],
    live ? 2000 : 0,
  );
  const runs = statuses.value;
  const broken = runs?.find((run) => !run.start);
  const stages = useLoad(
    async () => runs && !broken && Promise.all(ids.map((id) => get<Stage>(url`runs/${id}/stage`))),
    [runs?.map((run) => `${run.status} ${run.edits.length}`).join()],
  );
  useEffect(() => setLive(!!runs?.some(isLive)), [runs]);
  if (broken) return <Waiting on={{ error: `${broken.id} does not open: ${broken.cause}.` }} />;
  if (!runs || !stages.value) return <Waiting on={{ error: statuses.error ?? stages.error }} />;
  return <Pair runs={runs} stages={stages.value} />;
}

function Pair({ runs, stages }: { runs: Status[]; stages: Stage[] }) {
  const end = Math.max(...runs.map((run) => run.simulated_s));
  const clock = useMemo(() => new Clock(end), []);
  const feeds = useMemo(() => runs.map(({ id }) => new FrameLoader(id, clock)), []);
  const [selected, onSelect] = useState<string | null>(null);
  const live = runs.some(isLive);
  const found = useLoad(
    () => get<Differences>(url`runs/${runs[0].id}/differences/${runs[1].id}`),
    [],
    live ? 4000 : 0,
  );
  useEffect(() => {
    const stops = feeds.map((feed) => feed.start());
    return () => stops.forEach((stop) => stop());
  }, []);
  useEffect(() => {
    clock.end.value = end;
    feeds.forEach((feed) => feed.refresh());
  }, [runs]);
  const sensesMotion = ({ sensors }: Stage) =>
    Object.values(sensors).some(({ type }) => type === "motion");
  return (
    <>
      <div class="scroll">
        <div class="page stack">
          <h1>
            {runs[1].id} against {runs[0].id}
          </h1>
          <section class="panel stack" aria-label="What differs">
            {found.value ? (
              <p class="lead">
                {causes(runs, found.value)} {effects(runs, found.value)}
              </p>
            ) : (
              <p class={found.error ? "bad" : "soft"}>{found.error ?? "Comparing…"}</p>
            )}
            {[...cautions(runs), alignment(runs)].map((sentence) => (
              <p key={sentence} class="soft">
                {sentence}
              </p>
            ))}
          </section>
          {found.value && <DifferenceTables runs={runs} found={found.value} clock={clock} />}
          <div class="pair">
            {runs.map((run, n) => (
              <section key={n} class="panel" aria-label={run.id}>
                <header class="row wrap">
                  <h2 class={`clip run-${n}`}>
                    <a href={href("run", run.id, "watch")}>{run.id}</a>
                  </h2>
                  {run.status !== "complete" && <StatusTag status={run.status} />}
                  <OwnTime run={run} clock={clock} />
                </header>
                <RunPicture feed={feeds[n]} stage={stages[n]} {...{ selected, onSelect }} />
              </section>
            ))}
          </div>
          <Charts runs={runs} clock={clock} />
          {stages.every(sensesMotion) && <Likeness runs={runs} />}
        </div>
      </div>
      <Timeline clock={clock} runs={runs} />
    </>
  );
}

/** The moment that a run's picture shows, by its own clock. */
function OwnTime({ run, clock }: { run: Status; clock: Clock }) {
  const at = clock.at.value;
  return (
    <span class="soft small grow numeric own-time">
      {at > run.simulated_s && (isLive(run) ? "has only got to " : "ended ")}
      {clockOf(run, Math.min(at, run.simulated_s))}
    </span>
  );
}

function Likeness({ runs: [first, second] }: { runs: Status[] }) {
  const found = useLoad(
    () => get<Findings>(url`runs/${first.id}/likeness/${second.id}`),
    [first.status, second.status],
  );
  return (
    <>
      <h2>How alike their motion events are</h2>
      {found.value ? (
        <FindingsView findings={found.value} />
      ) : (
        <p class={found.error ? "notice bad" : "soft"}>{found.error ?? "Measuring…"}</p>
      )}
    </>
  );
}
