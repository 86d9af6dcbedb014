// Copying an item of a plan with what belongs to it, and pasting it.
import type { Point } from "../api";
import type { Mapping, Path, Renaming } from "../editable";
import { isAt, isWithin, valueAt } from "../yaml/data";
import { discard } from "../yaml/discard";
import { remove, set } from "../yaml/edit";
import { mentionsIn, type Mention } from "../yaml/mentions";
import { rootOf } from "../yaml/put";
import { rename } from "../yaml/rename";
import { restore } from "../yaml/restore";
import { rewrite } from "../yaml/rewrite";
import { contentsOf, hasCoordinates, withFixtures } from "./contents";
import { freeOffset, type Search } from "./freePlaces";
import {
  filledIn,
  hostKeys,
  keyAt,
  keyOf,
  numbers,
  partsOf,
  pathOf,
  titleOf,
  type Item,
} from "./items";
import { covers, WAYS } from "./placing";
import { applied, shifted, type Changes } from "./reshaping";

/** An item that was copied or cut, as the scenario was then. */
export interface Copied {
  /** The item, and then what belongs to it. */
  members: Item[];
  items: Item[];
  text: string;
  /** The text that cutting it left. */
  cutTo?: string;
}

/** The floor that is pasted on, with what is selected there. */
export interface Target extends Omit<Search, "stoodThere"> {
  chosen: Item | undefined;
}

/** A room that is cut takes its people along, but a copy of it has none. */
export function copy(item: Item, items: Item[], text: string, cutting: boolean): Copied {
  const contents = contentsOf(item, items).filter(({ section }) => cutting || section !== "people");
  return { members: withFixtures([item, ...contents], items, mentionsOf(text)), items, text };
}

/** With the names that have been given since, but for those that were undone or are its own. */
export function withLaterNames(copied: Copied, renames: Renaming[], text: string): Copied {
  const now = rootOf(text).value;
  const holds = ({ path, name }: Renaming, n: number): boolean =>
    valueAt(now, path.with(-1, name)) !== undefined ||
    renames.some((later, m) => m > n && isAt(later.path, path.with(-1, name)) && holds(later, m));

  for (const { path, name } of renames.filter(holds)) {
    if (copied.members.some((member) => isAt(pathOf(member), path))) continue;
    const inText = (text: string) => rename({ text, scripts: {} }, path, name, NO_WORDS).text;
    try {
      const [text, cutTo] = [inText(copied.text), copied.cutTo && inText(copied.cutTo)];
      const data = rootOf(text).value as Mapping;
      const anew = (old: Item): Item => {
        const item = isAt(pathOf(old), path) ? { ...old, name } : old;
        return { ...item, entry: filledIn(valueAt(data, pathOf(item)) ?? {}, data) as Mapping };
      };
      copied = { text, cutTo, members: copied.members.map(anew), items: copied.items.map(anew) };
    } catch {
      // Then the name meant something else, so what referred to the entry is dropped.
    }
  }
  return copied;
}

/**
 * The new text, and the key of the pasted item. Throws an error for the user if it has no place.
 *
 * What was cut comes back under its own names, and with all that referred to it.
 */
export function paste(copied: Copied, text: string, target: Target): { text: string; key: string } {
  const identity = (item: Item) => (isNamed(item) ? keyOf(item) : placeOf(item));
  const present = new Set(target.items.map(identity));
  const returns =
    copied.cutTo !== undefined && !copied.members.map(identity).some((it) => present.has(it));
  const changes = placesOf(copied, returns, target);
  const members = renamed(copied.members, returns, target.items);
  const source = rootOf(withNames(copied, members)).value;

  const untouched = returns && text === copied.cutTo;
  if (untouched) text = copied.text;
  else {
    const cut = returns && copied.members.map(pathOf).filter((path) => path[1] === "walls");
    if (cut) text = restore(cut.toReversed().reduce(remove, copied.text), copied.cutTo!, text);
    copied.members.forEach((old, n) => {
      text = set(text, pathOf(members[n]), valueAt(source, pathOf(old)) ?? {});
    });
  }
  const pasted = untouched ? copied.members : members;
  text = pasted.reduce((so, member, n) => applied(so, member, changes[n]), text);
  const displaced = Object.keys(changes[0]).length > 0;
  if (displaced && pasted[0].section === "rooms") text = closedOff(text, pasted[0]);
  if (!returns) text = withoutRadioShares(text, pasted);
  return { text: withoutLostNames(text, copied.text), key: keyOf(pasted[0]) };
}

