"""The options for querying, exporting and reporting on a run, and for its test collection."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dwellsim.core import limits
from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.options.defaults import (
    CASES,
    DEFAULT_HISTORY,
    DEFAULT_MOMENTS,
    DEFAULT_WINDOW,
    LIFECYCLES,
)
from dwellsim.options.kinds import (
    ChoiceKind,
    CountKind,
    DurationKind,
    FolderKind,
    OptionKind,
    PathKind,
    SeedKind,
    SwitchKind,
    TextKind,
)
from dwellsim.options.model import CommandOptions
from dwellsim.options.shared import NewFolder, PluginFiles, RunArgument

if TYPE_CHECKING:
    import dwellsim

_Results = Annotated[
    "dwellsim.Run | dwellsim.Batch | dwellsim.Corpus | dwellsim.Copies | str | Path",
    FolderKind("The folder of a run, a batch or a corpus.", "RUN"),
]
_Moment = Annotated[
    str | timedelta | datetime | None,
    OptionKind("The moment, such as 12h or a date and time. By default the run's end.", "TIME"),
]


@dataclass(frozen=True)
class QueryOptions(CommandOptions):
    """The options of `query`."""

    folder: _Results
    sql: Annotated[
        str, TextKind("DuckDB SQL over readings, positions and the other tables.", "SQL")
    ]


@dataclass(frozen=True)
class ExportOptions(CommandOptions):
    """The options of `export`. Each format refuses those that it does not take."""

    run: _Results
    format: Annotated[
        str, TextKind("csv, features, windows, casas, xes, ocel, jsonl or linac.", "F")
    ]
    out: Annotated[
        str | Path, PathKind("The new file; or a new folder, if each run needs a file.", "PATH")
    ]
    _: KW_ONLY
    window: Annotated[
        str | timedelta | None,
        DurationKind(f"For windows: their length. By default {DEFAULT_WINDOW}.", shortest="1s"),
    ] = None
    events: Annotated[
        str | None,
        ChoiceKind(
            "For xes and ocel: activities, sensors or both.",
            "WHAT",
            ("activities", "sensors", "both"),
        ),
    ] = None
    case: Annotated[
        str | None, ChoiceKind("For xes: person-day (the default), person or day.", "WHAT", CASES)
    ] = None
    lifecycle: Annotated[
        str | None,
        ChoiceKind("For xes: both (the default), or complete alone.", "WHAT", LIFECYCLES),
    ] = None


@dataclass(frozen=True)
class ReportOptions(CommandOptions):
    """The options of `report`."""

    folder: _Results
    out: Annotated[
        str | Path | None, PathKind("The page. By default report.html in that folder.", "FILE")
    ] = None
    plugins: PluginFiles = ()


@dataclass(frozen=True)
class CollectionOptions(CommandOptions):
    """The options of `collection`."""

    run: RunArgument
    out: NewFolder
    at: _Moment = None
    history: Annotated[
        int, CountKind("How many events and observations a document holds.", 1, limits.HISTORY)
    ] = DEFAULT_HISTORY
    follow: Annotated[bool, SwitchKind("Keep it up to date with a run that is going on.")] = False

    def check_together(self) -> None:
        if self.follow and self.at is not None:
            message = f"{Option.FOLLOW} keeps up with the run, and takes no time of its own."
            raise InputError.at(Option.AT, message)


@dataclass(frozen=True)
class TopicsOptions(CommandOptions):
    """The options of `topics`."""

    run: RunArgument
    out: NewFolder
    at: Annotated[
        str | timedelta | datetime | None,
        OptionKind("The last moment, such as 12h or a date and time. By default the end.", "TIME"),
    ] = None
    count: Annotated[
        int,
        CountKind(
            "How many test topics to generate. More are made for training.", 1, limits.TOPICS
        ),
    ] = 50
    seed: Annotated[int, SeedKind("The seed of the generated topics.")] = 0
    topics: Annotated[
        str | Path | None, PathKind("Your own topics, in place of generated ones.", "FILE")
    ] = None
    baselines: Annotated[bool, SwitchKind("Score BM25 and BM25F on the test topics.")] = False
    on_progress: Callable[[str], object] = lambda line: None
    moments: Annotated[
        int | None,
        CountKind(
            f"How many moments the collection spans. By default {DEFAULT_MOMENTS}, or 1 if a time "
            "or your own topics are given.",
            1,
            100,
        ),
    ] = None
    dense: Annotated[bool, SwitchKind("Score a dense retriever too. It needs an extra.")] = False
    model: Annotated[
        str, TextKind("The dense retriever's model: a name on Hugging Face, or a folder.", "NAME")
    ] = "Xenova/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class ScoreOptions(CommandOptions):
    """The options of `score`."""

    folder: Annotated[str | Path, PathKind("The folder that `topics` wrote.", "DIR")]
    ranking: Annotated[str | Path, PathKind("A TREC run file.", "RANKING")]
    split: Annotated[
        str, ChoiceKind("Whose judgements to use.", "NAME", ("test", "dev", "train"))
    ] = "test"
