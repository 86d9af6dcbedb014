// A scenario's picture, and the form of parameters from which it is run.
import { signal, type Signal } from "@preact/signals";
import { FastForward, Play } from "lucide-preact";
import { get, url, type Status } from "../api";
import type { Mapping } from "../editable";
import { Thumbnail } from "../gallery/Thumbnail";
import { RunTable } from "../results/RunList";
import { comfortableSpeed } from "../run/clock";
import { useLoad } from "../shell/hooks";
import { Action } from "../shell/parts";
import { href } from "../shell/route";
import { spaced } from "../shell/words";
import { entries, isMapping } from "../yaml/data";
import type { Draft } from "./draft";
import { Knob, knobsOf } from "./Knob";
import { launch } from "./launch";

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

function outsidersOf(draft: Draft): string[] {
  const simulators = entries(draft.data.value?.simulators);
  return simulators
    .filter(([, each]) => isMapping(each) && each.type === "outside")
    .map(([n]) => `${n}`);
}

/** A key that a parameter stands for has that parameter's field, and no second one. */
const isOpen = (draft: Draft, key: string) => !String(draft.data.value?.[key]).startsWith("$");

/** A run that is to be `watched` goes at a speed that the eye can follow. */
export async function start(draft: Draft, watched: boolean): Promise<void> {
  const typed = choicesFor(draft).value;
  const filled = (names: string[], mark: string) =>
    names.filter((name) => typed[mark + name]).map((name) => [name, typed[mark + name]]);
  const names = knobsOf(draft).map(([name]) => name);
  await launch("run", draft, {
    settings: Object.fromEntries(filled(names, "$")),
    cosim: Object.fromEntries(filled(outsidersOf(draft), "@").map(([name, at]) => [name, [at]])),
    seed: (isOpen(draft, "seed") && typed.seed) || null,
    duration: (isOpen(draft, "duration") && typed.duration) || null,
    mqtt: typed.mqtt || null,
    speed: watched ? comfortableSpeed(draft.data.value ?? {}) : null,
  });
}

export function StartForm({ draft }: { draft: Draft }) {
  const [data, choices] = [draft.data.value ?? {}, choicesFor(draft)];
  const name = String(data.name ?? draft.about.name.replace(/\.ya?ml$/i, ""));
  const runs = useLoad(() => get<Status[]>(url`runs`), []);
  const own = runs.value?.filter((run) => run.name === name) ?? [];
  const field = (key: string, label: string, about: Mapping) => (
    <Knob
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
            {knobsOf(draft).map(([key, about]) => field(`$${key}`, spaced(key), about))}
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
