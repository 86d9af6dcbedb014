"""The report's table and pictures of crowds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dwellsim.export.drawing import figure_of, side_legend
from dwellsim.export.job import ExportJob
from dwellsim.export.overlays import paint_tiles
from dwellsim.export.pages import PageBlock, PictureBlock, table
from dwellsim.export.plan_picture import plan_figure
from dwellsim.export.report.timeline import time_axis
from dwellsim.scenario import Scenario

_POINTS, _MOST_ACTIVITIES = 500, 10


def blocks(job: ExportJob, plan: Scenario | None) -> Iterator[PageBlock]:
    if not (crowds := job.run.summary.get("crowds")):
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
    if figure := _doings_chart(job):
        yield PictureBlock.of("", "Those who were inside, by what they were doing.", figure)
    if plan and (figure := _density_chart(job, plan)):
        about = "The mean density over the run. It is high where people stood or queued."
        yield PictureBlock.of("", about, figure)


def _not_residents(job: ExportJob) -> str:
    """Adds a table of those who are in no crowd, and gives SQL that leaves them out."""
    others = [*job.run.summary.get("people", ()), *job.run.info.get("drones", ())]
    job.database.execute(
        "CREATE OR REPLACE TEMP TABLE others AS SELECT unnest(?::VARCHAR[]) AS name", [others]
    )
    return "agent NOT IN (FROM others)"


def _density_chart(job: ExportJob, scenario: Scenario) -> Figure | None:
    """The share of the run for which each tile was taken. It is high where people queued."""
    frame, seconds = scenario.plan.frame, max(job.run.summary["simulated_s"], 1)
    on_a_second = f"(epoch_us(time) - {round(job.run.start.timestamp() * 1e6)}) % 1000000 = 0"
    query = f"""SELECT floor, (floor(x / {frame.tile_m}) + 0.5) * {frame.tile_m},
        (floor(y / {frame.tile_m}) + 0.5) * {frame.tile_m}, count(*) FROM positions
        WHERE NOT away AND {_not_residents(job)} AND {on_a_second} GROUP BY ALL"""
    if not (rows := list(job.rows(query))):
        return None
    floor, x, y, count = np.array(rows).T
    density = np.zeros(frame.size)
    density[frame.under(floor.astype(np.int64), x, y)] = count / seconds / frame.tile_m**2
    figure, floors = plan_figure(scenario, plain=True)
    most = np.percentile(density[density > 0], 99.5)
    paint_tiles(floors, frame, density, "people/m²", vmin=0, vmax=most, alpha=0.8)
    return figure


def _doings_chart(job: ExportJob) -> Figure | None:
    """How many were inside, stacked by what they were doing."""
    start, length = job.run.start.timestamp(), max(job.run.summary["simulated_s"], 1e-6)
    query = f"""SELECT activity, ceil((epoch(time) - {start}) / {length} * {_POINTS})::INT,
        sum(change)::INT
        FROM (SELECT activity, unnest([start_time, end_time]) AS time, unnest([1, -1]) AS change
            FROM activities WHERE {_not_residents(job)}) GROUP BY ALL ORDER BY 2, 1"""
    changes: dict[str, Any] = {}
    for activity, point, change in job.rows(query):
        changes.setdefault(activity, np.zeros(_POINTS + 2))[point] += change
    if not changes:
        return None
    figure = figure_of(2.8)
    axes, shown = figure.subplots(), list(changes)[:_MOST_ACTIVITIES]
    times = np.linspace(*time_axis(job, axes), _POINTS + 1)[:-1]
    counts = [changes[activity].cumsum()[:_POINTS] for activity in shown]
    side_legend(axes, axes.stackplot(times, counts, labels=shown, alpha=0.75))
    axes.set(ylabel="people")
    return figure
