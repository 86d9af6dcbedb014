"""SQL over a run's tables, with DuckDB."""

import glob
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import duckdb

from dwellsim.errors import RunError
from dwellsim.runs.tables import TABLES, schema

if TYPE_CHECKING:
    from dwellsim.runs.folder import Run


@contextmanager
def connected(run: "Run") -> Iterator[duckdb.DuckDBPyConnection]:
    """A database in memory with a view of each table, in the run's time zone."""
    with tempfile.TemporaryDirectory() as spill:
        settings = {"autoinstall_known_extensions": False, "temp_directory": spill}
        try:
            with duckdb.connect(config=settings) as database:  # type: ignore[arg-type]
                database.execute("SET TimeZone = ?", [run.timezone])
                database.execute("SET enable_progress_bar = false")
                database.execute("SET python_enable_replacements = false")
                for table in TABLES:
                    if parts := [glob.escape(str(part)) for part in run.parts(table)]:
                        rows = database.read_parquet(parts, hive_partitioning=False)
                    else:
                        rows = database.from_arrow(schema(table, run.timezone).empty_table())
                    rows.create_view(table)
                yield database
        except duckdb.Error as error:
            missing = "Table with name" in str(error)
            tables = f"\nThe tables are {', '.join(TABLES)}." if missing else ""
            raise RunError(f"The query failed. {error}{tables}") from None


def rows_of(answer: duckdb.DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    """Streamed, so that a large answer is never held whole."""
    for batch in answer.to_arrow_reader(10_000):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
