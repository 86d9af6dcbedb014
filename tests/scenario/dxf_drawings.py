"""Draws a plan whose rooms are known as a DXF file, in the ways that drafters do."""

import cmath
import math
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import ezdxf
import shapely
from ezdxf.enums import TextEntityAlignment
from ezdxf.math import Matrix44
from shapely import LineString, Point, Polygon
from shapely.ops import polylabel

from dwellsim.space.spec import PlanSpec

#: Units in a metre, and the number in $INSUNITS, from the DXF reference.
UNITS = {"mm": (1000, 4), "cm": (100, 5), "m": (1, 6), "in": (1 / 0.0254, 1), "ft": (1 / 0.3048, 2)}
#: Walls, doors, windows, names, furniture, dimensions, stairs.
LAYERS = {
    "aia": "A-WALL A-DOOR A-GLAZ A-AREA-IDEN A-FURN A-ANNO-DIMS A-FLOR-STRS",
    "xref": "p$0$A-WALL p$0$A-OPENING p$0$A-OPENING A-NOTE p$0$A-CASE A-DIMS p$0$A-STAIR",
    "german": "Außenwände Türen Fenster Raumstempel Möbel Bemaßung Treppen",
    "french": "MURS PORTES FENÊTRES TEXTE MOBILIER COTATION ESCALIER",
    "spanish": "Muros Puertas Ventanas Textos Mobiliario Cotas Escaleras",
    "numbers": "L1 L2 L3 L4 L5 L6 L7",
    "one": "0 0 0 0 0 0 0",
}
WALLS = ("single", "faces", "outlines", "wide", "hatch")
DOORS = ("arcs", "blocks", "polylines", "gaps")
_INNER, _OUTER, _DOOR = 0.12, 0.24, 0.76
_TITLES = ("GROUND FLOOR PLAN 1:50", "FIRST FLOOR PLAN 1:50", "SECOND FLOOR PLAN 1:50")


@dataclass
class Style:
    walls: str = "faces"
    doors: str = "arcs"
    layers: str = "aia"
    unit: str = "mm"
    header: str | None = "mm"
    turn: float = 0
    origin: complex = 0
    in_blocks: bool = False
    named: bool = True
    #: Furniture, dimensions, a frame and a title block.
    clutter: bool = True
    version: str = "R2010"


def draw(plan: dict, style: Style, file="plan.dxf", format="asc") -> Path:
    spec, document = PlanSpec.model_validate(plan), ezdxf.new(style.version)
    document.header["$INSUNITS"] = UNITS[style.header][1] if style.header else 0
    space = document.blocks.new("inner") if style.in_blocks else document.modelspace()
    width = max(x for room in spec.rooms.values() for x, _ in room.corners()) + 6
    floors = sorted({room.floor for room in spec.rooms.values()})
    for floor in floors:
        _FloorDrawer(document, space, style, complex(floor * width, floor * 0.7)).draw(spec, floor)
    if style.clutter:
        drawer, right = _FloorDrawer(document, space, style, 0), width * len(floors)
        drawer.outline(shapely.box(-4, -4, right, 30).exterior, drawer.dimensions)
        drawer.outline(shapely.box(right - 5, 28, right, 30).exterior, drawer.dimensions)
        drawer.text("Smith Architects", complex(right - 2.5, 29), drawer.dimensions)
    scale = UNITS[style.unit][0]
    at = (style.origin.real * scale, style.origin.imag * scale, 0)
    if style.in_blocks:
        document.blocks.new("outer").add_blockref("inner", (0, 0), {"rotation": style.turn})
        document.modelspace().add_blockref("outer", at).set_scale(scale)
    else:
        turned = Matrix44.scale(scale) @ Matrix44.z_rotate(math.radians(style.turn))
        for entity in space:
            entity.transform(turned @ Matrix44.translate(*at))
    document.saveas(file, fmt=format)
    return Path(file)


def _lines(shape):
    return [part for part in shapely.get_parts(shape) if part.length]


