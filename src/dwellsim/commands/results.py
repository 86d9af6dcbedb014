"""Queries and reports that take a run, a batch or a corpus alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
import pyarrow as pa

from dwellsim.options.model import takes
from dwellsim.options.results import QueryOptions, ReportOptions
from dwellsim.runs import Run
from dwellsim.runs.queries import connected, trimmed
from dwellsim.study.opening import open_results

if TYPE_CHECKING:
    from dwellsim.study.opening import Results


@contextmanager
def answering(results: "Results", sql: str) -> Iterator[duckdb.DuckDBPyRelation | None]:
    """The answer, to be read row by row; None for a statement that gives no rows."""
    with connected(results) if isinstance(results, Run) else results.connected() as database:
        yield database.sql(trimmed(sql))


@takes(QueryOptions)
def query(options: QueryOptions) -> pa.Table:
    """The answer to a query over a run, or over all runs of a batch or a corpus."""
    return open_results(options.folder).sql(options.sql)


@takes(ReportOptions)
def report(options: ReportOptions) -> Path:
    """Draw a run, batch or corpus on one HTML page, and return its path.

    It replaces only a report.
    """
    from dwellsim.export.report import report as report_run  # it is slow to load

    results = open_results(options.folder)
    if isinstance(results, Run):
        return report_run(results, options.out, options.plugins)
    return results.report(options.out)
