"""The report's pictures and figures of a fleet."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dwellsim.export.charts import bin_of, figure_of, legend, time_axis
from dwellsim.export.job import Job
from dwellsim.runs import Run
from dwellsim.units import SECOND

#: The files, folders and bytes of a run's collection, so many microseconds from its start.
Sizer = Callable[[Run, int], tuple[int, int, int]]
MOST_SIZED = 50_000  # entities
_BINS_JOINED = 5


def map_chart(job: Job) -> Figure | None:
    """The subspaces that things have been in, by how many they held on average."""
    end, seconds = job.run.end.timestamp(), max(job.run.summary["simulated_s"], 1e-6)
    query = f"""SELECT longitude, latitude, seats, sum(({end} - epoch(time) + 1e-6)
            * CASE event WHEN 'arrival' THEN 1 ELSE -1 END) / {seconds}
        FROM things JOIN entities ON space = entity AND level = 'subspace' AND latitude IS NOT NULL
        WHERE event IN ('arrival', 'departure', 'retirement') AND sensor IS NULL
        GROUP BY id, 1, 2, 3 ORDER BY 4, 1, 2"""  # the fullest are drawn on top
    if not (rows := list(job.rows(query))):
        return None
    longitude, latitude, seats, held = np.array(rows, np.float64).T
    figure = figure_of(6.5)
    axes, limited = figure.subplots(), bool((seats > 0).all())
    colour = 100 * held / seats if limited else held
    size = np.clip(20_000 / len(rows), 1, 70)
    dots = axes.scatter(longitude, latitude, size, colour, cmap="viridis", vmin=0, linewidths=0)
    figure.colorbar(dots, label="% of seats taken" if limited else "things", shrink=0.7, pad=0.01)
    axes.set_aspect(1 / max(math.cos(math.radians(latitude.mean())), 0.05), adjustable="datalim")
    axes.ticklabel_format(useOffset=False)
    axes.set(xlabel="longitude", ylabel="latitude")
    return figure


def events_chart(job: Job) -> Figure | None:
    """Events a second, of things and of sensors."""
    nth = f"{bin_of(job)} // {_BINS_JOINED}"
    query = f"""SELECT sensor IS NOT NULL, event, {nth}, count(*) FROM things
            WHERE epoch(time) > {job.run.start.timestamp()} GROUP BY ALL
        UNION ALL SELECT 2, 'readings sent', {nth}, count(*) FROM readings
            WHERE property != 'longitude' GROUP BY ALL ORDER BY ALL"""
    panels: dict[int, dict[str, Any]] = {}
    bins = 1_000 // _BINS_JOINED
    for panel, event, number, count in job.rows(query):
        panels.setdefault(int(panel), {}).setdefault(event, np.zeros(bins))[number] = count
    if not panels:
        return None
    figure = figure_of(0.4 + 1.8 * len(panels))
    column = figure.subplots(len(panels), squeeze=False, sharex=True)[:, 0]
    for (panel, curves), axes in zip(panels.items(), column, strict=True):
        edges = np.linspace(*time_axis(job, axes), bins + 1)
        for event, counts in curves.items():
            rates = counts * bins / max(job.run.summary["simulated_s"], 1e-6)
            axes.plot((edges[1:] + edges[:-1]) / 2, rates, lw=1, label=event)
        axes.set(title=("Things", "Sensors", "Readings")[panel], ylabel="a second", ylim=(0, None))
        legend(axes, axes.lines, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    return figure


def figures(job: Job, sizer: Sizer | None) -> dict[str, str]:
    """Those of table V in the paper on WoTSim, and what the run cost."""
    run, summary = job.run, job.run.summary
    seconds, found = max(summary["simulated_s"], 1e-6), {}
    if sizer and summary["rows"]["entities"] <= MOST_SIZED:
        first, last = (sizer(run, time) for time in (0, round(summary["simulated_s"] * SECOND)))
        found = {
            "Collection at the start": f"{first[2] / 1e6:,.2f} MB",
            "Collection at the end": f"{last[2] / 1e6:,.2f} MB",
            "Growth": f"{(last[2] - first[2]) / 1e3 / seconds * 60:,.2f} kB a minute",
            "Files at the start": f"{first[0]:,}",
            "Folders at the start": f"{first[1]:,}",
        }
    stored = sum(part.stat().st_size for table in summary["rows"] for part in run.parts(table))
    return found | {
        "Changes": f"{sum(summary['fleet']['events'].values()) / seconds:,.1f} a second",
        "CPU time of the run": f"{summary['cpu_s']:,.2f} s",
        "Peak memory": f"{summary['peak_mb']:,} MB",
        "Tables on disk": f"{stored / 1e6:,.1f} MB",
    }
