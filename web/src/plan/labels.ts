// Names on a plan. Each goes where it covers nothing, or is left out.
import type { Point, Rect } from "../api";
import type { Colours } from "../shell/theme";
import { boxAround, cornersOf, holds, middle, overlap } from "./geometry";
import { keyOf, type Item } from "./items";
import { LabelSpace } from "./labelSpace";
import { pixelOf, stroke, trace, write, type Pen } from "./pen";
import { colourOf, isPin, PIN_PX, type PinAt } from "./pins";

const MOST_LABELLED = 500;
const FEW_PINS = 16;
export function paintLabels(
  pen: Pen,
  items: Item[],
  pinAt: PinAt,
  selected: string | null,
  c: Colours,
): void {
  const pixel = pixelOf(pen);
  const boxOf = (item: Item) =>
    boxAround(item.corners ?? item.body?.flatMap(cornersOf) ?? [item.at!]);
  const of = (section: string) =>
    (items.length > MOST_LABELLED ? [] : items).filter((item) => item.section === section);
  const pins = items.filter(isPin);
  const spacing = new LabelSpace(pixel);
  for (const pin of pins) spacing.take(pinAt(pin, pixel), 2 * PIN_PX);

  for (const item of of("objects")) {
    const box = boxOf(item);
    const [[x, y], upright] = [middle(box), box[3] > box[2]];
    const fits = (own: Rect) => Math.max(own[2], own[3]) < Math.max(box[2], box[3]) + 14 * pixel;
    const spots = [0, 10, 15, -15].map((down): Point => [x, y + down * pixel]);
    const at = spacing.find(item.name, spots, 10, fits, upright);
    if (at) write(pen, item.name, at, c.ink, { size: 10, upright });
  }
  for (const room of of("rooms")) {
    const [left, top, width, height] = boxOf(room);
    const spots = [0.5, 0.38, 0.62, 0.25, 0.75, 0.12, 0.88].flatMap((down) =>
      [0.5, 0.3, 0.7, 0.85, 0.15].map((across): Point => [
        left + across * width,
        top + down * height,
      ]),
    );
    const inside = (box: Rect) =>
      cornersOf(box).every((corner) => holds(room.corners ?? [], corner));
    const clear = (box: Rect) =>
      inside(box) && !of("objects").some((item) => overlap(box, boxOf(item)));
    const at =
      spacing.find(room.name, spots, 13, clear) ?? spacing.find(room.name, spots, 13, inside);
    if (at) write(pen, room.name, at, c.soft, { size: 13, halo: c.floor });
  }
  for (const item of items) {
    const chosen = keyOf(item) === selected;
    if (chosen && item.section === "rooms") {
      pen.beginPath();
      trace(pen, item.corners ?? [], true);
      stroke(pen, c.sensor, 3);
    }
    if (
      !isPin(item) ||
      !(chosen || pins.length <= FEW_PINS || item.section === "people" || item.hub)
    )
      continue;
    const [x, y] = pinAt(item, pixel);
    const spots = [16, -16].map((down): Point => [x, y + down * pixel]);
    const at = spacing.find(item.name, spots, 11) ?? (chosen && spots[0]);
    if (at) write(pen, item.name, at, colourOf(item, c), { halo: c.floor });
  }
}
