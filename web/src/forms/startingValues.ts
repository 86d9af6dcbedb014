// What a new value starts as, so that it is as near to valid as can be.
import type { Data, Mapping, Path } from "../editable";
import { difference, entries, fits, isMapping, valueAt } from "../yaml/data";
import { freshName, set } from "../yaml/edit";
import { parse } from "../yaml/read";
import { namesFor } from "../yaml/references";
import { childOf, isScalar, kindOf, nodeAt, shapesOf, typesOf, type Schema } from "./schema";
import { nounOf } from "./wording";

/** Entries that are refused unless another section has one. */
const NEEDS: [string, Path][] = [
  ["people|things|crowds|sensors|actuators|radios|simulators.*", ["plan", "rooms"]],
  ["plan.doors|windows|objects|stairs.*", ["plan", "rooms"]],
  ["fleet.zones|spaces|things.*", ["fleet", "subspaces"]],
];

export function starter(schema: Schema, data: Mapping, shape: Schema, path: Path, type?: Data) {
  return named(data, path, sample(schema, shape, path, type));
}

/** The text with a new entry at `path`, and with what that entry cannot do without. */
export function withEntry(schema: Schema, text: string, path: Path, type?: Data): string {
  const needed = NEEDS.find(([pattern]) => fits(path, pattern))?.[1];
  const has = (at: Path) => Object.keys(valueAt(parse(text), at) ?? {}).length > 0;
  // A map of tiles stands in for rooms.
  if (needed && !has(needed) && !has([needed[0], "map"])) {
    text = withEntry(schema, text, [...needed, nounOf(needed)]);
  }
  const data = parse(text) ?? {};
  const shapes = shapesOf(schema, nodeAt(schema, data, path) ?? {});
  const shape = shapes.find((one) => type && typesOf(one).includes(type)) ?? shapes[0];
  const value = starter(schema, data, shape, path, type);
  text = set(text, path, value);
  if (fits(path, "plan.rooms.*")) return set(text, [...path, "rect", 0], rightEdge(data));
  // Without a script or a duration, a run would have no end.
  const endless = fits(path, "crowds|nodes|radios.*") || fits(path, "fleet.*.*");
  const scripted = entries(data.people).some(([, person]) => valueAt(person, ["script"]));
  const ends = data.duration || data.until || data.script || scripted;
  return endless && !ends ? set(text, ["duration"], "1h") : text;
}

/** The keys of the entry at `path` that are still as they started, and that `key` would replace. */
export function standInsFor(schema: Schema, data: Mapping, shape: Schema, path: Path, key: string) {
  const rivals = Object.entries(shape["x-stand-ins"] ?? {}).filter(([, by]) => by.includes(key));
  const entry = valueAt(data, path);
  if (!rivals.length || valueAt(entry, [key]) !== undefined) return [];
  const start = starter(schema, data, shape, path);
  return rivals
    .map(([standIn]) => standIn)
    .filter((standIn) => !difference(valueAt(entry, [standIn]), valueAt(start, [standIn])));
}

export function newName(data: Mapping, path: Path, stem: string): string {
  const taken = entries(valueAt(data, path)).map(([name]) => `${name}`);
  const known = namesFor(data, [...path, "?"]).find(({ name }) => !taken.includes(name));
  return known?.name ?? freshName(taken, stem);
}

/** An entry as another `type`, with the keys that still apply. */
export function retyped(schema: Schema, data: Mapping, shapes: Schema[], path: Path, type: Data) {
  const old = valueAt(data, path);
  const shape = shapes.find((one) => typesOf(one).includes(type)) ?? shapes[0];
  const fresh = starter(schema, data, shape, path, type) as Mapping;
  const stale = exampleOf(shape, valueAt(old, ["type"]));
  const kept = entries(old).filter(
    ([key]) =>
      childOf(shape, key) && (key in fresh || !(stale && key in stale && exampleOf(shape, type))),
  );
  const ways = shape["x-ways"] ?? [];
  const placed = kept.some(([key]) => ways.includes(`${key}`));
  const replaced = (key: string) =>
    (placed && ways.includes(key)) ||
    kept.some(([other]) => shape["x-stand-ins"]?.[key]?.includes(`${other}`));
  const added = entries(fresh).filter(([key]) => !replaced(`${key}`));
  return { ...Object.fromEntries([...added, ...kept]), type };
}

/** A value in another shape, such as one name as a list of one. */
export function reshaped(schema: Schema, data: Mapping, shape: Schema, path: Path) {
  const value = valueAt(data, path) ?? undefined;
  const one = Array.isArray(value) ? value[0] : value;
  const plain = typeof one === "object" ? undefined : one;
  if (kindOf(shape) === "switch") return true;
  if (isScalar(shape))
    return kindOf(shape) === "text" && typeof plain === "string" ? plain : undefined;
  if (plain === undefined) return starter(schema, data, shape, path);
  if (kindOf(shape) === "list") return [plain];
  const [key, first] = Object.entries(shape.properties ?? {})[0] ?? [];
  const short = first && shapesOf(schema, first).some(isScalar);
  return short ? { [key]: value ?? plain } : starter(schema, data, shape, path);
}

function exampleOf(shape: Schema, type: Data | undefined): Mapping | undefined {
  return shape.examples?.filter(isMapping).find((one) => type === undefined || one.type === type);
}

function sample(schema: Schema, shape: Schema, path: Path, type?: Data): Data {
  const inner = (key: string | number) =>
    sample(schema, shapesOf(schema, childOf(shape, key) ?? {})[0], [...path, key]);
  switch (kindOf(shape)) {
    case "group": {
      const example = exampleOf(shape, type) ?? (type ? { type } : {});
      const missing = shape.required?.filter((key) => !(key in example)) ?? [];
      return { ...example, ...Object.fromEntries(missing.map((key) => [key, inner(key)])) };
    }
    case "map":
      return {};
    case "list":
    case "row":
      return Array.from({ length: shape.minItems || 1 }, (_, n) => inner(n));
    case "choice":
      return shape.enum?.[0] ?? shape.const ?? null;
    case "switch":
      return true;
    case "number":
      return Math.min(Math.max(1, shape.minimum ?? 1), shape.maximum ?? Infinity);
    case "text":
      return shape.examples?.[0] ?? "";
  }
}

/** Puts the file's own names where a sample has a name: the newest of the likeliest kind. */
function named(data: Mapping, path: Path, value: Data): Data {
  function newest(at: Path): string | undefined {
    const names = namesFor(data, at).filter(({ entry }) => entry.some((key, n) => key !== at[n]));
    const section = (n: number) => names[n].entry.slice(0, -1).join();
    return names.findLast((_, n) => section(n) === section(0))?.name;
  }
  if (typeof value === "string") return newest(path) ?? value;
  if (Array.isArray(value)) return value.map((item, n) => named(data, [...path, n], item));
  if (!isMapping(value)) return value;
  const pairs = entries(value).map(([key, item]) => [
    newest([...path, "?"]) ?? key,
    named(data, [...path, key], item),
  ]);
  return Object.fromEntries(pairs);
}

function rightEdge(data: Mapping): number {
  const edges = entries(valueAt(data, ["plan", "rooms"])).flatMap(([, room]) => {
    const number = (...path: Path) => Number(valueAt(room, path)) || 0;
    const corners = entries(valueAt(room, ["polygon"])).map(([n]) => number("polygon", n, 0));
    return [number("rect", 0) + number("rect", 2), ...corners];
  });
  return Math.max(0, ...edges);
}
