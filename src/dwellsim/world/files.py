"""Reads the files that a scenario names, which must be in the scenario's own folder."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from dwellsim.core.errors import InputError, KeyPath, Problems, nearest, quoted
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.core.textfiles.script_source import ScriptSource

if TYPE_CHECKING:
    from dwellsim.world.recordings import Recording, Series


def find_beside(folder: Path, given: str, path: KeyPath, problems: Problems) -> Path | None:
    file = folder / given.replace("\\", "/")
    try:
        inside, there = file.resolve().is_relative_to(folder.resolve()), file.is_file()
    except (OSError, ValueError, RuntimeError):  # too long, a NUL, or a loop of links
        inside, there = True, False
    if not inside:
        problems.add(path, f"{quoted(given)} is outside the scenario's folder. Copy it in.")
    elif not there:
        close = nearest(given, (other.name for other in folder.glob("*.*")))
        advice = f" Did you mean {quoted(close)}?" if close else ""
        problems.add(path, f"there is no file {quoted(given)} beside the scenario.{advice}")
    return file if inside and there else None


class SavedScenario(NamedTuple):
    """A scenario that is being stored: its own file as plain data, and the files beside it."""

    data: dict[str, Any]
    #: The text of each, by name.
    files: dict[str, str]
    #: What the names of those files begin with.
    stem: str


class GivenScripts(NamedTuple):
    """The scripts that the caller of `load` supplies."""

    #: A file that takes the place of all the scenario's scripts.
    replacement: Path | None = None
    #: Scripts that were read earlier, by the name that the scenario gives them.
    sources: Mapping[str, ScriptSource] = {}
    #: The files that an earlier load has read, by their full paths. They are not read again.
    texts: Mapping[Path, str] = {}


class ScenarioFiles:
    """The reader of the files that a scenario names. A run folder gets a copy of each."""

    def __init__(
        self,
        document: Document,
        folder: Path,
        scripts: GivenScripts,
        calendar: Calendar,
        problems: Problems,
    ) -> None:
        self.document, self.folder, self.scripts = document, folder, scripts
        self.calendar, self.problems = calendar, problems
        #: By the name that the scenario gives.
        self.texts: dict[str, str] = {}
        #: The file that is named at each place in the scenario.
        self.references: dict[KeyPath, str] = {}
        #: All that has been read, scripts too, by full path.
        self.read_so_far = dict(scripts.texts)
        self._files: dict[str, Recording] = {}
        self._series: dict[tuple[str, str | None, bool], Series | None] = {}

    def text_of(self, file: Path) -> str:
        if (path := file.absolute()) not in self.read_so_far:
            self.read_so_far[path] = read_text(file)
        return self.read_so_far[path]

    def text(self, given: str, path: KeyPath) -> tuple[str, str] | None:
        """The text and full name of the file that is named at `path`; or None, and a problem."""
        self.references[path] = given
        file = find_beside(self.folder, given, path, self.problems)
        if file and given not in self.texts:
            self.texts[given] = self.text_of(file)
        return (self.texts[given], str(file)) if file else None

    def read(
        self, given: str, column: str | None, path: KeyPath, played: bool = True
    ) -> Series | None:
        """The times and values in a table. Unless it is `played`, they may be of any date."""
        from dwellsim.world.recordings import Recording

        self.references[path] = given
        if (key := (given, column, played)) not in self._series:
            self._series[key] = None
            try:
                if given not in self._files and (found := self.text(given, path)):
                    self._files[given] = Recording(*found, self.calendar)
                if given in self._files:
                    self._series[key] = self._files[given].series(column, played)
            except InputError as error:
                self.problems.absorb(error)
        return self._series[key]
