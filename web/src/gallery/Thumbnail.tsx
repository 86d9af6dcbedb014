// A small picture of a scenario: its plan, or else its map, or else its diagram.
import { rowsOf, type Diagram, type FleetMap, type Plan, type Rect, type Sketch } from "../api";
import { boxAround, padded } from "../plan/geometry";
import { layOut } from "../run/layout";
import { colours } from "../shell/theme";

export function Thumbnail({ sketch }: { sketch: Sketch | null | undefined }) {
  const { plan, map, diagram } = sketch ?? {};
  return (
    <div class="thumbnail" aria-hidden="true">
      {plan ? (
        <OfPlan plan={plan} />
      ) : map ? (
        <OfMap map={map} />
      ) : (
        diagram && <OfDiagram diagram={diagram} />
      )}
    </div>
  );
}

const boxes = (rects: Rect[] = []) =>
  rects.map(([x, y, width, height]) => `M${x} ${y}h${width}v${height}h${-width}z`).join("");
/** With round caps, these are dots of the stroke's width. */
const dots = (points: number[][]) => points.map(([x, y]) => `M${x} ${y}h0`).join("");
const viewBox = (box: Rect) => padded(box, 0.06).join(" ");

function OfPlan({ plan }: { plan: Plan }) {
  const floor = plan.floors.includes(0) ? 0 : plan.floors[0];
  const c = colours.value;
  const marks = (section: string) =>
    plan.marks.filter((mark) => mark.section === section && mark.floor === floor);
  const areas = (section: string) =>
    marks(section)
      .map((mark) => (mark.corners ? `M${mark.corners.join("L")}z` : boxes(mark.body)))
      .join("");
  const walls = (kind: string) =>
    plan.walls
      .filter((wall) => wall.floor === floor && wall.kind === kind)
      .map((wall) => `M${wall.start}L${wall.end}`)
      .join("");
  const pins = (section: string) => dots(marks(section).flatMap(({ at }) => (at ? [at] : [])));
  const crowd = plan.crowds.filter(([on]) => on === floor).map((each) => each.slice(1));
  return (
    <svg viewBox={viewBox(plan.bounds)} fill="none">
      {plan.ground[floor] && <path d={boxes([plan.bounds])} fill={c.soft} />}
      <path d={plan.ground[floor] ? boxes(plan.ground[floor]) : areas("rooms")} fill={c.floor} />
      <path d={areas("objects")} fill={c.object} stroke={c.objectLine} stroke-width={0.6} />
      <path d={walls("wall")} stroke={c.ink} stroke-width={2} />
      <path d={walls("window")} stroke={c.window} stroke-width={2} />
      <path d={dots(crowd)} stroke={c.person} stroke-width={crowd.length > 300 ? 2 : 3.5} />
      <path d={pins("sensors")} stroke={c.sensor} stroke-width={5} />
      <path d={pins("radios")} stroke={c.radio} stroke-width={8} />
      <path d={pins("people")} stroke={c.person} stroke-width={8} />
    </svg>
  );
}

function OfMap({ map }: { map: FleetMap }) {
  const places = rowsOf(map.places).filter((place) => place.level === "subspace");
  // In metres from the first, since SVG's numbers are too coarse for degrees.
  const origin = places[0] ?? { latitude: 0, longitude: 0 };
  const narrowing = Math.cos((origin.latitude * Math.PI) / 180);
  const at = (latitude: number, longitude: number): [number, number] => [
    (longitude - origin.longitude) * narrowing * 111_000,
    (origin.latitude - latitude) * 111_000,
  ];
  const points = places.map((place) => at(place.latitude, place.longitude));
  const lines = [...map.streets, ...map.routes].map(([a, b, c, d]) => `M${at(a, b)}L${at(c, d)}`);
  return (
    <svg viewBox={viewBox(boxAround(points))} fill="none">
      <path d={lines.join("")} stroke={colours.value.soft} stroke-width={0.4} opacity={0.6} />
      <path
        d={dots(points)}
        stroke={colours.value.sensor}
        stroke-width={points.length > 50 ? 3.5 : 8}
      />
    </svg>
  );
}

function OfDiagram({ diagram }: { diagram: Diagram }) {
  const { width, height, boxes: rects, wires } = layOut(diagram, () => 0);
  const c = colours.value;
  return (
    <svg viewBox={viewBox([0, 0, width, height])} fill="none">
      <path d={wires.join("")} stroke={c.soft} />
      <path d={boxes(rects)} fill={c.floor} stroke={c.actuator} stroke-width={1.2} />
    </svg>
  );
}
