"""Finds the spaces that walls enclose, where the walls are only lines with gaps, as in DXF.

The walls may be single lines, the lines of their faces, or filled outlines. Their gaps are closed,
and become doors and windows. `wall_middles.tile` can extend the spaces to the middle of the walls.
"""

from collections.abc import Sequence
from typing import NamedTuple

import shapely
from shapely import Polygon, STRtree
from shapely.geometry.base import BaseGeometry

from dwellsim.importers.plans.building_parts import Piece
from dwellsim.importers.plans.gaps import DOORWAY, WallGap, gaps_in, pieces_for, symbols_in
from dwellsim.importers.plans.shapes import dot_at, joined, line_through, polygons_in
from dwellsim.importers.plans.spaces_between_solids import filled

_NARROWEST = 48  # of a cupboard
_CAVITY = 90  # a narrower space with no door or name is the inside of a thick wall
_SHAFT = 40_000  # a space of fewer square centimetres with no door or name is no room
_NEAR = 35  # from a door to the spaces that it joins, beyond its wall
_STUB = 20  # a wall that stands out less has no doorway at its end
_OUTDOORS = -1


class Enclosure(NamedTuple):
    """The clear spaces between the walls of a drawing, with their doors and windows."""

    spaces: list[Polygon]
    openings: list[Piece]
    #: The walls, with their gaps closed.
    body: BaseGeometry
    #: For each space, whether it has a door, and whether it has a name.
    has_door: list[bool]
    has_name: list[bool]
    #: How many spaces were taken for shafts, built-in furniture or parts of the sheet.
    left_out: int


def enclose(
    body: BaseGeometry, symbols: Sequence[Piece] = (), names: Sequence[complex] = ()
) -> Enclosure:
    """Find the spaces that `body`, which is from `gaps.wall_body`, encloses.

    `symbols` are the doors and windows that are drawn, and `names` are where rooms' names are.
    """
    outlines, named = STRtree([s.outline() for s in symbols]), STRtree([*map(dot_at, names)])
    openings: list[Piece] = []
    taken: list[WallGap] = []
    bare: list[WallGap] = []
    used: set[int] = set()
    for gap in gaps_in(body):
        if drawn := [n for n in symbols_in(gap, symbols, outlines) if n not in used]:
            used.update(drawn)
            openings += pieces_for(gap, [symbols[n] for n in drawn])
            taken.append(gap)
        elif gap.facing or (gap.width() <= DOORWAY and gap.stub >= _STUB):
            bare.append(gap)
    shapely.prepare(body)
    for symbol in (each for n, each in enumerate(symbols) if n not in used):
        if symbol.depth <= _CAVITY:
            openings.append(symbol)
            if not shapely.dwithin(body, dot_at(symbol.centre), 12):
                ends = (symbol.point(way * (symbol.width / 2 + 15), 0) for way in (-1, 1))
                taken.append(WallGap(next(ends), next(ends), 2))
    closed = joined([body, *(gap.body() for gap in taken)])
    bare = _parting(_uncrossed(bare, taken), closed, openings, named)
    openings += [piece for gap in bare for piece in pieces_for(gap, [])]
    closed = joined([closed, *(gap.body() for gap in bare)])
    return _rooms_among(_spaces_in(closed, openings), openings, closed, named)


def _uncrossed(bare: list[WallGap], taken: list[WallGap]) -> list[WallGap]:
    """The bare gaps that cross no door or window, and no gap that is more surely one."""
    bare = sorted(
        bare, key=lambda g: (not g.facing or g.width() > 2 * DOORWAY, round(g.thickness), g.width())
    )
    gaps = taken + bare
    inner = STRtree([gap.body(longer=-10) for gap in gaps])
    kept = set(range(len(taken)))

    def is_barred(gap: WallGap) -> bool:
        crossed = inner.query(gap.body(longer=-10), "intersects")
        # The face of a short wall between two doors looks like the end of a thick wall.
        beside = [
            n
            for n in inner.query(gap.body(longer=4, thicker=14), "intersects")
            if gaps[n].thickness < gap.thickness - 3
            and abs((gaps[n].direction() / gap.direction()).imag) > 0.9
        ]
        return not kept.isdisjoint([*crossed, *beside])

    for number, gap in enumerate(bare, len(taken)):
        if not is_barred(gap):
            kept.add(number)
    return [gap for number, gap in enumerate(bare, len(taken)) if number in kept]


