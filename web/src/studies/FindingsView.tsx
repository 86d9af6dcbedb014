// The findings of a study or a comparison: sentences, tables and pictures.
import type { Findings } from "../api";
import "./studies.css";

export function FindingsView({ findings }: { findings: Findings }) {
  return (
    <>
      {findings.failures.map((failure, n) => (
        <p key={n} class="notice bad">
          {failure}
        </p>
      ))}
      {findings.notes.length > 0 && (
        <div class="panel stack">
          {findings.notes.map((note, n) => (
            <p key={n}>{note}</p>
          ))}
        </div>
      )}
      {findings.pictures.map(({ title, about, png }, n) => (
        <section key={n} class="panel found" tabIndex={0}>
          <h2>{title}</h2>
          <p class="soft">{about}</p>
          <img alt={title} src={`data:image/png;base64,${png}`} />
        </section>
      ))}
      {findings.tables.map(({ title, about, columns, rows }, n) => (
        <section key={n} class="panel found" tabIndex={0}>
          <h2>{title}</h2>
          <p class="soft">{about}</p>
          <table aria-label={title}>
            <thead>
              <tr>
                {columns.map((column, c) => (
                  <th key={c}>{column}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((row, r) => (
                <tr key={r}>
                  {row.map((cell, c) => (
                    <td key={c}>{cell}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </section>
      ))}
    </>
  );
}
