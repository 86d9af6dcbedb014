// The plan editor: the canvas, the form of what is selected, and the list of all that is there.
import { useSignalEffect } from "@preact/signals";
import { Trash2 } from "lucide-preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { reachable, url, type Palette } from "../api";
import { Fields, NameField } from "../forms/Fields";
import type { Schema } from "../forms/schema";
import type { Draft } from "../scenario/draft";
import { isTyping, useKeys, useLoad } from "../shell/hooks";
import { Listing } from "../shell/Listing";
import { IconButton } from "../shell/widgets";
import { colours } from "../shell/theme";
import { spaced } from "../shell/format";
import type { Board } from "./board";
import { editingOf, type Editing } from "./editing";
import { paintGuides } from "./guides";
import { boundsOf, floorsOf, keyOf, pathOf, SECTIONS, titleOf, type Item } from "./items";
import { handleKey, revealSelection } from "./keys";
import { PlanView, type PointerHandlers } from "./PlanView";
import { Toolbar } from "./Toolbar";
import { ToolPanel } from "./ToolPanel";

/** The keys that its form shows even while they are not set. */
const FIRST: Record<string, string[]> = {
  walls: ["material"],
  rooms: ["material", "open_to"],
  objects: ["kind"],
  doors: ["width", "open"],
  windows: ["width"],
  sensors: ["range", "facing", "hold"],
  people: ["routine", "speed"],
  radios: ["hub", "power"],
};

export function PlanEditor(props: { draft: Draft; schema: Schema; palette: Palette }) {
  const { draft } = props;
  const editing = editingOf(draft, props.palette);
  const board = useRef<Board>(null);
  const [items, plan, floor] = [
    editing.items.value,
    editing.preview.plan.value,
    editing.floor.value,
  ];
  const [selected, coverage, grid] = [
    editing.selected.value,
    editing.preview.coverage.value,
    editing.ground.tile,
  ];
  const images = usePictures(draft.about.id, items);
  const scene = useMemo(
    () => ({ items, plan, floor, selected, coverage, grid, images, allFields: true }),
    [items, plan, floor, selected, coverage, grid, images],
  );
  useSignalEffect(() => {
    if (editing.preview.question.value && reachable.value) void editing.preview.refresh();
  });
  useSignalEffect(() => {
    void [editing.cursor.value, editing.points.value, editing.tool.value, editing.kinds.value];
    board.current?.redrawOverlay();
  });
  useKeys((event) => !isTyping(event) && handleKey(event, editing, board.current!));

  useEffect(() => () => editing.cancelDrag(), [editing]);

  const reach = () => 9 * board.current!.pixel;
  const reframe = () => board.current!.frame(boundsOf(editing.items.value, null));
  /** A field hands in what was typed as it loses the focus, which must be before the plan is read. */
  const takeFocus = () => board.current!.stage.container().focus({ preventScroll: true });
  const hands: PointerHandlers = {
    press(at, event) {
      const under = board.current!.idAt(at);
      const wasSelected = under !== null && under === editing.selected.value;
      takeFocus(); // which may rename the selection
      editing.move(at, event.altKey, reach());
      return editing.press(at, wasSelected ? editing.selected.value : under, reach());
    },
    move: (at, event) => editing.move(at, event.altKey, reach()),
    release: (_, again) => editing.release(again, reach()),
    cancel: () => editing.cancelDrag(),
    click: (at) => editing.select(board.current!.idAt(at)),
    drop(at) {
      takeFocus();
      if (editing.tool.value === "select") return;
      editing.move(at, false, reach());
      editing.click();
    },
  };
  const used = [0, floor, ...floorsOf(items, plan)];
  const [lowest, highest] = [Math.min(...used) - 1, Math.max(...used) + 1];
  return (
    <div class="split">
      <div class="fill">
        <Toolbar editing={editing} onReframe={reframe} />
        <PlanView
          board={board}
          scene={scene}
          bounds={boundsOf(items, plan)}
          floors={Array.from({ length: Math.min(highest - lowest + 1, 230) }, (_, n) => lowest + n)}
          onFloor={(to) => editing.showFloor(to)}
          onHideCoverage={() => editing.hideCoverage()}
          hands={hands}
          overlay={(pen) => paintGuides(pen, editing, colours.value)}
          cursor={editing.tool.value === "select" ? undefined : "crosshair"}
        >
          {!items.length && !plan && editing.tool.value === "select" && (
            <div class="empty welcome">
              <h2>Draw your home</h2>
              <p>Press R, and drag out a room. Then add doors, furniture, sensors and people.</p>
              <p>If you have a picture of the plan, trace over it.</p>
            </div>
          )}
        </PlanView>
      </div>
      <aside class="side">
        <ToolPanel editing={editing} onReframe={reframe} />
        <Selection editing={editing} schema={props.schema} />
        <Listing
          groups={Object.entries(SECTIONS).map(([section, title]) => [
            title,
            listed(items, section),
          ])}
          selected={selected}
          onSelect={(key) => {
            editing.use("select");
            editing.select(key);
            revealSelection(editing, board.current!);
            takeFocus();
          }}
          empty="What you draw is listed here."
        />
      </aside>
    </div>
  );
}

function listed(items: Item[], section: string) {
  const own = items.filter((item) => item.section === section);
  return [...new Map(own.map((item) => [item.name, item])).values()].map((item) => ({
    key: keyOf(item),
    name: titleOf(item),
    note: [item.kind !== item.name && spaced(item.kind ?? ""), item.floor && `floor ${item.floor}`]
      .filter(Boolean)
      .join(", "),
  }));
}

function Selection({ editing, schema }: { editing: Editing; schema: Schema }) {
  const item = editing.chosen.value;
  // The form keeps its key over a rename, or the field that was clicked next would lose the focus.
  const form = useRef({ of: "", key: 0 }).current;
  if (!item) return null;
  if (form.of !== keyOf(item)) Object.assign(form, { of: keyOf(item), key: form.key + 1 });
  const [editable, path] = [editing.draft.editable, pathOf(item)];
  return (
    <section class="stack" aria-label="Selection">
      <div class="row">
        <div class="grow">
          {item.section === "walls" ? (
            <h2>Wall {Number(item.name) + 1}</h2>
          ) : (
            <NameField
              key={keyOf(item)}
              editable={editable}
              path={path}
              onRenamed={(name: string) => editing.select((form.of = keyOf({ ...item, name })))}
            />
          )}
        </div>
        <IconButton icon={Trash2} label="Delete" keys="Del" onClick={() => editing.discard()} />
      </div>
      <Fields
        key={form.key}
        schema={schema}
        editable={editable}
        path={path}
        first={FIRST[item.section]}
      />
    </section>
  );
}

function usePictures(id: string, items: Item[]) {
  const files = items.flatMap(({ section, entry }) =>
    section === "pictures" ? [String(entry?.file)] : [],
  );
  return useLoad(async () => {
    const images: Record<string, HTMLImageElement> = {};
    for (const file of files) {
      const image = Object.assign(new Image(), { src: url`scenarios/${id}/files/${file}` });
      await image.decode().then(
        () => (images[file] = image),
        () => {},
      );
    }
    return images;
  }, [files.join("/")]).value;
}
