// What every part of a form needs: the schema, the file, and where its problems are.
import { createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { Data, Editable, Path } from "../editable";
import { entries, valueAt } from "../yaml/data";
import { remove, set } from "../yaml/edit";
import { parse, pathAt } from "../yaml/read";
import { isEntry } from "../yaml/style";
import type { Schema } from "./schema";

export interface Form extends Pick<Editable, "data" | "change" | "addFile" | "rename" | "discard"> {
  schema: Schema;
  problems: { path: Path; message: string }[];
}

export const FormContext = createContext<Form | null>(null);

export function useForm(): Form {
  return useContext(FormContext)!;
}

export function useFormOf(schema: Schema, editable: Editable): Form {
  const { text, problems } = editable;
  const placed = useMemo(
    () => problems.map(({ line, message }) => ({ path: line ? pathAt(text, line) : [], message })),
    // A problem's line is that of the text that was checked, so later edits must not move it.
    [JSON.stringify(problems)],
  );
  return { ...editable, schema, problems: placed };
}

/** Undefined takes the key out. */
export function write(form: Form, path: Path, value: Data | undefined): void {
  form.change((text) => {
    // A box submits its text after a delay, by which time its entry may be renamed or deleted.
    if (isGone(path, form.data, parse(text))) return text;
    return value === undefined ? remove(text, path) : set(text, path, value);
  });
}

/** A list's item is known only by its index, which is stale once the list has changed. */
function isGone(path: Path, then: Data, now: Data): boolean {
  const holders = path.map((_, n) => path.slice(0, n));
  return holders.some((at) => {
    if (!isEntry(at) || valueAt(then, at) === undefined) return false;
    const length = (data: Data) => entries(valueAt(data, at.slice(0, -1))).length;
    return typeof at.at(-1) === "number"
      ? length(then) !== length(now)
      : valueAt(now, at) === undefined;
  });
}

export function problemsIn(form: Form, path: Path): Form["problems"] {
  return form.problems.filter((problem) => path.every((key, n) => key === problem.path[n]));
}
