// Replaces stretches of a scenario's keys, values and scripts, and keeps how each is laid out.
import type { Data, Path, Sources } from "../editable";
import { entries, isMapping, valueAt } from "./data";
import type { Holder } from "./mentions";
import { rootOf, settle } from "./put";
import { settingIn, splice } from "./splice";
import { inline, spelledKey } from "./style";
import { source, type Node } from "./tree";

/** New text for a stretch of a holder's text. */
export interface Replacement {
  holder: Holder;
  from: number;
  to: number;
  put: string;
}

export function rewrite({ text, scripts }: Sources, replacements: Replacement[]): Sources {
  const byHolder = new Map(replacements.map(({ holder }) => [idOf(holder), [] as Replacement[]]));
  for (const each of replacements) byHolder.get(idOf(each.holder))!.push(each);
  const of = (holder: Omit<Holder, "text" | "use">) => byHolder.get(idOf(holder)) ?? [];
  const root = rootOf(text);
  const setting = settingIn(text, root) === "json" ? "json" : "flow";
  // By where they start, since aliases lead to the same text more than once.
  const splices = new Map<number, Stretch>();

  function visit(node: Node, path: Path): Data {
    const { value, start, end } = node;
    if (typeof value !== "object") {
      const own = of({ path });
      if (!own.length) return value;
      const next = replaced(String(value), own);
      const written = node.target ? undefined : inPlace(text.slice(start, end), node.block, own);
      // What is left is laid out anew by `settle`.
      if (written !== undefined || !node.block)
        splices.set(start, { from: start, to: end, put: written ?? inline(next, setting) });
      return next;
    }
    const items = entries(value).map(([key]) => {
      const [item, here] = [source(node, key)!, [...path, key]];
      const own = of({ path: here, isKey: true });
      const next = own.length ? replaced(String(key), own) : key;
      const free = valueAt(value, [next]) === undefined;
      const { start: from, keyEnd: to } = item;
      if (free) splices.set(from, { from, to, put: spelledKey(next, setting) });
      return [free ? next : key, visit(item.node, here)] as const;
    });
    return isMapping(value) ? Object.fromEntries(items) : value && items.map(([, item]) => item);
  }

  const wanted = visit(root, []);
  const lastFirst = [...splices.values()].sort((a, b) => b.from - a.from);
  const spliced = lastFirst.reduce(
    (all, { from, to, put }) => splice(all, from, to, put.replaceAll("\r\n", "\n")),
    text,
  );
  const files = Object.entries(scripts).map(([file, script]) => [
    file,
    replaced(script, of({ path: [], file })),
  ]);
  return { text: settle(spliced, wanted), scripts: Object.fromEntries(files) };
}

type Stretch = Omit<Replacement, "holder">;

function idOf({ path, isKey, file }: Omit<Holder, "text" | "use">): string {
  return file ?? JSON.stringify([Boolean(isKey), ...path]);
}

/** Of stretches that overlap, the first counts. */
function replaced(text: string, stretches: Stretch[]): string {
  let [done, end] = ["", 0];
  for (const { from, to, put } of stretches.toSorted((a, b) => a.from - b.from))
    if (from >= end) [done, end] = [done + text.slice(end, from) + put, to];
  return done + text.slice(end);
}

/** A long value as it is written, with just those stretches changed; undefined if that is unsafe. */
function inPlace(written: string, block: boolean, own: Replacement[]): string | undefined {
  const value = own[0].holder.text;
  const header = block ? written.indexOf("\n") : 0;
  const found = new Map<string, [inValue: number[], inWritten: number[]]>();
  const stretches = [];
  for (const { from, to, put } of own) {
    const old = value.slice(from, to);
    if (!found.has(old)) found.set(old, [places(value, old, 0), places(written, old, header)]);
    const [inValue, inWritten] = found.get(old)!;
    const harmless = block || (old !== value && /^[\p{L}\p{N}_ .'=<>!@-]*$/u.test(put));
    const quotes = !block && written.startsWith("'") && put.includes("'");
    if (!harmless || quotes || inValue.length !== inWritten.length) return undefined;
    const at = inWritten[inValue.indexOf(from)];
    stretches.push({ from: at, to: at + old.length, put });
  }
  return replaced(written, stretches);
}

function places(text: string, part: string, from: number): number[] {
  const found = [];
  for (let at = text.indexOf(part, from); at >= 0; at = text.indexOf(part, at + 1)) found.push(at);
  return found;
}
