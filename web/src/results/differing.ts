// Which of two runs' settings and figures differ, and by how much.
import type { Figure, Status, Tally } from "../api";
import { clockOf, duration, number, shown } from "../shell/format";

export const startOf = (run: Status) =>
  `${clockOf(run, 0)} (${run.start!.slice(0, 4)}, ${run.timezone})`;
export const isLog = (run: Status) => run.seed === null;

interface Setting {
  name: string;
  values: string[];
  differs: boolean;
}

export const setting = (name: string, values: unknown[]): Setting => ({
  name,
  values: values.map(shown),
  differs: shown(values[0]) !== shown(values[1]),
});

export function parametersOf(runs: Status[]): Setting[] {
  const names = new Set(runs.flatMap((run) => Object.keys(run.parameters)));
  return [...names].map((name) =>
    setting(
      name,
      runs.map((run) => run.parameters[name]),
    ),
  );
}

/** All that each run was given. */
export function settingsIn(runs: Status[]): Setting[] {
  const of = (name: string, value: (run: Status) => unknown) => setting(name, runs.map(value));
  return [
    of("scenario", (run) => (isLog(run) ? "a real log" : run.name)),
    of("seed", (run) => run.seed),
    of("start", startOf),
    of("length", (run) => duration(run.simulated_s)),
    ...parametersOf(runs),
    ...[of("edits while live", (run) => run.edits.length)].filter(({ differs }) => differs),
  ];
}

export function figureTexts({ kind, values }: Figure): string[] {
  const text = (value: number) => (kind !== "truth" ? number(value) : value ? "yes" : "no");
  return values.map((value) => (value === null ? "–" : text(value)));
}

export const differs = (figure: Figure) => new Set(figureTexts(figure)).size > 1;

/** As in "+300" and "+25.0 %". */
export function changeText(figure: Figure): [amount: string, share: string] {
  const [a, b] = figure.values;
  if (a === null || b === null || figure.kind === "truth" || !differs(figure)) return ["", ""];
  const sign = b > a ? "+" : "-";
  const share = a ? `${sign}${Math.abs((100 * (b - a)) / a).toFixed(1)} %` : "";
  return [sign + number(Math.abs(b - a)), share];
}

export const alike = ([a, b]: (Tally | null)[]) => JSON.stringify(a) === JSON.stringify(b);
export const inBoth = ({ values }: Figure) => !values.includes(null);

/** Those that differ, by the share of the larger value by which they do. */
export function largestFirst(figures: Figure[]): Figure[] {
  const size = ({ values: [a, b] }: Figure) =>
    a === null || b === null ? 1 : Math.abs(b - a) / Math.max(Math.abs(a), Math.abs(b));
  return figures.filter(differs).sort((a, b) => size(b) - size(a));
}
