"""Has the missing runs of a batch or a corpus made, and stores each as it ends."""

import signal
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, TypeVar

from dwellsim.core.errors import RunError
from dwellsim.core.interrupts import deferring_signals
from dwellsim.study.batch.cluster import DaskExecutor, connected
from dwellsim.study.batch.executors import BatchExecutor, LocalExecutor
from dwellsim.study.batch.records import WorkerSetup
from dwellsim.study.batch.run_set import RunSet
from dwellsim.study.batch.writer import store_run
from dwellsim.study.findings import OnProgress

_PROGRESS_S = 0.2
Runs = TypeVar("Runs", bound=RunSet[Any])


class BatchStopped(KeyboardInterrupt):
    """The error that is raised when Ctrl-C or SIGTERM stops a batch or a corpus.

    The finished runs are in `batch`, which is also named `corpus`.
    """

    def __init__(self, runs: RunSet[Any], cause: signal.Signals) -> None:
        super().__init__(f"{runs.path}: {runs.caveat()} The same command resumes it.")
        self.batch, self.corpus, self.cause = runs, runs, cause


def executor_for(workers: int | None, scheduler: str | None, stack: ExitStack) -> BatchExecutor:
    """A connection to a cluster lasts as long as `stack`."""
    if scheduler is None:
        return LocalExecutor(workers)
    return DaskExecutor(stack.enter_context(connected(scheduler)), workers)


def finish(
    opened: Callable[[], Runs],
    setup: WorkerSetup,
    executor: BatchExecutor,
    scratch: Path,
    on_progress: OnProgress | None,
) -> Runs:
    """Make the runs that a locked folder lacks, and write its report. `opened` opens it."""
    show = on_progress or (lambda share, words: None)
    with deferring_signals(lambda: None) as signals:
        show(None, "starting")
        executor.begin(setup, scratch)
        with closing(executor):
            _work(opened(), executor, signals, show)
    result = opened()
    if signals and not result.complete:
        raise BatchStopped(result, signals[0])
    show(1, "writing the report")
    result.report()
    return result


def _work(
    before: RunSet[Any], executor: BatchExecutor, signals: list[signal.Signals], show: OnProgress
) -> None:
    manifest = before.manifest
    kept = set(before.finished)
    waiting = deque(number for number in range(manifest.size) if number not in kept)
    ended, failed, pending = len(kept), 0, 0
    try:
        while ended < manifest.size and not signals:
            capacity = executor.capacity()
            while waiting and pending < capacity:
                executor.start(manifest.job(waiting.popleft()))
                pending += 1
            if finished := executor.finished(_PROGRESS_S):
                job, outcome, folder = finished
                store_run(before.path, job.number, outcome, folder)
                ended, failed, pending = ended + 1, failed + bool(outcome.error), pending - 1
            words = before.progress(ended) + (f", {failed:,} failed" * bool(failed))
            show(ended / manifest.size, words if capacity else f"{words}; waiting for a worker")
    except (RunError, OSError) as error:
        kind = manifest.KIND
        cause = error if isinstance(error, RunError) else f"The {kind} cannot go on: {error}."
        left = f"The {manifest.UNIT}s so far are in {before.path}. The {kind} can be resumed."
        raise RunError(f"{cause}\n{left}") from None
