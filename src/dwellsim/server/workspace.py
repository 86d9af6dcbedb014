"""The folder that the server keeps to: finds the scenarios and runs in it by their ids."""

import itertools
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from fastapi import HTTPException

from dwellsim.errors import unknown
from dwellsim.examples import SCENARIO_FILE, examples
from dwellsim.runs.folder import INFO_FILE
from dwellsim.scenario.saving import safe_name
from dwellsim.study.findings import FINDINGS_FILE

#: An id is a name in the workspace, or in its runs/ or studies/; or one of these and a name.
EXAMPLE, PROPOSED, BESIDE_RUNS, AMONG_RUNS = "example:", "study:", "top:", "runs:"
RUNS, STUDIES, TRASH = "runs", "studies", ".trash"
ASKED_FILE = ".asked.json"
_A_SCENARIOS_KEY = re.compile(rb'^\W*"?(plan|fleet|nodes|radios)"?\s*:', re.MULTILINE)


class Workspace:
    """An id is only ever looked up among what is there, and never joined to a path."""

    def __init__(self, root: Path) -> None:
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()
        #: Once a loose file has been known as a scenario, it stays one while it is rewritten.
        self._loose: set[Path] = set()

    def scenarios(self) -> dict[str, Path]:
        """The file of each: the user's own, and then the examples."""
        found = {}
        for entry in self._entries(self.root):
            if self.holds(entry / SCENARIO_FILE) and not os.path.exists(entry / INFO_FILE):
                found[entry.name] = entry / SCENARIO_FILE
            elif entry.suffix.lower() in (".yaml", ".yml") and self._is_scenario(entry):
                found[entry.name] = entry
        return found | {EXAMPLE + name: each / SCENARIO_FILE for name, each in examples().items()}

    def runs(self) -> dict[str, Path]:
        return {
            prefix + entry.name: entry
            for prefix, folder in (("", self.root / RUNS), (BESIDE_RUNS, self.root))
            for entry in self._entries(folder)
            if self.holds(entry / INFO_FILE)
        }

    def studies(self) -> dict[str, Path]:
        homes = {"": self.root / STUDIES, AMONG_RUNS: self.root / RUNS, BESIDE_RUNS: self.root}
        return {
            prefix + entry.name: entry
            for prefix, folder in homes.items()
            for entry in self._entries(folder)
            if self.holds(entry / FINDINGS_FILE) or self.holds(entry / ASKED_FILE)
        }

    def scenario(self, id: str) -> Path:
        if id.startswith(PROPOSED):
            return self.study(id.removeprefix(PROPOSED)) / SCENARIO_FILE
        return _one("scenario", id, self.scenarios())

    def run(self, id: str) -> Path:
        return self._sealed(_one("run", id, self.runs()))

    def study(self, id: str) -> Path:
        return self._sealed(_one("study", id, self.studies()))

    def new_study(self, name: str) -> Path:
        (folder := _free(self.root / STUDIES, safe_name(name))).mkdir(parents=True)
        return folder

    def _sealed(self, folder: Path) -> Path:
        for parent, folders, files in os.walk(folder):
            for path in (os.path.join(parent, name) for name in folders + files):
                if os.path.islink(path) and not Path(path).resolve().is_relative_to(self.root):
                    raise HTTPException(403, "This holds a link that leads out of the workspace.")
        return folder

    def holds(self, file: Path) -> bool:
        """Whether it is a file, and no link leads out of the workspace on the way to it."""
        return os.path.isfile(file) and file.resolve().is_relative_to(self.root)

    def free_folder(self, name: str) -> Path:
        """NAME, or NAME-2 if that is taken, and so on."""
        safe = safe_name(name)
        return _free(self.root, f"my-{safe}" if safe.lower() in (RUNS, STUDIES) else safe)

    def free_run(self, name: str) -> Path:
        return _free(self.root / RUNS, safe_name(name))

    def discard(self, entry: Path) -> None:
        """Into the trash folder, from which the user can take it back."""
        (self.root / TRASH).mkdir(exist_ok=True)
        entry.rename(_free(self.root / TRASH, entry.name))

    def _entries(self, folder: Path) -> Iterator[Path]:
        with suppress(OSError):
            entries = sorted(folder.iterdir())
            yield from (e for e in entries if e.name.isprintable() and not e.name.startswith("."))

    def _is_scenario(self, file: Path) -> bool:
        with suppress(OSError):
            if self.holds(file):
                with file.open("rb") as start:
                    self._loose |= {file} if _A_SCENARIOS_KEY.search(start.read(100_000)) else set()
                return file in self._loose
        return False


def _one(what: str, id: str, known: Mapping[str, Path]) -> Path:
    if id not in known:
        raise HTTPException(404, f"Here, {unknown(what, id, known)}")
    return known[id]


def _free(folder: Path, name: str) -> Path:
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(folder / each for each in names if not os.path.lexists(folder / each))
