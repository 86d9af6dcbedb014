// Draws a fleet's places and things on a canvas over the map.
import L from "leaflet";
import type { FleetMap, Frame, Point } from "../api";
import { distance } from "../plan/geometry";
import { partsOf } from "../plan/items";
import { circle, fill, stroke, write, type Pen } from "../plan/pen";
import type { Colours } from "../shell/theme";
import { stocksIn, THING_STATES } from "./states";

const EASING_MS = 160;
const LOST = -1;
const [OFFLINE, RETIRED] = ["offline", "retired"].map((state) => THING_STATES.indexOf(state));

/** A fleet, drawn over the map. Positions are in pixels at zoom 0, so frames need no projecting. */
export class FleetOverlay {
  readonly stops: number[];
  private readonly places: Point[];
  private readonly gateways: Point[];
  private readonly lines: Point[][][];
  /** Where each thing is drawn. It eases towards where it is, since frames come far apart. */
  private readonly shown: Float64Array;
  /** From a place to its nearest, typically. */
  private readonly spacing: number;
  private last = 0;
  private view = { scale: 1, x: 0, y: 0, radius: 3 };

  constructor(private readonly map: FleetMap) {
    const { latitude, longitude, level } = map.places;
    this.places = latitude.map((_, n) => projected(latitude[n], longitude[n]));
    this.gateways = map.gateways.map((each) => projected(each.latitude, each.longitude));
    this.stops = level.flatMap((each, n) => (each === "subspace" ? [n] : []));
    this.lines = [map.streets, map.routes].map((lines) =>
      lines.map(([a, b, c, d]) => [projected(a, b), projected(c, d)]),
    );
    const sample = this.stops.filter((_, n) => n % Math.ceil(this.stops.length / 100) === 0);
    const gaps = sample.map((n) =>
      this.stops.reduce(
        (least, other) => Math.min(least, distance(this.places[n], this.places[other]) || least),
        1,
      ),
    );
    this.spacing = gaps.sort((a, b) => a - b)[gaps.length >> 1] ?? 1;
    this.shown = new Float64Array(2 * map.things.length).fill(NaN);
  }

  look(through: L.Map): void {
    const { x, y } = through.getPixelBounds().min!;
    const scale = 2 ** through.getZoom();
    const radius = Math.min(14, Math.max(3, 0.6 * this.spacing * scale));
    this.view = { scale, x, y, radius };
  }

  /** The key of what is at a pixel. */
  at([x, y]: Point, frame: Frame | null): string | null {
    const off = (point: Point) => Math.hypot(point[0] - x, point[1] - y);
    const things = this.map.things.flatMap((name, n) =>
      frame?.things && !frame.things.seated[n]
        ? [{ key: `things/${name}`, off: off(this.thing(n)) }]
        : [],
    );
    const stops = this.stops.map((n) => ({
      key: `places/${this.map.places.name[n]}`,
      off: Math.max(off(this.pixel(this.places[n])) - this.view.radius, 0),
    }));
    const gateways = this.gateways.map((point, n) => ({
      key: `gateways/${this.map.gateways[n].name}`,
      off: Math.max(off(this.pixel(point)) - 8, 0),
    }));
    const near = [...gateways, ...stops, ...things].filter((each) => each.off < 8);
    return near.sort((a, b) => a.off - b.off)[0]?.key ?? null;
  }

  /** What changes only with the view. */
  paintGround(pen: Pen, c: Colours): void {
    this.lines.forEach((lines, n) => {
      pen.beginPath();
      for (const [from, to] of lines) {
        pen.moveTo(...this.pixel(from));
        pen.lineTo(...this.pixel(to));
      }
      pen.globalAlpha = 0.3;
      stroke(pen, n ? c.radio : c.soft, 1);
      pen.globalAlpha = 1;
    });
  }

