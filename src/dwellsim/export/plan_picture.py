"""Draws a scenario's plan as a picture."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from dwellsim.errors import InputError
from dwellsim.scenario import Scenario
from dwellsim.sensors import ActiveSensor, PassiveSensor
from dwellsim.space import Tiles

_FORMATS = (".png", ".svg", ".pdf")
_INK, _FLOOR, _OBJECT, _SOLID = "#2d3340", "#faf8f3", "#d8cbb3", "#b9bdc6"
_PASSIVE, _ACTIVE, _PERSON = "#2a7fb8", "#8a4fbf", "#d9572b"
_WALL_STYLES = {"wall": (_INK, 3.0), "window": ("#8fd0ee", 3.0), "door": ("#b58a52", 1.0)}
_MOST_LABELS = 300


def save_plan_picture(scenario: Scenario, path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise InputError.at(str(path), f"end the picture's name in {' or '.join(_FORMATS)}.")
    frame = scenario.plan.frame
    used = scenario.plan.layout.is_floor.reshape(frame.floors, -1).any(axis=1)
    floors = (np.flatnonzero(used) + frame.lowest).tolist() or [frame.lowest]
    height = min(max(10 * frame.rows / frame.columns, 2.5), 12, 80 / len(floors))
    figure = Figure(figsize=(10.5, height * len(floors) + 0.9), dpi=110, layout="constrained")
    for floor, axes in zip(floors, figure.subplots(len(floors), squeeze=False)[:, 0], strict=True):
        _FloorPicture(axes, scenario, floor).draw()
        title = scenario.name if len(floors) == 1 else f"{scenario.name}, floor {floor}"
        axes.set_title(title, loc="left", color=_INK, parse_math=False)
    keys = [
        Line2D([], [], marker="o", color=_PERSON, linestyle="", label="person"),
        Line2D([], [], marker="D", color=_ACTIVE, linestyle="", label="active sensor"),
        Line2D([], [], marker=".", color=_PASSIVE, linestyle="", label="passive sensor"),
        Patch(color=_PASSIVE, alpha=0.2, linewidth=0, label="watched"),
        Patch(color=_OBJECT, label="object"),
    ]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    figure.savefig(path)


class _FloorPicture:
    def __init__(self, axes: Axes, scenario: Scenario, floor: int) -> None:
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
            self._mark(footprint.physical, name, "#6b5d45", "")
        for name, sensor, footprint in self.scenario.sensors:
            active = isinstance(sensor, ActiveSensor)
            where = footprint.physical if len(footprint.physical) else footprint.interact
            if active or isinstance(sensor, PassiveSensor):
                self._mark(where, name, _ACTIVE if active else _PASSIVE, "D" if active else ".")
        for name, flight in self.layout.stairs.items():
            for end in (flight.first, flight.second):
                self._mark(np.array([end]), name, _INK, "^")
        for person in self.scenario.people[:_MOST_LABELS]:
            self._mark(np.array([person.start]), person.name, _PERSON, "o")
        for name, tiles in self.layout.rooms.items():
            self._name_room(name, tiles)
        self.axes.set_xlabel("metres", color="grey", loc="right")
        self.axes.tick_params(colors="grey", labelsize=8)
        self.axes.spines[:].set_visible(False)

    def _tiles(self) -> None:
        frame, is_floor = self.frame, self.layout.is_floor
        mapped = 0 <= self.floor < len(self.scenario.spec.plan.map)
        colours = np.where(
            is_floor[:, None], to_rgba(_FLOOR), to_rgba(_SOLID if mapped else "white")
        )
        for _, sensor, footprint in self.scenario.sensors:
            if isinstance(sensor, PassiveSensor):
                seen = footprint.interact[is_floor[footprint.interact]]
                strength = 0.05 if sensor.room else 0.16
                colours[seen] += strength * (np.array(to_rgba(_PASSIVE)) - colours[seen])
        for footprint in self.scenario.objects.values():
            colours[footprint.physical] = to_rgba(_OBJECT)
        for _, footprint in self.scenario.plan.obstacles:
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

    def _mark(self, tiles: Tiles, name: str, colour: str, marker: str) -> None:
        if not self._is_here(tiles):
            return
        x, y = (float(metres.mean()) for metres in self.frame.centre(tiles))
        if marker:
            self.axes.plot(x, y, marker=marker, color=colour, markersize=5 if marker == "D" else 8)
        if self.labelled:
            # Names at one place go under one another; an object's goes above the markers.
            line = self.stacked[x, y] = self.stacked.get((x, y), 0) + bool(marker)
            self._write(name, x, y, -2 - 8 * line if marker else 9, color=colour, fontsize=7)

    def _name_room(self, name: str, tiles: Tiles) -> None:
        """In the spot that is furthest from the room's edge and from other names."""
        if not self._is_here(tiles) or len(self.layout.rooms) > _MOST_LABELS:
            return
        tiles = tiles[:: 1 + len(tiles) // 2_000]
        x, y = self.frame.centre(tiles)
        clearance = np.minimum.reduce([x - x.min(), x.max() - x, y - y.min(), y.max() - y]) + 0.4
        for other_x, other_y in self.stacked:
            clearance = np.minimum(clearance, np.hypot((x - other_x) / 1.5, y - other_y))
        best = (clearance * self.scenario.plan.grid.free[tiles]).argmax()
        self._write(name, x[best], y[best], 0, color="#8d93a0", fontsize=11, style="italic")

    def _write(self, text: str, x: float, y: float, rise: float, **style: Any) -> None:
        self.axes.annotate(
            text,
            (x, y),
            (0, rise),
            textcoords="offset points",
            ha="center",
            va="center",
            parse_math=False,
            **style,
        )
