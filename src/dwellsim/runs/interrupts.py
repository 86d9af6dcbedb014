"""Pauses a running simulation: at intervals, and when the process is asked to stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_STOP_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


@contextmanager
def every(seconds: float, action: Callable[[], object]) -> Iterator[None]:
    done = threading.Event()

    def tick() -> None:
        while not done.wait(seconds):
            action()

    threading.Thread(target=tick, daemon=True).start()
    try:
        yield
    finally:
        done.set()


@contextmanager
def deferring_signals(pause: Callable[[], object]) -> Iterator[list[signal.Signals]]:
    """Note Ctrl-C and polite kills in the list, and pause. A second one acts as usual.

    Signals that the program handles or ignores itself are left alone.
    """
    caught: list[signal.Signals] = []
    usual: dict[int, Any] = {}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def note(number: int, frame: object) -> None:
        caught.append(signal.Signals(number))
        restore()
        pause()

    if threading.current_thread() is threading.main_thread():
        for number in _STOP_SIGNALS:
            if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                usual[number] = signal.signal(number, note)
    try:
        yield caught
    finally:
        restore()
