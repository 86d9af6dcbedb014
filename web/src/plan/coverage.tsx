// Radio coverage in colours, on a fixed scale of dBm.
import { X } from "lucide-preact";
import type { Coverage, Plan } from "../api";
import { IconButton } from "../shell/widgets";
import type { Item } from "./items";
import type { Pen } from "./pen";

/** The weakest and the strongest dBm. Radios of long range, such as LoRaWAN's, have their own. */
const scaleOf = ({ sensitivity }: Coverage) => (sensitivity < -115 ? [-145, -75] : [-100, -30]);
/** From red through yellow to teal, which differ in lightness too. */
const STOPS = [
  [200, 60, 50],
  [240, 160, 70],
  [240, 225, 120],
  [110, 195, 140],
  [20, 140, 150],
];

function colourOf(dbm: number, [weakest, strongest]: number[]): number[] {
  const place = Math.min(Math.max((dbm - weakest) / (strongest - weakest), 0), 0.999) * 4;
  const [low, high] = STOPS.slice(Math.floor(place));
  return low.map((channel, n) => channel + (high[n] - channel) * (place % 1));
}

/** Where the signal is too weak to be heard, it is grey. */
export function paintCoverage(pen: Pen, coverage: Coverage, plan: Plan, floor: number): void {
  const { columns, cell, sensitivity } = coverage;
  const cells = coverage.floors[floor];
  if (!cells) return;
  const image = new ImageData(columns, cells.length / columns);
  const scale = scaleOf(coverage);
  cells.forEach((dbm, n) => {
    if (dbm)
      image.data.set([...(dbm < sensitivity ? [120, 120, 128] : colourOf(dbm, scale)), 130], 4 * n);
  });
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("2d")!.putImageData(image, 0, 0);
  pen.save();
  pen.beginPath();
  pen.rect(...plan.bounds);
  pen.clip();
  pen.drawImage(canvas, plan.bounds[0], plan.bounds[1], image.width * cell, image.height * cell);
  pen.restore();
}

/** The radios whose coverage goes with the chosen item: its fellow hubs, or itself. */
export function covering(items: Item[], chosen: Item | undefined): string[] {
  if (chosen?.section !== "radios") return [];
  const isHub = (item: Item) => item.section === "radios" && (item.entry?.hub ?? item.hub) === true;
  const hubs = items.filter((item) => isHub(item) && item.kind === chosen.kind);
  return (hubs.length ? hubs : [chosen]).map((item) => item.name);
}

export function CoverageKey({ coverage, onHide }: { coverage: Coverage; onHide?(): void }) {
  const [weakest, strongest] = scaleOf(coverage);
  const edge = (100 * (coverage.sensitivity - weakest)) / (strongest - weakest);
  const colours = STOPS.map((stop) => `rgb(${stop})`);
  const background = `linear-gradient(90deg, #888 ${edge}%, #0000 0), linear-gradient(90deg, ${colours})`;
  return (
    <div class="over coverage-key small soft" title={`Grey is below ${coverage.sensitivity} dBm`}>
      {weakest} <span style={{ background }} /> {strongest} dBm
      {onHide && <IconButton icon={X} label="Hide the coverage" keys="Esc" onClick={onHide} />}
    </div>
  );
}
