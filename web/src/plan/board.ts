// The canvas that a plan is drawn on: its layers, and panning and zooming in metres.
import Konva from "konva/lib/Core";
import { Shape } from "konva/lib/Shape";
import type { Point, Rect } from "../api";
import { middle, minus, overlap } from "./geometry";

export type Painter = (pen: CanvasRenderingContext2D, board: Board) => void;

/** The canvas of a plan, which can be panned and zoomed. Its unit is the metre. */
export class Board {
  readonly stage: InstanceType<typeof Konva.Stage>;
  /** The plan, which is drawn anew only when it changes; and what moves over it. */
  readonly still = new Konva.Layer();
  private readonly moving = new Konva.Layer({ listening: false });
  private readonly resizing: ResizeObserver;
  /** What is in view until the user looks elsewhere. */
  private framed: Rect | null = null;

  constructor(element: HTMLDivElement, overlay: Painter) {
    const size = () => ({ width: element.clientWidth || 1, height: element.clientHeight || 1 });
    this.stage = new Konva.Stage({ container: element, ...size() });
    this.stage.add(this.still, this.moving.add(this.painted(overlay)));
    this.resizing = new ResizeObserver(() => {
      this.stage.size(size());
      if (this.framed) this.frame(this.framed);
    });
    this.resizing.observe(element);
  }

  /** Metres to a pixel. */
  get pixel(): number {
    return 1 / this.stage.scaleX();
  }

  get visible(): Rect {
    const { stage, pixel } = this;
    return [-stage.x() * pixel, -stage.y() * pixel, stage.width() * pixel, stage.height() * pixel];
  }

  pointOf(event: MouseEvent): Point {
    this.stage.setPointersPositions(event);
    const { x, y } = this.stage.getRelativePointerPosition()!;
    return [x, y];
  }

  /** The id of the topmost shape there. */
  idAt([x, y]: Point): string | null {
    const onScreen = this.stage.getAbsoluteTransform().point({ x, y });
    this.still.drawHit(); // since the last frame, the plan may have changed or moved
    return this.still.getIntersection(onScreen)?.id() || null;
  }

  /** Makes a shape that does not react to the pointer. */
  painted(paint: Painter): Shape {
    return new Shape({ listening: false, sceneFunc: (context) => paint(context._context, this) });
  }

  redrawOverlay(): void {
    this.moving.drawScene();
  }

  frame(box: Rect): void {
    const [width, height] = [this.stage.width(), this.stage.height()];
    const fitting = Math.min((width * 0.92) / box[2], (height * 0.82 - 20) / box[3]);
    const [scale, [x, y]] = [Math.min(Math.max(fitting, 0.01), 110), middle(box)];
    this.stage.scale({ x: scale, y: scale });
    this.stage.position({ x: width / 2 - x * scale, y: height / 2 - y * scale });
    this.framed = box;
  }

  shows(box: Rect): boolean {
    return overlap(box, this.visible);
  }

  /** Brings the box to the middle, unless some of it is in sight. */
  reveal(box: Rect): void {
    if (this.shows(box)) return;
    const [x, y] = minus(middle(this.visible), middle(box));
    this.pan(x / this.pixel, y / this.pixel);
  }

  zoom(factor: number, [x, y]: Point = middle(this.visible)): void {
    const before = this.stage.scaleX();
    const scale = Math.min(Math.max(before * factor, 0.01), 2000);
    this.stage.scale({ x: scale, y: scale });
    this.pan(x * (before - scale), y * (before - scale));
  }

  /** The distances are in pixels. */
  pan(x: number, y: number): void {
    this.stage.move({ x, y });
    this.framed = null;
  }

  destroy(): void {
    this.resizing.disconnect();
    this.stage.destroy();
  }
}
