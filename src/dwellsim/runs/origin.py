"""Which scenario a run was made from."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from dwellsim.core.errors import RunError
from dwellsim.examples import SCENARIO_FILE, examples
from dwellsim.runs.folder import Run, open_run
from dwellsim.scenario import Scenario
from dwellsim.scenario.dicts import DICT_FILE
from dwellsim.scenario.finding import is_stored


class Origin(BaseModel, defer_build=True):
    """The scenario that a run came from: `origin` in run.json.

    If it has no `example` and no `file`, only the run's name says which scenario that was.
    """

    example: str | None = None
    #: From the folder that holds the run's, so that both can be moved together.
    file: str | None = None
    #: When the scenario was read, in seconds of the epoch. Its name may be another's by now.
    time: float


def origin_of(run: Run) -> Origin | None:
    """The run's origin; None for an imported log, or if run.json is damaged."""
    with suppress(LookupError, TypeError, ValueError):
        if "origin" in run.info:
            return Origin.model_validate(run.info["origin"])
        if "logs" not in run.info:
            return Origin(time=datetime.fromisoformat(run.info["made"]).timestamp())
    return None


def origin_entry(scenario: Scenario, out: str | Path | None) -> dict[str, object]:
    """The `origin` of a new run in `out`, or else in runs/. A repeat keeps the first run's."""
    file, origin = scenario.source.file.resolve(), None
    parent = Path("runs").resolve() if out is None else Path(out).resolve().parent
    if not is_stored(file):
        origin = Origin(example=_example_at(file), time=time.time())
        origin.file = None if origin.example or scenario.file == DICT_FILE else str(file)
    else:
        with suppress(RunError):
            origin = origin_of(open_run(file.parent))
    if origin and origin.file:
        source = file.parent.parent / origin.file
        with suppress(ValueError):  # on another drive, it keeps its whole path
            source = Path(os.path.relpath(source, parent))
        origin.file = source.as_posix()
    return {"origin": origin and origin.model_dump(exclude_none=True)}


def comes_from(run: Run, file: Path, name: Callable[[], str], since: float) -> bool:
    """Whether the run is of the scenario in `file`, and was made after the time `since`.

    `name` gives that scenario's name. It is called only if the run's origin names no file.
    """
    origin, file = origin_of(run), file.resolve()
    if origin is None or origin.time < since:
        return False
    if origin.file:
        return Path(os.path.normpath(run.path.parent.resolve() / origin.file)) == file
    return origin.example == _example_at(file) if origin.example else run.name == name()


def _example_at(file: Path) -> str | None:
    folder = examples().get(file.parent.name)
    return folder.name if folder and (folder / SCENARIO_FILE).resolve() == file else None
