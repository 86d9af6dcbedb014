"""Runs a batch, or what is left of one."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

import dwellsim
from dwellsim.core.errors import RunError
from dwellsim.options.model import takes
from dwellsim.options.studies import BatchOptions
from dwellsim.scenario.finding import find_scenario
from dwellsim.study.batch.executors import LocalExecutor
from dwellsim.study.batch.folder import Batch, open_batch, read_manifest
from dwellsim.study.batch.inputs import matches_its_runs, store_inputs, stored_files
from dwellsim.study.batch.planning import plan
from dwellsim.study.batch.scheduling import executor_for, finish
from dwellsim.study.batch.writer import check_folder, locked_folder
from dwellsim.study.findings import CHECKING, OnProgress


@takes(BatchOptions)
def batch(options: BatchOptions) -> Batch:
    """Run each seed with each combination of the values in `vary`, or with a `sample` of those.

    `seeds` may be a list of the seeds themselves. If `out` holds this batch already, the runs that
    it lacks are made. A run that fails raises nothing: it is in the result's `failures`.
    """
    out, show = Path(options.out), options.on_progress or (lambda share, words: None)
    show(None, CHECKING)
    manifest, batch_files = plan(options)
    matches = cache(lambda: matches_its_runs(out, find_scenario(options.scenario), options.script))
    check_folder(out, manifest, matches)
    with ExitStack() as stack:
        executor = executor_for(options.workers, options.scheduler, stack)
        scratch = stack.enter_context(locked_folder(out, manifest, matches))
        store_inputs(out, batch_files)
        return finish(partial(open_batch, out), batch_files, executor, scratch, show)


def resume(
    out: Path, *, plugins: Sequence[Path] = (), on_progress: OnProgress | None = None
) -> Batch:
    """Make the runs that a batch lacks from its own copy of the scenario, on this machine."""
    manifest = read_manifest(out)
    if manifest.version != dwellsim.__version__:
        raise RunError(f"This batch needs dwellsim {manifest.version}, with which it was begun.")
    batch_files = stored_files(out, manifest, plugins)
    with locked_folder(out, manifest) as scratch:
        executor = LocalExecutor(None)
        return finish(partial(open_batch, out), batch_files, executor, scratch, on_progress)
