// The forms follow the published schema.
import { expect, test } from "vitest";
import written from "../../../docs/scenario.schema.json?raw";
import type { Mapping } from "../editable";
import { parse } from "../yaml/read";
import { nodeAt, shapesOf, type Schema } from "./schema";
import { retyped, withEntry } from "./startingValues";

const schema: Schema = JSON.parse(written);

test("a new entry brings what it cannot do without", () => {
  expect(parse(withEntry(schema, "", ["fleet", "things", "bike"]))).toEqual({
    duration: "1h",
    fleet: { subspaces: { subspace: { count: 5 } }, things: { bike: { count: 10 } } },
  });
});

test("a new model is wired to the one before", () => {
  const node = withEntry(schema, "", ["nodes", "n"]);
  expect(withEntry(schema, node, ["nodes", "n", "models", "m"], "pid")).toContain(
    "m: {type: pid, input: adc, setpoint: 1}",
  );
});

test("another type keeps the keys that still apply, and gains those that it needs", () => {
  const data: Mapping = {
    plan: { doors: { front: {} } },
    sensors: {
      s: { type: "motion", room: "hall", hold: "1s", faults: [{ type: "bias", size: 2 }] },
    },
  };
  const as = (type: string, ...path: (string | number)[]) =>
    retyped(schema, data, shapesOf(schema, nodeAt(schema, data, path) ?? {}), path, type);
  expect(Object.keys(as("co2", "sensors", "s"))).toEqual(["type", "room", "faults"]);
  expect(as("contact", "sensors", "s")).toMatchObject({ door: "front" });
  expect(as("noise", "sensors", "s", "faults", 0)).toEqual({ type: "noise", size: 2 });
  expect(as("stuck", "sensors", "s", "faults", 0)).not.toHaveProperty("size");
});
