"""The options that several commands have."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dwellsim.core import limits
from dwellsim.options.kinds import (
    CountKind,
    FolderKind,
    ListKind,
    MappingKind,
    OptionKind,
    PathKind,
    SeedKind,
    SpeedKind,
    TextKind,
)

if TYPE_CHECKING:
    import dwellsim

_SCENARIO = "A scenario file or folder, an example, or a Linac plan.", "SCENARIO"
#: For the commands that copy the scenario's files, and so take no dict.
ScenarioFile = Annotated[str | Path, PathKind(*_SCENARIO, typed_as=str)]
ScenarioArgument = Annotated[
    "str | Path | Mapping[str, object] | dwellsim.Scenario", OptionKind(*_SCENARIO)
]
RunArgument = Annotated["dwellsim.Run | str | Path", FolderKind("A run folder.", "RUN")]
ScriptFile = Annotated[
    str | Path | None, PathKind("An AIL script, in place of the scenario's own.", "FILE")
]
Settings = Annotated[
    Mapping[str, object] | None,
    MappingKind("Set a parameter, or any value by its dotted path.", "KEY=VALUE"),
]
PluginFiles = Annotated[
    Iterable[str | Path],
    ListKind(PathKind("Run this file for more kinds of sensor, model or simulator.", "FILE.py")),
]
Seed = Annotated[int | None, SeedKind("The seed of all random draws, in place of the scenario's.")]
Speed = Annotated[float | None, SpeedKind("Pace the run: 1 is real time, 60 a minute a second.")]
DateOrder = Annotated[
    str | None, TextKind("How a log writes dates such as 2/1/2009: dmy, mdy or ymd.", "ORDER")
]
LogZone = Annotated[
    str | None, TextKind("The time zone of a log's clock, such as America/Los_Angeles.", "ZONE")
]
NewFolder = Annotated[str | Path, PathKind("The new folder.", "DIR")]
Workers = Annotated[
    int | None, CountKind("Runs at a time. By default one for each core.", 1, limits.WORKERS)
]
Scheduler = Annotated[
    str | None, TextKind("A Dask cluster to run on, as tcp://HOST:PORT.", "ADDRESS")
]
#: It is called with the share that is done, or None if that is unknown, and a few words.
StudyProgress = Callable[[float | None, str], object] | None
