// A plan that can be panned and zoomed, for the editor and for watching a run.
import { Maximize, ZoomIn, ZoomOut } from "lucide-preact";
import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Point, Rect } from "../api";
import { useLatest } from "../shell/hooks";
import { IconButton } from "../shell/widgets";
import { colours } from "../shell/theme";
import { Board, type Painter } from "./board";
import { CoverageKey } from "./coverage";
import { stroke, trace, write } from "./pen";
import "./plan.css";
import { draw, type Scene } from "./scene";

export interface PointerHandlers {
  /** Says whether it takes the drag that follows. If not, the drag pans. */
  press(at: Point, event: PointerEvent): boolean;
  move?(at: Point, event: MouseEvent): void;
  /** `again` is whether this was the second click of a double click. */
  release?(at: Point, again: boolean): void;
  /** The browser has taken the pointer away in the middle of a drag. */
  cancel?(): void;
  /** A press that was not taken, and went nowhere. */
  click(at: Point): void;
  drop?(at: Point): void;
}

/** The pointer that is down. */
interface Grip {
  pointer: number;
  taken: boolean;
  last: Point;
  travelled: number;
  /** Which click of a quick row of them this is. */
  count: number;
}
const STILL_PX = 4;

export function PlanView(props: {
  board: RefObject<Board | null>;
  scene: Scene;
  bounds: Rect;
  floors: number[];
  onFloor(floor: number): void;
  hands: PointerHandlers;
  overlay: Painter;
  cursor?: string;
  onHideCoverage?(): void;
  children?: ComponentChildren;
}) {
  const { board, scene, hands } = props;
  const element = useRef<HTMLDivElement>(null);
  const latest = useLatest(props);
  const grip = useRef<Grip | null>(null);
  const fit = () => board.current!.frame(latest.current.bounds);

  useLayoutEffect(() => {
    board.current = new Board(element.current!, (pen, on) => {
      latest.current.overlay(pen, on);
      scaleBar(pen, on);
    });
    fit();
    return () => board.current!.destroy();
  }, []);
  // A plan in tiles has no bounds until the server has drawn it.
  const mapped = Object.keys(scene.plan?.ground ?? {}).length > 0;
  const fitted = useRef(false);
  useLayoutEffect(() => {
    if (mapped && !fitted.current) fit();
    fitted.current ||= mapped;
  }, [mapped]);
  useLayoutEffect(() => draw(board.current!, scene, colours.value), [scene, colours.value]);
  useLayoutEffect(() => board.current!.redrawOverlay());

  function down(event: PointerEvent) {
    if (event.button > 1 || !event.isPrimary) return;
    element.current!.setPointerCapture(event.pointerId);
    const taken = event.button === 0 && hands.press(board.current!.pointOf(event), event);
    const last: Point = [event.clientX, event.clientY];
    grip.current = { pointer: event.pointerId, taken, last, travelled: 0, count: 1 };
  }

  function move(event: PointerEvent) {
    const held = grip.current;
    if (held) {
      if (held.pointer !== event.pointerId) return;
      const [x, y] = [event.clientX - held.last[0], event.clientY - held.last[1]];
      held.last = [event.clientX, event.clientY];
      held.travelled += Math.hypot(x, y);
      if (!held.taken) return board.current!.pan(x, y);
    }
    hands.move?.(board.current!.pointOf(event), event);
  }

  function up(event: PointerEvent) {
    const [held, at] = [grip.current, board.current!.pointOf(event)];
    if (held?.pointer !== event.pointerId) return;
    grip.current = null;
    const [still, again] = [held.travelled < STILL_PX, held.count > 1];
    if (held.taken) hands.release?.(at, still && again);
    else if (still && !again && event.button === 0) hands.click(at);
  }

  function key(event: KeyboardEvent) {
    const step = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey) return;
    if (event.key === "+" || event.key === "=") board.current!.zoom(1.25);
    else if (event.key === "-") board.current!.zoom(0.8);
    else if (event.key === "0") fit();
    else if (step && event.altKey) board.current!.pan(-60 * step[0], -60 * step[1]);
    else return;
    event.preventDefault();
  }

  return (
    <div class="view">
      <div
        ref={element}
        class="surface plan"
        role="application"
        aria-label="Plan"
        tabIndex={0}
        style={{ cursor: props.cursor }}
        onPointerDown={down}
        onPointerMove={move}
        onPointerUp={up}
        onPointerCancel={() => ((grip.current = null), hands.cancel?.())}
        onMouseDown={({ detail }) => grip.current && (grip.current.count = detail)}
        onKeyDown={key}
        onWheel={(event) => {
          event.preventDefault();
          const turned = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
          board.current!.zoom(Math.exp(-turned / 600), board.current!.pointOf(event));
        }}
        onDragOver={(event) => {
          if (hands.drop) event.preventDefault();
          hands.move?.(board.current!.pointOf(event), event);
        }}
        onDrop={(event) => {
          event.preventDefault();
          hands.drop?.(board.current!.pointOf(event));
        }}
      />
      {props.children}
      {scene.coverage && <CoverageKey coverage={scene.coverage} onHide={props.onHideCoverage} />}
      <div class="over south-west">
        <IconButton
          icon={ZoomOut}
          repeatable
          label="Zoom out"
          keys="-"
          onClick={() => board.current!.zoom(0.8)}
        />
        <IconButton
          icon={ZoomIn}
          repeatable
          label="Zoom in"
          keys="+"
          onClick={() => board.current!.zoom(1.25)}
        />
        <IconButton icon={Maximize} label="Fit the plan" keys="0" onClick={fit} />
        {props.floors.length > 1 && (
          <select
            aria-label="Floor shown"
            value={scene.floor}
            onChange={(event) => props.onFloor(Number(event.currentTarget.value))}
          >
            {props.floors.toReversed().map((floor) => (
              <option key={floor} value={floor}>
                {floor ? `Floor ${floor}` : "Ground floor"}
              </option>
            ))}
          </select>
        )}
      </div>
    </div>
  );
}

export const ARROWS: Record<string, Point | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const scaleBar: Painter = (pen, { pixel, visible: [left, top, width, height] }) => {
  const decade = 10 ** Math.floor(Math.log10(120 * pixel));
  const metres = decade * [5, 2, 1].find((times) => times * decade <= 120 * pixel + 1e-9)!;
  const [x, y] = [left + width - 20 * pixel, top + height - 18 * pixel];
  pen.beginPath();
  trace(pen, [
    [x, y - 4 * pixel],
    [x, y],
    [x - metres, y],
    [x - metres, y - 4 * pixel],
  ]);
  stroke(pen, colours.value.soft, 1);
  write(pen, `${Number(metres.toPrecision(1))} m`, [x - metres / 2, y], colours.value.soft, {
    down: -10,
  });
};
