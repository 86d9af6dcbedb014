"""The report's pictures of what a building's sensors read."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from dwellsim.core.blocks import PageBlock
from dwellsim.core.charts import BLUE
from dwellsim.core.drawing.chart import Chart, Curve, stepped
from dwellsim.core.drawing.colours import BLUES, ColourRamp
from dwellsim.core.drawing.scales import Scale, logarithmic_scale, row_scale, scale_around
from dwellsim.sensors.catalogue import usual_displays
from dwellsim.world.reading_counts import reading_counts
from dwellsim.world.results import BINS, ReportContext

_MOST_ROWS, _MOST_CURVES, _MOST_IN_A_BAND, _ROW_HEIGHT, _BAND = 60, 10, 1_000, 15, "#c5dbec"
#: In a home, each sensor's own row tells more.
_HOME_ROOMS, _MOST_ROWS_OF_A_HOME = 30, 120
#: A table of the sensors in a list, each with its place in that list.
_LISTED = """(SELECT unnest($names::VARCHAR[]) AS sensor,
    unnest(range(len($names::VARCHAR[]))) AS number)"""


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    if not (sensors := report.run.info["sensors"]):
        return
    charts = _panels_by_chart(sensors)
    curved = {name for chart in charts.values() for names in chart.values() for name in names}
    others = [n for n, about in sensors.items() if n not in curved or len(about["properties"]) > 1]
    yield _events(report, others)
    about = "As the sensors reported it, faults included; the mean in each thousandth of the run."
    for title, panels in charts.items():
        chart = Chart()
        for panel, names in panels.items():
            _add_curves(chart, report, panel, names[:_MOST_IN_A_BAND])
        if chart.parts:
            yield chart.block(title, about)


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


def _events(report: ReportContext, sensors: list[str]) -> PageBlock:
    """When each of these reported."""
    rows = f"SELECT *, {report.time_bin()} AS nth FROM readings JOIN {_LISTED} USING (sensor)"
    number, nth, count = report.columns(reading_counts("number, nth", rows), names=sensors)
    if not len(number):
        return PageBlock(title="Sensor events", about="No sensor reported an event.")
    about, names, row_of = (
        "Readings in each thousandth of the run.",
        sensors,
        np.arange(len(sensors)),
    )
    rooms = len(report.site.plan.layout.rooms) if report.site else 0
    if len(sensors) > (_MOST_ROWS if rooms > _HOME_ROOMS else _MOST_ROWS_OF_A_HOME):
        groups, row_of = np.unique(_groups(report, sensors), return_inverse=True)
        names = [
            f"{group} ({size})" for group, size in zip(groups, np.bincount(row_of), strict=True)
        ]
        about += " Each row adds up the sensors of one type on one floor."
    counts = np.zeros((len(names), BINS))
    np.add.at(counts, (row_of[number], nth), count)
    chart, ramp = Chart(), ColourRamp(logarithmic_scale(1, max(counts.max(), 2)), "readings", BLUES)
    panel = chart.panel("", report.time_scale(), row_scale(names), _ROW_HEIGHT * len(names))
    pixels = ramp.pixels(np.where(counts > 0, counts, np.nan)).repeat(_ROW_HEIGHT, axis=0)
    pixels[::_ROW_HEIGHT] = pixels[_ROW_HEIGHT - 1 :: _ROW_HEIGHT] = 0
    chart.image(pixels, *panel[1:5], style="image-rendering: auto")
    chart.colour_bar(ramp)
    return chart.block("Sensor events", about)


def _groups(report: ReportContext, sensors: list[str]) -> list[str]:
    layout = report.site.plan.layout if report.site else None
    floors = dict(zip(layout.rooms, layout.room_floors(), strict=True)) if layout else {}
    described = [report.run.info["sensors"][name] for name in sensors]
    return [
        each["type"] + (f", floor {floors[each['room']]}" if each.get("room") in floors else "")
        for each in described
    ]


def _add_curves(chart: Chart, report: ReportContext, panel: _CurvePanel, names: list[str]) -> None:
    """A curve for each sensor, or for many the range of them all."""
    query = f"""SELECT number, {report.time_bin()} AS nth, coalesce(avg(value), 'NaN'),
            arg_max(value IS NULL, time) FROM readings JOIN {_LISTED} USING (sensor)
        WHERE property = $quantity GROUP BY ALL ORDER BY ALL"""
    number, *points = report.columns(query, names=names, quantity=panel.quantity)
    reporting = np.unique(number[~np.isnan(points[1])]).tolist()
    title, time = panel.caption + f" ({panel.unit})" * bool(panel.unit), report.time_scale()
    if len(reporting) > _MOST_CURVES:
        _add_band(chart, title, time, np.searchsorted(np.unique(number), number), *points[:2])
    elif reporting:
        own = {
            names[n]: _curve(time, *(column[number == n] for column in points)) for n in reporting
        }
        chart.curves(title, time, own)


def _curve(time: Scale, nth: Any, values: Any, ends_unknown: Any) -> Curve:
    """It breaks off where the value is unknown. A long silence is a gap too, not a level line."""
    silences = np.diff(nth, append=nth[-1]) > 6 * np.percentile(np.diff(nth, prepend=-1), 90)
    gaps = np.flatnonzero(ends_unknown | silences) + 1
    nth, values = np.insert(nth + 0.5, gaps, nth[gaps - 1] + 1), np.insert(values, gaps, np.nan)
    times = time.low + nth * (time.high - time.low) / BINS
    return stepped(times, values, times[-1])


def _add_band(chart: Chart, title: str, time: Scale, row: Any, nth: Any, values: Any) -> None:
    """Each sensor's value holds until its next."""
    table = np.full((row.max() + 1, BINS), np.nan)
    table[row, nth] = values
    latest = np.maximum.accumulate(np.where(np.isnan(table), 0, np.arange(BINS)), axis=1)
    table = np.take_along_axis(table, latest, axis=1)
    known = np.flatnonzero(~np.isnan(table).all(axis=0))
    low, middle, high = (f(table[:, known], axis=0) for f in (np.nanmin, np.nanmedian, np.nanmax))
    times = time.low + (known + 0.5) * (time.high - time.low) / BINS
    panel = chart.panel(title, time, scale_around([low, high]), 140, has_side_key=True)
    panel.band(times, low, high, _BAND)
    panel.line(times, middle, BLUE)
    panel.side_key({f"median of {len(table):,} sensors": BLUE, "lowest to highest": _BAND})
