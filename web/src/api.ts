// The server's REST API, and the shapes of what it answers.
import { signal } from "@preact/signals";
import type { Mapping, Problem } from "./editable";

export type Point = [number, number];
export type Rect = [number, number, number, number];

export interface Listed {
  id: string;
  name: string;
  about: string | null;
  example: boolean;
  changed: number;
}
export interface Opened extends Listed {
  main: string;
  files: Record<string, string>;
}
export interface Version {
  number: number;
  file: string;
  time: number;
  source: "studio" | "disk";
  line: number | null;
  excerpt: string;
}
export interface Mark {
  section: string;
  name: string;
  kind: string | null;
  floor: number;
  at: Point | null;
  corners?: Point[];
  body?: Rect[];
  field?: Rect[];
  /** The letter or two on its pin, if its kind has chosen them. */
  glyph?: string;
  hub?: boolean;
  carrier?: string;
  /** The entry of the scenario that it comes from, if that makes several. */
  group?: string;
}
export interface Wall {
  floor: number;
  start: Point;
  end: Point;
  material: string;
  kind: "wall" | "door" | "window";
  name: string | null;
}
export interface Plan {
  bounds: Rect;
  floors: number[];
  ground: Record<string, Rect[]>;
  walls: Wall[];
  marks: Mark[];
  crowds: [floor: number, x: number, y: number][];
}
export interface Coverage {
  columns: number;
  cell: number;
  sensitivity: number;
  floors: Record<string, number[]>;
}
export interface FleetMap {
  places: Columns<{
    name: string;
    level: string;
    latitude: number;
    longitude: number;
    seats: number | null;
  }>;
  things: string[];
  thing_count: number;
  streets: Rect[];
  routes: Rect[];
}
export interface Diagram {
  boxes: { id: number; section: string; name: string; kind: string; node: string | null }[];
  wires: [number, number][];
  node_count: number;
}
export interface Sketch {
  plan: Plan | null;
  coverage: Coverage | null;
  map: FleetMap | null;
  diagram: Diagram | null;
}
export interface Checked {
  problems: Problem[];
  sketch: Sketch | null;
}
export interface Palette {
  sensors: Record<string, { ways: string[]; about: string; attaches: boolean }>;
  objects: string[];
  routines: string[];
  radios: Record<string, { stem: string; entry: Mapping }>;
}
export interface Status {
  id: string;
  name: string;
  status: "live" | "complete" | "failed" | "incomplete";
  cause: string | null;
  changed: number;
  seed: number | null;
  parameters: Mapping;
  start: string | null;
  timezone: string;
  simulated_s: number;
  rows: Record<string, number>;
  figures: Record<string, number>;
  notes: string[];
  compiling: string;
  lacks_going_on: boolean;
  edits: { at_s: number; do: string; name: string }[];
}
export interface Stage {
  sketch: Sketch | null;
  sensors: Record<
    string,
    {
      type: string;
      room: string | null;
      states: string[];
      properties: Record<string, string>;
      initial: Record<string, unknown>;
      /** Whether each reading holds only for its instant. */
      pulses: boolean;
    }
  >;
  duration_s: number | null;
}
export interface Landmarks {
  shown: [at: number, what: string][];
  left_out: number;
}

