// The routes of a mesh at one moment: a line from each radio to its next hop, on any floor.
import { rowsOf, type Frame, type Point } from "../api";
import { circle, pixelOf, stroke, trace, write, type Pen } from "../plan/pen";
import type { Colours } from "../shell/theme";

/** Where a radio is on the plan, whichever floor is shown. */
export type Locate = (radio: string) => { at: Point; floor: number } | undefined;

export function routesIn(frame: Frame | null) {
  return new Map(rowsOf(frame?.routes).map((route) => [route.radio, route]));
}

type Routes = ReturnType<typeof routesIn>;

/** A radio, and each next hop from there to its hub. */
export function pathFrom(routes: Routes, radio: string): string[] {
  const path = [radio];
  let next = routes.get(radio)?.next_hop;
  for (; next && !path.includes(next); next = routes.get(next)?.next_hop) path.push(next);
  return path;
}

/** The radios that a packet passes, whether it goes up or down. */
export function pathBetween(routes: Routes, from: string, to: string): string[] {
  const path = routes.has(to) ? pathFrom(routes, to).reverse() : pathFrom(routes, from);
  return path.length > 1 ? path : [from, to];
}

/** A link to another floor is dashed, and ends in a ring. The `chosen` radio's route is bold. */
export function paintRoutes(
  pen: Pen,
  routes: Routes,
  locate: Locate,
  floor: number,
  chosen: string | undefined,
  c: Colours,
): void {
  const [pixel, bold] = [pixelOf(pen), new Set(chosen ? pathFrom(routes, chosen) : [])];
  const elsewhere = new Map<string, { at: Point; floor: number }>();
  for (const { radio, next_hop, role } of routes.values()) {
    const [from, to] = [locate(radio), next_hop ? locate(next_hop) : undefined];
    if (!next_hop || !from || !to || (from.floor !== floor && to.floor !== floor)) continue;
    const stressed = bold.has(radio);
    if (to.floor !== floor) elsewhere.set(next_hop, to);
    if (from.floor !== floor && (stressed || role === "router")) elsewhere.set(radio, from);
    pen.beginPath();
    trace(pen, [from.at, to.at]);
    pen.globalAlpha = stressed ? 1 : from.floor !== floor ? 0.3 : role === "router" ? 0.8 : 0.45;
    const width = stressed ? 3.5 : role === "router" ? 2 : 1;
    stroke(pen, c.radio, width, from.floor === to.floor ? [] : [6, 4]);
  }
  pen.globalAlpha = 1;
  for (const far of elsewhere.values()) {
    pen.beginPath();
    circle(pen, far.at, 4 * pixel);
    stroke(pen, c.radio, 1.5);
    const label = `${far.floor > floor ? "↑" : "↓"} floor ${far.floor}`;
    write(pen, label, far.at, c.radio, { halo: c.floor, down: -13, size: 10 });
  }
}
