// What an entry takes from its name, and so has to be written out when a name changes.
import type { Data, Path } from "../editable";
import { entries, fits, valueAt } from "./data";

/** The words that the simulator knows. They are in the schema, as `x-ail`. */
export interface Vocabulary {
  /** The kind of object that each word stands for. */
  words: Record<string, string>;
  macros: string[];
}

/** A key to set before the renaming, and the sentence that tells the user of it. */
export interface Implied {
  path: Path;
  value: string | string[];
  note: string;
}

/** What a new entry is called until it is given a name, which may then say what it is. */
const UNNAMED = /^(object|sensor|activity)\d*$/;

export function impliedBy(data: Data, path: Path, name: string, known: Vocabulary): Implied[] {
  const old = String(path.at(-1));
  const people = entries(valueAt(data, ["people"])).map(([person]) => String(person));
  const ownersOf = (object: string | number) =>
    people.filter((person) => wordsIn(`${object}`).includes(person.toLowerCase()));
  const written = (owners: string[]) => (owners.length > 1 ? owners : owners[0]);
  const found: Implied[] = [];
  function keep(entry: Path, key: string, value: Implied["value"], note: string) {
    if (!valueAt(data, [...entry, key])) found.push({ path: [...entry, key], value, note });
  }

  if (fits(path, "people.*")) {
    for (const [object] of entries(valueAt(data, ["plan", "objects"])))
      if (ownersOf(object).includes(old) && !wordsIn(`${object}`).includes(name.toLowerCase()))
        keep(
          ["plan", "objects", object],
          "owner",
          written(ownersOf(object)),
          `${object} now has the owner ${name}.`,
        );
    return found;
  }
  if (UNNAMED.test(old)) return [];
  if (fits(path, "plan.objects.*")) {
    const [kind, owners] = [kindOf(old, known), ownersOf(old)];
    if (kind !== kindOf(name, known))
      keep(path, "kind", kind ?? "other", `Its kind is still “${kind ?? "other"}”.`);
    if (owners.length && String(owners) !== String(ownersOf(name)))
      keep(path, "owner", written(owners), `Its owner is still ${owners.join(" and ")}.`);
  } else if (
    (fits(path, "routines.*.activities.*") || fits(path, "together.*")) &&
    !known.macros.includes(name) &&
    !isPartial(data, path)
  )
    keep(path, "do", old, `It still runs the macro ${old}.`);
  else if (fits(path, "fleet.*.*.sensors.*"))
    keep(path, "property", old, `It still observes ${old}.`);
  return found;
}

/** An activity that only changes one of another routine. Its name says which. */
export function isPartial(data: Data, activity: Path): boolean {
  const has = (key: string) => valueAt(data, [...activity, key]) !== undefined;
  const complete = (has("start") || has("weight")) && (has("lasts") || has("until"));
  return !complete && valueAt(data, [...activity.slice(0, 2), "like"]) !== undefined;
}

/** As the simulator finds it: the last word or pair of words that is a known kind. */
function kindOf(name: string, { words }: Vocabulary): string | undefined {
  const said = wordsIn(name).flatMap((word, n, all) => [word, (all[n - 1] ?? "") + word]);
  return words[said.findLast((word) => Object.hasOwn(words, word)) ?? ""];
}

function wordsIn(name: string): string[] {
  return name.toLowerCase().match(/[\p{L}\p{Nl}\p{No}]+/gu) ?? [];
}
