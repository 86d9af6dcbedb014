"""Makes a batch's runs in the worker processes of one machine."""

import shutil
from functools import partial
from pathlib import Path

from dwellsim.core.errors import DwellsimError, RunError
from dwellsim.engine.workers import Worker, WorkerDied, WorkerPool
from dwellsim.study.batch import worker as in_worker
from dwellsim.study.batch.records import BatchJob, RunOutcome, WorkerSetup

#: A run is given up when this many workers have died of it.
TRIES = 3


class BatchPool:
    """The workers of one batch: as many as there are threads in `attempt` at once.

    A worker makes many runs. If it dies, its run is tried again in a new one.
    """

    def __init__(self, setup: WorkerSetup, scratch: Path) -> None:
        # Each worker has one core, and what it leaves behind goes with the scratch folder.
        environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TMPDIR": str(scratch)}
        prepare = partial(in_worker.prepare, setup, scratch)
        self._workers = WorkerPool(partial(Worker, "batch", prepare, environment=environment))

    def attempt(self, job: BatchJob, folder: Path) -> RunOutcome:
        """Make the run in `folder`. Raises RunError if no worker can start."""
        deaths: list[WorkerDied] = []
        false_starts = 0
        while len(deaths) < TRIES:
            with self._workers.borrow() as worker:
                if (error := worker.ready.exception()) is None:
                    try:
                        return worker.submit(in_worker.attempt, job, folder).result()
                    except WorkerDied as death:
                        deaths.append(death)
                        shutil.rmtree(folder, ignore_errors=True)
                elif not isinstance(error, WorkerDied):
                    cause = error if isinstance(error, DwellsimError | OSError) else repr(error)
                    raise RunError(f"A worker cannot start: {cause}")
                elif (false_starts := false_starts + 1) == TRIES:
                    raise RunError(f"A worker died {TRIES} times as it started, last {error.how}.")
        cause = f"its worker died {TRIES} times, last {deaths[-1].how}."
        return RunOutcome(complete=False, error=cause)

    def close(self) -> None:
        """End all workers now. A thread in `attempt` then gets a RunError."""
        self._workers.close()
