"""Works out the walls from the rooms' outlines, with each shared wall once."""

import math
from bisect import bisect_left
from collections import defaultdict
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

from dwellsim.core.errors import Problems, quoted
from dwellsim.space.spec import Material, PlanSpec, Point
from dwellsim.space.tiles import edges


class Wall(NamedTuple):
    """A straight piece of wall, or a door or window that takes its place."""

    floor: int
    start: Point
    end: Point
    material: Material
    kind: Literal["wall", "door", "window"] = "wall"
    name: str | None = None


class _Edge(NamedTuple):
    """A side of a room, or a further wall. In whole millimetres, which compare exactly."""

    ends: list[tuple[int, int]]
    material: Material
    room: str | None


def derive_walls(spec: PlanSpec, problems: Problems) -> list[Wall]:
    """The solid walls, split wherever the rooms on either side change."""
    open_pairs = {frozenset((a, b)) for a, room in spec.rooms.items() for b in room.open_to}
    neighbours: set[frozenset[str | None]] = set()
    walls = []
    for (floor, *_), on_line in _edges_by_line(spec).items():
        points = sorted({end for edge in on_line for end in edge.ends})
        covering: list[list[_Edge]] = [[] for _ in points[1:]]
        for edge in on_line:
            for piece in range(*(bisect_left(points, end) for end in edge.ends)):
                covering[piece].append(edge)
        for ((x0, y0), (x1, y1)), cover in zip(pairwise(points), covering, strict=True):
            further = [edge for edge in cover if edge.room is None]
            rooms = frozenset(edge.room for edge in cover if edge.room is not None)
            neighbours.add(rooms)
            # A room that is open to itself has no wall where its outline runs both ways.
            if further or (cover and (rooms not in open_pairs or len(cover) < 2)):
                materials = (edge.material for edge in further or cover)
                heaviest = max(materials, key=get_args(Material).index)
                walls.append(Wall(floor, (x0 / 1e3, y0 / 1e3), (x1 / 1e3, y1 / 1e3), heaviest))

    for name, room in spec.rooms.items():
        for other in room.open_to:
            path = ("plan", "rooms", name, "open_to")
            if other not in spec.rooms:
                problems.unknown(path, "room", other, spec.rooms)
            elif not is_mapped(spec, room.floor) and frozenset((name, other)) not in neighbours:
                problems.add(path, f"{quoted(name)} shares no wall with {quoted(other)}.")
    return walls


def is_mapped(spec: PlanSpec, floor: int) -> bool:
    return 0 <= floor < len(spec.map)


def _edges_by_line(spec: PlanSpec) -> dict[tuple[int, ...], list[_Edge]]:
    sides: list[tuple[int, tuple[Point, Point], Material, str | None]] = [
        (room.floor, side, room.material, name)
        for name, room in spec.rooms.items()
        if not is_mapped(spec, room.floor)
        for side in edges(room.corners() or [])
    ]
    sides += [(wall.floor, (wall.start, wall.end), wall.material, None) for wall in spec.walls]
    by_line: dict[tuple[int, ...], list[_Edge]] = defaultdict(list)
    for floor, side, material, room_name in sides:
        (x0, y0), (x1, y1) = ends = sorted((round(x * 1e3), round(y * 1e3)) for x, y in side)
        if divisor := math.gcd(x1 - x0, y1 - y0):
            dx, dy = (x1 - x0) // divisor, (y1 - y0) // divisor
            by_line[floor, dx, dy, dx * y0 - dy * x0].append(_Edge(ends, material, room_name))
    return by_line
