"""Checks a scenario's metrics, and works them out for a run."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

import duckdb

from dwellsim.core import limits
from dwellsim.core.errors import Problems, quoted
from dwellsim.core.interrupts import every
from dwellsim.core.textfiles.document import Document
from dwellsim.runs.folder import Run
from dwellsim.runs.queries import Relations, connected, database_of, no_rows, trimmed
from dwellsim.runs.tables import schema
from dwellsim.scenario import Scenario
from dwellsim.scenario.metrics import MetricSpec

_NUMBERS = ("int", "integer", "float", "double", "decimal", "boolean")
#: What a query gave. Each is made a number: an interval in seconds, and a truth value 0 or 1.
Kind = Literal["number", "interval", "truth"]
_KINDS: dict[str, Kind] = {"interval": "interval", "boolean": "truth"}


class MetricValues(NamedTuple):
    """The results of a run's metrics, each by its name."""

    #: None where a query gives no row, null or no finite number, and where it fails.
    values: dict[str, float | None]
    #: What went wrong, by metric.
    faults: dict[str, str]
    #: Of each query that did not fail.
    kinds: dict[str, Kind]


def measure(run: Run, metrics: Mapping[str, MetricSpec]) -> MetricValues:
    # With one thread, a sum is made in one order, and so is the same to its last digit.
    with connected(run, confined=True, threads=1) as database:
        return _measured(database, metrics)


def check_metrics(scenario: Scenario) -> None:
    """Raise InputError if a metric fails on empty tables."""
    problems = Problems(Document(scenario.source.text, scenario.file).locate)
    add_metric_faults(scenario, problems)
    problems.raise_any()


def add_metric_faults(scenario: Scenario, problems: Problems) -> None:
    """Try each metric on empty tables, and add what goes wrong."""
    timezone, tables = scenario.spec.timezone, scenario.tables

    def views(database: duckdb.DuckDBPyConnection) -> Relations:
        empty = {name: no_rows(schema(name, timezone, tables)) for name in tables}
        return {name: database.from_arrow(table) for name, table in empty.items()}

    with database_of(views, timezone, confined=True, threads=1) as database:
        faults = _measured(database, scenario.spec.metrics).faults
    for name, fault in faults.items():
        problems.add(("metrics", name), fault)


def _measured(
    database: duckdb.DuckDBPyConnection, metrics: Mapping[str, MetricSpec]
) -> MetricValues:
    found = MetricValues(dict.fromkeys(metrics), {}, {})
    for name, metric in metrics.items():
        try:
            with every(limits.QUERY_SECONDS, database.interrupt):
                found.values[name], found.kinds[name] = _number(database, metric.sql)
            continue
        except duckdb.InterruptException:
            fault = f"takes longer than the limit of {limits.QUERY_SECONDS} s."
        except duckdb.PermissionException:
            fault = "may read the run's tables and nothing else."
        except duckdb.Error as error:
            fault = "fails. " + " ".join(str(error).partition("\n\n")[0].split())
        except ValueError as error:
            fault = str(error)
        found.faults[name] = f"the metric {quoted(name)} {fault}"
    return found


def _number(database: duckdb.DuckDBPyConnection, sql: str) -> tuple[float | None, Kind]:
    if [each.type for each in database.extract_statements(sql)] != [duckdb.StatementType.SELECT]:
        raise ValueError("must be one SELECT, such as SELECT count(*) FROM readings.")
    answer = database.sql(trimmed(sql))
    kind = answer.types[0].id
    if len(answer.types) > 1:
        raise ValueError(f"must give one number, not {len(answer.types)} columns.")
    if kind != "interval" and not kind.endswith(_NUMBERS):
        raise ValueError(f"must give a number, not {answer.types[0]}.")
    rows = answer.project("epoch(#1)" if kind == "interval" else "#1::DOUBLE").limit(2).fetchall()
    if len(rows) > 1:
        raise ValueError("must give one number, not many rows. Use count, avg or the like.")
    value = rows[0][0] if rows else math.nan
    finite = value is not None and math.isfinite(value)
    return float(value) if finite else None, _KINDS.get(kind, "number")