  paint(pen: Pen, frame: Frame | null, selected: string | null, now: number, c: Colours): void {
    const { name, seats } = this.map.places;
    const [stocks, radius] = [stocksIn(frame, name.length), this.view.radius];
    const fullest = stocks.reduce((most, stock) => Math.max(most, stock), 1);
    this.paintThings(pen, frame, now, c);
    for (const n of this.stops) {
      const at = this.pixel(this.places[n]);
      pen.beginPath();
      circle(pen, at, radius);
      fill(pen, c.floor);
      stroke(pen, stocks[n] === seats[n] ? c.bad : c.sensor, 1);
      if (!stocks[n]) continue;
      pen.beginPath();
      pen.moveTo(...at);
      pen.arc(
        ...at,
        radius,
        -Math.PI / 2,
        ((2 * stocks[n]) / (seats[n] ?? fullest) - 0.5) * Math.PI,
      );
      fill(pen, c.sensor);
    }
    this.paintLosses(pen, frame, c);
    this.paintGateways(pen, frame, selected, c);
    this.map.places.level.forEach((level, n) => {
      if (level === "space")
        write(pen, name[n], this.pixel(this.places[n]), c.ink, {
          size: 15,
          halo: c.page,
          bold: true,
        });
    });
    const { section, name: chosen } = partsOf(selected ?? "");
    const n = (section === "things" ? this.map.things : name).indexOf(chosen);
    if (n < 0 || !["things", "places"].includes(section)) return;
    const at = section === "things" ? this.thing(n) : this.pixel(this.places[n]);
    pen.beginPath();
    circle(pen, at, radius + 4);
    stroke(pen, c.ink, 2);
    write(pen, chosen, at, c.ink, {
      down: -radius - 14,
      halo: c.page,
      bold: true,
      size: 12,
    });
  }

  private paintThings(pen: Pen, frame: Frame | null, now: number, c: Colours): void {
    const [things, shown] = [frame?.things, this.shown];
    const pull = 1 - Math.exp((this.last - now) / EASING_MS);
    const size = this.map.things.length > 500 ? 3 : 7;
    this.last = now;
    things?.place.forEach((place, n) => {
      if (place < 0 || things.state[n] === RETIRED)
        return void (shown[2 * n] = shown[2 * n + 1] = NaN);
      const [from, to] = [this.places[place], this.places[things.goal[n]] ?? this.places[place]];
      for (const axis of [0, 1]) {
        const [goal, was] = [
          from[axis] + (to[axis] - from[axis]) * things.share[n],
          shown[2 * n + axis],
        ];
        shown[2 * n + axis] = Number.isNaN(was) ? goal : was + (goal - was) * pull;
      }
      // Places are drawn on top, and so hide those that have arrived.
      const [x, y] = this.thing(n);
      pen.fillStyle = things.state[n] === OFFLINE ? c.soft : c.person;
      pen.fillRect(x - size / 2, y - size / 2, size, size);
    });
  }

  /** A cross on each thing whose latest packet was lost, even if a place hides the thing. */
  private paintLosses(pen: Pen, frame: Frame | null, c: Colours): void {
    const arm = this.map.things.length > 500 ? 2.5 : 4.5;
    pen.beginPath();
    frame?.things?.gateway.forEach((gateway, n) => {
      if (gateway !== LOST) return;
      const [x, y] = this.thing(n);
      for (const side of [-arm, arm]) {
        pen.moveTo(x - arm, y - side);
        pen.lineTo(x + arm, y + side);
      }
    });
    stroke(pen, c.ink, 1.5);
  }

  /** With a line to the selected thing from its gateway, or from the selected gateway to its own. */
  private paintGateways(pen: Pen, frame: Frame | null, selected: string | null, c: Colours): void {
    const { section, name: chosen } = partsOf(selected ?? "");
    const thing = section === "things" ? this.map.things.indexOf(chosen) : -1;
    const own = this.map.gateways.findIndex(({ name }) => `gateways/${name}` === selected);
    pen.beginPath();
    frame?.things?.gateway.forEach((gateway, n) => {
      if (gateway < 0 || (n !== thing && gateway !== own)) return;
      pen.moveTo(...this.thing(n));
      pen.lineTo(...this.pixel(this.gateways[gateway]));
    });
    pen.globalAlpha = own < 0 ? 1 : 0.3;
    stroke(pen, c.radio, 1);
    pen.globalAlpha = 1;
    this.map.gateways.forEach(({ name }, n) => {
      const [x, y] = this.pixel(this.gateways[n]);
      const isOff = frame?.incidents.subject.includes(name);
      pen.beginPath();
      pen.moveTo(x, y - 10);
      pen.lineTo(x + 9, y + 6);
      pen.lineTo(x - 9, y + 6);
      pen.closePath();
      fill(pen, isOff ? c.bad : c.radio);
      stroke(pen, c.page, 1.5);
      if (n === own || isOff || this.gateways.length <= 30)
        write(pen, isOff ? `${name} (off)` : name, [x, y], c.ink, {
          down: 17,
          halo: c.page,
          size: 12,
        });
    });
  }

  private thing(n: number): Point {
    return this.pixel([this.shown[2 * n], this.shown[2 * n + 1]]);
  }

  private pixel([x, y]: Point): Point {
    return [x * this.view.scale - this.view.x, y * this.view.scale - this.view.y];
  }
}

function projected(latitude: number, longitude: number): Point {
  const { x, y } = L.CRS.EPSG3857.latLngToPoint(L.latLng(latitude, longitude), 0);
  return [x, y];
}
