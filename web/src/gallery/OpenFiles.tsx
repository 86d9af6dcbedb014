// Makes a scenario or a run of the user's files, and asks what a home's log does not say itself.
import { useState } from "preact/hooks";
import { request, url, type Imported, type Listed } from "../api";
import { say, useBusy } from "../shell/widgets";
import { go } from "../shell/route";

/** Opens what the files become. A log or a drawing with no options yet is held, and returned. */
export async function openFiles(files: File[], options?: string[][]): Promise<Imported | null> {
  const body = new FormData();
  for (const file of files) body.append("files", file);
  const query = new URLSearchParams(options ?? { hold_logs: "true", hold_drawings: "true" });
  const answer = await request(`${url`imports`}?${query}`, { method: "POST", body });
  const made: Imported = await answer.json();
  const { kind, id, notes } = made;
  if (kind === "log" || kind === "drawing" || id === null) return made;
  // A run's page has its own notes, and a drawing's form has shown them.
  if (kind === "scenario" && notes.length && !options) say(notes.join("\n"));
  go(kind, id, kind === "run" ? "charts" : "plan");
  return null;
}

const DATE_ORDERS = { dmy: "Day, month, year", mdy: "Month, day, year", ymd: "Year, month, day" };

export function LogForm(props: { files: File[]; plans: Listed[]; onCancel(): void }) {
  const [refusal, setRefusal] = useState("");
  const [busy, start] = useBusy();

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const given = [...new FormData(event.currentTarget as HTMLFormElement)]
      .map(([key, value]) => [key, String(value).trim()])
      .filter(([, value]) => value);
    setRefusal("");
    const refused = (error: Error) => setRefusal(error.message);
    void start(() => openFiles(props.files, given).catch(refused));
  }

  const plans = (label: string, example: boolean) => (
    <optgroup label={label}>
      {props.plans
        .filter((each) => each.example === example)
        .map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
    </optgroup>
  );
  return (
    <form class="panel stack" aria-label="Open a log" onSubmit={submit}>
      <h2>Open {props.files.map((file) => file.name).join(", ")} as a real home's log</h2>
      <div class="log-options">
        <label for="log-plan">Plan</label>
        <select id="log-plan" name="plan">
          <option value="">None</option>
          {plans("Your scenarios", false)}
          {plans("Examples", true)}
        </select>
        <span class="soft small">
          The log is replayed on it, and its sensors give their types to those of the same name.
        </span>
        <label for="log-zone">Time zone</label>
        <input id="log-zone" name="timezone" list="zones" placeholder="The plan's, or else UTC" />
        <span class="soft small">Where the home is, such as Europe/Copenhagen.</span>
        <label for="log-dates">Date order</label>
        <select id="log-dates" name="date_order">
          <option value="">As the dates show</option>
          {Object.entries(DATE_ORDERS).map(([order, label]) => (
            <option key={order} value={order}>
              {label}
            </option>
          ))}
        </select>
        <span class="soft small">Needed only if all its dates can be read in two ways.</span>
      </div>
      <datalist id="zones">
        {Intl.supportedValuesOf("timeZone").map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <OpenOrCancel what="log" refusal={refusal} busy={busy} onCancel={props.onCancel} />
    </form>
  );
}

/** The end of a form for files: why they were refused, and the buttons. */
export function OpenOrCancel(props: {
  what: string;
  refusal: string;
  busy: boolean;
  onCancel(): void;
}) {
  const { what, refusal, busy } = props;
  return (
    <>
      {refusal && (
        <p class="notice bad" role="alert">
          {refusal}
        </p>
      )}
      <div class="row">
        <button class="primary" aria-busy={busy}>
          {busy ? "Opening…" : `Open the ${what}`}
        </button>
        <button type="button" onClick={props.onCancel}>
          Cancel
        </button>
      </div>
    </>
  );
}
