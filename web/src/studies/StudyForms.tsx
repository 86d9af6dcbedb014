// Starting a batch, a forecast or a placement of a scenario.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { get, url, type Status } from "../api";
import type { Mapping } from "../editable";
import type { Draft } from "../scenario/draft";
import { Knob, knobsOf } from "../scenario/Knob";
import { launch } from "../scenario/launch";
import { useLoad } from "../shell/hooks";
import { Action } from "../shell/parts";
import { spaced } from "../shell/words";
import "./studies.css";

type Typed = Record<string, string>;
type MakeField = (key: string, label: string, about: Mapping) => ComponentChildren;
const TWIN = "a simulated twin";

export function StudyForms({ draft }: { draft: Draft }) {
  const data = draft.data.value ?? {};
  const runs = useLoad(() => get<Status[]>(url`runs`), []).value ?? [];
  const sources = [TWIN, ...runs.filter((run) => run.status === "complete").map(({ id }) => id)];
  const duration = { default: data.duration ?? null, about: "Of each run" };
  return (
    <div class="scroll">
      <div class="page studies">
        <StudyForm
          draft={draft}
          title="Batch"
          about="Many runs, over seeds and parameter values, with means and confidence intervals."
          action="Run the batch"
          asked={({ seeds, sample, duration, ...varied }) => ({
            ...{ kind: "batch", seeds, sample, duration },
            vary: Object.fromEntries(Object.entries(varied).map(([key, to]) => [key.slice(1), to])),
          })}
          fields={(field) => [
            field("seeds", "seeds", { default: 10, about: "For each combination of values" }),
            ...knobsOf(draft).map(([name, about]) =>
              field(`$${name}`, spaced(name), {
                default: about.default,
                about: "Its values, as in 10,20,50 or 1..5",
              }),
            ),
            field("sample", "sample", { about: "Try only so many of the combinations" }),
            field("duration", "duration", duration),
          ]}
        />
        <StudyForm
          draft={draft}
          title="Forecast"
          about={
            data.forecast
              ? "From sensor readings alone, the chance that what the scenario names is about to happen."
              : "First name what to foresee, under Forecast in the forms. The example concourse shows how."
          }
          action="Start the forecast"
          asked={({ source, ...rest }) => ({
            ...{
              kind: "forecast",
              countermeasure: !rest.mqtt && (source ?? TWIN) === TWIN,
              ...rest,
            },
            source: source === TWIN ? undefined : source,
          })}
          fields={(field, typed) => [
            field("source", "readings from", { default: TWIN, choices: sources }),
            field("mqtt", "MQTT broker", { about: "If wanted: a live building to follow" }),
            field("countermeasure", "countermeasure", {
              default: !typed.mqtt && (typed.source ?? TWIN) === TWIN,
            }),
            field("copies", "copies", { about: "That run ahead for each forecast" }),
            field("learn_seeds", "runs to learn from", {
              default: 0,
              about: "For a second predictor",
            }),
            field("duration", "duration", { default: data.duration ?? null }),
          ]}
        />
        <StudyForm
          draft={draft}
          title="Placement"
          about="Where motion sensors and access points do most good, for these people on this plan."
          action="Propose places"
          asked={(typed) => ({ kind: "place", ...typed })}
          fields={(field) => [
            field("sensors", "motion sensors", { default: 0 }),
            field("access_points", "access points", { default: 0 }),
            field("keep", "keep those there", { default: false }),
            field("duration", "duration", { about: "Of each trial run" }),
          ]}
        />
      </div>
    </div>
  );
}

function StudyForm(props: {
  draft: Draft;
  title: string;
  about: string;
  action: string;
  /** The request, from the fields that are filled in. */
  asked(typed: Typed): object;
  fields(field: MakeField, typed: Typed): ComponentChildren;
}) {
  const [all, setAll] = useState<Typed>({});
  const typed = Object.fromEntries(Object.entries(all).filter(([, value]) => value));
  const field: MakeField = (key, label, about) => (
    <Knob
      {...{ label, about }}
      key={key}
      value={all[key] ?? ""}
      onChange={(value) => setAll({ ...all, [key]: value })}
    />
  );

  const start = () => launch("study", props.draft, props.asked(typed));

  return (
    <section class="panel stack" aria-label={props.title}>
      <h2>{props.title}</h2>
      <p class="soft">{props.about}</p>
      {props.fields(field, typed)}
      <Action class="primary" busy="Starting…" work={start}>
        {props.action}
      </Action>
    </section>
  );
}
