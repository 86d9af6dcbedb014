"""Lists the files of a city's data in folders and zip archives. Nothing is unpacked to disk."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from dwellsim.core import limits
from dwellsim.core.errors import InputError
from dwellsim.core.textfiles.text import NOT_UTF8, opened

_DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, OSError)
_DEEPEST = 8  # folders and archives inside one another


class FeedFile(NamedTuple):
    """A file on disk or in an archive. `path` is for messages."""

    path: str
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return Path(self.path).name.casefold()

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        try:
            with io.TextIOWrapper(self.open(), "utf-8-sig") as stream:
                yield stream
        except UnicodeDecodeError:
            raise InputError.at(self.path, NOT_UTF8) from None
        except _DAMAGED as error:
            raise InputError.at(self.path, f"this cannot be read: {error}.") from None


class FeedFolder(NamedTuple):
    """A folder on disk or in an archive."""

    path: str
    files: list[FeedFile]
    #: Lists each folder and archive in it.
    inner: list[Callable[[], "FeedFolder"]]


def on_disk(path: Path) -> FeedFile:
    with opened(path):
        return FeedFile(str(path), path.stat().st_size, partial(io.FileIO, path))


def is_container(path: Path) -> bool:
    return path.is_dir() or path.suffix.casefold() == ".zip"


def levels_in(path: Path, archives: ExitStack) -> Iterator[list[FeedFolder]]:
    """The folder or archive itself, then those in it, and so on down. `archives` closes them."""
    lister = _Lister(str(path), archives)
    level = [lister.directory(path) if path.is_dir() else lister.archive(on_disk(path))]
    for _ in range(_DEEPEST):
        yield level
        level = [listing() for folder in level for listing in folder.inner]


def check_size(path: str, size: int, count: int) -> None:
    if size > limits.ARCHIVE_BYTES or count > limits.ARCHIVE_FILES:
        limit = f"{limits.ARCHIVE_BYTES // 1_000_000:,} MB in {limits.ARCHIVE_FILES:,} files"
        raise InputError.at(path, f"this holds more than the limit of {limit}. Take a part of it.")


def _is_hidden(name: str) -> bool:
    """Such as the ._stops.txt that macOS puts beside stops.txt."""
    return name.startswith(".") or name == "__MACOSX"


class _Lister:
    """Lists folders, and counts all that it has seen against the limits."""

    def __init__(self, top: str, archives: ExitStack) -> None:
        self.top, self.archives = top, archives
        self.size = self.count = 0

    def directory(self, path: Path) -> FeedFolder:
        folder = FeedFolder(str(path), [], [])
        try:
            entries = sorted(entry for entry in path.iterdir() if not _is_hidden(entry.name))
        except OSError as error:
            raise InputError.at(str(path), f"cannot read this folder: {error.strerror}.") from None
        self._count(0, len(entries))
        for entry in entries:
            if entry.is_dir():
                folder.inner.append(partial(self.directory, entry))
            elif entry.is_file():
                file = FeedFile(str(entry), entry.stat().st_size, partial(io.FileIO, entry))
                self._put(file, folder)
        return folder

    def archive(self, file: FeedFile) -> FeedFolder:
        check_size(self.top, file.size, 1)
        try:
            stream = self.archives.enter_context(file.open())
            archive = self.archives.enter_context(zipfile.ZipFile(stream))
        except (*_DAMAGED, ValueError):
            raise InputError.at(file.path, "this is not a zip archive, or is cut short.") from None
        # zipfile never gives more than a member declares.
        self._count(sum(each.file_size for each in archive.infolist()), len(archive.infolist()))
        folders = {file.path: FeedFolder(file.path, [], [])}
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            parts = PurePosixPath(member.filename.replace("\\", "/")).parts
            parts = tuple(part for part in parts if part not in ("/", ".."))
            if member.is_dir() or not 0 < len(parts) <= _DEEPEST or any(map(_is_hidden, parts)):
                continue
            folder = folders[file.path]
            for part in parts[:-1]:
                if (path := f"{folder.path}/{part}") not in folders:
                    folders[path] = FeedFolder(path, [], [])
                    folder.inner.append(partial(folders.__getitem__, path))
                folder = folders[path]
            path = f"{folder.path}/{parts[-1]}"
            self._put(FeedFile(path, member.file_size, partial(archive.open, member)), folder)
        return folders[file.path]

    def _put(self, file: FeedFile, folder: FeedFolder) -> None:
        if file.name.endswith(".zip"):
            folder.inner.append(partial(self.archive, file))
        else:
            folder.files.append(file)

    def _count(self, size: int, count: int) -> None:
        self.size, self.count = self.size + size, self.count + count
        check_size(self.top, self.size, self.count)
