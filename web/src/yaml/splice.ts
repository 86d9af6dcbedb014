// Replaces, adds or cuts the text of one item, and leaves every other byte alone.
import { CST, Lexer } from "yaml";
import type { Data, Path } from "../editable";
import { blockItem, inline, laidOut, SECTIONS, spelledKey, type Setting } from "./style";
import type { Item, Node } from "./tree";

export function splice(text: string, from: number, to: number, put: string): string {
  const lines = text.includes("\r\n") ? put.replaceAll("\n", "\r\n") : put;
  return text.slice(0, from) + lines + text.slice(to);
}

export function settingIn(text: string, parent: Node): Setting {
  if (parent.block) return "block";
  return /^\s*\{\s*["}]/.test(text) ? "json" : "flow";
}

export function replace(text: string, parent: Node, item: Item, path: Path, value: Data): string {
  const { node } = item;
  const put = parent.block
    ? laidOut(value, path, indentOf(text, item.start))
    : ` ${inline(value, settingIn(text, parent))}`;
  const colon = parent.kind === "map" ? ":" : "";
  if (node.start === node.end && !parent.block) {
    return splice(text, item.keyEnd, node.end, colon + put);
  }
  if (node.start < node.end && !node.block && !put.includes("\n")) {
    return splice(text, node.start, node.end, put.slice(1));
  }
  // The layout changes, so the comments beside the old value move to the key's line.
  const end = lineEnd(text, node.end);
  const header = node.kind === "scalar" && node.block ? lineEnd(text, node.start) : node.start;
  const beside = text.slice(item.keyEnd, header) + "\n" + text.slice(node.end, end);
  const comments = beside.match(/[ \t]+#.*|^#.*/gm)?.join(" ") ?? "";
  const [first, ...rest] = put.split("\n");
  const head = colon + (node.anchor ? ` &${node.anchor}` : "") + first;
  const lines = [head + comments.replace(/^#/, " #"), ...rest].join("\n");
  return splice(text, item.keyEnd, end, lines + (end === text.length ? "\n" : ""));
}

export function add(text: string, parent: Node, path: Path, value: Data): string {
  const key = parent.kind === "list" ? parent.items.length : String(path.at(-1));
  const last = parent.items.at(-1);
  if (!parent.block) {
    const setting = settingIn(text, parent);
    const label = parent.kind === "map" ? `${spelledKey(key, setting)}: ` : "";
    const gap = last && opensLine(text, last.start) ? `,\n${indentOf(text, last.start)}` : ", ";
    const at = last ? last.node.end : parent.start + 1;
    return splice(text, at, at, (last ? gap : "") + label + inline(value, setting));
  }
  const indent = last ? indentOf(text, last.start) : "";
  const lines = indent + blockItem([...path.slice(0, -1), key], value, indent);
  if (!last)
    return splice(text, text.length, text.length, `${/.$/.test(text) ? "\n" : ""}${lines}\n`);
  const top = path.length === 1;
  const apart = top && lines.includes("\n") ? "\n" : "";
  const rank = (name: string | number) => (SECTIONS.indexOf(`${name}`) + 1 || Infinity) - 1;
  const before = top ? parent.items.findLast((item) => rank(item.key) <= rank(key)) : last;
  if (!before) {
    const at = lineStart(text, parent.start);
    return splice(text, at, at, `${lines}\n${parent.items[0].node.block ? "\n" : apart}`);
  }
  // Comments that are indented further belong to the item above.
  const deeper = new RegExp(`.*(\\r?\\n${indent} +#.*)*`, "y");
  deeper.lastIndex = before.node.end;
  deeper.test(text);
  const at = deeper.lastIndex;
  return splice(text, at, at, `\n${apart}${lines}${at === text.length ? "\n" : ""}`);
}

export function cut(text: string, parent: Node, item: Item): string {
  const index = parent.items.indexOf(item);
  const [previous, next] = [parent.items[index - 1], parent.items[index + 1]];
  const { end } = item.node;
  if (!parent.block) {
    if (previous && !next && !text.slice(previous.node.end, item.start).includes("#")) {
      return splice(text, previous.node.end, end, "");
    }
    return text.slice(0, item.start) + text.slice(end).replace(/^\s*,\s*(?![\s#])|^\s*,/, "");
  }
  if (!opensLine(text, item.start)) return splice(text, item.start, next.start, "");
  const above = text.slice(0, lineStart(text, item.start));
  const below = text.slice(lineEnd(text, end)).replace(/^\r?\n/, "");
  const indent = indentOf(text, item.start);
  const kept = commentLines(text.slice(above.length, end)).map((line) => `${indent}${line}\n`);
  if (kept.length) return splice(above + below, above.length, above.length, kept.join(""));
  // One blank line is enough between what is left.
  return (/^(\r?\n|$)/.test(below) ? above.replace(/(?<=\n)\r?\n$/, "") : above) + below;
}

/** Those that have a line to themselves. By the lexer, since a plan's map is full of `#` too. */
function commentLines(text: string): string[] {
  const comments = [];
  let [opensLine, inScalar] = [true, false];
  for (const token of new Lexer().lex(text)) {
    if (token.startsWith("#") && opensLine && !inScalar) comments.push(token.trimEnd());
    opensLine = token.endsWith("\n") || (opensLine && !token.trim());
    inScalar = token === CST.SCALAR;
  }
  return comments;
}

function lineStart(text: string, at: number): number {
  return text.slice(0, at).lastIndexOf("\n") + 1 || Number(text.startsWith("\ufeff"));
}

function lineEnd(text: string, at: number): number {
  return at + text.slice(at).search(/\r?\n|$/);
}

function indentOf(text: string, at: number): string {
  return text.slice(lineStart(text, at), at).replace(/\S/g, " ");
}

function opensLine(text: string, at: number): boolean {
  return !text.slice(lineStart(text, at), at).trim();
}
