"""Opens the folder that a command was given, and warns if it is incomplete."""

from pathlib import Path
from typing import TYPE_CHECKING

import dwellsim
from dwellsim.cli.wording import print_aside

if TYPE_CHECKING:
    from dwellsim.study.opening import Results


def opened_run(folder: Path) -> "dwellsim.Run":
    run = dwellsim.open_run(folder)
    if caveat := run.caveat():
        print_aside(f"{folder}: {caveat}")
    return run


def opened_results(folder: Path) -> "Results":
    from dwellsim.study.opening import open_results

    found = open_results(folder)
    if caveat := found.caveat():
        can_resume = not isinstance(found, dwellsim.Run) and not isinstance(found, dwellsim.Copies)
        advice = " The command that made it resumes it." if can_resume else ""
        print_aside(f"{folder}: {caveat}{advice}")
    return found
