"""Draws the floors of a building for the report, with whatever a layer puts on them."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.blocks import DrawingBlock
from dwellsim.core.drawing.canvas import WIDTH, Canvas, text_width
from dwellsim.core.drawing.chart import ChartPanel
from dwellsim.core.drawing.colours import FAINT, INK, ColourRamp
from dwellsim.core.drawing.scales import Scale, number_scale
from dwellsim.space import Tiles
from dwellsim.space.footprints import middle
from dwellsim.space.site import Site, Spot

_FLOOR, _SOLID, _OBJECT = (250, 248, 243, 255), (185, 189, 198, 255), "#b3a283"
_WALLS = {"wall": (INK, 1.0), "window": ("#5fb8e6", 1.0), "door": ("#b58a52", 0.35)}
_HALO = {"stroke": "white", "stroke_width": 2.5, "stroke_opacity": 0.8, "paint_order": "stroke"}
_MARGIN, _TALLEST, _MOST_PER_METRE, _OPACITY = 44, 720, 80, 0.75
#: Floors stand side by side only while the side of a usual room keeps this many pixels.
_ROOM_SIDE = 56
#: Objects are named from this many pixels to a metre on.
_NAMES_OBJECTS = 34
_SMALLEST_TEXT = 8
_Box = tuple[float, float, float, float]


class FloorDrawing(Canvas):
    """A drawing of each floor of a plan. Its methods take floors and metres.

    In one that `is_large`, the rooms are twice as wide before floors stand side by side.
    First `paint`, then add lines and marks. The walls and the names go on top of those.
    """

    def __init__(self, site: Site, north: float | None = None, is_large: bool = False) -> None:
        super().__init__()
        self.site, self.layout, self.frame = site, site.plan.layout, site.plan.frame
        frame, self.names, self.points = self.frame, Canvas(), Canvas()
        #: The boxes that marks and names take up.
        self.taken = np.empty((0, 4))
        is_floor = self.layout.is_floor.reshape(frame.floors, frame.rows, frame.columns)
        floors = (np.flatnonzero(is_floor.any(axis=(1, 2))) + frame.lowest).tolist()
        left, top = frame.left * frame.tile_m, frame.top * frame.tile_m
        wide, deep = frame.columns * frame.tile_m, frame.rows * frame.tile_m
        least = _ROOM_SIDE * (2 if is_large else 1)
        columns, self.per_metre = self._arrangement(len(floors), wide, deep, least)
        across = number_scale(left, left + wide, max(2, int(wide * self.per_metre / 70)), 1)
        down = number_scale(top, top + deep, max(2, int(deep * self.per_metre / 50)), 1)
        self.panels: dict[int, ChartPanel] = {}
        for number, floor in enumerate(floors or [frame.lowest]):
            row, column = divmod(number, columns)
            x = _MARGIN + column * (WIDTH - _MARGIN) / columns
            y = 28 + row * (deep * self.per_metre + 54)
            box = x, y, x + wide * self.per_metre, y + deep * self.per_metre
            panel = ChartPanel(self, *box, across, Scale(down.high, down.low, down.ticks))
            self.panels[floor], self.height = panel, panel.bottom + 26
            self._draw_ground(floor, is_floor[floor - frame.lowest], len(floors) > 1)
        ends = [tile for each in self.layout.stairs.values() for tile in (each.first, each.second)]
        self.mark(map(self._spot, ends), "stairs", FAINT)
        if north is not None:
            self._draw_north_arrow(north)

    def paint(self, values: NDArray[Any], ramp: ColourRamp) -> None:
        """Colour each tile by its value, and add the key. A tile with NaN stays as it is."""
        layers = values.reshape(self.frame.floors, self.frame.rows, self.frame.columns)
        for floor, panel in self.panels.items():
            self.image(
                ramp.pixels(layers[floor - self.frame.lowest]), *panel[1:5], opacity=_OPACITY
            )
        self.colour_bar(ramp, _OPACITY)

    def connect(self, floor: Any, ends: Iterable[Any], colour: str, **style: Any) -> None:
        """Straight lines. `floor` and the `ends` (x0, y0, x1, y1) are numbers or arrays."""
        floor, *columns = np.broadcast_arrays(*map(np.atleast_1d, (floor, *ends)))
        for number, panel in self.panels.items():
            x0, y0, x1, y1 = (column[floor == number] for column in columns)
            self.segments(panel.x(x0), panel.y(y0), panel.x(x1), panel.y(y1), colour, **style)

    def mark(self, spots: Iterable[Spot], shape: str, colour: str) -> None:
        floor, x, y = np.array(list(spots), np.float64).reshape(-1, 3).T
        for number, panel in self.panels.items():
            across, down = panel.x(x[floor == number]), panel.y(y[floor == number])
            self.points.marks(across, down, shape, colour)
            boxes = np.column_stack([across - 4, down - 4, across + 4, down + 4])
            self.taken = np.vstack([self.taken, boxes])

    def name(self, spot: Spot, text: str) -> None:
        """Write a name beside a mark, if there is room for it."""
        if panel := self.panels.get(spot.floor):
            x, y, aside = float(panel.x(spot.x)), float(panel.y(spot.y)), text_width(text, 11) / 2
            places = [(x + aside + 11, y), (x - aside - 11, y), (x, y - 16), (x, y + 16)]
            inside = [place for place in places if aside < place[0] < WIDTH - aside]
            self._write(text, inside, 11, font_weight=600)

    def block(self, title: str, about: str) -> DrawingBlock:
        self._draw_objects()
        thickness = min(max(self.per_metre / 12, 1.2), 4)
        for kind, (colour, share) in _WALLS.items():
            walls = [(w.floor, *w.start, *w.end) for w in self.layout.walls if w.kind == kind]
            floor, *ends = np.array(walls).reshape(-1, 5).T
            cap = "square" if kind == "wall" else "butt"
            self.connect(floor, ends, colour, stroke_width=share * thickness, stroke_linecap=cap)
        for name, tiles in self.layout.rooms.items():
            self._name_room(name, tiles)
        self.parts += [*self.names.parts, *self.points.parts]
        return super().block(title, about)

    def _arrangement(
        self, floors: int, wide: float, deep: float, least: float
    ) -> tuple[int, float]:
        """How many floors stand side by side, and the pixels to a metre."""
        sizes = [len(tiles) for tiles in self.layout.rooms.values()] or [self.frame.size]
        side = math.sqrt(np.median(sizes)) * self.frame.tile_m
        for columns in range(min(max(floors, 1), 3), 0, -1):
            room = (WIDTH - _MARGIN) / columns - _MARGIN
            per_metre = min(room / wide, _TALLEST / deep, _MOST_PER_METRE)
            if per_metre * side >= least or per_metre < room / wide:
                break
        return columns, per_metre

    def _draw_ground(self, floor: int, is_floor: NDArray[np.bool_], is_titled: bool) -> None:
        panel, around = self.panels[floor], _SOLID if floor in self.layout.mapped_floors else 0
        self.image(np.where(is_floor[..., None], _FLOOR, around).astype(np.uint8), *panel[1:5])
        if is_titled:
            self.text(f"Floor {floor}", panel.left, panel.top - 14, 13, font_weight=600)
        for value, text in panel.across.ticks:
            unit = " m" * (value == panel.across.ticks[-1][0])
            x = float(panel.x(value))
            self.text(text + unit, x, panel.bottom + 12, 10, text_anchor="middle", fill=FAINT)
        for value, text in panel.up.ticks:
            self.text(
                text, panel.left - 7, float(panel.y(value)), 10, text_anchor="end", fill=FAINT
            )

    def _draw_north_arrow(self, degrees: float) -> None:
        x, y = max(panel.right for panel in self.panels.values()) + 22, 50
        turned = f"rotate({degrees:g} {x:.1f} {y})"
        self.path("M# #m0-10 5 18-5-4-5 4z", x, y, transform=turned)
        tip = math.sin(math.radians(degrees)), -math.cos(math.radians(degrees))
        self.text("N", x + 16 * tip[0], y + 18 * tip[1], 11, text_anchor="middle")

    def _draw_objects(self) -> None:
        placed = {name: each.physical for name, each in self.site.objects.items()}
        boxes = {name: self._box(tiles) for name, tiles in placed.items() if len(tiles)}
        x0, y0, x1, y1 = np.array(list(boxes.values())).reshape(-1, 4).T
        self.boxes(x0, y0, x1, y1, _OBJECT, fill_opacity=0.3, stroke=_OBJECT, stroke_width=0.7)
        for name, (x0, y0, x1, y1) in boxes.items() if self.per_metre >= _NAMES_OBJECTS else ():
            x, y = (x0 + x1) / 2, (y0 + y1) / 2
            self._write(name, [(x, y + shift) for shift in (0, 11, -11)], 10, fill="#6b5d45")

    def _name_room(self, name: str, tiles: Tiles) -> None:
        """As large as fits, and upright in a room that is too narrow for it."""
        x0, y0, x1, y1 = self._box(tiles)
        panel, (_, x, y) = self._panel_of(tiles), self._spot(middle(self.layout, tiles))
        x, y = float(panel.x(x)), float(panel.y(y))
        if len(tiles) * (self.frame.tile_m * self.per_metre) ** 2 > 0.95 * (x1 - x0) * (y1 - y0):
            x, y = (x0 + x1) / 2, (y0 + y1) / 2
        level, upright = ((side - 4) / text_width(name, 1) for side in (x1 - x0, y1 - y0))
        size = math.floor(min(level, 14 if self.per_metre >= _NAMES_OBJECTS else 11))
        if size >= _SMALLEST_TEXT or (upright < _SMALLEST_TEXT <= 1.3 * level):
            size = max(size, _SMALLEST_TEXT)
            places = [(x, y + lines * (size + 2)) for lines in (0, -1, 1, -2, 2, -3, 3)]
            places = [each for each in places if y0 < each[1] < y1] or [(x, y)]
            places += [(x + shift * (x1 - x0), y) for shift in (-0.15, 0.15) if level > 3 * size]
            if not self._write(name, places, size, font_style="italic"):
                self.names.text(
                    name, x, y, size, font_style="italic", text_anchor="middle", **_HALO
                )
        elif upright >= _SMALLEST_TEXT and x1 - x0 >= _SMALLEST_TEXT:
            turned = {"transform": f"rotate(-90 {x:.1f} {y:.1f})", "text_anchor": "middle"}
            self.names.text(name, x, y, min(upright, 11), font_style="italic", **turned, **_HALO)

    def _write(
        self, text: str, places: Iterable[tuple[float, float]], size: float, **style: Any
    ) -> bool:
        """At the first of these places at which it covers nothing. Returns whether there is one."""
        half, (left, top, right, bottom) = text_width(text, size) / 2, self.taken.T
        for x, y in places:
            x0, y0, x1, y1 = x - half, y - size / 2, x + half, y + size / 2
            if not ((x0 < right) & (left < x1) & (y0 < bottom) & (top < y1)).any():
                self.taken = np.vstack([self.taken, [x0, y0, x1, y1]])
                self.names.text(text, x, y, size, text_anchor="middle", **style, **_HALO)
                return True
        return False

    def _panel_of(self, tiles: Tiles) -> ChartPanel:
        return self.panels[int(self.frame.address(tiles[0])[0])]

    def _spot(self, tile: int) -> Spot:
        return Spot(self.frame.address(tile)[0], *self.frame.centre(tile))

    def _box(self, tiles: Tiles) -> _Box:
        panel, frame, size = self._panel_of(tiles), self.frame, self.frame.tile_m * self.per_metre
        rows, columns = np.divmod(tiles % (frame.rows * frame.columns), frame.columns)
        x0, x1 = (panel.left + size * int(edge) for edge in (columns.min(), columns.max() + 1))
        y0, y1 = (panel.top + size * int(edge) for edge in (rows.min(), rows.max() + 1))
        return x0, y0, x1, y1
