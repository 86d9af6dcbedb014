"""Opens a corpus folder."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
import pyarrow as pa

from dwellsim.export.members import RunTag, split_of
from dwellsim.runs import Run
from dwellsim.runs.queries import Relations, database_of
from dwellsim.runs.tables import schema
from dwellsim.study.batch.run_set import Jobs, RunSet, read_jobs, read_outcomes
from dwellsim.study.batch.tables import numbered_rows
from dwellsim.study.corpus.records import CorpusManifest

if TYPE_CHECKING:
    from dwellsim.study.findings import Findings

#: The columns of `homes` that the generator gives.
FACTS = pa.schema(
    [
        ("residents", pa.int64()),
        ("household", pa.string()),
        ("area_m2", pa.float64()),
        ("rooms", pa.int64()),
        ("kit", pa.string()),
        ("dwelling", pa.string()),
        ("seed", pa.int64()),
    ]
)
_HOMES = pa.schema([("home", pa.int64()), *FACTS, ("split", pa.string())])


class HomeSet(RunSet[Jobs]):
    """A folder of numbered homes. It has the table `homes`, and `home` in every other."""

    @property
    @abstractmethod
    def homes(self) -> pa.Table: ...

    def connected(
        self, confined: bool = False
    ) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
        timezone = self.manifest.timezone

        def views(database: duckdb.DuckDBPyConnection) -> Relations:
            return {"homes": database.from_arrow(self.homes)} | {
                name: numbered_rows(
                    database,
                    schema(name, timezone, self.manifest.tables),
                    self.parts(name),
                    "home",
                    confined,
                )
                for name in self.manifest.tables
            }

        return database_of(views, timezone, confined)

    def members(self) -> Iterator[tuple[Run, RunTag]]:
        return ((self.run(n), RunTag({"home": n}, n)) for n in self.finished)


class Corpus(HomeSet[CorpusManifest]):
    """A corpus folder as it was when it was opened. Each table is an attribute, as in a `Run`."""

    @property
    def homes(self) -> pa.Table:
        """A row for each complete home, with its household, size, kit, seed and split."""
        rows = [
            {"home": number, **self.outcomes[number].facts, "split": split_of(number)}
            for number in self.finished
        ]
        return pa.Table.from_pylist(rows, _HOMES)

    def findings(self) -> "Findings":
        from dwellsim.study.corpus.summary import summarise

        return summarise(self, self.homes)


def open_corpus(path: str | Path) -> Corpus:
    """Open a corpus folder, finished or not."""
    manifest = read_jobs(CorpusManifest, Path(path))
    return Corpus(Path(path), manifest, read_outcomes(Path(path), manifest))
