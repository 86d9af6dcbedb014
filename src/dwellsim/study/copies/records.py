"""What a run of many homes keeps on disk, beside their run folders."""

from typing import Any

from pydantic import Field

from dwellsim.core.interrupts import KILL_SIGNALS
from dwellsim.study.batch.records import BatchJob, JobList
from dwellsim.study.copies import COPIES_FILE
from dwellsim.study.copies.meter import LoadFigures


class CopiesManifest(JobList):
    """The contents of copies.json."""

    KIND, UNIT, FILE = "load test", "home", COPIES_FILE

    broker: str
    #: The speed that was asked for.
    speed: float | None
    #: For each home: its seed, the base of its topics, and whatever the generator says of it.
    homes: list[dict[str, Any]]
    #: Why each home that failed did so, by its number.
    failures: dict[int, str] = Field(default_factory=dict)
    #: The rest is written at the end, so a run that was killed has none.
    stopped_by: str | None = None
    figures: LoadFigures | None = None
    notes: list[str] = Field(default_factory=list)

    @property
    def was_interrupted(self) -> bool:
        return self.stopped_by in ("Ctrl-C", *(each.name for each in KILL_SIGNALS))

    @property
    def size(self) -> int:
        return len(self.homes)

    def job(self, number: int) -> BatchJob:
        return BatchJob(number=number, seed=self.homes[number]["seed"])

    def failure(self, number: int, error: str) -> str:
        seed = self.homes[number].get("seed")
        return f"Home {number}{'' if seed is None else f' (seed {seed})'}: {error}"
