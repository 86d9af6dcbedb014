"""The answer to a query as text: for a CSV file, or for a terminal."""

import csv
import re
from collections.abc import Iterator
from typing import TextIO

import duckdb

from dwellsim.core.textfiles.formulas import escape_formula, escape_formula_sql
from dwellsim.runs.queries import rows_of

_LINES_AT_ONCE = 10_000
_COMMA = ", ',', "
#: The types, besides numbers, whose text is never a formula and needs no quotes.
_PLAIN_TYPE = re.compile(r"INTERVAL|BOOLEAN|DATE|TIME(STAMP)?[\w ]*")


def text_rows(answer: duckdb.DuckDBPyRelation) -> Iterator[tuple[str | None, ...]]:
    """Each value as DuckDB writes it, so times are in the run's time zone."""
    columns = ", ".join(f"#{n + 1}::VARCHAR" for n in range(len(answer.columns)))
    return rows_of(answer.project(columns))


def is_numeric(column_type: object) -> bool:
    return bool(re.fullmatch(r"U?\w*INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*\)", str(column_type)))


def write_csv(answer: duckdb.DuckDBPyRelation, file: TextIO, header: bool = True) -> None:
    """Write the answer as CSV. A null is an empty cell."""
    if header:
        csv.writer(file, lineterminator="\n").writerow(map(escape_formula, answer.columns))
    cells = [_cell(f"#{n + 1}::VARCHAR", str(kind)) for n, kind in enumerate(answer.types)]
    line = f"concat({_COMMA.join(cells)})"
    if len(cells) == 1:  # readers skip an empty line
        line = f"""coalesce(nullif({line}, ''), '""')"""
    for batch in answer.project(line).to_arrow_reader(_LINES_AT_ONCE):
        if batch.num_rows:
            file.write("\n".join(batch.column(0).to_pylist()) + "\n")


def _cell(text: str, column_type: str) -> str:
    """SQL for a value as a cell: in quotes if it needs them, and never as a formula."""
    if is_numeric(column_type) or _PLAIN_TYPE.fullmatch(column_type):
        return text
    safe = escape_formula_sql(text)
    return f"""CASE WHEN NOT regexp_matches({text}, '^[-=+@\\t'']|[",\\r\\n]') THEN {text}
        WHEN regexp_matches({text}, '[",\\r\\n]') THEN '"' || replace({safe}, '"', '""') || '"'
        ELSE {safe} END"""
