"""Finds the text of a scenario's scripts: inline, in an AIL file, or in Linac's JSON wrapping."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from dwellsim.core.errors import InputError, KeyPath, SourceLocation
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.core.textfiles.json_text import is_json
from dwellsim.core.textfiles.names import safe_name
from dwellsim.core.textfiles.script_source import ScriptSource
from dwellsim.people.spec import PersonSpec
from dwellsim.world.files import SavedScenario, ScenarioFiles, find_beside


def read_script(path: Path, read: Callable[[Path], str] = read_text) -> ScriptSource:
    text, file = read(path), str(path)
    if not text.strip():
        raise InputError.at(file, "this script is empty.")
    if not is_json(text, file):
        return ScriptSource(text, file)
    document = Document(text, file)
    script = document.data.get("input") if isinstance(document.data, dict) else None
    if not isinstance(script, str):
        raise InputError.at(
            SourceLocation(file, 1), 'a script in JSON has the form {"input": "agent(…){…}"}.'
        )
    line = text.count("\n", 0, max(text.find('"input"'), 0)) + 1
    return ScriptSource(script, file, line, embedded=True)


class Scripts(NamedTuple):
    """A scenario's scripts: the one for everyone, and people's own by name."""

    shared: ScriptSource | None
    own: Mapping[str, ScriptSource]

    def files(self) -> set[str]:
        """The files that they were read from."""
        return {source.file for source in (self.shared, *self.own.values()) if source}


def find_scripts(
    shared_name: str | None, people: Mapping[str, PersonSpec], files: ScenarioFiles
) -> Scripts:
    if files.scripts.replacement is not None:
        try:
            return Scripts(read_script(files.scripts.replacement, files.text_of), {})
        except InputError as error:
            files.problems.absorb(error)
            return Scripts(None, {})
    finder = _ScriptFinder(files)
    shared = finder.find(shared_name, ("script",)) if shared_name else None
    if shared_name and shared is None:
        return Scripts(None, {})  # without its macros, the other scripts would seem full of faults
    own = {
        name: source
        for name, person in people.items()
        if person.script and (source := finder.find(person.script, ("people", name, "script")))
    }
    return Scripts(shared, own)


def save_scripts(scripts: Scripts, saved: SavedScenario) -> None:
    """Give each script a file of its own. People who share a script share its file."""
    names: dict[ScriptSource, str] = {}

    def store(entry: dict[str, Any], source: ScriptSource | None, name: str) -> None:
        entry.pop("script", None)
        if source is not None:
            entry["script"] = names.setdefault(source, f"{name}.ail")
            saved.files[names[source]] = source.text

    store(saved.data, scripts.shared, saved.stem)
    for number, (name, person) in enumerate(saved.data.get("people", {}).items(), 1):
        store(person, scripts.own.get(name), f"{saved.stem}-{number}-{safe_name(name)}")


class _ScriptFinder:
    """Reads the scripts that a scenario names, each once, and only from the scenario's folder."""

    def __init__(self, files: ScenarioFiles) -> None:
        self.in_hand, self.text_of = files.scripts.sources, files.text_of
        self.document, self.folder, self.problems = files.document, files.folder, files.problems
        self._read: dict[Path, ScriptSource] = {}

    def find(self, given: str, path: KeyPath) -> ScriptSource | None:
        if given in self.in_hand:
            return self.in_hand[given]
        if any(mark in given for mark in ";{\n") or given.endswith(")"):
            place = self.problems.locate(path)
            if self.document.is_literal_block(path):
                return ScriptSource(given, place.file, (place.line or 0) + 1)
            if "//" in given and self.document.is_folded(path):
                message = "YAML joins these lines, so a // comment would swallow the rest."
                self.problems.add(path, f'{message} Start the script with "|", as in script: |')
                return None
            return ScriptSource(given, place.file, place.line, embedded=True)
        file = find_beside(self.folder, given, path, self.problems)
        if file is None:
            return None
        if file not in self._read:
            try:
                self._read[file] = read_script(file, self.text_of)
            except InputError as error:
                self.problems.absorb(error)
        return self._read.get(file)
