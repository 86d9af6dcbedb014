"""Opens a batch folder."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
import pyarrow as pa

from dwellsim.export.members import RunTag
from dwellsim.runs import Run
from dwellsim.study.batch import tables
from dwellsim.study.batch.records import Manifest
from dwellsim.study.batch.results import BatchResults
from dwellsim.study.batch.run_set import read_jobs, read_outcomes

if TYPE_CHECKING:
    from dwellsim.study.findings import Findings


class Batch(BatchResults):
    """A batch folder as it was when it was opened. Each table is an attribute, as in a `Run`."""

    @property
    def runs(self) -> pa.Table:
        """A row for each run, with its seed, parameters, status and metrics."""
        return tables.runs_table(self.manifest, self.outcomes, self.metrics)

    def connected(
        self, confined: bool = False
    ) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
        return tables.connected(self.manifest, self.runs, self.parts, confined)

    def findings(self) -> "Findings":
        from dwellsim.study.batch.summary import summarise

        return summarise(self)

    def members(self) -> Iterator[tuple[Run, RunTag]]:
        """The runs of one seed share their random draws, and so they share a split."""
        keys = tables.export_keys(self.manifest)
        for number in self.finished:
            group = number // len(self.manifest.points)
            yield self.run(number), RunTag(keys.slice(number, 1).to_pylist()[0], group)


def open_batch(path: str | Path) -> Batch:
    """Open a batch folder, finished or not."""
    manifest = read_manifest(Path(path))
    return Batch(Path(path), manifest, read_outcomes(Path(path), manifest))


def read_manifest(path: Path) -> Manifest:
    return read_jobs(Manifest, path)
