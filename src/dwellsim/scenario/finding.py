"""Finds the file that SCENARIO stands for."""

import os
from pathlib import Path

from dwellsim.core import limits
from dwellsim.core.errors import InputError, nearest, quoted
from dwellsim.examples import SCENARIO_FILE, examples
from dwellsim.scenario.dicts import DICT_FILE


def is_stored(file: Path) -> bool:
    """Whether it is the scenario that a run folder keeps."""
    return file.name == SCENARIO_FILE and os.path.exists(file.with_name("run.json"))


def title_of(file: Path, name: str | None) -> str:
    """What a scenario and its runs are called: its `name`, or else its folder's or file's."""
    title = name or (file.resolve().parent.name if file.name == SCENARIO_FILE else file.stem)
    title = "" if title == DICT_FILE else title
    return "".join(filter(str.isprintable, title))[: limits.NAME_LENGTH] or "scenario"


def find_scenario(given: str | Path) -> Path:
    """A file; else the scenario in a folder, a run folder too; else a bundled example."""
    if not isinstance(given, str | os.PathLike):
        message = f"give a file, a folder or an example's name here, not a {type(given).__name__}."
        raise InputError.at("scenario", message)
    path, bundled = Path(given), examples()
    if os.path.exists(path) and not path.is_dir():
        return path
    # A run that was saved under an example's name does not hide it; ./NAME is that folder.
    hides = isinstance(given, str) and given in bundled and os.path.exists(path / "run.json")
    if os.path.exists(path / SCENARIO_FILE) and not hides:
        return path / SCENARIO_FILE
    if str(given) in bundled:
        return bundled[str(given)] / SCENARIO_FILE
    if os.path.isdir(path):
        raise InputError.at(
            str(given), f"this folder has no {SCENARIO_FILE}. Name the file itself."
        )
    beside = [str(other) for other in path.parent.glob("*.*")] if os.path.isdir(path.parent) else []
    close = nearest(str(given), [*beside, *bundled])
    advice = (
        f"Did you mean {quoted(close)}?" if close else f"The examples are {', '.join(bundled)}."
    )
    raise InputError.at(str(given), f"there is no such file or example. {advice}")
