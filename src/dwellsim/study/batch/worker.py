"""The process that makes a batch's runs, one after another.

It reads BatchFiles, and answers with an empty line or with why it cannot start. Then it answers
each BatchJob and folder with a RunOutcome.
All are lines of JSON. It ends as soon as its input does.
"""

import gc
import json
import logging
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from queue import SimpleQueue

from dwellsim.core.errors import DwellsimError
from dwellsim.core.plugins import place_of
from dwellsim.core.textfiles import read_text
from dwellsim.engine.running import ExpectationError, run
from dwellsim.runs.figures import figures
from dwellsim.runs.metrics import measure
from dwellsim.scenario import Scenario
from dwellsim.scenario.loading import catalogues, load_draft
from dwellsim.study.batch.records import BatchFiles, BatchJob, RunOutcome

_SCENARIOS_KEPT = 8


class BatchWorker:
    """Holds what runs share: the unpacked kit, its plug-ins, and the scenarios last loaded."""

    def __init__(self, kit: BatchFiles, folder: Path) -> None:
        self.kit, self.folder = kit, folder
        for name, content in kit.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        self.kinds = catalogues([folder / name for name in kit.plugins])
        self.load = lru_cache(_SCENARIOS_KEPT)(self._load)

    def attempt(self, job: BatchJob, out: Path) -> RunOutcome:
        began = time.process_time()
        try:
            outcome = self._run(job, out)
        except DwellsimError as error:
            outcome = RunOutcome(complete=False, error=str(error).partition("\nThe run so far")[0])
        except Exception as error:
            outcome = RunOutcome(complete=False, error=f"{place_of(error)}{error!r}")
        for name in self.kit.files if outcome.error else ():
            outcome.error = str(outcome.error).replace(str(self.folder / name), Path(name).name)
        outcome.worker = f"{socket.gethostname()}:{os.getpid()}"
        outcome.cpu_s = round(time.process_time() - began, 4)
        return outcome

    def _run(self, job: BatchJob, out: Path) -> RunOutcome:
        scenario, errors = self.load(*job.point.items()), []
        try:
            made = run(scenario, seed=job.seed, duration=self.kit.duration, out=out)
        except ExpectationError as unmet:
            made, errors = unmet.run, [str(unmet)]
        metrics = scenario.spec.metrics
        values, faults = measure(made, metrics)[:2] if metrics else ({**figures(made)}, {})
        error = " ".join([*errors, *faults.values()]) or None
        return RunOutcome(complete=True, error=error, metrics=values, parts=made.info["parts"])

    def _load(self, *point: tuple[str, str]) -> Scenario:
        file = self.folder / self.kit.scenario
        script = self.kit.script and self.folder / self.kit.script
        settings = self.kit.settings | dict(point)
        scenario, problems = load_draft(
            file, read_text(file), script, settings, kinds=self.kinds, strict=False
        )
        problems.raise_any()
        return scenario


def main() -> None:
    # Whatever a plug-in prints must not come between the answers.
    answers, lines = os.fdopen(os.dup(1), "w", encoding="utf-8"), SimpleQueue[bytes]()
    os.dup2(2, 1)
    logging.getLogger("dwellsim.compiled").disabled = "--quiet" in sys.argv

    def listen() -> None:
        for line in sys.stdin.buffer:
            lines.put(line)
        os._exit(0)  # the batch is gone, however that came about

    threading.Thread(target=listen, daemon=True).start()
    try:
        bench = BatchWorker(BatchFiles.model_validate_json(lines.get()), Path(sys.argv[1]))
    except (DwellsimError, OSError) as error:
        print(json.dumps(str(error)), file=answers, flush=True)
        os._exit(1)
    gc.freeze()  # what has been imported stays, so the collector need not look at it again
    with suppress(BrokenPipeError):
        print(file=answers, flush=True)
        while True:
            job, out = json.loads(lines.get())
            outcome = bench.attempt(BatchJob.model_validate(job), Path(out))
            print(outcome.model_dump_json(), file=answers, flush=True)


if __name__ == "__main__":
    try:
        main()
    finally:
        os._exit(1)  # the listening thread would hold up an ordinary exit
