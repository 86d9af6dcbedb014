"""The report's table and pictures of crowds."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dwellsim.core.blocks import PageBlock, table
from dwellsim.core.charts import COLOURS
from dwellsim.core.drawing.chart import Chart
from dwellsim.core.drawing.colours import ColourRamp
from dwellsim.core.drawing.scales import number_scale
from dwellsim.space.site import Site
from dwellsim.world.floor_drawing import FloorDrawing
from dwellsim.world.results import ReportContext

_POINTS, _MOST_ACTIVITIES = 500, 10
_IN_A_CROWD = "agent NOT IN (SELECT unnest($others::VARCHAR[]))"


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    if not (crowds := report.run.summary.get("crowds")):
        return
    rows = [
        [
            name,
            crowd["count"],
            crowd["left"],
            f"{crowd['last_out_s']:.1f} s" if crowd["left"] else None,
            crowd["overcome"],
            ", ".join(f"{door} {count}" for door, count in crowd["exits"].items()),
        ]
        for name, crowd in crowds.items()
    ]
    columns = "Crowd", "People", "Left", "The last after", "Overcome", "Ways out"
    yield table("Crowds", columns, rows)
    if chart := _doings_chart(report):
        yield chart.block("", "Those who were inside, by what they were doing.")
    if (site := report.site) and (drawing := _density_chart(report, site)):
        about = "The mean density over the run. It is high where people stood or queued."
        yield drawing.block("", about)


def _others(report: ReportContext) -> list[str]:
    """The agents who have rows of their own, and are in no crowd."""
    return [*report.run.summary.get("people", ()), *report.run.info.get("drones", ())]


def _density_chart(report: ReportContext, site: Site) -> FloorDrawing | None:
    """The share of the run for which each tile was taken. It is high where people queued."""
    frame, seconds = site.plan.frame, max(report.run.summary["simulated_s"], 1)
    on_a_second = f"(epoch_us(time) - {round(report.run.start.timestamp() * 1e6)}) % 1000000 = 0"
    query = f"""SELECT floor, (floor(x / {frame.tile_m}) + 0.5) * {frame.tile_m},
        (floor(y / {frame.tile_m}) + 0.5) * {frame.tile_m}, count(*) FROM positions
        WHERE NOT away AND {_IN_A_CROWD} AND {on_a_second} GROUP BY ALL"""
    *place, count = report.columns(query, others=_others(report))
    if not len(count):
        return None
    density, drawing = np.full(frame.size, np.nan), report.floor_drawing()
    density[frame.under(*place)] = count / seconds / frame.tile_m**2
    most = float(np.nanpercentile(density, 99.5))
    drawing.paint(density, ColourRamp(number_scale(0, most), "people/m²"))
    return drawing


def _doings_chart(report: ReportContext) -> Chart | None:
    """How many were inside, stacked by what they were doing."""
    start, length = report.run.start.timestamp(), max(report.run.summary["simulated_s"], 1e-6)
    query = f"""SELECT activity, ceil((epoch(time) - {start}) / {length} * {_POINTS})::INT,
        sum(change)::INT
        FROM (SELECT activity, unnest([start_time, end_time]) AS time, unnest([1, -1]) AS change
            FROM activities WHERE {_IN_A_CROWD}) GROUP BY ALL ORDER BY 2, 1"""
    changes: dict[str, Any] = {}
    for activity, point, change in report.rows(query, others=_others(report)):
        changes.setdefault(activity, np.zeros(_POINTS + 2))[point] += change
    if not changes:
        return None
    colours = dict(zip(list(changes)[:_MOST_ACTIVITIES], COLOURS, strict=False))
    counts = [changes[activity].cumsum()[:_POINTS] for activity in colours]
    edges, time = np.cumsum([np.zeros(_POINTS), *counts], axis=0), report.time_scale()
    chart, people = Chart(), number_scale(0, max(edges.max(), 1), least_step=1)
    panel = chart.panel("People", time, people, 190, has_side_key=True)
    times = np.linspace(time.low, time.high, _POINTS + 1)[:-1]
    for low, high, colour in zip(edges, edges[1:], colours.values(), strict=False):
        panel.band(times, low, high, colour)
    panel.side_key(colours)
    return chart
