// What belongs to an item of a plan, and so goes where that item goes.
import type { Point } from "../api";
import type { Mapping, Path } from "../editable";
import { fits } from "../yaml/data";
import type { Mention } from "../yaml/mentions";
import { ROOM } from "../yaml/references";
import { holds, plus } from "./geometry";
import { keyAt, keyOf, numbers, pathOf, written, type Item } from "./items";

/** The keys by which an entry is fixed to another, or carried by it. */
const FIXINGS = "sensors|actuators|radios|things.*.room|object|door|window|wearer|carrier|at";
const WAYS_TO_START = ["at", "floor"];
/** To either side of any wall. */
const ASIDE: Point[] = [
  [0.1, 0.07],
  [-0.1, -0.07],
];

/** Whether its entry says where it is in numbers, and not by another's name. */
export function hasCoordinates({ entry = {} }: Item): boolean {
  const shapes = [entry.rect, entry.polygon, entry.tiles, entry.tile, entry.from];
  return shapes.some(Array.isArray) || numbers(entry.at, 2) !== null;
}

/** Two for a point on a wall between rooms. */
export function roomsAt(at: Point, floor: number, items: Item[]): Item[] {
  return items.filter(
    ({ section, floor: on, corners = [] }) =>
      section === "rooms" && on === floor && ASIDE.some((by) => holds(corners, plus(at, by))),
  );
}

/** What stands in a room, and the doors and windows that it shares with no other. */
export function contentsOf(room: Item, items: Item[]): Item[] {
  if (room.section !== "rooms") return [];
  const rooms = items.filter(({ section }) => section === "rooms");
  return items.filter(
    (item) => !["rooms", "pictures", "stairs"].includes(item.section) && isIn(item, [room], rooms),
  );
}

/**
 * The paths of all that would be left outside the building, if the rooms among `paths` went.
 *
 * A person stays, and loses only the place where they start.
 */
export function strandedBy(data: Mapping, paths: Path[]): Path[] {
  const going = new Set(paths.filter((path) => fits(path, ROOM)).map(keyAt));
  if (!going.size) return [];
  const items = written(data, null);
  const rooms = items.filter(({ section }) => section === "rooms");
  const gone = rooms.filter((room) => going.has(keyOf(room)));
  return items
    .filter((item) => !["rooms", "pictures"].includes(item.section) && isIn(item, gone, rooms))
    .flatMap((item) =>
      item.section === "people"
        ? WAYS_TO_START.map((key) => [...pathOf(item), key])
        : [pathOf(item)],
    );
}

/** Whether its numbers put it in one of `some` rooms, and in no other of `all`. */
function isIn(item: Item, some: Item[], all: Item[]): boolean {
  const around = (rooms: Item[]) => roomsAt(item.at!, item.floor, rooms).length;
  return (
    Boolean(item.at) && hasCoordinates(item) && around(some) > 0 && around(some) === around(all)
  );
}

/** With all that is fixed to them, such as a bed's mat, and all that is fixed to that. */
export function withFixtures(hosts: Item[], items: Item[], mentions: Mention[]): Item[] {
  const byKey = new Map(items.map((item) => [keyOf(item), item]));
  // An item that a parameter places does not belong to any one of that parameter's choices.
  const fixings = mentions.filter(
    ({ holder, meanings }) => meanings[0] && fits(holder.path, FIXINGS),
  );
  const byHost = Map.groupBy(fixings, ({ meanings }) => keyAt(meanings[0][0].entry));
  const found = new Map(hosts.map((host) => [keyOf(host), host]));
  for (const host of found.keys())
    for (const { holder } of byHost.get(host) ?? []) {
      const key = keyAt(holder.use);
      if (!found.has(key)) found.set(key, byKey.get(key)!);
    }
  return [...found.values()];
}
