// One value with its label, its hint, and the other ways in which it can be given.
import { Ellipsis, Plus, X } from "lucide-preact";
import { useId, useState } from "preact/hooks";
import type { Data, Path } from "../editable";
import { attempt, FileButton } from "../shell/widgets";
import { entries, valueAt } from "../yaml/data";
import { freshName, set } from "../yaml/edit";
import { List, Pairs } from "./Collections";
import { useForm, write, type Form } from "./context";
import { Control } from "./Controls";
import { Entries } from "./Entries";
import { Group } from "./Group";
import { Hint } from "./Notes";
import { isEntry } from "../yaml/style";
import { choicesOf, kindOf, shapeOf, shapesOf, type Kind, type Schema } from "./schema";
import { reshaped, starter } from "./startingValues";

const TEXT: Schema = { type: "string" };
const WAYS: Record<Kind, string> = {
  group: "Give details",
  map: "Give named values",
  list: "Give several",
  row: "Give a point or range",
  choice: "Pick from a list",
  switch: "Give yes or no",
  number: "Give a number",
  text: "Give one value",
};

interface Props {
  label: string;
  node: Schema;
  path: Path;
  /** Makes it an item of a list, which has a button to remove it. */
  onRemove?(): void;
}

export function Field({ label, node, path, onRemove }: Props) {
  const form = useForm();
  const id = useId();
  const [open, setOpen] = useState(false);
  const [preferred, prefer] = useState<Schema>();
  const shapes = shapesOf(form.schema, node);
  const value = valueAt(form.data, path) ?? undefined;
  const bound = typeof value === "string" && value.startsWith("$");
  const fitting = shapeOf(shapes, value) ?? TEXT;
  const free = ["text", "number"].includes(kindOf(fitting));
  const shape = bound && !free ? TEXT : value === undefined ? (preferred ?? fitting) : fitting;
  const kind = kindOf(shape);
  const nested = ["list", "map"].includes(kind) || (kind === "group" && value !== undefined);

  function give(other: Schema) {
    prefer(other);
    // An item must keep a value, or its row would go.
    const blank = onRemove && starter(form.schema, form.data, other, path);
    write(form, path, reshaped(form.schema, form.data, other, path) ?? blank);
  }
  const actions = new Map<string, () => void>();
  for (const other of shapes) {
    if (kindOf(other) !== kind) actions.set(WAYS[kindOf(other)], () => give(other));
  }
  if (path[0] !== "parameters" && node.contentMediaType !== "text/x-ail") {
    if (!bound) actions.set("Make a parameter", () => declare(form, path, node, value));
    for (const [name] of entries(form.data.parameters)) {
      if (value !== `$${name}`) actions.set(`Use $${name}`, () => write(form, path, `$${name}`));
    }
  }
  if (value !== undefined && !onRemove) actions.set("Clear", () => write(form, path, undefined));

  const body = () => {
    if (kind === "list") return <List label={label} shape={shape} path={path} />;
    if (kind === "group") return <Group node={node} path={path} />;
    const Named = isEntry([...path, ""]) ? Entries : Pairs;
    return <Named shape={shape} path={path} />;
  };
  const roomy = kind === "row" && shape.prefixItems!.length > 2;
  return (
    <div
      class={`form-field ${nested ? "form-nested" : ""} ${roomy || node.contentMediaType ? "form-roomy" : ""}`}
      role={nested ? "group" : undefined}
      aria-label={nested ? label : undefined}
    >
      {nested ? <span class="form-label">{label}</span> : <label for={id}>{label}</label>}
      {!nested && (
        <div class="form-control">
          {kind === "group" ? (
            <button
              id={id}
              onClick={() => write(form, path, starter(form.schema, form.data, shape, path))}
            >
              <Plus /> Set
            </button>
          ) : (
            <Control id={id} label={label} node={node} shape={shape} path={path} />
          )}
          {node["x-file"] && form.addFile && (
            <FileButton
              accept={node["x-file"]}
              onFiles={([file]) =>
                attempt(async () => write(form, path, await form.addFile!(file)))
              }
            >
              Choose…
            </FileButton>
          )}
        </div>
      )}
      <div class="form-tools">
        {actions.size > 0 && (
          <button
            id={`${id}-options`}
            class="quiet icon"
            title={`Options for ${label}`}
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          >
            <Ellipsis />
          </button>
        )}
        {onRemove && (
          <button class="quiet icon" title={`Remove ${label}`} onClick={onRemove}>
            <X />
          </button>
        )}
      </div>
      {open && (
        <div class="form-options">
          {[...actions].map(([name, act]) => (
            <button
              key={name}
              onClick={() => {
                document.getElementById(`${id}-options`)?.focus();
                setOpen(false);
                act();
              }}
            >
              {name}
            </button>
          ))}
        </div>
      )}
      <Hint id={`${id}-hint`} text={node.description} />
      {nested && <div class="form-body">{body()}</div>}
    </div>
  );
}

/** Moves a value into a new parameter, which then stands for it. */
function declare(form: Form, path: Path, node: Schema, value: Data | undefined): void {
  const key = `${path.findLast((part) => typeof part === "string")}`;
  const stem = key.replace(/[^\p{L}\p{N}_]+/gu, "_").replace(/^\p{N}/u, "_$&");
  const name = freshName(Object.keys(form.data.parameters ?? {}), stem);
  const shapes = shapesOf(form.schema, node);
  const parameter = Object.entries({
    default: value ?? node.default ?? null,
    choices: shapes.length === 1 && shapes[0].enum ? choicesOf(shapes) : null,
    about: `The ${key.replaceAll("_", " ")} of ${path.slice(0, path.lastIndexOf(key)).at(-1) ?? "the run"}`,
  }).filter(([, given]) => given !== null);
  form.change((text) =>
    set(set(text, ["parameters", name], Object.fromEntries(parameter)), path, `$${name}`),
  );
}
