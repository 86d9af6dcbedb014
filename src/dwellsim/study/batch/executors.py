"""The interface by which a batch has its runs made, and its form for this machine."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Protocol

from dwellsim.core.system import usable_cores
from dwellsim.study.batch.pool import BatchPool
from dwellsim.study.batch.records import BatchJob, RunOutcome, WorkerSetup


class BatchExecutor(Protocol):
    """An executor, which makes the runs of a batch, on this machine or on a cluster."""

    def begin(self, setup: WorkerSetup, scratch: Path) -> None:
        """`scratch` is a folder for the executor's own use, on the batch's disk."""

    def capacity(self) -> int:
        """How many runs may be pending just now."""

    def start(self, job: BatchJob) -> None: ...

    def finished(self, timeout_s: float) -> tuple[BatchJob, RunOutcome, Path] | None:
        """A run that has ended, with its folder in `scratch`; None if none does in that time."""

    def close(self) -> None:
        """Drop the pending runs, and leave no process behind."""


class LocalExecutor:
    """A `BatchExecutor` with a worker process for each core, or with as many as are asked for."""

    def __init__(self, workers: int | None) -> None:
        self.count = workers or usable_cores()
        self.threads = ThreadPoolExecutor(self.count)
        self.pending: dict[Future[RunOutcome], tuple[BatchJob, Path]] = {}

    def begin(self, setup: WorkerSetup, scratch: Path) -> None:
        self.pool, self.scratch = BatchPool(setup, scratch), scratch

    def capacity(self) -> int:
        return 2 * self.count  # so that a worker finds its next run waiting

    def start(self, job: BatchJob) -> None:
        folder = self.scratch / str(job.number)
        self.pending[self.threads.submit(self.pool.attempt, job, folder)] = job, folder

    def finished(self, timeout_s: float) -> tuple[BatchJob, RunOutcome, Path] | None:
        for future in wait(self.pending, timeout_s, FIRST_COMPLETED).done:
            job, folder = self.pending.pop(future)
            return job, future.result(), folder
        return None

    def close(self) -> None:
        self.pool.close()
        self.threads.shutdown(cancel_futures=True)
