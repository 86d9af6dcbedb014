"""The pictures of the report."""

from collections.abc import Iterable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from dwellsim.export.job import Job
from dwellsim.export.plan_picture import plan_figure
from dwellsim.scenario import Scenario

MOST_PEOPLE, MOST_SENSORS = 8, 120
STYLE: Any = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa0ac",
    "axes.titlelocation": "left",
    "legend.frameon": False,
}
_WIDTH, _BINS, _MOST_MOVES, _MOST_CURVES = 11, 1_000, 1_500, 10
_CURVES = {"temperature": "°C", "humidity": "%", "co2": "ppm", "illuminance": "lx"}
_PEOPLE = ["#d9572b", "#1f6fb2", "#2e8b57", "#8a4fbf", "#b8860b", "#c2185b", "#008b8b", "#555555"]

# Each row of positions with the next one of the same person.
_LEGS = """(SELECT *, lead(x) OVER own AS next_x, lead(y) OVER own AS next_y,
    lead(floor) OVER own AS next_floor,
    coalesce(epoch(lead(time) OVER own), {end}) - epoch(time) AS seconds
    FROM positions WHERE agent IN (FROM residents)
    WINDOW own AS (PARTITION BY agent ORDER BY time))"""


def figure_of(height: float) -> Figure:
    return Figure(figsize=(_WIDTH, height), dpi=110, layout="constrained")


def _people(job: Job) -> list[str]:
    return list(job.run.summary.get("people", ()))[:MOST_PEOPLE]


def legend(owner: Any, handles: Iterable[Any], **style: Any) -> None:
    """With the labels given outright, since matplotlib would drop one that starts with _."""
    handles = list(handles)
    owner.legend(handles, [f" {handle.get_label()}" for handle in handles], **style)


def plan_chart(job: Job, scenario: Scenario) -> Figure:
    """The first paths of each person, over the time that was spent on each tile."""
    figure, floors = plan_figure(scenario, plain=True)
    frame, legs = scenario.plan.frame, _LEGS.format(end=job.run.end.timestamp())
    query = "CREATE TEMP TABLE residents AS SELECT unnest(?::VARCHAR[])"
    job.database.execute(query, [list(job.run.summary["people"])])
    hours = np.zeros(frame.size)
    rests = f"""SELECT floor, x, y, sum(seconds) / 3600 FROM {legs}
        WHERE NOT away AND coalesce(next_x = x AND next_y = y, true) GROUP BY ALL"""
    for floor, x, y, spent in job.rows(rests):
        hours[frame.under(floor, x, y)] += spent
    moves = list(
        job.rows(f"""SELECT agent, floor, x, y, next_x, next_y FROM {legs}
        WHERE next_floor = floor AND (next_x != x OR next_y != y)
        QUALIFY row_number() OVER (PARTITION BY agent ORDER BY time) <= {_MOST_MOVES}""")
    )
    most = max(hours.max(), 1e-3)
    colours = dict(zip(_people(job), _PEOPLE, strict=False))
    for floor, axes in floors.items():
        layer = hours.reshape(frame.floors, frame.rows, frame.columns)[floor - frame.lowest]
        limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
        style: Any = {
            "cmap": "YlOrRd",
            "norm": LogNorm(most / 1_000, most),
            "alpha": 0.55,
            "zorder": 0.5,
        }
        heat = axes.imshow(
            np.ma.masked_less(layer, most / 1_000), extent=axes.images[0].get_extent(), **style
        )
        for person, colour in colours.items():
            lines = [(move[2:4], move[4:]) for move in moves if move[:2] == (person, floor)]
            axes.add_collection(LineCollection(lines, colors=colour, lw=0.8, alpha=0.22, zorder=1))
        axes.set(**limits)
        figure.colorbar(heat, ax=axes, label="hours at rest", shrink=0.6, format="%g", pad=0.01)
    handles = (Line2D([], [], color=colour, label=person) for person, colour in colours.items())
    legend(figure, handles, loc="outside lower center", ncols=MOST_PEOPLE)
    return figure


