// Finds words a spot on the canvas where they cover nothing.
import type { Point, Rect } from "../api";
import { middle, overlap } from "./geometry";

const LETTER = 0.56; // its width, in heights

/** The space that labels have taken so far. Spots are in metres, and sizes in pixels. */
export class LabelSpace {
  private readonly taken: Rect[] = [];

  constructor(private readonly pixel: number) {}

  take(at: Point, side: number): void {
    this.taken.push(this.around(at, side, side));
  }

  /** The first of the spots at which the text is clear and `fits`. It is then taken. */
  find(
    text: string,
    spots: Point[],
    size: number,
    fits: (box: Rect) => boolean = () => true,
    upright = false,
  ): Point | undefined {
    const length = text.length * size * LETTER;
    const box = spots
      .map((spot) => (upright ? this.around(spot, size, length) : this.around(spot, length, size)))
      .find((each) => fits(each) && !this.taken.some((other) => overlap(each, other)));
    if (box) this.taken.push(box);
    return box && middle(box);
  }

  private around([x, y]: Point, width: number, height: number): Rect {
    const [across, down] = [width * this.pixel, height * this.pixel];
    return [x - across / 2, y - down / 2, across, down];
  }
}
