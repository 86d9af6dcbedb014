// A network of devices as a diagram, with the latest value of each signal.
import { Maximize, ZoomIn, ZoomOut } from "lucide-preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Diagram } from "../api";
import { keyOf } from "../plan/items";
import { IconButton } from "../shell/widgets";
import { layOut, LINE } from "./layout";
import type { Viewing } from "./RunPicture";
import { readingsIn, signalsIn } from "./states";

type Zoom = number | "fit" | "readable";
const MOST_LINES = 3;
const LINE_LETTERS = 15;
const cut = (text: string, most: number) =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text;

export function LiveDiagram({ feed, stage, selected, onSelect }: Viewing) {
  const [diagram, frame] = [stage.sketch!.diagram!, feed.frame.value];
  // It opens no smaller than can be read, and scrolls if it must.
  const [zoom, setZoom] = useState<Zoom>("readable");
  const [readings, signals] = [readingsIn(frame, stage), signalsIn(frame)];
  const valuesOf = ({ section, name }: Diagram["boxes"][number]) =>
    (section === "topics"
      ? []
      : ((section === "sensors" ? readings : signals).get(name) ?? [])
    ).slice(0, MOST_LINES);
  // Boxes only ever grow, so that the picture keeps still when the timeline is dragged back.
  const lines = useRef<number[]>([]);
  lines.current = diagram.boxes.map((box, n) =>
    Math.max(lines.current[n] ?? Number(box.section !== "topics"), valuesOf(box).length),
  );
  const laid = useMemo(
    () => layOut(diagram, ({ id }) => lines.current[id]),
    [diagram, lines.current.join()],
  );
  const recent = (frame?.at ?? 0) - 0.4 * feed.clock.stride;
  const fresh = diagram.boxes.map((box) =>
    valuesOf(box).some(({ time }) => time >= 0 && time > recent),
  );
  const picture = useRef<SVGSVGElement>(null);
  const scale = () => picture.current!.getScreenCTM()!.a;
  const failing = new Set(frame?.incidents.subject);
  // A corner of a large diagram may be empty, so it opens on its leftmost box.
  useLayoutEffect(() => {
    const [, top] = laid.boxes.toSorted(([a], [b]) => a - b)[0] ?? [0, 0];
    const surface = picture.current!.parentElement!;
    surface.scrollTop = top - surface.clientHeight / 2;
  }, []);
  useLayoutEffect(() => {
    picture
      .current!.querySelector(".chosen")
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [selected]);

  return (
    <div class="view">
      <div class="surface diagram" tabIndex={0} role="group" aria-label="Diagram" onMouseMove={pan}>
        <svg ref={picture} viewBox={`0 0 ${laid.width} ${laid.height}`} style={sizeOf(laid, zoom)}>
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX={8}
            refY={4}
            markerWidth={8}
            markerHeight={8}
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0 1L8 4L0 7z" />
          </marker>
          {laid.nodes.map(({ name, rect: [x, y, width, height] }) => (
            <g key={name} class={`node ${failing.has(name) ? "failing" : ""}`}>
              <rect x={x} y={y} width={width} height={height} rx={10} />
              <text x={x + 8} y={y + 11}>
                {cut(name, 24)}
              </text>
            </g>
          ))}
          {laid.wires.map((path, n) => (
            <path
              key={n}
              d={path}
              class={`wire ${fresh[diagram.wires[n][0]] ? "fresh" : ""}`}
              marker-end="url(#arrow)"
            />
          ))}
          {diagram.boxes.map((box) => {
            const [x, y, width, height] = laid.boxes[box.id];
            const name = box.node === null ? box.name : box.name.slice(box.node.length + 1);
            const marks = [
              box.section,
              keyOf(box) === selected && "chosen",
              failing.has(box.name) && "failing",
            ];
            return (
              <g
                key={box.id}
                class={["box", ...marks].filter(Boolean).join(" ")}
                transform={`translate(${x} ${y})`}
                onClick={() => onSelect(keyOf(box))}
              >
                <title>{box.name}</title>
                <rect width={width} height={height} rx={box.section === "topics" ? 18 : 6} />
                <text class="name" x={10} y={16}>
                  {box.section === "topics" && name.length > 14
                    ? `…${name.slice(-13)}`
                    : cut(name, 14)}
                </text>
                <text x={10} y={30}>
                  {box.kind || box.section.slice(0, -1)}
                </text>
                {valuesOf(box).map(({ label, text }, n) => (
                  <g key={label} transform={`translate(0 ${30 + LINE * (n + 1)})`}>
                    <text x={10}>{cut(label, LINE_LETTERS - cut(text, 9).length)}</text>
                    <text class="value" x={width - 8}>
                      {cut(text, 9)}
                    </text>
                  </g>
                ))}
              </g>
            );
          })}
        </svg>
      </div>
      <div class="over south-west">
        <IconButton
          icon={ZoomOut}
          repeatable
          label="Zoom out"
          onClick={() => setZoom(Math.max(0.1, scale() / 1.3))}
        />
        <IconButton
          icon={ZoomIn}
          repeatable
          label="Zoom in"
          onClick={() => setZoom(Math.min(3, scale() * 1.3))}
        />
        <IconButton icon={Maximize} label="Fit the diagram" onClick={() => setZoom("fit")} />
        {diagram.node_count > laid.nodes.length && (
          <span class="soft small">
            The first {laid.nodes.length} of {diagram.node_count} nodes
          </span>
        )}
      </div>
    </div>
  );
}

function sizeOf({ width, height }: { width: number; height: number }, zoom: Zoom) {
  if (typeof zoom === "number") return { width: `${width * zoom}px` };
  const least = zoom === "readable" && { minWidth: `${width}px`, minHeight: `${height}px` };
  return { width: "100%", height: "100%", maxWidth: `${width * 1.3}px`, ...least };
}

function pan(event: MouseEvent) {
  if (event.buttons === 1 && event.target !== event.currentTarget)
    (event.currentTarget as Element).scrollBy(-event.movementX, -event.movementY);
}
