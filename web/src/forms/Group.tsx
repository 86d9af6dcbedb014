// The keys of one entry: its type, those that matter now, and the rest one click away.
import { ChevronDown, ChevronUp } from "lucide-preact";
import { useId, useRef, useState } from "preact/hooks";
import type { Path } from "../editable";
import { say } from "../shell/widgets";
import { entries, isMapping, valueAt } from "../yaml/data";
import { remove } from "../yaml/edit";
import { parse } from "../yaml/read";
import { listed } from "../yaml/wording";
import { FormContext, useForm, write, type Form } from "./context";
import { Choice } from "./Controls";
import { Field } from "./Field";
import { Hint } from "./Notes";
import { childOf, shapeOf, shapesOf, typesOf, type Schema } from "./schema";
import { retyped, standInsFor } from "./startingValues";
import { firstKeys, labelOf } from "./wording";

const FEW = 4;
const UNKNOWN: Schema = { description: "This key does not belong here. Clear it." };

interface Props {
  node: Schema;
  path: Path;
  first?: string[];
  /** Shows all of these keys, and no others. */
  only?: string[];
}

export function Group({ node, path, first = firstKeys(path), only }: Props) {
  const form = useForm();
  const id = useId();
  const [all, setAll] = useState(false);
  // A key that is cleared stays on the page, so that nothing moves under the pointer.
  const seen = useRef(new Set<string>()).current;
  const shapes = shapesOf(form.schema, node);
  const value = valueAt(form.data, path) ?? {};
  const shape = shapeOf(shapes, value);
  if (!shape?.properties || !isMapping(value))
    return <Field label="value" node={node} path={path} />;

  const types = shapes.flatMap(typesOf);
  const given = entries(value).map(([key]) => `${key}`);
  const known = Object.keys(shape.properties);
  const ways = shape["x-ways"] ?? [];
  for (const key of [...given, ...(shape.required ?? [])]) seen.add(key);
  if (!given.some((key) => ways.includes(key))) seen.add(ways[0]);
  const order = [...ways, ...first, ...known].filter((key) => known.includes(key));
  const keys =
    only ?? [...new Set([...order, ...given])].filter((key) => key !== "type" || !types.length);
  const usual = (key: string) => only || keys.length <= FEW || seen.has(key) || first.includes(key);
  const rest = keys.filter((key) => !usual(key));

  return (
    <div class="form-group">
      {types.length > 0 && (
        <div class="form-field">
          <label for={id}>type</label>
          <div class="form-control">
            <Choice
              id={id}
              value={value.type}
              choices={types}
              onChoose={(type = null) => {
                seen.clear();
                write(form, path, retyped(form.schema, form.data, shapes, path, type));
              }}
            />
          </div>
          <Hint text={shape.properties.type?.description} />
        </div>
      )}
      {keys
        .filter((key) => all || usual(key))
        .map((key) => (
          <FormContext.Provider key={key} value={replacing(form, shape, path, key)}>
            <Field
              label={labelOf(key)}
              node={childOf(shape, key) ?? UNKNOWN}
              path={[...path, key]}
            />
          </FormContext.Provider>
        ))}
      {rest.length > 0 && (
        <button class="quiet form-add" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? <ChevronUp /> : <ChevronDown />}
          {all ? "Fewer settings" : `More settings (${rest.length})`}
        </button>
      )}
    </div>
  );
}

/** Giving `key` takes out the stand-ins for it; and if it says where the entry is, the other ways. */
function replacing(form: Form, shape: Schema, path: Path, key: string): Form {
  const ways = shape["x-ways"]?.includes(key) ? shape["x-ways"].filter((way) => way !== key) : [];
  const standIns = standInsFor(form.schema, form.data, shape, path, key);
  if (!ways.length && !standIns.length) return form;
  function alone(text: string): string {
    if (valueAt(parse(text), [...path, key]) === undefined) return text;
    if (standIns.length)
      say(`“${key}” takes the place of ${listed(standIns.map((it) => `“${it}”`))}.`);
    return [...ways, ...standIns].reduce((all, other) => remove(all, [...path, other]), text);
  }
  return { ...form, change: (edit) => form.change((text) => alone(edit(text))) };
}
