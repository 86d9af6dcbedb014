"""Checks that all studies share, and the making of a study's folder."""

from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path

from dwellsim.core.specs import parse_duration
from dwellsim.core.textfiles.drafts import check_new_folder
from dwellsim.core.textfiles.names import safe_name
from dwellsim.runs.writing import create_folder
from dwellsim.scenario import Scenario
from dwellsim.simulators.outside.model import Outside


def microseconds_of(duration: str | timedelta | None) -> int | None:
    return None if duration is None else parse_duration(duration)


def outside_simulators(scenario: Scenario) -> list[str]:
    return [name for name, each in scenario.spec.simulators.items() if isinstance(each, Outside)]


def check_vacant(out: str | Path | None) -> None:
    """Check that the folder is new, or holds only hidden files such as the studio's."""
    if out is not None:
        check_new_folder(Path(out), hidden_files_allowed=True)


def study_folder(
    out: str | Path | None, name: str, ending: str, files: Mapping[str, str | bytes]
) -> Path:
    """Make `out`, or else the first free runs/NAME-ENDING-N, holding `files`."""
    check_vacant(out)
    folder = None if out is None else Path(out)
    return create_folder(folder, f"{safe_name(name)}-{ending}", files, hidden_files_allowed=True)
