// What the canvas and the forms need of the scenario that they edit.
import type { ErrorResponse } from "./api";

export type Data = string | number | boolean | null | Data[] | Mapping;
export type Mapping = { [key: string]: Data };
export type Path = readonly (string | number)[];

export type Problem = Omit<ErrorResponse["problems"][number], "fields">;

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
  /** The problems of the scenario file. */
  problems: Problem[];
  /** Edits the text, as one step of undo. The result is then saved and checked. */
  change(edit: (text: string) => string): void;
  /** Copies a file into the scenario's folder, and gives its name there. */
  addFile?(file: File): Promise<string>;
  /** Renames an entry and all references to it, in one step. Throws an error if it cannot. */
  rename(path: Path, name: string): void;
  /**
   * Deletes entries and all references to them, in one step, and tells the user what else went.
   *
   * A room goes with what stands in it, unless it `keepsContents`.
   */
  discard(paths: Path[], keepsContents?: boolean): void;
}
