"""Reads and writes the files of one scenario, and never over a change that was not seen."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from fastapi import HTTPException

from dwellsim.core import limits
from dwellsim.core.errors import InputError, quoted
from dwellsim.core.system import WINDOWS, is_device_name
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.core.textfiles.drafts import new_file, replacing
from dwellsim.examples import SCENARIO_FILE
from dwellsim.server.history import History, Source

TEXTS = (".yaml", ".yml", ".ail")
PICTURES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".webp": "image/webp"}
_DATA = (".csv", ".geojson", ".json", ".epw")
_LEGAL = re.compile(r'[^./\\:*?"<>|][^/\\:*?"<>|]{0,100}')


class WorkspaceFiles:
    """The files of one scenario.

    A `loose` scenario shares its folder with others, and owns only scripts, weather and pictures.
    With a `history`, each version of a text file that is shown, saved or replaced is recorded.
    """

    def __init__(self, main: Path, loose: bool, history: History | None = None) -> None:
        self.main, self.loose, self.history = main, loose, history
        self.suffixes = (".ail", ".epw", *PICTURES) if loose else (*TEXTS, *PICTURES, *_DATA)

    def names(self) -> list[str]:
        """The names of the files that exist, the scenario first."""
        beside = sorted(file.name for file in self.main.parent.glob("*") if file != self.main)
        below = [] if self.loose else sorted(self.main.parent.glob("*/*.ail"))
        beside += [f"{file.parent.name}/{file.name}" for file in below]
        own = [name for name in (self.main.name, *beside) if self._is_own(name)]
        return [name for name in own if (self.main.parent / name).is_file()]

    def scripts(self) -> list[Path]:
        """Its scripts. A loose scenario has none, since they may belong to another."""
        names = [] if self.loose else self.names()
        return [self.main.parent / name for name in names if name.lower().endswith(".ail")]

    def contents(self) -> dict[str, bytes]:
        """The bytes of every file that a copy needs, including those it names in subfolders."""
        found, folder = {name: self.read(name) for name in self.names()}, self.main.parent.resolve()
        with suppress(InputError):
            for name in texts_in(Document(read_text(self.main), self.main.name).data):
                path = folder / name.replace("\\", "/")
                there = name.lower().endswith((".ail", ".txt", *_DATA)) and os.path.isfile(path)
                if there and path.resolve().is_relative_to(folder):
                    found[path.resolve().relative_to(folder).as_posix()] = read_limited(path)
        return found

    def read(self, name: str) -> bytes:
        if not (path := self._path(name)).is_file():
            raise HTTPException(404, f"There is no file {quoted(name)} beside this scenario.")
        return read_limited(path)

    def show(self, name: str) -> bytes:
        """Read it for an editor, which may then show it as saved."""
        content = self.read(name)
        with suppress(HTTPException, OSError):  # a workspace that is read-only can still be read
            self._record(name, content, "disk")
        return content

    def write(self, name: str, content: bytes, seen: str | None) -> None:
        """`seen` is the version that the writer last read, or None for a new file."""
        path = self._path(name).resolve()
        there = self.read(name) if path.exists() else None
        if there != _limited(content):
            if there is None:
                path.parent.mkdir(parents=True, exist_ok=True)
            else:
                self._check_replaceable(name, there, seen)
            with new_file(path) if there is None else replacing(path) as draft:
                draft.write_bytes(content)
                if there is not None:
                    shutil.copymode(path, draft)
        self._record(name, content, "studio")

    def delete(self, name: str, seen: str | None) -> None:
        if name == self.main.name or not name.lower().endswith(".ail"):
            raise HTTPException(403, "Of a scenario's files, only a script can be deleted.")
        if self._path(name).exists():
            self._check_replaceable(name, self.read(name), seen)
            self._path(name).unlink()

    def _check_replaceable(self, name: str, there: bytes, seen: str | None) -> None:
        """Record the version that will be replaced, and refuse unless the writer has seen it."""
        self._record(name, there, "disk")
        if version_of(there) != seen or self.read(name) != there:
            how = "has changed on disk since it was read" if seen else "exists already"
            raise HTTPException(409, f"{quoted(name)} {how}, and was not overwritten.")

    def _record(self, name: str, content: bytes, source: Source) -> None:
        if self.history and name.lower().endswith(TEXTS):
            self.history.add(name, content, source)

    def _path(self, name: str) -> Path:
        if not self._is_own(name):
            raise HTTPException(
                403,
                f"A file lies beside its scenario, and ends in one of {', '.join(self.suffixes)}. "
                f"{quoted(name)} does not.",
            )
        return self.main.parent / name

    def _is_own(self, path: str) -> bool:
        below, slash, name = path.rpartition("/")
        folder = self.main.parent.resolve() / below
        if slash:  # a script may lie one folder down, unless that is a run's or a scenario's
            plain = _LEGAL.fullmatch(below) and below.isprintable() and name.endswith(".ail")
            if self.loose or not plain or os.path.lexists(folder / SCENARIO_FILE):
                return False
        if WINDOWS and (is_device_name(name) or is_device_name(below)):
            return False
        suits = name.lower().endswith(self.suffixes) and name.isprintable()
        if name != self.main.name and not (suits and _LEGAL.fullmatch(name)):
            return False
        target = Path(os.path.realpath(folder / name))
        return name == self.main.name or target.parent == folder


def version_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def texts_in(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from texts_in(each)


def read_limited(path: Path) -> bytes:
    with path.open("rb") as file:
        return _limited(file.read(limits.FILE_BYTES + 1))


def _limited(content: bytes) -> bytes:
    if len(content) > limits.FILE_BYTES:
        size = limits.FILE_BYTES // 1_000_000
        raise HTTPException(413, f"This file is larger than the limit of {size} MB.")
    return content
