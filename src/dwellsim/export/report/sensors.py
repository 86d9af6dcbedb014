"""The report's pictures of what a building's sensors read."""

from collections.abc import Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure

from dwellsim.core.textfiles import read_text
from dwellsim.examples import SCENARIO_FILE
from dwellsim.export.drawing import figure_of, panels, side_legend
from dwellsim.export.job import ExportJob
from dwellsim.export.overlays import paint_tiles
from dwellsim.export.pages import PageBlock, PictureBlock
from dwellsim.export.plan_picture import plan_figure
from dwellsim.export.report.timeline import BINS, bin_of, time_axis
from dwellsim.runs.states import NUMBER_SQL
from dwellsim.scenario import Scenario
from dwellsim.scenario.loading import load_draft

_MOST_SENSORS, _MOST_CURVES = 120, 10
_CURVES = {"temperature": "°C", "humidity": "%", "co2": "ppm", "illuminance": "lx"}


def blocks(job: ExportJob, plan: Scenario | None) -> Iterator[PageBlock]:
    if not (sensors := job.run.info["sensors"]):
        return
    if plan and "logs" in job.run.info:
        about = "Each tile has the ON events of the busiest motion sensor that sees it."
        yield PictureBlock.of("Where motion was sensed", about, _sensed_chart(job))
    if figure := _raster_chart(job):
        about = "Readings in each thousandth of the run."
        about += f" At most {_MOST_SENSORS} sensors are shown." * (len(sensors) > _MOST_SENSORS)
        yield PictureBlock.of("Sensor events", about, figure)
    else:
        yield PageBlock(title="Sensor events", about="No sensor reported an event.")
    if figure := _climate_chart(job):
        about = (
            "As the sensors reported it, faults included; the mean in each thousandth of the run, "
            f"for up to {_MOST_CURVES} sensors of a kind."
        )
        yield PictureBlock.of("Climate", about, figure)


def _sensed_chart(job: ExportJob) -> Figure:
    """A real log has no positions to draw."""
    file = job.run.path / SCENARIO_FILE
    scenario, _ = load_draft(file, read_text(file))  # less the sensors that need a plug-in
    figure, floors = plan_figure(scenario, plain=True)
    query = f"SELECT sensor, count(*) FROM readings WHERE {NUMBER_SQL} = 1 GROUP BY ALL"
    counts = dict(job.rows(query))
    frame = scenario.plan.frame
    events = np.zeros(frame.size)
    for name, sensor, footprint in scenario.sensors:
        if sensor.type == "motion":
            np.maximum.at(events, footprint.interact, counts.get(name, 0))
    paint_tiles(floors, frame, events, "ON events", vmin=0, vmax=max(events.max(), 1), alpha=0.45)
    return figure


def _raster_chart(job: ExportJob) -> Figure | None:
    """When each sensor reported. Those of the air, which report all the time, are left out."""
    sensors = [
        name for name, about in job.run.info["sensors"].items() if about["type"] not in _CURVES
    ][:_MOST_SENSORS]
    counts = np.zeros((len(sensors), BINS))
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


def _climate_chart(job: ExportJob) -> Figure | None:
    """A panel for each quantity, with a curve for each sensor."""
    curves: dict[str, dict[str, list[tuple[float, float]]]] = {}
    query = f"""SELECT property, sensor, {bin_of(job)} AS nth, avg(value),
            arg_max(value IS NULL, time) AS ends_unknown FROM readings
        WHERE property IN {tuple(_CURVES)} GROUP BY ALL ORDER BY ALL"""
    for quantity, sensor, nth, value, ends_unknown in job.rows(query):
        if sensor not in job.run.info["sensors"]:  # it is of a fleet
            continue
        if value is not None:
            curves.setdefault(quantity, {}).setdefault(sensor, []).append((nth, value))
        if ends_unknown and sensor in curves.get(quantity, ()):  # the curve breaks off here
            curves[quantity][sensor].append((nth + 0.5, np.nan))
    quantities = [quantity for quantity in _CURVES if quantity in curves]
    if not quantities:
        return None
    figure, column = panels(len(quantities), 1.9)
    for quantity, axes in zip(quantities, column, strict=True):
        start, end = time_axis(job, axes)
        for sensor, points in list(curves[quantity].items())[:_MOST_CURVES]:
            nth, values = np.array(points).T
            # A long silence is shown as a gap, not as a straight line.
            gaps = (
                np.flatnonzero(np.diff(nth) > 6 * np.percentile(np.diff(nth, prepend=-1), 90)) + 1
            )
            times = np.insert(start + (nth + 0.5) * (end - start) / BINS, gaps, np.nan)
            values = np.insert(values, gaps, np.nan)
            axes.plot(times, values, lw=1, label=sensor, drawstyle="steps-post")
        axes.set(title=quantity.replace("co2", "CO₂"), ylabel=_CURVES[quantity])
        side_legend(axes)
    return figure
