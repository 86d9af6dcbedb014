"""Keeps compiled loops on disk in Numba's cache, and makes that cache safe to rely on.

Numba chooses the folder: NUMBA_CACHE_DIR, or else beside the source, or else the user's cache
folder. It names the files after the function, so a fingerprint in that name picks the right ones.
"""

import inspect
import logging
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from dwellsim.compiled.fingerprint import code_fingerprint, signature_fingerprint
from dwellsim.core.compile_progress import COMPILING, report_compiling
from dwellsim.core.garbage import collector_paused
from dwellsim.core.locks import file_lock

_LOADING_S = 1  # a process that holds a loop's lock for longer is compiling
_STUCK_S = 60
_MOST_FILES = 64  # of one loop, which has two for each signature
_one_thread = threading.RLock()


def cached_on_disk(dispatcher: Any) -> Any:
    """Like `cache=True`, but safe against stale code, damaged files and a full disk."""
    # Numba calls this method for each combination of argument types that is new to the process.
    dispatcher.compile = partial(_load_or_compile, dispatcher, dispatcher.compile)
    return dispatcher


def _load_or_compile(dispatcher: Any, compile: Callable[[Any], Any], signature: Any) -> Any:
    with _compiling(dispatcher.py_func.__module__) as progress:
        try:
            files = _CacheFiles(dispatcher, signature)
        except RuntimeError:  # Numba has found no folder that it can write to
            _warn_of_no_cache()
            return compile(signature)
        with files.locked(progress.note_waiting):
            try:
                compile(signature)
            except numba.NumbaError:
                raise
            except Exception:  # a file is damaged, or could not be written
                files.remove_present()
                with suppress(OSError):
                    compile(signature)
            if progress.functions:
                files.remove_old()
        return compile(signature)  # it is in memory now, even if saving it failed


class _CacheFiles:
    """Points a loop's cache at the files for its present code and for one signature."""

    def __init__(self, dispatcher: Any, signature: Any) -> None:
        function = dispatcher.py_func
        name = function.__qualname__
        self.loop = re.sub("[<>]", "", f"{name}-{sys.implementation.cache_tag}")
        self.code = code_fingerprint(function)
        self.version = self.code + signature_fingerprint(signature)
        function.__qualname__ = f"{self.loop}-{self.version}"
        try:
            dispatcher.enable_caching()
        finally:
            function.__qualname__ = name
        self.folder = Path(dispatcher.stats.cache_path)
        self.prefix = f"{Path(inspect.getfile(function)).stem}.{self.loop}"

    @contextmanager
    def locked(self, on_wait: Callable[[], object]) -> Iterator[None]:
        """One process compiles a loop. Others that need it wait, and then load it."""
        path = self.folder / f"{self.prefix}.lock"
        with ExitStack() as stack:
            with suppress(OSError):
                is_saved = any(self.version in file.name for file in self._all())
                if not is_saved and not stack.enter_context(file_lock(path, _LOADING_S)):
                    on_wait()
                    stack.enter_context(file_lock(path, _STUCK_S))
            yield

    def remove_present(self) -> None:
        with suppress(OSError):
            for file in self._all():
                if self.version in file.name:
                    file.unlink()

    def remove_old(self) -> None:
        """Delete the files of earlier code, and the oldest if there are too many signatures."""
        with suppress(OSError):
            newest_first = sorted(self._all(), key=lambda file: -file.stat().st_mtime)
            for rank, file in enumerate(newest_first):
                if self.code not in file.name or rank >= _MOST_FILES:
                    file.unlink()

    def _all(self) -> list[Path]:
        names = os.listdir(self.folder)
        return [self.folder / name for name in names if name.startswith(f"{self.prefix}-")]


class _CompileProgress(event.Listener):  # type: ignore[misc]
    """Reports each function that Numba starts to compile for one loop."""

    def __init__(self, module: str) -> None:
        self.subject = module.removeprefix("dwellsim.")
        self.functions, self.shown = 0, False

    def on_start(self, _: object) -> None:
        self.functions += 1
        self._show(f"Compiling {self.subject} (first use only): function {self.functions}")

    def on_end(self, _: object) -> None:
        pass

    def note_waiting(self) -> None:
        self._show(f"Compiling {self.subject} (first use only), in another process")

    def _show(self, text: str) -> None:
        self.shown = True
        report_compiling(text)


@contextmanager
def _compiling(module: str) -> Iterator[_CompileProgress]:
    progress = _CompileProgress(module)
    # The compiler makes millions of objects, which are slow for the collector to look through.
    with _one_thread, event.install_listener("numba:compile", progress), collector_paused():
        try:
            COMPILING.set()
            yield progress
        finally:
            COMPILING.clear()
            if progress.shown:
                report_compiling("")


@cache
def _warn_of_no_cache() -> None:
    logging.getLogger("dwellsim.compiled").warning(
        "The compiled loops cannot be saved, so every run compiles them again. To keep them, set "
        "NUMBA_CACHE_DIR to a folder that you can write to."
    )
