// The finished homes of a corpus, each with a link to its run, and a way to make more.
import { post, url, type Answer } from "../api";
import OPTIONS from "../generated/options.json";
import { useChoices } from "../scenario/useChoices";
import { spaced } from "../shell/format";
import { useLoad } from "../shell/hooks";
import { href } from "../shell/route";
import { Action } from "../shell/widgets";

const MOST = 200;
const SQL = `FROM homes ORDER BY home LIMIT ${MOST + 1}`;
const COUNT = {
  ...OPTIONS.corpus.count,
  label: "homes in all",
  about: "The homes that it has stay as they are.",
  default: "",
};

export function CorpusHomes({ id, onExtended }: { id: string; onExtended(): void }) {
  const { value, error } = useLoad(() => post<Answer>(url`studies/${id}/sql`, { sql: SQL }), [id]);
  const form = useChoices(id, "extension", [COUNT]);
  const extend = () =>
    form.submit((asked) => post(url`studies/${id}/extend`, asked).then(onExtended));
  if (error) return <p class="notice bad">{error}</p>;
  if (!value?.rows.length) return null;
  return (
    <section class="panel found stack" aria-label="Homes" ref={form.element}>
      <h2>Homes</h2>
      {value.rows.length > MOST && <p class="soft">The first {MOST}. The table homes has all.</p>}
      <div class="batch-runs" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {value.columns.map((column) => (
                <th key={column}>{column === "area_m2" ? "area (m²)" : spaced(column)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {value.rows.slice(0, MOST).map(([home, ...cells]) => (
              <tr key={home}>
                <th>
                  <a href={href("run", `study:${id}:${home}`, "watch")}>Home {home}</a>
                </th>
                {cells.map((cell, n) => (
                  <td key={n}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div class="home-fields">
        {form.field(COUNT)}
        <div>
          <Action busy="Starting…" work={extend}>
            Extend the corpus
          </Action>
        </div>
      </div>
      {form.refusal}
    </section>
  );
}
