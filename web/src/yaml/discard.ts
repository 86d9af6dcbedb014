// Deletes entries, and leaves nothing that refers to them.
import type { Data, Edited, Path, Sources } from "../editable";
import { entries, isWithin, valueAt } from "./data";
import { removeAll, set } from "./edit";
import { isPartial } from "./implied";
import { defaultOf, mentionsIn, scriptFilesIn, type Mention } from "./mentions";
import { rootOf } from "./put";
import { lookUp } from "./references";
import { rewrite, type Replacement } from "./rewrite";
import { inline, isEntry } from "./style";
import { linesOf, listed, titleAt, titleOf, unreadScripts } from "./wording";

const MOST_VALUES_TOLD = 3;

/** Entries that are deleted too once they lose every key of a group. `|` joins a group's keys. */
const NEEDS: Record<string, string> = {
  "sensors|actuators.*": "room object door window wearer detects",
  "things.*": "at",
  "radios.*": "at|carrier|sensors",
  "drones.*": "route",
  "simulators.*": "in",
  "alerts.*": "when|at|topic",
  "expect.*": "when then always",
  "people.*.moves|drift": "to",
  "crowds.*.members.*.moves": "to",
  "nodes.*.models.*.input": "topic",
  "nodes.*.models.*.inputs.*": "topic",
  "mqtt.send": "topic",
  "until.crowded": "in",
  forecast: "patterns",
  "forecast.patterns.*": "crowded reading empty full",
  "forecast.patterns.*.crowded": "in",
  "forecast.patterns.*.countermeasure|all_clear": "topic",
  "fleet.*.*.sensors.*": "fuses",
};

/**
 * References to the entries go, and so does what cannot do without them, such as a bed's mat.
 *
 * Scripts are left as they are, and the notes name the lines that are to be changed. `contents` are
 * further paths that go, and that the notes tell of.
 */
export function discard(sources: Sources, paths: Path[], contents: Path[] = []): Edited {
  const data = rootOf(sources.text).value;
  const [asked, along] = [paths, contents].map((some) =>
    some.filter((path) => valueAt(data, path) !== undefined),
  );
  const deletion = new Deletion(data, mentionsIn(sources), asked, along);
  const names = listed(asked.map((path) => String(path.at(-1))));
  const notes = [...deletion.notes(names), ...asked.flatMap((at) => unreadScripts(sources, at))];
  return { ...sources, text: deletion.applied(sources.text), notes };
}

/** The scenario without a script file, which its people then no longer run. */
export function discardScript(sources: Sources, file: string): Edited {
  const uses = scriptFilesIn(sources.text)
    .filter(([name]) => name === file)
    .map(([, holder]): Mention => ({
      from: 0,
      to: holder.text.length,
      name: file,
      kinds: [],
      spell: String,
      holder,
      syntax: "name",
      meanings: [],
    }));
  const deletion = new Deletion(rootOf(sources.text).value, mentionsIn(sources), [], [], uses);
  return { ...sources, text: deletion.applied(sources.text), notes: deletion.notes(file) };
}

/** All that has to go from a scenario, or change in it, once some entries go. */
class Deletion {
  private readonly going = new Map<string, Path>();
  /** Of those, the entries that nobody asked to delete. */
  private readonly dependants: Path[] = [];
  /** The mentions of what goes. */
  private readonly lost = new Set<Mention>();
  private readonly newValues: [Path, Data][] = [];

  constructor(
    private readonly data: Data,
    mentions: Mention[],
    private readonly asked: Path[],
    contents: Path[],
    lostAlready: Mention[] = [],
  ) {
    asked.forEach((path) => this.add(path));
    contents.forEach((path) => this.addDependant(path));
    this.lose(lostAlready);
    for (let size = 0; size < this.going.size;) {
      size = this.going.size;
      this.lose(mentions.filter((mention) => !this.lost.has(mention) && this.isLost(mention)));
    }
  }

  applied(text: string): string {
    const cuts = this.staying.flatMap((mention) => this.cutFromList(mention) ?? []);
    text = rewrite({ text, scripts: {} }, cuts).text;
    text = this.newValues.reduce((all, [path, value]) => set(all, path, value), text);
    const outermost = [...this.going.values()].filter((path) => !this.isGoing(path.slice(0, -1)));
    return removeAll(text, outermost);
  }

