// Notices when someone else's version of a file takes back what was saved in this tab.
import { signal } from "@preact/signals";
import { linesOnlyIn } from "./lines";

export interface Notice {
  file: string;
  /** The version that was replaced. */
  text: string;
  /** The version that replaced it; null if the file was deleted. */
  by: string | null;
  /** The lines that were written here and are gone; none if a deleted line is back. */
  lost: string[];
}

type Own = Record<string, { added: string[]; removed: string[] }>;
export type KeptNotices = { own: Own; notices: Notice[] };

const MOST_LINES = 1000;

/** The lines that this tab has saved or deleted, and the notices of those that were replaced. */
export class ReplacedEdits {
  readonly notices = signal<Notice[]>([]);
  private own: Own = {};

  get kept(): KeptNotices {
    return { own: this.own, notices: this.notices.value };
  }

  set kept({ own, notices }: KeptNotices) {
    [this.own, this.notices.value] = [own, notices];
  }

  saved(file: string, before: string, after: string): void {
    const { added = [], removed = [] } = this.own[file] ?? {};
    const [come, gone] = [only(after, before), only(before, after)];
    // What was typed here and then changed again was never anyone else's line.
    const others = [...gone].filter((line) => !added.includes(line));
    this.own[file] = {
      added: [...added.filter((line) => !gone.has(line)), ...come].slice(-MOST_LINES),
      removed: [...removed.filter((line) => !come.has(line)), ...others].slice(-MOST_LINES),
    };
  }

  /** Says whether that gave a notice. `after` is null for a file that was deleted. */
  changedElsewhere(file: string, before: string, after: string | null): boolean {
    const { added = [], removed = [] } = this.own[file] ?? {};
    const [come, gone] = [only(after ?? "", before), only(before, after ?? "")];
    const lost = added.filter((line) => gone.has(line));
    if (after !== null && !lost.length && !removed.some((line) => come.has(line))) return false;
    this.own[file] = {
      added: added.filter((line) => !gone.has(line)),
      removed: removed.filter((line) => !come.has(line)),
    };
    this.dismiss(file);
    const notice = { file, text: before, by: after, lost };
    this.notices.value = [...this.notices.value, notice];
    return true;
  }

  dismiss(file: string): void {
    this.notices.value = this.notices.value.filter((notice) => notice.file !== file);
  }
}

function only(text: string, other: string): Set<string> {
  return new Set(linesOnlyIn(text, other).map((line) => line.text));
}
