// What differs between two runs, in plain sentences. They tell of the second against the first.
import type { ScenarioChanges, Differences, Figure, Status } from "../api";
import { clockOf, count, duration, number, spaced } from "../shell/format";
import {
  alike,
  changeText,
  differs,
  figureTexts,
  inBoth,
  isLog,
  largestFirst,
  parametersOf,
  setting,
  startOf,
} from "./differing";

/** How many differences of one kind a sentence names. The tables have the rest. */
const MOST = 3;
/** The most differences, and the most unshared entries, for two scenarios to count as variants. */
const [FEW_PLACES, FEW_ENTRIES] = [20, 3];
const LONGEST_VALUE = 30;

const list = new Intl.ListFormat("en-GB");
function listed(clauses: string[], kind: string): string {
  const rest = clauses.length - MOST;
  const others = `${count(rest, `other ${kind}`)} changed`;
  return list.format(rest > 0 ? [...clauses.slice(0, MOST), others] : clauses);
}
const lengthsDiffer = ([a, b]: Status[]) => duration(a.simulated_s) !== duration(b.simulated_s);

/** Whether one is a variant of the other. If not, their unshared entries are not reported. */
function areRelated(
  [first, second]: Status[],
  changes: ScenarioChanges | null,
): changes is ScenarioChanges {
  if (!changes) return false;
  const oneSided = changes.shown.filter(({ values }) => values.includes(null));
  const similar = changes.shown.length <= FEW_PLACES && oneSided.length <= FEW_ENTRIES;
  return first.name === second.name || similar;
}

/** How the second was set up differently. */
export function causes(runs: Status[], { changes }: Differences): string {
  const [first, second] = runs;
  const origin = (run: Status) => (isLog(run) ? "a real log" : `a run of ${run.name}`);
  if (runs.every(isLog)) return "Both are real logs.";
  const origins = `${first.id} is ${origin(first)}, and ${second.id} is ${origin(second)}.`;
  if (!areRelated(runs, changes)) return origins;
  const own = changes.shown.filter((change) => !change.parameter);
  const places = own.length + changes.left_out;
  const brief = (value: string | null) => value !== null && value.length <= LONGEST_VALUE;
  const named = places <= MOST ? own.filter(({ values }) => values.every(brief)) : [];
  const settings = [
    ...parametersOf(runs).filter(({ name }) => runs.every((run) => name in run.parameters)),
    ...named.map(({ place, values }) => setting(place, values)),
    setting("seed", [first.seed, second.seed]),
    setting("start", runs.map(startOf)),
  ].filter(({ differs }) => differs);
  const told = settings.map(({ name, values: [a, b] }) => `${name} ${b} instead of ${a}`);
  const rest = places - named.length;
  const unnamed = own.filter((change) => !named.includes(change)).map(({ place }) => place);
  const where = rest <= MOST && !changes.left_out ? `: ${list.format(unnamed)}` : "";
  const others = count(rest, told.length ? "other place" : "place");
  const sentences = [
    first.name !== second.name && origins,
    told.length && `${second.id} was run with ${listed(told, "setting")}.`,
    rest && `Their scenarios differ in ${others}${where}.`,
  ];
  return sentences.filter(Boolean).join(" ") || "Both have the same scenario, parameters and seed.";
}

/** What came out differently: the metrics, or failing those the totals; and the incidents. */
export function effects(runs: Status[], found: Differences): string {
  const related = areRelated(runs, found.changes);
  const metrics = largestFirst(found.metrics).filter((metric) => related || inBoth(metric));
  const totals = largestFirst(found.totals).filter((total) => related || inBoth(total));
  const figures = (metrics.length ? metrics : totals.slice(0, MOST)).map(figureChange);
  const incidents = related ? incidentChanges(found, lengthsDiffer(runs)) : [];
  const same = [
    found.metrics.length > 0 && !found.metrics.some(differs) && "metrics",
    found.totals.length > 0 && !found.totals.some(differs) && "totals",
    found.incidents.length > 0 &&
      found.incidents.every(({ tallies }) => alike(tallies)) &&
      "incidents",
  ].filter((part) => typeof part === "string");
  const changed = [listed(figures, "metric"), listed(incidents, "kind")].filter(Boolean);
  return [
    ...changed.map((clauses, n) =>
      n ? `${clauses[0].toUpperCase()}${clauses.slice(1)}.` : `In ${runs[1].id}, ${clauses}.`,
    ),
    ...(same.length ? [`Their ${list.format(same)} are the same.`] : []),
  ].join(" ");
}

