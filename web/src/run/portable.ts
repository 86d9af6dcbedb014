// Draws the things of a building: each beside its carrier, or in the room where it was left.
import { rowsOf, type Frame, type Point } from "../api";
import { cornersOf } from "../plan/geometry";
import type { Item } from "../plan/items";
import { fill, pixelOf, stroke, trace, write, type Pen } from "../plan/pen";
import type { LabelSpace } from "../plan/labelSpace";
import type { Colours } from "../shell/theme";

const [SIDE_PX, LINE_PX, LETTERS_PX] = [9, 14, 10];
const MOST_NAMED = 40;

/** A row names only the room, so what lies there is listed downwards from its middle. */
export function placeThings(
  frame: Frame,
  floor: number,
  people: Map<string, Point>,
  items: Map<string, Item>,
  pixel: number,
): Map<string, Point> {
  const spots = new Map<string, Point>();
  const holders = Map.groupBy(rowsOf(frame.portable), ({ via, space }) =>
    via ? `people/${via}` : `rooms/${space}`,
  );
  for (const [key, things] of holders) {
    const [{ via }, room] = [things[0], items.get(key)];
    const at = via ? people.get(via) : room?.floor === floor && room.at;
    const [right, down] = via ? [17, 0] : [-24, 32];
    things.forEach(({ thing }, n) => {
      if (at) spots.set(thing, [at[0] + right * pixel, at[1] + (down + n * LINE_PX) * pixel]);
    });
  }
  return spots;
}

export function paintThings(
  pen: Pen,
  things: Map<string, Point>,
  selected: string | null,
  spacing: LabelSpace,
  c: Colours,
): void {
  const pixel = pixelOf(pen);
  const side = SIDE_PX * pixel;
  for (const [name, [x, y]] of things) {
    const chosen = selected === `things/${name}`;
    pen.beginPath();
    trace(pen, cornersOf([x - side / 2, y - side / 2, side, side]), true);
    fill(pen, c.thing);
    stroke(pen, chosen ? c.sensor : c.floor, chosen ? 3 : 1);
    const beside: Point = [x + side + 0.28 * name.length * LETTERS_PX * pixel, y];
    if (chosen || (things.size <= MOST_NAMED && spacing.find(name, [beside], LETTERS_PX)))
      write(pen, name, beside, c.thing, { halo: c.floor, size: LETTERS_PX });
  }
}
