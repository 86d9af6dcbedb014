// Edits of a scenario's text that keep its comments and layout. Each returns the new text.
import type { Data, Path } from "../editable";
import { difference, entries, isMapping, valueAt, withValue } from "./data";
import { put, rootOf, settle } from "./put";
import { namesFor } from "./references";
import { settingIn, splice } from "./splice";
import { inline, isEntry, spelledKey } from "./style";
import { source, type Node } from "./tree";

export function set(text: string, path: Path, value: Data): string {
  const data = rootOf(text).value;
  if (!difference(valueAt(data, path), value)) return text;
  return settle(put(text, path, value), withValue(data, path, value));
}

/** A section that this leaves empty goes too; a named entry stays, as `{}`. */
export function remove(text: string, path: Path): string {
  const data = rootOf(text).value;
  if (valueAt(data, path) === undefined) return text;
  const above = path.slice(0, -1);
  if (above.length && !isEntry(above) && entries(valueAt(data, above)).length === 1) {
    return remove(text, above);
  }
  return settle(put(text, path, undefined), withValue(data, path, undefined));
}

/** Also renames what refers to the entry, but for scripts. A name that is taken changes nothing. */
export function rename(text: string, path: Path, name: string): string {
  const root = rootOf(text);
  const data = root.value;
  const target = [...path.slice(0, -1), name];
  if (valueAt(data, path) === undefined || valueAt(data, target) !== undefined) return text;
  const within = (entry: Path) => path.every((key, n) => String(key) === String(entry[n]));

  function renamed(written: string, at: Path): string {
    if (path[0] === "parameters" && path.length === 2) {
      return written === `$${path[1]}` && at.at(-1) !== "?" ? `$${name}` : written;
    }
    const names = namesFor(data, at);
    // `pid.control` names a port of `pid`, and `stop7` a member of the group `stop`.
    const tail = at[0] === "fleet" ? /^(\d+$|\d*\.)/ : /^\./;
    const meant =
      names.find((one) => one.name === written) ??
      names.find(
        (one) => written.startsWith(one.name) && tail.test(written.slice(one.name.length)),
      );
    if (!meant || !within(meant.entry)) return written;
    return meant.spell(meant.entry.with(path.length - 1, name)) + written.slice(meant.name.length);
  }

  // By where they start, since aliases lead to the same text more than once.
  const splices = new Map<number, [end: number, put: string]>();
  const setting = settingIn(text, root) === "json" ? "json" : "flow";
  function visit(node: Node, at: Path): Data {
    const { value } = node;
    if (typeof value !== "object") {
      const next = renamed(String(value), at);
      if (next === String(value)) return value;
      splices.set(node.start, [node.end, inline(next, setting)]);
      return next;
    }
    const items = entries(value).map(([key]) => {
      const [item, here] = [source(node, key)!, [...at, key]];
      const itself = here.length === path.length && within(here);
      const next = itself ? name : typeof key === "string" ? renamed(key, [...at, "?"]) : key;
      const free = valueAt(value, [next]) === undefined;
      if (free) splices.set(item.start, [item.keyEnd, spelledKey(next, setting)]);
      return [free ? next : key, visit(item.node, here)] as const;
    });
    return isMapping(value) ? Object.fromEntries(items) : value && items.map(([, item]) => item);
  }

  const wanted = visit(root, []);
  const lastFirst = [...splices].sort(([a], [b]) => b - a);
  return settle(
    lastFirst.reduce((all, [start, [end, put]]) => splice(all, start, end, put), text),
    wanted,
  );
}

/** `stem`, or else the first of `stem2`, `stem3`, … that is free. */
export function freshName(taken: Iterable<string>, stem: string): string {
  const names = new Set(taken);
  let name = stem;
  for (let n = 2; names.has(name); n++) name = `${stem}${n}`;
  return name;
}
