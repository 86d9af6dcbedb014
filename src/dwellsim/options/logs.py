"""The options for studying real logs: comparing them, acting them out and learning from them."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dwellsim.core import limits
from dwellsim.options.kinds import CountKind, FolderKind, OptionKind, PathKind, TextKind
from dwellsim.options.model import CommandOptions
from dwellsim.options.shared import DateOrder, LogZone, PluginFiles, Settings, StudyProgress

if TYPE_CHECKING:
    import dwellsim

#: How many runs `learn` can adjust a twin with.
LEARNING_TRIALS = 6

_Activity = Annotated[
    str | None, TextKind("An episode of this activity; R1_NAME for R1's only.", "NAME")
]
_Number = Annotated[
    int | None, CountKind("Which episode of that activity, counted from 1.", 1, limits.LOG_ROWS)
]
_Start = Annotated[
    str | None, OptionKind("In place of an activity: start at this date and time.", "TIME")
]
_End = Annotated[str | None, OptionKind("End at this date and time.", "TIME")]
_RUN_OR_LOG = "A run folder, or a log: its one file, or its folder."


@dataclass(frozen=True)
class CompareOptions(CommandOptions):
    """The options of `compare`."""

    first: Annotated["dwellsim.Run | str | Path", FolderKind(_RUN_OR_LOG, "FIRST")]
    second: Annotated[
        "dwellsim.Run | str | Path",
        FolderKind("The one to compare it with.", "SECOND"),
    ]
    _: KW_ONLY
    activity: _Activity = None
    number: _Number = None
    start: _Start = None
    end: _End = None
    date_order: DateOrder = None
    timezone: LogZone = None
    plan: Annotated[
        str | Path | None, OptionKind("For a log: the types of its sensors.", "SCENARIO")
    ] = None
    plugins: PluginFiles = ()
    out: Annotated[
        str | Path | None, PathKind("A new folder for a report with pictures.", "DIR")
    ] = None


@dataclass(frozen=True)
class EpisodeOptions(CommandOptions):
    """The options of `episode`."""

    run: Annotated["dwellsim.Run | str | Path", FolderKind(_RUN_OR_LOG, "LOG")]
    out: Annotated[str | Path, PathKind("The new .yaml file, or a new folder.", "PATH")]
    _: KW_ONLY
    plan: Annotated[
        str | Path | None, OptionKind("Its plan and sensors. By default the run's.", "SCENARIO")
    ] = None
    activity: _Activity = None
    number: _Number = None
    start: _Start = None
    end: _End = None
    residents: Annotated[
        int | None,
        CountKind(
            "By default, as many as the labels or the plan have.", 1, limits.EPISODE_RESIDENTS
        ),
    ] = None
    date_order: DateOrder = None
    timezone: LogZone = None
    plugins: PluginFiles = ()
    on_progress: StudyProgress = None


@dataclass(frozen=True)
class LearnOptions(CommandOptions):
    """The options of `learn`."""

    log: Annotated[
        "dwellsim.Run | str | Path | Sequence[str | Path]",
        OptionKind("The files of a log, or one run folder.", "LOG...", typed_as=list[Path]),
    ]
    _: KW_ONLY
    plan: Annotated[
        "str | Path | dwellsim.Scenario | None",
        OptionKind(
            "The home, with its sensors under the log's names. By default, a plan is worked out "
            "from the log.",
            "SCENARIO",
        ),
    ] = None
    out: Annotated[str | Path | None, PathKind("The new scenario.", "FILE")] = None
    residents: Annotated[
        int | None,
        CountKind(
            "By default, those whom the labels name, or the plan's people.",
            1,
            limits.TWIN_RESIDENTS,
        ),
    ] = None
    date_order: DateOrder = None
    timezone: LogZone = None
    trials: Annotated[
        int, CountKind("How many runs adjust the twin. Fewer are quicker.", 0, LEARNING_TRIALS)
    ] = LEARNING_TRIALS
    settings: Settings = None
    plugins: PluginFiles = ()
    on_progress: StudyProgress = None
