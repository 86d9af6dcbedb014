"""Makes a storey's rooms of areas that are drawn to the faces of their walls, and keeps them so.

The rooms keep their size. The gap between two of them is one thick wall to the simulation.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import get_args

import shapely
from shapely import Polygon, STRtree
from shapely.geometry.polygon import orient

from dwellsim.core import limits
from dwellsim.importers.plans.building_parts import DrawnRoom, Piece, Storey, WallBody
from dwellsim.importers.plans.lines import WallLine
from dwellsim.importers.plans.rooms import (
    DividedRoom,
    Division,
    PlanTooComplex,
    check_crossings,
    rooms_by_edge,
)
from dwellsim.importers.plans.shapes import (
    corners_of,
    dot_at,
    joined,
    line_through,
    points_of,
    polygons_in,
    xy,
)
from dwellsim.importers.plans.spaces_between_solids import without_slivers
from dwellsim.importers.plans.stretches import Stretch, band, merged, stretch_of, uncovered
from dwellsim.space.spec import THICKEST_M, Material

#: A door goes through both faces of a wall that is no thicker.
THICKEST = THICKEST_M * 100 - 2
_DEEPEST = 150  # how far from a door's middle a room may begin
_PASSAGE = 50  # nobody passes through less
_BEHIND = 25  # how far behind a room's side its wall may stand
_PILLAR = 0.01  # a hole of less than this share of a room is filled


def divide_at_faces(storey: Storey) -> Division:
    bodies = storey.bodies or []
    check_crossings([area.shape.boundary for area in storey.areas])
    doors = [piece for piece in storey.pieces if piece.role == "door"]
    rooms = _rooms(_with_recesses(storey.areas, doors))
    if len(rooms) > limits.PLAN_PARTS:
        raise PlanTooComplex(f"there are more than {limits.PLAN_PARTS:,} rooms")
    closers = [piece.outline() for piece in storey.pieces if piece.is_opening()]
    solids = STRtree([body.shape for body in bodies] + closers)
    walls = _open_up(rooms, solids, None if bodies else STRtree([door.outline() for door in doors]))
    doorways = list(_doorways(rooms, solids)) if bodies else []
    materials = _MaterialFinder(bodies)
    borders = STRtree([a.shape.intersection(b.shape) for a in rooms for b in a.open_to])
    others = [part for room in rooms for part in materials.apply_to(room, borders)]
    return Division(rooms, [], doorways, 0, True, [*materials.of_walls(walls), *others])


def sides_of(room: DividedRoom) -> list[WallLine]:
    """The room's straight sides. The room lies a quarter turn from each, towards +j."""
    shape = orient(room.shape)
    rings = (corners_of(points_of(ring)) for ring in (shape.exterior, *shape.interiors))
    return [WallLine(a, b) for ring in rings for a, b in pairwise(ring + ring[:1]) if a != b]


def _with_recesses(areas: Sequence[DrawnRoom], doors: list[Piece]) -> list[DrawnRoom]:
    """Extend the rooms to each door whose wall is round, tapered or very thick."""
    areas, tree = list(areas), STRtree([area.shape for area in areas])
    for door in doors:
        met = [found for side in (1, -1) if (found := _room_ahead(door, side, tree))]
        if len({number for number, _, _ in met}) < len(met):
            continue
        straight = all(max(depths) - min(depths) < 1 for _, _, depths in met)
        apart = sum(max(depths) for _, _, depths in met)
        if straight and apart <= (THICKEST if len(met) == 2 else door.depth / 2 + _BEHIND):
            continue
        # In a straight wall, they reach only as far as they must, so that their areas hold.
        left = THICKEST / 2 - 1
        left *= straight and len(met) == 2 and all(min(depths) > left for _, _, depths in met)
        for number, side, depths in met:
            near = side * left
            x, y = door.width / 2 + 1, side * (max(depths) + 3)
            recess = Polygon(
                [xy(door.point(*at)) for at in ((-x, near), (x, near), (x, y), (-x, y))]
            )
            shape = areas[number].shape.difference(_behind(door, side)).union(recess)
            largest = max(polygons_in(shape), key=lambda part: part.area)
            areas[number] = areas[number]._replace(shape=largest)
    return areas


