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
from dwellsim.study.batch.inputs import fits_its_runs, keep_inputs, stored_kit
from dwellsim.study.batch.planning import plan
from dwellsim.study.batch.records import BatchFiles
from dwellsim.study.batch.writer import check_folder, claimed, keep
from dwellsim.study.findings import CHECKING, OnProgress

_PROGRESS_S = 0.2


class BatchStopped(KeyboardInterrupt):
    """Ctrl-C or a polite kill. The runs that were done are in `batch`."""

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
    manifest, kit = plan(options)
    fits = cache(lambda: fits_its_runs(out, find_scenario(options.scenario), options.script))
    check_folder(out, manifest, fits)
    with ExitStack() as stack:
        crew: BatchExecutor = (
            LocalExecutor(workers)
            if scheduler is None
            else DaskExecutor(stack.enter_context(connected(scheduler)), workers)
        )
        scratch = stack.enter_context(claimed(out, manifest, fits))
        keep_inputs(out, kit)
        return _finish(out, kit, crew, scratch, show)


def resume(
    out: Path, *, plugins: Sequence[Path] = (), on_progress: OnProgress | None = None
) -> Batch:
    """Make the runs that a batch lacks from its own copy of the scenario, on this machine."""
    manifest = read_manifest(out)
    if manifest.version != dwellsim.__version__:
        raise RunError(f"This batch needs dwellsim {manifest.version}, with which it was begun.")
    kit = stored_kit(out, manifest, plugins)
    with claimed(out, manifest) as scratch:
        return _finish(
            out, kit, LocalExecutor(None), scratch, on_progress or (lambda share, words: None)
        )


def _finish(
    out: Path, kit: BatchFiles, crew: BatchExecutor, scratch: Path, show: OnProgress
) -> Batch:
    with deferring_signals(lambda: None) as signals:
        show(None, "starting")
        crew.begin(kit, scratch)
        with closing(crew):
            _work(open_batch(out), crew, signals, show)
    result = open_batch(out)
    if signals and not result.complete:
        raise BatchStopped(result, signals[0])
    show(1, "writing the report")
    result.findings().write(out)
    return result


def _work(
    before: Batch, crew: BatchExecutor, signals: list[signal.Signals], show: OnProgress
) -> None:
    manifest = before.manifest
    kept = {number for number, outcome in before.outcomes.items() if outcome.complete}
    waiting = deque(number for number in range(manifest.size) if number not in kept)
    ended, failed, in_hand = len(kept), 0, 0
    try:
        while ended < manifest.size and not signals:
            capacity = crew.capacity()
            while waiting and in_hand < capacity:
                crew.start(manifest.job(waiting.popleft()))
                in_hand += 1
            if finished := crew.finished(_PROGRESS_S):
                job, outcome, folder = finished
                keep(before.path, job.number, outcome, folder)
                ended, failed, in_hand = ended + 1, failed + bool(outcome.error), in_hand - 1
            words = f"{ended:,} of {manifest.size:,} runs" + (f", {failed:,} failed" * bool(failed))
            show(ended / manifest.size, words if capacity else f"{words}; waiting for a worker")
    except (RunError, OSError) as error:
        cause = error if isinstance(error, RunError) else f"The batch cannot go on: {error}."
        left = f"The runs so far are in {before.path}. The batch can be resumed."
        raise RunError(f"{cause}\n{left}") from None
