"""The handle by which other threads play, pause, step, edit and stop a run."""

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from dwellsim.core.errors import InputError, RunError
from dwellsim.engine.links import Watcher
from dwellsim.engine.pacing import paced_clock
from dwellsim.runs.folder import Run
from dwellsim.scenario.edits import Edit, checked_edit

T = TypeVar("T")


class SteeringRequest(NamedTuple):
    """A function to call on the simulation's thread, and the future for its result."""

    function: Callable[[], Any]
    future: Future[Any]
    #: Whether a failure ends the run. An InputError never does.
    failure_is_fatal: bool = False

    def carry_out(self) -> None:
        if self.future.set_running_or_notify_cancel():
            try:
                self.future.set_result(self.function())
            except BaseException as error:
                self.future.set_exception(error)
                if not isinstance(error, InputError if self.failure_is_fatal else Exception):
                    raise


class SteeringState(NamedTuple):
    """A snapshot of what a Steering asks of its run."""

    paused: bool
    speed: float | None
    #: The time at which the current step ends.
    goal: int | None
    stop: bool
    #: The number of requests that are waiting.
    requests: int


class Steering:
    """A remote control for one run. Pass it to `run`, and call it from any thread.

    No method waits for the run. `paused` and `speed` are what was last asked for, and `paused` is
    false during a step. `now` is the simulated time in microseconds, updated a few times a second.
    """

    def __init__(
        self, speed: float | None = None, paused: bool = False, watcher: Watcher | None = None
    ) -> None:
        paced_clock(speed)
        self.speed, self.paused, self.watcher = speed, paused, watcher
        self.now = 0
        self.folder: Path | None = None
        #: The run as of its last flush, with the intervals that were going on then.
        self.so_far: Run | None = None
        #: Set at each change, to wake a paused run. `interrupt` pauses a busy one to see it.
        self.changed = threading.Event()
        self.interrupt: Callable[[], object] = lambda: None
        self.editor: Callable[[Edit], int] | None = None
        self._lock = threading.Lock()
        self._requests: list[SteeringRequest] = []
        self._steps: list[Future[int]] = []
        self._added_steps = 0
        self._goal: int | None = None
        self._stop = self._used = self._over = False

    def play(self) -> None:
        with self._changing():
            self.paused, self._added_steps, self._goal = False, 0, None

    def pause(self) -> None:
        with self._changing():
            self.paused, self._added_steps, self._goal = True, 0, None

    def step(self, duration_us: int) -> Future[int]:
        """Simulate exactly `duration_us` more at full speed, and then pause. Steps add up.

        The future gives the time at which the step was done or cut short.
        """
        if duration_us < 1:
            raise InputError.at("step", "a step lasts a microsecond or more.")
        future: Future[int] = Future()
        future.set_running_or_notify_cancel()
        with self._changing():
            if self._over:
                return _fail_as_ended(future)
            self.paused, self._added_steps = False, self._added_steps + duration_us
            self._steps.append(future)
        return future

    def set_speed(self, speed: float | None) -> None:
        """Simulated seconds for each real one; None is as fast as possible."""
        paced_clock(speed)
        with self._changing():
            self.speed = speed

    def stop(self) -> None:
        """End the run now, as a complete one."""
        with self._changing():
            self._stop = True

    def call(self, function: Callable[[], T]) -> Future[T]:
        """Call `function` on the simulation's thread, once the watcher has all rows so far."""
        return self._submit(function, failure_is_fatal=False)

    def edit(self, edit: Edit | Mapping[str, Any]) -> Future[int]:
        """Change the run from now on. The future gives that time, or raises InputError."""

        def apply() -> int:
            assert self.editor is not None
            return self.editor(checked_edit(edit))

        return self._submit(apply, failure_is_fatal=True)

    def _submit(self, function: Callable[[], T], failure_is_fatal: bool) -> Future[T]:
        future: Future[T] = Future()
        with self._changing():
            if self._over:
                return _fail_as_ended(future)
            self._requests.append(SteeringRequest(function, future, failure_is_fatal))
        return future

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock:
            yield
            self.changed.set()
        self.interrupt()

    # The rest is for the run's own thread.

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Held for the whole run. At its end, every future that is still open is resolved."""
        with self._lock:
            if self._used:
                raise RunError("This Steering has had its run. Make a new one.")
            self._used = True
        try:
            yield
        except BaseException:
            self._close(failed=True)
            raise
        self._close(failed=False)

    def wanted(self, now: int) -> SteeringState:
        """What is asked of the run, which has come to `now`."""
        with self._lock:
            self.changed.clear()
            self.now = now
            if self._added_steps:
                self._goal, self._added_steps = (self._goal or now) + self._added_steps, 0
            if self._goal is not None and self._goal <= now:
                self.paused, self._goal = True, None
            return SteeringState(
                self.paused, self.speed, self._goal, self._stop, len(self._requests)
            )

    def keep(self, so_far: Run) -> None:
        """Called with the run as of each flush."""
        self.so_far = so_far

    def next_request(self) -> SteeringRequest:
        with self._lock:
            return self._requests.pop(0)

    def resolve_steps(self) -> None:
        """Resolve the futures of all steps, unless one is still under way."""
        with self._lock:
            if self._goal is not None or self._added_steps:
                return
            steps, self._steps = self._steps, []
        for step in steps:
            step.set_result(self.now)

    def _close(self, failed: bool) -> None:
        with self._lock:
            self._over, self.interrupt, self.editor = True, lambda: None, None
            jobs, steps, self._requests, self._steps = self._requests, self._steps, [], []
        for job in jobs:
            if job.future.set_running_or_notify_cancel():
                _fail_as_ended(job.future)
        for step in steps:
            if failed:
                _fail_as_ended(step)
            else:
                step.set_result(self.now)


def _fail_as_ended(future: Future[T]) -> Future[T]:
    future.set_exception(RunError("The run has ended."))
    return future
