// Lists, and small mappings whose keys the user chooses.
import { Plus } from "lucide-preact";
import type { Path } from "../editable";
import { entries, valueAt } from "../yaml/data";
import { useForm, write } from "./context";
import { Field } from "./Field";
import { NameField } from "./NameField";
import { childOf, shapeOf, shapesOf, type Schema } from "./schema";
import { newName, starter } from "./startingValues";
import { nounOf } from "./wording";

export function List({ label, shape, path }: { label: string; shape: Schema; path: Path }) {
  const form = useForm();
  const items = entries(valueAt(form.data, path));
  const node = childOf(shape, 0) ?? {};
  const noun = nounOf(path);

  function add() {
    const shapes = shapesOf(form.schema, node);
    const like = shapeOf(shapes, items.at(-1)?.[1]) ?? shapes[0];
    const at = [...path, items.length];
    if (items.length) write(form, at, starter(form.schema, form.data, like, at));
    else write(form, path, starter(form.schema, form.data, shape, path));
  }

  return (
    <>
      {items.map(([n]) => (
        <Field
          key={n}
          label={`${noun === "item" ? label : noun} ${Number(n) + 1}`}
          node={node}
          path={[...path, n]}
          onRemove={() => write(form, [...path, n], undefined)}
        />
      ))}
      <button class="quiet form-add" onClick={add}>
        <Plus /> Add {noun}
      </button>
    </>
  );
}

export function Pairs({ shape, path }: { shape: Schema; path: Path }) {
  const form = useForm();
  const node = childOf(shape, "") ?? {};

  function add() {
    const at = [...path, newName(form.data, path, "name")];
    write(form, at, starter(form.schema, form.data, shapesOf(form.schema, node)[0], at));
  }

  return (
    <>
      {entries(valueAt(form.data, path)).map(([key], n) => (
        <div class="form-pair" key={n}>
          <NameField editable={form} path={[...path, key]} label={`${nounOf(path)} ${n + 1}`} />
          <Field
            label="value"
            node={node}
            path={[...path, key]}
            onRemove={() => write(form, [...path, key], undefined)}
          />
        </div>
      ))}
      <button class="quiet form-add" onClick={add}>
        <Plus /> Add {nounOf(path)}
      </button>
    </>
  );
}
