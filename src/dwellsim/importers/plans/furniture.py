"""Turns furniture into objects, and staircases into stairs."""

from shapely import Polygon, box

from dwellsim.importers.plans.building_parts import DrawnStairs, Piece
from dwellsim.importers.plans.draft import Entry, PlanDraft, slug
from dwellsim.importers.plans.floors import NumberedFloor
from dwellsim.importers.plans.shapes import (
    dot_at,
    metres,
    nearest_on,
    outlined,
    polygons_in,
    position,
)
from dwellsim.space.furniture import FURNITURE, kind_of
from dwellsim.space.spec import WIDEST_STAIRS_M

_FLAT = 8  # people step on what is no higher
_RAISED = 35  # what starts higher lies on something, or hangs
_OVERHEAD = 120  # what starts higher is in nobody's way
_FIRST_STEP = 50
_WALK_FOR_RISE = 2  # climbing a metre takes as long as walking this many
_LANDING = 150  # how far from a room a staircase may end


def add_furniture(floor: NumberedFloor, floors: list[NumberedFloor], draft: PlanDraft) -> None:
    for stairs in floor.stairs:
        _add_drawn_stairs(stairs, floor, floors, draft)
    for piece in floor.pieces:
        if piece.role == "stairs":
            _add_stairs(piece, floor, floors, draft)
        elif not piece.is_opening():
            kind = piece.kind
            if piece.role == "trimming" or (piece.elevation > _RAISED and kind not in FURNITURE):
                draft.left_out["ornaments that hang or lie on something"] += 1
            elif not _add_object(piece, kind, floor, draft):
                draft.left_out["pieces of furniture outside the rooms"] += 1


def _add_object(piece: Piece, kind: str | None, floor: NumberedFloor, draft: PlanDraft) -> bool:
    """Add only the piece's part in one room, so that it never sticks out through a wall."""
    outline = piece.outline()
    parts = [
        part
        for room in floor.rooms_under(outline)
        for part in polygons_in(room.shape.intersection(outline))
    ]
    if sum(part.area for part in parts) < outline.area / 3:
        return False
    shape: Polygon = max(parts, key=lambda part: part.area)
    if shape.area > 0.97 * shape.envelope.area:
        shape = box(*shape.bounds)
    name, entry = slug(piece.name), outlined(shape)
    if kind and kind != kind_of(name, None):
        entry["kind"] = kind
    if piece.elevation >= _OVERHEAD or piece.elevation + piece.height <= _FLAT:
        entry["walkable"] = True
    draft.add("objects", name, "object", floor.number, entry)
    return True


def _add_stairs(
    piece: Piece, drawn_on: NumberedFloor, floors: list[NumberedFloor], draft: PlanDraft
) -> None:
    """The first step is at the piece's front, and the last at its back."""
    bottom = drawn_on.elevation + piece.elevation
    lower = min(floors, key=lambda floor: abs(floor.elevation - bottom))
    upper = next((floor for floor in floors if floor.elevation > lower.elevation), None)
    end = max(piece.depth - _FIRST_STEP, 0) / 2
    foot = _landing(lower, piece.point(0, end))
    head = _landing(upper, piece.point(0, -end)) if upper else None
    halfway = (lower.elevation + (upper or lower).elevation) / 2
    if upper is None or foot is None or head is None or bottom + piece.height < halfway:
        draft.left_out["staircases that join no two floors"] += 1
        return
    entry: Entry = {"at": position(foot), "to": position(head)}
    entry |= {
        "floors": [lower.number, upper.number],
        "width": metres(min(max(piece.width, 50), WIDEST_STAIRS_M * 100)),
    }
    name = draft.add("stairs", slug(piece.name), "stairs", 0, entry)
    if piece.depth > 1.5 * piece.width and end > _FIRST_STEP:
        steps = piece._replace(
            name=f"{name} steps",
            centre=piece.point(0, -_FIRST_STEP / 2),
            depth=2 * end,
            elevation=0,
        )
        _add_object(steps, None, lower, draft)


def _add_drawn_stairs(
    stairs: DrawnStairs, lower: NumberedFloor, floors: list[NumberedFloor], draft: PlanDraft
) -> None:
    upper = next((floor for floor in floors if floor.elevation == stairs.top_elevation), None)
    foot, head = _landing(lower, stairs.foot), _landing(upper, stairs.head) if upper else None
    if upper is None or foot is None or head is None:
        draft.left_out["staircases that join no two floors"] += 1
        return
    entry: Entry = {
        "at": position(foot),
        "to": position(head),
        "floors": [lower.number, upper.number],
        "length": metres(_WALK_FOR_RISE * (upper.elevation - lower.elevation)),
        "width": metres(min(max(stairs.width, 50), WIDEST_STAIRS_M * 100)),
    }
    draft.add("stairs", slug(stairs.name), "stairs", 0, entry)


def _landing(floor: NumberedFloor, point: complex) -> complex | None:
    """The nearest point that is well inside a room: the point's own room, if it has one."""
    own = floor.room_at(point)
    rooms = [own] if own else floor.rooms_under(dot_at(point).buffer(_LANDING))
    inner = (room.shape.buffer(-20) for room in rooms)
    spots = (nearest_on(shape, point) for shape in inner if not shape.is_empty)
    return min(spots, key=lambda spot: abs(spot - point), default=None)
