// The batches, corpora, forecasts and placements of the workspace.
import { House, Trash2 } from "lucide-preact";
import { get, url, type Study } from "../api";
import { StatusTag } from "../shell/serverStatus";
import { trash } from "../shell/files";
import { useLoad } from "../shell/hooks";
import { attempt, IconButton, Waiting } from "../shell/widgets";
import { href } from "../shell/route";
import { ago } from "../shell/format";
import { CorpusForm } from "./HomeForms";

export function StudyList({ withForm }: { withForm: boolean }) {
  const studies = useLoad(() => get<Study[]>(url`studies`), [], 2000);
  if (!studies.value) return <Waiting on={studies} />;

  async function discard(id: string) {
    await trash(url`studies/${id}`, id);
    studies.reload();
  }

  return (
    <div class="scroll">
      <div class="page stack">
        <div class="row wrap">
          <h1 class="grow">Studies</h1>
          <a class="button" href={href("studies", "corpus")}>
            <House /> New corpus of homes
          </a>
        </div>
        {withForm && <CorpusForm />}
        {studies.value.length ? (
          <div class="panel runs">
            <table>
              <tbody>
                {studies.value.map(({ id, status, cause, answer, doing, changed }) => (
                  <tr key={id}>
                    <th>
                      <a href={href("study", id)}>{id}</a>
                    </th>
                    <td>
                      <StatusTag status={status} />
                    </td>
                    <td class={`small clip ${cause ? "bad" : "soft"}`}>
                      {(cause ?? answer ?? doing).split("\n")[0]}
                    </td>
                    <td class="soft">{ago(changed)}</td>
                    <td>
                      <IconButton
                        icon={Trash2}
                        label={`Move ${id} to the trash`}
                        disabled={status === "live"}
                        onClick={() => attempt(() => discard(id))}
                      />
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        ) : (
          <div class="panel empty">
            <p>
              None yet. A study is a batch of runs, a corpus of generated homes, a forecast, or a
              search for where devices should go.
            </p>
            <a href={href("")}>Choose a scenario, and then Study</a>
          </div>
        )}
      </div>
    </div>
  );
}
