// The state of the plan editor, and what the pointer and the keys do to it.
import { batch, computed, effect, signal } from "@preact/signals";
import type { Palette, Point, Rect } from "../api";
import type { Mapping, Path } from "../editable";
import type { Draft } from "../scenario/draft";
import { say } from "../shell/widgets";
import { entries, isMapping, valueAt, withValue } from "../yaml/data";
import { freshName, set } from "../yaml/edit";
import { listed } from "../yaml/wording";
import { copy, paste, withLaterNames, type Copied } from "./clipboard";
import { covering } from "./coverage";
import { distance, minus, snap, tidy } from "./geometry";
import {
  filledIn,
  homeOf,
  keyOf,
  numbers,
  partsOf,
  pathOf,
  SECTIONS,
  titleOf,
  written,
  type Item,
} from "./items";
import type { Ground } from "./placing";
import { Preview } from "./preview";
import { applied, handlesOf, movedWithContents, type Reshaping } from "./reshaping";
import { TOOLS, type Made } from "./tools";

const FINE_M = 0.05;
/** With one of these selected, the coverage of a radio would only be in the way. */
const UNRELATED_TO_RADIO = ["actuators", "sensors", "things", "people"];
const [LOWEST_FLOOR, HIGHEST_FLOOR] = [-20, 200];

/** A drag in progress. It is dropped if the text changes, since its items come from that text. */
interface Drag {
  text: string;
  from: Point;
  pull(to: Point, step: number): Reshaping;
  /** What it would write, once it has moved. */
  pending?: Reshaping;
}

const editors = new WeakMap<Draft, Editing>();

/** It lasts as long as its draft, so that the tool and the selection outlive the tab. */
export function editingOf(draft: Draft, palette: Palette): Editing {
  if (!editors.has(draft)) editors.set(draft, new Editing(draft, palette));
  return editors.get(draft)!;
}

/** The state of the plan editor. Its selection is always on the floor that it shows. */
export class Editing {
  readonly tool = signal("select");
  readonly kinds = signal<Record<string, string>>({});
  readonly floor = signal(0);
  readonly selected = signal<string | null>(null);
  /** The points that the tool has been given so far, and where the next would be. */
  readonly points = signal<Point[]>([]);
  readonly cursor = signal<Point | null>(null);
  readonly measured = signal<[Point, Point] | null>(null);
  private readonly drag = signal<Drag | null>(null);
  readonly preview: Preview;
  /** The radio whose coverage shows. It stays while the building around it is changed. */
  private readonly covered = signal<string | null>(null);
  /** While the pointer is down with a tool: whether that press began a new shape. */
  private pressed: { begins: boolean } | null = null;
  /** Where the tool last added something, and the text that this gave. */
  private placed: { at: Point; kind: string; text: string } | null = null;
  /** `renamings` is how many there had been when it was copied. */
  private copied: (Copied & { renamings: number }) | null = null;

  constructor(
    readonly draft: Draft,
    readonly palette: Palette,
  ) {
    const radios = () => covering(this.items.value, this.find(this.covered.value));
    this.preview = new Preview(draft, this.data, radios);
    effect(() => {
      const chosen = this.chosen.value;
      if (chosen?.at) this.floor.value = chosen.floor;
    });
    effect(() => {
      const key = this.selected.value;
      const section = key && partsOf(key).section;
      if (section === "radios") this.covered.value = key;
      else if (section && UNRELATED_TO_RADIO.includes(section)) this.covered.value = null;
    });
    effect(() => {
      if (this.drag.value?.text !== this.text) this.drag.value = null;
    });
  }

  private get text(): string {
    return this.draft.files.texts.value[this.draft.main];
  }

  private readonly data = computed(() => {
    let data = this.draft.data.value ?? {};
    const drag = this.drag.value;
    for (const [item, changes] of (drag?.text === this.text && drag.pending) || [])
      for (const [key, value] of Object.entries(changes))
        data = withValue(data, [...pathOf(item), key], value) as Mapping;
    return data;
  });

  readonly items = computed(() => written(this.data.value, this.preview.plan.value));
  readonly chosen = computed(() => this.find(this.selected.value));

