"""Prints what a study found."""

import sys
from pathlib import Path

from typer import Exit

from dwellsim.cli.spelling import flag_of
from dwellsim.cli.wording import command_line, printable
from dwellsim.export.pages import REPORT_FILE
from dwellsim.study.batch.run_set import run_folder
from dwellsim.study.findings import Findings, NextStep

_ROWS_SHOWN = 30


def print_findings(findings: Findings, folder: Path | None) -> None:
    """Print the findings, and exit with 1 if anything failed."""
    if findings.verdict:
        print(*map(printable, findings.verdict.paragraphs()), sep="\n", end="\n\n")
    for note in findings.notes:
        print(printable(note))
    for table in findings.tables:
        lines = [[*map(printable, row)] for row in (table.columns, *table.rows[:_ROWS_SHOWN])]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        print(f"\n{printable(table.title)}")
        for line in lines:
            print("  " + "  ".join(map(str.ljust, line, widths)).rstrip())
        if len(table.rows) > _ROWS_SHOWN:
            print(f"  and {len(table.rows) - _ROWS_SHOWN:,} more in the report")
    if folder is not None:
        print(f"\nWrote {folder / REPORT_FILE}")
        if findings.verdict and (command := _command_for(findings.verdict.step, folder)):
            print(f"Next: {command}")
    sys.stdout.flush()
    for failure in findings.failures:
        print(printable(failure), file=sys.stderr)
    if findings.failures:
        raise Exit(1)


def _command_for(step: NextStep, folder: Path) -> str | None:
    if step.do == "resume":
        return "the batch's command, given again"
    if step.run is not None:
        return command_line("dwellsim", "report", run_folder(folder, step.run))
    changes = [command_line(flag_of(key), to) for key, to in step.changes.items() if to]
    return f"the same command with {' '.join(changes)}, into another folder" if changes else None
