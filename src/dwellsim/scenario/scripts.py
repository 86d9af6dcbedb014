"""Finds the text of a scenario's scripts: inline, in an AIL file, or in Linac's JSON wrapping."""

from collections.abc import Mapping
from pathlib import Path

from dwellsim.core.errors import InputError, KeyPath, Problems, SourceLocation
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.json_text import is_json
from dwellsim.people.syntax import ScriptSource
from dwellsim.scenario.document import Document
from dwellsim.scenario.named_files import find_beside


def read_script(path: Path) -> ScriptSource:
    text, file = read_text(path), str(path)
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


class ScriptFinder:
    """Reads the scripts that a scenario names, each once, and only from the scenario's folder."""

    def __init__(
        self,
        document: Document,
        folder: Path,
        in_hand: Mapping[str, ScriptSource],
        problems: Problems,
    ) -> None:
        self.in_hand = in_hand
        self.document, self.folder, self.problems = document, folder, problems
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
                self._read[file] = read_script(file)
            except InputError as error:
                self.problems.absorb(error)
        return self._read.get(file)
