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
from dwellsim.importers.plans.building_parts import DrawnRoom, DrawnStairs, Piece, Storey, WallBody
from dwellsim.importers.plans.shapes import dot_at, grown, joined, points_of, polygons_in, xy
from dwellsim.importers.plans.vocabulary import has_word, kind_of_room
from dwellsim.importers.plans.wall_middles import tile
from dwellsim.space.room_kinds import room_kind

_HEIGHT = 300  # of a storey
_APART = 50  # half the least distance between two plans
_STAIRS = "*stair* *treppe* escalier* escalera* trap trapp* scala"
_STAIRS_WIDTH = 100
#: Words in the title of a plan that shows a storey as it is before the work.
_EXISTING = (
    "existing exist as-built demolition demo before current old bestand* abbruch* existant* "
    "actuel* existente* actual esistente attuale bestaand* eksisterende befintlig*"
)
_LINE = 1  # half the thickness that `gaps.wall_body` gives to a line
_THICK = 2.5  # walls have two faces if their middles are further from the spaces, on average
_SCRAP = 2_500  # square centimetres


@dataclass
class SheetPlan:
    """The spaces of one storey, where they are on the sheet."""

    spaces: list[Polygon]
    outline: BaseGeometry
    title: str = ""
    #: The storey that its title names.
    level: float | None = None
    #: The titles of the plans of the same storey that are left out.
    replaces: list[str] = field(default_factory=list)
    floor: int = 0
    #: Moves a point of the sheet to its place in the scenario.
    shift: complex = 0
    used_names: list[RoomName] = field(default_factory=list)

    def corner(self) -> complex:
        return complex(*self.outline.bounds[:2])


def plans_on_sheet(
    spaces: Sequence[Polygon], captions: Sequence[Caption], pieces: Sequence[Piece]
) -> list[SheetPlan]:
    """The storeys, from the lowest up. Buildings not seen to be storeys stay on one floor."""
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
    _add_titles(plans, captions)
    plans = _without_earlier_states(plans)
    storeys = _by_titles(plans) or _by_likeness(plans, pieces) or plans[:1]
    for plan in plans:
        if not any(plan is storey for storey in storeys):
            same = [s for s in storeys if plan.level is not None and s.level == plan.level]
            owner = min(same or storeys, key=lambda storey: storey.outline.distance(plan.outline))
            owner.replaces += plan.replaces
            owner.spaces, owner.outline = owner.spaces + plan.spaces, owner.outline | plan.outline
    for lower, upper in pairwise(storeys):
        upper.shift = lower.shift + _onto(upper, lower, pieces)
    corners = [plan.corner() + plan.shift for plan in storeys]
    origin = complex(min(c.real for c in corners), min(c.imag for c in corners))
    for plan in storeys:
        shift = plan.shift - origin
        plan.shift = complex(round(shift.real), round(shift.imag))
    return storeys


def _add_titles(plans: list[SheetPlan], captions: Sequence[Caption]) -> None:
    """Each plan takes the largest title near it. A smaller repeat of a title is passed over."""
    largest = max(plan.outline.area for plan in plans)
    plans = [plan for plan in plans if plan.outline.area > largest / 10]
    heights: dict[float, float] = {}
    for caption in sorted(captions, key=lambda caption: -abs(caption.up)):
        if len(plans) > 1 and (level := storey_named(caption.text)) is not None:
            spot, height = dot_at(caption.middle), abs(caption.up)
            nearest = min(plans, key=lambda plan: plan.outline.distance(spot))
            if nearest.level is None and height >= 0.95 * heights.setdefault(level, height):
                nearest.level, nearest.title = level, " ".join(caption.text.split())


def _without_earlier_states(plans: list[SheetPlan]) -> list[SheetPlan]:
    """A plan that is titled as existing gives way to another plan of the same storey."""
    later = {plan.level: plan for plan in plans if not has_word(plan.title, _EXISTING)}
    kept = []
    for plan in plans:
        if has_word(plan.title, _EXISTING) and plan.level in later:
            later[plan.level].replaces.append(plan.title)
        else:
            kept.append(plan)
    return kept


def _by_titles(plans: list[SheetPlan]) -> list[SheetPlan]:
    """One plan for each storey that is named, if at least two plans have titles."""
    titled = [(plan.level, plan) for plan in plans if plan.level is not None]
    firsts = dict(reversed(titled)) if len(titled) > 1 else {}
    below = sum(level < 0 for level in firsts)
    for floor, level in enumerate(sorted(firsts), -min(below, len(firsts) - 1)):
        firsts[level].floor = floor
    return [firsts[level] for level in sorted(firsts)]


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
    """A plan's storey. `body` holds the sheet's walls, and `pieces` all that is in them."""
    rooms, walls = tile(plan.spaces, body)
    spots = STRtree([dot_at(name.at) for name in names])
    storey = Storey(plan.floor * _HEIGHT, plan.floor * _HEIGHT)
    stairs = _stairs_in(plan, pieces)
    stairwells = []
    openings = STRtree([p._replace(depth=40).outline() for p in pieces if p.is_opening()])
    in_walls = sum(room.area for room in rooms) - sum(space.area for space in plan.spaces)
    has_faces = in_walls > _THICK * sum(space.length for space in plan.spaces)
    for room, space in zip(rooms, plan.spaces, strict=True):
        for part, name in named_parts(
            room, [names[n] for n in sorted(spots.query(room, "contains"))], walls, openings
        ):
            text = name.text if name else ""
            kind = kind_of_room(text)
            kind = None if kind == room_kind(text) else kind
            storey.areas += [
                DrawnRoom(text, translate(shape, *xy(plan.shift)), kind=kind)
                for shape in (_to_faces(part, room, space) if has_faces else [part])
            ]
            plan.used_names += [name] if name else []
            stairwells += points_of(part.representative_point()) if has_word(text, _STAIRS) else []
    if has_faces:
        own = translate(body & grown(plan.outline, _APART), *xy(plan.shift))
        storey.bodies = [*map(WallBody, polygons_in(own))]
    else:
        storey.walls = [w._replace(points=[p + plan.shift for p in w.points]) for w in walls]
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


def _to_faces(part: Polygon, room: Polygon, space: Polygon) -> list[Polygon]:
    """A part of a room that reaches to the middle of its walls, cut back to their faces."""
    clear = grown(space, _LINE)
    shapes = polygons_in(clear if part is room else clear & part)
    return [shape for shape in shapes if shape.area > _SCRAP]
