"""The program that runs in a `Worker`'s process. Its arguments are a name and seconds of grace.

It reads (number, kind, call) from its standard input, and writes (number, failed, outcome) to its
standard output. The call and the outcome are pickled apart, so that one which cannot be read fails
alone.
"""

import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from enum import IntEnum
from functools import partial
from queue import SimpleQueue
from typing import IO, Any, NoReturn

from dwellsim.core.compile_progress import on_compile
from dwellsim.core.errors import DwellsimError
from dwellsim.core.interrupts import signal_main_thread

#: The number of a message that answers no request, but says how compiling is going.
COMPILE_PROGRESS = -1


class RequestKind(IntEnum):
    """What a worker is sent. See `Worker.submit`, `Worker.ask` and `Worker.interrupt`."""

    JOB = 0
    QUESTION = 1
    INTERRUPT = 2


def read_messages(pipe: IO[bytes]) -> Iterator[tuple[int, int, bytes]]:
    """Until the process at the other end has gone, which may be in the middle of a message."""
    with suppress(Exception):
        while True:
            yield pickle.load(pipe)


class _WorkerLoop:
    """Jobs run in the main thread, where signals are handled. Another thread reads the requests."""

    def __init__(self, grace_s: float) -> None:
        self.grace_s, self.lock = grace_s, threading.Lock()
        self.set_up = threading.Event()
        #: None stands for the end.
        self.jobs: SimpleQueue[tuple[int, bytes] | None] = SimpleQueue()
        # The pipes move to other numbers, so that a job that prints or reads cannot disturb them.
        self.requests, self.answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def run(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        with on_compile(partial(self._answer, COMPILE_PROGRESS, False)):
            while job := self.jobs.get():
                self._do(*job)
                self.set_up.set()

    def _do(self, number: int, call: bytes) -> None:
        try:
            self._answer(number, False, pickle.loads(call)())
        except Exception as error:
            self._answer_error(number, error)

    def _listen(self) -> None:
        for number, kind, call in read_messages(self.requests):
            if kind == RequestKind.JOB:
                self.jobs.put((number, call))
            elif kind == RequestKind.INTERRUPT:
                signal_main_thread(signal.SIGTERM)
            else:
                self.set_up.wait()  # or two threads would import the same modules at once
                try:
                    pickle.loads(call)().add_done_callback(partial(self._answer_question, number))
                except Exception as error:
                    self._answer_error(number, error)
        if self.grace_s:  # the parent has gone
            self.jobs.put(None)
            signal_main_thread(signal.SIGTERM)
            time.sleep(self.grace_s)
        os._exit(0)

    def _answer_question(self, number: int, done: Future[Any]) -> None:
        try:
            self._answer(number, False, done.result())
        except Exception as error:
            self._answer_error(number, error)
        except BaseException as error:  # such as KeyboardInterrupt, which would stop the parent
            self._answer_error(number, RuntimeError(repr(error)))

    def _answer_error(self, number: int, error: Exception) -> None:
        """An error that cannot be pickled goes as its text. A traceback goes as a note."""
        sent = error
        try:
            pickle.loads(pickle.dumps(error))
        except Exception:
            sent = (
                DwellsimError(error.marked)
                if isinstance(error, DwellsimError)
                else RuntimeError(repr(error))
            )
        if not isinstance(error, DwellsimError):
            sent.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
        self._answer(number, True, sent)

    def _answer(self, number: int, failed: bool, outcome: object) -> None:
        message = pickle.dumps((number, failed, pickle.dumps(outcome)))
        _flush_output()  # the parent may kill this process as soon as it has the answer
        with self.lock, suppress(OSError):  # if the parent has gone, `_listen` ends the process
            self.answers.write(message)
            self.answers.flush()


def _flush_output() -> None:
    with suppress(OSError, ValueError):
        sys.stdout.flush()
        sys.stderr.flush()


def _main() -> NoReturn:
    """Python's own way out would wait for any thread that a job has left running."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # the parent may have been ignoring it
    code = 1
    try:
        _WorkerLoop(float(sys.argv[2])).run()
        code = 0
    except SystemExit as end:
        code = end.code if isinstance(end.code, int) else 1
    finally:
        _flush_output()
        os._exit(code)


if __name__ == "__main__":
    _main()
