// A box for SQL over a run's tables.
import { Download, Play } from "lucide-preact";
import { useState } from "preact/hooks";
import { post, withJson, type Answer } from "../api";
import { save } from "../shell/files";
import { useLoad } from "../shell/hooks";
import { Action } from "../shell/widgets";
import { count, number } from "../shell/format";
import { CodeEditor } from "../text/CodeEditor";

const ALL = (table: string) => `SELECT * FROM ${table} LIMIT 100`;

/** `path` is that of a run's or a batch's SQL. A table's number of rows may be unknown. */
export function Sql({ path, rows }: { path: string; rows: Record<string, number | null> }) {
  const tables = Object.entries(rows).filter(([, rows]) => rows !== 0);
  const key = `sql ${path}`;
  const [sql, setSql] = useState(sessionStorage.getItem(key) ?? ALL(tables[0]?.[0] ?? "readings"));
  const [asked, setAsked] = useState({ sql: sessionStorage.getItem(key) === null ? sql : "" });
  const answer = useLoad(async () => (asked.sql ? post<Answer>(path, asked) : null), [asked]);

  function type(text: string) {
    sessionStorage.setItem(key, text);
    setSql(text);
  }

  return (
    <>
      <div class="row wrap">
        <span class="soft">Tables</span>
        {tables.map(([table, rows]) => (
          <button
            key={table}
            class="small"
            onClick={() => (type(ALL(table)), setAsked({ sql: ALL(table) }))}
          >
            {table} <span class="soft">{rows && number(rows)}</span>
          </button>
        ))}
      </div>
      <div
        class="panel sql"
        onKeyDown={(event) =>
          event.key === "Enter" && (event.ctrlKey || event.metaKey) && setAsked({ sql })
        }
      >
        <CodeEditor language="sql" label="SQL" value={sql} onChange={type} />
      </div>
      <div class="row">
        <button class="primary" title="Ctrl+Enter" onClick={() => setAsked({ sql })}>
          <Play /> Ask
        </button>
        <Action busy="Writing…" work={() => save(path, withJson({ sql, format: "csv" }))}>
          <Download /> As CSV
        </Action>
        {answer.value && !answer.error && (
          <span class="soft" role="status">
            {answer.value.more && "The first "}
            {count(answer.value.rows.length, "row")}
            {answer.value.more && ". The CSV has them all."}
          </span>
        )}
      </div>
      {answer.error ? (
        <pre class="notice bad" role="alert">
          {answer.error}
        </pre>
      ) : (
        answer.value && (
          <div class="panel answer" tabIndex={0} role="group" aria-label="Answer">
            <AnswerTable answer={answer.value} />
          </div>
        )
      )}
    </>
  );
}

export function AnswerTable({ answer }: { answer: Answer }) {
  const cell = (n: number) => (answer.numeric[n] ? "numeric" : undefined);
  return (
    <table class="dense">
      <thead>
        <tr>
          {answer.columns.map((name, n) => (
            <th key={n} class={cell(n)}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {answer.rows.map((row, r) => (
          <tr key={r}>
            {row.map((text, n) => (
              <td key={n} class={cell(n)}>
                {text}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
