// What the keys do in the plan editor.
import type { Point } from "../api";
import { say } from "../shell/widgets";
import type { Board } from "./board";
import type { Editing } from "./editing";
import { middle, plus, snap } from "./geometry";
import { boxOf } from "./items";
import { ARROWS } from "./PlanView";
import { movedWithContents, resized } from "./reshaping";
import { TOOLS } from "./tools";

/** Says whether the key meant anything. */
export function handleKey(event: KeyboardEvent, editing: Editing, board: Board): boolean {
  const key = event.key.toLowerCase();
  const onCanvas = (event.target as Element).matches(".plan, body");
  const tool = Object.keys(TOOLS).find((name) => TOOLS[name].key === key);
  const [arrow, hasTool] = [ARROWS[event.key], editing.tool.value !== "select"];
  if (event.ctrlKey || event.metaKey) {
    const isForText = getSelection()?.toString() && !(event.target as Element).matches(".plan");
    if (!["c", "x", "v", "d"].includes(key) || isForText) return false;
    if (key === "c") editing.copy();
    else if (key === "x") ifInSight(editing, board, () => editing.cut());
    else if (!event.repeat) {
      if (key === "v") editing.paste();
      else editing.duplicate();
      revealSelection(editing, board);
    }
  } else if (tool && !event.altKey) {
    editing.use(tool);
    board.stage.container().focus();
  } else if (key === "escape") editing.escape();
  else if (key === "delete" || key === "backspace") {
    if (editing.points.value.length) editing.takeBackPoint();
    else ifInSight(editing, board, () => editing.discard(event.shiftKey));
  } else if (key === "pageup" || key === "pagedown")
    editing.showFloor(editing.floor.value + (key === "pageup" ? 1 : -1));
  else if (key === "enter" && onCanvas && hasTool) {
    editing.cursor.value ??= snap(middle(board.visible), editing.ground.tile);
    editing.click();
  } else if (arrow && onCanvas) obeyArrow(arrow, event.shiftKey, editing, board);
  else return false;
  return true;
}

export function revealSelection(editing: Editing, board: Board): void {
  const box = boxOf(editing.chosen.value);
  if (box) board.reveal(box);
}

function obeyArrow([x, y]: Point, resizes: boolean, editing: Editing, board: Board): void {
  const [item, ground] = [editing.chosen.value, editing.ground];
  const by: Point = [x * ground.tile, y * ground.tile];
  if (editing.tool.value !== "select" && !resizes)
    editing.cursor.value = snap(
      plus(editing.cursor.value ?? middle(board.visible), by),
      ground.tile,
    );
  else if (item?.at)
    ifInSight(editing, board, () => {
      editing.change(() =>
        resizes ? [[item, resized(item, by)]] : movedWithContents(item, by, ground.tile, ground),
      );
      revealSelection(editing, board);
    });
  else board.pan(-60 * x, -60 * y);
}

/** A selection that has been panned out of sight is shown first, and not changed unseen. */
function ifInSight(editing: Editing, board: Board, change: () => void): void {
  const box = boxOf(editing.chosen.value);
  if (!box || board.shows(box)) return change();
  board.reveal(box);
  say("The selection was out of sight. Press the key again to change it.");
}
