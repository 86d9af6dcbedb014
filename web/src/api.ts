// Calls to the server's REST API, and short names for its types, which `make types` generates.
import { signal } from "@preact/signals";
import type { components } from "./generated/api";

type Schemas = components["schemas"];
export type Listed = Schemas["ListedScenario"];
export type Opened = Schemas["OpenedScenario"];
export type Version = Schemas["SavedVersion"];
export type Mark = Schemas["PlanMark"];
export type Wall = Schemas["PlanWall"];
export type Plan = Schemas["PlanShapes"];
export type Coverage = Schemas["CoverageGrid"];
export type FleetMap = Schemas["FleetMapShapes"];
export type Diagram = Schemas["NodeDiagram"];
export type Sketch = Schemas["ScenarioSketch"];
export type Checked = Schemas["CheckedScenario"];
export type Palette = Schemas["PaletteKinds"];
export type Status = Schemas["RunStatus"];
export type Stage = Schemas["RunStage"];
export type Landmarks = Schemas["Landmarks"];
export type Frame = Schemas["RunFrame"];
export type Answer = Schemas["QueryResponse"];
export type Curve = Schemas["CurveResponse"];
export type Figure = Schemas["Figure"];
export type Tally = Schemas["Tally"];
export type ScenarioChanges = Schemas["ScenarioChanges"];
export type Differences = Schemas["RunDifferences"];
export type Study = Schemas["StudyStatus"];
export type NextStep = Schemas["NextStep"];
export type Findings = Schemas["Findings"];
export type Imported = Schemas["ImportResponse"];
export type ErrorResponse = Schemas["ErrorResponse"];

export type Point = [number, number];
export type Rect = [number, number, number, number];
export type Columns<Row> = { [Key in keyof Row]: Row[Key][] };

export function rowsOf<Row>(columns: Columns<Row> | undefined): Row[] {
  const entries = Object.entries<unknown[]>(columns ?? {});
  return (entries[0]?.[1] ?? []).map(
    (_, n) => Object.fromEntries(entries.map(([key, column]) => [key, column[n]])) as Row,
  );
}

/** A request that failed, with the problems that the server found in it. */
export class ApiError extends Error {
  status = 0;
  problems: ErrorResponse["problems"] = [];
}

/** A template tag for the API's paths. It escapes each value, so that it stays one segment. */
export function url(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return "api/" + String.raw(parts, ...values.map(encodeURIComponent));
}

/** Whether the server answered the latest request. */
export const reachable = signal(true);
export const NO_SERVER = "The server does not answer. Is dwellsim serve still running?";

export async function request(path: string, init?: RequestInit): Promise<Response> {
  const answer = await fetch(path, init).catch(() => {
    reachable.value = false;
    throw new ApiError(NO_SERVER);
  });
  reachable.value = true;
  if (answer.ok) return answer;
  const said = await answer.json().catch(() => ({ message: answer.statusText }));
  throw Object.assign(new ApiError(said.message), {
    status: answer.status,
    problems: said.problems ?? [],
  });
}

/** Wraps `work` so that calls never overlap. Calls made meanwhile lead to one more run. */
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
