// Shows how a DXF drawing or a PDF would be read, and lets the user change that before it is opened.
import { useRef, useState } from "preact/hooks";
import type { Imported } from "../api";
import { count } from "../shell/format";
import { useBusy } from "../shell/widgets";
import { openFiles, OpenOrCancel } from "./OpenFiles";

const UNITS = {
  mm: "Millimetres",
  cm: "Centimetres",
  dm: "Decimetres",
  m: "Metres",
  in: "Inches",
  ft: "Feet",
};
const ROLES = {
  walls: "Walls",
  doors: "Doors",
  windows: "Windows",
  openings: "Doors and windows",
  stairs: "Stairs",
  furniture: "Furniture",
  names: "Names of rooms",
  none: "Nothing",
};

const choices = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
const labelOf = (labels: Record<string, string>, key: string | null) => labels[key ?? ""];

export function DrawingForm(props: { files: File[]; held: Imported; onCancel(): void }) {
  const [{ notes, drawing }, setHeld] = useState(props.held);
  const [refusal, setRefusal] = useState("");
  const [reading, setReading] = useState(false);
  const [busy, start] = useBusy();
  const latest = useRef(0);
  const { unit, layers, pages, scale } = drawing!;
  // What was guessed at first, which is what an empty choice stands for.
  const first = props.held.drawing!;

  function given(form: HTMLFormElement): string[][] {
    return [...new FormData(form)]
      .map(([key, value]) => [key, String(value).trim()] as const)
      .filter(([, value]) => value)
      .map(([key, value]) =>
        key.startsWith("layer:") ? ["layer", `${key.slice(6)}=${value}`] : [key, value],
      );
  }

  async function preview(event: Event) {
    const options = [...given(event.currentTarget as HTMLFormElement), ["hold_drawings", "true"]];
    const number = ++latest.current;
    setReading(true);
    const answer = await openFiles(props.files, options).catch((error: Error) => error);
    if (number !== latest.current) return;
    setReading(false);
    setRefusal(answer instanceof Error ? answer.message : "");
    if (answer && !(answer instanceof Error)) setHeld(answer);
  }

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const options = given(event.currentTarget as HTMLFormElement);
    const refused = (error: Error) => setRefusal(error.message);
    void start(() => openFiles(props.files, options).catch(refused));
  }

  return (
    <form class="panel stack" aria-label="Open a drawing" onSubmit={submit} onChange={preview}>
      <h2>Open {props.files[0]!.name} as a plan</h2>
      <div class="log-options">
        {unit && (
          <>
            <label for="drawing-unit">Unit</label>
            <select id="drawing-unit" name="unit">
              <option value="">Guessed: {labelOf(UNITS, first.unit)}</option>
              {choices(UNITS)}
            </select>
            <span class="soft small">Check it by the size that is given below.</span>
          </>
        )}
        {pages && (
          <>
            <label for="drawing-page">Page</label>
            <input
              id="drawing-page"
              name="page"
              type="number"
              min={1}
              max={pages}
              placeholder="1"
            />
            <span class="soft small">It has {count(pages, "page")}.</span>
          </>
        )}
        <label for="drawing-scale">Scale</label>
        <input id="drawing-scale" name="scale" placeholder={scale ?? "1:1"} />
        <span class="soft small">
          {pages ? `Such as 1:100, or 1/4" = 1'.` : "Only if the drawing was made from a print."}
        </span>
      </div>
      {layers.length > 0 && (
        <div class="drawing-layers">
          <table aria-label="Layers">
            <thead>
              <tr>
                <th>Layer</th>
                <th>Lines and texts</th>
                <th>Holds</th>
                <th>Taken from it</th>
              </tr>
            </thead>
            <tbody>
              {layers.map(({ name, size, taken }, n) => (
                <tr key={name}>
                  <td>{name}</td>
                  <td>{size.toLocaleString("en")}</td>
                  <td>
                    <select name={`layer:${name}`} aria-label={`Layer ${name} holds`}>
                      <option value="">
                        Guessed: {labelOf(ROLES, first.layers[n]!.role) ?? "Unknown"}
                      </option>
                      {choices(ROLES)}
                    </select>
                  </td>
                  <td>{taken}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      <ul aria-label="Notes" aria-live="polite" aria-busy={reading} class={reading ? "soft" : ""}>
        {notes
          .filter((note) => !note.startsWith("Layer")) // the table has those
          .map((note) => (
            <li key={note}>{note}</li>
          ))}
      </ul>
      <OpenOrCancel what="plan" refusal={refusal} busy={busy} onCancel={props.onCancel} />
    </form>
  );
}
