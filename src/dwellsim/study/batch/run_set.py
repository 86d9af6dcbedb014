"""What a batch's folder and a corpus's have in common: numbered runs, queried as one."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

import duckdb
import pyarrow as pa
from pydantic import BaseModel, ValidationError

from dwellsim.core.errors import RunError
from dwellsim.runs import Run, open_run
from dwellsim.runs.folder import part_name
from dwellsim.runs.queries import answer_table
from dwellsim.study.batch.records import FORMAT, JobList, RunOutcome

if TYPE_CHECKING:
    from dwellsim.export.members import RunTag
    from dwellsim.study.findings import Findings

OUTCOME_FILE = "outcome.json"
#: A report lists this many.
MOST_FAILURES = 50
Jobs = TypeVar("Jobs", bound=JobList)
Record = TypeVar("Record", bound=BaseModel)


class RunSet(ABC, Generic[Jobs]):
    """A folder of numbered runs, as it was when it was opened.

    Each table is an attribute, as in a `Run`, and holds the rows of all complete runs.
    """

    def __init__(self, path: Path, manifest: Jobs, outcomes: dict[int, RunOutcome]) -> None:
        self.path, self.manifest, self.name = path.absolute(), manifest, manifest.name
        #: By the number of each run that has ended.
        self.outcomes = outcomes

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}, {self.progress(self.done)}, in {self.path}>"

    def __getattr__(self, name: str) -> pa.Table:
        if name == "manifest" or name not in self.manifest.tables:
            raise AttributeError(name)
        return self.sql(f"FROM {name}")

    @abstractmethod
    def connected(
        self, confined: bool = False
    ) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
        """A database with each table over all complete runs.

        A `confined` one is for SQL from others: it can reach no file, and its memory is limited.
        """

    @abstractmethod
    def findings(self) -> "Findings": ...

    @abstractmethod
    def members(self) -> "Iterator[tuple[Run, RunTag]]":
        """Each complete run in turn, with what tells it from the others in an export."""

    @property
    def finished(self) -> list[int]:
        """The numbers of the complete runs."""
        return [number for number, outcome in self.outcomes.items() if outcome.complete]

    @property
    def done(self) -> int:
        return len(self.finished)

    @property
    def complete(self) -> bool:
        return self.done == self.manifest.size

    @property
    def failures(self) -> list[str]:
        """A line for each run that went wrong, with its seed."""
        errors = ((number, outcome.error) for number, outcome in self.outcomes.items())
        return [self.manifest.failure(number, error) for number, error in errors if error]

    def problems(self, where_all_are: str) -> list[str]:
        """The first failures, and the caveat. `where_all_are` is a sentence on the other ones."""
        failures = self.failures
        if (more := len(failures) - MOST_FAILURES) > 0:
            failures = [*failures[:MOST_FAILURES], f"{more:,} more failed. {where_all_are}"]
        return failures + ([caveat] if (caveat := self.caveat()) else [])

    def progress(self, count: int) -> str:
        return f"{count:,} of {self.manifest.size:,} {self.manifest.UNIT}s"

    def caveat(self) -> str | None:
        """What a user should be told if some runs are missing."""
        if self.complete:
            return None
        jobs = self.manifest
        return (
            f"This {jobs.KIND} is incomplete: "
            f"{self.done:,} of its {jobs.size:,} {jobs.UNIT}s are done."
        )

    def run(self, number: int) -> Run:
        return open_run(run_folder(self.path, number))

    def parts(self, table: str) -> dict[str, int]:
        """The number of the run that each of a table's Parquet files belongs to, by its path."""
        runs = run_folder(self.path, 0).parent  # text is joined, since thousands of Paths are slow
        return {
            f"{runs}/{run_name(number)}/{table}/{part_name(part)}": number
            for number, outcome in self.outcomes.items()
            for part in range(outcome.parts.get(table, 0))
        }

    def sql(self, query: str) -> pa.Table:
        with self.connected() as database:
            return answer_table(database.sql(query))

    def export(self, format: str, out: str | Path, **options: str | timedelta | None) -> Path:
        """Write all complete runs to the new path `out`, as `dwellsim export` does."""
        from dwellsim.export.formats import export

        return export(self, format, out, **options)  # type: ignore[arg-type]

    def features(self) -> pa.Table:
        """The rows of the export `features`: one for each minute of each resident of each run."""
        from dwellsim.export.features import features_table

        return features_table(self)

    def report(self, out: str | Path | None = None) -> Path:
        """Write the page, by default to report.html in the folder. It replaces only a report."""
        from dwellsim.export.pages import REPORT_FILE

        if out is None:
            self.findings().write(self.path)
            return self.path / REPORT_FILE
        self.findings().write_page(Path(out))
        return Path(out)


def run_name(number: int) -> str:
    return f"{number:05d}"


def run_folder(folder: Path, number: int) -> Path:
    return folder / "runs" / run_name(number)


def failure_file(folder: Path, number: int) -> Path:
    return folder / "failures" / f"{run_name(number)}.json"


def read_jobs(kind: type[Jobs], folder: Path) -> Jobs:
    """The manifest of a batch or a corpus."""
    if not (folder / kind.FILE).exists():
        raise RunError(f"{folder}: this is not a {kind.KIND} folder. It has no {kind.FILE}.")
    manifest = _read(kind, folder / kind.FILE)
    if manifest.format > FORMAT:
        message = f"format {manifest.format} is newer than this dwellsim. Upgrade it."
        raise RunError(f"{folder}: {message}")
    return manifest


def read_outcomes(folder: Path, manifest: JobList) -> dict[int, RunOutcome]:
    """The outcome of each run that has ended, by its number."""
    outcomes = {}
    advice = f" Delete that run's folder and resume the {manifest.KIND}."
    for number in range(manifest.size):
        if (run := run_folder(folder, number)).exists():
            outcomes[number] = _read(RunOutcome, run / OUTCOME_FILE, advice)
        elif (failure := failure_file(folder, number)).exists():
            outcomes[number] = _read(RunOutcome, failure, advice)
    return outcomes


def _read(kind: type[Record], file: Path, advice: str = "") -> Record:
    try:
        return kind.model_validate_json(file.read_bytes())
    except (ValidationError, OSError) as error:
        why = error.strerror if isinstance(error, OSError) else "this file is damaged"
        raise RunError(f"{file}: {why}.{advice}") from None
