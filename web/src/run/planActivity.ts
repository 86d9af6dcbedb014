// What goes on over a plan: people, their things, sensors that fire, links, packets and incidents.
import { rowsOf, type Frame, type Point, type Stage } from "../api";
import { distance } from "../plan/geometry";
import { keyOf, type Item } from "../plan/items";
import { circle, fill, fillRects, pixelOf, stroke, trace, write, type Pen } from "../plan/pen";
import { PIN_PX, pinsOf, type PinAt } from "../plan/pins";
import { LabelSpace } from "../plan/labelSpace";
import type { Colours } from "../shell/theme";
import type { FrameLoader } from "./frameLoader";
import { paintRoutes, pathBetween, routesIn, type Locate } from "./meshRoutes";
import { paintThings, placeThings } from "./portable";
import { isInUse } from "./states";

const FLASH_MS = 500;
/** Further than this between two frames, a straight line might pass through walls. */
const GLIDE_M = 3;
const MOST_NAMED = 25;
/** Where a name may go: above or below its person, beside them, and at last further off. */
const AROUND = [
  [0, -1],
  [0, 1],
  [-1, 0],
  [1, 0],
  [0, 1.7],
  [0, -1.7],
];
const MOST_FLASHES = 300;

/** Draws what changes on a plan while a run plays. */
export class PlanActivity {
  /** Where each person on the floor was last drawn. */
  people = new Map<string, Point>();
  private things = new Map<string, Point>();
  private seen: Frame | null = null;
  private earlier = new Map<string, number>();
  /** When each sensor last fired and each packet set out, by the screen's clock. */
  private readonly fired = new Map<string, number>();
  private flying: { path: string[]; lost: boolean; since: number }[] = [];
  private routes = routesIn(null);
  private readonly byKey: Map<string, Item>;
  private readonly pinAt: PinAt;

  constructor(
    private readonly feed: FrameLoader,
    private readonly stage: Stage,
    items: Item[],
  ) {
    this.byKey = new Map(items.map((item) => [keyOf(item), item]));
    this.pinAt = pinsOf(items);
  }

  personNear(point: Point, reach: number): string | undefined {
    return nearest(this.people, point, Math.max(reach, 0.25));
  }

  keyNear(point: Point, reach: number): string | undefined {
    const [person, thing] = [this.personNear(point, reach), nearest(this.things, point, reach)];
    return person ? `people/${person}` : thing && `things/${thing}`;
  }

  paint(pen: Pen, floor: number, selected: string | null, c: Colours): void {
    const [frame, now] = [this.feed.frame.peek(), performance.now()];
    if (!frame) return;
    if (frame !== this.seen) this.notice(frame, now);
    this.place(frame, floor, this.feed.share(now));
    this.things = placeThings(frame, floor, this.people, this.byKey, pixelOf(pen));
    this.incidents(pen, frame, floor, c);
    this.sensors(pen, frame, floor, now, c);
    this.radio(pen, frame, floor, now, selected, c);
    const spacing = new LabelSpace(pixelOf(pen));
    this.crowd(pen, frame, selected, spacing, c);
    paintThings(pen, this.things, selected, spacing, c);
  }

  private notice(frame: Frame, now: number): void {
    const before = this.feed.before;
    const since = before && before.at < frame.at ? before.at : frame.at;
    this.seen = frame;
    this.routes = routesIn(frame);
    this.earlier = new Map(before?.people?.name.map((name, n) => [name, n]));
    for (const { sensor, time } of rowsOf(frame.readings))
      if (time > since) this.fired.set(sensor, now);
    this.flying = this.flying.filter((packet) => now - packet.since < FLASH_MS);
    for (const { source, target, time, received } of rowsOf(frame.packets))
      if (time > since && source && this.flying.length < MOST_FLASHES)
        this.flying.push({
          path: pathBetween(this.routes, source, target ?? source),
          lost: received === null,
          since: now,
        });
  }

  private place({ people }: Frame, floor: number, share: number): void {
    const before = this.feed.before?.people;
    this.people = new Map();
    people?.name.forEach((name, n) => {
      if (people.floor[n] !== floor) return;
      const [to, was]: [Point, number?] = [[people.x[n], people.y[n]], this.earlier.get(name)];
      const from: Point = before && was !== undefined ? [before.x[was], before.y[was]] : to;
      this.people.set(name, distance(from, to) > GLIDE_M ? to : between(from, to, share));
    });
  }

  private incidents(pen: Pen, frame: Frame, floor: number, c: Colours): void {
    for (const { kind, subject } of rowsOf(frame.incidents)) {
      const room = this.byKey.get(`rooms/${subject}`);
      const at =
        this.spot("sensors", subject, floor, pen) ??
        this.spot("radios", subject, floor, pen) ??
        this.people.get(subject);
      pen.beginPath();
      if (room?.floor === floor && room.corners) {
        trace(pen, room.corners, true);
        fill(pen, kind === "smoke" ? c.soft : c.bad, 0.3);
      } else if (at) {
        circle(pen, at, Math.max((PIN_PX + 4) * pixelOf(pen), this.people.has(subject) ? 0.4 : 0));
        stroke(pen, c.bad, 2, [4, 2]);
      }
    }
  }

