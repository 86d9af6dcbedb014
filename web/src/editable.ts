// What the canvas and the forms need of the scenario that they edit.
import type { Refusal } from "./api";

export type Data = string | number | boolean | null | Data[] | Mapping;
export type Mapping = { [key: string]: Data };
export type Path = readonly (string | number)[];

export type Problem = Omit<Refusal["problems"][number], "fields">;

/** A scenario's text, and by their file names the scripts that belong to it. */
export interface Sources {
  text: string;
  scripts: Record<string, string>;
}

export interface Edited extends Sources {
  /** What the user should know of the edit, in sentences. */
  notes: string[];
}

export interface Renaming {
  path: Path;
  name: string;
}

export interface Editable {
  /** The scenario file. */
  text: string;
  /** Its values as written: `$name` is not filled in. */
  data: Mapping;
  /** Those of this file. */
  problems: Problem[];
  /** One step of undo. It is saved and checked by itself. */
  change(edit: (text: string) => string): void;
  /** With all that refers to the entry, in one step. Throws an error that says why it cannot. */
  rename(path: Path, name: string): void;
  /**
   * With all that refers to the entries, in one step. It tells the user what else went.
   *
   * A room goes with what stands in it, unless it `keepsContents`.
   */
  discard(paths: Path[], keepsContents?: boolean): void;
}
