"""Turns points, which are complex numbers here, into shapely's shapes and the scenario's."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import shapely
from shapely import LineString, Point, Polygon
from shapely.geometry.base import BaseGeometry
from shapely.geometry.polygon import orient


def xy(point: complex) -> tuple[float, float]:
    return point.real, point.imag


def dot_at(point: complex) -> Point:
    return Point(xy(point))


def line_through(*points: complex) -> LineString:
    return LineString([xy(point) for point in points])


def points_of(shape: BaseGeometry) -> list[complex]:
    return [complex(x, y) for x, y in shapely.get_coordinates(shape).tolist()]


def nearest_on(shape: BaseGeometry, point: complex) -> complex:
    return points_of(shapely.shortest_line(shape, dot_at(point)))[0]


def polygons_in(shape: BaseGeometry) -> list[Polygon]:
    parts = shapely.get_parts(shapely.get_parts(shape))
    return [part for part in parts if isinstance(part, Polygon) and not part.is_empty]


def segments_in(shape: BaseGeometry) -> list[tuple[complex, complex]]:
    lines = (part for part in shapely.get_parts(shape) if isinstance(part, LineString))
    return [(a, b) for line in lines for a, b in pairwise(points_of(line)) if a != b]


def joined(shapes: Iterable[BaseGeometry]) -> BaseGeometry:
    return shapely.union_all(list(shapes))


def metres(centimetres: float) -> float:
    """Whole metres have no decimal point."""
    whole = round(centimetres)
    return whole / 100 if whole % 100 else whole // 100


def position(point: complex) -> list[float]:
    return [metres(point.real), metres(point.imag)]


def grown(shape: BaseGeometry, by: float) -> BaseGeometry:
    """Larger or smaller all round, with its corners still sharp."""
    return shape.buffer(by, join_style="mitre")


def corners_of(ring: list[complex]) -> list[complex]:
    """The points at which a closed ring turns, in whole centimetres."""
    ring = [complex(round(p.real), round(p.imag)) for p in ring]
    ring = [point for point, following in pairwise(ring) if point != following]
    return [
        point
        for before, point, after in zip(ring[-1:] + ring, ring, ring[1:] + ring[:1], strict=False)
        if ((point - before).conjugate() * (after - point)).imag
    ]


def _one_ring(shape: Polygon) -> list[complex]:
    """The outline, which goes in to each hole, round it, and back along the same line."""
    shape = orient(shape)
    ring = points_of(shape.exterior)
    # From left to right, so that a hole's leftmost corner always sees a part of the ring so far.
    for hole in sorted(shape.interiors, key=lambda hole: hole.bounds):
        inner = points_of(hole)[:-1]
        first = min(range(len(inner)), key=lambda n: xy(inner[n]))
        inner, so_far = inner[first:] + inner[: first + 1], line_through(*ring)
        nearest = sorted(range(len(ring) - 1), key=lambda n: abs(ring[n] - inner[0]))
        clear = (
            n
            for n in nearest
            for cut in [line_through(ring[n], inner[0])]
            if ring[:-1].count(ring[n]) == 1 and shape.contains(cut) and not cut.crosses(so_far)
        )
        at = next(clear, nearest[0])
        ring[at + 1 : at + 1] = [*inner, ring[at]]
    return ring


def outlined(shape: Polygon) -> dict[str, Any]:
    """As a `rect` if it is one, and else as a `polygon` with no corner that is not needed."""
    corners = corners_of(_one_ring(shape) if shape.interiors else points_of(shape.exterior))
    left, top, right, bottom = map(round, shape.bounds)
    box = {complex(x, y) for x in (left, right) for y in (top, bottom)}
    if len(corners) < 3 or set(corners) == box:
        return {"rect": [*map(metres, (left, top, max(right - left, 1), max(bottom - top, 1)))]}
    return {"polygon": [position(corner) for corner in corners]}
