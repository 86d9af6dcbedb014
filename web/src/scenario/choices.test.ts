import { expect, test } from "vitest";
import { unlessParameter } from "./choices";
import type { Draft } from "./draft";

test("a field shows what the scenario's section says, and leaves a parameter its own", () => {
  const choice = { key: "zigbee2mqtt", label: "", default: false };
  const defaults = (value: object) =>
    unlessParameter({ data: { value } } as Draft, choice, "mqtt").map((each) => each.default);
  expect(defaults({ mqtt: { zigbee2mqtt: true } })).toEqual([true]);
  expect(defaults({})).toEqual([false]);
  expect(defaults({ mqtt: { zigbee2mqtt: "$dialect" } })).toEqual([]);
});
