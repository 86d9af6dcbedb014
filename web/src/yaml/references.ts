// Which values and keys of a scenario are the names of its other entries, and of which.
import type { Data, Path } from "../editable";
import { entries, fits, isMapping, valueAt } from "./data";

/**
 * Where the entries of a kind are, as a path with these wildcards. A word after it is a suffix.
 *
 * `*` is a key that is part of the name; `=` the same key as in the path that refers to it; `^` a
 * routine that the referring one is `like`; `~` the only routine that fits; `+` starts a further path.
 */
export type Kind = string;

export const ROOM = "plan.rooms.*";
export const OBJECT = "plan.objects.*";
export const DOOR = "plan.doors.*";
export const WINDOW = "plan.windows.*";
export const SENSOR = "sensors.*";
export const PERSON = "people.*";
export const THING = "things.*";
export const ALERT = "alerts.*";
export const NODE = "nodes.*";
export const MODEL = "nodes.*.models.*";
export const ACTIVITY = "routines.~.activities.*";
export const RADIOS = ["radios.*", `radios.*.+.${SENSOR}`];
export const PLACES = [ROOM, OBJECT, DOOR, WINDOW, SENSOR];
export const WORKED = ["actuators.*", OBJECT, `${ROOM} _light`];
export const CARRIERS = [PERSON, "crowds.*", THING, "drones.*"];
export const FLEET = ["things", "subspaces", "spaces", "zones"].map((level) => `fleet.${level}.*`);
export const FLEET_SENSORS = FLEET.map((owner) => `${owner}.sensors.*`);
const AREAS = [...PLACES, ...RADIOS];
const INPUTS = ["nodes.=.models.*", SENSOR];

/** The paths have no list positions. A last part of `?` stands for the keys of a mapping. */
export const REFERENCES: Record<string, Kind[]> = {
  "plan.rooms.*.open_to": [ROOM],
  "plan.objects.*.owner": [PERSON],
  "climate.rooms.?": [ROOM],
  "sensors|actuators.*.room": [ROOM],
  "sensors|actuators.*.window": [WINDOW],
  "sensors.*.object": [OBJECT, "actuators.*", `${ROOM} _light`],
  "sensors.*.door": [DOOR],
  "sensors.*.wearer": [PERSON],
  "sensors.*.detects": [ACTIVITY],
  "people|things|radios.*.at": PLACES,
  "people.*.moves.to": PLACES,
  "people.*.routine": ["routines.*"],
  "people.*.drift.to": ["routines.*"],
  "people.*.members.?": [PERSON],
  "people.*.members.*.moves.to": PLACES,
  "together.*.who": [PERSON],
  "together.*.before|during|after|missed.by": [PERSON],
  "routines.*.activities.*.after": ["routines.=.activities.*", "routines.^.activities.*"],
  "routines.*.like": ["routines.*"],
  "routines.*.without": ["routines.^.activities.*"],
  "routines.*.activities.?": ["routines.^.activities.*"],
  "crowds|simulators.*.in": AREAS,
  "crowds.*.to": AREAS,
  "crowds.*.on.*.to": AREAS,
  "crowds.*.on.?": [ALERT],
  "crowds.*.members.?": ["crowds.*"],
  "crowds.*.members.*.moves.to": PLACES,
  "nodes.*.models.*.input": INPUTS,
  "nodes.*.models.*.inputs.*": INPUTS,
  "nodes.*.models.*.works": WORKED,
  "mqtt.outside": [NODE],
  "mqtt.friendly_names.?": [SENSOR, ...WORKED],
  "radios.*.carrier": CARRIERS,
  "radios.*.node": [NODE],
  "radios|simulators.*.sensors": [SENSOR],
  "drones.*.route": AREAS,
  "alerts.*.to": RADIOS,
  "alerts.*.when.?": [SENSOR],
  "expect.*.when|then|always.?": [SENSOR, MODEL, ...WORKED],
  "until.empty": AREAS,
  "until.crowded.in": AREAS,
  "until.reading.?": [SENSOR],
  "until.event": [ALERT, ACTIVITY],
  "forecast.patterns.*.crowded.in": AREAS,
  "forecast.patterns.*.reading.?": [SENSOR],
  "forecast.patterns.*.empty|full": ["fleet.subspaces.*"],
  "fleet.spaces.*.in": ["fleet.zones.*"],
  "fleet.subspaces.*.in": ["fleet.spaces.*"],
  "fleet.subspaces.*.stops": ["fleet.subspaces.*"],
  "fleet.things.*.in|via": ["fleet.subspaces.*", "fleet.spaces.*"],
  "fleet.things.*.through": ["fleet.things.*"],
  "fleet.*.*.sensors.*.fuses": ["fleet.=.=.sensors.*", ...FLEET_SENSORS],
};

