"""The jobs of a batch's worker process: `prepare` once, and then `attempt` for each run."""

import gc
import os
import socket
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from pkgutil import resolve_name

from dwellsim.core.errors import DwellsimError
from dwellsim.core.options import for_any_reader, spelling
from dwellsim.core.plugins import place_of
from dwellsim.core.textfiles import read_text
from dwellsim.engine.expectations import ExpectationError
from dwellsim.engine.running import run
from dwellsim.runs.figures import figures
from dwellsim.runs.metrics import measure
from dwellsim.scenario import Scenario
from dwellsim.scenario.catalogues import catalogues
from dwellsim.scenario.loading import load_draft
from dwellsim.study.batch.records import BatchFiles, BatchJob, RunOutcome, WorkerSetup

_SCENARIOS_KEPT = 8


class RunMaker(ABC):
    """The part of a worker that makes one run after another, from files in a folder of its own."""

    def __init__(self, folder: Path, file_names: Iterable[str]) -> None:
        self.folder, self.file_names = folder, list(file_names)

    @abstractmethod
    def make(self, job: BatchJob, out: Path) -> RunOutcome: ...

    def attempt(self, job: BatchJob, out: Path) -> RunOutcome:
        """Make the run in `out`. Any error becomes its outcome."""
        began = time.process_time()
        try:
            with spelling(for_any_reader):
                outcome = self.make(job, out)
        except DwellsimError as error:
            cause = for_any_reader(error.marked).partition("\nThe run so far")[0]
            outcome = RunOutcome(complete=False, error=cause)
        except Exception as error:
            outcome = RunOutcome(complete=False, error=f"{place_of(error)}{error!r}")
        for name in self.file_names if outcome.error else ():
            outcome.error = str(outcome.error).replace(str(self.folder / name), Path(name).name)
        outcome.worker = f"{socket.gethostname()}:{os.getpid()}"
        outcome.cpu_s = round(time.process_time() - began, 4)
        return outcome


class BatchWorker(RunMaker):
    """The maker of a batch's runs. It keeps the unpacked files, plug-ins and recent scenarios."""

    def __init__(self, batch_files: BatchFiles, folder: Path) -> None:
        super().__init__(folder, batch_files.files)
        self.batch_files = batch_files
        for name, content in batch_files.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        self.kinds = catalogues([folder / name for name in batch_files.plugins])
        self.load = lru_cache(_SCENARIOS_KEPT)(self._load)

    def make(self, job: BatchJob, out: Path) -> RunOutcome:
        scenario, errors = self.load(*job.point.items()), []
        try:
            made = run(scenario, seed=job.seed, duration=self.batch_files.duration, out=out)
        except ExpectationError as unmet:
            made, errors = unmet.run, [str(unmet)]
        metrics = scenario.spec.metrics
        values, faults = measure(made, metrics)[:2] if metrics else ({**figures(made)}, {})
        error = " ".join([*errors, *faults.values()]) or None
        return RunOutcome(complete=True, error=error, metrics=values, parts=made.info["parts"])

    def _load(self, *point: tuple[str, str]) -> Scenario:
        file = self.folder / self.batch_files.scenario
        script = self.batch_files.script and self.folder / self.batch_files.script
        settings = self.batch_files.settings | dict(point)
        scenario, problems = load_draft(
            file, read_text(file), script, settings, kinds=self.kinds, strict=False
        )
        problems.raise_any()
        return scenario


_worker: RunMaker


def prepare(setup: WorkerSetup, scratch: Path) -> None:
    """Set this worker up, in a folder of its own."""
    global _worker
    _worker = resolve_name(setup.MAKER)(setup, Path(tempfile.mkdtemp(dir=scratch)))


def attempt(job: BatchJob, out: Path) -> RunOutcome:
    outcome = _worker.attempt(job, out)
    _freeze_objects()
    return outcome


@cache
def _freeze_objects() -> None:
    """What the first run has imported and loaded stays, so the collector need not look at it."""
    gc.collect()
    gc.freeze()
