// What the editor draws over the plan: handles, sizes, and the ghost of what a click would add.
import type { Point } from "../api";
import type { Colours } from "../shell/theme";
import { number } from "../shell/format";
import type { Editing } from "./editing";
import { boxAround, distance, middle } from "./geometry";
import { homeOf, written, type Item } from "./items";
import { circle, fill, pixelOf, stroke, trace, write, type Pen } from "./pen";
import { handlesOf } from "./reshaping";
import { TOOLS } from "./tools";
import { withValue } from "../yaml/data";
import type { Mapping } from "../editable";

export function paintGuides(pen: Pen, editing: Editing, c: Colours): void {
  const [chosen, cursor, pixel] = [editing.chosen.value, editing.cursor.value, pixelOf(pen)];
  if (editing.tool.value === "select") {
    if (chosen?.floor !== editing.floor.value) return;
    pen.beginPath();
    for (const { at } of handlesOf(chosen)) circle(pen, at, 4.5 * pixel);
    fill(pen, c.floor);
    stroke(pen, c.sensor, 2);
    return paintSize(pen, chosen, c);
  }
  if (chosen?.section === "rooms" && chosen.corners) {
    pen.beginPath();
    trace(pen, chosen.corners, true);
    stroke(pen, c.sensor, 2);
  }
  const points = editing.measured.value ?? [...editing.points.value, ...(cursor ? [cursor] : [])];
  const ghost = points.length ? ghostOf(editing, points) : undefined;
  pen.beginPath();
  if (ghost?.corners) trace(pen, ghost.corners, true);
  else if (points.length > 1) trace(pen, points);
  else if (ghost?.at ?? cursor) circle(pen, (ghost?.at ?? cursor)!, (ghost?.at ? 8 : 3) * pixel);
  if (points.length < 2 || ghost?.corners) fill(pen, c.sensor, 0.18);
  stroke(pen, c.sensor, 2);
  if (ghost?.corners && points.length > 1) paintSize(pen, ghost, c);
  else if (points.length > 1) paintSize(pen, { ends: points.slice(-2) as [Point, Point] }, c);
}

function ghostOf(editing: Editing, points: Point[]): Item | undefined {
  try {
    const { section, entry } = TOOLS[editing.tool.value].make!(
      points,
      editing.kind,
      editing.ground,
    );
    return written(withValue({}, [...homeOf(section), "ghost"], entry) as Mapping, null)[0];
  } catch {
    return undefined; // nothing would be added there
  }
}

function paintSize(pen: Pen, { corners, ends }: Partial<Item>, c: Colours): void {
  const box = boxAround(corners ?? ends ?? []);
  const how = { halo: c.page, size: 12, bold: true, down: 16 };
  if (corners)
    write(
      pen,
      `${number(box[2])} × ${number(box[3])} m`,
      [middle(box)[0], box[1] + box[3]],
      c.sensor,
      how,
    );
  else if (ends) write(pen, `${distance(...ends).toFixed(2)} m`, middle(box), c.sensor, how);
}
