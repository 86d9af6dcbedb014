"""A run's time in a chart: cut into bins by a query, and shown along an axis."""

from typing import Any

from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num

from dwellsim.export.job import ExportJob

BINS = 1_000


def bin_of(job: ExportJob) -> str:
    """SQL for the bin that a row's `time` is in."""
    start, end = job.run.start.timestamp(), job.run.end.timestamp()
    width = max(end - start, 1e-6) / BINS
    return f"least(floor((epoch(time) - {start}) / {width}), {BINS - 1})::INT"


def time_axis(job: ExportJob, axes: Any) -> tuple[float, float]:
    """Gives its two ends, which count in days."""
    start, end = float(date2num(job.run.start)), float(date2num(job.run.end))  # type: ignore[no-untyped-call]
    zone, end = job.run.start.tzinfo, max(end, start + 1e-5)
    locator = AutoDateLocator(zone)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, zone))  # type: ignore[no-untyped-call]
    axes.set_xlim(start, end)
    return start, end