class _FloorDrawer:
    """Draws in metres, with y turned up."""

    def __init__(self, document, space, style, shift):
        self.document, self.space, self.style, self.shift = document, space, style, shift
        layers = [{"layer": name} for name in LAYERS[style.layers].split()]
        self.walls, self.doors, self.windows, self.names, self.furniture = layers[:5]
        self.dimensions, self.stairs = layers[5:]

    def at(self, point):
        point = (point if isinstance(point, complex) else complex(*point)) + self.shift
        return point.real, -point.imag

    def line(self, a, b, layer):
        self.space.add_line(self.at(a), self.at(b), layer)

    def outline(self, line, layer):
        self.space.add_lwpolyline(map(self.at, line.coords), dxfattribs=layer)

    def text(self, text, at, layer):
        placed = self.space.add_text(text, height=0.18, dxfattribs=layer)
        placed.set_placement(self.at(at), align=TextEntityAlignment.MIDDLE_CENTER)

    def draw(self, spec, floor):
        rooms = {n: Polygon(r.corners()) for n, r in spec.rooms.items() if r.floor == floor}
        outer = shapely.union_all(list(rooms.values())).boundary
        middles = shapely.union_all([room.boundary for room in rooms.values()])
        for name in rooms:
            for other in spec.rooms[name].open_to:
                middles -= rooms[name].boundary & rooms[other].boundary
        middles = shapely.line_merge(middles)
        body = middles.buffer(_INNER / 2, cap_style="flat", join_style="mitre")
        body |= outer.buffer(_OUTER / 2, join_style="mitre")
        sides = [LineString(ends) for line in _lines(middles) for ends in pairwise(line.coords)]
        for kind in (spec.doors, spec.windows):
            for opening in (each for each in kind.values() if each.floor == floor):
                spot, is_door = Point(opening.at), kind is spec.doors
                a, b = (complex(*p) for p in min(sides, key=spot.distance).coords)
                way, middle = (b - a) / abs(b - a), complex(*opening.at)
                half = way * (_DOOR if is_door else max((opening.width or 1.2) - 0.3, 0.5)) / 2
                thickness = _OUTER if outer.distance(spot) < 0.01 else _INNER
                gap = LineString([(p.real, p.imag) for p in (middle - half, middle + half)])
                cut = gap.buffer(thickness / 2 + 0.001, cap_style="flat")
                body, middles = body - cut, middles - cut
                thickness *= self.style.walls != "single"
                (self.door if is_door else self.window)(middle - half, middle + half, thickness)
        self.wall(body, middles, outer)
        for name, room in rooms.items() if self.style.named else ():
            spot = polylabel(room, 0.05) if room.area < room.envelope.area else room.centroid
            self.text(name.replace("_", " ").title(), complex(spot.x, spot.y), self.names)
            self.text(f"{room.area:.1f} m2", complex(spot.x, spot.y + 0.3), self.names)
        left, _, right, bottom = outer.bounds
        self.text(_TITLES[floor], complex((left + right) / 2, bottom + 2), self.names)
        for x, y in (stairs.at for stairs in spec.stairs.values() if floor in stairs.floors):
            for step in range(6) if self.style.layers != "one" else ():
                self.line(
                    (x - 0.35, y + step / 4 - 0.6), (x + 0.35, y + step / 4 - 0.6), self.stairs
                )
        if self.style.clutter:
            self.clutter(spec, floor, outer.bounds)

    def wall(self, body, middles, outer):
        style = self.style.walls
        if style in ("single", "faces"):
            for line in _lines(middles if style == "single" else body.boundary):
                for a, b in pairwise(line.coords):
                    self.line(a, b, self.walls)
        elif style == "outlines":
            for line in _lines(body.boundary):
                self.outline(line, self.walls)
        elif style == "wide":
            for part, width in ((middles & outer, _OUTER), (middles - outer, _INNER)):
                for line in _lines(shapely.line_merge(part)):
                    self.outline(line, self.walls | {"const_width": width})
        else:
            hatch = self.space.add_hatch(dxfattribs=self.walls)
            for line in _lines(body.boundary):
                hatch.paths.add_polyline_path([*map(self.at, line.coords)])

    def door(self, a, b, thickness):
        width, aside = abs(b - a), (b - a) / abs(b - a) * -1j
        hinge, shut = a + aside * thickness / 2, b + aside * thickness / 2
        angle = -math.degrees(cmath.phase(b - a))
        if self.style.doors == "arcs":
            self.line(hinge, hinge + aside * width, self.doors)
            self.space.add_arc(self.at(hinge), width, angle, angle + 90, dxfattribs=self.doors)
        elif self.style.doors == "polylines":
            points = [(*self.at(shut), math.tan(math.pi / 8)), self.at(hinge + aside * width)]
            self.space.add_lwpolyline([*points, self.at(hinge)], "xyb", dxfattribs=self.doors)
        elif self.style.doors == "blocks":
            if "D1" not in self.document.blocks:
                block = self.document.blocks.new("D1")
                block.add_lwpolyline([(0, 0), (0, 1), (-0.05, 1), (-0.05, 0)], close=True)
                block.add_arc((0, 0), 1, 90, 180)
            mirrored = {"rotation": angle, "xscale": -width, "yscale": width}
            self.space.add_blockref("D1", self.at(hinge), self.doors | mirrored)

    def window(self, a, b, thickness):
        aside = (b - a) / abs(b - a) * 1j * (thickness or 0.1) / 2
        for share in (-1, 0, 1):
            self.line(a + aside * share, b + aside * share, self.windows)

    def clutter(self, spec, floor, bounds):
        left, top, right, _ = bounds
        for name, piece in spec.objects.items():
            if piece.floor == floor and piece.rect:
                x, y, width, height = piece.rect
                block = self.document.blocks.new(
                    f"{piece.kind or name}-{len(self.document.blocks)}"
                )
                corners = shapely.box(0.15, -0.15, width - 0.15, 0.15 - height).exterior.coords
                block.add_lwpolyline(corners)
                self.space.add_blockref(block.name, self.at((x, y)), self.furniture)
        self.line((left, top - 1.2), (right, top - 1.2), self.dimensions)
        for x in (left, right):
            self.line((x, top - 1.4), (x, top - 0.3), self.dimensions)
        self.text(f"{right - left:.2f}", complex((left + right) / 2, top - 1.4), self.dimensions)
