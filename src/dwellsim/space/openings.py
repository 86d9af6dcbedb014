"""Sets doors and windows into the walls."""

import math
from collections import defaultdict
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from dwellsim.core.errors import Problems, quoted
from dwellsim.space.spec import THICKEST_M, DoorSpec, PlanSpec, Point, WindowSpec
from dwellsim.space.tiles import TOUCH_M, Numbers, contains
from dwellsim.space.walls import Wall

_SNAP_M = 0.5  # how far from a wall an opening may be given
ASKEW = 0.06  # the two faces of a wall may be out of parallel by this slope
_DOOR_M, _WINDOW_M = 0.9, 1.2


class WallArrays(NamedTuple):
    """Walls as arrays: where each starts, its unit direction, and its length."""

    floor: Numbers
    start: Numbers
    direction: Numbers
    length: Numbers

    @classmethod
    def of(cls, walls: list[Wall]) -> "WallArrays":
        start = np.array([wall.start for wall in walls]).reshape(-1, 2)
        span = np.array([wall.end for wall in walls]).reshape(-1, 2) - start
        length = np.hypot(*span.T)
        floor = np.array([wall.floor for wall in walls], np.int64)
        return cls(floor, start, span / length[:, None], length)

    def measure(self, x: Numbers | float, y: Numbers | float) -> tuple[Numbers, Numbers]:
        """How far a point lies along each wall, and how far to its side."""
        x, y = x - self.start[:, 0], y - self.start[:, 1]
        dx, dy = self.direction.T
        return x * dx + y * dy, y * dx - x * dy

    def distance(self, floor: int, point: Point) -> Numbers:
        """From the point to each wall; infinite for those on other floors."""
        distance, here = np.full(len(self.floor), np.inf), (self.floor == floor).nonzero()[0]
        walls = self if len(here) == len(distance) else self.part(here)
        distance[here] = walls.distance_from(*point)
        return distance

    def distance_from(self, x: Numbers | float, y: Numbers | float) -> Numbers:
        """To each wall, whatever its floor."""
        along, aside = self.measure(x, y)
        distance: Numbers = np.hypot(along - along.clip(0, self.length), aside)
        return distance

    def crossed(self, point: Point, x: Numbers, y: Numbers) -> Numbers:
        """Whether the line from `point` to each (x, y) meets each wall: a row for each line."""
        return self.crossed_by_own(point, (x[:, None], y[:, None]))

    def crossed_by_own(self, start: tuple[Any, Any], end: tuple[Numbers, Numbers]) -> Numbers:
        """The same, for lines whose x and y have a column for each wall."""
        along, side = self.measure(*start)
        end_along, end_side = self.measure(*end)
        across = (side * end_side < 0) & (abs(side) > TOUCH_M)
        meets = along + (end_along - along) * side / np.where(across, side - end_side, 1)
        crossed: Numbers = across & (meets >= -TOUCH_M) & (meets <= self.length + TOUCH_M)
        return crossed

    def part(self, chosen: Numbers) -> "WallArrays":
        return WallArrays(*(column[chosen] for column in self))

    def point(self, wall: int, along: float) -> Point:
        x, y = self.start[wall] + along * self.direction[wall]
        return float(x), float(y)


class DoorTiles(NamedTuple):
    """The floor inside a thick wall's doorway, which belongs to no room."""

    floor: int
    corners: list[Point]


class _Cut(NamedTuple):
    """The stretch of a wall that an opening replaces, in metres along it."""

    low: float
    high: float
    opening: Wall


class _Outlines:
    """The rooms' outlines, to find those that hold a point."""

    def __init__(self, spec: PlanSpec) -> None:
        self.rooms = list(spec.rooms.values())
        corners = [room.corners() or [] for room in self.rooms]
        self.low = np.array([np.min(c, axis=0) for c in corners]).reshape(-1, 2)
        self.high = np.array([np.max(c, axis=0) for c in corners]).reshape(-1, 2)

    def holding(self, floor: int, point: Numbers) -> list[int]:
        boxed = np.flatnonzero(((self.low <= point) & (point <= self.high)).all(axis=1))
        return [
            number
            for number in boxed.tolist()
            for room in [self.rooms[number]]
            if room.floor == floor
            and (room.rect or contains(room.corners() or [], *point[:, None])[0])
        ]


