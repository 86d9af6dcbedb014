"""Makes storeys of the plans on a sheet, and lays those that stand side by side on each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from shapely import Polygon, STRtree
from shapely.affinity import translate
from shapely.geometry.base import BaseGeometry

from dwellsim.importers.dxf.names import RoomName, named_parts
from dwellsim.importers.dxf.sheet import Caption
from dwellsim.importers.dxf.words import storey_named
from dwellsim.importers.plans.drawing import DrawnRoom, DrawnStairs, Piece, Storey
from dwellsim.importers.plans.shapes import dot_at, joined, points_of, polygons_in, xy
from dwellsim.importers.plans.tiling import tile
from dwellsim.importers.plans.vocabulary import has_word, kind_of_room
from dwellsim.space.room_kinds import room_kind

_HEIGHT = 300  # of a storey
_APART = 50  # half the least distance between two plans
_STAIRS = "*stair* *treppe* escalier* escalera* trap trapp* scala"
_STAIRS_WIDTH = 100


@dataclass
class SheetPlan:
    """The spaces of one storey, where they are on the sheet."""

    spaces: list[Polygon]
    outline: BaseGeometry
    title: str = ""
    floor: int = 0
    #: Moves a point of the sheet to its place in the scenario.
    shift: complex = 0
    used_names: list[RoomName] = field(default_factory=list)

    def corner(self) -> complex:
        return complex(*self.outline.bounds[:2])


def plans_on_sheet(
    spaces: Sequence[Polygon], captions: Sequence[Caption], pieces: Sequence[Piece]
) -> list[SheetPlan]:
    """From the lowest up. Buildings that are not seen to be storeys stay on one floor."""
    tree = STRtree(spaces)
    blocks = polygons_in(joined(space.buffer(_APART, join_style="mitre") for space in spaces))
    plans = [
        SheetPlan(
            [spaces[n] for n in sorted(tree.query(block, "contains"))], Polygon(block.exterior)
        )
        for block in blocks
    ]
    row = median(plan.outline.bounds[3] - plan.outline.bounds[1] for plan in plans)
    top = min(plan.corner().imag for plan in plans)
    plans.sort(key=lambda plan: (round((plan.corner().imag - top) / row), plan.corner().real))
    storeys = _by_titles(plans, captions) or _by_likeness(plans, pieces) or plans[:1]
    for plan in plans:
        if not any(plan is storey for storey in storeys):
            owner = min(storeys, key=lambda storey: storey.outline.distance(plan.outline))
            owner.spaces, owner.outline = owner.spaces + plan.spaces, owner.outline | plan.outline
    for lower, upper in pairwise(storeys):
        upper.shift = lower.shift + _onto(upper, lower, pieces)
    corners = [plan.corner() + plan.shift for plan in storeys]
    origin = complex(min(c.real for c in corners), min(c.imag for c in corners))
    for plan in storeys:
        shift = plan.shift - origin
        plan.shift = complex(round(shift.real), round(shift.imag))
    return storeys


def _by_titles(plans: list[SheetPlan], captions: Sequence[Caption]) -> list[SheetPlan]:
    largest = max(plan.outline.area for plan in plans)
    plans = [plan for plan in plans if plan.outline.area > largest / 10]
    levels: dict[int, float] = {}
    for caption in sorted(captions, key=lambda caption: -abs(caption.up)):
        if len(plans) > 1 and (level := storey_named(caption.text)) is not None:
            spot = dot_at(caption.middle)
            nearest = min(range(len(plans)), key=lambda n: plans[n].outline.distance(spot))
            if nearest not in levels and level not in levels.values():
                levels[nearest], plans[nearest].title = level, " ".join(caption.text.split())
    ordered = sorted(levels, key=levels.__getitem__) if len(levels) > 1 else []
    below = sum(levels[number] < 0 for number in ordered)
    for floor, number in enumerate(ordered, -min(below, len(ordered) - 1)):
        plans[number].floor = floor
    return [plans[number] for number in ordered]


def _by_likeness(plans: list[SheetPlan], pieces: Sequence[Piece]) -> list[SheetPlan]:
    """Plans of one width or depth are storeys if all have stairs, or only one has a way out."""

    def size(plan: SheetPlan) -> complex:
        return complex(*plan.outline.bounds[2:]) - plan.corner()

    def has_exit(plan: SheetPlan) -> bool:
        doors = (dot_at(piece.centre) for piece in pieces if piece.role == "door")
        return any(plan.outline.boundary.distance(door) < _APART + 10 for door in doors)

    main = size(max(plans, key=lambda plan: plan.outline.area))
    alike = [plan for plan in plans if min(map(abs, xy(size(plan) - main))) < 30]
    if not all(_stairs_in(plan, pieces) for plan in alike) and sum(map(has_exit, alike)) > 1:
        return []
    alike.sort(key=lambda plan: not has_exit(plan))
    for floor, plan in enumerate(alike):
        plan.floor = floor
    return alike if len(alike) > 1 else []


def _stairs_in(plan: SheetPlan, pieces: Sequence[Piece]) -> list[Piece]:
    return [p for p in pieces if p.role == "stairs" and plan.outline.contains(dot_at(p.centre))]


def _onto(upper: SheetPlan, lower: SheetPlan, pieces: Sequence[Piece]) -> complex:
    """The shift by which most of the upper plan's walls stand on those of the lower."""
    shifts: list[complex] = [
        below - above
        for below, above in zip(
            *(points_of(p.outline.envelope) for p in (lower, upper)), strict=True
        )
    ]
    shifts += [(shifts[0] + shifts[2]) / 2]
    shifts += [
        a.centre - b.centre for a in _stairs_in(lower, pieces) for b in _stairs_in(upper, pieces)
    ]
    walls = joined(space.boundary for space in upper.spaces)
    under = joined(space.boundary.buffer(8, 1) for space in lower.spaces)
    return max(shifts[:30], key=lambda shift: (translate(walls, *xy(shift)) & under).length)


