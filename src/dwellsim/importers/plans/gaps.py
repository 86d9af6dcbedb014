"""Finds the body of walls that are drawn as lines or outlines, and the gaps in it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import shapely
from shapely import Polygon, STRtree
from shapely.geometry.base import BaseGeometry
from shapely.geometry.polygon import orient

from dwellsim.importers.plans.building_parts import Piece
from dwellsim.importers.plans.shapes import dot_at, grown, line_through, points_of, polygons_in

#: Lines that are closer than this are the faces of one wall.
FACES_APART = 44
#: A gap up to this wide is a doorway, even if nothing is drawn in it.
DOORWAY = 130
_THICKEST, _WIDEST, _NARROWEST = 90, 650, 35
_BESIDE = 20  # how far from the wall's face its door or window may be drawn


class WallGap(NamedTuple):
    """The stretch from the end of a wall straight on to the next wall."""

    start: complex
    end: complex
    thickness: float
    #: Whether it leads to the end of another wall, and not to a wall's side.
    facing: bool = False
    #: How far the wall's end stands out.
    stub: float = 0

    def width(self) -> float:
        return abs(self.end - self.start)

    def direction(self) -> complex:
        return (self.end - self.start) / self.width()

    def middle(self) -> complex:
        return (self.start + self.end) / 2

    def body(self, longer: float = 2, thicker: float = 0) -> Polygon:
        on = self.direction() * longer
        line = line_through(self.start - on, self.end + on)
        return line.buffer(max(self.thickness / 2 + thicker, 0.3), cap_style="flat")

    def span_of(self, shape: BaseGeometry) -> tuple[float, float]:
        """The stretch of the gap that a shape lies along, measured from the gap's start."""
        along = [((point - self.start) / self.direction()).real for point in points_of(shape)]
        return min(along, default=0), max(along, default=0)


def wall_body(walls: Sequence[BaseGeometry]) -> BaseGeometry:
    """The walls as areas, filled between their faces. A single line becomes 2 cm thick."""
    thin = shapely.union_all(shapely.buffer(walls, 1, cap_style="square", join_style="mitre"))
    body = grown(grown(thin, FACES_APART / 2), -FACES_APART / 2).union(thin)
    return body.simplify(0.6)


def gaps_in(body: BaseGeometry) -> list[WallGap]:
    """The gaps in the walls, each once, and the narrowest first."""
    rings = [
        points_of(ring)[:-1]
        for part in map(orient, polygons_in(body))
        for ring in (part.exterior, *part.interiors)
    ]
    sides = STRtree(
        [line_through(ring[n - 1], ring[n]) for ring in rings for n in range(len(ring))]
    )
    rays = [ray for ring in rings for ray in _rays_from_ends(ring)]
    gaps = sorted(filter(None, (_stopped(ray, sides) for ray in rays)), key=WallGap.width)
    middles, found = STRtree([dot_at(gap.middle()) for gap in gaps]), []
    repeated: set[int] = set()
    for number, gap in enumerate(gaps):
        if number not in repeated:
            near = middles.query(dot_at(gap.middle()), "dwithin", max(gap.thickness / 2, 15))
            opposite = {n for n in near if (gaps[n].direction() / gap.direction()).real < -0.95}
            repeated |= opposite
            found.append(gap._replace(facing=bool(opposite)))
    return found


def _rays_from_ends(ring: list[complex]) -> Iterator[WallGap]:
    """The end of a wall is a short side between two outer corners."""
    for n in range(len(ring)):
        before, first, second, after = (ring[(n + step) % len(ring)] for step in (-2, -1, 0, 1))
        arriving, side, leaving = first - before, second - first, after - second
        if arriving and leaving and 0 < abs(side) <= _THICKEST:
            turns = (side / arriving, leaving / side)
            if all(turn.imag > 0.8 * abs(turn) for turn in turns):
                longer = arriving if abs(arriving) > abs(leaving) else -leaving
                middle = (first + second) / 2
                end = middle + longer / abs(longer) * _WIDEST
                yield WallGap(middle, end, abs(side), stub=abs(longer))


def _stopped(ray: WallGap, sides: STRtree) -> WallGap | None:
    """The ray as far as the first wall in its way."""
    swept = ray.body(longer=-8, thicker=-min(ray.thickness / 4, 3) if ray.thickness > 3 else 2)
    hits = shapely.intersection(sides.geometries[sides.query(swept, "intersects")], swept)
    width = ray.span_of(shapely.GeometryCollection(list(hits)))[0]
    return ray._replace(end=ray.start + ray.direction() * width) if width >= _NARROWEST else None


def symbols_in(gap: WallGap, symbols: Sequence[Piece], outlines: STRtree) -> list[int]:
    """The numbers of the doors and windows that are drawn in a gap, if they fill enough of it."""
    reach, found, filled = gap.body(longer=0, thicker=_BESIDE), [], 0.0
    for number in sorted(outlines.query(reach, "intersects")):
        symbol, outline = symbols[number], outlines.geometries[number]
        low, high = gap.span_of(outline.intersection(reach))
        along = abs((symbol.direction / gap.direction()).imag) < 0.4
        if (along or symbol.depth > symbol.width / 2) and high - low >= 0.4 * symbol.width:
            found.append(int(number))
            filled += high - low
    return found if filled >= (0.35 if gap.facing else 0.6) * gap.width() else []


def pieces_for(gap: WallGap, symbols: Sequence[Piece]) -> list[Piece]:
    """The doors and windows of a gap, moved into the middle of the wall."""
    whole = Piece("door", "", gap.middle(), gap.direction(), gap.width() + 2, gap.thickness)
    if not symbols:
        return [whole._replace(bare=True)]
    alike = len({symbol.role for symbol in symbols}) == 1
    if alike and sum(symbol.width for symbol in symbols) > 0.6 * gap.width():
        return [whole._replace(role=symbols[0].role, glazed=symbols[0].glazed)]
    pieces = []
    for symbol in symbols:
        low, high = gap.span_of(symbol.outline())
        width = min(high - low, gap.width())
        middle = min(max((low + high) / 2, width / 2), gap.width() - width / 2)
        centre = gap.start + gap.direction() * middle
        pieces.append(whole._replace(role=symbol.role, centre=centre, width=width))
    return pieces
