"""Gives the layers what they make their blocks of the report with."""

from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure

from dwellsim.export.job import ExportJob
from dwellsim.export.plan_picture import plan_figure
from dwellsim.messages.tables import Table
from dwellsim.retrieval.tree import size_of
from dwellsim.scenario.loading import load_plan
from dwellsim.world.results import BINS, Sections


class RunReport:
    """The report of one run while it is being made. ReportContext says what each method does."""

    def __init__(self, job: ExportJob) -> None:
        self.job, self.run = job, job.run
        self.plan = load_plan(self.run.path) if self.run.info.get("building", True) else None
        self.site = self.plan.site if self.plan else None

    def sections(self, kind: type[Sections]) -> Sections:
        assert self.plan and isinstance(self.plan.spec, kind)
        return self.plan.spec

    def rows(self, query: str, **values: object) -> Iterator[tuple[Any, ...]]:
        return self.job.rows(query, **values)

    def has_rows(self, table: Table) -> bool:
        return self.job.has_table(table) and self.run.has_rows(table.name)

    def people(self) -> list[str]:
        return self.job.people()

    def plan_figure(self) -> tuple[Figure, dict[int, Axes]]:
        assert self.plan is not None
        return plan_figure(self.plan, compact=True)

    def time_bin(self) -> str:
        start, end = self.run.start.timestamp(), self.run.end.timestamp()
        width = max(end - start, 1e-6) / BINS
        return f"least(floor((epoch(time) - {start}) / {width}), {BINS - 1})::INT"

    def time_axis(self, axes: Any) -> tuple[float, float]:
        start, end = float(date2num(self.run.start)), float(date2num(self.run.end))  # type: ignore[no-untyped-call]
        zone, end = self.run.start.tzinfo, max(end, start + 1e-5)
        locator = AutoDateLocator(zone)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, zone))  # type: ignore[no-untyped-call]
        axes.set_xlim(start, end)
        return start, end

    def collection_size(self, time: int) -> tuple[int, int, int]:
        size = size_of(self.run, time)
        return size.bytes, size.files, size.folders