function figureChange(figure: Figure): string {
  const { name, label, kind, values } = figure;
  const [a, b] = values;
  const subject = label === name ? name : `“${label}”`;
  const inSeconds = kind === "interval" || /(_s|\(s\))$/.test(name);
  const [was, is] = inSeconds && label !== name ? asDurations(figure) : figureTexts(figure);
  if (b === null) return `${subject} has no value instead of ${was}`;
  if (a === null) return `${subject} is ${is} instead of having no value`;
  const change =
    inSeconds && Math.abs(b - a) >= 60
      ? `${duration(Math.abs(b - a))} ${b > a ? "more" : "less"}`
      : changeText(figure)[0];
  return `${subject} is ${is} instead of ${was}${change && ` (${change})`}`;
}

/** As in "2min 6s"; but in seconds if that would hide their difference, or their sign. */
function asDurations(figure: Figure): string[] {
  const texts = figure.values.map((value) => (value === null ? "" : duration(value)));
  const plain = texts[0] !== texts[1] && figure.values.every((value) => (value ?? 1) >= 1);
  return plain ? texts : figureTexts(figure).map((text) => `${text}s`);
}

/** In runs of different lengths, whatever lasts to the end has different lengths too. */
function incidentChanges({ incidents }: Differences, lengthsDiffer: boolean): string[] {
  const by = (seconds: number) => duration(Math.abs(seconds));
  return incidents.flatMap(({ kind, tallies: [a, b] }) => {
    const [name, was, is] = [`“${spaced(kind)}” incident`, a?.count ?? 0, b?.count ?? 0];
    if (!a || !b || was !== is)
      return `“${spaced(kind)}” incidents go from ${number(was)} to ${number(is)}`;
    const [later, longer] = [b.first_s - a.first_s, b.total_s - a.total_s];
    if (Math.abs(later) >= 1)
      return `the ${is > 1 ? "first " : ""}${name} comes ${by(later)} ${later > 0 ? "later" : "earlier"}`;
    if (Math.abs(longer) < 1 || lengthsDiffer) return [];
    return `the ${name}${is > 1 ? "s last" : " lasts"} ${by(longer)} ${longer > 0 ? "longer" : "shorter"}`;
  });
}

/** Why a difference may say less than it seems to. */
export function cautions(runs: Status[]): string[] {
  const [first, second] = runs;
  const lengths = runs.map((run) => duration(run.simulated_s));
  const unfinished = runs.flatMap((run) => {
    const reached = duration(run.simulated_s);
    if (run.status === "complete") return [];
    if (run.status === "live")
      return `${run.id} has got to ${reached}, and its figures are those so far.`;
    const how = run.status === "failed" ? "failed" : "was cut short";
    const figures = run.lacks_going_on
      ? "lacks the activities and incidents that were going on then"
      : "its figures are those so far";
    return `${run.id} ${how} after ${reached}, and ${figures}.`;
  });
  const chance = !runs.some(isLog) && first.name === second.name && first.seed !== second.seed;
  return [
    ...new Set(unfinished),
    lengthsDiffer(runs) &&
      `${first.id} covers ${lengths[0]} and ${second.id} ${lengths[1]}, so counts and totals differ for that reason too.`,
    chance &&
      "With different seeds, any of this may be chance. A batch, under the scenario's Study, tells how much.",
  ].filter((sentence) => typeof sentence === "string");
}

export function alignment([first, second]: Status[]): string {
  if (first.start === second.start)
    return `The clocks are aligned at the start, which is ${clockOf(first, 0)} in both, so the timeline shows the same moment of each.`;
  return `The clocks are aligned at each run's start, and not by date or time of day: ${startOf(first)} in ${first.id} goes with ${startOf(second)} in ${second.id}. The timeline and the charts show the clock of ${first.id}.`;
}
