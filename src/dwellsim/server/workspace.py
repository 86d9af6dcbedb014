"""The folder that the server keeps to: finds the scenarios and runs in it by their ids."""

import itertools
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from fastapi import HTTPException

from dwellsim.core.errors import quoted, unknown
from dwellsim.core.result_files import BATCH_FILE, CORPUS_FILE
from dwellsim.core.system import when_not_in_use
from dwellsim.core.textfiles.names import safe_name
from dwellsim.examples import SCENARIO_FILE, examples
from dwellsim.export.pages import REPORT_FILE
from dwellsim.importers.file_kinds import SCENARIO_KEYS
from dwellsim.runs.folder import INFO_FILE
from dwellsim.runs.used_names import TRASH, USED_NAMES, is_unused
from dwellsim.server.name_register import NameRegister
from dwellsim.study.batch.run_set import run_folder
from dwellsim.study.copies import COPIES_FILE
from dwellsim.study.findings import FINDINGS_FILE, PLACEMENT_FILES

#: An id is a name in the workspace, or in its runs/ or studies/; or one of these and a name.
#: That of a run in a batch or a corpus is study:ID:NUMBER.
EXAMPLE, PROPOSED, BESIDE_RUNS, AMONG_RUNS = "example:", "study:", "top:", "runs:"
RUNS, STUDIES = "runs", "studies"
HISTORY, _HISTORY_SUFFIX = ".history", ".sqlite"
ASKED_FILE = ".asked.json"
_A_SCENARIOS_KEY = re.compile(rb'^\W*"?(%s)"?\s*:' % "|".join(SCENARIO_KEYS).encode(), re.MULTILINE)
_RUN_IN_BATCH = re.compile(rf"{PROPOSED}(.+):([0-9]{{1,9}})")