const NO_WORDS = { words: {}, macros: [] };

const isNamed = ({ section }: Item) => section !== "walls";

/** This uses only the file, since the server's marks may be missing or out of date. */
const placeOf = ({ section, entry = {} }: Item) =>
  JSON.stringify([
    section,
    ...[...WAYS, "from", "to", "floors", "carrier"].map((key) => entry[key]),
  ]);

const mentionsOf = (text: string): Mention[] => mentionsIn({ text, scripts: {} });

/** For each member, the keys that put it in its new place. */
function placesOf({ members, items }: Copied, returns: boolean, target: Target): Changes[] {
  const [item] = members;
  // A copy of someone who starts on a bed gets a spot of its own.
  const getsSpot = !returns && item.at && ["people", "radios", "things"].includes(item.section);
  if (!hasCoordinates(item) && !getsSpot)
    return members.map((member) => (member === item ? rehosted(item, items, target) : {}));

  const isHome = returns && item.floor === target.floor;
  const stood = new Set(isHome ? items.map(placeOf) : []);
  for (const member of members) stood.delete(placeOf(member));
  // Someone who lay on a bed that is cut is still drawn there, until the server has answered.
  const stoodThere = (it: Item) => stood.has(placeOf(it)) || (isHome && !hasCoordinates(it));
  const free = freeOffset(item, members, { ...target, stoodThere });
  const by = free ?? (isHome ? ([0, 0] as Point) : undefined);
  if (!by) throw new Error(`There is no free place for ${titleOf(item)} on this floor.`);
  const storeys = target.floor - item.floor;
  if (!by[0] && !by[1] && !storeys) return members.map(() => ({}));

  const floor = target.floor || undefined;
  return members.map((member) => {
    const { section, entry = {} } = member;
    if (member !== item && !hasCoordinates(member)) return { floor: undefined };
    const place = shifted(
      hasCoordinates(member) ? member : { ...member, entry: { at: member.at } },
      by,
      target.tile,
    );
    if (!hasCoordinates(member)) return { ...place, floor };
    if (!storeys) return place;
    const floors = (numbers<Point>(entry.floors, 2) ?? [0, 1]).map((each) => each + storeys);
    return section === "stairs" ? { ...place, floors } : { ...place, floor };
  });
}

/** An attached item goes on the selection; else on its old host; else on whatever is there. */
function rehosted(item: Item, then: Item[], { items, floor, chosen }: Target): Changes {
  const key = hostKeys(item).find((key) => then.some((other) => keyOf(other) === key));
  if (!key) return {};
  const { section } = partsOf(key);
  const hosts = items.filter((other) => other.section === section && other.floor === floor);
  const was = then.find((other) => keyOf(other) === key)!.at;
  const host =
    hosts.find((each) => chosen && keyOf(each) === keyOf(chosen)) ??
    hosts.find((each) => keyOf(each) === key) ??
    hosts.find((each) => was && covers(each, was));
  const way = section.slice(0, -1);
  if (!host) throw new Error(`Select the ${way} that ${item.name} belongs to, and paste again.`);
  if (keyOf(host) === key) return {};
  return { [way in item.entry! ? way : "at"]: host.name, floor: undefined };
}

