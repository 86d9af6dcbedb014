"""Draws many small plans on one sheet, all to the same scale."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from dwellsim.core.charts import figure_of, legend
from dwellsim.scenario import Scenario

_ROOM_COLOURS = {
    "bedroom": "#c9d7f2",
    "bathroom": "#bfe6e3",
    "kitchen": "#f7dcae",
    "living": "#d5e8bd",
    "dining": "#f3c9bb",
    "study": "#e0cdea",
    "hall": "#f3f1ea",
    "other": "#dcdcdc",
}
_FURNITURE, _STAIRS = "#a09580", "#d9572b"
_WALL_STYLES = {"wall": ("#2d3340", 1.1), "window": ("#2f9bd6", 1.6)}
#: In metres: the gaps between the floors of a home and between homes, and the room for a caption.
_FLOOR_GAP, _HOME_GAP, _CAPTION = 0.8, 2.5, 3.6
#: A sheet's width in metres: a few homes are drawn larger. A caption needs `_NARROWEST` of them.
_FEW_HOMES_M, _SHEET_M, _NARROWEST = 36, 72, 12
_SCALE_BAR_M = 10


def plan_sheet(homes: Mapping[str, Scenario]) -> Figure:
    """The plans in rows, each under its caption. The floors of a home stand side by side."""
    sizes = [_size_of(home) for home in homes.values()]
    usual = min(_SHEET_M, _FEW_HOMES_M + 2 * len(sizes))
    width = max(usual, *(wide for wide, _ in sizes))
    corners, left, top, bottom = [], 0.0, _CAPTION, 0.0
    for wide, deep in sizes:
        if left + wide > width:
            left, top = 0.0, bottom + _CAPTION + 1
        corners.append((left, top))
        left, bottom = left + max(wide, _NARROWEST) + _HOME_GAP, max(bottom, top + deep)
    height = bottom + 4
    figure = figure_of(11 * height / (width + 2) + 0.4)
    axes = figure.add_subplot()
    for (caption, home), (left, top) in zip(homes.items(), corners, strict=True):
        _draw(axes, home, left, top)
        axes.text(left, top - 0.5, caption, fontsize=7, va="bottom")
    axes.plot([0, _SCALE_BAR_M], [bottom + 2.5] * 2, color="black", linewidth=2)
    axes.text(_SCALE_BAR_M + 0.7, bottom + 2.5, f"{_SCALE_BAR_M} m", va="center")
    axes.set(xlim=(-1, width + 1), ylim=(height, 0), aspect="equal")
    axes.set_axis_off()
    colours = _ROOM_COLOURS | {"furniture": _FURNITURE, "stairs": _STAIRS}
    colours |= {"window": _WALL_STYLES["window"][0]}
    keys = [Patch(color=colour, label=name) for name, colour in colours.items()]
    legend(figure, keys, loc="outside lower center", ncols=len(keys), fontsize=8)
    return figure


def _size_of(home: Scenario) -> tuple[float, float]:
    frame = home.plan.frame
    wide = frame.floors * (frame.columns * frame.tile_m + _FLOOR_GAP) - _FLOOR_GAP
    return wide, frame.rows * frame.tile_m


def _draw(axes: Axes, home: Scenario, left: float, top: float) -> None:
    frame, layout = home.plan.frame, home.plan.layout
    kinds = [_ROOM_COLOURS.get(kind, _ROOM_COLOURS["other"]) for kind in home.plan.room_kinds]
    colours = to_rgba_array([*kinds, "none"])[layout.room_of]  # NO_ROOM is the last
    for footprint in home.objects.values():
        colours[footprint.physical] = to_rgba(_FURNITURE)
    for flight in layout.stairs.values():
        colours[[flight.first, flight.second]] = to_rgba(_STAIRS)
    wide, deep = frame.columns * frame.tile_m, frame.rows * frame.tile_m
    for number, image in enumerate(colours.reshape(frame.floors, frame.rows, frame.columns, 4)):
        x = left + number * (wide + _FLOOR_GAP)
        axes.imshow(image, extent=(x, x + wide, top + deep, top), interpolation="nearest")
        shift = np.array([x - frame.left * frame.tile_m, top - frame.top * frame.tile_m])
        walls = [wall for wall in layout.walls if wall.floor == frame.lowest + number]
        for kind, (colour, width) in _WALL_STYLES.items():
            lines = [shift + np.array([w.start, w.end]) for w in walls if w.kind == kind]
            axes.add_collection(LineCollection(lines, colors=colour, linewidths=width))
