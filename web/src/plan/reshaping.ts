// Moving and resizing what is on a plan: each gives the keys of its entry that change.
import type { Point, Rect } from "../api";
import type { Data, Mapping, Path } from "../editable";
import { isMapping, valueAt } from "../yaml/data";
import { remove, set } from "../yaml/edit";
import { parse } from "../yaml/read";
import { contentsOf } from "./contents";
import { boxAround, distance, minus, plus, snap, tidy } from "./geometry";
import { numbers, pathOf, type Item } from "./items";
import { inWall, onFloor, sensorAt, standing, WAYS, type Ground } from "./placing";

/** A key that is undefined is taken out. */
export type Changes = Record<string, Data | undefined>;
export interface Handle {
  at: Point;
  pull(to: Point, step: number): Changes;
}

export type Reshaping = [Item, Changes][];

/** A room takes its contents along. */
export function movedWithContents(item: Item, by: Point, step: number, ground: Ground): Reshaping {
  const contents = contentsOf(item, ground.items);
  return [
    [item, moved(item, by, step, ground)],
    ...contents.map((each): Reshaping[0] => [each, shifted(each, snap(by, step), ground.tile)]),
  ];
}

/** All the coordinates in its entry, those of the area from which it is used too. */
export function shifted({ entry = {} }: Pick<Item, "entry">, by: Point, tile: number): Changes {
  const steps = snap([by[0] / tile, by[1] / tile], 1);
  const changes: Changes = {};
  for (const [key, value] of Object.entries(entry)) {
    const offset = key.startsWith("tile") ? steps : by;
    const shift = (point: Data) =>
      Array.isArray(point)
        ? point.map((each, n) =>
            typeof each === "number" && n < 2 ? tidy(each + offset[n]) : each,
          )
        : point;
    if (["rect", "at", "from", "to", "tile"].includes(key)) changes[key] = shift(value);
    else if (["polygon", "tiles"].includes(key) && Array.isArray(value))
      changes[key] = value.map(shift);
    else if (key === "interact" && isMapping(value))
      changes[key] = { ...value, ...(shifted({ entry: value }, by, tile) as Mapping) };
  }
  return changes;
}

function moved(item: Item, by: Point, step: number, ground: Ground): Changes {
  const [entry, to] = [item.entry ?? {}, plus(item.at!, by)];
  const shift = (point: Point) => snap(plus(point, snap(by, step)), 0.001);
  if (Array.isArray(entry.tiles)) return shifted(item, by, ground.tile);
  const outlined = entry.rect ?? entry.polygon ?? entry.from;
  if (Array.isArray(outlined) || item.section === "objects")
    return shifted(item, snap(by, step), ground.tile);
  switch (item.section) {
    case "doors":
    case "windows":
      return { at: inWall(to, ground) ?? snap(to, step) };
    case "stairs":
      return { [entry.to && `${entry.to}` === `${item.at}` ? "to" : "at"]: shift(item.at!) };
    case "sensors":
      if (entry.rooms) throw new Error("This sensor is in several rooms. Choose them in its form.");
      return { ...without(WAYS), ...sensorAt(String(entry.type), to, ground) };
    case "things":
    case "people":
      return { tile: undefined, at: standing(to, ground.tile), ...onFloor(item.floor) };
    case "actuators":
      throw new Error("An actuator works on a whole room. Choose another in its form.");
    default:
      return { at: snap(to, 0.05), ...onFloor(item.floor) };
  }
}

const without = (keys: string[]): Changes =>
  Object.fromEntries(keys.map((key) => [key, undefined]));

export function handlesOf(item: Item): Handle[] {
  const { entry = {}, corners, ends, at } = item;
  if (item.section === "pictures") return [];
  if (entry.rect && corners)
    return corners.map((corner, n) => ({
      at: corner,
      pull: (to, step) => {
        const rect = boxAround([corners[(n + 2) % 4], snap(to, step)]);
        return rect[2] && rect[3] ? { rect } : {};
      },
    }));
  if (entry.polygon && corners)
    return corners.map((corner, n) => ({
      at: corner,
      pull: (to, step) => ({ polygon: corners.with(n, snap(to, step)) }),
    }));
  if (item.section === "walls" && ends)
    return ends.map((end, n) => ({
      at: end,
      pull: (to, step) => ({ [n ? "to" : "from"]: snap(to, step) }),
    }));
  if (entry.type !== "motion" || !entry.at || !at || entry.interact) return [];
  const [range, angle] = [Number(entry.range ?? 4), (Number(entry.facing ?? 0) * Math.PI) / 180];
  const aim = (to: Point): Changes => {
    const [x, y] = minus(to, at);
    const facing = Math.round((Math.atan2(y, x) * 36) / Math.PI) * 5;
    return { range: Math.max(0.5, snap([distance(to, at), 0], 0.25)[0]), facing };
  };
  return [{ at: plus(at, [range * Math.cos(angle), range * Math.sin(angle)]), pull: aim }];
}

export function resized({ entry = {} }: Item, [dx, dy]: Point): Changes {
  const rect = numbers<Rect>(entry.rect, 4);
  const fits = rect && rect[2] + dx > 0 && rect[3] + dy > 0;
  return fits ? { rect: [rect[0], rect[1], tidy(rect[2] + dx), tidy(rect[3] + dy)] } : {};
}

/** Only the numbers that differ are written, so that a `$parameter` among the others stays. */
export function applied(text: string, item: Item, changes: Changes): string {
  if (valueAt(parse(text), pathOf(item)) === undefined) return text;
  function put(path: Path, before: Data | undefined, after: Data | undefined) {
    if (JSON.stringify(before) === JSON.stringify(after)) return;
    if (after === undefined) text = remove(text, path);
    else if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
      after.forEach((each, n) => put([...path, n], before[n], each));
    else text = set(text, path, after);
  }
  for (const [key, value] of Object.entries(changes))
    put([...pathOf(item), key], item.entry?.[key], value);
  return text;
}
