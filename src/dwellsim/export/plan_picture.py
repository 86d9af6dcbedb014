"""Draws a scenario's plan as a picture."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from dwellsim.errors import InputError
from dwellsim.export.drawing import GREEN, ORANGE, VIOLET, dot_key, legend, styled
from dwellsim.scenario import Scenario
from dwellsim.sensors import ActiveSensor
from dwellsim.space import Tiles
from dwellsim.space.footprints import middle
from dwellsim.space.frame import MOVES, STRAIGHT

_FORMATS = (".png", ".svg", ".pdf")
_INK, _FLOOR, _OBJECT, _SOLID = "#2d3340", "#faf8f3", "#d8cbb3", "#b9bdc6"
_PASSIVE, _ACTIVE, _PERSON, _RADIO = "#2a7fb8", VIOLET, ORANGE, GREEN
_WALL_STYLES = {"wall": (_INK, 3.0), "window": ("#8fd0ee", 3.0), "door": ("#b58a52", 1.0)}
_MOST_LABELS = 300


def save_plan_picture(scenario: Scenario, path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise InputError.at(str(path), f"end the picture's name in {' or '.join(_FORMATS)}.")
    keys = [
        dot_key("o", _PERSON, "person"),
        dot_key("D", _ACTIVE, "active sensor"),
        dot_key(".", _PASSIVE, "sensor"),
        Patch(color=_PASSIVE, alpha=0.2, linewidth=0, label="watched"),
        Patch(color=_OBJECT, label="object"),
        *([dot_key("s", _RADIO, "radio")] if scenario.spec.radios else []),
    ]
    with styled():
        figure, _ = plan_figure(scenario)
        legend(figure, keys, loc="outside lower center", ncols=len(keys))
        figure.savefig(path)


def plan_figure(scenario: Scenario, plain: bool = False) -> tuple[Figure, dict[int, Axes]]:
    """The figure, and the axes of each floor. A `plain` one has no tile numbers."""
    frame = scenario.plan.frame
    used = scenario.plan.layout.is_floor.reshape(frame.floors, -1).any(axis=1)
    floors = (np.flatnonzero(used) + frame.lowest).tolist() or [frame.lowest]
    height = min(max(10 * frame.rows / frame.columns, 2.5), 12, 80 / len(floors))
    figure = Figure(figsize=(10.5, height * len(floors) + 0.9), dpi=110, layout="constrained")
    drawn = dict(zip(floors, figure.subplots(len(floors), squeeze=False)[:, 0], strict=True))
    for floor, axes in drawn.items():
        _FloorPicture(axes, scenario, floor, plain).draw()
        title = scenario.name if len(floors) == 1 else f"{scenario.name}, floor {floor}"
        axes.set_title(title, color=_INK)
    return figure, drawn


class _FloorPicture:
    def __init__(self, axes: Axes, scenario: Scenario, floor: int, plain: bool) -> None:
        self.plain = plain
        self.axes, self.scenario, self.floor = axes, scenario, floor
        self.layout, self.frame = scenario.plan.layout, scenario.plan.frame
        self.labelled = len(scenario.objects) + len(scenario.sensors) <= _MOST_LABELS
        self.stacked: dict[tuple[float, float], int] = {}

    def draw(self) -> None:
        self._tiles()
        for kind, (colour, width) in _WALL_STYLES.items():
            pieces = [w for w in self.layout.walls if w.floor == self.floor and w.kind == kind]
            cap = "projecting" if kind == "wall" else "butt"
            lines = [(piece.start, piece.end) for piece in pieces]
            self.axes.add_collection(LineCollection(lines, colors=colour, lw=width, capstyle=cap))
        for name, footprint in self.scenario.objects.items():
            self._object(name, footprint.physical)
        for name, sensor, footprint in self.scenario.sensors:
            active = isinstance(sensor, ActiveSensor)
            where = footprint.location
            if sensor.room is None and len(where) < self.layout.is_floor.sum():
                # On its object, "fridge_contact" is just "contact".
                name = name.removeprefix(f"{sensor.object}_") or name
                self._mark(where, name, _ACTIVE if active else _PASSIVE, "D" if active else ".")
        for name, flight in self.layout.stairs.items():
            for end in (flight.first, flight.second):
                self._mark(np.array([end]), name, _INK, "^")
        for name, spot in list(self.scenario.premises.site.radios.items())[:_MOST_LABELS]:
            tile = spot and self.layout.snapper.nearest(spot.floor, spot[1:])
            if tile is not None and name in self.scenario.spec.radios:
                self._mark(np.array([tile]), name, _RADIO, "s")
        for person in self.scenario.people[:_MOST_LABELS]:
            self._mark(np.array([person.start]), person.name, _PERSON, "o")
        for name, tiles in self.layout.rooms.items():
            self._name_room(name, tiles)
        self.axes.set_xlabel("metres", color="grey", loc="right")
        self.axes.tick_params(colors="grey", labelsize=8)
        self.axes.spines[:].set_visible(False)
        if not self.plain:
            self._number_tiles()

    def _number_tiles(self) -> None:
        tile_m = self.frame.tile_m
        scale: Any = (lambda metres: metres / tile_m - 0.5, lambda tile: (tile + 0.5) * tile_m)
        columns = self.axes.secondary_xaxis("top", functions=scale)
        rows = self.axes.secondary_yaxis("right", functions=scale)
        columns.set_xlabel("tiles", color="grey", loc="right")
        for ruler, axis in ((columns, columns.xaxis), (rows, rows.yaxis)):
            axis.set_major_locator(MaxNLocator(25, integer=True, steps=[1, 2, 5, 10]))
            ruler.tick_params(colors="grey", labelsize=8)
            ruler.spines[:].set_visible(False)

    def _tiles(self) -> None:
        frame, is_floor = self.frame, self.layout.is_floor
        mapped = 0 <= self.floor < len(self.scenario.spec.plan.map)
        colours = np.where(
            is_floor[:, None], to_rgba(_FLOOR), to_rgba(_SOLID if mapped else "white")
        )
        for _, sensor, footprint in self.scenario.sensors:
            if sensor.watches:
                seen = footprint.interact[is_floor[footprint.interact]]
                strength = 0.04 if sensor.room else 0.1
                colours[seen] += strength * (np.array(to_rgba(_PASSIVE)) - colours[seen])
        for _, footprint in [*self.scenario.objects.items(), *self.scenario.plan.obstacles]:
            colours[footprint.physical] = to_rgba(_OBJECT)
        image = colours.reshape(frame.floors, frame.rows, frame.columns, 4)[
            self.floor - frame.lowest
        ]
        left, top = frame.left * frame.tile_m, frame.top * frame.tile_m
        right, bottom = left + frame.columns * frame.tile_m, top + frame.rows * frame.tile_m
        self.axes.imshow(image, extent=(left, right, bottom, top), interpolation="nearest")
        margin = 0.015 * max(right - left, bottom - top)
        self.axes.set(xlim=(left - margin, right + margin), ylim=(bottom + margin, top - margin))

    def _is_here(self, tiles: Tiles) -> bool:
        return bool(len(tiles) and self.frame.address(tiles[0])[0] == self.floor)

    def _object(self, name: str, tiles: Tiles) -> None:
        if not self._is_here(tiles) or not self.labelled:
            return
        x, y = self.frame.centre(tiles)
        half, sides = self.frame.tile_m / 2, []
        for move, (dx, dy) in enumerate(MOVES[:STRAIGHT]):
            edge = ~np.isin(tiles + self.frame.offset(move), tiles)
            centres = np.stack([x[edge] + dx * half, y[edge] + dy * half], axis=1)
            sides += list(centres[:, None] + np.array([[dy, dx], [-dy, -dx]]) * half)
        self.axes.add_collection(LineCollection(sides, colors="#b3a283", lw=0.8, zorder=1))
        marked = any(np.array_equal(s.footprint.physical, tiles) for s in self.scenario.sensors)
        upright = np.ptp(y) > np.ptp(x) and not marked
        style = {"color": "#6b5d45", "fontsize": 7, "rotation": 90 * upright}
        self._write(name, x.mean(), y.mean(), (0, 9 * marked), **style)

    def _mark(self, tiles: Tiles, name: str, colour: str, marker: str) -> None:
        if not self._is_here(tiles):
            return
        x, y = (float(metres.mean()) for metres in self.frame.centre(tiles))
        self.axes.plot(x, y, marker=marker, color=colour, markersize=5 if marker in "Ds" else 8)
        line = self.stacked[x, y] = self.stacked.get((x, y), 0) + 1
        if marker == "o":
            self._write(name, x, y, (7, 8 - 8 * line), color=colour, fontsize=8, ha="left")
        elif self.labelled:
            self._write(name, x, y, (0, -1 - 8 * line), color=colour, fontsize=7)

    def _name_room(self, name: str, tiles: Tiles) -> None:
        """The room and the sensors that cover it, in the spot that is clearest of all else."""
        if not self._is_here(tiles) or len(self.layout.rooms) > _MOST_LABELS:
            return
        clear = np.zeros(self.frame.size, np.bool_)
        clear[tiles] = self.scenario.plan.grid.free[tiles]
        for x, y in self.stacked:
            clear[self.frame.under(self.floor, x, y)] = False
        while len(tiles) > 1 and clear[tiles].any():
            tiles = tiles[clear[tiles]]
            clear[tiles] = np.all(
                [clear.take(tiles + self.frame.offset(m), mode="clip") for m in range(8)], 0
            )
            if clear[tiles].all():
                break
        x, y = self.frame.centre(middle(self.layout, tiles))
        self._write(name, x, y, (0, 4), color="#7d8391", fontsize=11, style="italic")
        covering = [s.name for s in self.scenario.sensors if s.sensor.room == name]
        for line, sensor in enumerate(covering[:7], 1):
            self._write(sensor, x, y, (0, 1 - 8 * line), color=_PASSIVE, fontsize=7)

    def _write(self, text: str, x: float, y: float, offset: tuple[int, int], **style: Any) -> None:
        plain: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "center"}
        self.axes.annotate(text, (x, y), offset, **plain | style)
