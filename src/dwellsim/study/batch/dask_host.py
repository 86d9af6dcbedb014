"""The part of a batch that runs on a Dask worker: its processes, and the runs to be fetched.

Runs are made by child processes, so one that crashes does not take the Dask worker with it, and a
worker with several threads uses as many cores.
"""

import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from zipfile import ZipFile

import dwellsim
from dwellsim.core.errors import RunError
from dwellsim.study.batch.pool import BatchPool
from dwellsim.study.batch.records import BatchJob

#: A batch that is killed cannot say that it is over, so one that is idle for this long is closed.
_IDLE_S = 600


class _HostedBatch:
    """One batch's scratch folder and worker processes on this Dask worker."""

    def __init__(self, setup: str, parent: str) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="dwellsim-", dir=parent)).absolute()
        kind, _, fields = setup.partition(" ")
        self.pool = BatchPool(resolve_name(kind).model_validate_json(fields), self.folder)
        self.running, self.last_used, self.closed = 0, time.monotonic(), threading.Event()

    def close(self) -> None:
        self.closed.set()
        self.pool.close()
        shutil.rmtree(self.folder, ignore_errors=True)


_lock = threading.Lock()
#: By the batch's name. None for one that is over.
_batches: dict[str, _HostedBatch | None] = {}


def attempt(
    batch: str, version: str, setup: str, job: str, piece_bytes: int
) -> tuple[str, str, str | None, bytes]:
    """Make one run, and pack it as a ZIP file.

    `setup` is the class of a WorkerSetup, a space, and its JSON. `job` is JSON.

    Gives the outcome, this Dask worker's address, the file's name for `fetch`, and no bytes. A file
    of at most `piece_bytes` comes at once, as None and its bytes.
    """
    from distributed import get_worker

    if version != dwellsim.__version__:
        raise RunError(f"it has dwellsim {dwellsim.__version__}, and the batch has {version}.")
    host = get_worker()
    with (
        _using(batch, setup, host.local_directory) as hosted,
        tempfile.TemporaryDirectory(dir=hosted.folder) as own,
    ):
        folder, archive = Path(own, "run"), Path(f"{own}.zip")
        outcome = hosted.pool.attempt(BatchJob.model_validate_json(job), folder)
        with ZipFile(archive, "w") as packed:
            for file in sorted(folder.rglob("*")) if outcome.complete else ():
                packed.write(file, file.relative_to(folder))
        if archive.stat().st_size > piece_bytes:
            return outcome.model_dump_json(), host.address, archive.name, b""
        content = archive.read_bytes()
        archive.unlink()
        return outcome.model_dump_json(), host.address, None, content


def fetch(batch: str, name: str, offset: int, piece_bytes: int) -> bytes | None:
    """A piece of a run's file, or None if that is not here. Reading past its end deletes it."""
    hosted = _batches.get(batch)
    if hosted is None or not (hosted.folder / name).exists():
        return None
    hosted.last_used = time.monotonic()
    with (hosted.folder / name).open("rb") as file:
        file.seek(offset)
        content = file.read(piece_bytes)
    if not content:
        (hosted.folder / name).unlink()
    return content


def close(batch: str) -> None:
    with _lock:
        hosted, _batches[batch] = _batches.get(batch), None
    if hosted:
        hosted.close()


@contextmanager
def _using(batch: str, setup: str, parent: str) -> Iterator[_HostedBatch]:
    with _lock:
        if batch not in _batches:
            _batches[batch] = new = _HostedBatch(setup, parent)
            threading.Thread(target=_close_when_idle, args=(batch, new), daemon=True).start()
        hosted = _batches[batch]
        if hosted is None:
            raise RunError("The batch has stopped.")
        hosted.running += 1
    try:
        yield hosted
    finally:
        with _lock:
            hosted.running, hosted.last_used = hosted.running - 1, time.monotonic()


def _close_when_idle(batch: str, hosted: _HostedBatch) -> None:
    while not hosted.closed.wait(_IDLE_S / 10):
        with _lock:
            if not hosted.running and time.monotonic() - hosted.last_used > _IDLE_S:
                del _batches[batch]
                hosted.close()
