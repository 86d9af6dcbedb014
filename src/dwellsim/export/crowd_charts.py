"""The report's pictures of crowds."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dwellsim.export.charts import figure_of, legend, time_axis
from dwellsim.export.job import Job
from dwellsim.export.plan_picture import plan_figure
from dwellsim.scenario import Scenario

_POINTS, _MOST_ACTIVITIES = 500, 10


def _not_residents(job: Job) -> str:
    """Adds a table of those who are in no crowd, and gives SQL that leaves them out."""
    others = [*job.run.summary.get("people", ()), *job.run.info.get("drones", ())]
    job.database.execute(
        "CREATE OR REPLACE TEMP TABLE others AS SELECT unnest(?::VARCHAR[]) AS name", [others]
    )
    return "agent NOT IN (FROM others)"


def density_chart(job: Job, scenario: Scenario) -> Figure | None:
    """The share of the run for which each tile was taken. It is high where people queued."""
    frame, seconds = scenario.plan.frame, max(job.run.summary["simulated_s"], 1)
    query = f"""SELECT floor, (floor(x / {frame.tile_m}) + 0.5) * {frame.tile_m},
        (floor(y / {frame.tile_m}) + 0.5) * {frame.tile_m}, count(*) FROM positions
        WHERE NOT away AND {_not_residents(job)} GROUP BY ALL"""
    if not (rows := list(job.rows(query))):
        return None
    floor, x, y, count = np.array(rows).T
    density = np.zeros(frame.size)
    density[frame.under(floor.astype(np.int64), x, y)] = count / seconds / frame.tile_m**2
    figure, floors = plan_figure(scenario, plain=True)
    most = np.percentile(density[density > 0], 99.5)
    for number, axes in floors.items():
        layer = density.reshape(frame.floors, frame.rows, frame.columns)[number - frame.lowest]
        limits: Any = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
        style: Any = {"cmap": "YlOrRd", "vmin": 0, "vmax": most, "alpha": 0.8, "zorder": 0.5}
        heat = axes.imshow(
            np.ma.masked_equal(layer, 0), extent=axes.images[0].get_extent(), **style
        )
        axes.set(**limits)
        figure.colorbar(heat, ax=axes, label="people/m²", shrink=0.7, pad=0.01)
    return figure


def doings_chart(job: Job) -> Figure | None:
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
    legend(
        axes,
        axes.stackplot(times, counts, labels=shown, alpha=0.75),
        loc="upper left",
        bbox_to_anchor=(1, 1),
    )
    axes.set(ylabel="people")
    return figure
