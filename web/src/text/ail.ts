// AIL, the language of people's scripts: its highlighting and completion.
import {
  snippetCompletion,
  type Completion,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { StreamLanguage } from "@codemirror/language";
import type { Mapping, Path } from "../editable";
import { shapeOf, shapesOf, nodeAt, type Schema } from "../forms/schema";
import { entries, valueAt } from "../yaml/data";
import { wholeWord } from "./wholeWord";

const DEFINITIONS = {
  macro: "macro(NAME, PARAMETER, …) { … }",
  agent: "agent(PERSON) { … }",
  on: "on(MESSAGE) { … } or on(CONDITION) { … }",
};
const DISTRIBUTIONS = [
  "uniform(LEAST, MOST)",
  "normal(MEAN, DEVIATION)",
  "lognormal(MEAN, DEVIATION)",
  "exponential(MEAN)",
  "triangular(LEAST, LIKELIEST, MOST)",
  "weibull(SCALE, SHAPE)",
  "gamma(SHAPE, SCALE)",
  "beta(ALPHA, BETA)",
  "binomial(TRIES, CHANCE)",
  "bernoulli(CHANCE)",
  "poisson(MEAN)",
];
const BLOCK = /^(macro|agent|on|activity|incident|use|repeat|during|choose|weight|chance|if|else)$/;

export const ail = StreamLanguage.define({
  startState: () => ({ comment: false, depth: 0 }),
  token(stream, state) {
    if (state.comment || stream.match("/*")) {
      state.comment = !stream.match(/^.*?\*\//);
      if (state.comment) stream.skipToEnd();
      return "comment";
    }
    if (stream.match(/^\/\/.*/)) return "comment";
    if (stream.match(/^"[^"]*"?/)) return "string";
    if (stream.match(/^[=!<>]+/)) return "operator";
    if (stream.match(/^[^\s,(){};"/=!<>]+/)) {
      const word = stream.current();
      if (!state.depth) return BLOCK.test(word) ? "keyword" : "variableName.function";
      if (stream.peek() === "(") return "variableName.function";
      if (/^-?[\d.]/.test(word)) return "number";
      return /^(@|[A-Z][A-Z\d_]+$)/.test(word) ? "atom" : null;
    }
    const mark = stream.next() ?? "";
    if (mark === "(") state.depth++;
    if (mark === ")") state.depth = Math.max(0, state.depth - 1);
    if (";{}".includes(mark)) state.depth = 0;
    return "punctuation";
  },
  languageData: { commentTokens: { line: "//" } },
});

/** `before` is the text up to the cursor. Macros may be defined `after` it too. */
export function completeScript(
  schema: Schema,
  data: Mapping,
  before: string,
  after = "",
): CompletionResult | null {
  const code = before.replace(/\/\/.*\n|\/\*[^]*?\*\//g, " ");
  if (/\/\/.*$|\/\*/.test(code)) return null;
  const tail = code.slice(-300);
  const call = /([^\s,(){};"]+) *\(((?:[^(){};]|\([^()]*\))*)$/.exec(tail);
  if (!call) {
    const shared = typeof data.script === "string" ? data.script : "";
    const options = instructions(schema, before + after + shared, data);
    const from = before.length - /[^\s,(){};"]*$/.exec(tail)![0].length;
    return { from, options, validFor: /^\w*$/ };
  }
  // A name may hold spaces, so it starts after a comma, a quote, a comparison, `|` or `near`.
  const isQuoted = call[2].split('"').length % 2 === 0;
  const typed = call[2]
    .split(isQuoted ? '"' : /[,=<>!|\n]|(?<=@.*) near /)
    .at(-1)!
    .trimStart();
  const options = argumentsOf(schema, data, call[1], call[2].split(",")).map((option) =>
    wholeWord(option, isQuoted ? /^[^"=<>!]*(?<! )/ : /^[^,(){};"/=<>!|]*(?<! )/, (line) =>
      isQuoted || line.startsWith("(") ? { put: option.label } : undefined,
    ),
  );
  return { from: before.length - typed.length, options, validFor: /^[\w@.]*$/ };
}

function instructions(schema: Schema, script: string, data: Mapping): Completion[] {
  const hints = schema["x-ail"];
  const usages = new Map(Object.entries({ ...hints?.instructions, ...DEFINITIONS }));
  // The built-in macros come with routines.
  const lively = entries(data.people).some(([, person]) => valueAt(person, ["routine"]));
  for (const name of (lively && hints?.macros) || []) {
    if (!usages.has(name)) usages.set(name, `${name}();`);
  }
  for (const [, name, rest] of script.matchAll(/\bmacro\s*\(\s*([^\s,()]+)\s*,?([^()]*)\)/g)) {
    usages.set(name, `${name}(${rest.trim()});`);
  }
  return [...usages].map(([label, usage]) => {
    const brackets =
      !usage.includes("(") || label === "choose"
        ? ""
        : usage.startsWith(`${label}();`)
          ? "()"
          : "(${1})";
    const template = label + brackets + (usage.includes("{") ? " {\n\t${2}\n}" : ";${2}");
    const option = snippetCompletion(template, { label, info: usage });
    return wholeWord(option, /^[^\s,(){};"/]*/, (line, word) => {
      // Typed right in front of another instruction, it is a new one.
      if (usages.has(word)) return { length: 0 };
      return /^ *[({]/.test(line) ? { put: label } : undefined;
    });
  });
}

function argumentsOf(schema: Schema, data: Mapping, call: string, given: string[]): Completion[] {
  const words = (labels: string[], detail?: string) => labels.map((label) => ({ label, detail }));
  const names = (detail: string, ...path: Path) =>
    entries(valueAt(data, path)).map(([name]) => ({
      label: `${name}`,
      detail,
      apply: /[,(){};/]/.test(`${name}`) ? `"${name}"` : undefined,
    }));
  function commands(sensor: string | number): string[] {
    const path = ["sensors", sensor];
    const shapes = shapesOf(schema, nodeAt(schema, data, path) ?? {});
    return shapeOf(shapes, valueAt(data, path))?.["x-commands"] ?? [];
  }
  const [sensors, people] = [names("sensor", "sensors"), names("person", "people")];
  const things = names("thing", "things");
  const doors = names("door", "plan", "doors");
  const kinds = words(schema["x-ail"]?.kinds.map((kind) => `@${kind}`) ?? [], "kind");
  const objects = [
    ...names("object", "plan", "objects"),
    ...kinds.map((kind) => ({ ...kind, boost: -1 })),
  ];
  const fixtures = [...objects, ...doors, ...names("window", "plan", "windows")];

  if (call === "interact") {
    return given.length > 1
      ? words(commands(given[0].trim().replaceAll('"', "")), "command")
      : sensors.filter(({ label }) => commands(label).length);
  }
  if (/^(wait|sleep|lie_still|wander|during|repeat)$/.test(call)) {
    return DISTRIBUTIONS.map((distribution) =>
      snippetCompletion(distribution.replace(/\(.*/, "(${})"), {
        label: distribution.replace(/\(.*/, ""),
        info: distribution,
      }),
    );
  }
  if (call === "if" || call === "on") {
    if (/[=<>]/.test(given[0])) return words(["ON", "OFF", "OPEN", "CLOSED"]);
    const states = [...sensors, ...fixtures.filter(({ detail }) => detail !== "kind")];
    return [
      ...states,
      ...words(["dark", "rain"]),
      ...(call === "on" ? names("alert", "alerts") : []),
    ];
  }
  if (call === "agent" || call === "help_up" || (call === "send" && given.length > 1))
    return people;
  if (call === "leave") return doors;
  if (call === "open" || call === "close") return fixtures;
  if (/^(take|put|has)$/.test(call)) return [...things, ...objects];
  if (/^(switch_on|switch_off|use)$/.test(call)) return objects;
  if (call !== "goto" && (BLOCK.test(call) || /^(send|wait_until)$/.test(call))) return [];
  return [...names("room", "plan", "rooms"), ...fixtures, ...sensors, ...people, ...things];
}
