// One scenario: its start form, and the canvas, forms and text that all edit its file.
import { Copy, Play, Redo2, Trash2, Undo2 } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { get, post, url, type Listed, type Palette } from "../api";
import type { Problem } from "../editable";
import { Forms } from "../forms/Forms";
import type { Schema } from "../forms/schema";
import { editingOf } from "../plan/editing";
import { PlanEditor } from "../plan/PlanEditor";
import { trash } from "../shell/files";
import { isTyping, useKeys, useLoad } from "../shell/hooks";
import { Action, attempt, IconButton, Tabs, Waiting } from "../shell/widgets";
import { go, href } from "../shell/route";
import { count } from "../shell/format";
import { StudyForms } from "../studies/StudyForms";
import { pathAt } from "../yaml/read";
import { openDraft, type Draft } from "./draft";
import { HistoryTab } from "./HistoryTab";
import { runAndWatch } from "./launch";
import "./scenario.css";
import { StartForm } from "./StartForm";
import { TextTab } from "./TextTab";
import { SaveBanners } from "./SaveBanners";

const TABS = {
  start: "Start",
  plan: "Plan",
  forms: "Forms",
  text: "Text",
  history: "History",
  study: "Study",
};
let kinds: [Schema, Palette] | undefined;

export function ScenarioPage({ id, tab }: { id: string; tab: string }) {
  const loaded = useLoad(async () => {
    kinds ??= await Promise.all([get<Schema>(url`schema`), get<Palette>(url`palette`)]);
    return { draft: await openDraft(id, kinds[0]["x-ail"]!), schema: kinds[0], palette: kinds[1] };
  }, [id]);
  return loaded.value ? <Opened {...loaded.value} tab={tab} /> : <Waiting on={loaded} />;
}

function Opened(props: { draft: Draft; schema: Schema; palette: Palette; tab: string }) {
  const { draft, schema } = props;
  const { id, name, example } = draft.about;
  const [shown, show] = useState<Problem | null>(null);
  const tabs = example ? { start: TABS.start, text: TABS.text, study: TABS.study } : TABS;
  const tab = props.tab in tabs ? props.tab : "start";
  useEffect(() => draft.watch(), [draft]);
  useKeys((event) => {
    const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if (key === "s") void draft.save();
    else if (key === "z" && !isTyping(event)) (event.shiftKey ? draft.redo : undo)();
    else if (key === "y" && !isTyping(event)) draft.redo();
    else return false;
    return true;
  });

  /** While a shape is being drawn, its last corner is the last thing that was done. */
  function undo() {
    const editing = tab === "plan" ? editingOf(draft, props.palette) : null;
    if (editing?.points.value.length) editing.takeBackPoint();
    else draft.undo();
  }

  async function copy() {
    await draft.save();
    const made = await post<Listed>(url`scenarios`, { name, like: id });
    go("scenario", made.id, draft.checked.value?.sketch?.plan === null ? "forms" : "plan");
  }

  async function discard() {
    await draft.save();
    await trash(url`scenarios/${id}`, name);
    draft.forget();
    go("");
  }

  return (
    <>
      <div class="bar row">
        <h1>{name}</h1>
        <Tabs base={["scenario", id]} tabs={tabs} current={tab} />
        <span class="grow" />
        {example ? (
          <Action work={copy}>
            <Copy /> Edit a copy
          </Action>
        ) : (
          <div class="row tight">
            <span class="soft small saved">
              {draft.files.unsaved.value.length ? "Not saved yet" : "Saved"}
            </span>
            <IconButton
              icon={Undo2}
              repeatable
              label="Undo"
              keys="Ctrl+Z"
              disabled={!draft.past.value.length}
              onClick={draft.undo}
            />
            <IconButton
              icon={Redo2}
              repeatable
              label="Redo"
              keys="Ctrl+Shift+Z"
              disabled={!draft.future.value.length}
              onClick={draft.redo}
            />
            <IconButton icon={Copy} label="Make a copy" onClick={() => attempt(copy)} />
            <IconButton icon={Trash2} label="Move to the trash" onClick={() => attempt(discard)} />
          </div>
        )}
        {!["start", "study"].includes(tab) && (
          <Action
            class="primary"
            busy="Starting…"
            title="Run the scenario as it is written. Start runs it with other values."
            work={() => runAndWatch(draft)}
          >
            <Play /> Run
          </Action>
        )}
      </div>
      <SaveBanners draft={draft} />
      {tab === "start" ? (
        <StartForm draft={draft} />
      ) : tab === "study" ? (
        <StudyForms draft={draft} />
      ) : tab === "text" ? (
        <TextTab draft={draft} schema={schema} problem={shown} />
      ) : tab === "history" ? (
        <div class="fill">
          <HistoryTab draft={draft} />
        </div>
      ) : !draft.data.value ? (
        <p class="empty grow">
          The file cannot be read as it stands.
          <a href={href("scenario", id, "text")}>Mend it in the text</a>
        </p>
      ) : tab === "plan" ? (
        <PlanEditor draft={draft} schema={schema} palette={props.palette} />
      ) : (
        <div class="fill">
          <Forms schema={schema} editable={draft.editable} />
        </div>
      )}
      <Problems
        problems={draft.checked.value?.problems}
        warnings={draft.checked.value?.warnings ?? []}
        onPick={(problem) => {
          const editing =
            tab === "plan" && problem.file === draft.main && editingOf(draft, props.palette);
          if (editing && editing.selectAt(pathAt(draft.editable.text, problem.line ?? 1))) return;
          show({ ...problem });
          go("scenario", id, "text");
        }}
      />
    </>
  );
}

/** It always has the same height, so that the canvas above does not jump. */
function Problems(props: {
  problems: Problem[] | undefined;
  warnings: string[];
  onPick(problem: Problem): void;
}) {
  const { warnings } = props;
  const [open, setOpen] = useState(false);
  const blank =
    props.problems?.length === 1 && props.problems[0].message.startsWith("the plan is empty");
  const problems = blank ? [] : (props.problems ?? []);
  return (
    <section class="problems" aria-label="Problems">
      <div class="row">
        {problems.length ? (
          <button class="quiet bad" aria-expanded={open} onClick={() => setOpen(!open)}>
            {count(problems.length, "problem")}
          </button>
        ) : warnings.length ? (
          <button class="quiet warning" aria-expanded={open} onClick={() => setOpen(!open)}>
            {count(warnings.length, "warning")}
          </button>
        ) : (
          <span class="soft">
            {blank
              ? "Nothing to run yet. Draw a room, or add a fleet or nodes in the forms."
              : props.problems
                ? "No problems"
                : "Checking…"}
          </span>
        )}
        {!open && <span class="clip">{problems[0]?.message ?? warnings[0]}</span>}
      </div>
      {open && warnings.length > 0 && (
        <ul class="entries warnings">
          {warnings.map((warning) => (
            <li key={warning}>{warning}</li>
          ))}
        </ul>
      )}
      {open && problems.length > 0 && (
        <ul class="entries">
          {problems.map((problem, n) => (
            <li key={n}>
              <button onClick={() => props.onPick(problem)}>
                <span class="soft">{[problem.file, problem.line].filter(Boolean).join(":")}</span>
                {problem.message}
              </button>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
