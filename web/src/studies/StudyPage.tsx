// One study: how far it is, and then what it found.
import { Download, Square } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { get, post, url, type Findings, type Study } from "../api";
import { Downloads } from "../results/Downloads";
import { Sql } from "../results/Sql";
import { StatusTag } from "../shell/serverStatus";
import { save } from "../shell/files";
import { useLoad } from "../shell/hooks";
import { Action, Waiting } from "../shell/widgets";
import { BatchRuns } from "./BatchRuns";
import { CorpusHomes } from "./CorpusHomes";
import { FindingsView } from "./FindingsView";
import { Verdict } from "./Verdict";

const TABLES = [
  "readings",
  "positions",
  "activities",
  "incidents",
  "signals",
  "packets",
  "things",
  "sensors",
  "people",
  "days",
];
/** By the kind of a study that has many runs: the table that lists them. */
const LISTED_IN: Record<string, string> = { batch: "runs", corpus: "homes", copies: "homes" };

export function StudyPage({ id }: { id: string }) {
  const [live, setLive] = useState(true);
  const status = useLoad(() => get<Study>(url`studies/${id}`), [], live ? 500 : 0);
  const study = status.value;
  useEffect(() => setLive((study?.status ?? "live") === "live"), [study]);
  if (!study) return <Waiting on={status} />;
  const command = (name: string) => async () => {
    await post(url`studies/${id}/${name}`, {});
    status.reload();
  };

  return (
    <>
      <div class="bar row">
        <h1>{id}</h1>
        <StatusTag status={study.status} />
        <span class="grow" />
        {study.cancellable && (
          <Action work={command("cancel")} busy="Cancelling…">
            <Square /> Cancel
          </Action>
        )}
        {study.status !== "live" && (
          <Action work={() => save(url`studies/${id}/download`)} busy="Writing…">
            <Download /> Download
          </Action>
        )}
      </div>
      <div class="scroll">
        <div class="page stack">
          {status.error && (
            <p class="notice bad" role="alert">
              {status.error}
            </p>
          )}
          {study.status === "live" ? (
            <div class="panel stack">
              {study.share === null ? (
                <progress key="endless" aria-label="Progress" />
              ) : (
                <progress aria-label="Progress" value={study.share} />
              )}
              <p class="doing">{study.doing}</p>
              <p class="soft small">
                {study.cancellable
                  ? "It goes on if you leave this page."
                  : "It is running outside the studio."}
              </p>
            </div>
          ) : (
            <Outcome
              key={study.doing}
              study={study}
              resume={command("resume")}
              onChange={status.reload}
            />
          )}
        </div>
      </div>
    </>
  );
}

function Outcome(props: { study: Study; resume(): Promise<void>; onChange(): void }) {
  const { study, resume } = props;
  const { id, cause } = study;
  const loaded = useLoad(() => get<Findings | null>(url`studies/${id}/findings`), []);
  const findings = loaded.value;
  if (findings === undefined) return <Waiting on={loaded} />;
  const notes = findings?.notes.slice(findings.verdict ? 0 : 1) ?? [];
  // An unfinished batch's last failure says that it is unfinished, as its verdict does.
  const unfinished = findings?.verdict?.step.do === "resume";
  const failures = findings?.failures.slice(0, unfinished ? -1 : undefined) ?? [];
  const listed = findings && LISTED_IN[findings.kind];
  return (
    <>
      <Verdict {...{ study, findings, resume }} />
      {cause && !findings?.failures.includes(cause) && (
        <p class="notice bad" role="alert">
          {cause}
        </p>
      )}
      {findings && <FindingsView findings={{ ...findings, notes, failures }} />}
      {findings?.kind === "batch" && <BatchRuns id={id} />}
      {findings?.kind === "corpus" && <CorpusHomes id={id} onExtended={props.onChange} />}
      {listed && (
        <>
          <h2>Downloads of all its {listed}</h2>
          <Downloads path={url`studies/${id}/download`} many />
          <h2>SQL over all its {listed}</h2>
          <Sql
            path={url`studies/${id}/sql`}
            rows={Object.fromEntries([listed, ...TABLES].map((table) => [table, null]))}
          />
        </>
      )}
    </>
  );
}