def activity_chart(job: Job) -> Figure | None:
    """A line for each day, by the local clock, for each person."""
    rows = list(
        job.rows(f"""SELECT agent, activity, epoch(start_time::TIMESTAMP) / 86400,
            epoch(end_time::TIMESTAMP) / 86400
        FROM activities WHERE depth = 0 OR activity IN (SELECT kind FROM incidents)
            OR {"logs" in job.run.info} ORDER BY depth""")
    )
    people = [person for person in _people(job) if any(row[0] == person for row in rows)]
    if not people:
        return None
    totals: dict[str, float] = {}
    for _, activity, start, end in rows:
        totals[activity] = totals.get(activity, 0) + end - start
    palette: list[Any] = ["#39456b", "#dfe3ea"]
    for name, step in (("tab10", 1), ("Set2", 1), ("tab20b", -3), ("Pastel1", 1)):
        palette += [c for c in matplotlib.colormaps[name].colors[::step] if np.ptp(c) > 0.05]  # type: ignore[attr-defined]
    colours = {
        a: palette[n % len(palette)] for n, a in enumerate(sorted(totals, key=lambda a: -totals[a]))
    }
    first, last = int(min(row[2] for row in rows)), int(max(row[3] for row in rows) - 1e-9)
    days = last - first + 1
    across = min(7, max(130 // (max(map(len, colours)) + 4), 1))  # entries of the legend
    key_height = 0.5 + 0.2 * (min(len(colours), 42) // across)
    figure = figure_of(len(people) * (0.7 + min(0.22 * days, 5)) + key_height)
    for person, axes in zip(people, figure.subplots(len(people), squeeze=False)[:, 0], strict=True):
        boxes, fills, half = [], [], 0.42 if days < 60 else 0.5
        for _, activity, start, end in (row for row in rows if row[0] == person):
            for day in range(int(start), int(end) + 1):
                left, right = 24 * max(start - day, 0), 24 * min(end - day, 1)
                boxes.append(
                    [
                        (left, day - half),
                        (right, day - half),
                        (right, day + half),
                        (left, day + half),
                    ]
                )
                fills.append(colours[activity])
        axes.add_collection(
            PolyCollection(boxes, facecolors=fills, linewidths=0, antialiased=days < 60)
        )
        ticks = range(first, last + 1, 1 + days // 24)
        axes.set(xlim=(0, 24), ylim=(last + 0.5, first - 0.5), title=person)
        axes.set_xticks(range(0, 25, 2), [f"{hour:02}:00" for hour in range(0, 25, 2)])
        axes.set_yticks(ticks, [f"{np.datetime64(day, 'D').item():%a %d %b}" for day in ticks])
    legend(
        figure,
        (Patch(color=c, label=a) for a, c in list(colours.items())[:42]),
        loc="outside lower center",
        ncols=across,
    )
    return figure


def bin_of(job: Job) -> str:
    start, end = job.run.start.timestamp(), job.run.end.timestamp()
    width = max(end - start, 1e-6) / _BINS
    return f"least(floor((epoch(time) - {start}) / {width}), {_BINS - 1})::INT"


def time_axis(job: Job, axes: Any) -> tuple[float, float]:
    start, end = float(date2num(job.run.start)), float(date2num(job.run.end))  # type: ignore[no-untyped-call]
    zone, end = job.run.start.tzinfo, max(end, start + 1e-5)
    locator = AutoDateLocator(zone)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, zone))  # type: ignore[no-untyped-call]
    axes.set_xlim(start, end)
    return start, end


def raster_chart(job: Job) -> Figure | None:
    """When each sensor reported. Those of the air, which report all the time, are left out."""
    sensors = [
        name for name, about in job.run.info["sensors"].items() if about["type"] not in _CURVES
    ][:MOST_SENSORS]
    counts = np.zeros((len(sensors), _BINS))
    for sensor, nth, count in job.rows(
        f"SELECT sensor, {bin_of(job)}, count(DISTINCT seq) FROM readings GROUP BY ALL"
    ):
        if sensor in sensors:
            counts[sensors.index(sensor), nth] = count
    if not counts.any():
        return None
    figure = figure_of(0.9 + 0.17 * len(sensors))
    axes = figure.subplots()
    extent = *time_axis(job, axes), len(sensors) - 0.5, -0.5
    style: Any = {
        "cmap": ListedColormap(matplotlib.colormaps["Blues"](np.linspace(0.45, 1))),
        "norm": LogNorm(1, max(counts.max(), 2)),
        "interpolation": "nearest",
    }
    image = axes.imshow(np.ma.masked_equal(counts, 0), aspect="auto", extent=extent, **style)
    axes.hlines(np.arange(len(sensors)) + 0.5, *extent[:2], colors="white", lw=1.5)
    axes.set_yticks(range(len(sensors)), sensors, fontsize=8)
    figure.colorbar(image, label="readings", shrink=0.7, format="%g", pad=0.01).minorticks_off()
    return figure


def climate_chart(job: Job) -> Figure | None:
    """A panel for each quantity, with a curve for each sensor."""
    curves: dict[str, dict[str, list[tuple[float, float]]]] = {}
    for (
        quantity,
        sensor,
        nth,
        value,
    ) in job.rows(f"""SELECT property, sensor, {bin_of(job)} AS nth, avg(value) FROM readings
        WHERE property IN {tuple(_CURVES)} AND value IS NOT NULL GROUP BY ALL ORDER BY ALL"""):
        if sensor not in job.run.info["sensors"]:  # it is of a fleet
            continue
        curves.setdefault(quantity, {}).setdefault(sensor, []).append((nth, value))
    quantities = [quantity for quantity in _CURVES if quantity in curves]
    if not quantities:
        return None
    figure = figure_of(0.4 + 1.9 * len(quantities))
    for quantity, axes in zip(
        quantities, figure.subplots(len(quantities), squeeze=False, sharex=True)[:, 0], strict=True
    ):
        start, end = time_axis(job, axes)
        for sensor, points in list(curves[quantity].items())[:_MOST_CURVES]:
            nth, values = np.array(points).T
            # A long silence is shown as a gap, not as a straight line.
            gaps = (
                np.flatnonzero(np.diff(nth) > 6 * np.percentile(np.diff(nth, prepend=-1), 90)) + 1
            )
            times = np.insert(start + (nth + 0.5) * (end - start) / _BINS, gaps, np.nan)
            values = np.insert(values, gaps, np.nan)
            axes.plot(times, values, lw=1, label=sensor, drawstyle="steps-post")
        axes.set(title=quantity.replace("co2", "CO₂"), ylabel=_CURVES[quantity])
        legend(axes, axes.lines, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    return figure