  notes(names: string): string[] {
    const dependants = new Set(this.dependants.map(idOf));
    const deleted = this.dependants.filter((path) => !leadsInto(path.slice(0, -1), dependants));
    const whole = new Set([...this.asked, ...deleted].map(idOf));
    const lost = [...this.lost].filter(({ holder }) => !leadsInto(holder.path, whole));
    const isLeft = ({ syntax }: Mention) => syntax === "script" || syntax === "words";
    const filled = new Set(this.newValues.map(([path]) => idOf(path)));
    const isFilled = ({ holder }: Mention) => filled.has(idOf(holder.path));
    const changed = lost.filter((mention) => !isLeft(mention) && !isFilled(mention));
    const left = lost.filter(isLeft);
    return [
      deleted.length && `Deleted with ${names}: ${listed(deleted.map(titleAt))}.`,
      changed.length && `Taken out of ${listed(changed.map(({ holder }) => titleOf(holder)))}.`,
      ...this.newValues
        .slice(0, MOST_VALUES_TOLD)
        .map(([path, value]) => `${titleAt(path)} now has ${inline(value, "flow")}.`),
      left.length && `Still named in ${listed(linesOf(left))}. Change that under Text.`,
    ].filter((note) => typeof note === "string");
  }

  private get staying(): Mention[] {
    return [...this.lost].filter(({ holder }) => !this.isGoing(holder.path));
  }

  private isGoing(path: Path): boolean {
    return leadsInto(path, this.going);
  }

  private isLost({ meanings, syntax, name, holder }: Mention): boolean {
    if (!meanings.length || this.isGoing(holder.use)) return false;
    if (syntax === "parameter") return this.isGoing(defaultOf(this.data, name));
    return meanings.every((meaning) => meaning.some(({ entry }) => this.isGoing(entry)));
  }

  private lose(mentions: Mention[]): void {
    mentions.forEach((mention) => this.lost.add(mention));
    mentions.forEach((mention) => this.follow(mention));
  }

  private follow(mention: Mention): void {
    const { syntax, holder, name } = mention;
    const { path, use } = holder;
    if (syntax === "sql") {
      if (!this.cutFromList(mention)) this.addDependant(use.slice(0, 2));
    } else if (syntax === "parameter") {
      const byUser = this.asked.some((entry) => isWithin(["parameters", name], entry));
      const value = byUser ? valueAt(this.data, defaultOf(this.data, name)) : undefined;
      if (value === undefined || value === null) this.add(path);
      else this.newValues.push([path, value]);
    } else if (syntax === "name" || syntax === "topic") {
      const choice = path[0] === "parameters" && path.at(-1) === "default" && this.choiceFor(path);
      // An activity that changes one of another routine can stay if it is complete in itself.
      const complete = holder.isKey && path[0] === "routines" && !isPartial(this.data, path);
      if (choice) this.newValues.push([path, choice]);
      else if (complete) this.lost.delete(mention);
      else this.add(path);
    }
  }

  /** The first of a parameter's choices that stays. */
  private choiceFor([section, name]: Path): Data | undefined {
    const choices = [section, name, "choices"];
    const lost = new Set([...this.lost].map(({ holder }) => idOf(holder.path)));
    return entries(valueAt(this.data, choices)).find(
      ([n]) => !lost.has(idOf([...choices, n])),
    )?.[1];
  }

  /** Takes a name out of a list in SQL, with a comma. Undefined unless some other name stays. */
  private cutFromList({ holder, from, to, list }: Mention): Replacement | undefined {
    if (!list) return undefined;
    const gone = [...this.lost].filter((other) => other.holder === holder).map(({ from }) => from);
    const last = list.findLast(([start]) => !gone.includes(start));
    const n = list.findIndex(([start]) => start === from);
    if (!last) return undefined;
    return from < last[0]
      ? { holder, from, to: list[n + 1][0], put: "" }
      : { holder, from: list[n - 1][1], to, put: "" };
  }

  private addDependant(path: Path): void {
    if (!this.isGoing(path)) this.dependants.push(path);
    this.add(path);
  }

  private add(path: Path): void {
    if (this.isGoing(path)) return;
    this.going.set(idOf(path), path);
    const [above, key] = [path.slice(0, -1), String(path.at(-1))];
    const lacks = (key: string | number) =>
      this.going.has(idOf([...above, key])) || valueAt(this.data, [...above, key]) === undefined;
    const groups = (lookUp(NEEDS, above) ?? "").split(" ").map((group) => group.split("|"));
    if (groups.some((group) => group.includes(key) && group.every(lacks))) this.addDependant(above);
    else if (key === "to" && valueAt(this.data, [...above, "movement"]) === "go")
      this.add([...above, "movement"]);
    else if (above.length && !isEntry(above)) {
      if (entries(valueAt(this.data, above)).every(([key]) => lacks(key))) this.add(above);
    }
  }
}

function leadsInto(path: Path, ids: { has(id: string): boolean }): boolean {
  return path.some((_, n) => ids.has(idOf(path.slice(0, n + 1))));
}

function idOf(path: Path): string {
  return JSON.stringify(path.map(String));
}
