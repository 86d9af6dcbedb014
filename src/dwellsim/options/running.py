"""The options for running a scenario: in the simulator, onto a broker, or on a board."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import KW_ONLY, dataclass
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.options.kinds import (
    ChoiceKind,
    CountKind,
    DurationKind,
    MappingKind,
    ObjectKind,
    OptionKind,
    PathKind,
    RateKind,
    SwitchKind,
    TextKind,
    TimeoutKind,
)
from dwellsim.options.model import CommandOptions
from dwellsim.options.shared import (
    NewFolder,
    PluginFiles,
    RunArgument,
    ScenarioArgument,
    ScriptFile,
    Seed,
    Settings,
    Speed,
)

if TYPE_CHECKING:
    import dwellsim

_BROKER = "A broker, as mqtt://, mqtts://, ws:// or wss://[USER@]HOST[:PORT]; or embedded[:PORT]."


@dataclass(frozen=True)
class StartOptions(CommandOptions):
    """The options of `start`."""

    scenario: ScenarioArgument
    _: KW_ONLY
    script: ScriptFile = None
    seed: Seed = None
    duration: Annotated[
        str | timedelta | None, DurationKind("How long it runs, such as 90min or 30d.")
    ] = None
    settings: Settings = None
    out: Annotated[
        str | Path | None, PathKind("The new run folder. By default runs/NAME-N.", "DIR")
    ] = None
    plugins: PluginFiles = ()
    cosim: Annotated[
        Mapping[str, str | Sequence[str]] | None,
        MappingKind(
            "Where an outside simulator is: its command, or tcp://HOST:PORT. "
            "Further places for the same one are spares.",
            "NAME=WHERE",
        ),
    ] = None
    cosim_timeout_s: Annotated[
        float, TimeoutKind("The seconds that an outside simulator may take to answer.")
    ] = 60


@dataclass(frozen=True, kw_only=True)
class RunOptions(StartOptions):
    """The options of `run`."""

    speed: Speed = None
    link: Annotated[
        "dwellsim.Mqtt | None", ObjectKind(_BROKER, "URL", str, "connected", "dwellsim.Mqtt(url)")
    ] = None
    inputs: Annotated[
        str | Path | None, PathKind("Feed in the messages that this run got by MQTT.", "RUN")
    ] = None
    http: Annotated[
        "dwellsim.Http | None",
        ObjectKind("Serve it as a Web of Things.", "PORT", int, "serving", "dwellsim.Http(port)"),
    ] = None
    steering: "dwellsim.Steering | None" = None
    on_reading: Callable[[Any], object] | None = None
    on_progress: Callable[[Any], object] | None = None

    def __post_init__(self) -> None:
        try:
            super().__post_init__()
        except InputError:
            # Other threads may be waiting on the steering. This tells them that the run is over.
            with self.steering.in_use() if self.steering else nullcontext():
                raise


@dataclass(frozen=True)
class BrokerOptions(CommandOptions):
    """The options of a link to an MQTT broker."""

    url: Annotated[str, TextKind(_BROKER, "URL")]
    _: KW_ONLY
    password_file: Annotated[
        str | Path | None,
        PathKind("A file that holds the password. Or set DWELLSIM_MQTT_PASSWORD.", "FILE"),
    ] = None
    ca_file: Annotated[
        str | Path | None, PathKind("The authority that signed the broker's certificate.", "FILE")
    ] = None
    cert_file: Annotated[str | Path | None, PathKind("A client certificate.", "FILE")] = None
    key_file: Annotated[
        str | Path | None, PathKind("The certificate's key, if it is in a separate file.", "FILE")
    ] = None
    version: Annotated[
        str | None,
        ChoiceKind("3.1.1 or 5. By default 5, if the broker has it.", "V", ("3.1.1", "5")),
    ] = None
    max_rate: Annotated[
        float | None,
        RateKind(
            "The most messages a second; 0 is no limit. By default 200 on an outside broker, "
            "unless you give the run a speed."
        ),
    ] = None
    client_per_sensor: Annotated[bool, SwitchKind("Give each sensor its own connection.")] = False
    home_assistant: Annotated[bool, SwitchKind("Make the home appear in Home Assistant.")] = False
    forget: Annotated[
        bool, SwitchKind("At the end, clear all that was retained, entities too.")
    ] = False
    wait: Annotated[
        str | timedelta, DurationKind("Connect, then wait this long for subscribers.")
    ] = "0s"
    lockstep: Annotated[
        bool, SwitchKind("Hold the clock until the programs on the broker have answered.")
    ] = False
    programs: Annotated[
        int | None, CountKind("How many programs a run in lock-step waits for.", 1, 1_000)
    ] = None
    lockstep_timeout_s: Annotated[
        float, TimeoutKind("The seconds that a program may take to answer a step.")
    ] = 30
    notify: Callable[[str], object] = lambda line: None


@dataclass(frozen=True)
class ReplayOptions(CommandOptions):
    """The options of `replay`."""

    run: RunArgument
    link: Annotated["dwellsim.Mqtt | str", OptionKind(_BROKER, "URL")]
    _: KW_ONLY
    speed: Speed = None
    settings: Annotated[
        Mapping[str, object] | None,
        MappingKind("Replace keys of the scenario's mqtt, such as mqtt.qos.", "KEY=VALUE"),
    ] = None


@dataclass(frozen=True)
class DeployOptions(CommandOptions):
    """The options of `deploy`."""

    scenario: ScenarioArgument
    node: Annotated[str, TextKind("One of the scenario's nodes.", "NODE")]
    out: NewFolder
    _: KW_ONLY
    mqtt: Annotated[
        "dwellsim.Mqtt | str",
        OptionKind("The broker, as mqtt:// or mqtts://[USER@]HOST[:PORT].", "URL"),
    ] = "mqtt://127.0.0.1"
    wifi: Annotated[
        str | None, TextKind("The network to join, with DWELLSIM_WIFI_PASSWORD.", "NAME")
    ] = None
    copy: Annotated[
        str | None, TextKind("Copy with mpremote to the board on this port, or `auto`.", "PORT")
    ] = None
    seed: Seed = None
    settings: Settings = None
    plugins: PluginFiles = ()
    notify: Callable[[str], object] = print

    def check_together(self) -> None:
        if self.copy is not None and self.wifi is None:
            message = f"a board needs a network to join. Give its name in {Option.WIFI}."
            raise InputError.at(Option.COPY, message)
