"""What the server asks of the process of a run."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class RunChoices(BaseModel):
    """How to run a scenario."""

    model_config = ConfigDict(extra="forbid")

    settings: dict[str, Any] = Field({}, description="Values by parameter or dotted path.")
    seed: int | None = None
    duration: str | None = Field(None, description="Such as 90min or 30d.")
    speed: float | None = Field(None, description="1 is real time. Null is as fast as possible.")
    paused: bool = Field(False, description="Whether it waits at its start.")
    mqtt: str | None = Field(None, description="A broker's URL, or embedded:PORT.")
    max_rate: float | None = Field(
        None,
        description="The most messages a second to the broker; 0 is no limit. "
        "Null is 200 on an outside broker, while the run has no speed.",
    )
    cosim: dict[str, list[str]] = Field(
        {}, description="For each outside simulator, tcp://HOST:PORT and then its spares'."
    )


class RunOrder(RunChoices):
    """Its paths are the server's own finding, and never a request's."""

    scenario: Path
    #: Whether `scenario` is a run, whose messages from outside come again too.
    repeats: bool = False
    script: Path | None = None
    plugins: list[Path] = []


class RunControl(BaseModel):
    model_config = ConfigDict(extra="forbid")

    do: Literal["play", "pause", "step", "stop"] | None = Field(
        None, description="A step ends in a pause. A stop ends the run as a complete one."
    )
    length: str = Field("1s", description="Of a step.")
    speed: float | None = Field(
        None, description="If given, the speed from now on. Null is as fast as possible."
    )
