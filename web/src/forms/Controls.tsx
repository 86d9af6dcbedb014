// The controls for plain values: a box, a list of choices, a checkbox, a row of numbers.
import type { Data, Path } from "../editable";
import { plainValue, valueAt } from "../yaml/data";
import { useForm, write } from "./context";
import { Input } from "./Input";
import { choicesOf, kindOf, shapesOf, type Schema } from "./schema";
import { starter } from "./startingValues";
import { parametersOf, suggestions } from "./suggestions";
import { labelOf, summary } from "./wording";

interface Props {
  id: string;
  label: string;
  node: Schema;
  shape: Schema;
  path: Path;
}

export function Control(props: Props) {
  const { id, node, shape, path } = props;
  const form = useForm();
  const value = valueAt(form.data, path) ?? undefined;
  const shared = { id, "aria-describedby": `${id}-hint` };
  switch (kindOf(shape)) {
    case "row":
      return <Row {...props} />;
    case "switch":
      return (
        <input
          {...shared}
          type="checkbox"
          checked={(value ?? node.default) === true}
          onChange={({ currentTarget: { checked } }) =>
            write(form, path, checked === node.default ? undefined : checked)
          }
        />
      );
    case "choice":
      return (
        <Choice
          id={id}
          value={value}
          choices={choicesOf([shape])}
          blank={node.default ? `${labelOf(summary(node.default))} (default)` : "not set"}
          onChoose={(choice) => write(form, path, choice)}
        />
      );
  }
  return (
    <Input
      {...shared}
      value={value}
      placeholder={summary(node.default)}
      multiline={Boolean(node.contentMediaType) || (typeof value === "string" && /\n/.test(value))}
      read={(text) => (node.contentMediaType ? text : read(shape, text))}
      suggest={() => [
        ...suggestions(form.schema, form.data, node, path),
        ...parametersOf(form.data),
      ]}
      onCommit={(next) => write(form, path, next)}
    />
  );
}

interface ChoiceProps {
  id?: string;
  label?: string;
  value: Data | undefined;
  choices: Data[];
  /** The label of the empty choice, if there is one. */
  blank?: string;
  onChoose(choice: Data | undefined): void;
}

export function Choice({ id, label, value, choices, blank, onChoose }: ChoiceProps) {
  const chosen = summary(value);
  return (
    <select
      id={id}
      aria-label={label}
      value={chosen}
      class={chosen ? undefined : "soft"}
      onChange={({ currentTarget }) =>
        onChoose(choices.find((choice) => summary(choice) === currentTarget.value))
      }
    >
      {blank && <option value="">{blank}</option>}
      {[...new Set([...choices.map(summary), chosen])].filter(Boolean).map((choice) => (
        <option key={choice} value={choice}>
          {labelOf(choice)}
        </option>
      ))}
    </select>
  );
}

function Row({ id, label, node, shape, path }: Props) {
  const form = useForm();
  const cells = (shape.prefixItems ?? []).map((cell) => shapesOf(form.schema, cell)[0]);
  const value = valueAt(form.data, path);
  const whole = Array.isArray(value) && value.length === cells.length;
  // A description names the cells, as in "[x, y, width, height] in metres".
  const names =
    node.description
      ?.match(/(?<=\[)[a-z ,]+(?=\])/g)
      ?.map((names) => names.split(", "))
      .find((names) => names.length === cells.length) ??
    (kindOf(cells[0]) === "number" ? ["x", "y"] : []);

  function commit(index: number, next: Data | undefined) {
    if (next === undefined) return;
    if (whole) return write(form, [...path, index], next);
    const usual = node.default ?? starter(form.schema, form.data, shape, path);
    const filled = cells.map((_, n) => (n === index ? next : (valueAt(usual, [n]) ?? next)));
    write(form, path, filled);
  }

  return (
    <div class="form-cells">
      {cells.map((cell, n) => (
        <div key={n}>
          <Input
            id={n ? undefined : id}
            aria-label={`${label} ${names[n] ?? n + 1}`}
            value={valueAt(value, [n])}
            placeholder={summary(valueAt(node.default, [n]))}
            read={(text) => read(cell, text)}
            suggest={() => parametersOf(form.data)}
            onCommit={(next) => commit(n, next)}
          />
          <span aria-hidden>{names[n]}</span>
        </div>
      ))}
    </div>
  );
}

function read(shape: Schema, typed: string): Data {
  const text = typed.includes("\n") ? typed : typed.trim();
  const number = Number(
    kindOf(shape) === "number" ? text.replace(/^(-?\d+),(\d\d?)$/, "$1.$2") : text,
  );
  if (kindOf(shape) === "number" && Math.abs(number) <= Number.MAX_SAFE_INTEGER) return number;
  // Text such as 1.10 must stay as it was typed.
  return typeof plainValue(text) === "number" && `${number}` === text ? number : text;
}