def cut_openings(
    walls: list[Wall], spec: PlanSpec, problems: Problems
) -> tuple[list[Wall], list[DoorTiles]]:
    """The walls, split so that each door and window is a piece of its own."""
    wall_arrays = WallArrays.of(walls)
    cuts: dict[int, list[_Cut]] = defaultdict(list)
    thresholds, outlines = [], _Outlines(spec)
    openings: list[tuple[Literal["door", "window"], str, DoorSpec | WindowSpec]] = [
        *(("door", name, door) for name, door in spec.doors.items()),
        *(("window", name, window) for name, window in spec.windows.items()),
    ]
    for kind, name, opening in openings:
        path, distance = ("plan", f"{kind}s", name), wall_arrays.distance(opening.floor, opening.at)
        if not (distance <= _SNAP_M).any():
            problems.add(
                path,
                f"the {kind} {quoted(name)} has no wall within {_SNAP_M} m on floor "
                f"{opening.floor}. Put it on the outline of a room.",
            )
            problems.broken_names.add(name)
            continue
        wall = int(distance.argmin())
        # On a slanted wall, rows of tile centres cross further apart.
        one_tile = 1.02 * spec.tile / abs(wall_arrays.direction[wall]).max()
        usual = max(_DOOR_M, one_tile) if kind == "door" else _WINDOW_M
        width = min(opening.width or usual, wall_arrays.length[wall])
        if (opening.width or 0) > width + TOUCH_M:
            problems.add(
                path,
                f"the {kind} {quoted(name)} is {opening.width:g} m wide, but its piece of wall is "
                f"only {width:g} m long. Lengths are in metres.",
            )
        # It slides to fit, so that it never cuts into the wall of a third room.
        along = wall_arrays.measure(*opening.at)[0][wall]
        low = min(max(along - width / 2, 0), wall_arrays.length[wall] - width)
        ends = wall_arrays.point(wall, low), wall_arrays.point(wall, low + width)
        piece = Wall(opening.floor, *ends, opening.material, kind, name)
        cuts[wall].append(_Cut(low, low + width, piece))
        for face, cut in _far_faces(wall_arrays, piece, outlines):
            cuts[face].append(cut)
            if kind == "door":
                far = [wall_arrays.point(face, cut.high), wall_arrays.point(face, cut.low)]
                far.sort(key=lambda point: math.dist(point, ends[1]) - math.dist(point, ends[0]))
                thresholds.append(DoorTiles(opening.floor, [*ends, *far]))

    pieces = []
    for number, whole in enumerate(walls):
        pieces += _split(whole, number, wall_arrays, cuts[number]) if number in cuts else [whole]
    return pieces, thresholds


def _far_faces(wall_arrays: WallArrays, opening: Wall, rooms: _Outlines) -> list[tuple[int, _Cut]]:
    """Where the opening comes out on the other face of a thick wall, or of rooms that overlap."""
    (low, aside), (high, aside_too) = (
        wall_arrays.measure(*opening.start),
        wall_arrays.measure(*opening.end),
    )
    low, high, middle = np.minimum(low, high), np.maximum(low, high), (low + high) / 2
    facing = (wall_arrays.floor == opening.floor) & (abs(aside - aside_too) < ASKEW * (high - low))
    facing &= (abs(aside) > 1e-4) & (abs(aside) <= THICKEST_M + TOUCH_M)
    facing &= (middle > 0) & (middle < wall_arrays.length)
    faces = []
    for face in np.flatnonzero(facing).tolist():
        between = np.mean(
            [opening.start, opening.end, *[wall_arrays.point(face, middle[face])] * 2], 0
        )
        if len(rooms.holding(opening.floor, between)) != 1:
            cut = _Cut(max(low[face], 0), min(high[face], wall_arrays.length[face]), opening)
            faces.append((face, cut))
    return faces


def _split(whole: Wall, number: int, wall_arrays: WallArrays, cuts: list[_Cut]) -> list[Wall]:
    marks = {0.0, wall_arrays.length[number], *(end for cut in cuts for end in (cut.low, cut.high))}
    pieces = []
    for low, high in pairwise(sorted(marks)):
        if high - low > TOUCH_M:
            filling = next((cut.opening for cut in cuts if cut.low <= low < cut.high), whole)
            start, end = wall_arrays.point(number, low), wall_arrays.point(number, high)
            pieces.append(filling._replace(start=start, end=end))
    return pieces
