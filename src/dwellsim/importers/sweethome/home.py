"""Reads the levels, walls, rooms and furniture of Home.xml, by the DTD in its HomeXMLHandler."""

import cmath
import math
from collections.abc import Iterator
from pathlib import Path

import shapely
from shapely import Polygon

from dwellsim.core import limits
from dwellsim.core.errors import InputError, SourceLocation, quoted
from dwellsim.importers.plans.building_parts import DrawnRoom, DrawnWall, Piece, Storey
from dwellsim.importers.plans.shapes import polygons_in, xy
from dwellsim.importers.sweethome.archive import XML_ENTRY, Element, read_xml
from dwellsim.importers.sweethome.catalogue import CatalogueEntry, identified

_PIECES = ("pieceOfFurniture", "doorOrWindow", "light", "shelfUnit", "furnitureGroup")
_FARTHEST = 2_000_000  # so that all that follows from a number fits in a scenario
_STOREY = 150  # levels that are closer than this are layers or steps of one floor
_KERB, _FENCE = 30, 150  # the heights below which a wall is one of these
_CHORD = 110  # the pieces of a round wall are at least this long, so that a door fits in one


def read_home(file: Path) -> list[Storey]:
    """The storeys, from the lowest up. Hidden levels and furniture are left out."""
    return _HomeReader(file).read()


class _HomeReader:
    def __init__(self, file: Path) -> None:
        self.file, self.root = f"{file}/{XML_ENTRY}", read_xml(file)
        self.storeys: list[Storey] = []
        #: The storey and the elevation of each level that is not hidden.
        self.levels: dict[str | None, tuple[Storey, float]] = {}

    def read(self) -> list[Storey]:
        for what, tags, limit in (
            ("levels", ("level",), limits.LEVELS),
            ("walls", ("wall",), limits.PLAN_PARTS),
            ("rooms", ("room",), limits.PLAN_PARTS),
            ("pieces of furniture", _PIECES, limits.PLAN_PARTS),
        ):
            if sum(1 for _ in self.root.iter(*tags)) > limit:
                raise InputError.at(self.file, f"this has more than the limit of {limit:,} {what}.")
        known = self._read_levels()
        for element in self.root.iterchildren("wall", "room", *_PIECES):
            if (level := element.get("level")) not in known:
                raise self._fault(element, f"is on the level {quoted(level)}, which is not there")
            if level not in self.levels:
                continue
            storey, elevation = self.levels[level]
            if element.tag == "wall":
                storey.walls += self._wall(element, storey.top_elevation - elevation)
            elif element.tag == "room":
                storey.areas += self._areas(element)
            else:
                storey.pieces += self._pieces(element)
        return self.storeys

    def _read_levels(self) -> set[str | None]:
        levels = self.root.findall("level")
        shown = [level for level in levels if level.get("viewable") != "false"]
        heights = {level.get("id"): self._number(level, "elevation") for level in shown}
        for level, elevation in sorted((heights or {None: 0}).items(), key=lambda item: item[1]):
            if not self.storeys or elevation - self.storeys[-1].elevation >= _STOREY:
                self.storeys.append(Storey(elevation, elevation))
            self.storeys[-1].top_elevation = elevation
            self.levels[level] = self.storeys[-1], elevation
        self.levels.setdefault(None, min(self.levels.values(), key=lambda level: abs(level[1])))
        return {None, *(level.get("id") for level in levels)}

    def _wall(self, wall: Element, sunk: float) -> Iterator[DrawnWall]:
        start, end = (self._point(wall, f"x{end}", f"y{end}") for end in ("Start", "End"))
        height = self._number(wall, "height", self._number(self.root, "wallHeight", 250))
        height = max(height, self._number(wall, "heightAtEnd", 0))
        if height - sunk >= _KERB and abs(end - start) >= 1:
            points = _arc(start, end, self._number(wall, "arcExtent", 0))
            if max(map(abs, points)) > 2 * _FARTHEST:
                raise self._fault(wall, "is too large")
            yield DrawnWall(points, max(self._number(wall, "thickness"), 1), height >= _FENCE)

    def _areas(self, room: Element) -> Iterator[DrawnRoom]:
        corners = room.findall("point")
        if len(corners) > limits.CORNERS:
            raise self._fault(room, f"has more than the limit of {limits.CORNERS:,} corners")
        if len(corners) >= 3:
            drawn = Polygon([xy(self._point(corner, "x", "y")) for corner in corners])
            for shape in polygons_in(shapely.make_valid(drawn)):
                yield DrawnRoom(room.get("name", ""), shape, room.get("ceilingVisible") != "false")

    def _pieces(self, piece: Element, depth: int = 0) -> Iterator[Piece]:
        """The members of a group have positions of their own, in the plan's coordinates."""
        if depth > limits.NESTING:
            raise self._fault(piece, f"is in more than the limit of {limits.NESTING} groups")
        if piece.get("visible") == "false":
            return
        if piece.tag == "furnitureGroup":
            for member in piece.iterchildren(*_PIECES):
                yield from self._pieces(member, depth + 1)
            return
        width, deep, height = (
            max(self._number(piece, f"{size}InPlan", self._number(piece, size)), 0.1)
            for size in ("width", "depth", "height")
        )
        entry = CatalogueEntry(
            "doorOrWindow" if piece.get("doorOrWindow") == "true" else piece.tag,
            piece.get("name", "")[: limits.NAME_LENGTH],
            piece.get("catalogId", "").rpartition("#")[2][: limits.NAME_LENGTH],
            piece.get("staircaseCutOutShape") is not None,
        )
        centre = self._point(piece, "x", "y")
        direction = cmath.rect(1, self._number(piece, "angle", 0))
        elevation = self._number(piece, "elevation", 0)
        placed = Piece("furniture", entry.name, centre, direction, width, deep, height, elevation)
        yield identified(placed, entry)

    def _point(self, element: Element, x: str, y: str) -> complex:
        return complex(self._number(element, x), self._number(element, y))

    def _number(self, element: Element, key: str, default: float | None = None) -> float:
        if (text := element.get(key)) is None:
            if default is None:
                raise self._fault(element, f"has no {key}")
            return default
        try:
            if abs(number := float(text)) <= _FARTHEST:
                return number
        except ValueError:
            pass
        raise self._fault(element, f"has {quoted(text)} as its {key}, which is no usable number")

    def _fault(self, element: Element, what: str) -> InputError:
        line: int | None = element.sourceline
        return InputError.at(SourceLocation(self.file, line), f"this {element.tag} {what}.")


def _arc(start: complex, end: complex, extent: float) -> list[complex]:
    """A wall turns clockwise on the screen, by `extent` radians, on its way from start to end."""
    if not 0.02 < abs(extent) < math.tau:
        return [start, end]
    centre = start + (end - start) / (1 - cmath.rect(1, extent))
    length = abs(extent * (start - centre))
    least, most = math.ceil(abs(extent) / 0.8), math.ceil(abs(extent) / 0.2)
    count = max(least, min(int(length / _CHORD), most))
    return [centre + (start - centre) * cmath.rect(1, extent * n / count) for n in range(count + 1)]