  get ground(): Ground {
    const tile = Number(
      filledIn(valueAt(this.data.value, ["plan", "tile"]) ?? 0.5, this.data.value),
    );
    const { items, floor, palette } = this;
    return { items: items.value, floor: floor.value, tile: tile > 0 ? tile : 0.5, palette };
  }

  get kind(): string {
    const tool = this.tool.value;
    return this.kinds.value[tool] ?? TOOLS[tool].kinds?.(this.palette)[0] ?? "";
  }

  use(tool: string): void {
    batch(() => {
      this.cancelDrag();
      this.tool.value = tool;
      [this.points.value, this.measured.value, this.cursor.value] = [[], null, null];
      this.placed = null;
      if (tool !== "select") this.select(null);
    });
  }

  /** Gives up one thing at a time: a drag, the tool, and then the selection and the coverage. */
  escape(): void {
    if (this.drag.value) this.cancelDrag();
    else if (this.tool.value !== "select") this.use("select");
    else this.selected.value = this.covered.value = null;
  }

  hideCoverage(): void {
    if (this.selected.value === this.covered.value) this.select(null);
    this.covered.value = null;
  }

  select(key: string | null): void {
    this.selected.value = key;
  }

  /** The selection stays only if it is on that floor too, as stairs are. */
  showFloor(floor: number): void {
    batch(() => {
      this.cancelDrag();
      this.measured.value = null;
      this.floor.value = Math.min(Math.max(floor, LOWEST_FLOOR), HIGHEST_FLOOR);
      if (!this.chosen.value?.at || this.chosen.value.floor !== this.floor.value) this.select(null);
    });
  }

  /** Selects the item that a path of the file leads into. Returns whether there is one. */
  selectAt(path: Path): boolean {
    const item = this.items.value.find((each) => pathOf(each).every((key, n) => key === path[n]));
    if (item) this.select(keyOf(item));
    return item !== undefined;
  }

  /** A room or a picture moves only once it is selected, so that a drag over it can pan. */
  press(at: Point, under: string | null, reach: number): boolean {
    if (this.tool.value !== "select") {
      this.pressed = { begins: !this.points.value.length };
      if (TOOLS[this.tool.value].clicks === 2 && this.pressed.begins)
        this.points.value = [this.cursor.value ?? at];
      return true;
    }
    const chosen = this.chosen.value;
    const handle = chosen && handlesOf(chosen).find((each) => distance(each.at, at) < reach);
    const item = handle ? chosen : this.find(under);
    if (!item || (item !== chosen && ["rooms", "pictures"].includes(item.section))) return false;
    this.selected.value = keyOf(item);
    const ground = this.ground;
    const pull = (to: Point, step: number): Reshaping =>
      handle
        ? [[item, handle.pull(to, step)]]
        : movedWithContents(item, minus(to, at), step, ground);
    this.drag.value = { text: this.text, from: at, pull };
    return true;
  }

  move(at: Point, fine: boolean, reach: number): void {
    const step = fine ? FINE_M : this.ground.tile;
    const draws = TOOLS[this.tool.value].clicks > 1 && this.tool.value !== "ruler";
    if (this.tool.value !== "select") this.cursor.value = draws ? snap(at, step) : at;
    const drag = this.drag.value;
    if (!drag || (!drag.pending && distance(at, drag.from) < reach / 2)) return;
    try {
      const pending = drag.pull(at, step);
      if (Object.keys(pending[0][1]).length) this.drag.value = { ...drag, pending };
    } catch {
      // It cannot go there, so it stays where it last could.
    }
  }

  /** The second click of a double click may close a shape, but begins none. */
  release(again: boolean, reach: number): void {
    const [pressed, pending] = [this.pressed, this.drag.value?.pending];
    batch(() => {
      this.cancelDrag();
      if (pending) this.change(() => pending);
      else if (pressed?.begins && again) this.points.value = [];
      else if (pressed) this.click(reach / 2);
    });
  }

  cancelDrag(): void {
    this.pressed = this.drag.value = null;
  }

