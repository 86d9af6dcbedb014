"""The pictures of a comparison. Each function takes the data of both runs, and their names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from dwellsim.core.charts import BLUE, ORANGE, figure_of, legend
from dwellsim.study.compare.measures import gaps, pulses
from dwellsim.study.evidence.motion import MotionEvents

MOST_SENSORS = 60
_COLOURS = ORANGE, BLUE


def heat_maps(
    counts: Sequence[Any], sensors: list[str], names: Sequence[str], across: str, unit: str
) -> Figure:
    """Two heat maps on one scale. Each of `counts` has a row for each sensor."""
    rows = _busiest(sum(each.sum(axis=1) for each in counts))
    figure = figure_of(1.1 + 0.16 * len(rows))
    panels = figure.subplots(1, 2, sharey=True)
    scale = PowerNorm(0.5, 0, max(each.max() for each in counts))
    for axes, each, name in zip(panels, counts, names, strict=True):
        extent = 0, each.shape[1], len(rows) - 0.5, -0.5
        style: Any = {"cmap": "Blues", "norm": scale, "interpolation": "nearest", "aspect": "auto"}
        image = axes.imshow(np.ma.masked_equal(each[rows], 0), extent=extent, **style)
        axes.set(title=name, xlabel=across)
        axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, steps=[1, 2, 3, 5, 10]))
        axes.set_yticks(range(len(rows)), [sensors[row] for row in rows], fontsize=8)
    figure.colorbar(image, ax=panels, label=unit, shrink=0.7, format="%g", pad=0.01)
    return figure


def timings(streams: Sequence[MotionEvents], names: Sequence[str]) -> Figure:
    figure = figure_of(3.2)
    kinds = {"How long ON lasts": pulses, "Time between events": gaps}
    for axes, (title, seconds_of) in zip(figure.subplots(1, 2), kinds.items(), strict=True):
        for stream, name, colour in zip(streams, names, _COLOURS, strict=True):
            seconds, counts = np.unique(seconds_of(stream), return_counts=True)
            share = np.append(0, counts.cumsum() / max(counts.sum(), 1))
            axes.step(
                np.append(seconds[:1], seconds),
                share[: 2 * len(seconds)],
                where="post",
                color=colour,
                label=name,
            )
        axes.set_xscale("symlog", linthresh=1, linscale=0.4)
        axes.set(title=title, xlabel="seconds", ylabel="share that is no longer", ylim=(0, 1.02))
        axes.set_xlim(left=0)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        legend(axes, axes.lines, loc="lower right")
    return figure


def shares(streams: Sequence[MotionEvents], names: Sequence[str]) -> Figure:
    figure, sensors = figure_of(5.2), streams[0].names
    above, below = figure.subplots(2)
    by_sensor = [_shares(each.sensor[each.on], len(sensors)) for each in streams]
    shown = _busiest(by_sensor[0] + by_sensor[1])
    _bars(above, [each[shown] for each in by_sensor], names, "ON events by sensor")
    above.set_xticks(range(len(shown)), [sensors[n] for n in shown], rotation=90, fontsize=8)
    _bars(below, [_shares(each.hour[each.on], 24) for each in streams], names, "ON events by hour")
    below.set_xticks(range(24))
    return figure


def _bars(axes: Any, heights: Sequence[Any], names: Sequence[str], title: str) -> None:
    for shift, each, name, colour in zip((-0.2, 0.2), heights, names, _COLOURS, strict=True):
        axes.bar(np.arange(len(each)) + shift, each, 0.4, color=colour, label=name)
    axes.set(title=title, xlim=(-0.7, len(heights[0]) - 0.3))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend(axes, axes.containers, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderpad=0)


def _shares(items: Any, size: int) -> Any:
    return np.bincount(items, minlength=size) / max(len(items), 1)


def _busiest(totals: Any) -> Any:
    """The numbers of the sensors with the most events, in their original order."""
    return np.sort(np.argsort(-totals, kind="stable")[: min(MOST_SENSORS, (totals > 0).sum())])
