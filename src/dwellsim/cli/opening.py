"""Opens the folder that a command was given, and warns if it is incomplete."""

from pathlib import Path

import dwellsim
from dwellsim.cli.wording import print_aside


def opened_run(folder: Path) -> "dwellsim.Run":
    run = dwellsim.open_run(folder)
    if caveat := run.caveat():
        print_aside(f"{folder}: {caveat}")
    return run


def opened_run_or_batch(folder: Path) -> "dwellsim.Run | dwellsim.Batch":
    from dwellsim.commands.results import open_results

    found = open_results(folder)
    if caveat := found.caveat():
        advice = (
            "" if isinstance(found, dwellsim.Run) else " Its command, given again, tries the rest."
        )
        print_aside(f"{folder}: {caveat}{advice}")
    return found
