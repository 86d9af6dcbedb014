// What is on a plan, as the canvas draws it: from the server's sketch, or from the file itself.
import type { Mark, Plan, Point, Rect } from "../api";
import type { Data, Mapping, Path } from "../editable";
import { entries, isMapping, valueAt } from "../yaml/data";
import { boxAround, cornersOf, middle } from "./geometry";

export interface Item extends Mark {
  /** Of a wall, door or window. */
  ends?: [Point, Point];
  /** Its entry in the file, with parameters filled in. */
  entry?: Mapping;
}

/** Each with its title, from the bottom of the drawing to the top. */
export const SECTIONS: Record<string, string> = {
  pictures: "Pictures",
  rooms: "Rooms",
  objects: "Objects",
  walls: "Walls",
  doors: "Doors",
  windows: "Windows",
  stairs: "Stairs",
  actuators: "Actuators",
  sensors: "Sensors",
  radios: "Radios",
  things: "Things",
  people: "People",
};
const OUTSIDE_THE_PLAN = ["actuators", "sensors", "radios", "things", "people"];

export const keyOf = (item: { section: string; name: string }) => `${item.section}/${item.name}`;

/** Of the item that a path of the file leads into, if there is one. */
export const keyAt = (path: Path) =>
  (path[0] === "plan" ? path.slice(1, 3) : path.slice(0, 2)).join("/");

export const titleOf = ({ section, name }: Item) =>
  section === "walls" ? `wall ${Number(name) + 1}` : name;

export function partsOf(key: string): { section: string; name: string } {
  const cut = key.indexOf("/");
  return { section: key.slice(0, cut), name: key.slice(cut + 1) };
}

export const homeOf = (section: string): Path =>
  OUTSIDE_THE_PLAN.includes(section) ? [section] : ["plan", section];

export const pathOf = ({ section, name }: { section: string; name: string }): Path => [
  ...homeOf(section),
  section === "walls" ? Number(name) : name,
];

export function sketched(plan: Plan | null | undefined): Item[] {
  const openings = new Map<string, Item>();
  for (const { kind, name, floor, start, end } of plan?.walls ?? []) {
    if (kind === "wall" || name === null) continue;
    // One that spans a joint of two walls comes in pieces.
    const before = openings.get(`${kind} ${name}`)?.ends;
    const ends: [Point, Point] = [before?.[0] ?? start, end];
    const at = middle(boxAround(ends));
    openings.set(`${kind} ${name}`, { section: `${kind}s`, name, kind: null, floor, at, ends });
  }
  return [...(plan?.marks ?? []), ...openings.values()];
}

/** The file's own shapes come first, since they follow a drag at once and survive its problems. */
export function written(data: Mapping, plan: Plan | null | undefined): Item[] {
  // One mark stands for all the things, or all the people, of one entry.
  const drawn = sketched(plan).map((item) =>
    ["things", "people"].includes(item.section) && item.group
      ? { ...item, name: item.group }
      : item,
  );
  const known = new Map(drawn.map((item) => [keyOf(item), item]));
  const items = Object.keys(SECTIONS).flatMap((section) =>
    entries(valueAt(data, homeOf(section))).flatMap(([key, given]) => {
      const [name, filled] = [String(key), filledIn(given, data)];
      const entry = isMapping(filled) ? filled : {};
      if (section === "sensors" && entry.rooms) {
        // It has a mark in each of its rooms, and any of them selects the entry.
        const marks = drawn.filter((each) => each.section === section && each.group === name);
        if (marks.length) return marks.map((each) => itemOf({ ...each, name }, entry));
      }
      const mark = known.get(keyOf({ section, name }));
      const item = itemOf({ section, name, kind: null, floor: 0, at: null, ...mark }, entry);
      if (section !== "stairs") return [item];
      const [from, to] = numbers<Point>(entry.floors, 2) ?? [0, 1];
      return [
        { ...item, floor: from },
        { ...item, floor: to, at: numbers<Point>(entry.to, 2) ?? item.at },
      ];
    }),
  );
  const byKey = new Map(items.map((item) => [keyOf(item), item]));
  // The server's mark comes later than an edit, and not at all while the plan is broken.
  return items.map((item) => {
    const host = hostKeys(item)
      .map((key) => byKey.get(key))
      .find(Boolean);
    const astray = host?.at && (!item.at || item.floor !== host.floor);
    return astray ? { ...item, at: host.at, floor: host.floor } : item;
  });
}

/** The possible keys of the room, object, door or window that its entry names as its place. */
export function hostKeys({ entry = {} }: Item): string[] {
  return ["room", "object", "door", "window"].flatMap((way) => {
    const name = entry[way] ?? entry.at;
    return name === undefined || typeof name === "object" ? [] : [`${way}s/${name}`];
  });
}

function itemOf(drawn: Item, entry: Mapping): Item {
  const item = { ...drawn, entry, kind: typeof entry.type === "string" ? entry.type : drawn.kind };
  const [rect, at] = [numbers<Rect>(entry.rect, 4), numbers<Point>(entry.at, 2)];
  const [from, to] = [numbers<Point>(entry.from, 2), numbers<Point>(entry.to, 2)];
  const polygon = entries(entry.polygon).flatMap(([, p]) => (numbers(p, 2) ? [p as Point] : []));
  const corners = rect ? cornersOf(rect) : polygon.length > 2 ? polygon : undefined;
  if (corners || at || from) item.floor = Number(entry.floor) || 0;
  if (corners) return { ...item, corners, body: undefined, at: middle(boxAround(corners)) };
  if (from && to) return { ...item, ends: [from, to], at: from };
  return at ? { ...item, at } : item;
}

export function numbers<T extends number[]>(value: Data | undefined, length: number): T | null {
  const fits = Array.isArray(value) && value.length === length;
  return fits && value.every((each) => typeof each === "number") ? (value as T) : null;
}

/** With each `$name` as its parameter's default. */
export function filledIn(value: Data, data: Mapping): Data {
  if (Array.isArray(value)) return value.map((each) => filledIn(each, data));
  if (isMapping(value))
    return Object.fromEntries(entries(value).map(([key, each]) => [key, filledIn(each, data)]));
  if (typeof value !== "string" || !value.startsWith("$")) return value;
  const declared = valueAt(data, ["parameters", value.slice(1)]);
  return (isMapping(declared) ? declared.default : declared) ?? value;
}

/** Null for what has no place, such as a sensor that is worn. */
export function boxOf(item: Item | undefined): Rect | null {
  if (!item?.at) return null;
  return boxAround(item.corners ?? item.ends ?? [item.at, ...(item.body ?? []).flatMap(cornersOf)]);
}

export function boundsOf(items: Item[], plan: Plan | null | undefined): Rect {
  const points = items.flatMap((item) => item.corners ?? (item.at ? [item.at] : []));
  return boxAround([...points, ...(plan ? cornersOf(plan.bounds) : [])]);
}

export function floorsOf(items: Item[], plan: Plan | null | undefined): number[] {
  const rooms = items.filter((item) => ["rooms", "stairs", "pictures"].includes(item.section));
  return [...new Set([...(plan?.floors ?? []), ...rooms.map((item) => item.floor)])].sort(
    (a, b) => a - b,
  );
}
