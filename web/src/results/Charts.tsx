// Curves of one run or two, which follow the timeline. Dragging over one zooms them all.
import { X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { get, url, type Curve, type Status } from "../api";
import type { Clock } from "../run/clock";
import { useLatest, useLoad } from "../shell/hooks";
import { IconButton, Waiting } from "../shell/widgets";
import { colours } from "../shell/theme";
import { clockOf, number } from "../shell/format";

type Span = [number, number];
const [FIRST, BINS, HEIGHT] = [6, 300, 170];

export function Charts({ runs, clock }: { runs: Status[]; clock: Clock }) {
  const lengths = runs.map((run) => run.simulated_s);
  const known = useLoad(
    () => Promise.all(runs.map(({ id }) => get<string[]>(url`runs/${id}/measures`))),
    [lengths.join()],
  );
  const [chosen, setChosen] = useState<string[]>();
  const [span, setSpan] = useState<Span>();
  if (!known.value) return <Waiting on={known} />;
  const all = [...new Set(known.value.flat())];
  const inEach = all.filter((measure) => known.value!.every((own) => own.includes(measure)));
  const shown = chosen ?? varied([...inEach, ...all]);
  if (!all.length) return <p class="panel empty">There are no rows to chart.</p>;
  return (
    <>
      <div class="row wrap">
        <select
          aria-label="Add a chart"
          value=""
          onChange={(event) => setChosen([event.currentTarget.value, ...shown])}
        >
          <option value="">Add a chart…</option>
          {all.map(
            (measure) => shown.includes(measure) || <option key={measure}>{measure}</option>,
          )}
        </select>
        <span class="soft small grow">
          Drag over a chart to zoom in. Click to move the timeline.
        </span>
        {span && <button onClick={() => setSpan(undefined)}>Show the whole run</button>}
      </div>
      <div class="charts">
        {shown.map((measure) => (
          <Chart
            key={measure}
            {...{ measure, clock }}
            runs={runs.filter((_, n) => known.value![n].includes(measure))}
            all={runs}
            span={span ?? [0, Math.max(...lengths)]}
            onSpan={setSpan}
            onClose={() => setChosen(shown.filter((other) => other !== measure))}
          />
        ))}
      </div>
    </>
  );
}

/** To begin with: the first few, but no two of the same quantity. */
function varied(measures: string[]): string[] {
  const kinds = Map.groupBy(measures, (measure) => measure.replace(/^.*: |(?<=^Doing) .*/, ""));
  return [...kinds.values()].map(([first]) => first).slice(0, FIRST);
}

function Chart(props: {
  measure: string;
  runs: Status[];
  all: Status[];
  clock: Clock;
  span: Span;
  onSpan(span: Span): void;
  onClose(): void;
}) {
  const { measure, runs, clock, span } = props;
  const element = useRef<HTMLDivElement>(null);
  const onSpan = useLatest(props.onSpan);
  // Finer than a second, most curves are only gaps.
  const bins = Math.min(BINS, Math.max(60, Math.round((span[1] - span[0]) / 5)));
  const curves = useLoad(
    () =>
      Promise.all(
        runs.map(({ id }) =>
          get<Curve>(
            url`runs/${id}/curve?measure=${measure}&since=${span[0]}&until=${span[1]}&bins=${bins}`,
          ),
        ),
      ),
    [...span, runs.map((run) => run.simulated_s).join()],
  );
  const c = colours.value;

  useLayoutEffect(() => {
    if (curves.value?.length !== runs.length) return;
    const [box, start] = [element.current!, Date.parse(props.all[0].start!) / 1000];
    const axis = { stroke: c.soft, grid: { stroke: c.grid, width: 1 }, ticks: { show: false } };
    const colourOf = (run: Status) => (props.all.indexOf(run) ? c.person : c.sensor);
    const plot = new uPlot(
      {
        width: box.clientWidth,
        height: HEIGHT,
        tzDate: (time) => uPlot.tzDate(new Date(time * 1000), props.all[0].timezone),
        fmtDate: (template) => uPlot.fmtDate(european(template)),
        scales: { x: { range: [start + span[0], start + span[1]] } },
        cursor: { drag: { setScale: false }, y: false },
        axes: [
          { ...axis, size: 42, space: 70 },
          { ...axis, size: 54, values: (_, ticks) => ticks.map(number) },
        ],
        series: [
          {
            label: "Time",
            value: (_, time) => (time === null ? "–" : clockOf(props.all[0], time - start)),
          },
          ...runs.map((run) => ({
            label: run.id,
            stroke: colourOf(run),
            width: 1.5,
            points: {
              show: false,
              size: 4,
              width: 0,
              fill: colourOf(run),
              space: 0,
              filter: alone,
            },
            value: (_: uPlot, value: number | null) => (value === null ? "–" : number(value)),
          })),
        ],
        hooks: {
          setSelect: [
            ({ select: { left, width } }) => {
              if (width > 4)
                onSpan.current(
                  [left, left + width].map((x) =>
                    Math.max(0, plot.posToVal(x, "x") - start),
                  ) as Span,
                );
            },
          ],
        },
      },
      [
        curves.value[0].times.map((time) => start + time),
        ...curves.value.map(({ values }) => values),
      ],
      box,
    );
    const head = plot.over.appendChild(
      Object.assign(document.createElement("i"), { className: "playhead" }),
    );
    plot.over.onclick = (event) => clock.seek(plot.posToVal(event.offsetX, "x") - start);
    const unfollow = clock.at.subscribe((at) => {
      head.style.left = `${(100 * (at - span[0])) / (span[1] - span[0])}%`;
    });
    const resizing = new ResizeObserver(() =>
      plot.setSize({ width: box.clientWidth, height: HEIGHT }),
    );
    resizing.observe(box);
    return () => (unfollow(), resizing.disconnect(), plot.destroy());
  }, [curves.value, c]);

  return (
    <section class="panel chart" aria-label={measure}>
      <div class="row">
        <h2 class="grow clip">
          {measure} <span class="soft small">{curves.value?.[0].unit}</span>
        </h2>
        <IconButton icon={X} label={`Close ${measure}`} onClick={props.onClose} />
      </div>
      {curves.error && <p class="bad">{curves.error}</p>}
      {curves.value?.every(({ values }) => values.every((value) => value === null)) && (
        <p class="soft small">It has no value in this stretch of time.</p>
      )}
      <div ref={element} />
    </section>
  );
}

/** The values with a gap on either side, which a line would not show. */
function alone(plot: uPlot, series: number): number[] {
  const known = (n: number) => typeof plot.data[series][n] === "number";
  return [...plot.data[0].keys()].filter((n) => known(n) && !known(n - 1) && !known(n + 1));
}

/** The library's dates are American, and have a 12-hour clock. */
function european(template: string): string {
  return template
    .replace("{M}/{D}", "{D} {MMM}")
    .replace("/{YY}", "")
    .replace("{h}{aa}", "{HH}:00")
    .replace("{h}", "{HH}")
    .replace("{aa}", "");
}
