"""Worker processes, for everything that dwellsim does outside the caller's process.

A worker is a fresh Python, started with `subprocess`, whose results are `concurrent.futures`
futures. The executors of `multiprocessing` and loky do not fit: their workers outlive a parent
that is killed, print a traceback on Ctrl-C, and cannot be started inside a Dask worker.
"""

import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, ParamSpec, Self, TypeVar

from dwellsim.core.compile_progress import report_compiling
from dwellsim.core.errors import RunError
from dwellsim.core.system import OWN_PROCESS_GROUP
from dwellsim.engine.worker_process import COMPILE_PROGRESS, RequestKind, read_messages

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

#: A pool ends the workers that it has not needed for this long, when it next lends one.
_IDLE_S = 300


class WorkerDied(RunError):
    """A worker's process ended before it gave a result. It takes the process's exit code."""

    @property
    def how(self) -> str:
        """Such as "with exit code 3", to follow "it ended"."""
        code = self.args[0]
        if code >= 0:
            return f"with exit code {code}"
        name = {each.value: each.name for each in signal.Signals}.get(-code, f"signal {-code}")
        return f"by {name}" + (", as happens when memory runs out" if code == -9 else "")

    @property
    def marked(self) -> str:
        return f"A worker process ended {self.how}."


class Worker:
    """A child process that calls the functions that it is sent. Any thread may use it.

    A function must be importable by name, and its arguments and result must pickle. The caller's
    main script is not imported, so it needs no guard. Ctrl-C does not reach a worker, and it ends
    when its parent does, however that ends. What it prints goes to the parent's stderr.

    `name` shows in the list of processes. `setup` is its first job, and `ready` that job's future.
    If the parent dies, a job is interrupted and has `grace_s` to finish.
    """

    def __init__(
        self,
        name: str,
        setup: Callable[[], object] = os.getpid,
        *,
        folder: Path | None = None,
        environment: Mapping[str, str] | None = None,
        grace_s: float = 0,
    ) -> None:
        search_path = os.pathsep.join(os.path.abspath(each) for each in sys.path)
        self._process = subprocess.Popen(
            # -P keeps a file in the current folder from being imported in place of a module.
            [sys.executable, "-P", "-m", "dwellsim.engine.worker_process", name, str(grace_s)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env={**os.environ, "PYTHONPATH": search_path, **(environment or {})},
            **OWN_PROCESS_GROUP,
        )
        self._lock, self._numbers = threading.Lock(), itertools.count()
        self._pending: dict[int, Future[Any]] = {}
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._exit_code: int | None = None
        #: What the process is compiling, as a line for the user, or "".
        self.compiling = ""
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, daemon=True).start()
        self.ready = self.submit(setup)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.kill()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def busy(self) -> bool:
        """Whether it still owes a result."""
        return bool(self._pending)

    def submit(
        self, job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        """Call `job` in the worker's main thread, after the jobs that were submitted before it.

        The future gets the job's result, the job's exception, or `WorkerDied`.
        """
        return self._send(RequestKind.JOB, partial(job, *args, **kwargs))

    def ask(
        self,
        question: Callable[Arguments, Future[Result]],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Future[Result]:
        """Call `question` at once, beside the job that is running. It must not block.

        The outcome of the future that it returns there becomes that of the future here.
        """
        return self._send(RequestKind.QUESTION, partial(question, *args, **kwargs))

    def interrupt(self) -> None:
        """Raise SIGTERM in the worker, on any system. It ends, unless its job handles that."""
        self._send(RequestKind.INTERRUPT, None)

    def kill(self) -> None:
        """End the process now, and wait until it has gone."""
        self._process.kill()
        self._process.wait()

    def _send(self, kind: RequestKind, call: Callable[[], object] | None) -> Future[Any]:
        number, future = next(self._numbers), Future[Any]()
        message = pickle.dumps((number, kind.value, pickle.dumps(call)))
        future.set_running_or_notify_cancel()  # only `kill` can stop it now
        with self._lock:
            if self._exit_code is not None:
                future.set_exception(WorkerDied(self._exit_code))
            elif call:
                self._pending[number] = future
        self._outbox.put(message)
        return future

    def _write(self) -> None:
        """In a thread, since a full pipe would block the caller."""
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            while message := self._outbox.get():
                pipe.write(message)
                pipe.flush()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            for number, failed, content in read_messages(pipe):
                if number == COMPILE_PROGRESS:
                    self._note_compiling(pickle.loads(content))
                    continue
                future = self._pending.pop(number)
                try:
                    outcome = pickle.loads(content)
                except Exception as error:
                    failed, outcome = True, error
                (future.set_exception if failed else future.set_result)(outcome)
        self.kill()
        self._note_compiling("")
        self._outbox.put(None)
        with self._lock:
            self._exit_code, unanswered, self._pending = self._process.wait(), self._pending, {}
        for future in unanswered.values():
            future.set_exception(WorkerDied(self._exit_code))

    def _note_compiling(self, text: str) -> None:
        if text != self.compiling:
            self.compiling = text
            report_compiling(text)


class WorkerPool:
    """Workers of one kind, which `start` makes when needed. They are kept for further jobs."""

    def __init__(self, start: Callable[[], Worker]) -> None:
        self._start, self._lock, self._closed = start, threading.Lock(), False
        self._all: set[Worker] = set()
        #: With the time since when. The last is lent first.
        self._idle: dict[Worker, float] = {}

    def keep_one_ready(self) -> None:
        """Start a worker unless one is idle, so that the next job need not wait for imports."""
        with self._lock:
            if not self._idle:
                self._idle[self._add()] = time.monotonic()

    def take(self) -> Worker:
        """An idle worker or a new one, which is the caller's to kill. RunError once closed."""
        with self._lock:
            self._all = {worker for worker in self._all if worker.alive}
            self._idle = {each: since for each, since in self._idle.items() if each in self._all}
            taken = self._idle.popitem()[0] if self._idle else self._add()
            for worker, since in list(self._idle.items()):
                if time.monotonic() - since > _IDLE_S:
                    worker.kill()
        return taken

    @contextmanager
    def borrow(self) -> Iterator[Worker]:
        """A worker for the while. If it is still busy afterwards, it is killed and not kept."""
        worker = self.take()
        try:
            yield worker
        finally:
            if worker.busy or worker.ready.exception():
                worker.kill()
            else:
                with self._lock:
                    self._idle[worker] = time.monotonic()

    def close(self) -> None:
        """Kill all its workers, also those that are lent or taken."""
        with self._lock:
            self._closed = True
            for worker in self._all:
                worker.kill()

    def _add(self) -> Worker:
        if self._closed:
            raise RunError("The worker processes have been stopped.")
        self._all.add(worker := self._start())
        return worker
