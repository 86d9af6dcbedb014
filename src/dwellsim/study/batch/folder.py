"""Opens a batch folder."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import duckdb
import pyarrow as pa
from pydantic import BaseModel, ValidationError

from dwellsim.core.errors import RunError
from dwellsim.runs import Run, open_run
from dwellsim.runs.queries import answer_table
from dwellsim.study.batch import BATCH_FILE, tables
from dwellsim.study.batch.records import FORMAT, Manifest, RunOutcome
from dwellsim.study.batch.results import BatchResults

if TYPE_CHECKING:
    from dwellsim.study.findings import Findings

OUTCOME_FILE = "outcome.json"
Record = TypeVar("Record", bound=BaseModel)


class Batch(BatchResults):
    """A batch folder as it was when it was opened. Each table is an attribute, as in a `Run`."""

    def __init__(self, path: Path, manifest: Manifest, outcomes: dict[int, RunOutcome]) -> None:
        super().__init__(manifest, outcomes)
        self.path = path.absolute()

    def __repr__(self) -> str:
        return f"<Batch {self.name!r}, {self.done} of {self.manifest.size} runs, in {self.path}>"

    def __getattr__(self, name: str) -> pa.Table:
        if name == "manifest" or name not in self.manifest.tables:
            raise AttributeError(name)
        return self.sql(f"FROM {name}")

    @property
    def runs(self) -> pa.Table:
        """A row for each run, with its seed, parameters, status and metrics."""
        return tables.runs_table(self.manifest, self.outcomes, self.metrics)

    def run(self, number: int) -> Run:
        return open_run(run_folder(self.path, number))

    def connected(
        self, confined: bool = False
    ) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
        """A database with `runs`, and with each table over all complete runs.

        A `confined` one is for SQL from others: it can reach no file, and its memory is limited.
        """
        parts = {
            table: {
                str(run_folder(self.path, number) / table / f"part-{n:08d}.parquet"): number
                for number, outcome in self.outcomes.items()
                for n in range(outcome.parts.get(table, 0))
            }
            for table in self.manifest.tables
        }
        return tables.connected(self.manifest, self.runs, parts, confined)

    def sql(self, query: str) -> pa.Table:
        with self.connected() as database:
            return answer_table(database.sql(query))

    def findings(self) -> "Findings":
        from dwellsim.study.batch.summary import summarise

        return summarise(self)

    def report(self, out: str | Path | None = None) -> Path:
        """Write the page, by default to report.html in the folder. It replaces only a report."""
        from dwellsim.export.pages import REPORT_FILE

        if out is None:
            self.findings().write(self.path)
            return self.path / REPORT_FILE
        self.findings().write_page(Path(out))
        return Path(out)


def open_batch(path: str | Path) -> Batch:
    """Open a batch folder, finished or not."""
    path = Path(path)
    manifest, outcomes = read_manifest(path), {}
    for number in range(manifest.size):
        if (folder := run_folder(path, number)).exists():
            outcomes[number] = _read(RunOutcome, folder / OUTCOME_FILE)
        elif (failure := failure_file(path, number)).exists():
            outcomes[number] = _read(RunOutcome, failure)
    return Batch(path, manifest, outcomes)


def run_folder(batch: Path, number: int) -> Path:
    return batch / "runs" / f"{number:05d}"


def failure_file(batch: Path, number: int) -> Path:
    return batch / "failures" / f"{number:05d}.json"


def read_manifest(path: Path) -> Manifest:
    if not (path / BATCH_FILE).exists():
        raise RunError(f"{path}: this is not a batch folder. It has no {BATCH_FILE}.")
    manifest = _read(Manifest, path / BATCH_FILE)
    if manifest.format > FORMAT:
        raise RunError(f"{path}: format {manifest.format} is newer than this dwellsim. Upgrade it.")
    return manifest


def _read(kind: type[Record], file: Path) -> Record:
    try:
        return kind.model_validate_json(file.read_bytes())
    except (ValidationError, OSError) as error:
        why = error.strerror if isinstance(error, OSError) else "this file is damaged"
        advice = " Delete that run's folder and resume the batch." if kind is RunOutcome else ""
        raise RunError(f"{file}: {why}.{advice}") from None