export type Columns<Row> = { [Key in keyof Row]: Row[Key][] };
type Value = { time: number; value: number | null; text: string | null };
export interface Frame {
  at: number;
  live?: { paused: boolean; speed: number | null };
  people?: Columns<{ name: string; floor: number; x: number; y: number; doing: string }>;
  readings?: Columns<
    Value & { sensor: string; property: string; cause: string | null; active: boolean }
  >;
  signals?: Columns<Value & { model: string; port: string }>;
  links?: Columns<{ radio: string; hub: string; event: string; rssi: number | null }>;
  packets?: Columns<{
    time: number;
    source: string | null;
    target: string | null;
    size: number;
    payload: string | null;
    received: number | null;
  }>;
  /** The things of a building. One that is being carried has its carrier as `via`. */
  portable?: Columns<{ thing: string; space: string; via: string | null; state: string }>;
  things?: Columns<{ place: number; goal: number; share: number; state: number; seated: number }>;
  incidents: Columns<{ kind: string; subject: string; detail: string | null }>;
}
export interface Answer {
  columns: string[];
  numeric: boolean[];
  rows: (string | null)[][];
  more: boolean;
}
export interface Curve {
  unit: string;
  times: number[];
  values: (number | null)[];
}
export interface Figure {
  name: string;
  label: string;
  kind: "number" | "interval" | "truth";
  values: (number | null)[];
  notes: string[];
}
export interface Tally {
  count: number;
  first_s: number;
  total_s: number;
  subjects: string[];
  subject_count: number;
}
export interface ScenarioChanges {
  shown: { place: string; values: (string | null)[]; parameter: string | null }[];
  left_out: number;
}
/** Between two runs. Each list of values or tallies has the first's and the second's. */
export interface Differences {
  changes: ScenarioChanges | null;
  metrics: Figure[];
  totals: Figure[];
  incidents: { kind: string; tallies: (Tally | null)[] }[];
}

export interface Study {
  id: string;
  status: "live" | "complete" | "failed" | "cancelled";
  cause: string | null;
  changed: number;
  answer: string | null;
  asked: (Mapping & { kind: string; scenario: string }) | null;
  share: number | null;
  doing: string;
  cancellable: boolean;
  resumable: boolean;
  proposes: boolean;
}
export interface NextStep {
  do: "repeat" | "resume" | "adopt" | "watch";
  label: string;
  words: string;
  changes: Record<string, string | null>;
  run: number | null;
}
export interface Findings {
  kind: string;
  verdict: { answer: string; trust: string; step: NextStep } | null;
  notes: string[];
  failures: string[];
  tables: { title: string; about: string; columns: string[]; rows: string[][] }[];
  pictures: { title: string; about: string; png: string }[];
}

export function rowsOf<Row>(columns: Columns<Row> | undefined): Row[] {
  const entries = Object.entries<unknown[]>(columns ?? {});
  return (entries[0]?.[1] ?? []).map(
    (_, n) => Object.fromEntries(entries.map(([key, column]) => [key, column[n]])) as Row,
  );
}

export class Refused extends Error {
  status = 0;
  /** `fields` are the keys of the request that can mend each. */
  problems: (Problem & { fields: string[] })[] = [];
}

/** A tag for paths, in which ids and names stay one segment each. */
export function url(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return "api/" + String.raw(parts, ...values.map(encodeURIComponent));
}

/** Whether the server answered the latest request. */
export const reachable = signal(true);
export const NO_SERVER = "The server does not answer. Is dwellsim serve still running?";

export async function request(path: string, init?: RequestInit): Promise<Response> {
  const answer = await fetch(path, init).catch(() => {
    reachable.value = false;
    throw new Refused(NO_SERVER);
  });
  reachable.value = true;
  if (answer.ok) return answer;
  const said = await answer.json().catch(() => ({ message: answer.statusText }));
  throw Object.assign(new Refused(said.message), {
    status: answer.status,
    problems: said.problems ?? [],
  });
}

/** However often it is called while it works, it works just once more. */
export function oneAtATime(work: () => Promise<void>): () => Promise<void> {
  let [busy, wanted] = [false, false];
  return async () => {
    wanted = true;
    if (busy) return;
    for (busy = true; wanted;) {
      wanted = false;
      await work();
    }
    busy = false;
  };
}

export function withJson(body: unknown): RequestInit {
  const headers = { "content-type": "application/json" };
  return { method: "POST", headers, body: JSON.stringify(body) };
}

export async function get<T>(path: string): Promise<T> {
  return (await request(path)).json();
}

export async function post<T>(path: string, body: unknown): Promise<T> {
  return (await request(path, withJson(body))).json();
}
