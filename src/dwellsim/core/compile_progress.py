"""Tells the user that loops are being compiled. It does not import Numba, so anything may listen.

With no listener, the progress is one line on standard error, if that is a terminal or a notebook.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event

#: Takes a line of text for the user, or "" when the compiling is over.
CompileListener = Callable[[str], object]

#: Set while this process loads or compiles a loop. A run cannot pause during that.
COMPILING = Event()
_WIDTH = 79
_listeners: list[CompileListener] = []


@contextmanager
def on_compile(listener: CompileListener) -> Iterator[None]:
    """Send the progress of this process and its workers to `listener`, and print none."""
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


def report_compiling(text: str) -> None:
    for listener in list(_listeners) or [_print]:
        listener(text)


def _print(text: str) -> None:
    """Each line overwrites the last, and the empty one at the end leaves nothing behind."""
    with suppress(AttributeError, OSError, ValueError):  # standard error is missing or closed
        if sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel"):
            print(f"\r{text:{_WIDTH}.{_WIDTH}}\r", end="", file=sys.stderr, flush=True)
