"""A batch's tables for SQL: one of its runs, and each of a run's tables over them all."""

import glob
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager

import duckdb
import pyarrow as pa

from dwellsim.messages.tables import LATER_COLUMNS, READINGS
from dwellsim.runs.queries import Relations, database_of, with_null_columns
from dwellsim.runs.tables import schema
from dwellsim.study.batch.records import Manifest, RunOutcome
from dwellsim.study.batch.values import NUMBER, WHOLE

_OWN_COLUMNS = ("run", "seed", "status", "error", "worker", "cpu_s")
#: What an export of the readings has besides their own columns.
_EXPORTED_COLUMNS = (
    "activity",
    "step",
    "category",
    "anomaly",
    "drift",
    "fault",
    "incidents",
    "values",
)


def runs_table(
    manifest: Manifest,
    outcomes: Mapping[int, RunOutcome],
    metrics: Mapping[str, list[float | None]],
) -> pa.Table:
    ended = [outcomes.get(number) for number in range(manifest.size)]
    columns = _labels(manifest, _OWN_COLUMNS)
    for name, values in metrics.items():
        columns[_free(name, "metric_", [*columns, *_OWN_COLUMNS])] = pa.array(values, pa.float64())
    columns["status"] = pa.array([_status(outcome) for outcome in ended])
    for name, kind in (("error", pa.string()), ("worker", pa.string()), ("cpu_s", pa.float64())):
        columns[name] = pa.array([getattr(outcome, name, None) for outcome in ended], kind)
    return pa.table(columns)


def connected(
    manifest: Manifest, runs: pa.Table, parts: Callable[[str], Mapping[str, int]], confined: bool
) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
    """`parts` gives, for each table, the run of each of its files."""

    def views(database: duckdb.DuckDBPyConnection) -> Relations:
        found = {"runs": database.from_arrow(runs)}
        for table in manifest.tables:
            plain = schema(table, manifest.timezone, manifest.tables)
            labels = database.from_arrow(pa.table(_labels(manifest, plain.names)))
            rows = numbered_rows(database, plain, parts(table), "run", confined, table)
            found[table] = labels.join(rows, "run")
        return found

    return database_of(views, manifest.timezone, confined)


def export_keys(manifest: Manifest) -> pa.Table:
    """The columns that an export adds for each run: its number, seed and parameters."""
    return pa.table(_labels(manifest, (*READINGS.types, *_EXPORTED_COLUMNS)))


def renamed(manifest: Manifest) -> list[tuple[str, str, str]]:
    """Each varied key that a table has a column for already, with the table and its name there."""
    return [
        (key, table, name)
        for table in manifest.tables
        for key in manifest.varied
        if (
            name := _free(
                key, "parameter_", schema(table, manifest.timezone, manifest.tables).names
            )
        )
        != key
    ]


def numbered_rows(
    database: duckdb.DuckDBPyConnection,
    plain: pa.Schema,
    parts: Mapping[str, int],
    key: str,
    confined: bool,
    table: str = "",
) -> duckdb.DuckDBPyRelation:
    """The rows of these files, with the number of each one's run in a first column named `key`.

    Name the `table` if an earlier version may have written some of them, with fewer columns.
    """
    numbered = plain.insert(0, pa.field(key, pa.int64()))
    if not parts:
        return database.from_arrow(numbered.empty_table())
    if confined:  # Arrow reads them, since a path that DuckDB may read it may also write
        from pyarrow import dataset, fs

        each_run = [dataset.field(key) == number for number in parts.values()]
        files = dataset.FileSystemDataset.from_paths(
            list(parts), numbered, dataset.ParquetFileFormat(), fs.LocalFileSystem(), each_run
        )
        return database.from_arrow(files)
    paths, mixed = [glob.escape(part) for part in parts], table in LATER_COLUMNS
    rows = database.read_parquet(paths, filename=True, hive_partitioning=False, union_by_name=mixed)
    return with_null_columns(table, rows).project(
        f"parse_path(filename)[-3]::BIGINT AS {key}, * EXCLUDE (filename)"
    )


def _labels(manifest: Manifest, taken: Iterable[str]) -> dict[str, pa.Array]:
    """The number, seed and parameters of each run."""
    numbers, count = range(manifest.size), len(manifest.points)
    columns = {
        "run": pa.array(numbers, pa.int64()),
        "seed": pa.array([manifest.seeds[number // count] for number in numbers], pa.int64()),
    }
    which = pa.array([number % count for number in numbers])
    for key in (*manifest.varied, *manifest.parameters):
        values = [(manifest.parameters | point)[key] for point in manifest.points]
        columns[_free(key, "parameter_", [*columns, *taken])] = _typed(values).take(which)
    return columns


def _typed(values: list[str]) -> pa.Array:
    for pattern, read in ((WHOLE, int), (NUMBER, float)):
        if all(value == "null" or pattern.fullmatch(value) for value in values):
            return pa.array([None if value == "null" else read(value) for value in values])
    return pa.array(values, pa.string())


def _free(name: str, prefix: str, taken: Iterable[str]) -> str:
    names = {each.lower() for each in taken}  # SQL does not tell the cases apart
    while name.lower() in names:
        name = prefix + name
    return name


def _status(outcome: RunOutcome | None) -> str:
    return "waiting" if outcome is None else "complete" if outcome.complete else "failed"
