// A scenario's picture, and the form of parameters from which it is run.
import { signal, type Signal } from "@preact/signals";
import { FastForward, Play } from "lucide-preact";
import { get, post, url, type Status } from "../api";
import type { Data, Mapping } from "../editable";
import { Thumbnail } from "../gallery/Thumbnail";
import { RunTable } from "../results/RunList";
import { comfortableSpeed } from "../run/clock";
import { useLoad } from "../shell/hooks";
import { Action, say } from "../shell/parts";
import { go, href } from "../shell/route";
import { spaced } from "../shell/words";
import { isMapping } from "../yaml/read";
import type { Draft } from "./draft";

/** What was typed, by field. A parameter's field is its name after a `$`. */
type Choices = Record<string, string>;
const chosen = new Map<string, Signal<Choices>>();

function choicesFor({ about: { id } }: Draft): Signal<Choices> {
  if (!chosen.has(id)) {
    chosen.set(id, signal(JSON.parse(sessionStorage.getItem(`choices ${id}`) ?? "{}")));
    chosen
      .get(id)!
      .subscribe((now) => sessionStorage.setItem(`choices ${id}`, JSON.stringify(now)));
  }
  return chosen.get(id)!;
}

const entriesOf = (data: Data | undefined) => (isMapping(data) ? Object.entries(data) : []);

export function parametersOf(draft: Draft): [string, Mapping][] {
  return entriesOf(draft.data.value?.parameters).map(([name, given]) => [
    name,
    isMapping(given) ? given : { default: given },
  ]);
}

function outsidersOf(draft: Draft): string[] {
  const simulators = entriesOf(draft.data.value?.simulators);
  return simulators
    .filter(([, each]) => isMapping(each) && each.type === "outside")
    .map(([n]) => n);
}

/** A key that a parameter stands for has that parameter's field, and no second one. */
const isOpen = (draft: Draft, key: string) => !String(draft.data.value?.[key]).startsWith("$");

/** A run that is to be `watched` goes at a speed that the eye can follow. */
export async function start(draft: Draft, watched: boolean): Promise<void> {
  const page = location.hash;
  await draft.saveAll();
  const typed = choicesFor(draft).value;
  const filled = (names: string[], mark: string) =>
    names.filter((name) => typed[mark + name]).map((name) => [name, typed[mark + name]]);
  const names = parametersOf(draft).map(([name]) => name);
  const run = await post<Status>(url`runs`, {
    scenario: draft.about.id,
    settings: Object.fromEntries(filled(names, "$")),
    cosim: Object.fromEntries(filled(outsidersOf(draft), "@").map(([name, at]) => [name, [at]])),
    seed: (isOpen(draft, "seed") && typed.seed) || null,
    duration: (isOpen(draft, "duration") && typed.duration) || null,
    mqtt: typed.mqtt || null,
    speed: watched ? comfortableSpeed(draft.data.value ?? {}) : null,
  });
  if (location.hash === page) go("run", run.id, "watch");
  else say(`${run.id} has started. It is under Runs.`);
}

