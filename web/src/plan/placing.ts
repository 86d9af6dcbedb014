// The entry that a new thing gets, from where it is put.
import type { Palette, Point, Rect } from "../api";
import type { Mapping } from "../editable";
import { along, distance, holds, sidesOf, snap, tidy } from "./geometry";
import type { Item } from "./items";

/** The floor that is being worked on. */
export interface Ground {
  items: Item[];
  floor: number;
  tile: number;
  palette: Palette;
}

export const ROAMING = "roams about";
const SIZES_M: Record<string, Point> = {
  ...{ bed: [2, 1], sofa: [2, 1], table: [1.5, 1], desk: [1.5, 0.5], wardrobe: [1.5, 0.5] },
  ...{ stove: [1, 0.5], tv: [1, 0.5], sink: [1, 0.5], shower: [1, 1], cabinet: [1, 0.5] },
};
/** The keys by which a sensor says where it is. */
export const WAYS = [
  "room",
  "rooms",
  "object",
  "door",
  "window",
  "rect",
  "polygon",
  "at",
  "tiles",
  "floor",
  "wearer",
];

export const onFloor = (floor: number): Mapping => (floor ? { floor } : {});

export function objectAt(kind: string, [x, y]: Point, { tile }: Ground): Rect {
  const [width, height] = SIZES_M[kind] ?? [0.5, 0.5];
  return [...snap([x - width / 2, y - height / 2], Math.min(tile, 0.5)), width, height];
}

export function behaviour(kind: string): Mapping {
  return kind === ROAMING
    ? { script: "repeat { roam(); wander(uniform(20s, 3min)); }" }
    : { routine: kind };
}

/** The middle of a tile, which is never inside a wall. */
export function standing([x, y]: Point, tile: number): Point {
  return [tidy((Math.floor(x / tile) + 0.5) * tile), tidy((Math.floor(y / tile) + 0.5) * tile)];
}

/** The sides of the rooms on that floor, and its further walls. */
export function wallsOn({ items, floor }: Ground): [Point, Point][] {
  return items
    .filter((item) => item.floor === floor && ["rooms", "walls"].includes(item.section))
    .flatMap((item) => (item.ends ? [item.ends] : sidesOf(item.corners ?? [])))
    .filter(([a, b]) => distance(a, b));
}

/** The nearest spot for a door or window, if a wall is within a metre. */
export function inWall(point: Point, ground: Ground): Point | null {
  const spots = wallsOn(ground).map((side) => along(side, point, 0.25, 0.5));
  const nearest = spots.sort((a, b) => distance(a, point) - distance(b, point))[0];
  return nearest && distance(nearest, point) <= 1 ? nearest : null;
}

/** A sensor's entry, attached to what lies under it if possible. Throws advice if it cannot go there. */
export function sensorAt(type: string, point: Point, ground: Ground): Mapping {
  const { ways = ["at"], attaches = true } = ground.palette.sensors[type] ?? {};
  const under = (section: string) =>
    ground.items.find(
      (item) => item.section === section && item.floor === ground.floor && covers(item, point),
    );
  for (const way of attaches ? ["door", "window", "object"] : []) {
    const host = ways.includes(way) && under(`${way}s`);
    if (host) return { [way]: host.name };
  }
  if (ways.includes("at")) return { at: snap(point, 0.05), ...onFloor(ground.floor) };
  const wearer = ways.includes("wearer") && under("people");
  if (wearer) return { wearer: wearer.name };
  const room = ways.includes("room") && under("rooms");
  if (room) return { room: room.name };
  throw new Error(
    `This ${type} sensor belongs to a ${ways.join(" or ")}. Put it on one.`.replace("a o", "an o"),
  );
}

export function covers(item: Item, point: Point): boolean {
  if (item.corners) return holds(item.corners, point);
  return item.at !== null && distance(item.at, point) < 0.55;
}
