// A run's plan, with what happens on it. While it is live, people and devices can be put in and moved.
import { useMemo, useRef, useState } from "preact/hooks";
import { get, url, type Palette, type Point, type Stage } from "../api";
import type { Board } from "../plan/board";
import { covering } from "../plan/coverage";
import { distance } from "../plan/geometry";
import { boundsOf, floorsOf, keyOf, sketched } from "../plan/items";
import { circle, pixelOf, stroke } from "../plan/pen";
import { standing } from "../plan/placing";
import { PlanView, type PointerHandlers } from "../plan/PlanView";
import { TOOLS, type Made } from "../plan/tools";
import { useAnimation, useLoad } from "../shell/hooks";
import { attempt } from "../shell/widgets";
import { colours } from "../shell/theme";
import { spaced } from "../shell/format";
import { freshName } from "../yaml/edit";
import { PlanActivity } from "./planActivity";
import type { Viewing } from "./RunPicture";

const ADDED = ["person", "sensor", "radio"];
const MOVING = ["people", "things"];
const GRID_M = 0.1;

export function LivePlan({ feed, stage, selected, onSelect, edit }: Viewing) {
  const plan = stage.sketch!.plan!;
  const board = useRef<Board>(null);
  const items = useMemo(
    () => sketched(plan).filter((item) => !MOVING.includes(item.section)),
    [plan],
  );
  const life = useMemo(() => new PlanActivity(feed, stage, items), [feed, stage, items]);
  const floors = floorsOf(items, plan);
  const [floor, setFloor] = useState(floors.includes(0) ? 0 : floors[0]);
  const [adding, setAdding] = useState("");
  /** Their names are taken before the stage shows them. */
  const added = useRef<string[]>([]);
  const held = useRef<{ name: string; from: Point; at: Point } | null>(null);
  const palette = useLoad(async () => edit && get<Palette>(url`palette`), [!edit]).value;
  const radios = covering(
    items,
    items.find((item) => keyOf(item) === selected),
  );
  const coverage = useLoad(async () => {
    const query = new URLSearchParams(radios.map((name) => ["covering", name]));
    return radios.length
      ? (await get<Stage>(`${url`runs/${feed.id}/stage`}?${query}`)).sketch?.coverage
      : null;
  }, [radios.join("/")]).value;
  const scene = useMemo(
    () => ({ items, plan, floor, selected, coverage }),
    [items, plan, floor, selected, coverage],
  );
  useAnimation(() => board.current!.redrawOverlay());

  const [tool, kind] = adding.split("/");
  const wearers = plan.marks.filter((mark) => mark.section === "people").map(({ name }) => name);
  const isWorn = (type: string) => palette?.sensors[type]?.ways.join() === "wearer";
  const worn = tool === "sensor" && isWorn(kind);

  const addOn = (wearer: string) =>
    install({ section: "sensors", stem: `${wearer}_${kind}`, entry: { type: kind, wearer } });

  async function add(at: Point) {
    const wearer = worn && near(at);
    if (wearer) return addOn(wearer);
    const ground = { items, floor, tile: GRID_M, palette: palette! };
    return install(TOOLS[tool].make!([at], kind, ground));
  }

  async function install({ section, stem, entry }: Made) {
    setAdding("");
    const names = [...plan.marks.map((mark) => mark.name), ...Object.keys(stage.sensors)];
    const name = freshName([...names, ...added.current], section === "people" ? "visitor" : stem);
    await edit!(
      section === "people"
        ? { do: "add_person", name, ...entry }
        : { do: "add_device", section, name, spec: entry },
    );
    added.current.push(name);
    onSelect(keyOf({ section, name }));
  }

  const near = (at: Point) => life.personNear(at, 10 * board.current!.pixel);
  const hands: PointerHandlers = {
    press(at) {
      const name = !adding && edit && near(at);
      if (name) onSelect(`people/${name}`);
      return Boolean((held.current = name ? { name, from: at, at } : null));
    },
    move: (at) => void (held.current && (held.current.at = at)),
    release(at) {
      const { name, from } = held.current!;
      held.current = null;
      if (distance(from, at) > 12 * board.current!.pixel)
        void attempt(() => edit!({ do: "move_person", name, at: standing(at, GRID_M), floor }));
    },
    click(at) {
      if (adding && edit) void attempt(() => add(at));
      else onSelect(life.keyNear(at, 10 * board.current!.pixel) ?? board.current!.idAt(at));
    },
  };

  return (
    <PlanView
      board={board}
      scene={scene}
      bounds={boundsOf(items, plan)}
      floors={floors}
      onFloor={setFloor}
      hands={hands}
      cursor={adding ? "crosshair" : undefined}
      overlay={(pen) => {
        life.paint(pen, floor, selected, colours.peek());
        if (!held.current) return;
        pen.beginPath();
        circle(pen, held.current.at, 9 * pixelOf(pen));
        stroke(pen, colours.peek().person, 2, [3, 3]);
      }}
    >
      {edit && palette && (
        <div class="over north-west">
          <select
            aria-label="Add to the run"
            value={adding}
            onChange={(event) => setAdding(event.currentTarget.value)}
          >
            <option value="">Add to the run…</option>
            {ADDED.map((tool) => (
              <optgroup key={tool} label={TOOLS[tool].label}>
                {TOOLS[tool].kinds!(palette)
                  .filter((kind) => wearers.length || !isWorn(kind))
                  .map((kind) => (
                    <option key={kind} value={`${tool}/${kind}`}>
                      {spaced(kind)}
                    </option>
                  ))}
              </optgroup>
            ))}
          </select>
          {worn ? (
            <select
              aria-label="Who wears it"
              onChange={({ currentTarget: { value } }) => attempt(() => addOn(value))}
            >
              <option value="">Who wears it…</option>
              {wearers.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          ) : (
            adding && <SpotField hint="Click where it goes, or type" action="Add" onSpot={add} />
          )}
        </div>
      )}
    </PlanView>
  );
}

/** Fields for typing a point, for users without a pointer. */
export function SpotField(props: {
  hint: string;
  action: string;
  onSpot(at: Point): Promise<unknown>;
}) {
  function submit(event: SubmitEvent) {
    event.preventDefault();
    const typed = new FormData(event.currentTarget as HTMLFormElement);
    void attempt(() => props.onSpot([Number(typed.get("x")), Number(typed.get("y"))]));
  }
  return (
    <form class="row spot" onSubmit={submit}>
      <span class="soft small grow">{props.hint}</span>
      {["x", "y"].map((axis) => (
        <input
          key={axis}
          name={axis}
          aria-label={`${axis} in metres`}
          placeholder={axis}
          type="number"
          step="any"
          required
        />
      ))}
      <button>{props.action}</button>
    </form>
  );
}