/** Each under the name that it gets. A wall's is its place in the list. */
function renamed(members: Item[], returns: boolean, items: Item[]): Item[] {
  const taken = new Set(items.filter(isNamed).map(({ name }) => name));
  let walls = items.length - items.filter(isNamed).length;
  return members.map((member) => {
    if (!isNamed(member)) return { ...member, name: String(walls++) };
    const keeps = returns || !taken.has(member.name);
    const name = keeps ? member.name : nextName(member, taken);
    taken.add(name);
    return { ...member, name };
  });
}

/** `bed2` after `bed`. But a group's members are numbered, so its copy gets a word. */
function nextName({ name, entry = {} }: Item, taken: Set<string>): string {
  const isGroup = entry.count !== undefined || entry.carrier !== undefined;
  const numbered = (_: string, digits = "1") =>
    String(Number(digits) + 1).padStart(digits.length, "0");
  while (taken.has(name)) name = isGroup ? `${name}_copy` : name.replace(/(\d{1,9})?$/, numbered);
  return name;
}

/** The copied text, in which the members refer to each other by their new names. */
function withNames({ members, text }: Copied, named: Item[]): string {
  const names = new Map(members.map((member, n) => [keyOf(member), named[n].name]));
  const replacements = mentionsOf(text).flatMap((mention) => {
    const part = names.has(keyAt(mention.holder.path)) && mention.meanings[0]?.[0];
    const name = part && names.get(keyAt(part.entry));
    if (!part || !name || name === part.entry.at(-1)) return [];
    const put = mention.spell(
      mention.name.slice(0, part.from) + name + mention.name.slice(part.to),
    );
    return [{ ...mention, put }];
  });
  return rewrite({ text, scripts: {} }, replacements).text;
}

/** A room in another place has other neighbours, so it is open to none of the old ones. */
function closedOff(text: string, room: Item): string {
  const openings = mentionsOf(text).filter(
    ({ holder, name }) => holder.use[3] === "open_to" && name === room.name,
  );
  const paths = [
    ...openings.map(({ holder }) => holder.use).reverse(),
    [...pathOf(room), "open_to"],
  ];
  return paths.reduce(remove, text);
}

/** A sensor or a node has one radio, so a copy of that radio serves only copies. */
function withoutRadioShares(text: string, copies: Item[]): string {
  const sensors = copies.filter(({ section }) => section === "sensors").map(({ name }) => name);
  for (const radio of copies.filter(({ section }) => section === "radios")) {
    const entry = (valueAt(rootOf(text).value, pathOf(radio)) ?? {}) as Mapping;
    const own = [entry.sensors ?? []].flat().filter((name) => sensors.includes(String(name)));
    if (entry.sensors && !own.length && !entry.at && !entry.carrier)
      throw new Error("This radio is at its sensors, and a sensor can have only one radio.");
    const kept = own.length ? { sensors: own } : { sensors: undefined, resend: undefined };
    text = applied(text, { ...radio, entry }, { ...kept, node: undefined });
  }
  return text;
}

/** Removes the pasted item's references to entries that were deleted after it was copied. */
function withoutLostNames(text: string, then: string): string {
  const [before, data] = [rootOf(then).value, rootOf(text).value];
  const unknown = new Set(
    mentionsOf(text).flatMap(({ meanings, name }) => (meanings.length ? [] : [name])),
  );
  if (!unknown.size) return text;
  const meant = mentionsOf(then).flatMap(
    ({ meanings, name }) => (unknown.has(name) && meanings[0]) || [],
  );
  const lost: Path[] = meant
    .map(({ entry }) => entry)
    .filter((path) => valueAt(data, path) === undefined);
  const outermost = lost.filter(
    (path, n) => lost.findIndex((other) => isWithin(path, other)) === n,
  );
  const whole = outermost.reduce((so, path) => set(so, path, valueAt(before, path)!), text);
  return discard({ text: whole, scripts: {} }, outermost).text;
}
