"""The options for running many homes at once on one broker."""

from dataclasses import KW_ONLY, dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dwellsim.core import limits
from dwellsim.options.homes import HomeOptions
from dwellsim.options.kinds import CountKind, DurationKind, OptionKind, PathKind
from dwellsim.options.shared import PluginFiles, ScriptFile, Settings, Speed, StudyProgress

if TYPE_CHECKING:
    from collections.abc import Mapping

    import dwellsim

#: In place of a scenario, this asks for generated homes.
RANDOM = "random"


@dataclass(frozen=True)
class CopiesOptions(HomeOptions):
    """The options of `run_copies`. Those of a generated home go only with `random`."""

    scenario: Annotated[
        "str | Path | Mapping[str, object] | dwellsim.Scenario",
        OptionKind(f"A scenario, a corpus folder, or `{RANDOM}` for generated homes.", "SCENARIO"),
    ]
    _: KW_ONLY
    copies: Annotated[
        int,
        CountKind(
            "Run this many homes at once on the broker. The scenario may then also be a corpus, "
            f"or `{RANDOM}` for generated homes.",
            1,
            limits.CLIENTS,
        ),
    ]
    link: Annotated["dwellsim.Mqtt | str", OptionKind("The broker, as for `run`.", "URL")]
    speed: Speed = None
    duration: Annotated[
        str | timedelta | None, DurationKind("How long each home runs, such as 90min.")
    ] = None
    seed: Annotated[
        int | None, CountKind("The seed from which each home gets its own.", 0, 2**32 - 1)
    ] = None
    script: ScriptFile = None
    settings: Settings = None
    plugins: PluginFiles = ()
    out: Annotated[
        str | Path | None, PathKind("The new folder. By default runs/NAME-copies-N.", "DIR")
    ] = None
    on_progress: StudyProgress = None
