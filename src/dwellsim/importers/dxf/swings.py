"""Finds doors by the arc of their swing."""

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import shapely
from shapely import STRtree

from dwellsim.importers.dxf.sheet import Stroke
from dwellsim.importers.plans.building_parts import Piece
from dwellsim.importers.plans.shapes import dot_at, line_through

_NARROWEST, _WIDEST = 30, 160  # of a leaf
_LEAF = 7  # how far from the line between hinge and tip a leaf may be drawn
_JAMB = 25  # how far from a wall the hinge and the tip of a shut door may be


class Curve(NamedTuple):
    """A part of a stroke that follows a circle."""

    centre: complex
    radius: float
    #: The numbers of its first and last point in the stroke.
    first: int
    last: int


def curves_in(stroke: Stroke) -> Iterator[Curve]:
    """The curves that turn by 8 to 125 degrees, as the swing of a door may."""
    if len(stroke.points) < 4:
        return
    steps, first, turned = [b - a for a, b in pairwise(stroke.points)], 0, 0.0
    for number, (step, following) in enumerate(pairwise([*steps, 0j]), 1):
        ratio = following / step if step else 0j
        turn = cmath.phase(ratio)
        if 0.6 < abs(ratio) < 1.6 and 0.005 < abs(turn) < 0.56 and turn * turned >= 0:
            turned += turn
            continue
        count = number - first
        if count >= 3 and 8 <= math.degrees(abs(turned)) * count / (count - 1) <= 125:
            a, b, c = (stroke.points[n] for n in (first, (first + number) // 2, number))
            w = (c - a) / (b - a)
            centre = a + (b - a) * (w - abs(w) ** 2) / (2j * w.imag)
            yield Curve(centre, abs(a - centre), first, number)
        first, turned = number, 0.0


class Swing(NamedTuple):
    """The arc that the tip of a door's leaf describes."""

    hinge: complex
    tips: tuple[complex, complex]
    stroke: Stroke

    def radius(self) -> float:
        return abs(self.tips[0] - self.hinge)


def take_swings(strokes: Sequence[Stroke]) -> tuple[list[Swing], list[Stroke]]:
    """The arcs that are as large as a door's, and all that is drawn apart from them."""
    swings, rest = [], []
    for stroke in strokes:
        start = 0
        for centre, radius, first, last in curves_in(stroke):
            if _NARROWEST <= radius <= _WIDEST:
                swings.append(Swing(centre, (stroke.points[first], stroke.points[last]), stroke))
                rest.append(stroke._replace(points=stroke.points[start : first + 1]))
                start = last
        rest.append(stroke._replace(points=stroke.points[start:]) if start else stroke)
    return swings, [stroke for stroke in rest if len(stroke.points) > 1]


class LeafFinder:
    """An index of straight lines, which finds those that show the leaf of a door."""

    def __init__(self, strokes: Sequence[Stroke]) -> None:
        self.ends = [pair for stroke in strokes for pair in pairwise(stroke.points)]
        self.tree = STRtree(shapely.linestrings([[(p.real, p.imag) for p in e] for e in self.ends]))

    def at(self, hinge: complex, tip: complex) -> set[tuple[complex, complex]]:
        """The lines of a leaf from the hinge to that tip. There are none unless one is as long."""
        place = line_through(hinge, tip).buffer(_LEAF, cap_style="square")
        lines = {self.ends[n] for n in self.tree.query(place, "contains")}
        return lines if any(abs(b - a) > 0.8 * abs(tip - hinge) for a, b in lines) else set()

    def fitted(self, swing: Swing) -> Swing:
        """An arc that was drawn by eye is not round the hinge, so the leaf shows where that is."""
        if any(self.at(swing.hinge, tip) for tip in swing.tips):
            return swing
        arc = line_through(*swing.tips)
        leaves = [
            (hinge, tip)
            for n in self.tree.query(arc, "dwithin", _LEAF)
            for hinge, tip in (self.ends[n], self.ends[n][::-1])
            if 50 < abs(tip - hinge) < _WIDEST
            and arc.distance(dot_at(tip)) < _LEAF
            and abs(cmath.phase((tip - hinge) / (tip - swing.hinge))) < 0.4
        ]
        if len(leaves) != 1:
            return swing
        hinge, tip = leaves[0]
        shut = max(swing.tips, key=lambda end: abs(end - tip)) - hinge
        return Swing(hinge, (hinge + shut / abs(shut) * abs(tip - hinge), tip), swing.stroke)


def door_of(swing: Swing, leaves: LeafFinder, walls: STRtree, sure: bool) -> Piece | None:
    """The door when it is shut. Unless we are `sure` that it is one, it must have a leaf."""

    def to_wall(point: complex) -> float:
        distances = walls.query_nearest(dot_at(point), 100, return_distance=True)[1]
        return float(min(distances, default=100))

    def openness(tip: complex) -> tuple[bool, bool, float]:
        middle = to_wall((swing.hinge + tip) / 2)
        # A door is shut in a gap, or else right on a wall that is drawn through it.
        return (
            to_wall(tip) > _JAMB,
            bool(leaves.at(swing.hinge, tip)),
            -middle * (middle > 1) or -_JAMB,
        )

    shut, opened = sorted(swing.tips, key=openness)
    if not (sure or leaves.at(swing.hinge, opened)) or to_wall(swing.hinge) > 2 * _JAMB:
        return None
    way = (shut - swing.hinge) / swing.radius()
    return Piece("door", "", (swing.hinge + shut) / 2, way, swing.radius(), 4)


def paired(doors: Sequence[Piece]) -> dict[int, Piece]:
    """The two leaves of a double door make one door, and so do two swings of one leaf.

    Each door is given by the number of its first leaf.
    """
    tips, found = STRtree([dot_at(door.point(door.width / 2, 0)) for door in doors]), {}
    taken: set[int] = set()
    for number, door in enumerate(doors):
        if number in taken:
            continue
        for other in sorted(set(tips.query(tips.geometries[number], "dwithin", 8)) - taken):
            turn = (doors[other].direction / doors[number].direction).real
            if abs(turn) > 0.95:
                taken.add(other)
            if turn < -0.95 and door is doors[number]:
                width = door.width + doors[other].width
                door = door._replace(centre=door.point(doors[other].width / 2, 0), width=width)
        found[number] = door
    return found
