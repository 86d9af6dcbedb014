// A scenario's picture, and the form of parameters from which it is run.
import { FastForward, Play } from "lucide-preact";
import { get, url, type Status } from "../api";
import type { Mapping } from "../editable";
import { Thumbnail } from "../gallery/Thumbnail";
import OPTIONS from "../generated/options.json";
import { RunTable } from "../results/RunList";
import { useLoad } from "../shell/hooks";
import { Action } from "../shell/widgets";
import { href } from "../shell/route";
import { entries, isMapping } from "../yaml/data";
import { parametersOf, unlessParameter, type Choice } from "./choices";
import type { Draft } from "./draft";
import { launch, runAndWatch } from "./launch";
import { useChoices } from "./useChoices";

function optionsOfARun(draft: Draft): Choice[] {
  const outsiders = entries(draft.data.value?.simulators).filter(
    ([, each]) => isMapping(each) && each.type === "outside",
  );
  return [
    ...unlessParameter(draft, OPTIONS.run.duration),
    ...unlessParameter(draft, { ...OPTIONS.run.seed, default: 0 }),
    OPTIONS.run.mqtt,
    OPTIONS.run.lockstep,
    OPTIONS.run.programs,
    ...unlessParameter(draft, { ...OPTIONS.run.zigbee2mqtt, default: false }, "mqtt"),
    ...outsiders.map(([name]) => ({
      key: `cosim.${name}`,
      label: `${name}`,
      about: "Where it is: tcp://HOST:PORT",
    })),
  ];
}

/** The server takes a list of places for each outside simulator. */
const withListedPlaces = (request: Mapping) => ({
  ...request,
  cosim: Object.fromEntries(entries(request.cosim).map(([name, place]) => [name, [place]])),
});

export function StartForm({ draft }: { draft: Draft }) {
  const { id, example } = draft.about;
  const about = draft.data.value?.about;
  const runs = useLoad(() => get<Status[]>(url`scenarios/${id}/runs`), [], 3000);
  const [parameters, options] = [parametersOf(draft, "settings"), optionsOfARun(draft)];
  const form = useChoices(id, "run", [...parameters, ...options]);
  const watch = () => form.submit((request) => runAndWatch(draft, withListedPlaces(request)));
  const hurry = () => form.submit((request) => launch("run", draft, withListedPlaces(request)));
  return (
    <div class="scroll">
      <div class="page stack">
        <div class="start">
          <div class="panel stack">
            <Thumbnail sketch={draft.checked.value?.sketch} />
            {!!about && <p>{String(about)}</p>}
          </div>
          <section class="panel stack" ref={form.element}>
            <div class="row form-title">
              <h2 class="grow">Parameters</h2>
              {form.reset}
            </div>
            {parameters.map(form.field)}
            {!example && (
              <p class="soft small">
                A parameter is a value that you change from run to run.{" "}
                <a href={href("scenario", id, "forms")}>Declare one in the forms.</a>
              </p>
            )}
            <h2>This run</h2>
            {options.map(form.field)}
            {form.refusal}
            <div class="row wrap">
              <Action class="primary" busy="Starting…" work={watch}>
                <Play /> Run and watch
              </Action>
              <Action busy="Starting…" work={hurry}>
                <FastForward /> Run at full speed
              </Action>
            </div>
          </section>
        </div>
        {!!runs.value?.length && (
          <RunTable title="Its runs" runs={runs.value} onChange={runs.reload} />
        )}
      </div>
    </div>
  );
}
