// What the canvas and the forms need of the scenario that they edit.

export type Data = string | number | boolean | null | Data[] | Mapping;
export type Mapping = { [key: string]: Data };
export type Path = readonly (string | number)[];

export interface Problem {
  file: string;
  line: number | null;
  column: number | null;
  message: string;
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
}
