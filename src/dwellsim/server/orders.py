"""What the server asks of the process of a run."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from dwellsim.options.running import BrokerOptions, RunOptions
from dwellsim.server.schemas import RequestModel, option


class RunChoices(RequestModel):
    """The options of `dwellsim run` that a request may give."""

    settings: dict[str, Any] = option(RunOptions, "settings", default={})
    seed: int | None = option(RunOptions, "seed")
    duration: str | None = option(RunOptions, "duration")
    speed: float | None = option(RunOptions, "speed")
    paused: bool = Field(False, description="Whether it waits at its start.")
    mqtt: str | None = option(RunOptions, "link")
    max_rate: float | None = option(BrokerOptions, "max_rate")
    lockstep: bool = option(BrokerOptions, "lockstep")
    programs: int | None = option(BrokerOptions, "programs")
    lockstep_timeout_s: float = option(BrokerOptions, "lockstep_timeout_s")
    zigbee2mqtt: bool | None = Field(
        None,
        title="as Zigbee2MQTT",
        description="Whether it uses Zigbee2MQTT's topics and payloads on the broker. "
        "By default, as the scenario says.",
    )
    cosim: dict[str, list[str]] = option(
        RunOptions,
        "cosim",
        default={},
        description="For each outside simulator, tcp://HOST:PORT and then the spares' addresses.",
    )


class RunOrder(RunChoices):
    """What the server sends to a run's process. Its paths never come from a request."""

    scenario: Path
    #: Whether `scenario` is a run, whose messages from outside come again too.
    repeats: bool = False
    script: Path | None = None
    plugins: list[Path] = Field([])


class RunControl(RequestModel):
    """A request to play, pause, step or stop a live run, or to change its speed."""

    do: Literal["play", "pause", "step", "stop"] | None = Field(
        None, description="A step ends in a pause. A stop ends the run as a complete one."
    )
    length: str = Field("1s", description="The length of a step.")
    speed: float | None = Field(
        None, description="If given, the speed from now on. Null is as fast as possible."
    )
