// Fetching for components, and keys that work on a whole page.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

export interface Loaded<T> {
  value?: T;
  error?: string;
  reload(): void;
}

/** The last value stays while the next loads. With `everyMs`, it is asked for again and again. */
export function useLoad<T>(load: () => Promise<T>, inputs: unknown[], everyMs = 0): Loaded<T> {
  const [state, setState] = useState<{ value?: T; error?: string }>({});
  const [round, setRound] = useState(0);
  const latest = useLatest(load);
  useEffect(() => {
    let wanted = true;
    let timer: number | undefined;
    async function ask() {
      try {
        const value = await latest.current();
        if (wanted) setState({ value });
      } catch (error) {
        if (wanted) setState((old) => ({ ...old, error: (error as Error).message }));
      }
      if (wanted && everyMs) timer = window.setTimeout(ask, everyMs);
    }
    void ask();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [...inputs, everyMs, round]);
  return { ...state, reload: () => setRound((n) => n + 1) };
}

export function useLatest<T>(value: T): { current: T } {
  const box = useRef(value);
  box.current = value;
  return box;
}

/** The value, but changing at most once in so many milliseconds. */
export function useThrottled<T>(value: T, ms: number): T {
  const [shown, setShown] = useState(() => value);
  const [latest, changed] = [useLatest(value), useRef(0)];
  const behind = shown !== value;
  useEffect(() => {
    if (!behind) return;
    const timer = setTimeout(
      () => {
        changed.current = performance.now();
        setShown(() => latest.current);
      },
      changed.current + ms - performance.now(),
    );
    return () => clearTimeout(timer);
  }, [behind, shown]);
  return shown;
}

/** Handles keys on the whole page. `act` returns whether it used the key. */
export function useKeys(act: (event: KeyboardEvent) => boolean | void): void {
  const latest = useLatest(act);
  useEffect(() => {
    function listener(event: KeyboardEvent) {
      if (!event.defaultPrevented && latest.current(event)) event.preventDefault();
    }
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}

export function isTyping(event: Event): boolean {
  const fields = "input:not([type=range], [type=checkbox]), textarea, select, [contenteditable]";
  return event.target instanceof Element && event.target.closest(fields) !== null;
}

/** Calls `draw` for each frame of the screen. */
export function useAnimation(draw: (now: number) => void): void {
  const latest = useLatest(draw);
  // It must end as its canvas goes, and not a frame later.
  useLayoutEffect(() => {
    let request = requestAnimationFrame(function tick(now) {
      request = requestAnimationFrame(tick);
      latest.current(now);
    });
    return () => cancelAnimationFrame(request);
  }, []);
}
