"""What any run.json must hold for its readers to trust it. It may hold more."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from dwellsim.core.specs.base import explain


class _InfoPart(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)


class _SensorEntry(_InfoPart):
    type: str
    properties: dict[str, str] = Field(min_length=1)
    room: str | None
    states: list[str]
    commands: list[str]
    initial: dict[str, Any]
    pulses: bool


class _Summary(_InfoPart):
    """Empty until the first flush."""

    simulated_s: float = 0
    readings: int = 0
    rows: dict[str, int] = {}
    people: dict[str, dict[str, float | None]] = {}
    sensors: dict[str, int] = {}
    fleet: dict[str, Any] = {}
    radios: dict[str, dict[str, Any]] = {}
    crowds: dict[str, dict[str, Any]] = {}
    alerts: dict[str, dict[str, Any]] = {}
    expectations: dict[str, dict[str, Any]] = {}
    notes: list[str] = []


class _Info(_InfoPart):
    status: Literal["complete", "incomplete"]
    stopped_by: str | None
    name: str
    seed: int
    parameters: dict[str, Any]
    timezone: str
    start: str
    end: str
    versions: dict[str, str]
    building: bool
    sensors: dict[str, _SensorEntry]
    actuators: dict[str, dict[str, Any]] = {}
    radios: dict[str, dict[str, Any]] = {}
    mqtt: dict[str, Any] = {}
    tables: dict[str, dict[str, str]] = {}
    layers: dict[str, list[str]] = {}
    edits: list[dict[str, Any]]
    parts: dict[str, NonNegativeInt]
    summary: _Summary


def check_info(info: object) -> None:
    """Raises ValueError with the first fault."""
    try:
        _Info.model_validate(info)
    except ValidationError as error:
        raise ValueError(explain(error.errors()[0])[1].rstrip(".")) from None
