// What is offered at the end of half-typed text.
import { expect, test } from "vitest";
import written from "../../../docs/scenario.schema.json?raw";
import type { Schema } from "../forms/schema";
import { completeScript } from "./ail";
import { completeScenario } from "./scenario";

const schema: Schema = JSON.parse(written);
const data = {
  parameters: { pace: 1 },
  plan: { rooms: { hall: {} }, doors: { front: {} } },
  sensors: { wc: { type: "toilet" }, eye: { type: "motion" } },
};
const labels = (found: ReturnType<typeof completeScript>) =>
  found?.options.map(({ label }) => label) ?? [];

test.each([
  ["dur", "duration", "rooms"],
  ["name: a\nplan:\n  ro", "rooms", "duration"],
  ["plan:\n  rooms:\n    a: {rect: [0, 0, 1, 1]}\n  do", "doors", "rooms"],
  ["sensors:\n  a: {type: ", "contact", "hall"],
  ["sensors:\n  a: {type: faucet, fl", "flow", "hold"],
  ["sensors:\n  a:\n    type: contact\n    door: ", "front", "hall"],
  ["sensors:\n  a: {type: co2, faults: [{type: ", "drift", "co2"],
  ["sensors:\n  a:\n    faults:\n    - type: bias\n      si", "size", "type"],
  ["sensors:\n  a:\n    faults:\n      - ", "every", "room"],
  ["sensors:\n  a: {type: co2\npeople:\n  ada: {speed: $", "$pace", "hall"],
  ["people:\n  ada: {routine: re", "retiree", "hall"],
  ["crowds:\n  all: {in: [front, ", "hall", "count"],
  ["climate:\n  rooms:\n    ", "hall", "front"],
  ["script: |\n  wait(1);\n  goto(", "hall", "duration"],
  ["script: |\n  a: {\nti", "timezone", "goto"],
  ['{"plan": {"tile": 1, ', "rooms", "tile"],
])("after %j it offers %s, and not %s", (before, offered, other) => {
  const found = labels(completeScenario(schema, data, before));
  expect(found).toContain(offered);
  expect(found).not.toContain(other);
});

test.each([
  ["wait(normal(1, 2)); go", "goto", "hall"],
  ["macro(tea) { }\n", "tea", "hall"],
  ["repeat { goto(", "hall", "goto"],
  ["interact(", "wc", "eye"],
  ["interact(wc, ", "FLUSH", "wc"],
  ["// leave(\nleave(", "front", "hall"],
])("in a script, after %j it offers %s, and not %s", (before, offered, other) => {
  const found = labels(completeScript(schema, data, before));
  expect(found).toContain(offered);
  expect(found).not.toContain(other);
});

test("a comment gets nothing", () => {
  expect(completeScenario(schema, data, "plan: # ro")).toBeNull();
  expect(completeScript(schema, data, "// go")).toBeNull();
});
