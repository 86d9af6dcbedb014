"""Turns a floor's doors, windows, curtain walls and furniture into pieces."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from shapely import STRtree
from shapely.geometry.base import BaseGeometry

from dwellsim.importers.ifc.levels import Level
from dwellsim.importers.ifc.model import IfcElement
from dwellsim.importers.ifc.outlines import box_round, footprint, hull, level_faces
from dwellsim.importers.plans.building_parts import DrawnRoom, Piece, Role
from dwellsim.importers.plans.lines import WallLine
from dwellsim.importers.plans.shapes import dot_at, grown, joined, polygons_in, segments_in
from dwellsim.importers.plans.stretches import band, merged, stretch_of, uncovered
from dwellsim.importers.plans.vocabulary import has_word, kind_of_object, material_of

_STEP, _HEADROOM, _PASSAGE = 35, 170, 55
_CAVITY = 24
_ROLES: tuple[Literal["door", "window"], ...] = ("door", "window")
_GLASS = "glass glazed *glas* vitree vidrio vetro"


def openings_on(level: Level) -> list[Piece]:
    """Doors; and windows, the widest first. One that stands above another adds nothing."""
    doors, windows = (
        [_through_all_leaves(_opening(role, each, level), level) for each in level.parts[role]]
        for role in _ROLES
    )
    doors = [door for door in doors if door.height > 120]  # the others are hatches
    windows = [window for window in windows if not _is_skylight(window, level)]
    windows = sorted(windows, key=lambda window: -window.width)
    filled = STRtree([piece.outline() for piece in doors + windows] + level.curtains)
    bare = [
        piece
        for piece in _doorways(level)
        if piece.width >= _PASSAGE and not len(filled.query(_line_through(piece), "intersects"))
    ]
    return doors + bare + windows


def _is_skylight(window: Piece, level: Level) -> bool:
    in_wall = len(level.walls.query(dot_at(window.centre), "dwithin", 15))
    return window.height < 25 or (window.depth > 50 and bool(level.bodies) and not in_wall)


def _doorways(level: Level) -> Iterator[Piece]:
    """Openings that nothing fills, whether the file lists them or has cut them out already."""
    for opening in level.parts["doorway"]:
        piece = _opening("door", opening, level)
        goes_through = _pierces(opening, piece, level)
        if opening.bottom < level.highest + _STEP and piece.height >= _HEADROOM and goes_through:
            yield _through_all_leaves(piece._replace(bare=True, material=None), level)
    for wall in level.parts["wall"]:
        if len(wall.triangles) <= 12:
            continue
        faces = [(z - level.elevation, part) for z, part in level_faces(wall.triangles)]
        ceiling = min(wall.top - level.elevation - 2, 300)
        lintels = [footprint(part) for z, part in faces if _HEADROOM < z < ceiling]
        lower = joined(footprint(part) for z, part in faces if z <= _HEADROOM)
        if lintels and not lower.is_empty:
            for gap in polygons_in(grown(grown(joined(lintels).difference(lower), -2), 2)):
                piece = _across(Piece("door", "", *box_round(gap), bare=True), level)
                if not lower.intersects(_line_through(piece)):  # and so it is no niche
                    yield _through_all_leaves(piece, level)


def _pierces(opening: IfcElement, piece: Piece, level: Level) -> bool:
    """Whether no wall is left behind it. Another leaf must have an opening of its own."""
    through = _line_through(piece._replace(depth=piece.depth + 2 * _CAVITY - 20))
    left = level.walls_in(through).difference(hull(opening.triangles))
    if left.area > 30:
        left = left.difference(joined(hull(each.triangles) for each in level.parts["doorway"]))
    return bool(left.area <= 30)


def _line_through(piece: Piece) -> BaseGeometry:
    """A narrow strip through the middle of an opening, which comes out on both sides."""
    return piece._replace(width=10, depth=piece.depth + 20).outline()


def _opening(role: Role, element: IfcElement, level: Level) -> Piece:
    """The part of an opening that lies in its wall. Many are drawn far deeper."""
    whole = hull(element.triangles)
    within = level.walls_in(whole).convex_hull
    fits = within.area and box_round(within)[2] > 0.45 * min(box_round(whole)[2], 150)
    piece = Piece(role, "", *box_round(within if fits else whole), element.top - element.bottom)
    piece = _across(piece._replace(depth=max(piece.depth, 4)), level)
    if role == "window":
        return piece
    materials = {material_of(name) for name, _ in element.layers} - {None}
    if has_word(" ".join(element.names), _GLASS) or materials == {"glass"}:
        return piece._replace(material="glass")
    return piece._replace(material="metal") if materials == {"metal"} else piece


def _through_all_leaves(piece: Piece, level: Level) -> Piece:
    """A cavity wall is often several walls, of which only one holds the door or window."""
    line = WallLine(piece.point(0, -100), piece.point(0, 100))
    own = 100 - piece.depth / 2, 100 + piece.depth / 2
    met = [own, *_stretches(line, band(line, -2, 2), level.walls)]
    wholes = merged((low - _CAVITY / 2, high + _CAVITY / 2) for low, high in met)
    low, high = next(stretch for stretch in wholes if stretch[0] <= 100 <= stretch[1])
    if low < 0 or high > 200:  # it faces the end of a wall
        return piece
    return piece._replace(centre=piece.point(0, (low + high) / 2 - 100), depth=high - low - _CAVITY)


def _across(piece: Piece, level: Level) -> Piece:
    """The piece with its width along its wall, which may be thicker than the piece is wide."""
    turned = piece._replace(direction=piece.direction * 1j, width=piece.depth, depth=piece.width)

    def walled_ends(each: Piece) -> int:
        ends = (dot_at(each.point(side * (each.width / 2 + 6), 0)) for side in (1, -1))
        return sum(bool(len(level.walls.query(end, "intersects"))) for end in ends)

    return turned if piece.depth > 30 and walled_ends(turned) > walled_ends(piece) else piece


def glazing_on(level: Level, rooms: list[DrawnRoom], openings: list[Piece]) -> Iterator[Piece]:
    """A window for each stretch of a room's outer side that is a wall of glass."""
    glass, others = STRtree(level.curtains), STRtree([room.shape for room in rooms])
    taken = STRtree([piece.outline() for piece in openings])
    for room in rooms if level.curtains else ():
        for ends in segments_in(room.shape.simplify(1).boundary):
            side, length = WallLine(*ends), abs(ends[1] - ends[0])
            strip = band(side, -30, 30)
            if (
                len(others.query(band(side, -40, 40, inset=min(45, length / 2.1)), "intersects"))
                > 1
            ):
                continue
            solid = uncovered(length, merged(_stretches(side, strip, glass)), 0)
            closed = merged([*solid, *_stretches(side, strip, taken)])
            for low, high in uncovered(length, [s for s in closed if s[1] > s[0]], 40):
                middle = side.start + side.direction() * (low + high) / 2
                yield Piece("window", "", middle, side.direction(), high - low - 2, 4)


