"""What every export starts from: the run's tables, its options, and each person's labels."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa

from dwellsim.core.categories import UNLABELLED, UNNAMED_RESIDENT
from dwellsim.core.specs import parse_duration
from dwellsim.export.members import ManyRuns, RunTag, members_of
from dwellsim.export.timelines import Timeline
from dwellsim.messages.tables import Table
from dwellsim.options.defaults import CASES, DEFAULT_WINDOW, LIFECYCLES
from dwellsim.runs import Run
from dwellsim.runs.queries import connected, rows_of

#: SQL for the activities. A twin that version 0.1.0 ran has rows for its time without a label.
LABELLED_ACTIVITIES = f"(FROM activities WHERE activity != '{UNLABELLED}')"
#: SQL for the readings that the network did not lose.
ARRIVED = "(FROM readings WHERE received IS NOT NULL)"
_TIMELINE = """
WITH spans AS (SELECT *, activity IN (SELECT kind FROM incidents) AS anomalous FROM SOURCE),
edges AS (SELECT agent, start_time AS time FROM spans UNION SELECT agent, end_time FROM spans),
levels AS (FROM edges JOIN (SELECT DISTINCT agent, depth FROM spans) USING (agent))
SELECT levels.agent, time,
    arg_min(activity, levels.depth) FILTER (end_time > time) AS activity,
    arg_max(activity, levels.depth) FILTER (end_time > time) AS step,
    arg_max(category, levels.depth) FILTER (end_time > time) AS category,
    arg_min({name: activity, began: start_time}, (NOT anomalous, levels.depth))
        FILTER (end_time > time) AS headline
FROM levels ASOF LEFT JOIN spans
    ON levels.agent = spans.agent AND levels.depth = spans.depth AND time >= start_time
GROUP BY ALL
"""
# A real log does not say who set a sensor off, so each reading gets what everyone is doing.
_SHARED_LABELS = """
WITH moments AS (FROM (SELECT DISTINCT time FROM labels), (SELECT DISTINCT agent FROM labels))
SELECT moments.time, string_agg({whose} || activity, '; ' ORDER BY agent) AS activity,
    string_agg({whose} || step, '; ' ORDER BY agent) AS step,
    string_agg({whose} || category, '; ' ORDER BY agent) AS category
FROM moments ASOF JOIN labels USING (agent, time) GROUP BY ALL
"""
#: SQL for the prefix of an activity in a real log: the resident's name, such as R1_.
WHOSE = f"CASE agent WHEN '{UNNAMED_RESIDENT}' THEN '' ELSE agent || '_' END"


class FormatSettings(NamedTuple):
    """The options of an export, with their defaults filled in. `window` is in microseconds."""

    window: int = parse_duration(DEFAULT_WINDOW)
    events: str | None = None
    case: str = CASES[0]
    lifecycle: str = LIFECYCLES[0]


class ExportJob(NamedTuple):
    """One export or report in progress: the run, a database of its tables, and the options."""

    run: Run
    database: duckdb.DuckDBPyConnection
    options: FormatSettings = FormatSettings()
    tag: RunTag = RunTag()

    def has_table(self, table: Table) -> bool:
        """Whether that table is ours. In a folder of version 0.1.0, it may be a plug-in's."""
        return self.run.tables[table.name].types == table.types

    def people(self) -> list[str]:
        """The residents, and then the crowds' members."""
        summary = self.run.summary
        sizes = {name: crowd["count"] for name, crowd in summary.get("crowds", {}).items()}
        members = (f"{name}{n + 1}" for name, size in sizes.items() for n in range(size))
        return [*summary.get("people", ()), *members]

    def add_labels(self) -> None:
        """Add the table `labels`, as `label_timeline` describes it."""
        self.database.execute(f"CREATE TEMP TABLE labels AS {label_timeline(LABELLED_ACTIVITIES)}")

    def labels(self) -> Timeline:
        """The `activity`, `step` and `category` of a reading's cause."""
        caused = "FROM readings WHERE cause NOT NULL LIMIT 1"
        if "logs" in self.run.info and not list(self.rows(caused)):
            self.add_labels()
            return Timeline(self.table(_SHARED_LABELS.format(whose=WHOSE)))
        columns = "agent AS subject, time, activity, step, category"
        return Timeline(
            self.table(f"SELECT {columns} FROM ({label_timeline(LABELLED_ACTIVITIES)})")
        )

    def table(self, query: str) -> pa.Table:
        return self.database.sql(query).to_arrow_table()

    def rows(self, query: str, **values: object) -> Iterator[tuple[Any, ...]]:
        return rows_of(self.database.sql(query, params=values or None))


class ExportJobs:
    """The job of a run, or of each run of a batch or a corpus. One database is open at a time."""

    def __init__(self, source: Run | ManyRuns, options: FormatSettings | None = None) -> None:
        self.source, self.options = source, options or FormatSettings()

    def __iter__(self) -> Iterator[ExportJob]:
        return self.having(None)

    def having(self, table: str | None) -> Iterator[ExportJob]:
        """Only those of the runs that have rows in this table."""
        for run, tag in members_of(self.source):
            if table is None or run.has_rows(table):
                with connected(run) as database:
                    yield ExportJob(run, database, self.options, tag)


def label_timeline(activities: str) -> str:
    """SQL for what each agent is doing, from each start or end of one of these activities on.

    `activity` is the outermost, and `step` and `category` are the innermost's. The `headline` is
    an anomaly if there is one, and else the outermost.
    """
    return _TIMELINE.replace("SOURCE", activities)


def iso(column: str) -> str:
    """SQL for a time as ISO 8601 in UTC."""
    return f"strftime(make_timestamp(epoch_us({column})), '%Y-%m-%dT%H:%M:%S.%f+00:00')"


def shown(value: float | None, text: str | None) -> float | str | None:
    """A reading's number or text. A whole number is an int."""
    if value is None:
        return text
    return int(value) if value.is_integer() else value