  private sensors(pen: Pen, frame: Frame, floor: number, now: number, c: Colours): void {
    const pixel = pixelOf(pen);
    const { readings } = frame;
    readings?.sensor.forEach((name, n) => {
      const at = this.spot("sensors", name, floor, pen);
      const age = (now - (this.fired.get(name) ?? -Infinity)) / FLASH_MS;
      const on = isInUse(this.stage.sensors[name], readings.text[n], readings.active[n]);
      if (!at || (!on && age >= 1)) return;
      const glow = on ? 1 : 1 - age;
      fillRects(pen, this.byKey.get(`sensors/${name}`)!.field ?? [], c.lit, 0.16 * glow);
      pen.beginPath();
      circle(pen, at, (PIN_PX + 2) * pixel);
      fill(pen, c.lit, 0.45 * glow);
      if (on) stroke(pen, c.lit, 2);
    });
  }

  private radio(
    pen: Pen,
    frame: Frame,
    floor: number,
    now: number,
    selected: string | null,
    c: Colours,
  ): void {
    const pixel = pixelOf(pen);
    const spot = (name: string) => this.spot("radios", name, floor, pen);
    const [linked, lost] = [new Path2D(), [] as Point[]];
    for (const { radio, hub, event } of rowsOf(frame.links)) {
      const [from, to] = [spot(radio), spot(hub)];
      if (from && event !== "connected") lost.push(from);
      if (!from || !to || event !== "connected" || this.routes.has(radio)) continue;
      linked.moveTo(...from);
      linked.lineTo(...to);
      if (!this.isSelected(radio, selected)) continue;
      pen.beginPath();
      trace(pen, [from, to]);
      stroke(pen, c.radio, 2);
    }
    Object.assign(pen, { strokeStyle: c.radio, lineWidth: pixel, globalAlpha: 0.25 });
    pen.stroke(linked);
    pen.globalAlpha = 1;
    const chosen = [...this.routes.keys()].find((radio) => this.isSelected(radio, selected));
    paintRoutes(pen, this.routes, this.locator(frame, floor, pen), floor, chosen, c);
    pen.beginPath();
    for (const at of lost) circle(pen, at, Math.max(0.35, 7 * pixel));
    stroke(pen, c.bad, 1.5);
    for (const { path, lost, since } of this.flying) {
      const age = (now - since) / FLASH_MS;
      const hops = lost ? age / 3 : age * (path.length - 1);
      const [from, to] = path.slice(Math.floor(hops), Math.floor(hops) + 2).map(spot);
      if (!from || !to || age >= 1) continue;
      pen.beginPath();
      circle(pen, between(from, to, hops % 1), 2.2 * pixel);
      fill(pen, lost ? c.bad : c.radio);
    }
  }

  private isSelected(radio: string, selected: string | null): boolean {
    const carrier = this.byKey.get(`radios/${radio}`)?.carrier;
    return selected === `radios/${radio}` || selected === `people/${carrier}`;
  }

  private locator({ people }: Frame, floor: number, pen: Pen): Locate {
    return (radio) => {
      const [item, at] = [
        this.byKey.get(`radios/${radio}`),
        this.spot("radios", radio, floor, pen),
      ];
      if (at) return { at, floor };
      if (!item?.carrier) return item?.at ? { at: item.at, floor: item.floor } : undefined;
      const n = people?.name.indexOf(item.carrier) ?? -1;
      return people && n >= 0
        ? { at: [people.x[n], people.y[n]], floor: people.floor[n] }
        : undefined;
    };
  }

  private crowd(
    pen: Pen,
    frame: Frame,
    selected: string | null,
    spacing: LabelSpace,
    c: Colours,
  ): void {
    const [pixel, named] = [pixelOf(pen), (frame.people?.name.length ?? 0) <= MOST_NAMED];
    const radius = Math.max(0.2, (named ? 7 : 3) * pixel);
    // One path of many circles is far slower to fill than many paths.
    pen.fillStyle = c.person;
    for (const at of this.people.values()) {
      pen.beginPath();
      circle(pen, at, radius);
      pen.fill();
    }
    if (named) for (const at of this.people.values()) spacing.take(at, (2 * radius) / pixel);
    frame.people?.name.forEach((name, n) => {
      const [at, chosen] = [this.people.get(name), selected === `people/${name}`];
      if (!at || !(named || chosen)) return;
      pen.beginPath();
      circle(pen, at, radius);
      stroke(pen, chosen ? c.sensor : c.floor, chosen ? 3 : 1.5);
      const label = [name, frame.people!.doing[n].split(" › ").at(-1)].filter(Boolean).join(" · ");
      const [line, aside] = [radius + 9 * pixel, radius + (3.7 * label.length + 4) * pixel];
      const spots = AROUND.map(([x, y]): Point => [at[0] + x * aside, at[1] + y * line]);
      const spot = spacing.find(label, spots, 13) ?? (chosen && spots[0]);
      if (spot) write(pen, label, spot, c.person, { halo: c.floor, bold: true, size: 12 });
    });
  }

  private spot(section: string, name: string, floor: number, pen: Pen): Point | undefined {
    const item = this.byKey.get(`${section}/${name}`);
    if (item?.carrier) return this.people.get(item.carrier) ?? this.things.get(item.carrier);
    return item?.at && item.floor === floor ? this.pinAt(item, pixelOf(pen)) : undefined;
  }
}

function nearest(spots: Map<string, Point>, point: Point, reach: number): string | undefined {
  const near = [...spots].filter(([, at]) => distance(at, point) < reach);
  return near.sort((a, b) => distance(a[1], point) - distance(b[1], point))[0]?.[0];
}

function between(from: Point, to: Point, share: number): Point {
  return [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share];
}
