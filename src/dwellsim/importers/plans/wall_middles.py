"""Extends the clear spaces between walls to the middle of those walls, so that they share edges.

A line is laid along the middle of each wall, and a little beyond. The lines cut the storey into
cells, and each cell goes to the space that it overlaps or is nearest to.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely import LineString, Polygon, STRtree
from shapely.geometry.base import BaseGeometry
from shapely.geometry.polygon import orient

from dwellsim.importers.plans.building_parts import DrawnWall
from dwellsim.importers.plans.shapes import grown, joined, line_through, polygons_in, segments_in

_THICKEST = 100
_CAVITY = 90  # what is narrower, and is no space, is the inside of a wall
_USUAL_HALF = 6  # of the thickness of a wall whose other face is not found
_SHORTEST = 12  # of a side that gets a line
_SLIVER = 2_500  # square centimetres
_PARTITION, _PARTITION_LENGTH = 40, 55  # the thickest and shortest wall that stands in a room


class _SpaceSide(NamedTuple):
    """A straight side of a space, which lies to its left."""

    space: int
    start: complex
    end: complex


class Tiling(NamedTuple):
    """A room for each space, and the walls round and in them."""

    rooms: list[Polygon]
    walls: list[DrawnWall]


def tile(spaces: Sequence[Polygon], body: BaseGeometry) -> Tiling:
    """Extend the spaces into `body`, which holds the walls. All else is outdoors."""
    if not spaces:
        return Tiling([], [])
    near = joined(space.buffer(2 * _THICKEST, join_style="bevel") for space in spaces)
    rest = near.difference(joined([body, *spaces]))
    outdoors = grown(grown(rest, -_CAVITY / 2), _CAVITY / 2)
    every = [*spaces, *polygons_in(outdoors.simplify(1))]
    lines, partitions = _middles(every, len(spaces))
    rooms = _rooms(every, len(spaces), lines)
    outlines = shapely.line_merge(joined(room.boundary for room in rooms)).simplify(2)
    ends = segments_in(outlines)
    for number, line in partitions:
        inside = line.intersection(rooms[number]).difference(spaces[number])
        ends += [(a, b) for a, b in segments_in(inside) if abs(b - a) >= _PARTITION_LENGTH]
    return Tiling(rooms, [DrawnWall([a, b], 0) for a, b in ends])


def _middles(
    spaces: list[Polygon], indoors: int
) -> tuple[list[LineString], list[tuple[int, LineString]]]:
    """The lines between spaces, and those of the walls that have one space on both sides."""
    sides = [
        _SpaceSide(number, start, end)
        for number, space in enumerate(spaces)
        for start, end in segments_in(orient(space).boundary)
        if abs(end - start) >= _SHORTEST
    ]
    tree = STRtree([line_through(side.start, side.end) for side in sides])
    lines, partitions = [], []
    for number, side in enumerate(sides):
        if side.space >= indoors:
            break
        length, faced = abs(side.end - side.start), 0.0
        way = (side.end - side.start) / length
        near = sorted(tree.query(tree.geometries[number], "dwithin", _THICKEST))
        for other, low, high, thickness in _facing(side, {n: sides[n] for n in near}):
            faced += high - low
            start, end = (side.start + way * complex(x, -thickness / 2) for x in (low, high))
            if other > number and sides[other].space != side.space:
                lines.append(_longer(start, end, _THICKEST))
            elif other > number and thickness <= _PARTITION and high - low >= _PARTITION_LENGTH:
                partitions.append((side.space, _longer(start, end, _PARTITION)))
        if faced < length / 2 or length - faced > _THICKEST:
            aside = way * -1j * _USUAL_HALF
            lines.append(_longer(side.start + aside, side.end + aside, _THICKEST))
    return lines, partitions


def _facing(
    side: _SpaceSide, others: dict[int, _SpaceSide]
) -> Iterator[tuple[int, float, float, float]]:
    """Each side across the wall, with from where to where it lies along it, and how far away."""
    length = abs(side.end - side.start)
    way = (side.end - side.start) / length
    for number, other in others.items():
        first, last = (other.end - side.start) / way, (other.start - side.start) / way
        low, high = max(first.real, 0), min(last.real, length)
        if high - low >= _SHORTEST / 2 and abs((last - first).imag) < 0.15 * (last - first).real:
            share = ((low + high) / 2 - first.real) / (last - first).real
            if 0 < (thickness := -(first + share * (last - first)).imag) <= _THICKEST:
                yield number, low, high, thickness


def _longer(start: complex, end: complex, by: float) -> LineString:
    on = (end - start) / abs(end - start) * by
    return line_through(start - on, end + on)


def _rooms(spaces: list[Polygon], indoors: int, lines: list[LineString]) -> list[Polygon]:
    frame = shapely.box(*shapely.total_bounds(spaces)).exterior
    noded = shapely.union_all([frame, *lines], grid_size=1)
    cells: list[BaseGeometry] = [*polygons_in(shapely.polygonize([noded]))]
    tree, owned = STRtree(spaces), defaultdict(list)
    for cell in cells:
        if len(over := tree.query(cell, "intersects")) > 1:
            areas = shapely.area(shapely.intersection(tree.geometries[over], cell))
            over, areas = over[np.argsort(-areas)], np.sort(areas)[::-1]
            for other in over[1:][areas[1:] > _SLIVER]:  # no line was laid between the two
                part = cell & grown(spaces[other], 1)
                owned[int(other)].append(part)
                cell = cell - part
        elif not len(over):
            over = tree.query_nearest(cell.centroid, _THICKEST)
        owned[int(over[0]) if len(over) else -1].append(cell)
    rooms = []
    inner = STRtree([space.representative_point() for space in spaces[:indoors]])
    for number, space in enumerate(spaces[:indoors]):
        room = max(polygons_in(joined(owned[number])), key=lambda p: p.area, default=space)
        holes = [ring for ring in room.interiors if len(inner.query(Polygon(ring), "contains"))]
        rooms.append(Polygon(room.exterior, holes))
    return rooms
