"""Prints what a study found."""

import sys
from pathlib import Path

from typer import Exit

from dwellsim.study.findings import REPORT_FILE, Findings

_ROWS_SHOWN = 30


def print_findings(findings: Findings, folder: Path | None) -> None:
    """Then it exits with 1 if anything failed."""
    for note in findings.notes:
        print(_harmless(note))
    for table in findings.tables:
        lines = [[*map(_harmless, row)] for row in (table.columns, *table.rows[:_ROWS_SHOWN])]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        print(f"\n{_harmless(table.title)}")
        for line in lines:
            print("  " + "  ".join(map(str.ljust, line, widths)).rstrip())
        if len(table.rows) > _ROWS_SHOWN:
            print(f"  and {len(table.rows) - _ROWS_SHOWN:,} more in the report")
    if folder is not None:
        print(f"\nWrote {folder / REPORT_FILE}")
    sys.stdout.flush()
    for failure in findings.failures:
        print(_harmless(failure), file=sys.stderr)
    if findings.failures:
        raise Exit(1)


def _harmless(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)
