// What the canvas draws for the entries of a file.
import { expect, test } from "vitest";
import type { Plan } from "../api";
import { keyOf, written } from "./items";

test("a sensor in several rooms is drawn in each, under the name of its entry", () => {
  const marks = ["a", "b"].map((room, n) => ({
    ...{ section: "sensors", name: `${room}_pir`, group: "pir" },
    ...{ kind: "motion", floor: 0, at: [4 * n, 1] },
  }));
  const data = { sensors: { pir: { type: "motion", rooms: "all" } } };
  const items = written(data, { marks } as unknown as Plan);
  expect(items.map(keyOf)).toEqual(["sensors/pir", "sensors/pir"]);
  expect(items.map(({ at }) => at)).toEqual(marks.map(({ at }) => at));
});

test("a group of people has one mark, under the name of its entry", () => {
  const mark = { section: "people", kind: null, floor: 0, at: [1, 2], group: "guest" };
  const plan = { walls: [], marks: ["guest1", "guest2"].map((name) => ({ ...mark, name })) };
  const items = written({ people: { guest: { count: 2 } } }, plan as unknown as Plan);
  expect(items.map(({ name, at }) => [name, at])).toEqual([["guest", [1, 2]]]);
});
