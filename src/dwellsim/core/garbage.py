"""Pauses Python's garbage collector, which is slow while many lasting objects are being made."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:  # if it was off, the pause of another thread may have ended since
            gc.enable()