def storey_from(
    plan: SheetPlan, body: BaseGeometry, names: Sequence[RoomName], pieces: Sequence[Piece]
) -> Storey:
    """`body` holds the sheet's walls, and `pieces` its openings, stairs and furniture."""
    rooms, walls = tile(plan.spaces, body)
    spots = STRtree([dot_at(name.at) for name in names])
    storey = Storey(plan.floor * _HEIGHT, plan.floor * _HEIGHT)
    stairs = _stairs_in(plan, pieces)
    stairwells = []
    openings = STRtree([p._replace(depth=40).outline() for p in pieces if p.is_opening()])
    for room in rooms:
        for part, name in named_parts(
            room, [names[n] for n in sorted(spots.query(room, "contains"))], walls, openings
        ):
            text = name.text if name else ""
            kind = kind_of_room(text)
            shape = translate(part, *xy(plan.shift))
            storey.areas.append(
                DrawnRoom(text, shape, kind=None if kind == room_kind(text) else kind)
            )
            plan.used_names += [name] if name else []
            stairwells += points_of(part.representative_point()) if has_word(text, _STAIRS) else []
    storey.walls = [wall._replace(points=[p + plan.shift for p in wall.points]) for wall in walls]
    storey.pieces = [
        piece._replace(centre=piece.centre + plan.shift)
        for piece in pieces
        if piece.role != "stairs" and plan.outline.contains(dot_at(piece.centre))
    ]
    flights = [(p.centre, p.width) for p in stairs] or [(at, _STAIRS_WIDTH) for at in stairwells]
    storey.stairs = [
        DrawnStairs("stairs", at + plan.shift, at + plan.shift, storey.elevation + _HEIGHT, width)
        for at, width in flights
    ]
    return storey
