"""The pictures of a batch: its metrics against each varied key, or their spread over seeds."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dwellsim.core.blocks import PictureBlock
from dwellsim.core.charts import BLUE, COLOURS, ORANGE, figure_of, legend
from dwellsim.study.arrays import Floats
from dwellsim.study.batch.estimates import LEVEL, estimate
from dwellsim.study.batch.records import Manifest
from dwellsim.study.batch.values import amount

#: A metric, with a row for each seed and a column for each point. NaN where it has no value.
Grid = Floats
#: For each line by its label: each mark's value of the key, and the points that it stands for.
_Lines = dict[str, list[tuple[str, list[int]]]]
_COLOURS = COLOURS[:6]
_MOST_PANELS, _ACROSS, _LABEL_LENGTH = 12, 3, 40


def pictures(manifest: Manifest, grids: Mapping[str, Grid]) -> list[PictureBlock]:
    shown = dict(list(grids.items())[:_MOST_PANELS])
    keys = [key for key in manifest.varied if len({point[key] for point in manifest.points}) > 1]
    if not shown or manifest.size == 1:
        return []
    if not keys:
        about = "How many runs gave each value. The line is the mean."
        return [PictureBlock.drawn("Spread over seeds", about, partial(_spread, shown))]
    drawn = []
    for key in keys:
        lines, words = _lines(manifest, key, [other for other in keys if other != key])
        draw = partial(_against, key, lines, shown, joined=not manifest.sampled)
        about = f"Means over seeds, with {LEVEL:.0%} intervals.{words}"
        drawn.append(PictureBlock.drawn(f"Against {key}", about, draw))
    return drawn


def _lines(manifest: Manifest, key: str, others: list[str]) -> tuple[_Lines, str]:
    """The lines of a picture, and a note on them for its caption."""
    points = list(enumerate(manifest.points))
    if manifest.sampled:
        words = " Each mark is one combination, so the other keys differ too." * bool(others)
        return {"": [(point[key], [index]) for index, point in points]}, words
    labels = [", ".join(f"{other}={point[other]}" for other in others) for _, point in points]
    pooled = len(set(labels)) > len(_COLOURS)
    marks: dict[str, dict[str, list[int]]] = {}
    for index, point in points:
        marks.setdefault("" if pooled else labels[index], {}).setdefault(point[key], []).append(
            index
        )
    words = f" Each seed is first averaged over all values of {', '.join(others)}." * pooled
    return {label: list(each.items()) for label, each in marks.items()}, words


def _against(key: str, lines: _Lines, grids: Mapping[str, Grid], joined: bool) -> Figure:
    values = list(dict.fromkeys(value for marks in lines.values() for value, _ in marks))
    amounts = {value: read for value in values if (read := amount(value))}
    numeric = len(amounts) == len(values)
    places = {v: float(amounts[v][0]) if numeric else float(n) for n, v in enumerate(values)}
    timed = numeric and any(is_duration for _, is_duration in amounts.values())
    figure, panels = _panels(grids)
    for axes, grid in zip(panels, grids.values(), strict=True):
        handles = []
        for number, (label, marks) in enumerate(lines.items()):
            ordered = sorted(marks, key=lambda mark: places[mark[0]])
            found = [estimate(grid[:, indices].mean(axis=1)) for _, indices in ordered]
            aside = 0 if numeric else 0.08 * (number - (len(lines) - 1) / 2)
            bars = axes.errorbar(
                [places[value] + aside for value, _ in ordered],
                [each.mean for each in found],
                np.nan_to_num([each.margin for each in found]),
                fmt="o-" if numeric and joined else "o",
                color=_COLOURS[number],
                label=_short(label),
                markersize=4,
                linewidth=1.2,
                capsize=2,
            )
            handles.append(bars)
        axes.set_xlabel(_short(key) + " (s)" * timed)
        if not numeric:
            slant = (
                {"rotation": 25, "ha": "right"} if len(values) * max(map(len, values)) > 48 else {}
            )
            axes.set_xticks(range(len(values)), map(_short, values), **slant)
            axes.set_xlim(-0.5, len(values) - 0.5)
        elif all(place.is_integer() for place in places.values()):
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if len(lines) > 1:
        legend(figure, handles, loc="outside lower center", ncols=3)
    return figure


def _spread(grids: Mapping[str, Grid]) -> Figure:
    figure, panels = _panels(grids)
    for axes, grid in zip(panels, grids.values(), strict=True):
        known = grid[~np.isnan(grid)]
        low, high = known.min(), known.max()
        room = max(0.5, abs(low) / 100) if math.isclose(low, high) else 0
        bins = 1 + 2 * round(math.sqrt(len(known)) / 2)
        axes.hist(known, bins, range=(low - room, high + room), color=BLUE, rwidth=0.92)
        axes.axvline(known.mean(), color=ORANGE)
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.set_ylabel("Runs")
    return figure


def _panels(grids: Mapping[str, Grid]) -> tuple[Figure, list[Any]]:
    across = 2 if len(grids) == 4 else min(len(grids), _ACROSS)
    down = math.ceil(len(grids) / across)
    figure = figure_of(0.6 + 2.8 * down)
    panels = [figure.add_subplot(down, across, n + 1) for n in range(len(grids))]
    for axes, name in zip(panels, grids, strict=True):
        axes.set_title(_short(name))
        axes.ticklabel_format(useOffset=False)
        axes.grid(axis="y", color="#e3e5ea")
        axes.set_axisbelow(True)
    return figure, panels


def _short(text: str) -> str:
    return text if len(text) <= _LABEL_LENGTH else f"{text[: _LABEL_LENGTH - 1]}…"
