"""Pauses a running simulation: at intervals, and when the process is asked to stop."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

#: Signals that ask a program to end, other than Ctrl-C. SIGBREAK is Ctrl-Break on Windows.
KILL_SIGNALS: tuple[signal.Signals, ...] = tuple(
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
)
STOP_SIGNALS = (signal.SIGINT, *KILL_SIGNALS)


class Interrupter:
    """A signal handler that raises KeyboardInterrupt, and calls `again` for any later signal."""

    def __init__(self, again: Callable[[int], object]) -> None:
        self.again = again
        #: The first signal that it got.
        self.signal: int | None = None
        #: The latest that `deferring_signals` took in its place.
        self.deferred: int | None = None

    def __call__(self, number: int, frame: object) -> None:
        if self.signal:
            self.again(number)
        self.signal = number
        raise KeyboardInterrupt


def is_unclaimed(number: int) -> bool:
    """Whether the signal has its default effect: the program neither ignores nor handles it."""
    handler = signal.getsignal(number)
    return isinstance(handler, Interrupter) or handler in (
        signal.SIG_DFL,
        signal.default_int_handler,
    )


def signal_main_thread(number: int) -> None:
    """Send a signal to this process from any thread. `os.kill` would run no handler on Windows."""
    if send := getattr(signal, "pthread_kill", None):
        send(threading.main_thread().ident, number)  # this also ends a sleep
    else:
        signal.raise_signal(number)


@contextmanager
def every(seconds: float, action: Callable[[], object]) -> Iterator[None]:
    """Call `action` at this interval, from a thread, until the block ends."""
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
def deferring_signals(
    pause: Callable[[], object], numbers: Iterable[int] = STOP_SIGNALS
) -> Iterator[list[signal.Signals]]:
    """On Ctrl-C or a request to end, call `pause` and add the signal to the yielded list.

    A second signal has its usual effect. Signals that the program handles or ignores itself are
    left alone.
    """
    caught: list[signal.Signals] = []
    noted: list[int] = []  # the caller may empty `caught`
    usual: dict[int, Any] = {}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def note(number: int, frame: object) -> None:
        if noted:
            restore()
            signal.raise_signal(number)
        noted.append(number)
        if isinstance(handler := usual[number], Interrupter):
            handler.deferred = number
        caught.append(signal.Signals(number))
        pause()

    if threading.current_thread() is threading.main_thread():
        for number in filter(is_unclaimed, numbers):
            usual[number] = signal.signal(number, note)
    try:
        yield caught
    finally:
        restore()
