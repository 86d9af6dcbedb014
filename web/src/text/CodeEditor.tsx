// A text editor whose text and history belong to its caller.
import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  type CompletionContext,
} from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  indentWithTab,
  redo as ownRedo,
  undo as ownUndo,
} from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching } from "@codemirror/language";
import { nextDiagnostic } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { Annotation, Compartment, EditorState, type Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Mapping, Problem } from "../editable";
import type { Schema } from "../forms/schema";
import { sameEnds } from "../sameEnds";
import { ail, completeScript } from "./ail";
import { problemMarks, showProblems } from "./problems";
import { completeScenario } from "./scenario";
import { sql } from "./sql";
import { theme, valueColours } from "./theme";

interface Props {
  language: "yaml" | "ail" | "sql";
  value: string;
  label: string;
  onChange?(value: string): void;
  problems?: Problem[];
  schema?: Schema | null;
  /** The scenario, for the names in it. While it is null or empty, the last one counts. */
  data?: Mapping | null;
  readOnly?: boolean;
  /** Each new object moves the cursor there. */
  goTo?: { line: number } | null;
  /** Without these, it keeps a history of its own. */
  onUndo?(): void;
  onRedo?(): void;
}

const LANGUAGES = { yaml: [yaml(), valueColours], ail, sql };
const FILL = { display: "flex", flex: 1, height: "100%", minWidth: 0, minHeight: 0 };
const BYTE_ORDER_MARK = "\ufeff";
const fromOutside = Annotation.define<boolean>();
const settings = new Compartment();

export function CodeEditor(props: Props) {
  const { language, value, label, problems = [], readOnly = false, goTo } = props;
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView | null>(null);
  const latest = useRef(props);
  const readable = Object.keys(props.data ?? {}).length > 0;
  latest.current = { ...props, data: readable ? props.data : latest.current.data };

  useLayoutEffect(() => {
    const extensions = [settings.of([]), behaviour(() => latest.current)];
    const view = new EditorView({ doc: plain(value), extensions, parent: parent.current! });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const effects = settings.reconfigure([
      LANGUAGES[language],
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of({ "aria-label": label }),
    ]);
    editor.current!.dispatch({ effects });
  }, [language, readOnly, label]);

  useLayoutEffect(() => follow(editor.current!, value), [value]);
  useLayoutEffect(() => showProblems(editor.current!, problems), [JSON.stringify(problems), label]);

  useLayoutEffect(() => {
    if (!goTo) return;
    const view = editor.current!;
    const line = view.state.doc.line(Math.max(1, Math.min(goTo.line, view.state.doc.lines)));
    const anchor = line.from + line.text.search(/\S|$/);
    view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: "center" }),
    });
    view.focus();
  }, [goTo]);

  return <div ref={parent} style={FILL} />;
}

function behaviour(props: () => Props): Extension {
  function complete({ state, pos, explicit }: CompletionContext) {
    const { language, schema, data } = props();
    const before = state.sliceDoc(0, pos);
    // Unless it is asked for, completion waits for the start of a word, so that Enter still makes a new line.
    if (!schema || !(explicit || /[\p{L}_$@(]$/u.test(before.slice(-1)))) return null;
    if (language === "yaml") return completeScenario(schema, data ?? {}, before);
    return language === "ail"
      ? completeScript(schema, data ?? {}, before, state.sliceDoc(pos))
      : null;
  }
  const { onUndo, onRedo } = props();
  const undo = (view: EditorView) => (onUndo ? (onUndo(), true) : ownUndo(view));
  const redo = (view: EditorView) => (onRedo ? (onRedo(), true) : ownRedo(view));
  const steps = Object.entries({ "Mod-z": undo, "Mod-Shift-z": redo, "Mod-y": redo });
  return [
    theme,
    onUndo ? [] : history(),
    problemMarks,
    lineNumbers(),
    highlightActiveLine(),
    highlightActiveLineGutter(),
    highlightSpecialChars(),
    bracketMatching(),
    closeBrackets(),
    search({ top: true }),
    autocompletion({ override: [complete], icons: false }),
    EditorView.lineWrapping,
    keymap.of([
      ...steps.map(([key, run]) => ({ key, run, stopPropagation: true })),
      { key: "F8", run: nextDiagnostic },
      { key: "Tab", run: acceptCompletion },
      ...closeBracketsKeymap,
      // Mod-Enter is left to the page, to run a query.
      ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
      ...searchKeymap,
      indentWithTab,
    ]),
    EditorView.domEventHandlers({
      beforeinput: ({ inputType }, view) =>
        inputType === "historyUndo" ? undo(view) : inputType === "historyRedo" && redo(view),
    }),
    EditorView.updateListener.of(({ state, transactions }) => {
      if (!transactions.some((one) => one.docChanged && !one.annotation(fromOutside))) return;
      const { value, onChange } = props();
      const mark = value.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
      const lineEnd = value.includes("\r\n") ? "\r\n" : "\n";
      onChange?.(mark + state.doc.sliceString(0, undefined, lineEnd));
    }),
  ];
}

/** As the editor holds a file's text. */
function plain(value: string): string {
  return value.slice(Number(value.startsWith(BYTE_ORDER_MARK))).replace(/\r\n?/g, "\n");
}

/** Changes only the stretch that differs, so that the cursor and the scroll stay. */
function follow(view: EditorView, value: string): void {
  const [old, next] = [view.state.doc.toString(), plain(value)];
  if (old === next) return;
  const { start: from, end: tail } = sameEnds(old, next);
  view.dispatch({
    changes: { from, to: old.length - tail, insert: next.slice(from, next.length - tail) },
    annotations: fromOutside.of(true),
  });
}
