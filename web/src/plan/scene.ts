// Draws one floor of a plan on a board.
import { Shape } from "konva/lib/Shape";
import type { Coverage, Plan, Point } from "../api";
import { dark, type Colours } from "../shell/theme";
import type { Board } from "./board";
import { paintCoverage } from "./coverage";
import { boxAround, cornersOf, distance, minus } from "./geometry";
import { keyOf, SECTIONS, type Item } from "./items";
import { paintLabels } from "./labels";
import { circle, fill, fillRects, stroke, trace, write, type Pen } from "./pen";
import { colourOf, isPin, PIN_PX, pinsOf, type PinAt } from "./pins";

export interface Scene {
  items: Item[];
  plan: Plan | null;
  floor: number;
  selected: string | null;
  coverage?: Coverage | null;
  /** The side of the grid's squares, if it shows. */
  grid?: number;
  allFields?: boolean;
  /** The loaded pictures, by file. */
  images?: Record<string, HTMLImageElement>;
}

const WALL_PX: Record<string, number> = { brick: 5, concrete: 6, metal: 6, glass: 2 };

export function draw(board: Board, scene: Scene, colours: Colours): void {
  const drawing = new Drawing(board, scene, colours);
  board.still.destroyChildren();
  board.still.add(...drawing.shapes()); // Konva draws them with the next frame
}

class Drawing {
  private readonly items: Item[];
  private readonly pinAt: PinAt;
  private readonly traced: boolean;

  constructor(
    private readonly board: Board,
    private readonly scene: Scene,
    private readonly c: Colours,
  ) {
    this.items = scene.items.filter((item) => item.floor === scene.floor && item.at);
    this.pinAt = pinsOf(this.items);
    this.traced = this.items.some((item) => item.section === "pictures");
  }

  shapes(): Shape[] {
    const between: Record<string, (pen: Pen) => void> = {
      pictures: (pen) => this.ground(pen),
      objects: (pen) => this.washes(pen),
      walls: (pen) => this.walls(pen),
    };
    return [
      ...Object.keys(SECTIONS).flatMap((section) => [
        ...(between[section] ? [this.board.painted(between[section])] : []),
        ...this.items.filter((item) => item.section === section).map((item) => this.shape(item)),
      ]),
      this.board.painted((pen) =>
        paintLabels(pen, this.items, this.pinAt, this.scene.selected, this.c),
      ),
    ];
  }

  private shape(item: Item): Shape {
    return new Shape({
      id: keyOf(item),
      fill: "black", // it is only for the hit graph, which takes a colour of its own
      sceneFunc: ({ _context: pen }) => {
        pen.beginPath();
        this.outline(pen, item);
        this.paint(pen, item);
      },
      hitFunc: (context, shape) => {
        context.beginPath();
        this.outline(context._context, item);
        context.fillShape(shape);
      },
    });
  }

  private outline(pen: Pen, item: Item): void {
    const pixel = this.board.pixel;
    if (isPin(item)) circle(pen, this.pinAt(item, pixel), PIN_PX * pixel);
    else if (item.corners) trace(pen, item.corners, true);
    else if (item.ends)
      trace(pen, widened(item.ends, (item.section === "walls" ? 3 : 4) * pixel), true);
    else if (item.body?.length) for (const rect of item.body) trace(pen, cornersOf(rect), true);
    else circle(pen, item.at!, PIN_PX * pixel);
  }

