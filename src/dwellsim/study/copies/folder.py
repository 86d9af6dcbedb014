"""The folder of a run of many homes: a run folder for each, and what the whole reached."""

from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from dwellsim.engine.expectations import ExpectationError, check_expectations
from dwellsim.runs import open_run
from dwellsim.study.batch.records import RunOutcome
from dwellsim.study.batch.run_set import read_jobs, run_folder
from dwellsim.study.copies.meter import LoadFigures
from dwellsim.study.copies.records import CopiesManifest
from dwellsim.study.corpus.folder import FACTS, HomeSet

if TYPE_CHECKING:
    from dwellsim.study.findings import Findings

_HOMES = pa.schema(
    [
        ("home", pa.int64()),
        ("base", pa.string()),
        ("status", pa.string()),
        *((name, pa.int64()) for name in ("readings", "sent", "received", "ignored")),
        ("error", pa.string()),
        *FACTS,
    ]
)


class Copies(HomeSet[CopiesManifest]):
    """The folder of `run_copies`. Each table is an attribute, with the further column `home`.

    The tables also hold the rows of homes that were stopped or have failed.
    """

    @property
    def figures(self) -> LoadFigures | None:
        """The rate that it reached, and how late it ran. None if it was killed or is running."""
        return self.manifest.figures

    @property
    def homes(self) -> pa.Table:
        """A row for each home, with its seed, the base of its topics and its counts of messages."""
        rows = [
            {"home": number, **self.manifest.homes[number], **outcome.facts, "error": outcome.error}
            for number, outcome in self.outcomes.items()
        ]
        return pa.Table.from_pylist(rows, _HOMES)

    @property
    def finished(self) -> list[int]:
        """The numbers of the homes that have rows."""
        return [number for number, outcome in self.outcomes.items() if outcome.parts]

    @property
    def complete(self) -> bool:
        return all(outcome.complete for outcome in self.outcomes.values())

    def caveat(self) -> str | None:
        if self.complete:
            return None
        ended = self.progress(sum(outcome.complete for outcome in self.outcomes.values()))
        killed = "" if self.figures else " (it was killed, or is still running)"
        why = f" ({self.manifest.stopped_by})" if self.manifest.stopped_by else killed
        return (
            f"This load test is incomplete{why}: {ended} came to their end. "
            "The tables hold the rows that each had written by then."
        )

    def findings(self) -> "Findings":
        from dwellsim.study.copies.summary import summarise

        return summarise(self)


def open_copies(path: str | Path) -> Copies:
    """Open the folder of `run_copies`, finished or not."""
    manifest = read_jobs(CopiesManifest, Path(path))
    outcomes = {
        number: _outcome(run_folder(Path(path), number), manifest.failures.get(number))
        for number in range(manifest.size)
    }
    return Copies(Path(path), manifest, outcomes)


def _outcome(folder: Path, error: str | None) -> RunOutcome:
    if not folder.exists():
        return RunOutcome(
            complete=False, error=error, facts={"status": "failed" if error else "incomplete"}
        )
    run = open_run(folder)
    mqtt = run.summary.get("mqtt", {})
    facts = {
        "status": "failed" if error else run.status,
        "readings": run.summary.get("readings", 0),
        "sent": mqtt.get("sent", 0),
        "received": mqtt.get("received", 0),
        "ignored": run.summary.get("ignored", 0) + mqtt.get("dropped", 0),
    }
    try:
        check_expectations(run, cut_short=not run.complete)
    except ExpectationError as unmet:
        error = error or " ".join(str(unmet).splitlines())
    return RunOutcome(complete=run.complete, error=error, facts=facts, parts=run.info["parts"])
