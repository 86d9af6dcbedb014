"""Writes a batch folder, so that each run is in it once and whole, whatever stops the batch."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from dwellsim.core.errors import RunError
from dwellsim.core.locks import file_lock
from dwellsim.core.options import Option
from dwellsim.core.result_files import BATCH_FILE
from dwellsim.core.system import when_not_in_use
from dwellsim.core.textfiles.drafts import replacing
from dwellsim.study.batch.folder import read_manifest
from dwellsim.study.batch.records import JobList, Manifest, RunOutcome
from dwellsim.study.batch.run_set import OUTCOME_FILE, failure_file, run_folder
from dwellsim.study.checks import check_vacant

_LOCK_FILE, _SCRATCH = ".batch-lock", ".batch-scratch"
#: `is_running` holds the lock for a moment, so others wait a little for it.
_ASKING_S = 0.05
_DIFFERENCES = {
    "version": "version of dwellsim",
    "seeds": Option.SEEDS,
    "points": f"{Option.VARY} or {Option.SAMPLE}",
    "duration": Option.DURATION,
    "settings": Option.SETTINGS,
}


def check_folder(
    out: Path, manifest: Manifest, matches: Callable[[], bool] = lambda: False
) -> None:
    """Refuse a folder unless it is free or holds this same batch.

    An older folder has no digest of what its files mean. If its files differ, `matches` decides.
    """
    if (out / BATCH_FILE).exists():
        there = read_manifest(out)
        differing = [
            words
            for key, words in _DIFFERENCES.items()
            if getattr(there, key) != getattr(manifest, key)
        ]
        if not _same_inputs(there, manifest, matches):
            differing.insert(0, "scenario, script or plug-in")
        if differing:
            raise RunError(
                f"{out}: this holds a batch with another {'; another '.join(differing)}. "
                f"To resume it, put that back as it was ({BATCH_FILE} says how it was asked for). "
                f"Or start a new batch (with another {Option.OUT})."
            )
    else:
        check_vacant(out)


def _same_inputs(there: Manifest, given: Manifest, matches: Callable[[], bool]) -> bool:
    if there.fingerprint == given.fingerprint or given.inputs is None:
        return there.fingerprint == given.fingerprint
    if there.inputs is None:
        return not given.inputs.plugins and matches()
    same_plugins = [*there.inputs.plugins.values()] == [*given.inputs.plugins.values()]
    return same_plugins and there.inputs.meaning == given.inputs.meaning


def is_running(out: Path) -> bool:
    """Whether some process is running the batch or corpus in this folder."""
    if (out / _SCRATCH).exists():
        with suppress(OSError), file_lock(out / _LOCK_FILE, _ASKING_S) as locked:
            return not locked
    return False


def locked_folder(
    out: Path, manifest: Manifest, matches: Callable[[], bool] = lambda: False
) -> AbstractContextManager[Path]:
    """Lock the folder for this batch, as `claimed_folder` does."""

    def needs_manifest() -> bool:
        check_folder(out, manifest, matches)
        return not (out / BATCH_FILE).exists() or read_manifest(out).inputs is None

    return claimed_folder(out, manifest, needs_manifest)


@contextmanager
def claimed_folder(
    out: Path, manifest: JobList, needs_manifest: Callable[[], bool]
) -> Iterator[Path]:
    """Lock the folder against other processes. Yields a scratch folder inside it.

    `needs_manifest` is asked under the lock whether to write the manifest. It may raise.
    """
    out.mkdir(parents=True, exist_ok=True)
    with file_lock(out / _LOCK_FILE, 10 * _ASKING_S) as locked:
        if not locked:
            raise RunError(f"{out}: a {manifest.KIND} is running in this folder now.")
        if needs_manifest():
            with replacing(out / manifest.FILE) as draft:
                draft.write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
        scratch = out.absolute() / _SCRATCH
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(exist_ok=True)
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def store_run(out: Path, number: int, outcome: RunOutcome, made: Path) -> None:
    """Store a run or its failure. A run counts once its folder, `made`, is renamed into place."""
    failure = failure_file(out, number)
    if outcome.complete:
        (made / OUTCOME_FILE).write_text(outcome.model_dump_json(), encoding="utf-8")
        run_folder(out, number).parent.mkdir(exist_ok=True)
        when_not_in_use(made.rename, run_folder(out, number))
        failure.unlink(missing_ok=True)
    else:
        shutil.rmtree(made, ignore_errors=True)
        failure.parent.mkdir(exist_ok=True)
        with replacing(failure) as draft:
            draft.write_text(outcome.model_dump_json(), encoding="utf-8")
