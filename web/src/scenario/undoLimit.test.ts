// A history that is too large still leads back to where it began.
import { expect, test } from "vitest";
import { withinSize } from "./undoLimit";

const STEPS: Record<string, string>[] = [{ a: "a0" }, { b: "b0" }, { a: "a1" }, { a: "a2" }];

test("steps that fit are all kept", () => {
  expect(withinSize(STEPS, 8)).toEqual(STEPS);
});

test("the oldest steps become one, which has each file as it first was", () => {
  expect(withinSize(STEPS, 3)).toEqual([{ a: "a0", b: "b0" }, { a: "a2" }]);
  expect(withinSize(STEPS, 1)).toEqual([{ a: "a0", b: "b0" }]);
});
