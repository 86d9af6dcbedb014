"""Makes a batch's runs on a Dask cluster, which need share no disk with this machine."""

import logging
import secrets
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any
from zipfile import ZipFile

from dwellsim.core.errors import InputError, RunError, quoted
from dwellsim.core.extras import require
from dwellsim.core.options import Option
from dwellsim.study.batch.pool import TRIES
from dwellsim.study.batch.records import BatchJob, RunOutcome, WorkerSetup

#: No more of a run than this is in memory at once, here or on a worker.
PIECE_BYTES = 4_000_000
_CONNECT_S, _RECOUNT_S = 10, 1
_INSTALL = "pip install 'PATH/TO/dwellsim[cluster]'"


class DaskExecutor:
    """A `BatchExecutor` on a Dask cluster. The files go out once, and runs come back in pieces."""

    def __init__(self, client: Any, workers: int | None) -> None:
        self.client, self.max_runs = client, workers
        self.name = f"dwellsim-{secrets.token_hex(8)}"
        self.pending: dict[Any, BatchJob] = {}
        self.ended: SimpleQueue[Any] = SimpleQueue()
        self.losses: Counter[int] = Counter()
        self.threads, self.counted_at = 0, -float("inf")

    def begin(self, setup: WorkerSetup, scratch: Path) -> None:
        self.scratch, self.version = scratch, setup.version
        # As a task, the files go to each worker once, and are sent again if they all die.
        packed = f"{type(setup).__module__}:{type(setup).__name__} {setup.model_dump_json()}"
        self.setup = self.client.submit(bytes.decode, packed.encode(), key=self.name)

    def capacity(self) -> int:
        if time.monotonic() - self.counted_at > _RECOUNT_S:
            self._check_connection()
            with suppress(OSError):
                self.threads, self.counted_at = (
                    sum(self.client.nthreads().values()),
                    time.monotonic(),
                )
        return min(2 * self.threads, self.max_runs or 2 * self.threads)

    def start(self, job: BatchJob) -> None:
        self._check_connection()
        arguments = self.name, self.version, self.setup, job.model_dump_json(), PIECE_BYTES
        key = f"{self.name}-{job.number}-{self.losses[job.number]}"
        future = self.client.submit(_on_host("attempt"), *arguments, key=key)
        self.pending[future] = job
        future.add_done_callback(self.ended.put)

    def finished(self, timeout_s: float) -> tuple[BatchJob, RunOutcome, Path] | None:
        from distributed import KilledWorker

        try:
            future = self.ended.get(timeout=timeout_s)
        except Empty:
            return None
        job = self.pending[future]
        folder, outcome = self.scratch / str(job.number), None
        try:
            outcome = self._download(folder, *future.result(timeout=_CONNECT_S))
        except TimeoutError:  # its worker has died since, and Dask is making it again
            future.add_done_callback(self.ended.put)
            return None
        except (KilledWorker, CancelledError):
            self._check_connection()
        except ImportError as error:
            raise RunError(
                f"A Dask worker lacks a package: {error}. Install it there: {_INSTALL}"
            ) from None
        except Exception as error:
            self._check_connection()
            raise RunError(f"{job} could not be fetched from the cluster: {error}") from None
        del self.pending[future]
        future.release()
        if outcome is None:
            self.losses[job.number] += 1
            if self.losses[job.number] < TRIES:
                self.start(job)
                return None
            outcome = RunOutcome(complete=False, error="its Dask worker died each time.")
        return job, outcome, folder

    def close(self) -> None:
        if self.client.status == "running":
            with suppress(OSError):
                self.client.cancel(list(self.pending))
                self.client.run(_on_host("close"), self.name, on_error="ignore")

    def _download(
        self, folder: Path, answer: str, worker: str, name: str | None, content: bytes
    ) -> RunOutcome | None:
        """Unpack a finished run into `folder`. None if its worker is lost before all has come."""
        with tempfile.TemporaryFile(dir=self.scratch) as file:
            file.write(content)
            if name is not None and not self._fetch(worker, name, file):
                return None
            with ZipFile(file) as archive:
                archive.extractall(folder)
        return RunOutcome.model_validate_json(answer)

    def _fetch(self, worker: str, name: str, file: IO[bytes]) -> bool:
        while True:
            arguments = self.name, name, file.tell(), PIECE_BYTES
            pieces = self.client.run(
                _on_host("fetch"), *arguments, workers=[worker], on_error="ignore"
            )
            if not (piece := pieces.get(worker)):
                return piece is not None
            file.write(piece)

    def _check_connection(self) -> None:
        if self.client.status != "running" or self.setup.cancelled():
            raise RunError("The Dask scheduler is lost.")


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Yields a Dask client that is connected to the scheduler at this address."""

    def without_traceback(record: logging.LogRecord) -> bool:
        return not record.exc_info  # a lost connection is reported in our own words

    log = logging.getLogger("distributed.client")
    log.addFilter(without_traceback)
    try:
        with closing(_connect(address)) as client:
            yield client
    finally:
        log.removeFilter(without_traceback)


def _connect(address: str) -> Any:
    require("cluster", Option.SCHEDULER)
    import distributed

    scheme, _, place = address.rpartition("://")
    host, _, port = place.rpartition(":")
    if scheme == "inproc" or not (host and port.isdecimal() and int(port) < 2**16):
        raise InputError.at(Option.SCHEDULER, f"write tcp://HOST:PORT, not {quoted(address)}.")
    client: Any = distributed.Client
    try:
        return client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        message = f"no Dask scheduler answers at {quoted(address)}: {error}"
        raise InputError.at(Option.SCHEDULER, message) from None


def _on_host(function: str) -> Callable[..., Any]:
    """A function of `dask_host`. It is sent by name, so that the scheduler needs no dwellsim."""

    def call(*arguments: object) -> Any:
        from importlib import import_module

        return getattr(import_module("dwellsim.study.batch.dask_host"), function)(*arguments)

    return call
