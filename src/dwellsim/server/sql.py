"""Answers SQL from others, over a run, a batch or a corpus."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Literal

import duckdb
from fastapi import Request, Response
from pydantic import BaseModel, Field

from dwellsim.core import limits
from dwellsim.core.errors import RunError
from dwellsim.core.system import memory_limit
from dwellsim.export.text_tables import is_numeric, write_csv
from dwellsim.runs import Run
from dwellsim.runs.queries import connected, trimmed
from dwellsim.server.job_queues import QUERIES, cancel_on_disconnect
from dwellsim.server.schemas import RequestModel
from dwellsim.study.opening import open_results

_CELL_LENGTH = 2_000


class QueryRequest(RequestModel):
    """A request to run a query."""

    sql: str = Field(description="DuckDB SQL. It can read this run's tables and nothing else.")
    values: list[str | float | None] = Field([], description="For $1, $2 and so on.")
    format: Literal["json", "csv"] = "json"


class QueryResponse(BaseModel):
    """The first rows of a query's result, as text."""

    columns: list[str]
    numeric: list[bool]
    rows: list[list[str | None]]
    more: bool = Field(description="Whether rows were left out. The CSV has them all.")


async def answered(
    source: Run | Path, question: QueryRequest, request: Request
) -> QueryResponse | Response:
    """The `source` is a run, or the folder of a run, a batch or a corpus."""
    asked = source, question.sql, question.values
    if question.format == "csv":
        folder = source.path if isinstance(source, Run) else source
        writing = QUERIES.download(f"{folder.name}-query.csv", answer_file, *asked)
        return await cancel_on_disconnect(request, writing)
    return await cancel_on_disconnect(request, QUERIES.run(answer, *asked))


def answer(source: Run | Path, sql: str, values: Sequence[object]) -> QueryResponse:
    with _asked(source, sql, values) as found:
        cells = (f"left(#{n + 1}::VARCHAR, {_CELL_LENGTH})" for n in range(len(found.columns)))
        rows = found.limit(limits.QUERY_ROWS + 1).project(", ".join(cells)).fetchall()
        return QueryResponse(
            columns=found.columns,
            numeric=[is_numeric(kind) for kind in found.types],
            rows=[list(row) for row in rows[: limits.QUERY_ROWS]],
            more=len(rows) > limits.QUERY_ROWS,
        )


def answer_file(source: Run | Path, sql: str, values: Sequence[object], out: Path) -> None:
    with _asked(source, sql, values) as found, out.open("w", encoding="utf-8", newline="") as file:
        write_csv(found, file)


@contextmanager
def _asked(
    source: Run | Path, sql: str, values: Sequence[object]
) -> Iterator[duckdb.DuckDBPyRelation]:
    results = open_results(source)
    opener = partial(connected, results) if isinstance(results, Run) else results.connected
    with opener(confined=True) as database, _memory_capped():
        found = database.sql(sql, params=values) if (sql := trimmed(sql)) else None
        if found is None:
            raise RunError("This gives no rows. Ask something, such as SELECT * FROM readings.")
        yield found


@contextmanager
def _memory_capped() -> Iterator[None]:
    """DuckDB's own limit does not count the values in hand. This one has room for Python too."""
    try:
        with memory_limit(2 * limits.QUERY_BYTES):
            yield
    except MemoryError:
        raise RunError("This query needs more memory than the limit allows.") from None
