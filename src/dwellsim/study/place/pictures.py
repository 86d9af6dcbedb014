"""Draws a proposed layout, and its curve of benefit against the number of devices."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from dwellsim.export.charts import figure_of
from dwellsim.export.plan_picture import plan_figure
from dwellsim.export.radio_charts import paint_signal
from dwellsim.scenario import Scenario
from dwellsim.space import Tiles
from dwellsim.study.place.hubs import HubTask
from dwellsim.study.place.proposals import Proposal
from dwellsim.study.place.reach import Points, losses
from dwellsim.study.place.stations import strengths

_NEW, _OLD, _BUSY, _VIEW = "#12306b", "#6b7280", "#d9572b", "#2a7fb8"
_MOST_LABELS, _MOST_CELLS, _MOST_DOTS = 40, 20_000, 4_000


def layout_figure(scenario: Scenario, proposal: Proposal) -> Figure:
    """`scenario` has the new devices."""
    task, frame = proposal.task, scenario.plan.frame
    new = task.entries(proposal.chosen)
    site = replace(scenario.premises.site, radios={})
    bare = replace(scenario, sensors=[], people=[], premises=scenario.premises._replace(site=site))
    figure, floors = plan_figure(bare, plain=True)
    names, is_hub = [*task.stock.staying, *new], isinstance(task, HubTask)
    for floor, axes in floors.items():
        if isinstance(task, HubTask):
            paint_signal(figure, axes, _signal(scenario, task, names, floor), task.good_dbm)
        else:
            _paint_fields(axes, scenario, names, floor)
        tiles, weights = task.busy
        here = np.flatnonzero(frame.address(tiles)[0] == floor)
        here = here[weights[here].argsort()[-_MOST_DOTS:]]
        sizes = 2 + 90 * np.sqrt(weights[here] / weights.max(initial=1e-12)) / (1 + len(here) / 400)
        axes.scatter(*frame.centre(tiles[here]), sizes, _BUSY, alpha=0.55, linewidths=0)
        for name, x, y in _devices(scenario, names, is_hub, floor):
            _mark(axes, x, y, name if len(names) <= _MOST_LABELS else "", new.get(name))
    keys: list[Any] = [_key("D", _NEW, f"new {task.noun}")]
    keys += [_key("D", _OLD, "stays")] if task.stock.staying else []
    keys += [_key("o", _BUSY, "where stations are" if is_hub else "movement")]
    keys += [] if is_hub else [Patch(color=_VIEW, alpha=0.25, lw=0, label="in view")]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    return figure


def curve_figure(proposal: Proposal) -> Figure:
    figure = figure_of(4)
    axes, counts, scores = figure.subplots(), proposal.counts, 100 * proposal.scores
    benefit, parts = scores[..., 0], proposal.task.parts
    axes.plot(counts, benefit.mean(axis=1), "o-", color=_NEW, label="benefit on fresh seeds")
    low, high = benefit.min(axis=1), benefit.max(axis=1)
    axes.fill_between(counts, low, high, color=_NEW, alpha=0.15, lw=0, label="worst to best seed")
    expected = 100 * np.array(proposal.estimates)
    axes.plot(counts, expected, "--", color=_OLD, lw=1, label="as the search expected")
    for number, colour in enumerate(("#2e8b57", "#b8860b") if len(parts) > 1 else ()):
        share = scores[..., number + 1].mean(axis=1)
        axes.plot(counts, share, ":", color=colour, label=parts[number])
    for (name, rival), marker in zip(proposal.rivals.items(), "sx_", strict=False):
        style: Any = {"color": _BUSY, "fillstyle": "none", "markersize": 8, "label": name}
        axes.plot(counts[-1], 100 * rival[:, 0].mean(), marker, **style)
    axes.set(xlabel=f"new {proposal.task.noun}s", ylabel="%", ylim=(0, 103))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y", alpha=0.3)
    figure.legend(loc="outside right upper")
    return figure


def _cells(scenario: Scenario, floor: int) -> Tiles:
    frame = scenario.plan.frame
    first = (floor - frame.lowest) * frame.rows * frame.columns
    return first + np.arange(frame.rows * frame.columns).reshape(frame.rows, frame.columns)


def _signal(scenario: Scenario, task: HubTask, names: list[str], floor: int) -> Any:
    cells = _cells(scenario, floor)
    every = 1 + int((cells.size / _MOST_CELLS) ** 0.5)
    cells = cells[::every, ::every]
    points = Points(np.full(cells.size, floor), *scenario.plan.frame.centre(cells.ravel()))
    dbm = np.full(cells.size, -200.0)
    for name in names:
        if spot := scenario.premises.site.radios[name]:
            power, _ = strengths(scenario.spec.radios[name])
            dbm = np.maximum(dbm, power - losses(task.air, spot, points))
    return np.ma.array(dbm.reshape(cells.shape), mask=~scenario.plan.layout.is_floor[cells])


def _paint_fields(axes: Axes, scenario: Scenario, names: list[str], floor: int) -> None:
    watchers = np.zeros(scenario.plan.frame.size, np.int16)
    for name in names:
        watchers[scenario.premises.site.sensors[name].interact] += 1
    here = watchers[_cells(scenario, floor)]
    limits: Any = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
    style: Any = {"cmap": "Blues", "vmin": -1, "vmax": 4, "alpha": 0.5, "interpolation": "nearest"}
    axes.imshow(np.ma.masked_equal(here, 0), extent=axes.images[0].get_extent(), **style)
    axes.set(**limits)


def _devices(
    scenario: Scenario, names: list[str], are_hubs: bool, floor: int
) -> Iterator[tuple[str, float, float]]:
    site = scenario.premises.site
    for name in names:
        spot = site.radios[name] if are_hubs else site.spot_of_sensor(name)
        if spot and spot.floor == floor:
            yield name, spot.x, spot.y


def _mark(axes: Axes, x: float, y: float, name: str, entry: dict[str, Any] | None) -> None:
    colour, entry = _NEW if entry else _OLD, entry or {}
    axes.plot(x, y, "D", color=colour, markersize=8, markeredgecolor="white", zorder=5)
    offset: Any = {"textcoords": "offset points", "zorder": 5}
    if "facing" in entry:
        angle = np.radians(entry["facing"])
        arrow = {"arrowstyle": "<-", "color": colour, "lw": 1.5}
        axes.annotate(
            "", (x, y), (30 * np.cos(angle), -30 * np.sin(angle)), arrowprops=arrow, **offset
        )
    if name:
        text = f"{name}, ch. {entry['channel']}" if "channel" in entry else name
        box = {"facecolor": "white", "alpha": 0.75, "lw": 0, "pad": 1}
        below = entry.get("facing", 0) < 0
        axes.annotate(
            text, (x, y), (0, -16 if below else 9), ha="center", color=colour, bbox=box, **offset
        )


def _key(marker: str, colour: str, label: str) -> Line2D:
    return Line2D([], [], marker=marker, color=colour, linestyle="", label=label)
