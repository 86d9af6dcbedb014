"""Reduces a storey's thick walls and loosely drawn rooms to thin lines that meet."""

from bisect import bisect, insort
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from shapely import LineString, Polygon, STRtree

from dwellsim.importers.plans.building_parts import DrawnWall
from dwellsim.importers.plans.shapes import (
    dot_at,
    joined,
    line_through,
    nearest_on,
    segments_in,
)

_ALIGNED = 5  # coordinates this close were meant to be the same
_SLACK = 12  # things this close were meant to touch
_DOORWAY = 130  # a gap in a wall up to this wide parts two rooms
_THICKEST = 300
_OVERSHOOT = 2  # so that rounding cannot part a line from the one that it ends on


class WallLine(NamedTuple):
    """A straight piece of wall, as the line along its middle."""

    start: complex
    end: complex
    thickness: float = 0
    tall: bool = True

    def shape(self) -> LineString:
        return line_through(self.start, self.end)

    def body(self, margin: float = 0) -> Polygon:
        return self.shape().buffer(self.thickness / 2 + margin, cap_style="square")

    def direction(self) -> complex:
        return (self.end - self.start) / abs(self.end - self.start)

    def both_ways(self) -> tuple["WallLine", "WallLine"]:
        return self, self._replace(start=self.end, end=self.start)


class WallLines(NamedTuple):
    """All the lines that divide a storey."""

    walls: list[WallLine]
    #: Across gaps in the walls.
    doorways: list[WallLine]
    #: Where a room ends with no wall.
    borders: list[WallLine]


def trace(walls: Sequence[DrawnWall], rooms: Sequence[Polygon]) -> WallLines:
    snapper, solid = _CoordinateSnapper(), []
    for wall in sorted(walls, key=lambda wall: -abs(wall.points[-1] - wall.points[0])):
        first, *bends, last = wall.points
        points = [snapper.aligned(first), *bends, snapper.aligned(last)]
        thickness = min(wall.thickness, _THICKEST)
        solid += [WallLine(a, b, thickness, wall.tall) for a, b in pairwise(points) if a != b]
    finder = _WallIndex(solid)
    links: list[WallLine] = []
    doorways: list[WallLine] = []
    for line in (way for each in solid for way in each.both_ways()):
        if (near := finder.near_end(line)) is not None:
            links += _link(line, near)
        elif (ahead := finder.ahead(line)) is not None:
            doorways += _link(line, ahead)

    closed = _WallIndex(solid + links + doorways)
    borders = []
    for room in rooms:
        for start, end in segments_in(room.boundary.difference(closed.bodies_near(room))):
            start, end = snapper.aligned(start), snapper.aligned(end)
            borders += [WallLine(start, end)] if start != end else []
    for line in [way for each in borders for way in each.both_ways()]:
        if (near := closed.near_end(line._replace(thickness=_SLACK + 2 * _ALIGNED))) is not None:
            borders += _link(line, near)
    return WallLines(solid + links, doorways, borders)


class _CoordinateSnapper:
    """Moves a coordinate to one that it has met, if that is close, and else to a whole number."""

    def __init__(self) -> None:
        self.xs: list[int] = []
        self.ys: list[int] = []

    def aligned(self, point: complex) -> complex:
        return complex(self._mark(self.xs, point.real), self._mark(self.ys, point.imag))

    @staticmethod
    def _mark(marks: list[int], value: float) -> int:
        at = bisect(marks, value)
        near = min(marks[max(at - 1, 0) : at + 1], key=lambda m: abs(m - value), default=None)
        if near is None or abs(near - value) > _ALIGNED:
            insort(marks, near := round(value))
        return near


class _WallIndex:
    """An index of wall lines, which finds those that another line should join."""

    def __init__(self, lines: list[WallLine]) -> None:
        self.lines = lines
        self.margins = [line.body(_SLACK) for line in lines]
        self.tree = STRtree(self.margins)

    def bodies_near(self, room: Polygon) -> Polygon:
        return joined(self.margins[n] for n in self.tree.query(room))  # type: ignore[return-value]

    def near_end(self, line: WallLine) -> WallLine | None:
        """The nearest wall that the end of this line touches, or all but touches."""
        end = dot_at(line.end)
        found = self.tree.query(end, "dwithin", line.thickness / 2)
        others = (self.lines[n] for n in sorted(found) if not self._behind(line, self.lines[n]))
        return min(others, key=lambda other: other.shape().distance(end), default=None)

    def ahead(self, line: WallLine) -> WallLine | None:
        """The first wall that this line would run into if it were a doorway longer."""
        ray = line_through(line.end, line.end + line.direction() * _DOORWAY)
        found = self.tree.query(ray, "intersects")
        others = (self.lines[n] for n in sorted(found) if not self._behind(line, self.lines[n]))
        return min(others, key=lambda other: other.shape().distance(dot_at(line.end)), default=None)

    @staticmethod
    def _behind(line: WallLine, other: WallLine) -> bool:
        """Whether it is the line itself, or what it starts from."""
        return line.start in (other.start, other.end)


def _link(line: WallLine, other: WallLine) -> Iterator[WallLine]:
    """Lines from the end of `line` to `other`: straight on, and then across if need be."""
    target, forward = nearest_on(other.shape(), line.end), line.direction()
    if line.end in (other.start, other.end):
        return
    onward = ((target - line.end) / forward).real
    if abs(slant := (forward / other.direction()).imag) > 0.3:
        onward = ((other.start - line.end) / other.direction()).imag / slant
    corner = line.end + forward * onward
    target = nearest_on(other.shape(), corner)
    link = line._replace(tall=line.tall and other.tall)
    if onward > -_OVERSHOOT + 0.1:
        yield link._replace(start=line.end, end=corner + forward * _OVERSHOOT)
    if (aside := abs(target - corner)) > 0.1:
        beyond = (target - corner) / aside * _OVERSHOOT
        yield link._replace(start=corner - beyond, end=target + beyond)
