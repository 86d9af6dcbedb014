"""Opens a run folder."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa

from dwellsim.core.errors import RunError, unknown
from dwellsim.core.system import when_not_in_use
from dwellsim.messages.tables import with_own_tables
from dwellsim.options.defaults import DEFAULT_WINDOW
from dwellsim.runs.fleet_sensors import SENSOR_COLUMNS, sensors_among
from dwellsim.runs.info import check_info
from dwellsim.runs.tables import schema, with_later_columns

FORMAT = 1
INFO_FILE = "run.json"
COMPLETE, INCOMPLETE = "complete", "incomplete"


class Run:
    """A run folder. Each table is an attribute, such as `run.readings`, read when asked for."""

    def __init__(
        self, path: Path, info: dict[str, Any], going_on: Mapping[str, pa.Table] | None = None
    ) -> None:
        self.path = path.absolute()
        #: By table, the intervals of a live run that had not ended at its `end`, cut off there.
        #: They are read with the rows of the parts, and are never written.
        self.going_on = {n: with_later_columns(n, rows) for n, rows in (going_on or {}).items()}
        #: All of run.json.
        self.info = info
        #: Its tables by name: those of every run, and those that its layers declared.
        self.tables = with_own_tables(info.get("tables", {}))
        #: The classes of its layers, if this process made it. Opening a folder loads no plug-in.
        self.layers: Sequence[Any] = ()
        self.name: str = info["name"]
        self.seed: int = info["seed"]
        self.status: str = info["status"]
        self.summary: dict[str, Any] = info["summary"]
        self.timezone: str = info["timezone"]
        #: An incomplete run holds every row that was final before its `end`.
        self.start, self.end = (
            datetime.fromisoformat(info[key]).astimezone(ZoneInfo(self.timezone))
            for key in ("start", "end")
        )

    @property
    def complete(self) -> bool:
        return self.status == COMPLETE

    def __repr__(self) -> str:
        return f"<Run {self.name!r}, {self.status}, in {self.path}>"

    def __getattr__(self, name: str) -> pa.Table:
        if name not in vars(self).get("tables", ()):
            raise AttributeError(f"a Run has no table or attribute {name!r}", name=name, obj=self)
        return self.table(name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    @cached_property
    def sensors(self) -> dict[str, dict[str, Any]]:
        """What each sensor is, by name: those in `info`, and those of a fleet.

        The table of the same name is `table("sensors")`.
        """
        own = dict(self.info["sensors"])
        entities = self._entities() if "fleet" in self.summary else ()
        return own | {n: about for n, about in sensors_among(entities).items() if n not in own}

    def _entities(self) -> Iterator[pa.RecordBatch]:
        import pyarrow.parquet as pq

        for part in self.parts("entities"):
            with reading_part(part), pq.ParquetFile(part) as file:
                if not set(SENSOR_COLUMNS) <= set(file.schema_arrow.names):
                    raise ValueError("its columns are not those of entities")
                yield from file.iter_batches(20_000, columns=SENSOR_COLUMNS, use_threads=False)

    def parts(self, table: str) -> list[Path]:
        """The table's Parquet files, in order. Those of a flush that was cut short do not count."""
        if table not in self.tables:
            raise RunError(f"{self.path}: {unknown('table', table, self.tables)}")
        return [self.path / table / part_name(n) for n in range(self.info["parts"].get(table, 0))]

    def has_rows(self, table: str) -> bool:
        return bool(self.parts(table)) or table in self.going_on

    def table(self, name: str) -> pa.Table:
        import pyarrow.parquet as pq  # slow to load, and `check` needs none of it

        tables = []
        for part in self.parts(name):
            with reading_part(part):
                tables.append(with_later_columns(name, pq.ParquetFile(part).read()))
                tables[-1].validate(full=True)
                if tables[-1].schema != schema(name, self.timezone, self.tables):
                    raise ValueError(f"its columns are not those of {name} in {self.timezone}")
        if name in self.going_on:
            tables.append(self.going_on[name])
        if not tables:
            return schema(name, self.timezone, self.tables).empty_table()
        return pa.concat_tables(tables)

    def sql(self, query: str) -> pa.Table:
        """The answer to a DuckDB query over the run's tables."""
        from dwellsim.runs.queries import answer_table, connected

        with connected(self) as database:
            return answer_table(database.sql(query))

    # These are built on packages above this one, which are loaded only when they are needed.

    def export(self, format: str, out: str | Path, **options: str | timedelta | None) -> Path:
        """Write the run to the new file `out`. The options are those of `dwellsim export`."""
        return Path(resolve_name("dwellsim.export.formats:export")(self, format, out, **options))

    def report(self, out: str | Path | None = None) -> Path:
        """Draw the run on one HTML page, by default report.html in its folder. Returns the path."""
        return Path(resolve_name("dwellsim.export.report:report")(self, out))

    def windows(self, window: str | timedelta = DEFAULT_WINDOW) -> pa.Table:
        """A row for each window of that length, with features and labels, for machine learning."""
        return resolve_name("dwellsim.export.windows:windows_table")(self, window)

    def features(self) -> pa.Table:
        """A row for each minute of each resident, with features that mean the same in any home."""
        return resolve_name("dwellsim.export.features:features_table")(self)

    def _repr_html_(self) -> str:
        return str(resolve_name("dwellsim.export.notebook:run_html")(self))

    def notes(self) -> list[str]:
        """What became of an imported log's rows, and whatever else the run's user should know."""
        return [*self.summary.get("account", ()), *self.summary.get("notes", ())]

    def caveat(self) -> str | None:
        """What a user of an incomplete run should be told."""
        if self.complete:
            return None
        why = self.info.get("stopped_by") or "it was killed, ran out of disk, or is still running"
        held = f"It holds all rows that were final before {self.end:%Y-%m-%d %X}."
        return f"This run is incomplete ({why}). {held}"


@contextmanager
def reading_part(part: Path) -> Iterator[None]:
    """Turns an error in reading this Parquet file into one that names it."""
    try:
        yield
    except (pa.ArrowException, OSError, ValueError) as error:
        raise RunError(f"{part}: this part is damaged ({error}).") from None


def part_name(number: int) -> str:
    return f"part-{number:08d}.parquet"


def open_run(path: str | Path) -> Run:
    """Open a run folder, finished or not."""
    file = Path(path) / INFO_FILE
    try:
        written = when_not_in_use(file.read_bytes)
    except OSError as error:
        inner = sorted(Path(path).glob(f"*/{INFO_FILE}"))
        inner = inner or sorted(Path(path).glob(f"runs/*/{INFO_FILE}"))
        advice = f" Did you mean {inner[-1].parent}?" if inner else ""
        raise RunError(
            f"{path}: this is not a run folder ({file}: {error.strerror}).{advice}"
        ) from None
    try:
        info = json.loads(written)
        if (version := info["format"]) > FORMAT:
            raise RunError(f"{file}: format {version} is newer than this dwellsim. Upgrade it.")
        check_info(info)
        run = Run(Path(path), info)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError, OSError) as error:
        raise RunError(f"{file}: this file is damaged ({type(error).__name__}: {error}).") from None
    for table, count in info["parts"].items():
        if not all(os.path.isfile(Path(path, table, part_name(n))) for n in range(count)):
            raise RunError(f"{Path(path, table)}: parts are missing. Copy the whole run folder.")
    return run


def as_run(given: Run | str | Path) -> Run:
    return given if isinstance(given, Run) else open_run(given)
