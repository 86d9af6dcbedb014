"""A batch's place on a Dask worker: its processes there, and the runs that wait to be fetched.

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
from zipfile import ZipFile

from distributed import get_worker

import dwellsim
from dwellsim.core.errors import RunError
from dwellsim.study.batch.pool import BatchPool
from dwellsim.study.batch.records import BatchFiles, BatchJob

#: A batch that is killed cannot close its stations, so one that is idle for this long closes.
_IDLE_S = 600


class _Station:
    def __init__(self, kit: str, disk: str) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="dwellsim-", dir=disk)).absolute()
        self.pool = BatchPool(BatchFiles.model_validate_json(kit), self.folder)
        self.users, self.used, self.closing = 0, time.monotonic(), threading.Event()

    def clear(self) -> None:
        self.closing.set()
        self.pool.close()
        shutil.rmtree(self.folder, ignore_errors=True)


_lock = threading.Lock()
#: By batch. None once it has said that it is over.
_stations: dict[str, _Station | None] = {}


def attempt(
    batch: str, version: str, kit: str, job: str, piece: int
) -> tuple[str, str, str | None, bytes]:
    """Gives the outcome, this worker's address, and the run as a ZIP file.

    That is the file's name for `fetch`; or, if it is no larger than a `piece`, None and its bytes.
    """
    if version != dwellsim.__version__:
        raise RunError(f"it has dwellsim {dwellsim.__version__}, and the batch has {version}.")
    with _station(batch, kit) as station, tempfile.TemporaryDirectory(dir=station.folder) as own:
        folder, address = Path(own, "run"), get_worker().address
        outcome = station.pool.attempt(BatchJob.model_validate_json(job), folder)
        archive = Path(f"{own}.zip")
        with ZipFile(archive, "w") as packed:
            for file in sorted(folder.rglob("*")) if outcome.complete else ():
                packed.write(file, file.relative_to(folder))
        if archive.stat().st_size > piece:
            return outcome.model_dump_json(), address, archive.name, b""
        content = archive.read_bytes()
        archive.unlink()
        return outcome.model_dump_json(), address, None, content


def fetch(batch: str, name: str, offset: int, piece: int) -> bytes | None:
    """A piece of a run's file, which is deleted once it gives nothing. None if it is not here."""
    station = _stations.get(batch)
    if station is None or not (station.folder / name).exists():
        return None
    station.used = time.monotonic()
    with (station.folder / name).open("rb") as file:
        file.seek(offset)
        content = file.read(piece)
    if not content:
        (station.folder / name).unlink()
    return content


def close(batch: str) -> None:
    with _lock:
        station, _stations[batch] = _stations.get(batch), None
    if station:
        station.clear()


@contextmanager
def _station(batch: str, kit: str) -> Iterator[_Station]:
    with _lock:
        if batch not in _stations:
            _stations[batch] = new = _Station(kit, get_worker().local_directory)
            threading.Thread(target=_watch, args=(batch, new), daemon=True).start()
        station = _stations[batch]
        if station is None:
            raise RunError("The batch has stopped.")
        station.users += 1
    try:
        yield station
    finally:
        with _lock:
            station.users, station.used = station.users - 1, time.monotonic()


def _watch(batch: str, station: _Station) -> None:
    while not station.closing.wait(_IDLE_S / 10):
        with _lock:
            if not station.users and time.monotonic() - station.used > _IDLE_S:
                del _stations[batch]
                station.clear()
