// Play, pause, step and speed, and the timeline that can be dragged.
import { Pause, Play, Radio, StepForward } from "lucide-preact";
import { useRef } from "preact/hooks";
import { get, url, type Curve, type Status } from "../api";
import { isTyping, useAnimation, useKeys, useLoad } from "../shell/hooks";
import { IconButton } from "../shell/widgets";
import { clockOf, duration, number, spaced } from "../shell/format";
import { SPEEDS, type Clock } from "./clock";
import { IncidentDots } from "./IncidentDots";

const BINS = 240;

interface Props {
  clock: Clock;
  /** One, or two that are compared. The time shown is by the first's clock. */
  runs: Status[];
  /** How many seconds a live run is to last. */
  planned?: number | null;
}

interface Moment {
  clock: Clock;
  run: Status;
  span: number;
}

export function Timeline(props: Props) {
  const { clock, runs } = props;
  const [playing, speed, [run]] = [clock.playing.value, clock.speed.value, runs];
  const live = runs.length === 1 && run.status === "live";
  const last = useRef<number>(null);
  useAnimation((now) => {
    clock.tick(Math.min(now - (last.current ?? now), 250) / 1000);
    last.current = now;
  });
  useKeys((event) => {
    const taken =
      isTyping(event) ||
      (event.key === " " &&
        (event.target as Element).closest("button, a, summary, [type=checkbox]"));
    if (taken || event.ctrlKey || event.metaKey) return false;
    if (event.key === " ") clock.toggle();
    else if (event.key === ".") clock.step();
    else if (event.key === ",") clock.seek(clock.at.value - clock.stride);
    else return false;
    return true;
  });
  const speeds = [...new Set([...SPEEDS, speed ?? 1])].sort((a, b) => a - b);
  return (
    <section class="timeline row" aria-label="Timeline">
      <button
        class="primary icon"
        aria-label={playing ? "Pause" : "Play"}
        title="Play or pause (Space)"
        onClick={() => clock.toggle()}
      >
        {playing ? <Pause /> : <Play />}
      </button>
      <IconButton
        icon={StepForward}
        repeatable
        label={`Step ${duration(clock.stride)}`}
        keys="."
        onClick={() => clock.step()}
      />
      <select
        aria-label="Speed"
        value={String(speed)}
        onChange={({ currentTarget: { value } }) => clock.setSpeed(JSON.parse(value))}
      >
        {speeds.map((each) => (
          <option key={each} value={each}>
            {number(each)}×
          </option>
        ))}
        <option value="null">Fastest</option>
      </select>
      <Track {...props} />
      {live && !clock.following.value && (
        <button onClick={() => (clock.following.value = run.id)}>
          <Radio /> Back to live
        </button>
      )}
    </section>
  );
}

function Track({ clock, runs, planned }: Props) {
  const [run] = runs;
  const end = clock.end.value;
  const span = Math.max((run.status === "live" && planned) || 0, end, 1e-6);
  const percent = (seconds: number) => `${(100 * seconds) / span}%`;
  return (
    <>
      <div class="track grow">
        <div class="known" style={{ width: percent(end) }} />
        <Bustle run={run} span={span} />
        {runs
          .flatMap(({ edits }) => edits)
          .map((edit, n) => (
            <i
              key={n}
              style={{ left: percent(edit.at_s) }}
              title={`${spaced(edit.do)} ${edit.name}`}
            />
          ))}
        <Slider {...{ clock, run, span }} />
        {runs.map((each, n) => (
          <IncidentDots
            key={n}
            {...{ clock, span }}
            run={each}
            place={runs.length === 1 ? "alone" : n ? "second" : "first"}
          />
        ))}
      </div>
      <Time {...{ clock, run, span }} />
    </>
  );
}

/** Only this and `Time` are drawn anew with each tick of the clock. */
function Slider({ clock, run, span }: Moment) {
  const at = clock.at.value;
  return (
    <input
      type="range"
      aria-label="Time"
      aria-valuetext={clockOf(run, at)}
      max={span}
      step="any"
      value={at}
      onInput={({ currentTarget: input }) => {
        clock.seek(input.valueAsNumber);
        input.valueAsNumber = clock.at.value;
      }}
    />
  );
}

function Time({ clock, run, span }: Moment) {
  const at = clock.at.value;
  return (
    <time>
      {clockOf(run, at)}
      <span class="soft small">
        {duration(at)} of {duration(span)}
      </span>
    </time>
  );
}

/** A curve of the run's activity, which makes mornings and alarms easy to find. */
function Bustle({ run, span }: { run: Status; span: number }) {
  const curve = useLoad(async () => {
    if (run.status === "live") return null;
    const [first] = await get<string[]>(url`runs/${run.id}/measures`);
    return first ? get<Curve>(url`runs/${run.id}/curve?measure=${first}&bins=${BINS}`) : null;
  }, [run.id, run.status]).value;
  const values = curve?.values.map((value) => Math.sqrt(Math.max(value ?? 0, 0))) ?? [];
  const most = Math.max(...values, 1e-9);
  return (
    <svg
      viewBox={`0 0 ${(BINS * span) / (run.simulated_s || 1)} 1`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <path d={`M0 1${values.map((value) => `V${1 - (0.9 * value) / most}h1`).join("")}V1z`} />
    </svg>
  );
}
