"""A worker's end of the pipes to the server.

It reads its order and then requests, a line of JSON each. An answer is a line too: the request's
number, `ok` or `no`, and JSON. The order is number 0, and why the work broke off goes under -1.
"""

import json
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, NoReturn

from pydantic_core import to_json

from dwellsim.core.errors import DwellsimError, RunError
from dwellsim.core.options import spelling
from dwellsim.server.refusals import refusal_of
from dwellsim.server.spelling import for_studio

ORDER, BROKE_OFF = 0, -1


class WorkerChannel:
    def __init__(self) -> None:
        # Whatever a plug-in prints must not come between the answers.
        self.answers, self.lock = os.fdopen(os.dup(1), "w", encoding="utf-8"), threading.Lock()
        os.dup2(2, 1)

    def serve(self, work: Callable[[str], object]) -> NoReturn:
        """Does the `work` of the order, if one comes, and exits."""
        if line := sys.stdin.readline():
            with spelling(for_studio):
                work(line)
        sys.stderr.flush()
        os._exit(0)  # the thread that waits for requests would hold up an ordinary exit

    def obey(self, start: Callable[[str, Any], Future[Any]]) -> None:
        """From now on, answer each request with what `start(kind, body)` comes to."""
        threading.Thread(target=self._listen, args=(start,), daemon=True).start()

    def say(self, number: int, body: object) -> None:
        """An exception is a refusal."""
        verdict = "ok"
        if isinstance(body, BaseException):
            if not isinstance(body, DwellsimError):
                traceback.print_exception(body)
                body = RunError(repr(body))
            verdict, body = "no", refusal_of(body)
        text = to_json(body, inf_nan_mode="null").decode()
        with self.lock:
            print(number, verdict, text, file=self.answers, flush=True)

    def _listen(self, start: Callable[[str, Any], Future[Any]]) -> None:
        for line in sys.stdin:
            number, kind, body = json.loads(line)
            try:
                start(kind, body).add_done_callback(partial(self._end, number))
            except DwellsimError as error:
                self.say(number, error)
        os.kill(os.getpid(), signal.SIGTERM)  # the server is gone; this keeps what is done so far

    def _end(self, number: int, done: Future[Any]) -> None:
        self.say(number, done.exception() or done.result())
