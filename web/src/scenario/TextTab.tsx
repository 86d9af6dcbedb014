// The scenario and its scripts as text.
import { useEffect, useState } from "preact/hooks";
import type { Problem } from "../editable";
import type { Schema } from "../forms/schema";
import { say } from "../shell/parts";
import { CodeEditor } from "../text/CodeEditor";
import type { Draft } from "./draft";

export function TextTab(props: { draft: Draft; schema: Schema; problem: Problem | null }) {
  const { draft, problem } = props;
  const [wanted, setFile] = useState(draft.main);
  const file = wanted in draft.texts.value ? wanted : draft.main;
  const [goTo, setGoTo] = useState<{ line: number }>();
  useEffect(() => {
    if (!problem || !(problem.file in draft.texts.value)) return;
    setFile(problem.file);
    setGoTo({ line: problem.line ?? 1 });
  }, [problem]);

  function addScript(event: SubmitEvent) {
    event.preventDefault();
    const input = (event.currentTarget as HTMLFormElement).querySelector("input")!;
    const name = `${input.value.trim().replace(/\.ail$/i, "")}.ail`;
    if (!/^[\p{L}\p{N}][\p{L}\p{N}_ .-]{0,60}$/u.test(name))
      return say("Name it with letters, digits, spaces, _ and -.", true);
    if (!(name in draft.texts.value))
      draft.write(name, `// Give this to a person, as script: ${name}\nroam();\nwait(10min);\n`);
    input.value = "";
    setFile(name);
  }

  return (
    <div class="fill">
      <div class="files row wrap">
        {Object.keys(draft.texts.value).map((name) => (
          <button
            key={name}
            class="quiet"
            aria-pressed={name === file}
            onClick={() => (setFile(name), setGoTo(undefined))}
          >
            {name}
            {draft.problemsIn(name).length > 0 && (
              <span class="tag failed">{draft.problemsIn(name).length}</span>
            )}
          </button>
        ))}
        <span class="grow" />
        {!draft.about.example && (
          <form class="row" onSubmit={addScript}>
            <input aria-label="Name of a new script" placeholder="ada.ail" size={12} required />
            <button>New script</button>
          </form>
        )}
      </div>
      <CodeEditor
        key={file}
        label={file}
        language={file === draft.main ? "yaml" : "ail"}
        value={draft.texts.value[file]}
        onChange={(text) => draft.write(file, text, true)}
        problems={draft.problemsIn(file)}
        schema={props.schema}
        data={draft.data.value ?? {}}
        readOnly={draft.about.example}
        goTo={goTo}
        onUndo={draft.undo}
        onRedo={draft.redo}
      />
    </div>
  );
}
