"""Writes the user's files and folders, so that each appears whole or not at all.

Everything is first written as a hidden draft with a name of its own, and then moved into place.
A new file or folder never replaces one that is there, even if that appeared meanwhile.
"""

import errno
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from dwellsim.core.errors import InputError, RunError
from dwellsim.core.interrupts import KILL_SIGNALS
from dwellsim.core.options import Option
from dwellsim.core.system import when_not_in_use

#: What errors call the terminal or pipe that a command prints to.
STANDARD_OUTPUT = "standard output"
_ENDING = ".dwellsim-draft"
_TAKEN = "this exists already, and is never overwritten."
#: What `link` answers on a file system without hard links, such as FAT. Windows says EINVAL.
_NO_LINKS = (errno.EPERM, errno.EOPNOTSUPP, errno.ENOTSUP, errno.ENOSYS, errno.EMLINK, errno.EINVAL)
_unfinished: set[Path] = set()
if register_at_fork := getattr(os, "register_at_fork", None):
    register_at_fork(after_in_child=_unfinished.clear)  # a child must not remove our drafts


class FolderTaken(RunError):
    """The error for a new folder whose path is in use. Its argument is that path."""

    @property
    def marked(self) -> str:
        return f"{self.args[0]}: {_TAKEN} Choose another folder ({Option.OUT})."


@contextmanager
def new_file(path: Path, may_replace: Callable[[Path], bool] | None = None) -> Iterator[Path]:
    """Yields a draft to write, which then becomes `path`.

    `may_replace` is asked about a file that is there, at the start and again at the end.
    """
    if not (may_replace and os.path.lexists(path) and may_replace(path)):
        check_new_file(path)
    with _draft_for(path, path.parent) as draft:
        yield draft
        try:
            _move(draft, path)
        except FileExistsError:
            if not (may_replace and may_replace(path)):
                raise _file_taken(path) from None
            when_not_in_use(draft.replace, path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a draft to write, which then replaces `path`. Use it only for our own files."""
    with _draft_for(path, path.parent) as draft:
        yield draft
        when_not_in_use(draft.replace, path)


def write_new_files(folder: Path, files: Mapping[str, str | bytes]) -> list[Path]:
    """Add all of these files to a folder, which may hold others, or else add none of them."""
    paths = [folder / name for name in files]
    for path in paths:
        check_new_file(path)
    folder.mkdir(parents=True, exist_ok=True)
    with _draft_for(folder, folder) as draft:
        draft.mkdir()
        fill(draft, files)
        try:
            _move_all(draft, folder, [Path(name).parts[0] for name in files])
        except FileExistsError as error:
            raise _file_taken(Path(error.filename)) from None
    return paths


@contextmanager
def new_folder(folder: Path, hidden_files_allowed: bool = False) -> Iterator[Path]:
    """Yields a draft to fill, which then becomes `folder`. An empty one may exist already."""
    if not _is_free(folder, hidden_files_allowed):
        raise FolderTaken(folder)
    # A folder that is there may be the current one, or on another disk than its parent.
    existed = folder.is_dir()
    with _draft_for(folder, folder if existed else folder.parent) as draft:
        draft.mkdir(parents=True)
        yield draft
        try:
            if not existed and not os.path.lexists(folder):
                _move(draft, folder)
            elif _is_free(folder, hidden_files_allowed):
                # run.json goes last, since its readers assume that the rest is there.
                names = sorted(os.listdir(draft), key=lambda name: (name.endswith(".json"), name))
                _move_all(draft, folder, names)
            else:
                raise FolderTaken(folder)
        except FileExistsError:
            raise FolderTaken(folder) from None


def fill(draft: Path, files: Mapping[str, str | bytes], private: Collection[str] = ()) -> None:
    """Write files into a draft folder. Only their owner can read the `private` ones."""
    for name, content in files.items():
        path = draft / name
        with naming_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600 if name in private else 0o666, exist_ok=False)
            path.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Yields a private, temporary folder, by default among the system's temporary files."""
    with _removed_afterwards(parent or Path(tempfile.gettempdir()), "scratch") as folder:
        folder.mkdir(0o700)
        yield folder


def check_new_file(path: Path) -> None:
    """Raise an error now if `new_file` would refuse the path after long work."""
    if os.path.lexists(path):
        raise _file_taken(path)


def check_new_folder(folder: Path, hidden_files_allowed: bool = False) -> None:
    """Raise an error now if `new_folder` would refuse the path after long work."""
    if not _is_free(folder, hidden_files_allowed):
        raise FolderTaken(folder)
    above = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not above.is_dir() or not os.access(above, os.W_OK):
        raise RunError(f"{folder}: cannot write in {above}. Choose another folder ({Option.OUT}).")


@contextmanager
def naming_errors(file: Path | str) -> Iterator[None]:
    """Give this file name to an OSError that has none, such as that of a full disk."""
    try:
        yield
    except OSError as error:
        if error.errno and error.filename is None:
            error.filename = str(file)
        raise


def remove_drafts() -> None:
    """Remove all drafts and scratch folders of this process, because it is about to end."""
    for path in list(_unfinished):
        _remove(path)


def _is_free(folder: Path, hidden_files_allowed: bool) -> bool:
    if not folder.is_dir():
        return not os.path.lexists(folder)
    names = (name for name in os.listdir(folder) if not name.endswith(_ENDING))
    return all(hidden_files_allowed and name.startswith(".") for name in names)


def _file_taken(path: Path) -> InputError:
    return InputError.at(str(path), f"{_TAKEN} Remove it, or choose another name.")


@contextmanager
def _draft_for(target: Path, parent: Path) -> Iterator[Path]:
    """Yields a draft's path. Errors name the target, since the user never sees the draft."""
    with _removed_afterwards(parent, target.name) as draft:
        try:
            with naming_errors(draft):
                yield draft
        except OSError as error:
            if isinstance(error.filename, str) and Path(error.filename).is_relative_to(draft):
                named = target / Path(error.filename).relative_to(draft)
                raise OSError(error.errno, error.strerror, str(named)) from None
            raise


@contextmanager
def _removed_afterwards(parent: Path, hint: str = "") -> Iterator[Path]:
    path = parent / f".{hint[:40]}-{os.urandom(6).hex()}{_ENDING}"
    with _tidying_before_a_kill():
        try:
            _unfinished.add(path)
            yield path
        finally:
            _remove(path)
            _unfinished.discard(path)


@contextmanager
def _tidying_before_a_kill() -> Iterator[None]:
    """Remove the drafts if SIGTERM or SIGHUP ends the program inside this block."""

    def tidy(number: int, frame: object) -> None:
        remove_drafts()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in KILL_SIGNALS:
                if signal.getsignal(number) == signal.SIG_DFL:
                    stack.callback(signal.signal, number, signal.signal(number, tidy))
        yield


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def _move_all(draft: Path, folder: Path, names: list[str]) -> None:
    """Move the named entries into the folder. If one fails, remove those already moved."""
    with ExitStack() as undo:
        for name in dict.fromkeys(names):
            _move(draft / name, folder / name)
            undo.callback(_remove, folder / name)
        undo.pop_all()


def _move(source: Path, target: Path) -> None:
    """Raises FileExistsError where a plain rename would replace something."""
    try:
        if source.is_dir():
            when_not_in_use(source.rename, target)  # this fails on anything but an empty folder
        else:
            _link(source, target)
    except OSError:
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target)) from None
        raise


def _link(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError as error:
        if error.errno not in _NO_LINKS:
            raise
        target.touch(exist_ok=False)  # if two processes try this, only one succeeds
        when_not_in_use(source.replace, target)
