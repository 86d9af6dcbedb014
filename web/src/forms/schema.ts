// Reads the scenario's JSON Schema: what shapes a value may take, and which one it has.
import type { Data, Mapping, Path } from "../editable";
import { isMapping, valueAt } from "../yaml/data";
import type { Vocabulary } from "../yaml/implied";

/** A page of the forms. */
export interface Section {
  heading: string;
  title: string;
  path: Path;
  about: string;
  /** What to do while a section of named entries has none. */
  empty?: string;
  /** Only these keys of the mapping at `path`. */
  only?: string[];
}

export interface Schema {
  $defs?: Record<string, Schema>;
  $ref?: string;
  anyOf?: Schema[];
  type?: string | string[];
  const?: Data;
  enum?: Data[];
  pattern?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  items?: Schema;
  prefixItems?: Schema[];
  minItems?: number;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  description?: string | null;
  default?: Data;
  examples?: Data[];
  contentMediaType?: string;
  /** It names a file beside the scenario, with this ending. */
  "x-file"?: string;
  /** The keys that say where an entry is, of which it takes one. */
  "x-ways"?: string[];
  /** The keys whose starting value only makes an entry complete, with those that replace each. */
  "x-stand-ins"?: Record<string, string[]>;
  "x-pages"?: Section[];
  "x-commands"?: string[];
  "x-ail"?: Vocabulary & { instructions: Record<string, string>; kinds: string[] };
}

export type Kind = "group" | "map" | "list" | "row" | "choice" | "switch" | "number" | "text";

const ANYTHING: Schema[] = [{ type: "string" }, { type: "array" }, { type: "object" }];

/** The alternatives, but for "empty" and "a `$parameter`", which every value may be. */
export function shapesOf(schema: Schema, node: Schema): Schema[] {
  if (node.$ref) return shapesOf(schema, schema.$defs?.[node.$ref.replace(/.*\//, "")] ?? {});
  if (node.anyOf) return node.anyOf.flatMap((one) => shapesOf(schema, one));
  if (node.type === "null" || (node.type === "string" && node.pattern === "^\\$")) return [];
  return node.type || node.enum || "const" in node ? [node] : ANYTHING;
}

export function kindOf(shape: Schema): Kind {
  const [type] = [shape.type].flat();
  if (shape.enum || "const" in shape) return "choice";
  if (type === "object") return shape.properties ? "group" : "map";
  if (type === "array") return shape.prefixItems ? "row" : "list";
  if (type === "boolean") return "switch";
  return type === "number" || type === "integer" ? "number" : "text";
}

export function isScalar(shape: Schema): boolean {
  return ["choice", "switch", "number", "text"].includes(kindOf(shape));
}

/** The shape that a value has; undefined if it has none of them. */
export function shapeOf(shapes: Schema[], value: Data | undefined): Schema | undefined {
  const first = (...kinds: Kind[]) =>
    kinds.map((kind) => shapes.find((shape) => kindOf(shape) === kind)).find(Boolean);
  if (value === undefined || value === null) return shapes[0];
  if (isMapping(value)) {
    return shapes.find((shape) => typesOf(shape).includes(value.type)) ?? first("group", "map");
  }
  if (Array.isArray(value)) {
    const names = value.some((item) => !/^[-\d$]/.test(typeof item === "object" ? "" : `${item}`));
    return names || !value.length ? first("list", "row") : first("row", "list");
  }
  if (typeof value === "boolean") return first("switch", "text");
  return first("choice", "number", "text");
}

/** The values of `type` that lead to this shape. */
export function typesOf(shape: Schema): Data[] {
  const type = shape.properties?.type;
  return type ? choicesOf(shapesOf({}, type)) : [];
}

export function choicesOf(shapes: Schema[]): Data[] {
  return shapes.flatMap((shape) => shape.enum ?? (shape.const === undefined ? [] : [shape.const]));
}

/** What a shape says of one of its keys or items. */
export function childOf(shape: Schema, key: string | number): Schema | undefined {
  if (kindOf(shape) === "map") {
    return typeof shape.additionalProperties === "object" ? shape.additionalProperties : {};
  }
  if (kindOf(shape) === "list") return shape.items ?? {};
  if (shape.prefixItems) return shape.prefixItems[Number(key)];
  return shape.properties && Object.hasOwn(shape.properties, key)
    ? shape.properties[key]
    : undefined;
}

/** What the schema says of the value at `path`, given the `type`s in `data` on the way there. */
export function nodeAt(schema: Schema, data: Mapping, path: Path): Schema | undefined {
  return path.reduce<Schema | undefined>((node, key, depth) => {
    const shapes = node ? shapesOf(schema, node) : [];
    const value = valueAt(data, path.slice(0, depth));
    const fitting =
      typeof key === "number"
        ? shapeOf(shapes, Array.isArray(value) ? value : [])
        : shapeOf(shapes, isMapping(value) ? value : {});
    return fitting && childOf(fitting, key);
  }, schema);
}
