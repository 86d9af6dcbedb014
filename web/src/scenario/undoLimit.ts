// Keeps a history of undo or redo within a size, and still able to go all the way.
import type { Changes } from "./syncedFiles";

/** Each step has the texts of the files that it changes, and the next to be taken comes last. */
export function withinSize(steps: Changes[], characters: number) {
  let first = steps.length;
  while (first > 0 && characters >= 0)
    characters -= Object.values(steps[--first]).reduce((sum, text) => sum + (text?.length ?? 0), 0);
  if (first === 0) return steps;
  // Steps that do not fit are merged into one, which keeps each file's most distant text.
  const merged = steps.slice(0, first + 1).reduceRight((all, step) => ({ ...all, ...step }));
  return [merged, ...steps.slice(first + 1)];
}