def _behind(door: Piece, side: int) -> Polygon:
    return door._replace(centre=door.point(0, -side * 10), width=door.width + 2, depth=20).outline()


def _room_ahead(door: Piece, side: int, tree: STRtree) -> tuple[int, int, list[float]] | None:
    """The room on one side of a door, and how far it is from several points across the door."""
    reach = min(door.depth / 2 + 2 * _BEHIND, _DEEPEST)
    rays = [
        line_through(door.point(x, side * 0.5), door.point(x, side * reach))
        for x in (door.width * share for share in (0, -0.4, -0.2, 0.2, 0.4))
    ]

    def depth(number: int, ray: shapely.LineString) -> float:
        return float(tree.geometries[number].intersection(ray).distance(dot_at(points_of(ray)[0])))

    found = tree.query(rays[0], "intersects").tolist()
    if (number := min(found, key=lambda n: depth(n, rays[0]), default=None)) is None:
        return None
    return number, side, [depth(number, r) for r in rays if r.intersects(tree.geometries[number])]


def _rooms(areas: list[DrawnRoom]) -> list[DividedRoom]:
    """Rooms in whole centimetres, which share their corners where they touch. None overlap."""
    areas = sorted(areas, key=lambda area: area.shape.area)
    tree = STRtree([area.shape for area in areas])
    noded = shapely.union_all([area.shape.boundary for area in areas], grid_size=1)
    cells, overlapped = defaultdict(list), set()
    for cell in polygons_in(shapely.polygonize([noded])):
        point = cell.representative_point()
        owners = sorted(tree.query(point, "intersects").tolist())
        if not owners and cell.area < cell.length:  # a crack between two rooms
            owners = tree.query_nearest(point).tolist()[:1]
        for owner in owners[:1]:
            cells[owner].append(cell)
        overlapped.update(owners[1:])
    rooms = []
    for number, parts in cells.items():
        for shape in polygons_in(joined(parts)):
            if without_slivers(shape) or (number not in overlapped and len(parts) == 1):
                rooms.append(DividedRoom(shape, areas[number]))
    others = STRtree([room.shape.representative_point() for room in rooms])
    for room in rooms:
        holes = [Polygon(ring) for ring in room.shape.interiors]
        small = _PILLAR * room.shape.area / max(len(holes) / 3, 1)
        kept = [h.exterior for h in holes if h.area > small or len(others.query(h, "contains"))]
        room.shape = Polygon(room.shape.exterior, kept)
    return sorted(rooms, key=lambda room: (room.shape.bounds[1], room.shape.bounds[0]))


def _blocked(line: WallLine, strip: Polygon, solids: STRtree) -> list[Stretch]:
    """The stretches of the line beside which something solid stands in the strip."""
    met = shapely.intersection(solids.geometries[solids.query(strip, "intersects")], strip)
    return merged(stretch_of(line, part) for shape in met for part in polygons_in(shape))


def _open_up(
    rooms: list[DividedRoom], solids: STRtree, only_doors: STRtree | None
) -> list[WallLine]:
    """Fill in `open_to`, and return the walls that stand between rooms that are open.

    On a storey with no walls, rooms that both have a door are taken to be parted.
    """
    shared = defaultdict(list)
    for edge, pair in rooms_by_edge(rooms).items():
        if len(pair) == 2 and pair[0] is not pair[1]:
            shared[pair[0], pair[1]].append(WallLine(min(edge, key=xy), max(edge, key=xy)))
    walls = []
    for (first, second), lines in shared.items():
        shapes = first.shape, second.shape
        if only_doors is not None and all(len(only_doors.query(s, "dwithin", 20)) for s in shapes):
            continue
        walled = [(line, s) for line in lines for s in _blocked(line, band(line, -2, 2), solids)]
        length = sum(abs(line.end - line.start) for line in lines)
        if length - sum(high - low for _, (low, high) in walled) >= _PASSAGE:
            first.open_to.append(second)
            walls += [_part(line, stretch) for line, stretch in walled]
    return [wall for wall in walls if abs(wall.end - wall.start) > 10]


