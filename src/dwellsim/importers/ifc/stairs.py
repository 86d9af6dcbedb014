"""Finds where stairs start and end, from their treads."""

from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
from shapely.geometry.base import BaseGeometry

from dwellsim.importers.ifc.levels import Level
from dwellsim.importers.ifc.model import IfcElement, Triangles
from dwellsim.importers.ifc.outlines import box_round, footprint, hull, level_faces, plan_areas
from dwellsim.importers.plans.building_parts import DrawnStairs
from dwellsim.importers.plans.shapes import grown, points_of, polygons_in

_SLACK = 65  # how far from a floor the first or last step may be
_LANDING = 250  # how far apart two flights of one staircase may be
_TREAD = 500  # a face of fewer square centimetres is part of a railing


class _Tread(NamedTuple):
    """A step or a landing."""

    height: float
    shape: BaseGeometry

    def middle(self) -> complex:
        return points_of(self.shape.centroid)[0]


def add_stairs(elements: list[IfcElement], levels: list[Level]) -> int:
    """Give each level the stairs that go up from it. Returns how many join no two floors."""
    idle = 0
    for name, triangles in _staircases(elements, levels):
        treads, joins = _treads(triangles), False
        for lower, upper in pairwise(_stops(triangles, levels)):
            own = [t for t in treads if lower.lowest + 2 < t.height <= upper.highest + 10]
            if not _spans(own, lower, upper):
                own = _ends_of_slope(triangles, lower, upper)
            if own:
                near = [t for t in own if t.height <= upper.elevation + 10] or own
                foot, head = own[0].middle(), near[-1].middle()
                width = median(box_round(tread.shape)[2] for tread in own)
                lower.stairs.append(DrawnStairs(name, foot, head, upper.elevation, width))
                lower.landings.append(foot)
                upper.landings.append(head)
                joins = True
        idle += not joins
    return idle


def _stops(triangles: Triangles, levels: list[Level]) -> list[Level]:
    """The floors at its ends, and those between that have a room or a door near it."""
    heights, outline = triangles[..., 2], hull(triangles)
    low, high = heights.min() - _SLACK, heights.max() + _SLACK
    met = [level for level in levels if level.highest > low and level.lowest < high]

    def is_served(level: Level) -> bool:
        parts, reach = (
            (level.parts["space"], 150) if level.parts["space"] else (level.parts["door"], 800)
        )
        return any(outline.distance(hull(part.triangles)) < reach for part in parts)

    return [level for n, level in enumerate(met) if n in (0, len(met) - 1) or is_served(level)]


def _spans(treads: list[_Tread], lower: Level, upper: Level) -> bool:
    if len(treads) < 4:
        return False
    return treads[0].height < lower.highest + _SLACK and treads[-1].height > upper.lowest - _SLACK


def _staircases(elements: list[IfcElement], levels: list[Level]) -> list[tuple[str, Triangles]]:
    """Flights that end between two floors are joined to those that go on from there."""
    found: list[tuple[str, Triangles]] = []
    for flight in sorted(elements, key=lambda each: each.bottom):
        outline, bottom = hull(flight.triangles), flight.bottom
        on_a_floor = any(v.lowest - _SLACK < bottom < v.highest + _SLACK / 2 for v in levels)
        below = [
            (hull(triangles).distance(outline), number)
            for number, (_, triangles) in enumerate(found if not on_a_floor else ())
            if -_SLACK < triangles[..., 2].max() - bottom < 2 * _SLACK
        ]
        if below and min(below)[0] < _LANDING:
            name, triangles = found[min(below)[1]]
            found[min(below)[1]] = name, np.concatenate([triangles, flight.triangles])
        else:
            found.append((flight.names[0].partition(":")[0], flight.triangles))
    return found


def _treads(triangles: Triangles) -> list[_Tread]:
    """The flat faces that look up, from the lowest."""
    treads = []
    for height, faces in level_faces(triangles[plan_areas(triangles) > 0]):
        parts = polygons_in(grown(grown(footprint(faces), -4), 4))
        if parts and (largest := max(parts, key=lambda part: part.area)).area > _TREAD:
            treads.append(_Tread(height, largest))
    return treads


def _ends_of_slope(triangles: Triangles, lower: Level, upper: Level) -> list[_Tread]:
    """The points where the top of a ramp, or of a solid with no steps, is near each floor."""
    heights = triangles[..., 2]
    if heights.min() > lower.highest + _SLACK or heights.max() < upper.lowest - _SLACK:
        return []
    points = triangles[plan_areas(triangles) > 1].reshape(-1, 3)
    ends = []
    for level in (lower, upper):
        if not len(points):
            return []
        off = abs(points[:, 2] - level.elevation)
        ends.append(_Tread(level.elevation, hull(np.tile(points[off < off.min() + 5], (2, 1)))))
    if ends[0].shape.equals(ends[1].shape) and ends[0].shape.area:  # a plain block
        middle, along, length, width = box_round(ends[0].shape)
        lines = (
            np.array(
                [[p.real, p.imag] for p in (at - along * width * 0.5j, at + along * width * 0.5j)]
            )
            for at in (middle - along * (length / 2 - 20), middle + along * (length / 2 - 20))
        )
        ends = [end._replace(shape=hull(line)) for end, line in zip(ends, lines, strict=True)]
    return ends
