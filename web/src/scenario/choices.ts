// What is typed into the form of a run or a study, and the request that it makes.
import { signal, type Signal } from "@preact/signals";
import type { Mapping } from "../editable";
import { spaced } from "../shell/format";
import { entries, isMapping } from "../yaml/data";
import type { Draft } from "./draft";

/** A field of such a form. */
export interface Choice {
  /** Its key in the request, such as `seed` or `settings.pace`. */
  key: string;
  label: string;
  about?: unknown;
  /** What holds while the field is empty. */
  default?: unknown;
  choices?: unknown;
  min?: unknown;
  max?: unknown;
  /** It takes a whole number, and none below this. */
  wholeFrom?: number;
  /** Nor any above this. */
  wholeTo?: number;
  /** It takes several values, with commas between them. */
  several?: boolean;
}

/** By the key of each field. */
export type Typed = Record<string, string>;
const typedInto = new Map<string, Signal<Typed>>();

/** It is kept for as long as the browser's tab. */
export function typedFor(scenario: string, form: string): Signal<Typed> {
  const key = `typed ${form} ${scenario}`;
  if (!typedInto.has(key)) {
    const typed = signal<Typed>(JSON.parse(sessionStorage.getItem(key) ?? "{}"));
    typed.subscribe((now) => sessionStorage.setItem(key, JSON.stringify(now)));
    typedInto.set(key, typed);
  }
  return typedInto.get(key)!;
}

export function parametersOf(draft: Draft, under: "settings" | "vary"): Choice[] {
  return entries(draft.data.value?.parameters).map(([name, given]) => ({
    ...(isMapping(given) ? given : { default: given }),
    key: `${under}.${name}`,
    label: spaced(`${name}`),
  }));
}

/** A field for a key of the scenario or of a section, unless a parameter stands for that key. */
export function unlessParameter(draft: Draft, choice: Choice, section?: string): Choice[] {
  const keys = section ? draft.data.value?.[section] : draft.data.value;
  const written = isMapping(keys) ? keys[choice.key] : undefined;
  return String(written).startsWith("$") ? [] : [{ ...choice, default: written ?? choice.default }];
}

/** As it would be typed. */
export function written(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(written).join(", ")}]`;
  return value && typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}

/** The only values that it can have, if it has such a list. */
export function optionsOf(choice: Choice): string[] | null {
  if (Array.isArray(choice.choices)) return choice.choices.map(written);
  return typeof choice.default === "boolean" ? ["true", "false"] : null;
}

export const joined = (values: string[]) =>
  values.map((value) => (value.includes(",") ? `"${value}"` : value)).join(",");

export const split = (text: string) =>
  [...text.matchAll(/"([^"]*)"|[^,]+/g)].map(([whole, quoted]) => quoted ?? whole.trim());

/** What the field shows. A value that is no longer among its options is neither shown nor used. */
export function shownIn(choice: Choice, typed: Typed): string {
  const [value, options] = [typed[choice.key] ?? "", optionsOf(choice)];
  if (!options) return value;
  if (choice.several) return joined(split(value).filter((each) => options.includes(each)));
  return options.includes(value) ? value : "";
}

/** What is wrong with it, as far as the browser can tell. */
export function faultIn({ wholeFrom, wholeTo = Infinity }: Choice, value: string): string | null {
  if (wholeFrom === undefined || !value.trim()) return null;
  if (Number(value) > wholeTo) return `Give at most ${wholeTo.toLocaleString("en")}.`;
  const sound = /^\d+$/.test(value.trim()) && Number(value) >= wholeFrom;
  return sound ? null : `Give a whole number, ${wholeFrom} or more.`;
}

export function requestFrom(choices: Choice[], typed: Typed): Mapping {
  const request: Record<string, string | Typed> = {};
  for (const choice of choices) {
    const [value, [group, name]] = [shownIn(choice, typed).trim(), choice.key.split(/\.(.*)/s)];
    if (value) request[group] = name ? { ...(request[group] as Typed), [name]: value } : value;
  }
  return request;
}

/** What would have to be typed to make this request. */
export function typedFrom(request: object): Typed {
  const fields = Object.entries(request).flatMap(([key, value]): [string, unknown][] =>
    isMapping(value)
      ? Object.entries(value).map(([name, each]) => [`${key}.${name}`, each])
      : [[key, value]],
  );
  return Object.fromEntries(fields.map(([key, value]) => [key, written(value)]));
}
