"""Keeps at hand what the last few runs are shown from, until their files change."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from dwellsim.examples import SCENARIO_FILE
from dwellsim.runs import open_run
from dwellsim.runs.folder import INFO_FILE
from dwellsim.scenario import Scenario
from dwellsim.scenario.loading import load_draft
from dwellsim.textfiles import read_text
from dwellsim.views import curves
from dwellsim.views.playback import Playback

Kept = TypeVar("Kept")
_RUNS_KEPT = 6


def _kept_until_replaced(file: str) -> Callable[[Callable[..., Kept]], Callable[..., Kept]]:
    """For a function of a run's folder, and of the server's plug-ins."""

    def keep(make: Callable[..., Kept]) -> Callable[..., Kept]:
        cached = lru_cache(_RUNS_KEPT)(lambda stamp, *arguments: make(*arguments))

        def fetch(folder: Path, *plugins: Path) -> Kept:
            about = (folder / file).stat() if (folder / file).exists() else None
            return cached(about and (about.st_ino, about.st_mtime_ns), folder, *plugins)

        return fetch

    return keep


@_kept_until_replaced(SCENARIO_FILE)
def scenario(folder: Path, *plugins: Path) -> Scenario | None:
    """Without the parts that need a plug-in which the server lacks. A log may have none."""
    file = folder / SCENARIO_FILE
    return load_draft(file, read_text(file), plugins=plugins)[0] if file.exists() else None


@_kept_until_replaced(INFO_FILE)
def playback(folder: Path, *plugins: Path) -> Playback:
    own = scenario(folder, *plugins)
    opened = Playback(open_run(folder), own.fleet if own else None)
    opened.prepare()
    return opened


@_kept_until_replaced(INFO_FILE)
def measures(folder: Path) -> dict[str, curves.Measure]:
    return curves.measures(open_run(folder))
