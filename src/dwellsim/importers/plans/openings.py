"""Fits the doors and windows into the walls that the rooms have been given."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

from shapely import STRtree

from dwellsim.importers.plans.building_parts import Piece
from dwellsim.importers.plans.draft import Entry, PlanDraft, slug
from dwellsim.importers.plans.faces import THICKEST
from dwellsim.importers.plans.floors import NumberedFloor
from dwellsim.importers.plans.lines import WallLine
from dwellsim.importers.plans.rooms import DividedRoom
from dwellsim.importers.plans.shapes import metres, position
from dwellsim.space.walls import Wall

_REACH = 40  # from a piece to the middle of its wall
_NARROWEST = 30
_ASKEW = 0.6  # the sine of the largest angle between a piece and its wall


class _OpeningFit(NamedTuple):
    """The stretch of a wall that a piece takes up, measured from the wall's start."""

    wall: WallLine
    low: float
    high: float

    def middle(self) -> complex:
        return self.wall.start + self.wall.direction() * (self.low + self.high) / 2


def add_openings(floor: NumberedFloor, walls: list[Wall], draft: PlanDraft) -> None:
    lines = [
        WallLine(complex(*wall.start) * 100, complex(*wall.end) * 100)
        for wall in walls
        if wall.floor == floor.number
    ]
    tree, taken = (
        STRtree([line.shape() for line in lines]),
        defaultdict[WallLine, list[_OpeningFit]](list),
    )
    drawn = [piece for piece in floor.pieces if piece.is_opening()]
    doors_first = sorted(drawn, key=lambda piece: piece.role != "door")
    fitted = []
    for piece in doors_first + [_doorway(gap) for gap in floor.division.ways_out]:
        near = sorted(tree.query(piece.outline(), "dwithin", _REACH))
        if (fit := _fit(piece, [lines[number] for number in near])) is None:
            draft.left_out["doors and windows in no wall of a room"] += piece in drawn
        elif not any(each.low < (fit.low + fit.high) / 2 < each.high for each in taken[fit.wall]):
            taken[fit.wall].append(fit)
            fitted.append((piece, fit, _rooms_beside(fit, floor)))

    uses = Counter(piece.name for piece in drawn)
    doors = Counter(r for piece, _, rooms in fitted if piece.role == "door" for r in rooms)
    for piece, fit, rooms in fitted:
        no_exit = len(rooms) < 2 and (floor.number > 0 or not piece.leads_out)
        what, entry = _entry(piece, fit, no_exit)
        name = slug(piece.name)
        if rooms and (uses[piece.name] > 1 or name in ("", "door", "window")):
            # The door between a hall and a bedroom is the bedroom's.
            name = f"{min(rooms, key=lambda room: (doors[room], room.shape.area)).name}_{what}"
        name = draft.add(f"{what}s", name, what, floor.number, entry)
        if "exit" in entry and piece.leads_out and floor.division.at_faces:
            draft.spare_exits.append(name)
        draft.has_exit |= what == "door" and len(rooms) < 2 and entry.get("exit", True)


def _doorway(gap: WallLine) -> Piece:
    middle, width = (gap.start + gap.end) / 2, abs(gap.end - gap.start)
    return Piece("door", "", middle, gap.direction(), width, 1, bare=True)


def _fit(piece: Piece, walls: list[WallLine]) -> _OpeningFit | None:
    """Fit a piece into the wall that holds most of its width and is nearest."""
    best, best_score = None, -math.inf
    for wall in walls:
        centre, length = (piece.centre - wall.start) / wall.direction(), abs(wall.end - wall.start)
        low, high = centre.real - piece.width / 2, centre.real + piece.width / 2
        overlap, width = min(high, length) - max(low, 0), math.floor(min(piece.width + 0.5, length))
        askew = abs((piece.direction / wall.direction()).imag)
        score = overlap - abs(centre.imag) / 2
        if askew < _ASKEW and overlap >= _NARROWEST and score > best_score:
            low = min(max(low, 0), length - width)
            best, best_score = _OpeningFit(wall, low, low + width), score
    return best


def _rooms_beside(fit: _OpeningFit, floor: NumberedFloor) -> list[DividedRoom]:
    steps = range(5, round(THICKEST) + 10, 10) if floor.division.at_faces else [5]
    across = fit.wall.direction() * 1j
    sides = ((floor.room_at(fit.middle() + way * n) for n in steps) for way in (across, -across))
    return [room for side in sides if (room := next(filter(None, side), None))]


def _entry(piece: Piece, fit: _OpeningFit, no_exit: bool) -> tuple[str, Entry]:
    entry: Entry = {"at": position(fit.middle()), "width": metres(fit.high - fit.low)}
    entry |= {"material": piece.material} if piece.material else {}
    # Upstairs, a French window gives on a balcony, and is no way out.
    if piece.role != "door" or (piece.glazed and no_exit):
        return "window", entry
    entry |= {"exit": False} if no_exit else {}
    if piece.glazed:
        return "door", entry | {"material": "glass"}
    return "door", entry | ({"open": True} if piece.bare else {})