def _stretches(side: WallLine, strip: BaseGeometry, tree: STRtree) -> list[tuple[float, float]]:
    met = (shape.intersection(strip) for shape in tree.geometries[tree.query(strip)])
    return [stretch_of(side, part) for shape in met for part in polygons_in(shape)]


def kinds_by_type(objects: list[IfcElement]) -> dict[str, str]:
    """For each type of object, the kind that most of its named pieces have."""
    counts = Counter((each.names[-1], kind_of_object(each.names[0])) for each in objects)
    return {name: kind for (name, kind), _ in counts.most_common()[::-1] if name and kind}


def furniture_on(level: Level, rooms: list[DrawnRoom], by_type: dict[str, str]) -> Iterator[Piece]:
    """A table in an office is a desk."""
    offices = STRtree([room.shape for room in rooms if room.kind == "study"])
    for element in level.parts["object"]:
        kinds = (kind_of_object(name) for name in element.names)
        kind = next(filter(None, kinds), by_type.get(element.names[-1]))
        centre, direction, width, depth = box_round(hull(element.triangles))
        if kind == "table" and len(offices.query(dot_at(centre), "within")):
            kind = "desk"
        name = kind or next(filter(None, element.names), "").partition(":")[0]
        height, elevation = element.top - element.bottom, element.bottom - level.highest
        size = max(width, 1), max(depth, 1), height, max(elevation, 0)
        yield Piece("furniture", name, centre, direction, *size, kind)