class Workspace:
    """The folder that holds the user's scenarios, runs and studies.

    An id is always looked up among the entries that exist, and never joined to a path.
    """

    def __init__(self, root: Path) -> None:
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()
        self.register = NameRegister(self.root)
        #: Once a loose file has been known as a scenario, it stays one while it is rewritten.
        self._loose: set[Path] = set()

    def scenarios(self) -> dict[str, Path]:
        """The file of each: the user's own, and then the examples."""
        found = {}
        for entry in self._entries(self.root):
            if self._is_scenario_folder(entry):
                found[entry.name] = entry / SCENARIO_FILE
            elif entry.suffix.lower() in (".yaml", ".yml") and self._is_scenario(entry):
                found[entry.name] = entry
        self.register.note(self.root / name for name in found)
        return found | {EXAMPLE + name: each / SCENARIO_FILE for name, each in examples().items()}

    def runs(self) -> dict[str, Path]:
        found = {
            prefix + entry.name: entry
            for prefix, folder in (("", self.root / RUNS), (BESIDE_RUNS, self.root))
            for entry in self._entries(folder)
            if self.holds(entry / INFO_FILE)
        }
        self.register.note(found.values())
        return found

    def studies(self) -> dict[str, Path]:
        homes = {"": self.root / STUDIES, AMONG_RUNS: self.root / RUNS, BESIDE_RUNS: self.root}
        found = {
            prefix + entry.name: entry
            for prefix, folder in homes.items()
            for entry in self._entries(folder)
            if self._is_study(entry)
        }
        self.register.note(found.values())
        return found

    def scenario(self, id: str) -> Path:
        if id.startswith(PROPOSED):
            return self.study(id.removeprefix(PROPOSED)) / SCENARIO_FILE
        return self._one("scenario", id, self.scenarios(), "")

    def history(self, id: str) -> Path:
        """Where the versions of a known scenario's files are kept."""
        path = self.root / HISTORY / f"{id}{_HISTORY_SUFFIX}"
        if not path.resolve().is_relative_to(self.root):
            raise HTTPException(403, f"{HISTORY} holds a link that leads out of the workspace.")
        return path

    def deleted_scenario(self, id: str) -> Path | None:
        """Where its file was, if that is gone and its history is still there."""
        if f"{id}{_HISTORY_SUFFIX}" not in (e.name for e in self._entries(self.root / HISTORY)):
            return None
        entry = self.root / id
        loose = entry.suffix.lower() in (".yaml", ".yml") and not entry.is_dir()
        file = entry if loose else entry / SCENARIO_FILE
        taken = os.path.lexists(file) or os.path.lexists(entry / INFO_FILE)
        return file if not taken and file.resolve().is_relative_to(self.root) else None

    def run(self, id: str) -> Path:
        if in_batch := _RUN_IN_BATCH.fullmatch(id):
            folder = run_folder(self.unread_study(in_batch[1]), int(in_batch[2]))
            found = {id: folder} if self.holds(folder / INFO_FILE) else {}
            return self._sealed(self._one("run", id, found, RUNS))
        return self._sealed(self._one("run", id, self.runs(), RUNS))

    def study(self, id: str) -> Path:
        return self._sealed(self.unread_study(id))

    def unread_study(self, id: str) -> Path:
        """Its folder, without the search for links inside it, which is slow in a large one."""
        return self._one("study", id, self.studies(), STUDIES)

    def new_study(self, name: str) -> Path:
        (folder := self._unused(self.root / STUDIES, safe_name(name))).mkdir(parents=True)
        return folder

    def _one(self, what: str, id: str, known: Mapping[str, Path], home: str) -> Path:
        """`home` is the folder of the workspace in which those of its kind are made."""
        if id in known:
            return known[id]
        if id in (each.name for each in self._entries(self.root / USED_NAMES / home)):
            advice = f"What is deleted in the studio goes to the workspace's {TRASH} folder."
            raise HTTPException(404, f"There is no {what} named {quoted(id)} any more. {advice}")
        raise HTTPException(404, f"Here, {unknown(what, id, known)}")

    def _sealed(self, folder: Path) -> Path:
        if not all(link.resolve().is_relative_to(self.root) for link in _links_in(folder)):
            raise HTTPException(403, "This holds a link that leads out of the workspace.")
        return folder

    def holds(self, file: Path) -> bool:
        """Whether it is a file, and no link leads out of the workspace on the way to it."""
        return os.path.isfile(file) and file.resolve().is_relative_to(self.root)

    def free_folder(self, name: str) -> Path:
        """NAME, or NAME-2 if that is or was taken, and so on."""
        safe = safe_name(name)
        return self._unused(self.root, f"my-{safe}" if safe.lower() in (RUNS, STUDIES) else safe)

    def free_run(self, name: str) -> Path:
        return self._unused(self.root / RUNS, safe_name(name))

    def scenario_since(self, id: str, file: Path) -> float:
        """From when on this id has stood for this scenario, in seconds of the epoch."""
        own = not id.startswith((EXAMPLE, PROPOSED))
        return self.register.since(self.root / id, file) if own else 0

    def discard_run(self, id: str) -> None:
        if _RUN_IN_BATCH.fullmatch(id):
            raise HTTPException(403, "This run is part of a batch, and goes only with that.")
        self._discard(self.run(id))

    def discard_scenario(self, id: str) -> None:
        """If its folder is a placement's too, the report stays."""
        file, entry = self.scenario(id), self.root / id
        self.register.note_discarded(entry, file)
        shared = self._is_study(entry)
        self._discard(entry, set(os.listdir(entry)) - PLACEMENT_FILES if shared else None)

    def discard_study(self, id: str) -> None:
        """If its folder is one of the user's scenarios too, the scenario stays."""
        folder = self.study(id)
        shared = self._is_scenario_folder(folder)
        self._discard(folder, set(os.listdir(folder)) & PLACEMENT_FILES if shared else None)

    def _discard(self, entry: Path, only: set[str] | None = None) -> None:
        """Into the trash folder, from which the user can take it back."""
        (trash := self.root / TRASH).mkdir(exist_ok=True)
        target = next(each for each in _numbered(trash, entry.name) if not os.path.lexists(each))
        if only is None:
            when_not_in_use(entry.rename, target)
            return
        target.mkdir()
        for name in only:
            when_not_in_use((entry / name).rename, target / name)

    def _unused(self, folder: Path, name: str) -> Path:
        return next(each for each in _numbered(folder, name) if is_unused(each, self.root))

    def _is_scenario_folder(self, entry: Path) -> bool:
        placed = entry.parent == self.root and entry.name not in (RUNS, STUDIES)
        is_run = os.path.exists(entry / INFO_FILE)
        return placed and not is_run and self.holds(entry / SCENARIO_FILE)

    def _is_study(self, entry: Path) -> bool:
        if entry in (self.root / RUNS, self.root / STUDIES) or os.path.exists(entry / INFO_FILE):
            return False
        if self._is_scenario_folder(entry):  # a copy of a placement may have its findings alone
            return self.holds(entry / FINDINGS_FILE) and self.holds(entry / REPORT_FILE)
        marks = FINDINGS_FILE, ASKED_FILE, BATCH_FILE, CORPUS_FILE, COPIES_FILE
        return any(self.holds(entry / name) for name in marks)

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


def _numbered(folder: Path, name: str) -> Iterator[Path]:
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return (folder / each for each in names)


def _links_in(folder: Path | str) -> Iterator[Path]:
    """At any depth. It asks nothing about single files, since a corpus has tens of thousands."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_symlink():
                yield Path(entry.path)
            elif entry.is_dir():
                yield from _links_in(entry.path)
