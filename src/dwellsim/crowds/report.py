"""The report's table and pictures of crowds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dwellsim.core.blocks import PageBlock, PictureBlock, table
from dwellsim.core.charts import figure_of, side_legend
from dwellsim.space.site import Site
from dwellsim.world.overlays import paint_tiles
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
    if figure := _doings_chart(report):
        yield PictureBlock.of("", "Those who were inside, by what they were doing.", figure)
    if (site := report.site) and (figure := _density_chart(report, site)):
        about = "The mean density over the run. It is high where people stood or queued."
        yield PictureBlock.of("", about, figure)


def _others(report: ReportContext) -> list[str]:
    """The agents who have rows of their own, and are in no crowd."""
    return [*report.run.summary.get("people", ()), *report.run.info.get("drones", ())]


def _density_chart(report: ReportContext, site: Site) -> Figure | None:
    """The share of the run for which each tile was taken. It is high where people queued."""
    frame, seconds = site.plan.frame, max(report.run.summary["simulated_s"], 1)
    on_a_second = f"(epoch_us(time) - {round(report.run.start.timestamp() * 1e6)}) % 1000000 = 0"
    query = f"""SELECT floor, (floor(x / {frame.tile_m}) + 0.5) * {frame.tile_m},
        (floor(y / {frame.tile_m}) + 0.5) * {frame.tile_m}, count(*) FROM positions
        WHERE NOT away AND {_IN_A_CROWD} AND {on_a_second} GROUP BY ALL"""
    if not (rows := list(report.rows(query, others=_others(report)))):
        return None
    floor, x, y, count = np.array(rows).T
    density = np.zeros(frame.size)
    density[frame.under(floor.astype(np.int64), x, y)] = count / seconds / frame.tile_m**2
    figure, floors = report.plan_figure()
    most = np.percentile(density[density > 0], 99.5)
    paint_tiles(floors, frame, density, "people/m²", vmin=0, vmax=most, alpha=0.8)
    return figure


def _doings_chart(report: ReportContext) -> Figure | None:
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
    figure = figure_of(2.8)
    axes, shown = figure.subplots(), list(changes)[:_MOST_ACTIVITIES]
    times = np.linspace(*report.time_axis(axes), _POINTS + 1)[:-1]
    counts = [changes[activity].cumsum()[:_POINTS] for activity in shown]
    side_legend(axes, axes.stackplot(times, counts, labels=shown, alpha=0.75))
    axes.set(ylabel="people")
    return figure