export function StartForm({ draft }: { draft: Draft }) {
  const [data, choices] = [draft.data.value ?? {}, choicesFor(draft)];
  const name = String(data.name ?? draft.about.name.replace(/\.ya?ml$/i, ""));
  const runs = useLoad(() => get<Status[]>(url`runs`), []);
  const own = runs.value?.filter((run) => run.name === name) ?? [];
  const field = (key: string, label: string, about: Mapping) => (
    <Field
      key={key}
      label={label}
      about={about}
      value={choices.value[key] ?? ""}
      onChange={(value) => (choices.value = { ...choices.value, [key]: value })}
    />
  );
  return (
    <div class="scroll">
      <div class="page stack">
        <div class="start">
          <div class="panel stack">
            <Thumbnail sketch={draft.checked.value?.sketch} />
            {data.about && <p>{String(data.about)}</p>}
          </div>
          <div class="panel stack">
            <div class="row">
              <h2 class="grow">Parameters</h2>
              {Object.values(choices.value).some(Boolean) && (
                <button class="quiet small" onClick={() => (choices.value = {})}>
                  Reset
                </button>
              )}
            </div>
            {parametersOf(draft).map(([key, about]) => field(`$${key}`, spaced(key), about))}
            {!draft.about.example && (
              <p class="soft small">
                A parameter is a value that you change from run to run.{" "}
                <a href={href("scenario", draft.about.id, "forms")}>Declare one in the forms.</a>
              </p>
            )}
            <h2>This run</h2>
            {isOpen(draft, "duration") &&
              field("duration", "duration", {
                default: data.duration,
                about: "Such as 90min or 30d",
              })}
            {isOpen(draft, "seed") &&
              field("seed", "seed", {
                default: data.seed ?? 0,
                about: "Another seed, other draws",
              })}
            {field("mqtt", "MQTT broker", { about: "If wanted: embedded, or mqtt://127.0.0.1" })}
            {outsidersOf(draft).map((n) =>
              field(`@${n}`, n, { about: "Where it is: tcp://HOST:PORT" }),
            )}
            <div class="row wrap">
              <Action class="primary" busy="Starting…" work={() => start(draft, true)}>
                <Play /> Run and watch
              </Action>
              <Action busy="Starting…" work={() => start(draft, false)}>
                <FastForward /> Run at full speed
              </Action>
            </div>
          </div>
        </div>
        {own.length > 0 && <RunTable title="Its runs" runs={own} onChange={runs.reload} />}
      </div>
    </div>
  );
}

export function Field(props: {
  label: string;
  about: Mapping;
  value: string;
  onChange(to: string): void;
}) {
  const { about, value, label } = props;
  const usual = Array.isArray(about.default)
    ? `[${about.default.join(", ")}]`
    : String(about.default ?? "");
  const options = typeof about.default === "boolean" ? [true, false] : about.choices;
  return (
    <div class="choice">
      <label>
        <span>{label}</span>
        {Array.isArray(options) ? (
          <select value={value || usual} onChange={(e) => props.onChange(e.currentTarget.value)}>
            {options.map((option) => (
              <option key={String(option)} value={String(option)}>
                {option === true ? "yes" : option === false ? "no" : String(option)}
              </option>
            ))}
          </select>
        ) : (
          <input
            value={value}
            placeholder={usual}
            onInput={(e) => props.onChange(e.currentTarget.value.trimStart())}
          />
        )}
      </label>
      {typeof about.min === "number" && typeof about.max === "number" && (
        <Slider {...props} least={about.min} most={about.max} now={Number(value || usual)} />
      )}
      {about.about && <span class="soft small">{String(about.about)}</span>}
    </div>
  );
}

/** A range over several orders of magnitude is logarithmic. */
function Slider(props: {
  label: string;
  about: Mapping;
  least: number;
  most: number;
  now: number;
  onChange(to: string): void;
}) {
  const { least, most } = props;
  const wide = least > 0 && most / least > 50;
  const whole =
    most - least >= 10 && [least, most, props.about.default ?? 0].every(Number.isInteger);
  const place = (value: number) =>
    wide ? Math.log(value / least) / Math.log(most / least) : (value - least) / (most - least);
  function slide(share: number) {
    const exact = wide ? least * (most / least) ** share : least + (most - least) * share;
    const round = Number(exact.toPrecision(wide ? 2 : 3));
    props.onChange(String(Math.min(most, Math.max(least, whole ? Math.round(round) : round))));
  }
  return (
    <input
      type="range"
      aria-label={`Slide ${props.label}`}
      aria-valuetext={String(props.now)}
      max={1}
      step={whole && !wide ? Math.max(0.01, 1 / (most - least)) : 0.02}
      value={place(props.now) || 0}
      onInput={(event) => slide(event.currentTarget.valueAsNumber)}
    />
  );
}
