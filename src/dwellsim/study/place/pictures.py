"""Draws a proposed layout, and its curve of benefit against the number of devices."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from dwellsim.core.charts import GREEN, OCHRE, ORANGE, dot_key, figure_of
from dwellsim.export.plan_picture import plan_figure
from dwellsim.radio.coverage import strongest
from dwellsim.scenario import Scenario
from dwellsim.study.place.hubs import HubTask
from dwellsim.study.place.proposals import Proposal
from dwellsim.world.overlays import paint_signal, paint_tiles

NEW, OLD, _BUSY, _VIEW = "#12306b", "#6b7280", ORANGE, "#2a7fb8"
MOST_LABELS, _MOST_DOTS = 40, 4_000


def layout_figure(scenario: Scenario, proposal: Proposal) -> Figure:
    """Draw the proposed layout. `scenario` already has the new devices."""
    task, frame = proposal.task, scenario.plan.frame
    new = task.entries(proposal.chosen)
    figure, floors = plan_figure(scenario, compact=True, building_only=True)
    names, is_hub = [*task.existing.staying, *new], isinstance(task, HubTask)
    if isinstance(task, HubTask):
        _paint_signal(floors, scenario, task, names)
    else:
        _paint_fields(floors, scenario, names)
    for floor, axes in floors.items():
        tiles, weights = task.busy
        here = np.flatnonzero(frame.address(tiles)[0] == floor)
        here = here[weights[here].argsort()[-_MOST_DOTS:]]
        sizes = 2 + 90 * np.sqrt(weights[here] / weights.max(initial=1e-12)) / (1 + len(here) / 400)
        axes.scatter(*frame.centre(tiles[here]), sizes, _BUSY, alpha=0.55, linewidths=0)
        for name, x, y in _devices(scenario, names, is_hub, floor):
            mark_device(axes, x, y, name if len(names) <= MOST_LABELS else "", new.get(name))
    keys: list[Any] = [dot_key("D", NEW, f"new {task.noun}")]
    keys += [dot_key("D", OLD, "stays")] if task.existing.staying else []
    keys += [dot_key("o", _BUSY, "where stations are" if is_hub else "movement")]
    keys += [] if is_hub else [Patch(color=_VIEW, alpha=0.25, lw=0, label="in view")]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    return figure


def curve_figure(proposal: Proposal) -> Figure:
    figure = figure_of(4)
    axes, counts, scores = figure.subplots(), proposal.counts, 100 * proposal.scores
    benefit, parts = scores[..., 0], proposal.task.parts
    axes.plot(counts, benefit.mean(axis=1), "o-", color=NEW, label="benefit on fresh seeds")
    low, high = benefit.min(axis=1), benefit.max(axis=1)
    axes.fill_between(counts, low, high, color=NEW, alpha=0.15, lw=0, label="worst to best seed")
    expected = 100 * np.array(proposal.estimates)
    axes.plot(counts, expected, "--", color=OLD, lw=1, label="as the search expected")
    for number, colour in enumerate((GREEN, OCHRE) if len(parts) > 1 else ()):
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


def _paint_signal(
    floors: dict[int, Axes], scenario: Scenario, task: HubTask, names: list[str]
) -> None:
    spots, specs = scenario.site.radios, scenario.spec.radios
    band = task.standard.band()
    sources = [(spot, specs[name].power_dbm, band) for name in names if (spot := spots[name])]
    for floor, axes in floors.items():
        paint_signal(axes, strongest(scenario.plan, task.setup, sources, floor), task.good_dbm)


def _paint_fields(floors: dict[int, Axes], scenario: Scenario, names: list[str]) -> None:
    watchers = np.zeros(scenario.plan.frame.size, np.int16)
    for name in names:
        watchers[scenario.site.sensors[name].interact] += 1
    style = {"cmap": "Blues", "vmin": -1, "vmax": 4, "alpha": 0.5, "interpolation": "nearest"}
    paint_tiles(floors, scenario.plan.frame, watchers, None, **style)


def _devices(
    scenario: Scenario, names: list[str], are_hubs: bool, floor: int
) -> Iterator[tuple[str, float, float]]:
    site = scenario.site
    for name in names:
        spot = site.radios[name] if are_hubs else site.spot_of_sensor(name)
        if spot and spot.floor == floor:
            yield name, spot.x, spot.y


def mark_device(
    axes: Axes, x: float, y: float, name: str, entry: dict[str, Any] | None, marker: str = "D"
) -> None:
    colour, entry = NEW if entry else OLD, entry or {}
    axes.plot(x, y, marker, color=colour, markersize=8, markeredgecolor="white", zorder=5)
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
