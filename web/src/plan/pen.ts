// Strokes, dots and words on a canvas that counts in metres. Their sizes are in pixels.
import type { Point, Rect } from "../api";

export type Pen = CanvasRenderingContext2D;

/** A pixel's length in the pen's units. */
export const pixelOf = (pen: Pen) => devicePixelRatio / pen.getTransform().a;

export function trace(pen: Pen, points: Point[], closed = false): void {
  points.forEach(([x, y], n) => (n ? pen.lineTo(x, y) : pen.moveTo(x, y)));
  if (closed) pen.closePath();
}

export function stroke(pen: Pen, colour: string, width: number, dashes: number[] = []): void {
  const pixel = pixelOf(pen);
  pen.strokeStyle = colour;
  pen.lineWidth = width * pixel;
  pen.setLineDash(dashes.map((length) => length * pixel));
  pen.stroke();
  pen.setLineDash([]);
}

export function fill(pen: Pen, colour: string, alpha = 1): void {
  pen.fillStyle = colour;
  pen.globalAlpha = alpha;
  pen.fill();
  pen.globalAlpha = 1;
}

export function fillRects(pen: Pen, rects: Rect[], colour: string, alpha = 1): void {
  pen.beginPath();
  for (const rect of rects) pen.rect(...rect);
  fill(pen, colour, alpha);
}

export function circle(pen: Pen, [x, y]: Point, radius: number): void {
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

export interface Lettering {
  size?: number;
  /** Pixels below the point. */
  down?: number;
  halo?: string;
  bold?: boolean;
  upright?: boolean;
}

export function write(
  pen: Pen,
  text: string,
  at: Point,
  colour: string,
  how: Lettering = {},
): void {
  const pixel = pixelOf(pen);
  pen.save();
  pen.translate(...at);
  pen.scale(pixel, pixel);
  pen.rotate(how.upright ? -Math.PI / 2 : 0);
  pen.font = `${how.bold ? 650 : 400} ${how.size ?? 11}px system-ui, sans-serif`;
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  Object.assign(pen, { fillStyle: colour, strokeStyle: how.halo, lineWidth: 3 });
  if (how.halo) pen.strokeText(text, 0, how.down ?? 0);
  pen.fillText(text, 0, how.down ?? 0);
  pen.restore();
}
