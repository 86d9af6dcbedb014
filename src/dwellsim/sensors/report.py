"""The report's pictures of what a building's sensors read."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure

from dwellsim.core.blocks import PageBlock, PictureBlock
from dwellsim.core.charts import figure_of, panels, side_legend
from dwellsim.sensors.catalogue import usual_displays
from dwellsim.world.results import BINS, ReportContext

_MOST_SENSORS, _MOST_CURVES = 120, 10


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    if not (sensors := report.run.info["sensors"]):
        return
    if figure := _raster_chart(report):
        about = "Readings in each thousandth of the run."
        about += f" At most {_MOST_SENSORS} sensors are shown." * (len(sensors) > _MOST_SENSORS)
        yield PictureBlock.of("Sensor events", about, figure)
    else:
        yield PageBlock(title="Sensor events", about="No sensor reported an event.")
    about = (
        "As the sensors reported it, faults included; the mean in each thousandth of the run, "
        f"for up to {_MOST_CURVES} sensors of a kind."
    )
    for title, panels_in_it in _panels_by_chart(sensors).items():
        if figure := _curves_chart(report, panels_in_it):
            yield PictureBlock.of(title, about, figure)


class _CurvePanel(NamedTuple):
    """The panel of a picture that has the curves of one property."""

    quantity: str
    caption: str
    unit: str


def _panels_by_chart(sensors: dict[str, Any]) -> dict[str, dict[_CurvePanel, list[str]]]:
    """For the title of each picture of curves: its panels, and the sensors in each."""
    usual = usual_displays()
    rank = {quantity: n for n, quantity in enumerate(usual)}
    found = [
        (rank.get(quantity, len(rank)), name, quantity, about.get("display", {}).get(quantity, {}))
        for name, about in sensors.items()
        for quantity in about["properties"]
    ]
    charts: dict[str, dict[_CurvePanel, list[str]]] = {}
    for _, name, quantity, declared in sorted(found, key=lambda each: each[:2]):
        shown: Any = {} if sensors[name]["states"] else usual.get(quantity, {}) | declared
        if shown.get("chart"):
            panel = _CurvePanel(quantity, shown["caption"], shown["unit"])
            charts.setdefault(shown["chart"], {}).setdefault(panel, []).append(name)
    return charts


def _raster_chart(report: ReportContext) -> Figure | None:
    """When each sensor reported. Those whose one property is drawn as a curve are left out."""
    described = report.run.info["sensors"]
    charts = _panels_by_chart(described).values()
    curved = {name for chart in charts for names in chart.values() for name in names}
    sensors = [
        name
        for name, about in described.items()
        if name not in curved or len(about["properties"]) > 1
    ][:_MOST_SENSORS]
    counts = np.zeros((len(sensors), BINS))
    for sensor, nth, count in report.rows(
        f"SELECT sensor, {report.time_bin()}, count(DISTINCT seq) FROM readings GROUP BY ALL"
    ):
        if sensor in sensors:
            counts[sensors.index(sensor), nth] = count
    if not counts.any():
        return None
    figure = figure_of(0.9 + 0.17 * len(sensors))
    axes = figure.subplots()
    extent = *report.time_axis(axes), len(sensors) - 0.5, -0.5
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


def _curves_chart(report: ReportContext, sensors_in: dict[_CurvePanel, list[str]]) -> Figure | None:
    """A panel for each quantity, with a curve for each sensor."""
    curves: dict[tuple[str, str], list[tuple[float, float]]] = {}
    quantities = ", ".join("'" + panel.quantity.replace("'", "''") + "'" for panel in sensors_in)
    query = f"""SELECT property, sensor, {report.time_bin()} AS nth, avg(value),
            arg_max(value IS NULL, time) AS ends_unknown FROM readings
        WHERE property IN ({quantities}) GROUP BY ALL ORDER BY ALL"""
    for quantity, sensor, nth, value, ends_unknown in report.rows(query):
        if value is not None:
            curves.setdefault((quantity, sensor), []).append((nth, value))
        if ends_unknown and (quantity, sensor) in curves:  # the curve breaks off here
            curves[quantity, sensor].append((nth + 0.5, np.nan))
    drawn = {
        panel: reporting[:_MOST_CURVES]
        for panel, sensors in sensors_in.items()
        if (reporting := [name for name in sensors if (panel.quantity, name) in curves])
    }
    if not drawn:
        return None
    figure, column = panels(len(drawn), 1.9)
    for (panel, sensors), axes in zip(drawn.items(), column, strict=True):
        start, end = report.time_axis(axes)
        for sensor in sensors:
            points = curves[panel.quantity, sensor]
            nth, values = np.array(points).T
            # A long silence is shown as a gap, not as a straight line.
            gaps = (
                np.flatnonzero(np.diff(nth) > 6 * np.percentile(np.diff(nth, prepend=-1), 90)) + 1
            )
            times = np.insert(start + (nth + 0.5) * (end - start) / BINS, gaps, np.nan)
            values = np.insert(values, gaps, np.nan)
            axes.plot(times, values, lw=1, label=sensor, drawstyle="steps-post")
        axes.set(title=panel.caption, ylabel=panel.unit)
        side_legend(axes)
    return figure
