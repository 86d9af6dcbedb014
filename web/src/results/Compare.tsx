// Two runs side by side, on one timeline.
import { useEffect, useMemo, useState } from "preact/hooks";
import { get, url, type Findings, type Stage, type Status } from "../api";
import { Clock, Feed } from "../run/clock";
import { Scenery } from "../run/Scenery";
import { Timeline } from "../run/Timeline";
import { useLoad } from "../shell/hooks";
import { Waiting } from "../shell/parts";
import { href } from "../shell/route";
import { duration, number, shown } from "../shell/words";
import { Found } from "../studies/Found";
import { Charts } from "./Charts";

export function Compare({ ids }: { ids: string[] }) {
  const loaded = useLoad(
    () =>
      Promise.all([
        Promise.all(ids.map((id) => get<Status>(url`runs/${id}`))),
        Promise.all(ids.map((id) => get<Stage>(url`runs/${id}/stage`))),
      ]),
    [],
  );
  return loaded.value ? (
    <Pair runs={loaded.value[0]} stages={loaded.value[1]} />
  ) : (
    <Waiting on={loaded} />
  );
}

function Pair({ runs, stages }: { runs: Status[]; stages: Stage[] }) {
  const longer = runs[Number(runs[1].simulated_s > runs[0].simulated_s)];
  const clock = useMemo(() => new Clock(longer.simulated_s), []);
  const feeds = useMemo(() => runs.map(({ id }) => new Feed(id, clock)), []);
  const [selected, onSelect] = useState<string | null>(null);
  useEffect(() => {
    const stops = feeds.map((feed) => feed.start());
    return () => stops.forEach((stop) => stop());
  }, []);
  return (
    <>
      <div class="scroll">
        <div class="page stack">
          <div class="pair">
            {runs.map((run, n) => (
              <section key={n} class="panel" aria-label={run.id}>
                <h2>
                  <i /> <a href={href("run", run.id, "watch")}>{run.id}</a>
                </h2>
                <Scenery feed={feeds[n]} stage={stages[n]} {...{ selected, onSelect }} />
              </section>
            ))}
          </div>
          <Differences runs={runs} />
          {stages.every(({ sensors }) =>
            Object.values(sensors).some(({ type }) => type === "motion"),
          ) && <Likeness runs={runs} />}
          <Charts runs={runs} clock={clock} />
        </div>
      </div>
      <Timeline clock={clock} run={{ ...longer, status: "complete" }} />
    </>
  );
}

function Likeness({ runs: [first, second] }: { runs: Status[] }) {
  const found = useLoad(() => get<Findings>(url`runs/${first.id}/likeness/${second.id}`), []);
  return found.value ? <Found findings={found.value} /> : <Waiting on={found} />;
}

function Differences({ runs }: { runs: Status[] }) {
  const given = runs.map((run): Record<string, unknown> => ({
    scenario: run.name,
    seed: run.seed,
    ...run.parameters,
    simulated: duration(run.simulated_s),
    "edits while live": run.edits.length,
  }));
  const keys = (records: object[]) => [...new Set(records.flatMap(Object.keys))];
  const differing = keys(given).filter((key) => shown(given[0][key]) !== shown(given[1][key]));
  return (
    <div class="panel runs">
      <table aria-label="Differences">
        <thead>
          <tr>
            <th aria-label="What" />
            {runs.map(({ id }, n) => (
              <th key={n} class="numeric">
                {id}
              </th>
            ))}
            <th class="numeric">Change</th>
          </tr>
        </thead>
        <tbody>
          {differing.map((key) => (
            <tr key={key} class="given">
              <th>{key}</th>
              {given.map((each, n) => (
                <td key={n} class="numeric">
                  {shown(each[key])}
                </td>
              ))}
              <td />
            </tr>
          ))}
          {keys(runs.map((run) => run.figures)).map((key) => {
            const [a, b] = runs.map((run): number | undefined => run.figures[key]);
            const change = a && b !== undefined && a !== b ? (100 * (b - a)) / a : null;
            return (
              <tr key={key}>
                <th>{key}</th>
                {[a, b].map((value, n) => (
                  <td key={n} class="numeric">
                    {value === undefined ? "–" : number(value)}
                  </td>
                ))}
                <td class="numeric soft">
                  {change === null ? "" : `${change > 0 ? "+" : ""}${change.toFixed(1)} %`}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
