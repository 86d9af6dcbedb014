"""Runs a batch, or what is left of one."""

import signal
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

import dwellsim
from dwellsim.core.errors import RunError
from dwellsim.core.interrupts import deferring_signals
from dwellsim.options.model import takes
from dwellsim.options.studies import BatchOptions
from dwellsim.scenario.finding import find_scenario
from dwellsim.study.batch.cluster import DaskExecutor, connected
from dwellsim.study.batch.executors import BatchExecutor, LocalExecutor
from dwellsim.study.batch.folder import Batch, open_batch, read_manifest
from dwellsim.study.batch.inputs import matches_its_runs, store_inputs, stored_files
from dwellsim.study.batch.planning import plan
from dwellsim.study.batch.records import BatchFiles
from dwellsim.study.batch.writer import check_folder, locked_folder, store_run
from dwellsim.study.findings import CHECKING, OnProgress

_PROGRESS_S = 0.2


class BatchStopped(KeyboardInterrupt):
    """The error that is raised when Ctrl-C or SIGTERM stops a batch.

    The finished runs are in `batch`.
    """

    def __init__(self, batch: Batch, cause: signal.Signals) -> None:
        super().__init__(f"{batch.path}: {batch.caveat()} The same command resumes it.")
        self.batch, self.cause = batch, cause


@takes(BatchOptions)
def batch(options: BatchOptions) -> Batch:
    """Run each seed with each combination of the values in `vary`, or with a `sample` of those.

    `seeds` may be a list of the seeds themselves. If `out` holds this batch already, the runs that
    it lacks are made. A run that fails raises nothing: it is in the result's `failures`.
    """
    out, show = Path(options.out), options.on_progress or (lambda share, words: None)
    workers, scheduler = options.workers, options.scheduler
    show(None, CHECKING)
    manifest, batch_files = plan(options)
    matches = cache(lambda: matches_its_runs(out, find_scenario(options.scenario), options.script))
    check_folder(out, manifest, matches)
    with ExitStack() as stack:
        executor: BatchExecutor = (
            LocalExecutor(workers)
            if scheduler is None
            else DaskExecutor(stack.enter_context(connected(scheduler)), workers)
        )
        scratch = stack.enter_context(locked_folder(out, manifest, matches))
        store_inputs(out, batch_files)
        return _finish(out, batch_files, executor, scratch, show)


def resume(
    out: Path, *, plugins: Sequence[Path] = (), on_progress: OnProgress | None = None
) -> Batch:
    """Make the runs that a batch lacks from its own copy of the scenario, on this machine."""
    manifest = read_manifest(out)
    if manifest.version != dwellsim.__version__:
        raise RunError(f"This batch needs dwellsim {manifest.version}, with which it was begun.")
    batch_files = stored_files(out, manifest, plugins)
    with locked_folder(out, manifest) as scratch:
        return _finish(
            out,
            batch_files,
            LocalExecutor(None),
            scratch,
            on_progress or (lambda share, words: None),
        )


def _finish(
    out: Path, batch_files: BatchFiles, executor: BatchExecutor, scratch: Path, show: OnProgress
) -> Batch:
    with deferring_signals(lambda: None) as signals:
        show(None, "starting")
        executor.begin(batch_files, scratch)
        with closing(executor):
            _work(open_batch(out), executor, signals, show)
    result = open_batch(out)
    if signals and not result.complete:
        raise BatchStopped(result, signals[0])
    show(1, "writing the report")
    result.findings().write(out)
    return result


def _work(
    before: Batch, executor: BatchExecutor, signals: list[signal.Signals], show: OnProgress
) -> None:
    manifest = before.manifest
    kept = {number for number, outcome in before.outcomes.items() if outcome.complete}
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
            words = f"{ended:,} of {manifest.size:,} runs" + (f", {failed:,} failed" * bool(failed))
            show(ended / manifest.size, words if capacity else f"{words}; waiting for a worker")
    except (RunError, OSError) as error:
        cause = error if isinstance(error, RunError) else f"The batch cannot go on: {error}."
        left = f"The runs so far are in {before.path}. The batch can be resumed."
        raise RunError(f"{cause}\n{left}") from None
