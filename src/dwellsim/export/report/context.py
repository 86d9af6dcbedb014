"""Gives the layers what they make their blocks of the report with."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from dwellsim.core.charts import styled
from dwellsim.core.drawing.scales import Scale, time_scale
from dwellsim.export.job import ExportJob
from dwellsim.messages.tables import Table
from dwellsim.retrieval.size_estimate import estimated_bytes
from dwellsim.retrieval.tree import size_of
from dwellsim.scenario.loading import load_plan
from dwellsim.world.floor_drawing import FloorDrawing
from dwellsim.world.results import BINS, Sections


class RunReport:
    """The report of one run while it is being made. ReportContext says what each method does.

    `until_written` stays open until the page is written.
    """

    def __init__(self, job: ExportJob, until_written: ExitStack) -> None:
        self.job, self.run, self._until_written = job, job.run, until_written
        self.plan = load_plan(self.run.path) if self.run.info.get("building", True) else None
        self.site = self.plan.site if self.plan else None

    def use_matplotlib(self) -> None:
        """Give all figures the shared style from here on."""
        self._until_written.enter_context(styled())

    def sections(self, kind: type[Sections]) -> Sections:
        assert self.plan and isinstance(self.plan.spec, kind)
        return self.plan.spec

    def rows(self, query: str, **values: object) -> Iterator[tuple[Any, ...]]:
        return self.job.rows(query, **values)

    def columns(self, query: str, **values: object) -> list[Any]:
        return list(self.job.database.sql(query, params=values or None).fetchnumpy().values())

    def has_rows(self, table: Table) -> bool:
        return self.job.has_table(table) and self.run.has_rows(table.name)

    def people(self) -> list[str]:
        return self.job.people()

    def floor_drawing(self, is_large: bool = False) -> FloorDrawing:
        assert self.plan is not None
        return FloorDrawing(self.plan.site, self.plan.spec.plan.north, is_large)

    def time_scale(self) -> Scale:
        return time_scale(self.run.start, self.run.end)

    def time_bin(self) -> str:
        start, end = self.run.start.timestamp(), self.run.end.timestamp()
        width = max(end - start, 1e-6) / BINS
        return f"least(floor((epoch(time) - {start}) / {width}), {BINS - 1})::INT"

    def estimated_collection_bytes(self, time: int, one_in: int) -> int:
        return estimated_bytes(self.run, time, one_in)

    def collection_size(self, time: int) -> tuple[int, int, int]:
        size = size_of(self.run, time)
        return size.bytes, size.files, size.folders
