"""Keeps at hand what the last few runs are shown from, until their files change."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from dwellsim.core.textfiles import read_text
from dwellsim.examples import SCENARIO_FILE
from dwellsim.runs import Run
from dwellsim.runs.folder import INFO_FILE
from dwellsim.scenario import Scenario
from dwellsim.scenario.loading import load_draft
from dwellsim.server.views import curves, incidents
from dwellsim.server.views.playback import Playback

_RUNS_KEPT = 6


def scenario(folder: Path, *plugins: Path) -> Scenario | None:
    """Without the parts that need a plug-in which the server lacks. A log may have none."""
    file = folder / SCENARIO_FILE
    return _scenario(file, _stamp(file), plugins) if file.exists() else None


def playback(run: Run, *plugins: Path) -> Playback:
    return _playback(_FolderVersion.of(run), plugins)


def measures(run: Run) -> dict[str, curves.ChartMeasure]:
    return _measures(_FolderVersion.of(run))


def landmarks(run: Run) -> incidents.Landmarks:
    return _landmarks(_FolderVersion.of(run))


@dataclass(frozen=True)
class _FolderVersion:
    """A run as a key of a cache. Two are equal if they hold the same rows."""

    key: Hashable
    run: Run = field(compare=False)

    @classmethod
    def of(cls, run: Run) -> "_FolderVersion":
        rows = tuple(run.summary.get("rows", {}).values())
        return cls((run.path, _stamp(run.path / INFO_FILE), run.info["end"], rows), run)


def _stamp(file: Path) -> Hashable:
    about = file.stat()
    return about.st_ino, about.st_mtime_ns


@lru_cache(_RUNS_KEPT)
def _scenario(file: Path, stamp: Hashable, plugins: tuple[Path, ...]) -> Scenario:
    return load_draft(file, read_text(file), plugins=plugins)[0]


@lru_cache(_RUNS_KEPT)
def _playback(version: _FolderVersion, plugins: tuple[Path, ...]) -> Playback:
    own = scenario(version.run.path, *plugins)
    opened = Playback(version.run, own.fleet if own else None)
    opened.prepare()
    return opened


@lru_cache(_RUNS_KEPT)
def _measures(version: _FolderVersion) -> dict[str, curves.ChartMeasure]:
    return curves.measures(version.run)


@lru_cache(_RUNS_KEPT)
def _landmarks(version: _FolderVersion) -> incidents.Landmarks:
    return incidents.landmarks(version.run)
