"""What a corpus keeps on disk, and what it sends to its workers."""

from typing import Any

from pydantic import field_validator

from dwellsim.core.result_files import CORPUS_FILE
from dwellsim.core.specs import parse_duration
from dwellsim.study.batch.records import BatchJob, JobList, WorkerSetup

#: The zone of every home. It has no clock changes, so a time in SQL is the home's own clock.
TIMEZONE = "UTC"
#: More than a corpus has homes, so that corpora of different seeds share none.
_SEEDS_APART = 1_000_000


class HomeRecipe(WorkerSetup):
    """The setup of a corpus's workers: what all its homes are made with."""

    MAKER = "dwellsim.study.corpus.worker:HomeMaker"

    duration: str
    #: The HomeOptions that differ from their defaults.
    options: dict[str, Any]


class CorpusManifest(JobList):
    """The contents of corpus.json: what the corpus was asked to hold."""

    KIND, UNIT, FILE = "corpus", "home", CORPUS_FILE

    count: int
    seed: int
    duration: str
    options: dict[str, Any]
    #: The SHA-256 of the generator and the personas, which shows whether they have changed.
    fingerprint: str

    @field_validator("duration")
    @classmethod
    def _is_a_duration(cls, text: str) -> str:
        parse_duration(text)
        return text

    @property
    def size(self) -> int:
        return self.count

    @property
    def recipe(self) -> HomeRecipe:
        return HomeRecipe(version=self.version, duration=self.duration, options=self.options)

    def job(self, number: int) -> BatchJob:
        return BatchJob(number=number, seed=home_seed(self.seed, number))

    def failure(self, number: int, error: str) -> str:
        return f"Home {number} (seed {self.job(number).seed}): {error}"

    def options_of(self, number: int) -> dict[str, Any]:
        """The options with which `new` generates that same home."""
        return {"seed": self.job(number).seed, **self.options, "timezone": self.timezone}


def home_seed(corpus_seed: int, number: int) -> int:
    return corpus_seed * _SEEDS_APART + number
