// The pages of the forms, which the scenario's layers declare in its schema.
import type { Path } from "../editable";
import { fits } from "../yaml/data";
import type { Schema, Section } from "./schema";

export function sectionsOf(schema: Schema): Section[] {
  return schema["x-pages"] ?? [];
}

/** The page that shows a path. What no other page has, such as a new key, is on the first. */
export function sectionOf(schema: Schema, path: Path): Section {
  const holds = ({ path: at, only }: Section) =>
    (only ?? [""]).some((key) => {
      const pattern = [...at, key].filter(Boolean);
      return pattern.length && fits(path.slice(0, pattern.length), pattern.join("."));
    });
  return sectionsOf(schema).findLast(holds) ?? sectionsOf(schema)[0];
}

/** Whether it is the page of a fleet's sensors, which are listed under each of their owners. */
export function isFleetSensors({ path }: Section): boolean {
  return path.join(".") === "fleet.*.*.sensors";
}
