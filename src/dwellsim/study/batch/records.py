"""What a batch keeps on disk, and what passes between it and its workers.

A corpus is made in the same way, with its own kinds of `JobList` and `WorkerSetup`.
"""

import hashlib
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from dwellsim.core.result_files import BATCH_FILE
from dwellsim.messages.tables import Table, with_own_tables

FORMAT = 1
#: The folder with a batch's own copy of its scenario.
INPUTS = "inputs"


class BatchJob(BaseModel):
    """One run to make."""

    number: int
    seed: int
    point: dict[str, str] = {}

    def __str__(self) -> str:
        values = "".join(f", {key}={value}" for key, value in self.point.items())
        return f"Run {self.number} (seed {self.seed}{values})"


class BatchInputs(BaseModel):
    """What a batch is made from. Paths are those in its BatchFiles, and in its folder `inputs`."""

    #: In the order of the fingerprint, plug-ins included.
    files: list[str]
    scenario: str
    script: str | None
    #: The SHA-256 of each, by path. They are not copied.
    plugins: dict[str, str]
    #: A digest of what the files mean, whatever their comments and layout.
    meaning: str


class JobList(BaseModel):
    """The manifest of a folder of numbered runs: which runs it is to hold."""

    #: What messages call the whole and each run, and the name of this file.
    KIND: ClassVar[str]
    UNIT: ClassVar[str]
    FILE: ClassVar[str]

    format: int = FORMAT
    name: str
    #: The version of dwellsim that began it.
    version: str
    timezone: str
    #: The columns of each table that a layer of the user's own declares.
    own_tables: dict[str, dict[str, str]] = {}

    @property
    def tables(self) -> dict[str, Table]:
        return with_own_tables(self.own_tables)

    @property
    @abstractmethod
    def size(self) -> int: ...

    @abstractmethod
    def job(self, number: int) -> BatchJob: ...

    def failure(self, number: int, error: str) -> str:
        """The line that reports what went wrong with a run."""
        return f"{self.job(number)}: {error}"


class Manifest(JobList):
    """The contents of batch.json: what the batch was asked to do."""

    KIND, UNIT, FILE = "batch", "run", BATCH_FILE

    #: SHA-256 of the scenario's files, the script and the plug-ins.
    fingerprint: str
    #: A batch from an early version has none.
    inputs: BatchInputs | None = None
    seeds: list[int]
    #: Each combination of the varied values. With nothing varied there is one, and it is empty.
    points: list[dict[str, str]]
    sampled: bool
    duration: str | None
    settings: dict[str, Any]
    #: The parameters that are not varied.
    parameters: dict[str, Any]
    #: What each of the scenario's metrics means.
    metrics: dict[str, str]

    @property
    def size(self) -> int:
        return len(self.seeds) * len(self.points)

    @property
    def varied(self) -> list[str]:
        return list(self.points[0])

    def job(self, number: int) -> BatchJob:
        """Runs are numbered seed by seed, so that a stopped batch has whole pairs to compare."""
        seed, point = divmod(number, len(self.points))
        return BatchJob(number=number, seed=self.seeds[seed], point=self.points[point])


class WorkerSetup(BaseModel):
    """All that a worker needs, so that it reads nothing from the disk of whoever sent it."""

    #: The RunMaker that each worker process makes from it, as MODULE:CLASS.
    MAKER: ClassVar[str]

    version: str


class BatchFiles(WorkerSetup):
    """The setup of a batch's workers: the scenario's files, and the options for every run."""

    MAKER = "dwellsim.study.batch.worker:BatchWorker"
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    #: By relative path. The next three name some of them.
    files: dict[str, bytes]
    scenario: str
    script: str | None
    plugins: list[str]
    settings: dict[str, Any]
    duration: str | None


class RunOutcome(BaseModel):
    """How a run ended."""

    #: Whether it reached its end. Only then are its tables kept.
    complete: bool
    #: Why it did not; or else its unmet expectations, and its metrics that failed.
    error: str | None = None
    metrics: dict[str, float | None] = {}
    #: For a home of a corpus, what the generator says of it.
    facts: dict[str, int | float | str] = {}
    #: How many Parquet files each table has.
    parts: dict[str, int] = {}
    #: The process that made it, as HOST:PID, and its CPU seconds for this run.
    worker: str | None = None
    cpu_s: float | None = None


def digest_of(files: Mapping[str, bytes]) -> str:
    """A SHA-256 of the files' contents, in their order."""
    digests = b"".join(hashlib.sha256(content).digest() for content in files.values())
    return hashlib.sha256(digests).hexdigest()
