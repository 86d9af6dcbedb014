"""SQL over a run's tables, with DuckDB."""

import glob
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from threading import current_thread, main_thread
from types import FrameType
from typing import Any, Protocol

import duckdb
import numpy as np
import pyarrow

from dwellsim.core import limits
from dwellsim.core.errors import RunError
from dwellsim.core.textfiles.drafts import scratch_folder
from dwellsim.core.units import DAY
from dwellsim.messages.tables import LATER_COLUMNS, TABLES, Table
from dwellsim.runs.tables import schema

_INTERVAL = pyarrow.month_day_nano_interval()
#: How Arrow lays one out.
_INTERVAL_PARTS = np.dtype([("months", "i4"), ("days", "i4"), ("nanoseconds", "i8")])
Relations = dict[str, duckdb.DuckDBPyRelation]


class StoredTables(Protocol):
    """Where a run's rows are: in Parquet files, and in memory for those that are not final."""

    timezone: str
    tables: dict[str, Table]
    going_on: dict[str, pyarrow.Table]

    def parts(self, table: str) -> list[Path]: ...


def connected(
    run: StoredTables, confined: bool = False, threads: int | None = None
) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
    """A database in memory with a view of each table, in the run's time zone.

    A `confined` one is for SQL from other people: it can reach no file, and its memory is limited.
    """

    def views(database: duckdb.DuckDBPyConnection) -> Relations:
        return {table: _rows(database, run, table, confined) for table in run.tables}

    return database_of(views, run.timezone, confined, threads)


@contextmanager
def database_of(
    views: Callable[[duckdb.DuckDBPyConnection], Relations],
    timezone: str,
    confined: bool,
    threads: int | None = None,
) -> Iterator[duckdb.DuckDBPyConnection]:
    """A database like that of `connected`, with the views that `views` gives by name."""
    names: list[str] = []
    with nullcontext("") if confined else scratch_folder() as spill, query_errors(names):
        settings = {"autoinstall_known_extensions": False, "temp_directory": str(spill)}
        settings |= {"threads": threads} if threads else {}
        with duckdb.connect(config=settings) as database, _interruptible(database):  # type: ignore[arg-type]
            database.execute("SET TimeZone = ?", [timezone])
            database.execute("SET enable_progress_bar = false")
            database.execute("SET python_enable_replacements = false")
            for name, rows in views(database).items():
                rows.create_view(name)
                names.append(name)
            if confined:
                database.execute(f"SET memory_limit = '{limits.QUERY_BYTES}B'")
                database.execute("SET autoload_known_extensions = false")
                database.execute("SET enable_external_access = false")
                database.execute("SET lock_configuration = true")
            yield database


@contextmanager
def query_errors(tables: Sequence[str] = ()) -> Iterator[None]:
    """Turns DuckDB's and Arrow's errors into ours. If a table is missing, it lists `tables`."""
    try:
        yield
    except (duckdb.Error, pyarrow.ArrowException) as error:
        is_missing = tables and "Table with name" in str(error)
        known = f"\nThe tables are {', '.join(tables)}." if is_missing else ""
        raise RunError(f"The query failed. {error}{known}") from None


@contextmanager
def _interruptible(database: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """Stops the query on Ctrl-C. DuckDB alone would wait for its other threads to finish it."""
    usual = signal.getsignal(signal.SIGINT)

    def stop(number: int, frame: FrameType | None) -> None:
        database.interrupt()
        signal.default_int_handler(number, frame)

    # A command has a handler of its own, which ends the process.
    ours = usual is signal.default_int_handler and current_thread() is main_thread()
    if ours:
        signal.signal(signal.SIGINT, stop)
    try:
        yield
    except BaseException as error:
        database.interrupt()  # or closing would wait for them
        if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise
    finally:
        if ours and signal.getsignal(signal.SIGINT) is stop:
            signal.signal(signal.SIGINT, usual)


def _rows(
    database: duckdb.DuckDBPyConnection, run: StoredTables, table: str, confined: bool
) -> duckdb.DuckDBPyRelation:
    written = _written_rows(database, run, table, confined)
    if table in run.going_on:
        return written.union(database.from_arrow(run.going_on[table]))  # which keeps all rows
    return written


def _written_rows(
    database: duckdb.DuckDBPyConnection, run: StoredTables, table: str, confined: bool
) -> duckdb.DuckDBPyRelation:
    parts = [str(part) for part in run.parts(table)]
    plain = schema(table, run.timezone, run.tables)
    if not parts:
        return database.from_arrow(no_rows(plain))
    if confined:  # Arrow reads them, since a path that DuckDB may read it may also write
        from pyarrow.dataset import dataset

        rows = database.from_arrow(dataset(parts, format="parquet"))
    else:
        rows = database.read_parquet([glob.escape(part) for part in parts], hive_partitioning=False)
    return with_null_columns(table, rows)


def no_rows(columns: pyarrow.Schema) -> pyarrow.Table:
    """As `Schema.empty_table`, which imports pandas."""
    return pyarrow.Table.from_batches([], columns)


def with_null_columns(table: str, rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """Rows that an earlier version wrote, with the columns that were added since."""
    missing = [name for name in LATER_COLUMNS.get(table, ()) if name not in rows.columns]
    kinds: dict[type, str] = {str: "VARCHAR", int: "BIGINT"}
    nulls = "".join(f", NULL::{kinds[TABLES[table].types[name]]} AS {name}" for name in missing)
    return rows.project(f"*{nulls}") if missing else rows


def trimmed(sql: str) -> str:
    """The query without trailing semicolons and comments, which would break a query around it."""
    text, tokens = sql.encode(errors="replace"), duckdb.tokenize(sql)
    while tokens and text[tokens[-1][0] :].startswith((b";", b"--", b"/*")):
        text = text[: tokens.pop()[0]]
    return text.decode().strip()


def answer_table(answer: duckdb.DuckDBPyRelation | None) -> pyarrow.Table:
    """The whole answer, with intervals as durations, which pandas takes for timedeltas.

    A month counts as 30 days, as in DuckDB's `epoch`.
    """
    if answer is None:
        return pyarrow.table({})
    table = answer.to_arrow_table()
    for number, field in enumerate(table.schema):
        if str(_INTERVAL) in str(field.type):
            column = _with_durations(table.column(number).combine_chunks())
            table = table.set_column(number, field.name, column)
    return table


def _with_durations(array: pyarrow.Array) -> pyarrow.Array:
    """The array with each interval as a duration, also inside lists and structs."""
    nulls = array.is_null()
    if array.type == _INTERVAL:
        data = array.buffers()[1] or b""
        parts = np.frombuffer(data, _INTERVAL_PARTS, array.offset + len(array))[array.offset :]
        days = 30 * parts["months"].astype(np.int64) + parts["days"]
        lengths = days * DAY + parts["nanoseconds"] // 1_000
        return pyarrow.array(lengths, pyarrow.duration("us"), mask=nulls.to_numpy(False))
    if pyarrow.types.is_list(array.type):
        values = _with_durations(array.values)
        return pyarrow.ListArray.from_arrays(array.offsets, values, mask=nulls)
    if pyarrow.types.is_struct(array.type):
        values = [_with_durations(each) for each in array.flatten()]
        return pyarrow.StructArray.from_arrays(values, array.type.names, mask=nulls)
    return array


def rows_of(answer: duckdb.DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    """The rows of an answer, streamed so that a large one is never held whole."""
    for batch in answer.to_arrow_reader(10_000):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
