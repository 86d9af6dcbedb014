// Named entries as rows that open one by one, so that hundreds stay quick.
import { ChevronRight, CircleAlert, Plus, Trash2 } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Data, Path } from "../editable";
import { entries, valueAt } from "../yaml/data";
import { problemsIn, useForm } from "./context";
import { Choice } from "./Controls";
import { Group } from "./Group";
import { NameField } from "./NameField";
import { Problems } from "./Notes";
import { childOf, shapesOf, typesOf, type Schema } from "./schema";
import { newName, withEntry } from "./startingValues";
import { nounOf, summary } from "./wording";

const MANY = 12;
const MOST_SHOWN = 200;

interface Props {
  shape: Schema;
  path: Path;
  /** What to say while there are none, if this is a page of its own. */
  empty?: string;
}

export function Entries({ shape, path, empty }: Props) {
  const form = useForm();
  const node = childOf(shape, "") ?? {};
  const shapes = shapesOf(form.schema, node);
  const types = shapes.flatMap(typesOf);
  const [type, setType] = useState<Data | undefined>(types[0]);
  const [filter, setFilter] = useState("");
  const [added, setAdded] = useState<string>();
  const adder = useRef<HTMLButtonElement>(null);
  // A row keeps its key when it is renamed, and so stays open and keeps the focus.
  const keys = useRef(new Map<string | number, object>()).current;
  const keyOf = (name: string | number) => keys.get(name) ?? keys.set(name, {}).get(name)!;

  const noun = nounOf(path);
  const all = entries(valueAt(form.data, path));
  const wanted = all.length > MANY ? filter.toLowerCase() : "";
  const found = all.filter(
    ([name, value]) => !wanted || `${name} ${summary(value)}`.toLowerCase().includes(wanted),
  );
  const shown = found.filter(([name], n) => n < MOST_SHOWN || name === added);

  function add() {
    const name = newName(form.data, path, summary(type).replace(/^\d.*/, "") || noun);
    form.change((text) => withEntry(form.schema, text, [...path, name], type));
    setFilter("");
    setAdded(name);
  }

  const blank = empty && !all.length;
  return (
    <div class={blank ? "empty panel" : "form-entries"}>
      {blank && <p>{empty}</p>}
      <div class="row wrap form-bar">
        {types.length > 0 && (
          <Choice label={`Kind of new ${noun}`} value={type} choices={types} onChoose={setType} />
        )}
        <button ref={adder} class={empty ? "primary" : "quiet form-add"} onClick={add}>
          <Plus /> Add {noun}
        </button>
        {all.length > MANY && (
          <input
            type="search"
            aria-label="Filter"
            placeholder="Filter"
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
        )}
      </div>
      <ul class="form-rows">
        {shown.map(([name]) => (
          <Row
            key={keyOf(name)}
            node={node}
            path={[...path, name]}
            fresh={name === added}
            nameLabel={childOf(shapes[0], "name") ? "Short name" : "Name"}
            onRenamed={(next) => {
              keys.set(next, keyOf(name)).delete(name);
              setAdded(undefined);
            }}
            onRemove={() => {
              adder.current?.focus({ preventScroll: true });
              form.discard([[...path, name]]);
            }}
          />
        ))}
      </ul>
      {shown.length < all.length && (
        <p class="soft small">
          {shown.length} of {all.length} are shown. Change the filter to see others.
        </p>
      )}
    </div>
  );
}

interface RowProps {
  node: Schema;
  path: Path;
  fresh: boolean;
  nameLabel: string;
  onRenamed(name: string): void;
  onRemove(): void;
}

function Row({ node, path, fresh, nameLabel, onRenamed, onRemove }: RowProps) {
  const form = useForm();
  const [open, setOpen] = useState(fresh);
  const row = useRef<HTMLLIElement>(null);
  const name = `${path.at(-1)}`;
  useLayoutEffect(() => {
    if (!fresh) return;
    setOpen(true);
    row.current?.querySelector("input")?.focus();
    row.current?.querySelector("input")?.select();
  }, [fresh]);

  return (
    <li ref={row} aria-label={name}>
      <div class="form-head">
        <button class="quiet grow" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight />
          <b>{name}</b>
          <span class="soft small grow">{!open && summary(valueAt(form.data, path))}</span>
          {problemsIn(form, path).length > 0 && (
            <CircleAlert class="bad" role="img" aria-label="has a problem" />
          )}
        </button>
        <button class="quiet icon" title={`Remove ${name}`} onClick={onRemove}>
          <Trash2 />
        </button>
      </div>
      {open && (
        <div class="form-group form-open">
          <Problems path={path} />
          <NameField editable={form} path={path} label={nameLabel} onRenamed={onRenamed} />
          <Group node={node} path={path} />
        </div>
      )}
    </li>
  );
}
