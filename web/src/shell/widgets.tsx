// The small components that several pages share.
import { signal } from "@preact/signals";
import { X, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Loaded } from "./hooks";
import { href } from "./route";

const message = signal<{ text: string; bad: boolean } | null>(null);
let fading: number | undefined;

addEventListener("hashchange", () => message.value?.bad && (message.value = null));

export function say(text: string, bad = false): void {
  message.value = { text, bad };
  clearTimeout(fading);
  fading = window.setTimeout(() => (message.value = null), 4000 + 70 * text.length);
}

/** Hides the latest message, for when it may no longer be true. */
export function dismissMessage(): void {
  message.value = null;
}

/** Runs the work. If that fails, it shows the error and returns undefined. */
export async function attempt<T>(work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    say((error as Error).message, true);
  }
}

/** Whether work is under way, and a way to start some that does nothing meanwhile. */
export function useBusy(): [busy: boolean, start: (work: () => unknown) => Promise<void>] {
  const [busy, setBusy] = useState(false);
  async function start(work: () => unknown) {
    const working = !busy && work();
    if (!(working instanceof Promise)) return;
    setBusy(true);
    await attempt(() => working);
    setBusy(false);
  }
  return [busy, start];
}

export function Toast() {
  const said = message.value;
  return (
    <div class="toast" role="status">
      {said && (
        <div class={`notice row ${said.bad ? "bad" : ""}`}>
          <span class="grow">{said.text}</span>
          <IconButton icon={X} label="Dismiss" onClick={() => (message.value = null)} />
        </div>
      )}
    </div>
  );
}

export function IconButton(props: {
  icon: LucideIcon;
  label: string;
  keys?: string;
  pressed?: boolean;
  disabled?: boolean;
  /** Whether each click of a double click counts. */
  repeatable?: boolean;
  /** If it returns a promise, the button does nothing more until that is settled. */
  onClick(): unknown;
}) {
  const [busy, start] = useBusy();
  return (
    <button
      type="button"
      class="quiet icon"
      aria-label={props.label}
      title={props.keys ? `${props.label} (${props.keys})` : props.label}
      aria-pressed={props.pressed}
      disabled={props.disabled}
      aria-busy={busy}
      data-repeatable={props.repeatable}
      onClick={() => start(props.onClick)}
    >
      <props.icon />
    </button>
  );
}

/** A button for work that takes a while. It cannot be pressed twice meanwhile. */
export function Action(props: {
  work(): Promise<unknown>;
  busy?: string;
  class?: string;
  title?: string;
  children: ComponentChildren;
}) {
  const [busy, start] = useBusy();
  const act = () => start(async () => props.work());
  return (
    <button type="button" class={props.class} title={props.title} aria-busy={busy} onClick={act}>
      {(busy && props.busy) || props.children}
    </button>
  );
}

export function Tabs(props: { base: string[]; tabs: Record<string, string>; current: string }) {
  return (
    <nav class="tabs" aria-label="Views">
      {Object.entries(props.tabs).map(([tab, label]) => (
        <a key={tab} href={href(...props.base, tab)} aria-current={tab === props.current && "page"}>
          {label}
        </a>
      ))}
    </nav>
  );
}

export function Waiting({ on }: { on: Pick<Loaded<unknown>, "error"> }) {
  return on.error ? (
    <div class="empty" role="alert">
      <p class="notice bad">{on.error}</p>
      <a href={href("")}>Back to the scenarios</a>
    </div>
  ) : (
    <p class="empty late">Loading…</p>
  );
}

export function FileButton(props: {
  accept?: string;
  multiple?: boolean;
  onFiles(files: File[]): void;
  children: ComponentChildren;
}) {
  return (
    <label class="button file">
      {props.children}
      <input
        type="file"
        accept={props.accept}
        multiple={props.multiple}
        onChange={({ currentTarget: input }) => {
          if (input.files?.length) props.onFiles([...input.files]);
          input.value = "";
        }}
      />
    </label>
  );
}
