// A run's incidents as dots on the timeline. Those that would overlap share a dot, which lists them.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { get, url, type Landmarks, type Status } from "../api";
import { useLoad } from "../shell/hooks";
import { clockOf, count, number, spaced } from "../shell/format";
import type { Clock } from "./clock";

type Landmark = Landmarks["shown"][number];
const APART_PX = 20;
const MOST_IN_TITLE = 8;

export function IncidentDots(props: {
  run: Status;
  clock: Clock;
  /** The seconds that the track stands for. */
  span: number;
  /** Of two runs, the first's dots are on the upper edge, and the second's on the lower. */
  place: "alone" | "first" | "second";
}) {
  const { run, clock, span, place } = props;
  const found = useLoad(
    () => get<Landmarks>(url`runs/${run.id}/landmarks`),
    [run.id, run.status, run.simulated_s],
  ).value;
  const [lane, list] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const [width, setWidth] = useState(1000);
  const [opened, setOpened] = useState<{ group: Landmark[]; x: number; y: number }>();

  useLayoutEffect(() => {
    const resizing = new ResizeObserver(([{ contentRect }]) => setWidth(contentRect.width));
    resizing.observe(lane.current!);
    return () => resizing.disconnect();
  }, []);
  useLayoutEffect(() => void (opened && list.current!.showPopover()), [opened]);

  const words = ([second, what]: Landmark) => `${spaced(what)}, ${clockOf(run, second)}`;
  const whose = place === "alone" ? "" : ` in ${run.id}`;

  function choose(group: Landmark[], dot: Element) {
    clock.showIncident(group[0][0]);
    const [{ x }, { y }] = [dot, dot.closest(".track")!].map((each) =>
      each.getBoundingClientRect(),
    );
    if (group.length > 1) setOpened({ group, x, y });
  }

  return (
    <div ref={lane} class={`dots ${place}`} role="group" aria-label={`Incident dots${whose}`}>
      {grouped(found?.shown ?? [], (APART_PX * span) / width).map(({ start, group }, n) => (
        <button
          key={n}
          class={group.length > 1 ? "landmark several" : "landmark"}
          style={{ left: `${(100 * start) / span}%` }}
          title={group.slice(0, MOST_IN_TITLE).map(words).join("\n")}
          aria-label={
            group.length > 1
              ? `${count(group.length, "incident")}, such as ${words(group[0])}`
              : words(group[0])
          }
          tabIndex={n ? -1 : 0}
          onKeyDown={moveFocus}
          onClick={(event) => choose(group, event.currentTarget)}
        >
          {group.length > 9 ? "9+" : group.length > 1 && group.length}
        </button>
      ))}
      <div
        ref={list}
        popover="auto"
        class="panel landmarks"
        role="dialog"
        aria-label={`Incidents here${whose}`}
        style={opened && { "--x": `${opened.x}px`, "--y": `${opened.y}px` }}
      >
        <h3>
          {count(opened?.group.length ?? 0, "incident")}
          {whose}
        </h3>
        {!!found?.left_out && (
          <p class="soft small">
            The timeline leaves out {number(found.left_out)} of the commonest kinds. The run's SQL
            has them all.
          </p>
        )}
        <div class="entries">
          {opened?.group.map(([second, what], n) => (
            <button
              key={n}
              autofocus={!n}
              onKeyDown={moveFocus}
              onClick={() => clock.showIncident(second)}
            >
              <span>{spaced(what)}</span> <span class="soft small">{clockOf(run, second)}</span>
            </button>
          ))}
        </div>
      </div>
    </div>
  );
}

/** Each group starts at least so many seconds after the one before it. */
function grouped(landmarks: Landmark[], apart: number) {
  const groups: Landmark[][] = [];
  for (const landmark of landmarks) {
    const last = groups.at(-1);
    if (last && landmark[0] - last[0][0] < apart) last.push(landmark);
    else groups.push([landmark]);
  }
  return groups.map((group) => ({ start: group[0][0], group: rarestFirst(group) }));
}

/** So that a fall is not at the end of a long list of outages. */
function rarestFirst(group: Landmark[]): Landmark[] {
  const kinds = Map.groupBy(group, ([, what]) => what.split(": ").at(-1));
  return [...kinds.values()].sort((a, b) => a.length - b.length).flat();
}

/** The arrows go from one button to the next. */
function moveFocus(event: KeyboardEvent) {
  if (!event.key.startsWith("Arrow")) return;
  const [button, back] = [event.currentTarget as Element, /Left|Up/.test(event.key)];
  const next = back ? button.previousElementSibling : button.nextElementSibling;
  if (next instanceof HTMLButtonElement) next.focus();
  event.preventDefault();
}
