"""Prints what a study found."""

import sys
from pathlib import Path

from typer import Exit

from dwellsim.cli.wording import harmless
from dwellsim.export.pages import REPORT_FILE
from dwellsim.study.findings import Findings

_ROWS_SHOWN = 30


def print_findings(findings: Findings, folder: Path | None) -> None:
    """Then it exits with 1 if anything failed."""
    for note in findings.notes:
        print(harmless(note))
    for table in findings.tables:
        lines = [[*map(harmless, row)] for row in (table.columns, *table.rows[:_ROWS_SHOWN])]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        print(f"\n{harmless(table.title)}")
        for line in lines:
            print("  " + "  ".join(map(str.ljust, line, widths)).rstrip())
        if len(table.rows) > _ROWS_SHOWN:
            print(f"  and {len(table.rows) - _ROWS_SHOWN:,} more in the report")
    if folder is not None:
        print(f"\nWrote {folder / REPORT_FILE}")
    sys.stdout.flush()
    for failure in findings.failures:
        print(harmless(failure), file=sys.stderr)
    if findings.failures:
        raise Exit(1)
