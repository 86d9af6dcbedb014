// Every saved version of a scenario and of its scripts, to look at and to restore.
import { useState } from "preact/hooks";
import { get, request, url, type Version } from "../api";
import { useLoad } from "../shell/hooks";
import { Action, say, Waiting } from "../shell/widgets";
import { count } from "../shell/format";
import { CodeEditor } from "../text/CodeEditor";
import type { Draft } from "./draft";
import { linesOnlyIn, type Line } from "./lines";
import { textOf } from "./syncedFiles";

/** As many as the server gives at once. */
const PAGE = 200;
const MOST_LINES = 100;
const TIME = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });

export function HistoryTab({ draft }: { draft: Draft }) {
  const [pages, setPages] = useState(1);
  const [chosen, choose] = useState<Version | null>(null);
  const loaded = useLoad(() => versionsOf(draft.about.id, pages), [draft.files.disk.value, pages]);
  if (!loaded.value) return <Waiting on={loaded} />;
  const versions = loaded.value.filter(({ file }) => draft.files.isText(file));
  const shown = chosen ?? versions.at(0);
  if (!shown) return <p class="empty grow">No version has been saved yet.</p>;
  return (
    <div class="history">
      <section aria-label="Versions">
        <ul class="entries">
          {versions.map((version) => (
            <li key={version.number}>
              <button
                aria-pressed={version.number === shown.number}
                onClick={() => choose(version)}
              >
                <span>
                  <b>{version.file}</b> {TIME.format(1000 * version.time)}
                </span>
                <span class="soft small">
                  {version.source === "disk" ? "Found on disk" : "Saved in the studio"}
                  {version.line && `, line ${version.line}`}
                  {version.excerpt && `: ${version.excerpt}`}
                </span>
              </button>
            </li>
          ))}
        </ul>
        {loaded.value.length === pages * PAGE && (
          <button onClick={() => setPages(pages + 1)}>Show older versions</button>
        )}
      </section>
      <Preview key={shown.number} draft={draft} version={shown} />
    </div>
  );
}

async function versionsOf(id: string, pages: number): Promise<Version[]> {
  const versions = await get<Version[]>(url`scenarios/${id}/history`);
  for (let page = 1; page < pages && versions.length === page * PAGE; page++) {
    const before = versions.at(-1)!.number;
    versions.push(...(await get<Version[]>(url`scenarios/${id}/history?before=${before}`)));
  }
  return versions;
}

function Preview({ draft, version }: { draft: Draft; version: Version }) {
  const { file, number, time } = version;
  const address = url`scenarios/${draft.about.id}/history/${number}`;
  const loaded = useLoad(async () => textOf(await request(address)), []);
  const [text, now] = [loaded.value, draft.files.mine(file)];
  if (text === undefined) return <Waiting on={loaded} />;
  if (text === null)
    return (
      <p class="empty grow">
        This version is not UTF-8 text, so the studio cannot show it.
        <a href={address} download={file}>
          Download it
        </a>
      </p>
    );

  const [back, out] = [linesOnlyIn(text, now ?? ""), linesOnlyIn(now ?? "", text)];
  const effects = [
    back.length && `brings back ${count(back.length, "line")}`,
    out.length && `takes out ${count(out.length, "line")}`,
  ];
  const effect = effects.filter(Boolean).join(" and ") || "changes only the order or the spacing";
  async function restore(text: string) {
    await draft.save();
    draft.choose(file, text);
    say(`${file} is now as it was on ${TIME.format(1000 * time)}. Undo takes that back.`);
  }

  return (
    <section class="fill" aria-label="Version">
      <div class="files row wrap">
        <span class="grow">
          {text === now
            ? `${file} is like this now.`
            : now === null
              ? `${file} has been deleted or renamed. Restoring brings it back.`
              : `Restoring ${file} ${effect}.`}
        </span>
        {text !== now && (
          <Action class="primary" work={() => restore(text)}>
            Restore
          </Action>
        )}
      </div>
      {now !== null && back.length + out.length > 0 && (
        <div class="changed-lines">
          <Lines lines={back} Tag="ins" />
          <Lines lines={out} Tag="del" />
        </div>
      )}
      <CodeEditor
        label={`${file}, version ${number}`}
        language={file === draft.main ? "yaml" : "ail"}
        value={text}
        readOnly
      />
    </section>
  );
}

function Lines({ lines, Tag }: { lines: Line[]; Tag: "ins" | "del" }) {
  return (
    <>
      {lines.slice(0, MOST_LINES).map(({ number, text }) => (
        <Tag key={number}>
          {Tag === "ins" ? "+" : "−"} {String(number).padStart(3)} {text}
        </Tag>
      ))}
      {lines.length > MOST_LINES && <Tag>and {count(lines.length - MOST_LINES, "more line")}</Tag>}
    </>
  );
}