def _part(line: WallLine, stretch: Stretch) -> WallLine:
    start, end = (line.start + line.direction() * along for along in stretch)
    return WallLine(start, end)


def _doorways(rooms: list[DividedRoom], solids: STRtree) -> Iterator[WallLine]:
    """The stretches where two rooms face each other across a gap in which no wall stands."""
    sides = [side for room in rooms for side in sides_of(room)]
    tree = STRtree([side.shape() for side in sides])
    for number, side in enumerate(sides):
        for other in sorted(n for n in tree.query(band(side, -THICKEST, 0)) if n > number):
            end, start = ((p - side.start) / side.direction() for p in sides[other][:2])
            low, high = max(start.real, 0), min(end.real, abs(side.end - side.start))
            gap = -(start.imag + end.imag) / 2
            parallel = abs(start.imag - end.imag) < 0.03 * (end.real - start.real)
            if high - low >= _PASSAGE and parallel and 0.1 < gap <= THICKEST:
                facing = _part(side, (low, high))
                blocked = _blocked(facing, band(facing, -gap - 0.5, 0.5), solids)
                between = band(facing, -0.6 * gap, -0.4 * gap).buffer(-0.01)
                if not len(tree.query(between, "crosses")):
                    for free in uncovered(high - low, blocked, _PASSAGE):
                        yield _part(facing, free)


class _MaterialFinder:
    """An index of a storey's walls, which tells what stands along a line."""

    def __init__(self, bodies: list[WallBody]) -> None:
        self.trees = {
            material: STRtree([body.shape for body in bodies if body.material == material])
            for material in reversed(get_args(Material))
        }

    def along(self, line: WallLine, strip: Polygon) -> list[tuple[Material, Stretch]]:
        """Where walls stand one behind another, the heaviest counts."""
        found: list[tuple[Material, Stretch]] = []
        length = abs(line.end - line.start)
        for material, tree in self.trees.items():
            for low, high in _blocked(line, strip, tree):
                taken = merged([(0, low), (high, length), *(stretch for _, stretch in found)])
                least = min(_PASSAGE + 15, length / 2)
                found += [(material, free) for free in uncovered(length, taken, least)]
        return found

    def of_walls(self, walls: list[WallLine]) -> Iterator[tuple[WallLine, Material]]:
        for wall in walls:
            found = self.along(wall, band(wall, -2, 2))
            yield wall, found[0][0] if found else "drywall"

    def apply_to(
        self, room: DividedRoom, open_edges: STRtree
    ) -> Iterator[tuple[WallLine, Material]]:
        """Give the room its commonest material, and return the walls that are of another."""
        lengths, parts = Counter[Material](), []
        for side in sides_of(room):
            found = self.along(side, band(side, -_BEHIND, 1))
            if found and side.direction() not in (1, -1, 1j, -1j):
                # A point along a slanted side would be rounded off it.
                longest = max(found, key=lambda each: each[1][1] - each[1][0])
                found = [(longest[0], (0, abs(side.end - side.start)))]
            for material, (low, high) in found:
                lengths[material] += round(high - low)
                parts.append((_part(side, (low, high)), material))
        room.material = max(lengths, key=lengths.__getitem__, default="drywall")
        for part, material in parts:
            closed = not len(open_edges.query(band(part, -1, 1, inset=12), "intersects"))
            if material != room.material and closed and abs(part.end - part.start) >= _PASSAGE:
                yield part, material
