// The house style: how new values are spelled and laid out, and where new sections go.
import type { Data, Path } from "../editable";
import { entries, fits, isMapping, plainValue } from "./data";

/** Where a value stands: in an indented block, between brackets, or in a JSON file. */
export type Setting = "block" | "flow" | "json";

export const SECTIONS = `format name about start timezone duration seed until parameters plan
  climate sensors actuators routines people things crowds script nodes mqtt propagation radios drones
  alerts simulators fleet expect metrics forecast`.split(/\s+/);

const BLOCKS = [
  "*",
  "plan|fleet|nodes|routines.*",
  "nodes|routines|crowds.*.models|activities|on",
  "mqtt|climate.send|rooms",
  "fleet.zones|spaces|subspaces|things.*",
  "fleet.*.*.sensors",
];

const NAMED = [
  "parameters|routines|sensors|people|things|crowds|actuators|nodes.*",
  "radios|drones|alerts|simulators|expect.*",
  "plan|fleet.*.*",
  "climate.rooms.*",
  "nodes|routines|crowds.*.models|activities|on.*",
  "fleet.*.*.sensors.*",
];

/** Whether this is an entry, which means something even when empty, and not a section. */
export function isEntry(path: Path): boolean {
  // The section of a user's own layer may be one of named entries too.
  if (path.length === 2 && !SECTIONS.includes(`${path[0]}`)) return true;
  return typeof path.at(-1) === "number" || NAMED.some((pattern) => fits(path, pattern));
}

export function inline(value: Data, setting: Setting): string {
  const inner = setting === "json" ? setting : "flow";
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, inner)).join(", ")}]`;
  if (isMapping(value)) {
    const pairs = entries(value).map(([k, v]) => `${spelledKey(k, inner)}: ${inline(v, inner)}`);
    return `{${pairs.join(", ")}}`;
  }
  if (typeof value === "number") {
    // With an exponent it would be read back as text.
    return (value || 0).toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 21 });
  }
  if (typeof value !== "string") return String(value);
  return plainValue(value) === value && isPlain(value, setting) ? value : quoted(value);
}

export function spelledKey(key: string | number, setting: Setting): string {
  return isPlain(`${key}`, setting === "json" ? setting : "flow") ? `${key}` : quoted(`${key}`);
}

/** What follows the colon or dash of an item that starts at `indent` in a block. */
export function laidOut(value: Data, path: Path, indent: string): string {
  const inner = `${indent}  `;
  if (isLiteral(value)) {
    const lines = value.replace(/\n$/, "").replace(/^(?=.)/gm, inner);
    return ` |${value.endsWith("\n") ? "" : "-"}\n${lines}`;
  }
  const items = entries(value);
  const block =
    BLOCKS.some((pattern) => fits(path, pattern)) || items.some(([, item]) => isLiteral(item));
  if (!block || !items.length) return ` ${inline(value, "block")}`;
  return items.map(([key, item]) => `\n${inner}${blockItem([...path, key], item, inner)}`).join("");
}

export function blockItem(path: Path, value: Data, indent: string): string {
  const key = path[path.length - 1];
  const head = typeof key === "number" ? "-" : `${spelledKey(key, "block")}:`;
  return head + laidOut(value, path, indent);
}

/** Whether text has several lines, and can follow a `|` as it is. */
export function isLiteral(value: Data): value is string {
  return (
    typeof value === "string" &&
    value.includes("\n") &&
    /^\S[^]*\S *\n?$/.test(value) &&
    !/(?![\n\t])[\p{C}\p{Zl}\p{Zp}]/u.test(value)
  );
}

function isPlain(text: string, setting: Setting): boolean {
  return (
    setting !== "json" &&
    /^([\p{L}\p{N}_$/(°+]|-\d)/u.test(text) &&
    !/[\p{C}\p{Zl}\p{Zp}\u00a0]|:\s|\s#|[\s:]$/u.test(text) &&
    (setting === "block" || !/[,[\]{}?]/.test(text))
  );
}

function quoted(text: string): string {
  return JSON.stringify(text).replace(
    /[\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
