// What a frame says of one sensor, model, radio or thing, in words.
import { rowsOf, type Frame, type Stage } from "../api";
import { number } from "../shell/format";

export const THING_STATES = ["stationary", "moving", "offline", "retired"];
export interface Value {
  label: string;
  text: string;
  time: number;
}

const textOf = (row: { value: number | null; text: string | null }) =>
  row.text ?? (row.value === null ? "–" : number(row.value));

/** By sensor. What a number means is its unit only if that is short. */
export function readingsIn(frame: Frame | null, stage: Stage): Map<string, Value[]> {
  const found = new Map<string, Value[]>();
  for (const [name, { pulses, initial }] of Object.entries(stage.sensors)) {
    // A real log does not say how a sensor stood before its first reading.
    const [label, text] = Object.entries(initial)[0];
    if (!pulses && typeof text === "string") found.set(name, [{ label, text, time: -1 }]);
  }
  for (const [name, rows] of Map.groupBy(rowsOf(frame?.readings), (row) => row.sensor)) {
    const values = rows.map((row) => {
      const meaning = stage.sensors[name]?.properties[row.property] ?? "";
      const unit = row.text === null && meaning.length <= 3 ? ` ${meaning}` : "";
      return { label: row.property, text: textOf(row) + unit, time: row.time };
    });
    found.set(name, values);
  }
  return found;
}

/** By its own two states, if the text is one of them; else by whether that is an `active` word. */
export function isInUse(
  sensor: Stage["sensors"][string] | undefined,
  text: string | null,
  active: boolean,
): boolean {
  if (!sensor || text === null) return false;
  return sensor.states.includes(text) ? text === sensor.states[1] : active && !sensor.pulses;
}

/** By model or actuator. An actuator's state comes before its settings. */
export function signalsIn(frame: Frame | null): Map<string, Value[]> {
  const rank = (port: string) => (port === "state" ? "" : port);
  const rows = rowsOf(frame?.signals).sort((a, b) => rank(a.port).localeCompare(rank(b.port)));
  const groups = [...Map.groupBy(rows, (row) => row.model)];
  return new Map(
    groups.map(([model, own]) => [
      model,
      own.map((row) => ({ label: row.port, text: textOf(row), time: row.time })),
    ]),
  );
}

export function linksIn(frame: Frame | null) {
  return new Map(rowsOf(frame?.links).map((link) => [link.radio, link]));
}

export function whereIs(thing: number, frame: Frame | null, places: string[]): string {
  const things = frame?.things;
  if (!things || things.state[thing] < 0) return "not there yet";
  const [state, place] = [THING_STATES[things.state[thing]], places[things.place[thing]]];
  if (state === "retired") return state;
  return `${state === "offline" ? "offline, " : ""}${things.seated[thing] ? "at" : "under way from"} ${place}`;
}

/** By name, for the things of a building. */
export function portableIn(frame: Frame | null): Map<string, string> {
  return new Map(
    rowsOf(frame?.portable).map(({ thing, space, via, state }) => [
      thing,
      [via && `with ${via}`, state === "offline" ? "outside" : `in ${space}`]
        .filter(Boolean)
        .join(", "),
    ]),
  );
}

/** For each place, how many things sit in it. */
export function stocksIn(frame: Frame | null, places: number): Uint32Array {
  const stocks = new Uint32Array(places);
  frame?.things?.place.forEach((place, n) => (stocks[place] += frame.things!.seated[n]));
  return stocks;
}
