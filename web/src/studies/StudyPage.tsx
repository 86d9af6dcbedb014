// One study: how far it is, and then what it found.
import { Download, Square } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { get, post, url, type Findings, type Study } from "../api";
import { Sql } from "../results/Sql";
import { StatusTag } from "../shell/serverStatus";
import { save } from "../shell/files";
import { useLoad } from "../shell/hooks";
import { Action, Waiting } from "../shell/widgets";
import { BatchRuns } from "./BatchRuns";
import { FindingsView } from "./FindingsView";
import { Verdict } from "./Verdict";

const BATCH_TABLES = Object.fromEntries(
  [
    "runs",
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
  ].map((table) => [table, null]),
);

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
            <Outcome key={study.doing} study={study} resume={command("resume")} />
          )}
        </div>
      </div>
    </>
  );
}

function Outcome({ study, resume }: { study: Study; resume(): Promise<void> }) {
  const { id, cause } = study;
  const loaded = useLoad(() => get<Findings | null>(url`studies/${id}/findings`), []);
  const findings = loaded.value;
  if (findings === undefined) return <Waiting on={loaded} />;
  const notes = findings?.notes.slice(findings.verdict ? 0 : 1) ?? [];
  // An unfinished batch's last failure says that it is unfinished, as its verdict does.
  const unfinished = findings?.verdict?.step.do === "resume";
  const failures = findings?.failures.slice(0, unfinished ? -1 : undefined) ?? [];
  return (
    <>
      <Verdict {...{ study, findings, resume }} />
      {cause && !findings?.failures.includes(cause) && (
        <p class="notice bad" role="alert">
          {cause}
        </p>
      )}
      {findings && <FindingsView findings={{ ...findings, notes, failures }} />}
      {findings?.kind === "batch" && (
        <>
          <BatchRuns id={id} />
          <h2>SQL over all its runs</h2>
          <Sql path={url`studies/${id}/sql`} rows={BATCH_TABLES} />
        </>
      )}
    </>
  );
}