def _spaces_in(closed: BaseGeometry, openings: Sequence[Piece]) -> list[Polygon]:
    """What the walls enclose, except for the paper between a building and a frame round it."""
    spaces = [
        space
        for space in polygons_in(filled(closed).difference(closed).simplify(1))
        if _is_wider(space, _NARROWEST)
    ]
    inner = STRtree([space.representative_point() for space in spaces])
    ways = STRtree([piece.outline() for piece in openings])
    return [
        space
        for space in spaces
        if not any(len(inner.query(Polygon(ring), "contains")) for ring in space.interiors)
        or len(ways.query(space.exterior, "dwithin", _NEAR))
    ]


def _is_wider(space: Polygon, width: float) -> bool:
    return not space.buffer(-width / 2, join_style="mitre").is_empty


def _parting(
    gaps: list[WallGap], closed: BaseGeometry, openings: list[Piece], named: STRtree
) -> list[WallGap]:
    """The empty gaps that part two rooms, or a room and outdoors."""
    if not gaps:
        return []
    doorways = [p for gap in gaps if gap.width() <= 2 * DOORWAY for p in pieces_for(gap, [])]
    spaces = _spaces_in(joined([closed, *(gap.body() for gap in gaps)]), openings + doorways)
    tree, kept = STRtree(spaces), []
    has_name = {n for n, space in enumerate(spaces) if len(named.query(space, "contains"))}
    group = {number: number for number in (_OUTDOORS, *range(len(spaces)))}

    def whole(number: int) -> int:
        while group[number] != number:
            number = group[number]
        return number

    for gap in sorted(gaps, key=lambda gap: (gap.facing, -gap.width())):
        aside = gap.direction() * 1j * (gap.thickness / 2 + 10)
        hits = (tree.query(dot_at(gap.middle() + way * aside), "within") for way in (-1, 1))
        first, second = sorted(whole(int(hit[0])) if len(hit) else _OUTDOORS for hit in hits)
        if first == second:
            continue
        is_doorway = gap.width() <= DOORWAY and (gap.facing or not has_name)
        if first == _OUTDOORS or is_doorway or {first, second} <= has_name:
            kept.append(gap)
        else:
            group[second] = first
            has_name |= {first} if second in has_name else set()
    return kept


def _rooms_among(
    spaces: list[Polygon], openings: list[Piece], closed: BaseGeometry, named: STRtree
) -> Enclosure:
    tree, doors = STRtree(spaces), [piece for piece in openings if piece.role == "door"]
    sides = [tree.query(_threshold(door), "intersects").tolist() for door in doors]
    # Lines outside a building may enclose a space too, which then has a gap to outdoors only.
    sure = [each for door, each in zip(doors, sides, strict=True) if len(each) > 1 or not door.bare]
    with_door = {number for each in sure or sides for number in each}
    has_door = [number in with_door for number in range(len(spaces))]
    has_name = [bool(len(named.query(space, "contains"))) for space in spaces]
    entered = [name for name, door in zip(has_name, has_door, strict=True) if door]
    mostly_named = sum(entered) > 0.6 * len(entered) > 0
    # A title block, a key or an elevation stands apart from all doors.
    blocks = STRtree(polygons_in(joined(space.buffer(_CAVITY / 2, 2) for space in spaces)))
    block_of = [int(blocks.query(s.representative_point(), "within")[0]) for s in spaces]
    buildings = {block for block, door in zip(block_of, has_door, strict=True) if door}

    def is_room(n: int) -> bool:
        if has_door[n] or (buildings and block_of[n] not in buildings):
            return has_door[n]
        roomy = spaces[n].area >= _SHAFT and _is_wider(spaces[n], _CAVITY)
        return has_name[n] or (roomy and not mostly_named)

    kept = list(filter(is_room, range(len(spaces))))
    return Enclosure(
        [spaces[n] for n in kept],
        openings,
        closed,
        [has_door[n] for n in kept],
        [has_name[n] for n in kept],
        len(spaces) - len(kept),
    )


def _threshold(door: Piece) -> BaseGeometry:
    """A line through the door, into the spaces on both its sides."""
    return line_through(*(door.point(0, way * (door.depth / 2 + _NEAR)) for way in (-1, 1)))
