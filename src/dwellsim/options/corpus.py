"""The options of a corpus of generated homes."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Annotated

from dwellsim.core import limits
from dwellsim.options.homes import HomeOptions
from dwellsim.options.kinds import CountKind, DurationKind, PathKind
from dwellsim.options.shared import Scheduler, StudyProgress, Workers


@dataclass(frozen=True, kw_only=True)
class CorpusOptions(HomeOptions):
    """The options of `homes`."""

    count: Annotated[int, CountKind("How many homes.", 1, limits.BATCH_RUNS)]
    out: Annotated[
        str | Path, PathKind("A new folder; or that of this corpus, to resume or extend it.", "DIR")
    ]
    duration: Annotated[
        str | timedelta, DurationKind("How long each home is simulated.", shortest="1min")
    ] = "14d"
    seed: Annotated[
        int, CountKind("The corpus's seed. Corpora of two seeds share no home.", 0, 2**32 - 1)
    ] = 0
    workers: Workers = None
    scheduler: Scheduler = None
    on_progress: StudyProgress = None
