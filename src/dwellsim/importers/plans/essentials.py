"""Adds the furniture that daily life needs to rooms that were drawn without it."""

from collections.abc import Iterator

from shapely import Polygon, STRtree
from shapely.geometry.base import BaseGeometry

from dwellsim.core import limits
from dwellsim.importers.plans.desks import DESK_SIZE, desks_for
from dwellsim.importers.plans.draft import PlanDraft
from dwellsim.importers.plans.faces import sides_of
from dwellsim.importers.plans.floors import NumberedFloor
from dwellsim.importers.plans.lines import WallLine
from dwellsim.importers.plans.rooms import DividedRoom
from dwellsim.importers.plans.shapes import dot_at, joined, outlined
from dwellsim.importers.plans.stretches import band
from dwellsim.importers.plans.vocabulary import has_word
from dwellsim.space import PlanSpec
from dwellsim.space.furniture import kind_of
from dwellsim.space.room_kinds import OTHER, room_kind

_PREFIX = "assumed_"
_NEEDS = {
    "bedroom": ["bed"],
    "bathroom": ["toilet", "shower", "basin"],
    "kitchen": ["stove", "sink", "fridge"],
    "living": ["sofa", "table", "tv"],
    "dining": ["table"],
    "study": ["desk"],
}
#: Along the wall and out from it.
_SIZES = {"bed": (140, 200), "sofa": (190, 85), "table": (130, 80), "desk": DESK_SIZE}
_SIZES |= {"shower": (80, 80), "toilet": (45, 60), "basin": (50, 40), "tv": (100, 35)}
_APPLIANCE = 60, 60
_ONLY_IN_HOMES = ("shower", "stove", "sofa", "tv", "table")
_BUILT_INTO = ("cabinet", "counter")
_LAVATORY = "wc toilet* lavatory loo powder cloakroom aseo"
_STANDING, _STEP = 55, 25
_IN_WALL = 40  # how far from a room its doors and windows may be
_SMALLEST_OFFICE = 80_000


def add_essentials(floors: list[NumberedFloor], draft: PlanDraft) -> list[str]:
    """Add what each kind of room lacks, and return the names of the new objects."""
    spec, added = draft.spec(), []
    kinds = {name: room_kind(name, room.kind) for name, room in spec.rooms.items()}
    is_home = "bedroom" in kinds.values()
    has_desks = any(kind_of(name, thing.kind) == "desk" for name, thing in spec.objects.items())
    if draft.is_workplace and not has_desks and "study" not in kinds.values():
        likely = (name for floor in floors for name in _likely_offices(spec, floor))
        kinds |= {name: "study" for name in likely if kinds[name] == OTHER}
    for floor in floors:
        objects = [
            (
                kind_of(name, thing.kind),
                Polygon([(x * 100, y * 100) for x, y in thing.corners() or ()]),
            )
            for name, thing in spec.objects.items()
            if thing.floor == floor.number
        ]
        ways, middles = (
            STRtree(_ways(spec, floor)),
            STRtree([shape.centroid for _, shape in objects]),
        )
        for room in floor.division.rooms:
            held = [objects[number] for number in middles.query(room.shape, "contains")]
            clear = joined(ways.geometries[ways.query(room.shape)])
            for kind in _NEEDS.get(kinds[room.name], ()):
                if kind in dict(held) or (kind == "shower" and has_word(room.name, _LAVATORY)):
                    continue
                if kind in _ONLY_IN_HOMES and not is_home:
                    continue
                places = []
                if kind == "desk" and draft.is_workplace:
                    taken = joined([clear, *(shape for _, shape in held)])
                    places = desks_for(room.shape, _spots(room, DESK_SIZE[0]), taken)
                    del places[max(limits.PLAN_PARTS // 2 - len(draft.parts["objects"]), 0) :]
                if not places and (single := _place(kind, room, held, clear)):
                    places = [single]
                for place in places:
                    held.append((kind, place))
                    name = draft.add("objects", _PREFIX + kind, kind, floor.number, outlined(place))
                    added.append(name)
    return added


def _likely_offices(spec: PlanSpec, floor: NumberedFloor) -> Iterator[str]:
    """The rooms with an office's size, a window, and too few doors for a corridor."""
    doors, windows = (
        STRtree([dot_at(complex(*o.at) * 100) for o in each.values() if o.floor == floor.number])
        for each in (spec.doors, spec.windows)
    )
    for room in floor.division.rooms:
        has = [len(tree.query(room.shape, "dwithin", _IN_WALL)) for tree in (doors, windows)]
        if room.shape.area >= _SMALLEST_OFFICE and 1 <= has[0] <= 2 and has[1]:
            yield room.name


def _ways(spec: PlanSpec, floor: NumberedFloor) -> list[BaseGeometry]:
    """What must stay clear: the floor at doors and stairs, and the borders of open rooms."""
    spots = [
        (d.at, (d.width or 0) * 50 + 15) for d in spec.doors.values() if d.floor == floor.number
    ]
    for stairs in spec.stairs.values():
        ends = zip(stairs.floors, (stairs.at, stairs.to or stairs.at), strict=True)
        spots += [(point, 70) for number, point in ends if number == floor.number]
    rooms = floor.division.rooms
    return [
        *(dot_at(complex(*point) * 100).buffer(radius) for point, radius in spots),
        *(a.shape.intersection(b.shape).buffer(30) for a in rooms for b in a.open_to),
    ]


def _place(
    kind: str, room: DividedRoom, held: list[tuple[str | None, Polygon]], clear: BaseGeometry
) -> Polygon | None:
    """A place against a wall, with room to stand before it. If need be, it is in a cabinet."""
    width, depth = _SIZES.get(kind, _APPLIANCE)
    inside, spots = room.shape.buffer(0.5), list(_spots(room, width))
    for passed_over, gap in (((), 30), ((), -1), (_BUILT_INTO, -1)):
        others = joined(shape for its, shape in held if its not in passed_over)
        taken = others.buffer(gap).union(clear)
        for spot in spots:
            place, front = band(spot, 0, depth), band(spot, depth, depth + _STANDING, inset=10)
            fits = inside.contains(place) and inside.contains(front)
            if fits and not (taken.intersects(place) or others.intersects(front)):
                return place
    return None


def _spots(room: DividedRoom, width: float) -> Iterator[WallLine]:
    for side in sorted(sides_of(room), key=lambda side: -abs(side.end - side.start)):
        for along in range(0, int(abs(side.end - side.start) - width) + 1, _STEP):
            start = side.start + side.direction() * along
            yield WallLine(start, start + side.direction() * width)
