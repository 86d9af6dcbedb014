// The round marks for what has no outline, and keeping them from hiding each other.
import type { Point } from "../api";
import type { Colours } from "../shell/theme";
import { distance } from "./geometry";
import type { Item } from "./items";

export const PIN_PX = 8;
const MOST_SPREAD = 400;
const PINS = ["stairs", "actuators", "sensors", "radios", "things", "people"];
/** In widths of a pin: along a row first, and then above and below. */
const ASIDE = [0, 1, -1].flatMap((down) => [0, 1, -1, 2, -2].map((across) => [across, down]));

export const isPin = (item: Item) => PINS.includes(item.section);

export function colourOf({ section }: Item, c: Colours): string {
  const known = {
    sensors: c.sensor,
    radios: c.radio,
    people: c.person,
    actuators: c.actuator,
    things: c.thing,
  };
  return known[section as keyof typeof known] ?? c.ink;
}

/** Where an item's pin is, when a pixel is so many metres. */
export type PinAt = (item: Item, pixel: number) => Point;

export function pinsOf(items: Item[]): PinAt {
  // Those that were put on an exact spot keep it, and the others make way.
  const exact = (item: Item) => Number(Array.isArray(item.entry?.at) || item.hub === true);
  const pins = items.filter((item) => item.at && isPin(item)).sort((a, b) => exact(b) - exact(a));
  let known = { pixel: 0, spots: new Map<Item, Point>() };
  return (item, pixel) => {
    if (Math.abs(pixel / known.pixel - 1) > 1e-4)
      known = {
        pixel,
        spots: spread(pins.length > MOST_SPREAD ? [] : pins, (2 * PIN_PX + 2) * pixel),
      };
    return known.spots.get(item) ?? item.at!;
  };
}

function spread(pins: Item[], width: number): Map<Item, Point> {
  const spots = new Map<Item, Point>();
  for (const pin of pins) {
    const taken = [...spots].filter(([other]) => other.floor === pin.floor);
    const tries = ASIDE.map(([x, y]): Point => [pin.at![0] + x * width, pin.at![1] + y * width]);
    const free = tries.find((spot) => taken.every(([, at]) => distance(at, spot) > 0.95 * width));
    spots.set(pin, free ?? pin.at!);
  }
  return spots;
}