/** One key of the file within a name: `t1.pid` has two. */
export interface NamePart {
  entry: Path;
  from: number;
  to: number;
}
export type Meaning = NamePart[];

const LONGEST_NAME = 700;

/** The value that a table gives for the first of its patterns that a path fits. */
export function lookUp<T>(table: Record<string, T>, path: Path): T | undefined {
  const keys = path.filter((key) => typeof key === "string");
  return table[Object.keys(table).find((pattern) => fits(keys, pattern)) ?? ""];
}

/** What the value at `path` may name; or with `?` at its end, what a key there may. */
export function namesFor(data: Data, path: Path): { name: string; entry: Path }[] {
  const simple = (lookUp(REFERENCES, path) ?? []).filter((kind) => !kind.includes("+"));
  return simple.flatMap((kind) => {
    const [pattern, suffix = ""] = kind.split(" ");
    const parts = pattern.split(".");
    const found = parts.reduce<Path[]>(
      (paths, part) =>
        paths.flatMap((above) => keysFor(data, part, above, path).map((key) => [...above, key])),
      [[]],
    );
    const spelled = (entry: Path) => entry.filter((_, n) => parts[n] === "*").join(".") + suffix;
    return found.map((entry) => ({ name: spelled(entry), entry }));
  });
}

/**
 * The entries that a name written at `at` can mean, the likeliest first.
 *
 * Unless it is an entry's own name, `stop7` is a member of `stop`, and `pid.control` a part of `pid`.
 */
export function meaningsOf(data: Data, name: string, kinds: Kind[], at: Path): Meaning[] {
  const [exact, loose]: Meaning[][] = [[], []];
  for (const kind of name.length > LONGEST_NAME ? [] : kinds) {
    const [pattern, suffix = ""] = kind.split(" ");
    const found: [Meaning, end: number][] = [];
    const search = ([part, ...rest]: string[], above: Path, meaning: Meaning, end: number) => {
      if (!part) found.push([meaning, end]);
      else if (part === "+") search(rest, [], meaning, end);
      else if (part !== "*")
        for (const key of keysFor(data, part, above, at))
          search(rest, [...above, key], meaning, end);
      else if (!meaning.length || name[end] === ".") {
        const [from, section] = [meaning.length && end + 1, valueAt(data, above)];
        for (let to = name.length; isMapping(section) && to > from; to--) {
          if (!Object.hasOwn(section, name.slice(from, to))) continue;
          const entry = [...above, name.slice(from, to)];
          const number = isGroup(data, entry) ? /^\d*/.exec(name.slice(to))![0] : "";
          search(rest, entry, [...meaning, { entry, from, to }], to + number.length);
        }
      }
    };
    search(pattern.split("."), [], [], 0);
    const fitting = found.filter(([, end]) => `${name.slice(end)}.`.startsWith(`${suffix}.`));
    // An activity is known by its label, which several routines may share.
    const labelled = ([[{ entry }]]: [Meaning, number]) => valueAt(data, [...entry, "label"]);
    if (kind === ACTIVITY && (fitting.length > 1 || fitting.some(labelled))) continue;
    for (const [meaning] of fitting)
      (name.slice(meaning.at(-1)!.to) === suffix ? exact : loose).push(meaning);
  }
  return exact.length ? exact : loose;
}

function keysFor(data: Data, part: string, above: Path, at: Path): (string | number)[] {
  if (part === "*" || part === "~") return entries(valueAt(data, above)).map(([key]) => key);
  if (part !== "^") return [part === "=" ? at[above.length] : part];
  const routines = new Set([at[above.length]]);
  for (const routine of routines) {
    const like = valueAt(data, [...above, routine, "like"]);
    if (like) routines.add(String(like));
  }
  return [...routines].slice(1);
}

/** Whether it stands for NAME1, NAME2, … */
function isGroup(data: Data, entry: Path): boolean {
  if (fits(entry, "fleet.*.*") || fits(entry, "crowds.*")) return true;
  const key = entry[0] === "radios" ? "carrier" : "count";
  return entry.length === 2 && valueAt(data, [...entry, key]) !== undefined;
}
