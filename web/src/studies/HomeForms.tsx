// Asks for generated homes: one to start from, or a corpus of many.
import { post, url, type Listed, type Study } from "../api";
import type { Mapping } from "../editable";
import OPTIONS from "../generated/options.json";
import type { Choice } from "../scenario/choices";
import { useChoices } from "../scenario/useChoices";
import { go } from "../shell/route";
import { Action } from "../shell/widgets";
import { FormPanel } from "./FormPanel";
import "./studies.css";

const { corpus, home } = OPTIONS;
const FIXED = [home.residents, home.household, home.size, home.kit, home.anomalies];

export function RandomHomeForm({ onCancel }: { onCancel(): void }) {
  async function create(asked: Mapping) {
    const made = await post<Listed>(url`scenarios/random`, asked);
    go("scenario", made.id, "plan");
  }
  return (
    <HomeForm
      kind="home"
      title="Random home"
      about="A new scenario with a plan, a household and sensors. What you leave empty is drawn at random."
      action="Generate the home"
      choices={[...FIXED, home.seed]}
      send={create}
      onCancel={onCancel}
    />
  );
}

export function CorpusForm() {
  async function start(asked: Mapping) {
    const study = await post<Study>(url`studies`, { kind: "corpus", ...asked });
    go("study", study.id);
  }
  return (
    <HomeForm
      kind="corpus"
      title="Corpus of homes"
      about="Many different homes, each generated and simulated. What you leave empty differs from home to home."
      action="Make the corpus"
      choices={[corpus.count, corpus.duration, corpus.seed, ...FIXED]}
      send={start}
      onCancel={() => go("studies")}
    />
  );
}

function HomeForm(props: {
  kind: string;
  title: string;
  about: string;
  action: string;
  choices: Choice[];
  send(asked: Mapping): Promise<void>;
  onCancel(): void;
}) {
  const form = useChoices("", props.kind, props.choices);
  return (
    <FormPanel form={form} title={props.title} about={props.about}>
      <div class="home-fields">{props.choices.map(form.field)}</div>
      {form.refusal}
      <div class="row">
        <Action class="primary" busy="Starting…" work={() => form.submit(props.send)}>
          {props.action}
        </Action>
        <button onClick={props.onCancel}>Cancel</button>
      </div>
    </FormPanel>
  );
}
