"""Saves a tenth of a second of every run's start, where SciPy is installed.

Before Numba loads its first loop, it imports `scipy.linalg`, only to learn whether its version of
`numpy.correlate` can use BLAS. Without it, that function uses a plain loop. Functions that need
BLAS, such as `numpy.dot`, still import it when they are compiled.
"""

import importlib
import sys
import threading
from contextlib import suppress
from functools import cache


class _LinalgHider:
    """An import hook that makes `scipy.linalg` seem absent, to the thread that created it."""

    def __init__(self) -> None:
        self.thread = threading.current_thread()

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "scipy.linalg" and threading.current_thread() is self.thread:
            raise ImportError(name)


@cache
def import_numba_quickly() -> None:
    sys.meta_path.insert(0, hider := _LinalgHider())
    try:
        with suppress(ImportError):  # a release of Numba that has no such module loses only time
            importlib.import_module("numba.np.arraymath")
    finally:
        sys.meta_path.remove(hider)
