"""The worker processes of one machine. Each lives for many runs, and is replaced if it dies."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from dwellsim.core.errors import RunError
from dwellsim.study.batch.records import BatchJob, RunOutcome

#: A run is given up when this many workers have died of it.
TRIES = 3
_Process = subprocess.Popen[bytes]


class Pool:
    """It has as many processes as there are threads in `attempt` at once."""

    def __init__(self, kit: str, scratch: Path) -> None:
        self._kit, self._scratch = kit, scratch
        self._lock, self._closed = threading.Lock(), False
        self._all: set[_Process] = set()
        self._idle: list[_Process] = []

    def attempt(self, job: BatchJob, folder: Path) -> RunOutcome:
        """Make the run in `folder`. Raises RunError if no worker can start."""
        for _ in range(TRIES):
            process = self._worker()
            answer = _ask(process, json.dumps([job.model_dump(), str(folder)]))
            if answer is not None:
                with self._lock:
                    self._idle.append(process)
                return RunOutcome.model_validate_json(answer)
            cause = self._bury(process)
            shutil.rmtree(folder, ignore_errors=True)
        return RunOutcome(complete=False, error=f"its worker died {TRIES} times, last {cause}.")

    def close(self) -> None:
        """End all processes now. A thread in `attempt` then gets a RunError."""
        with self._lock:
            self._closed, idle, self._idle = True, self._idle, []
            processes = list(self._all)
        for process in processes:
            process.kill()
        for process in processes:
            process.wait()
        for process in idle:
            self._bury(process)

    def _worker(self) -> _Process:
        with self._lock:
            if self._idle:
                return self._idle.pop()
        for _ in range(TRIES):
            process = self._start()
            answer = _ask(process, self._kit)
            if answer == b"":
                return process
            cause = self._bury(process)
            if answer:
                raise RunError(f"A worker cannot start: {json.loads(answer)}")
        raise RunError(f"A worker died {TRIES} times as it started, last {cause}.")

    def _start(self) -> _Process:
        with self._lock:
            if self._closed:
                raise RunError("The batch has stopped.")
            own = tempfile.mkdtemp(dir=self._scratch)
            # Each worker has one core, and what it leaves behind goes with the scratch folder.
            environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "TMPDIR": own}
            environment["PYTHONPATH"] = os.pathsep.join(sys.path)
            quiet = ["--quiet"] if self._all else []  # the first speaks for them all
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "dwellsim.study.batch.worker", own, *quiet],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | environment,
                start_new_session=True,  # Ctrl-C is for the batch, which then ends its workers
            )
            self._all.add(process)
        return process

    def _bury(self, process: _Process) -> str:
        """Gives how it ended."""
        with suppress(BrokenPipeError), process:
            pass  # which closes its pipes, and waits for it
        code = process.wait()
        with self._lock:
            self._all.discard(process)
        return f"with exit code {code}" if code >= 0 else f"by signal {-code} ({_meaning(-code)})"


def _meaning(number: int) -> str:
    return "killed, perhaps for lack of memory" if number == 9 else str(signal.strsignal(number))


def _ask(process: _Process, line: str) -> bytes | None:
    """None if it dies before it has answered."""
    assert process.stdin is not None and process.stdout is not None
    with suppress(BrokenPipeError):
        process.stdin.write(line.encode() + b"\n")
        process.stdin.flush()
    answer = process.stdout.readline()
    return answer[:-1] if answer.endswith(b"\n") else None
