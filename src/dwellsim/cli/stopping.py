"""Ends a command promptly and quietly on Ctrl-C, SIGTERM or SIGHUP, whatever it is doing.

A signal raises KeyboardInterrupt, so that the command can tidy up. But libraries turn that into
other errors, swallow it, or stay in compiled code that never looks for signals. So the signal is
noted as well, and a thread ends a command that takes too long over it.
"""

import atexit
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NoReturn

from dwellsim.core.compile_progress import COMPILING
from dwellsim.core.interrupts import STOP_SIGNALS, Interrupter, is_unclaimed, signal_main_thread
from dwellsim.core.textfiles.drafts import remove_drafts

#: The time that a command has to tidy up by itself.
_GRACE_S = 1.0
_SHOW_CURSOR = b"\x1b[?25h"


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """The exit code is 128 plus the signal. A signal that is ignored, as by nohup, stays so."""
    interrupter, usual_hook = Interrupter(again=_exit_now), sys.unraisablehook

    def on_swallowed_error(error: Any) -> None:
        if interrupter.signal:
            _exit_now(interrupter.signal)
        usual_hook(error)

    # Ctrl-C while Python runs other packages' exit handlers would print a traceback.
    atexit.register(signal.signal, signal.SIGINT, signal.SIG_IGN)
    with ExitStack() as stack:
        stack.callback(setattr, sys, "unraisablehook", usual_hook)
        sys.unraisablehook = on_swallowed_error
        stack.enter_context(_watching(interrupter))
        try:
            for number in filter(is_unclaimed, STOP_SIGNALS):
                stack.callback(signal.signal, number, signal.signal(number, interrupter))
            yield
        except BaseException as error:
            code = error.code if isinstance(error, SystemExit) else 1
            if interrupter.signal and code:  # `serve` takes Ctrl-C for its proper end
                _exit_now(interrupter.signal)
            if interrupter.deferred and code == 128 + signal.SIGINT:  # a study knows only Ctrl-C
                sys.exit(128 + interrupter.deferred)
            raise


@contextmanager
def _watching(interrupter: Interrupter) -> Iterator[None]:
    """Python writes each signal's number to a socket at once, even if it cannot run a handler."""
    (reader, writer), done = socket.socketpair(), threading.Event()  # Windows takes no pipe

    def watch() -> None:
        with reader:
            while written := reader.recv(1):
                if (number := written[0]) not in STOP_SIGNALS:
                    continue
                deferred = signal.getsignal(number) is not interrupter  # as while a run goes on
                if done.wait(_GRACE_S):
                    return
                if interrupter.signal or not deferred:
                    _exit_now(number)
                if COMPILING.is_set():  # the run would not pause for many seconds
                    signal_main_thread(number)

    writer.setblocking(False)
    usual = signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(usual)
        done.set()
        writer.close()


def _exit_now(number: int) -> NoReturn:
    """Python's own way out could wait for ever: for a thread, or for room in a pipe."""
    remove_drafts()
    with suppress(OSError):
        if os.isatty(2):
            os.write(2, _SHOW_CURSOR)  # a progress bar hides it
    os._exit(128 + number)
