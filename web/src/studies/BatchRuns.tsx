// The runs of a batch that have ended, each with its values and its metrics.
import { post, url, type Answer } from "../api";
import { useLoad } from "../shell/hooks";
import { href } from "../shell/route";
import { number, spaced } from "../shell/format";

const MOST = 200;
const SQL = `SELECT * EXCLUDE (worker, cpu_s, error) FROM runs WHERE status <> 'waiting'
  ORDER BY run LIMIT ${MOST + 1}`;

export function BatchRuns({ id }: { id: string }) {
  const { value, error } = useLoad(() => post<Answer>(url`studies/${id}/sql`, { sql: SQL }), [id]);
  if (error) return <p class="notice bad">{error}</p>;
  if (!value?.rows.length) return null;
  const shown = (cell: string | null) => (/^-?\d+\.\d+$/.test(cell ?? "") ? number(+cell!) : cell);
  const idOf = (run: string | null) => `study:${id}:${run}`;
  const complete = value.rows.filter((row) => row.at(-1) === "complete");
  /** A run is set against the first that has its seed, which is in the second column. */
  function comparison([run, seed]: (string | null)[]) {
    const [first] = complete.find((row) => row[1] === seed)!;
    return (
      first !== run && (
        <a href={href("compare", idOf(first), idOf(run))}>Compare with run {first}</a>
      )
    );
  }
  return (
    <section class="panel found" aria-label="Finished runs">
      <h2>Finished runs</h2>
      {value.rows.length > MOST && <p class="soft">The first {MOST}. The table runs has all.</p>}
      <div class="batch-runs" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {value.columns.map((column) => (
                <th key={column}>{spaced(column)}</th>
              ))}
              <th aria-label="Comparison" />
            </tr>
          </thead>
          <tbody>
            {value.rows.slice(0, MOST).map(([run, ...cells]) => (
              <tr key={run}>
                <th>
                  {cells.at(-1) === "complete" ? (
                    <a href={href("run", idOf(run), "watch")}>Run {run}</a>
                  ) : (
                    `Run ${run}`
                  )}
                </th>
                {cells.map((cell, n) => (
                  <td key={n}>{shown(cell)}</td>
                ))}
                <td>{cells.at(-1) === "complete" && comparison([run, ...cells])}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
