// Starting a batch, a forecast, a placement or a load test of a scenario.
import { useEffect, useState } from "preact/hooks";
import { get, url, type Status } from "../api";
import OPTIONS from "../generated/options.json";
import { parametersOf, shownIn, typedFor, unlessParameter, type Choice } from "../scenario/choices";
import type { Draft } from "../scenario/draft";
import { launch } from "../scenario/launch";
import { useChoices } from "../scenario/useChoices";
import { useLoad } from "../shell/hooks";
import { Action } from "../shell/widgets";
import { route } from "../shell/route";
import { FormPanel } from "./FormPanel";
import "./studies.css";
import { varied } from "./varied";

const { batch, copies, forecast, place } = OPTIONS;
const TWIN = "a simulated twin";

export function StudyForms({ draft }: { draft: Draft }) {
  const runs = useLoad(() => get<Status[]>(url`runs`), []).value ?? [];
  const source: Choice = {
    ...forecast.source,
    default: TWIN,
    choices: [TWIN, ...runs.filter((run) => run.status === "complete").map(({ id }) => id)],
  };
  const typed = typedFor(draft.about.id, "forecast").value;
  const ofTwin = !typed.mqtt && (shownIn(source, typed) || TWIN) === TWIN;
  return (
    <div class="scroll">
      <div class="page studies">
        <StudyForm
          draft={draft}
          kind="batch"
          title="Batch"
          about="Many runs, over seeds and parameter values, with means and confidence intervals."
          action="Run the batch"
          choices={[
            batch.seeds,
            ...parametersOf(draft, "vary").map(varied),
            batch.sample,
            ...unlessParameter(draft, batch.duration),
          ]}
        />
        <StudyForm
          draft={draft}
          kind="forecast"
          title="Forecast"
          about={
            draft.data.value?.forecast
              ? "From sensor readings alone, the chance that what the scenario names is about to happen."
              : "First name what to foresee, under Forecast in the forms. The example concourse shows how."
          }
          action="Start the forecast"
          choices={[
            source,
            forecast.mqtt,
            { ...forecast.countermeasure, default: ofTwin },
            forecast.copies,
            forecast.learn_seeds,
            ...(ofTwin ? [forecast.seed] : []),
            ...unlessParameter(draft, forecast.duration),
          ]}
          parameters={parametersOf(draft, "settings")}
        />
        <StudyForm
          draft={draft}
          kind="place"
          title="Placement"
          about="Where motion sensors, access points and routers do most good. Give numbers, or a target for the radios."
          action="Propose places"
          choices={[
            place.sensors,
            place.access_points,
            place.routers,
            place.target,
            place.redundant,
            place.share,
            place.radio,
            place.keep,
            place.duration,
          ]}
          parameters={parametersOf(draft, "settings")}
        />
        <StudyForm
          draft={draft}
          kind="copies"
          title="Load test"
          about="Many homes at once on one MQTT broker, each under topics with its own number."
          action="Start the homes"
          choices={[
            copies.copies,
            copies.generated,
            copies.mqtt,
            copies.speed,
            ...unlessParameter(draft, copies.duration),
            copies.wait,
            copies.seed,
          ]}
          parameters={parametersOf(draft, "settings")}
        />
      </div>
    </div>
  );
}

function StudyForm(props: {
  draft: Draft;
  kind: string;
  title: string;
  about: string;
  action: string;
  choices: Choice[];
  /** The scenario's, which are folded away unless one is set. */
  parameters?: Choice[];
}) {
  const { draft, kind, choices, parameters = [] } = props;
  const form = useChoices(draft.about.id, kind, [...choices, ...parameters]);
  const [unfolded, setUnfolded] = useState(false);
  const anySet = parameters.some((each) => shownIn(each, typedFor(draft.about.id, kind).value));
  useEffect(() => {
    if (route.value[3] === kind) form.element.current?.scrollIntoView({ block: "nearest" });
  }, []);
  const start = () =>
    form.submit(({ source, ...asked }) =>
      launch("study", draft, { kind, ...asked, source: source === TWIN ? undefined : source }),
    );
  return (
    <FormPanel form={form} title={props.title} about={props.about}>
      {choices.map(form.field)}
      {parameters.length > 0 && (
        <details
          open={unfolded || anySet}
          onToggle={(event) => setUnfolded(event.currentTarget.open)}
        >
          <summary>Parameters{anySet && ", of which some are set"}</summary>
          <div class="stack">{parameters.map(form.field)}</div>
        </details>
      )}
      {form.refusal}
      <Action class="primary" busy="Starting…" work={start}>
        {props.action}
      </Action>
    </FormPanel>
  );
}
