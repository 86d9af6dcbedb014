"""Prints the answer to a query."""

import io
import sys
from itertools import islice

import duckdb

from dwellsim.cli.wording import printable
from dwellsim.core.textfiles.drafts import STANDARD_OUTPUT, naming_errors
from dwellsim.export.text_tables import is_numeric, text_rows, write_csv

_ROWS_SHOWN = 200


def print_answer(answer: duckdb.DuckDBPyRelation) -> None:
    if sys.stdout.isatty():
        _print_table(answer)
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="", write_through=False)
    with naming_errors(STANDARD_OUTPUT):
        write_csv(answer, sys.stdout)


def _print_table(answer: duckdb.DuckDBPyRelation) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(text: str | None) -> Text:
        return Text(printable(text or ""))

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, kind in zip(answer.columns, answer.types, strict=True):
        table.add_column(
            cell(name), justify="right" if is_numeric(kind) else "left", overflow="fold"
        )
    rows = list(islice(text_rows(answer), _ROWS_SHOWN + 1))
    for row in rows[:_ROWS_SHOWN]:
        table.add_row(*map(cell, row))
    Console().print(table)
    if len(rows) > _ROWS_SHOWN:
        print(f"These are the first {_ROWS_SHOWN} rows. For all of them, as CSV, add: > rows.csv")
