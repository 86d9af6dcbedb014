// The scenario and its scripts as text.
import { Pencil, Trash2 } from "lucide-preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Problem } from "../editable";
import type { Schema } from "../forms/schema";
import { attempt, IconButton } from "../shell/widgets";
import { CodeEditor } from "../text/CodeEditor";
import { scriptFilesIn } from "../yaml/mentions";
import type { Draft } from "./draft";
import { addScript, deleteScript, moveScript } from "./scripts";

export function TextTab(props: { draft: Draft; schema: Schema; problem: Problem | null }) {
  const { draft, problem } = props;
  const { [draft.main]: text, ...scripts } = draft.files.texts.value;
  const [wanted, setWanted] = useState(draft.main);
  const file = wanted in scripts ? wanted : draft.main;
  const [goTo, setGoTo] = useState<{ line: number }>();
  const [renaming, setRenaming] = useState(false);
  const isScript = file !== draft.main && !draft.about.example;
  const unused = useMemo(
    () => isScript && draft.data.value && !scriptFilesIn(text).some(([name]) => name === file),
    [text, file],
  );

  function show(name: string, line?: number) {
    setWanted(name);
    setGoTo(line ? { line } : undefined);
    setRenaming(false);
  }
  useEffect(() => {
    const name = problem && draft.fileOf(problem);
    if (name) show(name, problem.line ?? 1);
  }, [problem]);

  return (
    <div class="fill">
      <div class="files row wrap">
        {[draft.main, ...Object.keys(scripts).sort()].map((name) => (
          <button key={name} class="quiet" aria-pressed={name === file} onClick={() => show(name)}>
            {name}
            {draft.problemsIn(name).length > 0 && (
              <span class="tag failed">{draft.problemsIn(name).length}</span>
            )}
          </button>
        ))}
        {isScript && (
          <>
            <IconButton
              icon={Pencil}
              label="Rename this script"
              pressed={renaming}
              onClick={() => setRenaming(!renaming)}
            />
            <IconButton
              icon={Trash2}
              label="Delete this script"
              onClick={() => attempt(() => deleteScript(draft, file))}
            />
          </>
        )}
        <span class="grow" />
        {isScript && renaming ? (
          <NameForm
            key={file}
            label={`New name of ${file}`}
            action="Rename"
            initial={file}
            onName={(name) => show(moveScript(draft, file, name))}
            onCancel={() => setRenaming(false)}
          />
        ) : (
          !draft.about.example && (
            <NameForm
              label="Name of a new script"
              action="New script"
              onName={(name) => show(addScript(draft, name))}
            />
          )
        )}
      </div>
      {unused && (
        <p class="notice banner small">
          Nobody runs this script yet. Give it to a person, as <code>script: {file}</code>
        </p>
      )}
      <CodeEditor
        key={file}
        label={file}
        language={file === draft.main ? "yaml" : "ail"}
        value={scripts[file] ?? text}
        onChange={(changed) => draft.write({ [file]: changed }, true)}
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

/** What `onName` throws is shown, and the name stays to be corrected. */
function NameForm(props: {
  label: string;
  action: string;
  initial?: string;
  onName(name: string): void;
  onCancel?(): void;
}) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (!props.initial) return;
    input.current!.focus();
    input.current!.setSelectionRange(0, props.initial.lastIndexOf("."));
  }, []);

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const field = input.current!;
    void attempt(async () => (props.onName(field.value), (field.value = "")));
  }

  return (
    <form class="row" onSubmit={submit}>
      <input
        ref={input}
        aria-label={props.label}
        defaultValue={props.initial}
        placeholder="ada.ail"
        size={12}
        required
        onKeyDown={({ key }) => key === "Escape" && props.onCancel?.()}
      />
      <button>{props.action}</button>
    </form>
  );
}
