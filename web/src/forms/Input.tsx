// A text box that submits its value on Enter, on leaving, and when typing pauses.
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Data } from "../editable";
import { summary } from "./wording";

const PAUSE_MS = 600;

interface Props {
  value: Data | undefined;
  read(text: string): Data;
  /** Undefined if the box was cleared. */
  onCommit(value: Data | undefined): void;
  /** Called only while it has the focus, since a page of boxes could each list every name. */
  suggest?(): string[];
  multiline?: boolean;
  id?: string;
  placeholder?: string;
  "aria-label"?: string;
  "aria-describedby"?: string;
}

export function Input({ value, read, onCommit, suggest, multiline, ...rest }: Props) {
  const list = useId();
  const [draft, setDraft] = useState<string | null>(null);
  const [focused, setFocused] = useState(false);
  const waiting = useRef<{ timer?: number; commit(): void } | null>(null);

  function flush() {
    const due = waiting.current;
    waiting.current = null;
    clearTimeout(due?.timer);
    due?.commit();
  }
  function finish() {
    flush();
    setDraft(null);
  }
  function type(text: string) {
    clearTimeout(waiting.current?.timer);
    setDraft(text);
    // An empty box is not submitted on a pause, or its row could vanish while the user types.
    waiting.current = text.trim()
      ? { commit: () => onCommit(read(text)), timer: window.setTimeout(flush, PAUSE_MS) }
      : { commit: () => onCommit(undefined) };
  }

  useLayoutEffect(() => {
    if (!waiting.current && draft !== null && read(draft) !== value) setDraft(null);
  }, [value]);
  useLayoutEffect(() => {
    addEventListener("pagehide", flush);
    return () => {
      removeEventListener("pagehide", flush);
      flush();
    };
  }, []);

  const text = draft ?? (typeof value === "string" ? value : summary(value));
  const shared = {
    ...rest,
    value: text,
    spellcheck: false,
    onInput: (event: { currentTarget: { value: string } }) => type(event.currentTarget.value),
    onFocus: () => setFocused(true),
    onBlur: () => (setFocused(false), finish()),
  };
  if (multiline) return <textarea {...shared} rows={Math.min(18, text.split("\n").length + 1)} />;
  return (
    <>
      <input
        {...shared}
        type="text"
        list={list}
        autocomplete="off"
        class={text.startsWith("$") ? "form-parameter" : undefined}
        onKeyDown={(event) => event.key === "Enter" && finish()}
      />
      <datalist id={list}>
        {focused && suggest?.().map((word) => <option key={word} value={word} />)}
      </datalist>
    </>
  );
}
