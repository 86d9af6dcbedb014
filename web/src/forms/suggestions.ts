// The words worth offering for a value: names in this file, and the schema's usual values.
import type { Mapping, Path } from "../editable";
import { entries } from "../yaml/data";
import { namesFor } from "../yaml/references";
import { choicesOf, shapesOf, type Schema } from "./schema";

export function suggestions(schema: Schema, data: Mapping, node: Schema, path: Path): string[] {
  const shapes = shapesOf(schema, node);
  const names = namesFor(data, path).filter(({ entry }) => entry.some((key, n) => key !== path[n]));
  const words = [
    ...choicesOf(shapes),
    ...names.map(({ name }) => name),
    ...[node, ...shapes].flatMap((one) => one.examples ?? []),
    ...(path.join() === "timezone" ? Intl.supportedValuesOf("timeZone") : []),
  ];
  return [...new Set(words.filter((word) => typeof word !== "object").map(String))];
}

export function parametersOf(data: Mapping): string[] {
  return entries(data.parameters).map(([name]) => `$${name}`);
}
