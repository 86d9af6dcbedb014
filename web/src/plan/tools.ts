// The editor's tools: the key and the kinds of each, and the entry that its clicks make.
import {
  AppWindow,
  Armchair,
  BrickWall,
  ChevronsUp,
  DoorOpen,
  MousePointer2,
  Pentagon,
  Radar,
  Ruler,
  Square,
  User,
  Wifi,
  type LucideIcon,
} from "lucide-preact";
import type { Palette, Point } from "../api";
import type { Mapping } from "../editable";
import { areaOf, boxAround, distance, snap } from "./geometry";
import {
  behaviour,
  inWall,
  objectAt,
  onFloor,
  ROAMING,
  sensorAt,
  standing,
  type Ground,
} from "./placing";

export interface Made {
  section: string;
  stem: string;
  entry: Mapping;
}
export interface Tool {
  label: string;
  key: string;
  icon: LucideIcon;
  hint: string;
  /** How many points it takes. */
  clicks: number;
  kinds?(palette: Palette): string[];
  /** Throws an error with advice if nothing can go there. */
  make?(points: Point[], kind: string, ground: Ground): Made;
}

const MATERIALS = ["drywall", "brick", "concrete", "wood", "glass", "coated_glass", "metal"];
const builtOf = (material: string, { floor }: Ground): Mapping => ({
  ...(material === "drywall" ? {} : { material }),
  ...onFloor(floor),
});

function opening(stem: string): Tool["make"] {
  return ([point], _, ground) => {
    const at = inWall(point, ground);
    if (!at) throw new Error(`A ${stem} goes in a wall. Click on one.`);
    return { section: `${stem}s`, stem, entry: { at, ...onFloor(ground.floor) } };
  };
}

export const TOOLS: Record<string, Tool> = {
  select: { label: "Select", key: "v", icon: MousePointer2, clicks: 0, hint: "" },
  room: {
    ...{ label: "Room", key: "r", icon: Square, clicks: 2, kinds: () => MATERIALS },
    hint: "Drag from one corner to the opposite one.",
    make(points, material, ground) {
      const rect = boxAround(points);
      if (!rect[2] || !rect[3]) throw new Error("A room needs a width and a depth.");
      return { section: "rooms", stem: "room", entry: { rect, ...builtOf(material, ground) } };
    },
  },
  polygon: {
    ...{ label: "Room of any shape", key: "g", icon: Pentagon, clicks: Infinity },
    hint: "Click each corner, and then the first again. Backspace takes one back.",
    kinds: () => MATERIALS,
    make(polygon, material, ground) {
      if (polygon.length < 3) throw new Error("A room needs three corners or more.");
      if (!areaOf(polygon)) throw new Error("A room's corners cannot all lie on one line.");
      return { section: "rooms", stem: "room", entry: { polygon, ...builtOf(material, ground) } };
    },
  },
  wall: {
    ...{ label: "Wall", key: "w", icon: BrickWall, clicks: 2, kinds: () => MATERIALS },
    hint: "Rooms have their own walls. Drag to add a further one.",
    make([from, to], material, ground) {
      if (!distance(from, to)) throw new Error("A wall needs two different ends.");
      return { section: "walls", stem: "", entry: { from, to, ...builtOf(material, ground) } };
    },
  },
  door: {
    ...{ label: "Door", key: "d", icon: DoorOpen, clicks: 1, make: opening("door") },
    hint: "Click on a wall. A door in an outer wall lets people go out.",
  },
  window: {
    ...{ label: "Window", key: "n", icon: AppWindow, clicks: 1, make: opening("window") },
    hint: "Click on a wall.",
  },
  stairs: {
    ...{ label: "Stairs", key: "t", icon: ChevronsUp, clicks: 1 },
    hint: "Click where they go up. Then draw a room over them on the floor above.",
    make: ([at], _, { floor, tile }) => ({
      ...{ section: "stairs", stem: "stairs" },
      entry: { at: standing(at, tile), floors: [floor, floor + 1] },
    }),
  },
  object: {
    ...{ label: "Object", key: "o", icon: Armchair, clicks: 1 },
    hint: "Drag one in, or click where it goes.",
    kinds: (palette) => [...palette.objects, "other"],
    make: ([at], kind, ground) => ({
      ...{ section: "objects", stem: kind === "other" ? "object" : kind },
      entry: { rect: objectAt(kind, at, ground), ...onFloor(ground.floor) },
    }),
  },
  sensor: {
    ...{ label: "Sensor", key: "s", icon: Radar, clicks: 1 },
    hint: "Drag one in, or click where it goes: in a room, or on an object, door or window.",
    kinds: (palette) => Object.keys(palette.sensors),
    make: ([at], type, ground) => ({
      ...{ section: "sensors", stem: `${type}_sensor` },
      entry: { type, ...sensorAt(type, at, ground) },
    }),
  },
  radio: {
    ...{ label: "Radio", key: "a", icon: Wifi, clicks: 1 },
    kinds: (palette) => Object.keys(palette.radios),
    hint: "Drag one in, or click where it goes.",
    make: ([at], kind, { floor, palette }) => ({
      ...{ section: "radios", stem: palette.radios[kind].stem },
      entry: { ...palette.radios[kind].entry, at: snap(at, 0.05), ...onFloor(floor) },
    }),
  },
  person: {
    ...{ label: "Person", key: "p", icon: User, clicks: 1 },
    hint: "Click where they start. A daily routine needs a bed, a toilet, a shower and a stove.",
    kinds: (palette) => [ROAMING, ...palette.routines],
    make: ([at], kind, { floor, tile }) => ({
      ...{ section: "people", stem: "person" },
      entry: { at: standing(at, tile), ...onFloor(floor), ...behaviour(kind) },
    }),
  },
  ruler: {
    ...{ label: "Measure", key: "m", icon: Ruler, clicks: 2 },
    hint: "Drag along something whose length you know, to set the scale of the picture under it.",
  },
};