  /** Gives the tool the point under the cursor. Within `reach` of what it just added, it adds none. */
  click(reach = 0): void {
    const [tool, before, at] = [TOOLS[this.tool.value], this.points.value, this.cursor.value];
    if (!at) return;
    const last = tool.clicks === 1 && this.placed?.text === this.text ? this.placed : null;
    if (last?.kind === this.kind && distance(last.at, at) <= reach) return;
    const repeats = before.some((point) => distance(point, at) < 0.02);
    if (repeats && before.length < 3) return;
    const points = repeats ? before : [...before, at];
    this.points.value = repeats || points.length >= tool.clicks ? [] : points;
    if (this.points.value.length) return;
    if (!tool.make) return void (this.measured.value = [points[0], points[1]]);
    this.trying(() => {
      this.add(tool.make!(points, this.kind, this.ground));
      this.placed = { at, kind: this.kind, text: this.text };
    });
  }

  /** It drops the selection too, so that one press too many deletes nothing. */
  takeBackPoint(): void {
    this.cancelDrag();
    this.points.value = this.points.value.slice(0, -1);
    this.select(null);
  }

  add({ section, stem, entry }: Made): void {
    const data = this.data.value;
    const names = (home: string) =>
      entries(valueAt(data, homeOf(home))).map(([key]) => String(key));
    const cut = this.copied?.cutTo === undefined ? [] : this.copied.members.map((it) => it.name);
    const taken = [...Object.keys(SECTIONS).flatMap(names), ...cut];
    const name = section === "walls" ? String(names(section).length) : freshName(taken, stem);
    batch(() => {
      this.draft.editable.change((text) => {
        // A person who is added here never stops, so the run needs a duration.
        const endless = section === "people" && !data.duration && !data.until;
        return set(
          endless ? set(text, ["duration"], "1d") : text,
          pathOf({ section, name }),
          entry,
        );
      });
      this.selected.value = keyOf({ section, name });
    });
  }

  change(reshaping: () => Reshaping): void {
    const apply = (text: string) =>
      reshaping().reduce((so, [item, changes]) => applied(so, item, changes), text);
    this.trying(() => this.draft.editable.change(apply));
  }

  discard(keepsContents = false): void {
    const item = this.chosen.value;
    if (!item) return;
    this.draft.editable.discard([pathOf(item)], keepsContents);
    this.selected.value = null;
  }

  copy(): void {
    this.copied = this.copyOfSelection(false) ?? this.copied;
  }

  cut(): void {
    const copied = this.copyOfSelection(true);
    if (!copied) return;
    this.draft.editable.discard(copied.members.map(pathOf), true);
    this.copied = { ...copied, cutTo: this.text };
    this.select(null);
    say(`Cut ${listed(copied.members.map(titleOf))}. Pasting brings back all that went with it.`);
  }

  duplicate(): void {
    this.paste(this.copyOfSelection(false));
  }

  paste(copied = this.copied): void {
    this.cancelDrag();
    if (!copied) return;
    const target = {
      ...this.ground,
      mapped: this.preview.plan.value?.ground ?? {},
      chosen: this.chosen.value,
    };
    this.trying(() => {
      const later = this.draft.renamings.slice(copied.renamings);
      const { text, key } = paste(withLaterNames(copied, later, this.text), this.text, target);
      batch(() => {
        this.draft.editable.change(() => text);
        this.select(key);
      });
    });
  }

  private copyOfSelection(cutting: boolean) {
    this.cancelDrag();
    const item = this.chosen.value;
    const renamings = this.draft.renamings.length;
    return item ? { ...copy(item, this.items.value, this.text, cutting), renamings } : null;
  }

  /** Stretches the picture on this floor, so that the measured line becomes so long. */
  rescale(metres: number): void {
    const [[from, to], picture] = [this.measured.value!, this.picture];
    const rect = numbers<Rect>(picture?.entry?.rect, 4);
    const factor = metres / distance(from, to);
    if (picture && rect)
      this.change(() => [
        [picture, { rect: [rect[0], rect[1], tidy(rect[2] * factor), tidy(rect[3] * factor)] }],
      ]);
    this.use("room");
  }

  get picture(): Item | undefined {
    const pictures = this.items.value.filter((item) => item.section === "pictures");
    return pictures.findLast((item) => item.floor === this.floor.value && isMapping(item.entry));
  }

  /** Stairs are on two floors. */
  private find(key: string | null): Item | undefined {
    const found = this.items.value.filter((item) => keyOf(item) === key);
    return found.find((item) => item.floor === this.floor.value) ?? found[0];
  }

  private trying(work: () => void): void {
    try {
      work();
    } catch (error) {
      say((error as Error).message, true);
    }
  }
}
