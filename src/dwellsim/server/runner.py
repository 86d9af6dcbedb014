"""Starts each run and study in a worker process of its own, and notes how it ended."""

import asyncio
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import TypeVar

from fastapi import HTTPException

from dwellsim.core import limits
from dwellsim.core.errors import DwellsimError, RunError
from dwellsim.engine.workers import Worker, WorkerDied, WorkerPool
from dwellsim.runs.writing import note_stop
from dwellsim.server import run_worker, study_worker
from dwellsim.server.allowed_hosts import AllowedHosts
from dwellsim.server.orders import RunOrder
from dwellsim.server.refusals import refusal_of
from dwellsim.server.study_requests import StudyOrder
from dwellsim.server.workspace import RUNS, Workspace

Answer = TypeVar("Answer")
#: How long a run has to save its rows when the server stops.
_GRACE_S = 10


class WorkerTask:
    """A run or a study that is going on. Its worker ends with it."""

    def __init__(self, worker: Worker, job: Callable[[], object]) -> None:
        self.worker, self.cancelled = worker, False
        self.job = worker.submit(job)
        self.job.add_done_callback(lambda _: worker.kill())
        #: Its result is why the work broke off, or None.
        self.over = asyncio.ensure_future(self._outcome())

    def cancel(self) -> None:
        self.cancelled = True
        self.worker.interrupt()

    async def ask(self, question: Callable[..., Future[Answer]], *arguments: object) -> Answer:
        """Raises WorkerDied if the work has ended, and HTTPException if it refuses."""
        try:
            return await asyncio.wrap_future(self.worker.ask(question, *arguments))
        except WorkerDied:
            raise
        except DwellsimError as error:
            raise HTTPException(422, refusal_of(error)) from None
        except Exception as error:
            traceback.print_exception(error)
            raise HTTPException(422, refusal_of(RunError(repr(error)))) from None

    async def _outcome(self) -> str | None:
        try:
            await asyncio.wrap_future(self.job)
        except WorkerDied as death:
            return f"its process ended {death.how}"
        except DwellsimError as error:
            return refusal_of(error).message
        except Exception as error:
            traceback.print_exception(error)
            return f"its process crashed: {type(error).__name__}: {error}"
        return None


class Runner:
    """The runs and studies that are going on.

    One worker is always kept ready, so that a run does not wait for Python's imports.
    """

    def __init__(self, workspace: Workspace, reach: AllowedHosts) -> None:
        self.workspace, self.reach = workspace, reach
        #: The runs that are going on, by id.
        self.live: dict[str, WorkerTask] = {}
        #: What each live run waits for before its first step, as a line for the user.
        self.waits_for: dict[str, str] = {}
        self.studies: dict[str, WorkerTask] = {}
        #: Both kinds, and those that are still starting.
        self._tasks: set[WorkerTask] = set()
        self._workers = WorkerPool(
            partial(Worker, "studio", run_worker.prepare, folder=workspace.root, grace_s=_GRACE_S)
        )

    def prepare(self) -> None:
        self._workers.keep_one_ready()

    async def start(self, order: RunOrder) -> str:
        """The run's id, once it has its folder."""
        if order.mqtt is not None:
            self.reach.check_broker(order.mqtt)
        for name, places in order.cosim.items():
            for where in places:
                self.reach.check_simulator(where, name)
        job = partial(run_worker.work, order)
        task, (id, waits_for) = await self._begin("run", job, run_worker.started)
        self.live[id], self.waits_for[id] = task, waits_for
        task.over.add_done_callback(lambda over: self._retire(id, over.result()))
        return id

    async def start_study(
        self, id: str, order: StudyOrder, ended: Callable[[str | None, bool], object]
    ) -> None:
        """Returns once the study has accepted its options, and raises its refusal if it does not.

        `ended` is told later why it broke off, if it did, and whether it was cancelled.
        """
        job = partial(study_worker.work, order)
        task, _ = await self._begin("study", job, study_worker.started)
        self.studies[id] = task

        def retire(over: asyncio.Future[str | None]) -> None:
            ended(None if task.cancelled else over.result(), task.cancelled)
            self.studies.pop(id, None)

        task.over.add_done_callback(retire)

    async def finished(self, id: str) -> None:
        """Returns when run.json says how it ended."""
        while task := self.live.get(id):
            await asyncio.shield(task.over)
            await asyncio.sleep(0)

    async def close(self) -> None:
        """Each run keeps its rows so far, and is marked incomplete."""
        for task in self._tasks:
            task.cancel()
        endings = asyncio.gather(*(task.over for task in self._tasks))
        await asyncio.wait([endings], timeout=_GRACE_S)
        self._workers.close()
        await endings

    async def _begin(
        self, noun: str, job: Callable[[], object], started: Callable[[], Future[Answer]]
    ) -> tuple[WorkerTask, Answer]:
        """Waits for the answer to `started`. If the job fails before that, raises its error."""
        if len(self._tasks) >= limits.LIVE_RUNS:
            raise HTTPException(429, f"{limits.LIVE_RUNS} runs are going on. Stop one first.")
        worker = self._workers.take()
        self.prepare()
        answer = worker.ask(started)  # before the job, which may be over at once
        self._tasks.add(task := WorkerTask(worker, job))
        task.over.add_done_callback(lambda _: self._tasks.discard(task))
        try:
            return task, await asyncio.wrap_future(answer)
        except WorkerDied:
            cause, error = await asyncio.shield(task.over), task.job.exception()
            if isinstance(error, DwellsimError) and not isinstance(error, WorkerDied):
                raise error from None
            cause = cause or "it was stopped"
            raise HTTPException(500, f"The {noun} did not start: {cause}.") from None

    def _retire(self, id: str, cause: str | None) -> None:
        if cause:
            with suppress(OSError):
                note_stop(self.workspace.root / RUNS / id, cause)
        del self.live[id], self.waits_for[id]
