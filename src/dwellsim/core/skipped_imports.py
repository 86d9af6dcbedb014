"""Keeps Numba from importing packages that it only probes, which is a sixth of a run's start.

It imports SciPy to check its version, and `scipy.linalg` to learn whether its version of
`numpy.correlate` can use BLAS. Without it, that function uses a plain loop. Functions that need
BLAS, such as `numpy.dot`, still import it when they are compiled.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

#: A command adds "cffi". A user's own program might hand cffi's functions to Numba later.
SKIPPED = {"scipy", "scipy.linalg"}


class _ModuleHider:
    """An import hook that makes those modules seem absent, to the thread that created it."""

    def __init__(self) -> None:
        self.thread = threading.current_thread()

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in SKIPPED and threading.current_thread() is self.thread:
            raise ImportError(name)


@contextmanager
def skipping_imports() -> Iterator[None]:
    """A module that has been imported already is not hidden."""
    sys.meta_path.insert(0, hider := _ModuleHider())
    try:
        yield
    finally:
        sys.meta_path.remove(hider)
