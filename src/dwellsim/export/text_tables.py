"""The answer to a query as text: for a CSV file, or for a terminal."""

import csv
import re
from collections.abc import Iterator
from typing import TextIO

import duckdb

from dwellsim.core.textfiles.formulas import MARKS, escape_formula
from dwellsim.runs.queries import rows_of


def text_rows(answer: duckdb.DuckDBPyRelation) -> Iterator[tuple[str | None, ...]]:
    """Each value as DuckDB writes it, so times are in the run's time zone."""
    columns = ", ".join(f"#{n + 1}::VARCHAR" for n in range(len(answer.columns)))
    return rows_of(answer.project(columns))


def is_numeric(column_type: object) -> bool:
    return bool(re.fullmatch(r"U?\w*INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*\)", str(column_type)))


def write_csv(answer: duckdb.DuckDBPyRelation, file: TextIO) -> None:
    """Write the answer as CSV with a header. A null is an empty cell."""
    writer = csv.writer(file, lineterminator="\n")
    texts = [
        n for n, kind in enumerate(answer.types) if not is_numeric(kind) and str(kind) != "INTERVAL"
    ]
    writer.writerow([escape_formula(name) for name in answer.columns])
    for row in text_rows(answer):
        cells = list(row)
        for column in texts:
            if (cell := cells[column]) and cell.startswith(MARKS):
                cells[column] = escape_formula(cell)
        writer.writerow(cells)