  private paint(pen: Pen, item: Item): void {
    const { c, scene } = this;
    const chosen = keyOf(item) === scene.selected;
    if (item.section === "pictures") {
      const image = scene.images?.[String(item.entry?.file)];
      pen.save();
      Object.assign(pen, {
        globalAlpha: 0.6,
        filter: dark.peek() ? "invert(0.9) hue-rotate(180deg)" : "none",
      });
      if (image && item.corners) pen.drawImage(image, ...boxAround(item.corners));
      pen.restore();
    } else if (item.section === "rooms") {
      if (!scene.plan?.ground[scene.floor]) fill(pen, c.floor, this.traced ? 0.4 : 1);
      // Without the server's walls, the outline has to stand for them.
      if (scene.grid)
        stroke(pen, scene.plan ? c.soft : c.ink, scene.plan ? 1 : 3, scene.plan ? [3, 4] : []);
    } else if (item.section === "objects") {
      fill(pen, c.object, 0.92);
      stroke(pen, c.objectLine, 1);
    } else if (item.section === "doors" || item.section === "windows") {
      fill(
        pen,
        item.section === "doors" ? c.door : c.window,
        item.section === "doors" ? 0.5 : 0.85,
      );
    } else if (item.section !== "walls") {
      const colour = colourOf(item, c);
      const solid = item.section === "people" || item.hub;
      fill(pen, solid ? colour : c.floor);
      stroke(pen, colour, 1.5);
      const glyph =
        item.glyph ??
        (item.section === "stairs" ? "≡" : undefined) ??
        (["people", "things"].includes(item.section)
          ? item.name
          : (item.kind ?? "?"))[0].toUpperCase();
      write(pen, glyph, this.pinAt(item, this.board.pixel), solid ? c.floor : colour, {
        size: 9,
        bold: true,
        down: 0.5,
      });
    }
    if (chosen && item.section !== "rooms") stroke(pen, c.sensor, 3);
  }

  private ground(pen: Pen): void {
    const { plan, floor, grid } = this.scene;
    if (grid) {
      const step = grid * 2 ** Math.max(0, Math.ceil(Math.log2((12 * this.board.pixel) / grid)));
      const [left, top, width, height] = this.board.visible;
      pen.beginPath();
      for (let x = Math.ceil(left / step) * step; x < left + width; x += step)
        trace(pen, [
          [x, top],
          [x, top + height],
        ]);
      for (let y = Math.ceil(top / step) * step; y < top + height; y += step)
        trace(pen, [
          [left, y],
          [left + width, y],
        ]);
      stroke(pen, this.c.grid, 1);
      pen.beginPath();
      for (const room of this.scene.items)
        if (room.section === "rooms" && room.floor === floor - 1)
          trace(pen, room.corners ?? [], true);
      stroke(pen, this.c.soft, 1, [2, 5]);
    }
    if (plan?.ground[floor]) {
      fillRects(pen, [plan.bounds], this.c.soft, 0.55);
      fillRects(pen, plan.ground[floor], this.c.floor);
    }
  }

  private washes(pen: Pen): void {
    const { plan, coverage, floor, selected, allFields } = this.scene;
    if (plan && coverage) paintCoverage(pen, coverage, plan, floor);
    pen.beginPath();
    for (const [on, ...at] of (this.scene.grid && plan?.crowds) || [])
      if (on === floor) circle(pen, at, Math.max(0.15, 2 * this.board.pixel));
    fill(pen, this.c.person, 0.4);
    for (const item of this.items) {
      const chosen = keyOf(item) === selected;
      if (item.field && (chosen || (allFields && !coverage)))
        fillRects(pen, item.field, this.c.sensor, chosen ? 0.25 : 0.07);
    }
  }

  private walls(pen: Pen): void {
    const { plan, floor } = this.scene;
    const solid = plan?.walls.filter((wall) => wall.floor === floor && wall.kind === "wall") ?? [];
    pen.lineCap = "square";
    for (const [material, walls] of Map.groupBy(solid, (wall) => wall.material)) {
      pen.beginPath();
      for (const wall of walls) trace(pen, [wall.start, wall.end]);
      stroke(pen, this.c.ink, WALL_PX[material] ?? 3);
    }
    pen.beginPath();
    for (const { section, ends } of this.items) if (section === "walls" && ends) trace(pen, ends);
    stroke(pen, this.c.ink, 3);
  }
}

function widened([a, b]: [Point, Point], by: number): Point[] {
  const [dx, dy] = minus(b, a).map((side) => (side / (distance(a, b) || 1)) * by);
  return [
    [a[0] - dy, a[1] + dx],
    [b[0] - dy, b[1] + dx],
    [b[0] + dy, b[1] - dx],
    [a[0] + dy, a[1] - dx],
  ];
}
