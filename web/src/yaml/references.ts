// Which values and keys of a scenario are the names of its other entries.
import type { Data, Path } from "../editable";
import { entries, fits, valueAt } from "./data";

/** Where the entries of a kind are. `=` is the same key as in the path that refers to them. */
type Kind = string;

const ROOM = "plan.rooms.*";
const OBJECT = "plan.objects.*";
const SENSOR = "sensors.*";
const PLACES = [ROOM, OBJECT, "plan.doors.*", "plan.windows.*", SENSOR];
const WORKED = ["actuators.*", OBJECT, `${ROOM} _light`];
const SIGNALS = [SENSOR, "nodes.*.models.*", ...WORKED];
const INPUTS = ["nodes.=.models.*", SENSOR];

/** For a value, or for each in a list. A last part of `?` stands for the keys of a mapping. */
export const REFERENCES: Record<string, Kind[]> = {
  "plan.rooms.*.open_to": [ROOM],
  "plan.objects.*.owner": ["people.*"],
  "climate.rooms.?": [ROOM],
  "sensors|actuators.*.room": [ROOM],
  "sensors|actuators.*.window": ["plan.windows.*"],
  "sensors.*.object": [OBJECT],
  "sensors.*.door": ["plan.doors.*"],
  "sensors.*.wearer": ["people.*"],
  "people|things|radios.*.at": PLACES,
  "people.*.routine": ["routines.*"],
  "people.*.drift.*.to": ["routines.*"],
  "routines.*.like": ["routines.*"],
  "crowds|simulators.*.in": PLACES,
  "crowds.*.to": [...PLACES, "radios.*"],
  "crowds.*.on.*.to": [...PLACES, "radios.*"],
  "crowds.*.on.?": ["alerts.*"],
  "nodes.*.models.*.input": INPUTS,
  "nodes.*.models.*.inputs.*": INPUTS,
  "nodes.*.models.*.works": WORKED,
  "radios.*.carrier": ["people.*", "crowds.*", "things.*", "drones.*"],
  "radios.*.node": ["nodes.*"],
  "radios|simulators.*.sensors": [SENSOR],
  "drones.*.route": PLACES,
  "alerts.*.to": ["radios.*"],
  "alerts.*.when.?": [SENSOR],
  "expect.*.when|then|always.?": SIGNALS,
  "until.empty": PLACES,
  "until.crowded.in": PLACES,
  "until.reading.?": [SENSOR],
  "until.event": ["alerts.*"],
  "fleet.spaces.*.in": ["fleet.zones.*"],
  "fleet.subspaces.*.in": ["fleet.spaces.*"],
  "fleet.subspaces.*.stops": ["fleet.subspaces.*"],
  "fleet.things.*.in|via": ["fleet.subspaces.*", "fleet.spaces.*"],
  "fleet.things.*.through": ["fleet.things.*"],
  "fleet.*.*.sensors.*.fuses": [
    "fleet.=.=.sensors.*",
    "fleet.things.*.sensors.*",
    "fleet.subspaces.*.sensors.*",
    "fleet.spaces.*.sensors.*",
  ],
};

export interface Named {
  name: string;
  entry: Path;
  /** The name that an entry of this kind would have at another path. */
  spell(entry: Path): string;
}

/** What the value at `path` may name; or with `?` at its end, what a key there may. */
export function namesFor(data: Data, path: Path): Named[] {
  const at = typeof path.at(-1) === "number" ? path.slice(0, -1) : path;
  const kinds = Object.entries(REFERENCES).find(([pattern]) => fits(at, pattern))?.[1] ?? [];
  return kinds.flatMap((kind) => {
    const [pattern, suffix = ""] = kind.split(" ");
    const parts = pattern.split(".");
    const spell = (entry: Path) => entry.filter((_, n) => parts[n] === "*").join(".") + suffix;
    const found = parts.reduce<Path[]>(
      (paths, part, n) =>
        paths.flatMap((above) =>
          part === "*"
            ? entries(valueAt(data, above)).map(([key]) => [...above, key])
            : [[...above, part === "=" ? path[n] : part]],
        ),
      [[]],
    );
    return found.map((entry) => ({ name: spell(entry), entry, spell }));
  });
}
