"""The options of batches, forecasts and placements."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dwellsim.core import limits
from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.options.kinds import (
    ChoiceKind,
    CountKind,
    DurationKind,
    FolderKind,
    ListKind,
    MappingKind,
    NumberKind,
    OptionKind,
    PathKind,
    SeedKind,
    SeedsKind,
    SpeedKind,
    SwitchKind,
    TextKind,
)
from dwellsim.options.model import CommandOptions
from dwellsim.options.shared import (
    PluginFiles,
    ScenarioArgument,
    ScenarioFile,
    Scheduler,
    ScriptFile,
    Settings,
    StudyProgress,
    Workers,
)

if TYPE_CHECKING:
    import dwellsim


@dataclass(frozen=True)
class BatchOptions(CommandOptions):
    """The options of `batch`."""

    scenario: ScenarioFile
    _: KW_ONLY
    out: Annotated[
        str | Path, PathKind("A new folder; or that of this batch, to resume it.", "DIR")
    ]
    seeds: Annotated[
        int | Sequence[int],
        SeedsKind("How many seeds, counted from the scenario's own.", 1, limits.BATCH_RUNS),
    ] = 10
    vary: Annotated[
        Mapping[str, Iterable[object] | str] | None,
        MappingKind("A parameter or dotted path, with a,b,c or FROM..TO[:STEP].", "KEY=VALUES"),
    ] = None
    sample: Annotated[
        int | None,
        CountKind("Try only this many combinations of the values.", 1, limits.BATCH_RUNS),
    ] = None
    duration: Annotated[str | timedelta | None, DurationKind("How long each run is.")] = None
    script: ScriptFile = None
    settings: Settings = None
    plugins: PluginFiles = ()
    workers: Workers = None
    scheduler: Scheduler = None
    on_progress: StudyProgress = None


@dataclass(frozen=True)
class ForecastOptions(CommandOptions):
    """The options of `forecast`."""

    scenario: ScenarioArgument
    _: KW_ONLY
    source: Annotated[
        "dwellsim.Run | str | Path | None", FolderKind("Replay this run or imported log.", "RUN")
    ] = None
    mqtt: Annotated[
        "dwellsim.Mqtt | str | None",
        OptionKind("Follow the building on this broker, and publish alerts there.", "URL"),
    ] = None
    seed: Annotated[
        int | None, SeedKind("The seed of the simulated twin. By default a new one.")
    ] = None
    duration: Annotated[
        str | timedelta | None, DurationKind("How long it follows the building.")
    ] = None
    copies: Annotated[
        int | None, CountKind("How many copies run ahead for each forecast.", 2, limits.COPIES)
    ] = None
    countermeasure: Annotated[
        bool | None,
        SwitchKind("Whether alerts are acted on. By default in a twin, and not on a broker."),
    ] = None
    learn: Annotated[
        Iterable[str | Path],
        ListKind(PathKind("Learn a second predictor from this run, or folder of runs.", "DIR")),
    ] = ()
    learn_seeds: Annotated[
        int, CountKind("Learn a second predictor from so many simulated runs.", 0, limits.COPIES)
    ] = 0
    predictor: Annotated[
        str | Path | None, PathKind("Use the predictor that an earlier forecast learned.", "FILE")
    ] = None
    speed: Annotated[float, SpeedKind("The speed of a simulated building on the broker.")] = 1
    out: Annotated[
        str | Path | None, PathKind("The new folder. By default runs/NAME-forecast-N.", "DIR")
    ] = None
    settings: Settings = None
    plugins: PluginFiles = ()
    on_progress: StudyProgress = None

    def check_together(self) -> None:
        if self.seed is not None and (self.source or self.mqtt):
            message = "this is the seed of a simulated twin. Leave it out here."
            raise InputError.at(Option.SEED, message)
        if self.countermeasure and self.source:
            message = "a stored run is over, and cannot be acted on."
            raise InputError.at(Option.COUNTERMEASURE, message)
        if self.speed != 1 and (self.source or not self.mqtt):
            message = "this is the speed of a building that is followed on a broker."
            raise InputError.at(Option.SPEED, f"{message} Leave it out here.")
        if self.predictor and (self.learn or self.learn_seeds):
            raise InputError.at(Option.PREDICTOR, "either learn a predictor or give one, not both.")


@dataclass(frozen=True)
class PlaceOptions(CommandOptions):
    """The options of `place`."""

    scenario: ScenarioFile
    _: KW_ONLY
    sensors: Annotated[int, CountKind("How many new motion sensors.", 0, limits.PLACED_DEVICES)] = 0
    access_points: Annotated[
        int,
        CountKind(
            "How many new access points, gateways or border routers.", 0, limits.PLACED_DEVICES
        ),
    ] = 0
    routers: Annotated[
        int, CountKind("How many new routers of a mesh.", 0, limits.PLACED_DEVICES)
    ] = 0
    target: Annotated[
        str | None,
        ChoiceKind(
            "Find the fewest radios that cover all rooms, connect all devices, or both.",
            "rooms|devices|both",
            ("rooms", "devices", "both"),
        ),
    ] = None
    redundant: Annotated[
        bool,
        SwitchKind(
            "The target must still be met if any one hub or router fails. In Zigbee, that holds "
            "only for routers."
        ),
    ] = False
    share: Annotated[
        float | None,
        NumberKind(
            "How much of each room must be covered. By default 0.95, as in the report.",
            "SHARE",
            0.1,
            1,
            "give a share from 0.1 to 1",
        ),
    ] = None
    keep: Annotated[
        bool, SwitchKind("Keep the devices that are there, instead of replacing them.")
    ] = False
    radio: Annotated[
        str | None,
        TextKind(
            "The radios' type: wifi, wifi_5ghz, thread, zigbee, 802.15.4, ble, lorawan or a "
            "plug-in's. A target or routers take the scenario's own. The default is wifi.",
            "TYPE",
        ),
    ] = None
    range_m: Annotated[
        float,
        NumberKind(
            "How far the new sensors see, in metres.",
            "METRES",
            0.5,
            limits.PLACED_RANGE_M,
            f"give from 0.5 to {limits.PLACED_RANGE_M} metres",
        ),
    ] = 4
    seed: Annotated[int | None, SeedKind("The first seed. By default the scenario's.")] = None
    seeds: Annotated[
        int,
        CountKind(
            "How many runs to learn from. As many more judge the result.", 1, limits.PLACING_SEEDS
        ),
    ] = 5
    duration: Annotated[
        str | timedelta | None, DurationKind("How long each trial run is, such as 2d.")
    ] = None
    script: ScriptFile = None
    settings: Settings = None
    plugins: PluginFiles = ()
    out: Annotated[
        str | Path | None, PathKind("The new folder. By default runs/NAME-placed-N.", "DIR")
    ] = None
    on_progress: StudyProgress = None

    def check_together(self) -> None:
        if self.target and self.routers:
            raise InputError.at(Option.ROUTERS, "give either their number or a target, not both.")
        if (self.redundant or self.share) and not (self.target or self.routers):
            message = f"this is part of a target. Give one ({Option.TARGET.set_to('rooms')})."
            raise InputError.at(Option.REDUNDANT if self.redundant else Option.SHARE, message)
        if not (self.sensors or self.access_points or self.routers or self.target):
            message = (
                "give a budget of at least one motion sensor, access point or router "
                f"(such as {Option.SENSORS.set_to(6)} or {Option.ACCESS_POINTS.set_to(2)}), "
                f"or a target ({Option.TARGET.set_to('rooms')})."
            )
            raise InputError.at("place", message)
