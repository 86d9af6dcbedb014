// What a study opens with: its answer, how far to trust it, and a button for the next step.
import { post, url, type Findings, type Listed, type NextStep, type Study } from "../api";
import { typedFor, typedFrom } from "../scenario/choices";
import { save } from "../shell/files";
import { Action } from "../shell/widgets";
import { go } from "../shell/route";

const LONGEST_LEAD = 220;
const AGAIN: NextStep = {
  do: "repeat",
  label: "Back to the form",
  words: "",
  changes: {},
  run: null,
};
const ADOPT: NextStep = { ...AGAIN, do: "adopt", label: "Open as a scenario" };
const RESUME: NextStep = { ...AGAIN, do: "resume", label: "Resume" };

/** For a study that ended with no verdict, or was made before studies had one. */
function standIn(study: Study, findings: Findings | null): NonNullable<Findings["verdict"]> {
  const cut = study.status === "cancelled" ? "It was cancelled" : "It ended";
  return {
    answer: findings?.notes[0] ?? `${cut} before it had found anything.`,
    trust: "",
    step: study.resumable ? RESUME : study.proposes && findings?.kind === "place" ? ADOPT : AGAIN,
  };
}

/** The first is set large, so a long answer has a paragraph for each sentence. */
function paragraphsOf(answer: string): string[] {
  return answer.length > LONGEST_LEAD ? answer.split(/(?<=\.) (?=[A-Z"])/) : [answer];
}

export function Verdict(props: {
  study: Study;
  findings: Findings | null;
  resume(): Promise<void>;
}) {
  const { study, findings } = props;
  const { id, asked } = study;
  const { answer, trust, step } = findings?.verdict ?? standIn(study, findings);

  async function repeat(changes: NextStep["changes"]) {
    if (!asked) return;
    const scenario = asked.kind === "corpus" ? "" : asked.scenario;
    typedFor(scenario, asked.kind).value = typedFrom({ ...asked, ...changes });
    if (scenario) go("scenario", scenario, "study", asked.kind);
    else go("studies", asked.kind);
  }

  async function adopt() {
    const name = id.replace(/^\w+:/, "");
    const made = await post<Listed>(url`scenarios`, { name, like: `study:${id}` });
    go("scenario", made.id, "plan");
  }

  /** The folder of a corpus can be gigabytes. */
  const part = findings?.kind === "corpus" ? "/report" : "";
  const work = {
    repeat: asked && (() => repeat(step.changes)),
    resume: study.resumable && props.resume,
    adopt: study.proposes && adopt,
    watch: async () => go("run", `study:${id}:${step.run}`, "watch"),
  }[step.do];
  return (
    <section class="panel stack verdict" aria-label="Answer">
      {paragraphsOf(answer).map((paragraph, n) => (
        <p key={n}>{paragraph}</p>
      ))}
      {trust && <p>{trust}</p>}
      {step.words && <p class="soft">{step.words}</p>}
      <div class="row wrap">
        {work ? (
          <Action class="primary" busy="Starting…" work={work}>
            {step.label}
          </Action>
        ) : (
          <Action class="primary" work={() => save(url`studies/${id}/download` + part)}>
            Download the report
          </Action>
        )}
        {study.resumable && step.do !== "resume" && (
          <Action busy="Starting…" work={props.resume}>
            Try the failed runs again
          </Action>
        )}
        {asked && step.do !== "repeat" && <Action work={() => repeat({})}>{AGAIN.label}</Action>}
      </div>
    </section>
  );
}
