"""Divides a storey into rooms that share their edges, as a scenario's do.

The lines cut the storey into cells. Each cell goes to the room that was drawn over it, so a room
reaches to the middle of its walls, and no two overlap.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import shapely
from shapely import Polygon, STRtree
from shapely.geometry.base import BaseGeometry

from dwellsim.core import limits
from dwellsim.importers.plans.building_parts import DrawnRoom, DrawnWall
from dwellsim.importers.plans.lines import WallLine, WallLines, trace
from dwellsim.importers.plans.shapes import (
    dot_at,
    joined,
    line_through,
    points_of,
    polygons_in,
    segments_in,
    xy,
)
from dwellsim.space.spec import Material

_NARROWEST = 45  # nobody stands in less
_PILLAR = 15_000  # an island of fewer square centimetres is no room
_STUB = 35  # a shorter piece of wall in a room is a drawing mistake
_JAMB = 5  # and so is a shorter one between two rooms

Edge = frozenset[complex]


class PlanTooComplex(ValueError):
    """The plan is past one of the limits. The message says which."""


@dataclass(eq=False)
class DividedRoom:
    """A room that reaches to the middle of its walls, or to their faces."""

    shape: Polygon
    #: None if there are only walls round it.
    drawn: DrawnRoom | None
    name: str = ""
    open_to: list["DividedRoom"] = field(default_factory=list)
    material: Material = "drywall"


class Division(NamedTuple):
    """A storey, divided into rooms."""

    rooms: list[DividedRoom]
    #: Those that do not follow from the rooms' outlines.
    walls: list[tuple[complex, complex]]
    #: Gaps in the outer walls, or in thick ones.
    ways_out: list[WallLine]
    outdoor_areas: int
    #: Whether the rooms end at the faces of their walls.
    at_faces: bool = False
    #: Further walls whose material is known.
    known_walls: Sequence[tuple[WallLine, Material]] = ()


def divide(
    walls: Sequence[DrawnWall], areas: Sequence[DrawnRoom], entrances: Sequence[Polygon]
) -> Division:
    """`entrances` are the doors and staircases."""
    check_crossings([line_through(*w.points) for w in walls] + [a.shape.boundary for a in areas])
    closed = trace(walls, [])
    indoors = joined(_cells([line for line in closed.walls + closed.doorways if line.tall])[0])
    outdoor = [area for area in areas if _is_outdoors(area, indoors)]
    areas = _without_patches([a for a in areas if a not in outdoor and _is_roomy(a.shape)])
    lines = trace(walls, [area.shape for area in areas])
    cutter = _Cutter(lines)
    rooms = cutter.rooms(areas, indoors)
    if areas:
        rooms = cutter.without_voids(rooms, entrances)
    cutter.straighten(rooms)
    further = cutter.open_up(rooms)
    outside = joined(room.shape.buffer(0) for room in rooms).boundary
    ways_out = [
        line
        for line in lines.doorways
        if rooms and outside.distance(dot_at((line.start + line.end) / 2)) < 2
    ]
    return Division(rooms, further, ways_out, len(outdoor))


def check_crossings(shapes: list[BaseGeometry]) -> None:
    pieces = [line_through(*ends) for shape in shapes for ends in segments_in(shape)]
    tree, crossings = STRtree(pieces), 0
    for piece in pieces:
        crossings += len(tree.query(piece, "intersects"))
        if crossings > limits.CROSSINGS:
            raise PlanTooComplex(f"walls and rooms meet more than {limits.CROSSINGS:,} times")


def _is_roomy(shape: BaseGeometry) -> bool:
    return not shape.buffer(-_NARROWEST / 2).is_empty


def _is_outdoors(area: DrawnRoom, indoors: BaseGeometry) -> bool:
    """A terrace has no ceiling, and a garden lies all round the house."""
    within = area.shape.intersection(indoors).area
    if area.roofed:
        return bool(0 < 0.95 * indoors.area < within < 0.7 * area.shape.area)
    return not indoors.is_empty and bool(within < 0.7 * area.shape.area)


def _without_patches(areas: list[DrawnRoom]) -> list[DrawnRoom]:
    """The areas, smallest first. One with no name inside another is only flooring, and goes."""
    areas = sorted(areas, key=lambda area: (round(area.shape.area / 1_000), not area.name))
    tree = STRtree([area.shape for area in areas])
    return [
        area
        for number, area in enumerate(areas)
        if area.name
        or not any(
            areas[other].shape.intersection(area.shape).area > 0.9 * area.shape.area
            for other in tree.query(area.shape)
            if other > number
        )
    ]


def _cells(lines: Sequence[WallLine]) -> tuple[list[Polygon], BaseGeometry]:
    """What the lines enclose; and the lines, split where they meet, in whole centimetres."""
    noded = shapely.union_all([line.shape() for line in lines], grid_size=1)
    return polygons_in(shapely.polygonize([noded])), noded


def _edges(shape: Polygon) -> Iterator[Edge]:
    return map(frozenset, segments_in(shape.boundary))


class _Cutter:
    """Cuts a storey into cells along its lines, and joins the cells into rooms."""

    def __init__(self, lines: WallLines) -> None:
        every = [line for kind in lines for line in kind]
        cells, noded = _cells(every)
        if cuts := [cut for cell in cells for cut in self._cuts_to_islands(cell)]:
            cells, noded = _cells(every + cuts)
        if len(cells) > limits.PLAN_PARTS:
            raise PlanTooComplex(f"there are more than {limits.PLAN_PARTS:,} rooms")
        # What is left of islands is pillars. The room round one takes it in.
        holes = STRtree([Polygon(ring) for cell in cells for ring in cell.interiors])
        self.cells = [
            Polygon(cell.exterior)
            for cell in cells
            if not len(holes.query(cell.representative_point(), "within"))
        ]
        self.bodies = STRtree([line.body() for line in lines.walls])
        middles = STRtree([line.shape() for line in lines.walls])
        self.walled = dict.fromkeys(
            frozenset((a, b))
            for a, b in segments_in(noded)
            if len(middles.query(dot_at((a + b) / 2), "dwithin", 0.75))
        )

    @staticmethod
    def _cuts_to_islands(cell: Polygon) -> Iterator[WallLine]:
        """A room cannot have a hole, so one that lies round another is cut in two."""
        for ring in cell.interiors:
            if Polygon(ring).area > _PILLAR:
                corners = points_of(ring)
                for corner, way in ((min(corners, key=xy), -1), (max(corners, key=xy), 1)):
                    ray = line_through(corner + way, corner + way * cell.exterior.length)
                    hits = points_of(ray.intersection(cell.boundary))
                    yield WallLine(
                        corner, min(hits, key=lambda p: abs(p - corner), default=corner) + way
                    )

    def rooms(self, areas: list[DrawnRoom], indoors: BaseGeometry) -> list[DividedRoom]:
        drawn, rooms, scraps = STRtree([area.shape for area in areas]), [], set()
        for cell in self.cells:
            clear = cell.difference(joined(self.bodies.geometries[self.bodies.query(cell)]))
            over = (areas[number] for number in sorted(drawn.query(cell)))
            owner = next(
                (a for a in over if a.shape.intersection(clear).area > clear.area / 2), None
            )
            roomy = _is_roomy(clear)
            if owner or not roomy or indoors.contains(cell.representative_point()):
                rooms.append(DividedRoom(cell, owner))
                scraps |= set() if roomy else {rooms[-1]}
        rooms = self._merged(rooms, scraps)
        return sorted(rooms, key=lambda room: (room.shape.bounds[1], room.shape.bounds[0]))

    def _merged(self, rooms: list[DividedRoom], scraps: set[DividedRoom]) -> list[DividedRoom]:
        """Where no wall parts them, the cells of one room join, and scraps join a neighbour."""
        into: dict[DividedRoom, DividedRoom] = {}

        def whole(room: DividedRoom) -> DividedRoom:
            while room in into:
                room = into[room]
            return room

        shared: dict[tuple[DividedRoom, DividedRoom], float] = defaultdict(float)
        for edge, sides in rooms_by_edge(rooms).items():
            if len(sides) == 2 and edge not in self.walled:
                shared[sides[0], sides[1]] += line_through(*edge).length
        longest_first = sorted(shared, key=lambda pair: -shared[pair])
        for take_scraps in (False, True, True):
            for pair in longest_first:
                kept, other = sorted(map(whole, pair), key=lambda room: room in scraps)
                alike = kept.drawn is other.drawn and kept.drawn is not None
                if kept is not other and (alike or (take_scraps and other in scraps)):
                    both = kept.shape.union(other.shape)
                    if isinstance(both, Polygon) and not both.interiors:
                        kept.shape, into[other] = both, kept
        return [room for room in rooms if room not in into and room not in scraps]

    def without_voids(
        self, rooms: list[DividedRoom], entrances: Sequence[Polygon]
    ) -> list[DividedRoom]:
        """A space that was not drawn as a room, and has no way in, is a shaft or a yard."""
        ways_in = STRtree(entrances)
        return [
            room
            for room in rooms
            if room.drawn
            or len(ways_in.query(room.shape, "dwithin", _STUB))
            or any(edge not in self.walled for edge in _edges(room.shape))
        ]

    def straighten(self, rooms: list[DividedRoom]) -> None:
        """Take out the kinks that rounding leaves in a slanted edge, alike on both its sides."""
        beside = defaultdict(set)
        for first, second in rooms_by_edge(rooms):
            beside[first].add(second)
            beside[second].add(first)
        for point in sorted(beside, key=xy):
            if len(ends := beside[point]) != 2:
                continue
            first, second = ends
            halves = [frozenset((point, end)) for end in ends]
            walled = [half in self.walled for half in halves]
            straight = line_through(first, second).distance(dot_at(point)) < 1
            if straight and walled[0] == walled[1] and first not in beside[second]:
                del beside[point]
                beside[first] ^= {point, second}
                beside[second] ^= {point, first}
                if walled[0]:
                    del self.walled[halves[0]], self.walled[halves[1]]
                    self.walled[frozenset(ends)] = None
        for room in rooms:
            room.shape = Polygon([xy(p) for p in points_of(room.shape) if p in beside])

    def open_up(self, rooms: list[DividedRoom]) -> list[tuple[complex, complex]]:
        """Fill in `open_to`. Returns the walls in rooms, and between those that are open."""
        sides = rooms_by_edge(rooms)
        for edge, pair in sides.items():
            if len(pair) == 2 and edge not in self.walled and pair[1] not in pair[0].open_to:
                pair[0].open_to.append(pair[1])
        within = STRtree([room.shape for room in rooms])
        parting, standing = [], []
        for edge in self.walled:
            line = line_through(*sorted(edge, key=xy))
            if edge in sides:
                parting += [line] if sides[edge][-1] in sides[edge][0].open_to else []
            elif len(within.query(line.centroid, "within")):
                standing.append(line)
        stubs, walls = (
            shapely.get_parts(shapely.line_merge(shapely.MultiLineString(lines))).tolist()
            for lines in (standing, parting)
        )
        walls = [line for line in walls if line.length >= _JAMB]
        walls += [line for line in stubs if line.length >= _STUB]
        return [ends for line in walls for ends in segments_in(line.simplify(0))]


def rooms_by_edge(rooms: list[DividedRoom]) -> dict[Edge, list[DividedRoom]]:
    sides = defaultdict(list)
    for room in rooms:
        for edge in _edges(room.shape):
            sides[edge].append(room)
    return sides
