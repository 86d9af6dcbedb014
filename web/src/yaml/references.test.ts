// The tables of references keep up with the schema.
import { expect, test } from "vitest";
import written from "../../../docs/scenario.schema.json?raw";
import { childOf, kindOf, shapesOf, type Schema } from "../forms/schema";
import { fits } from "./data";
import { SYNTAXES } from "./mentions";
import { REFERENCES } from "./references";

const schema: Schema = JSON.parse(written);

/** The keys that take free text which is never the name of another entry. */
const NO_REFERENCES = `name|about|timezone
  parameters|routines|sensors|people|things|crowds|actuators|nodes|radios|drones|alerts.?
  simulators|expect|metrics.?  plan|fleet.*.?  forecast.patterns.?  fleet.*.*.sensors.?
  parameters.*  parameters.*.min|max|choices|about  metrics.*.about
  plan.map  plan.*.*.kind|file
  routines.*.between  routines.*.activities.*.start|lasts|until|do|instead|label|days
  sensors.*.rooms  people.*.household  together.?  together.*.start|lasts|do|label|days
  together.*.before|during|after|missed.do|label|lasts
  things.*.description|keywords|category  things.*.characteristics.*  things.*.characteristics.?
  crowds.*.after|pause|label  crowds.*.on.*.after|pause|label
  crowds.*.waves.first|every  nodes.*.zone  nodes.*.models.?  nodes.*.models.*.inputs.?
  nodes.*.models.*.driver|quantity|zone|file|column|is|is_not|then|otherwise
  mqtt.command_topic|state_topic|zigbee2mqtt_base  mqtt.keys.*  mqtt.keys.?  mqtt.values.?
  mqtt.values.*.*  mqtt.values.*.?  mqtt.friendly_names.*
  sensors.*.device
  mqtt.base|topic|payload|xes_base  mqtt.send.payload  simulators.*.listens  simulators.*.settings.?
  until.reading.*  until.reading.*.is|is_not  alerts|expect.*.*.*  alerts|expect.*.*.*.is|is_not
  forecast.patterns.*.reading.*  forecast.patterns.*.reading.*.is|is_not
  forecast.patterns.*.countermeasure|all_clear.payload
  fleet.streets  fleet.words.*  fleet.zones.*.in  fleet.*.*.contact.*  fleet.*.*.sensors.*.contact.*
  fleet.*.*.feature_class|feature_code|seats|file|lifetime|timetable
  fleet.things.*.stay|retry|leg|offline|uptime  fleet.things.*.arrivals.every
  fleet.*.*.radio  fleet.lorawan.gateways.?  climate.weather  propagation.coverage.?
  fleet.*.*.characteristics.?  fleet.*.*.sensors.*.characteristics.?
  fleet.*.*.sensors.*.property|unit|distribution|fit|column
  fleet.*.*.sensors.*.fails_after|repair|after|lifetime`.split(/\s+/);

/** With `*` for a name, and `?` for the keys of a mapping. Times and durations are left out. */
function textKeys(node: Schema, path: string[]): string[][] {
  if (node.$ref?.endsWith("JsonValue") || /^\d/.test(String(node.examples?.[0]))) return [];
  if (node.anyOf) return node.anyOf.flatMap((one) => textKeys(one, path));
  if (node.$ref) return textKeys(schema.$defs![node.$ref.replace(/.*\//, "")], path);
  return (node.type ? shapesOf(schema, node) : []).flatMap((shape) => {
    const keys = Object.entries(shape.properties ?? {});
    if (kindOf(shape) === "group") return keys.flatMap(([key, it]) => textKeys(it, [...path, key]));
    if (kindOf(shape) === "list") return textKeys(childOf(shape, 0)!, path);
    if (kindOf(shape) === "map" && typeof shape.additionalProperties === "object")
      return [[...path, "?"], ...textKeys(childOf(shape, "")!, [...path, "*"])];
    return kindOf(shape) === "text" ? [path] : [];
  });
}

const keys = textKeys(schema, []);
const references = Object.keys({ ...REFERENCES, ...SYNTAXES });
const takes = (pattern: string, key: string[]) =>
  fits(key, pattern) && pattern.endsWith("?") === (key.at(-1) === "?");

test("every key that takes text is listed, either as holding names or as holding none", () => {
  const patterns = [...references, ...NO_REFERENCES];
  const forgotten = keys.filter((key) => !patterns.some((pattern) => takes(pattern, key)));
  expect([...new Set(forgotten.map((key) => key.join(".")))]).toEqual([]);
});

test("the schema has every key that is listed", () => {
  const patterns = [...references, ...NO_REFERENCES];
  expect(patterns.filter((pattern) => !keys.some((key) => takes(pattern, key)))).toEqual([]);
});
