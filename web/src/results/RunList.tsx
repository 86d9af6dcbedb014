// The runs of the workspace: filtering them, and choosing two to compare.
import { Columns2, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { get, url, type Status } from "../api";
import { StatusTag } from "../shell/serverStatus";
import { trash } from "../shell/files";
import { useLoad } from "../shell/hooks";
import { attempt, IconButton, Waiting } from "../shell/widgets";
import { go, href } from "../shell/route";
import { ago, duration, number, settingsOf } from "../shell/format";
import "./results.css";

const MOST = 200;

export function RunList() {
  const runs = useLoad(() => get<Status[]>(url`runs`), [], 2000);
  if (!runs.value) return <Waiting on={runs} />;
  return (
    <div class="scroll">
      <div class="page stack">
        {runs.value.length ? (
          <RunTable title="Runs" runs={runs.value} onChange={runs.reload} />
        ) : (
          <div class="panel empty">
            <h2>No runs yet</h2>
            <a href={href("")}>Choose a scenario, and run it</a>
          </div>
        )}
      </div>
    </div>
  );
}

export function RunTable(props: { title: string; runs: Status[]; onChange(): void }) {
  const [filter, setFilter] = useState("");
  const [ticked, setTicked] = useState<string[]>([]);
  const words = filter.toLowerCase().split(/\s+/);
  const runs = props.runs.filter((run) => {
    const text = [run.id, run.name, run.status, `seed=${run.seed}`, ...settingsOf(run)].join(" ");
    return words.every((word) => text.toLowerCase().includes(word));
  });

  async function discard(id: string) {
    await trash(url`runs/${id}`, id);
    setTicked(ticked.filter((other) => other !== id));
    props.onChange();
  }

  return (
    <>
      <div class="row wrap">
        <h1 class="grow">{props.title}</h1>
        <input
          type="search"
          aria-label="Filter the runs"
          placeholder="Filter, such as failed or seed=3"
          size={28}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        <button disabled={ticked.length !== 2} onClick={() => go("compare", ...ticked)}>
          <Columns2 /> {ticked.length === 2 ? "Compare" : "Tick two to compare"}
        </button>
      </div>
      <div class="panel runs">
        <table>
          <thead>
            <tr>
              <th aria-label="Compared" />
              <th>Run</th>
              <th>Status</th>
              <th>Parameters</th>
              <th class="numeric">Seed</th>
              <th class="numeric">Simulated</th>
              <th class="numeric">Rows</th>
              <th>When</th>
              <th aria-label="Trash" />
            </tr>
          </thead>
          <tbody>
            {runs.slice(0, MOST).map((run) => (
              <tr key={run.id}>
                <td>
                  <input
                    type="checkbox"
                    aria-label={`Compare ${run.id}`}
                    checked={ticked.includes(run.id)}
                    onChange={({ currentTarget: { checked } }) =>
                      setTicked(
                        checked
                          ? [...ticked.slice(-1), run.id]
                          : ticked.filter((id) => id !== run.id),
                      )
                    }
                  />
                </td>
                <th>
                  <a href={href("run", run.id, "watch")}>{run.id}</a>
                </th>
                <td>
                  <StatusTag status={run.status} />
                </td>
                <td class="small clip" title={settingsOf(run).join("\n")}>
                  {run.cause ? (
                    <span class="bad">{run.status === "incomplete" ? "cut short" : run.cause}</span>
                  ) : (
                    <span class="soft">{settingsOf(run).join("  ")}</span>
                  )}
                </td>
                <td class="numeric">{run.seed}</td>
                <td class="numeric">{duration(run.simulated_s)}</td>
                <td class="numeric">
                  {number(Object.values(run.rows).reduce((sum, rows) => sum + rows, 0))}
                </td>
                <td class="soft">{ago(run.changed)}</td>
                <td>
                  <IconButton
                    icon={Trash2}
                    label={`Move ${run.id} to the trash`}
                    disabled={run.status === "live"}
                    onClick={() => attempt(() => discard(run.id))}
                  />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
        {!runs.length && <p class="empty">No run fits this filter.</p>}
        {runs.length > MOST && (
          <p class="empty">
            {number(runs.length - MOST)} older runs are left out. The filter finds them.
          </p>
        )}
      </div>
    </>
  );
}
