"""Gauges: the sensors that follow one quantity of the building, as real ones do."""

import math
from collections.abc import Mapping
from typing import ClassVar, Self

from pydantic import Field, model_validator

from dwellsim.core.specs import Name
from dwellsim.core.specs.base import Names
from dwellsim.core.specs.durations import Period
from dwellsim.sensors.kinds import Phase, Sensor

Properties = Mapping[str, str]


class Gauge(Sensor):
    """Reports when its value changes, on a period, or both."""

    #: Its two states, at rest and in use; none if it reports a number.
    states: ClassVar[tuple[str, ...]] = ()

    period: Period | None = Field(None, description="It also reports this often.")
    on_change: bool = Field(True, description="Whether it reports when its value changes.")
    phase: Phase = None

    @model_validator(mode="after")
    def _ever_reports(self) -> Self:
        if not self.on_change and self.period is None:
            raise ValueError("with on_change: false it needs a period.")
        return self


class MotionSensor(Gauge):
    """A passive infrared sensor: ON while anyone in sight moves, OFF `hold` after they stop."""

    properties: ClassVar[Properties] = {"motion": "ON or OFF"}
    watches: ClassVar[bool] = True
    states: ClassVar[tuple[str, ...]] = ("OFF", "ON")

    hold: Period = Field("2s", description="How long it stays ON after the last movement.")  # type: ignore[assignment]
    hold_spread: float = Field(
        0, ge=0, le=1, description="How the hold varies from time to time: at 0.2, by about 20 %."
    )
    facing: float | None = Field(
        None,
        ge=-360,
        le=360,
        description="Degrees: 0 is to the right, 90 down. By default, all round.",
    )
    angle: float | None = Field(
        None, gt=0, le=360, description="Its field of view around `facing`; by default 100."
    )
    sensitivity: float = Field(0.85, ge=0, le=1, description="The share of small movements seen.")

    @model_validator(mode="after")
    def _faces_some_way(self) -> Self:
        if self.angle is not None and self.facing is None:
            raise ValueError("an angle needs facing, the direction of its middle.")
        return self


class PressureSensor(Gauge):
    """A mat: ON while anyone is in its area, moving or not."""

    properties: ClassVar[Properties] = {"pressure": "ON or OFF"}
    watches: ClassVar[bool] = True
    states: ClassVar[tuple[str, ...]] = ("OFF", "ON")


class FixtureGauge(Gauge):
    """A gauge on one fixture: an object, a door, a window, or with `room`, that room's light."""

    ways: ClassVar[tuple[str, ...]] = ("object",)


class ContactSensor(FixtureGauge):
    """On a door, a window, or an object such as a cabinet. A shut door opens as people pass."""

    properties: ClassVar[Properties] = {"contact": "OPEN or CLOSED"}
    states: ClassVar[tuple[str, ...]] = ("CLOSED", "OPEN")
    ways: ClassVar[tuple[str, ...]] = ("door", "window", "object")

    window: Name | None = Field(None, description="The window that it is on.")


class ItemSensor(FixtureGauge):
    """A tag on an object that is taken and put back."""

    properties: ClassVar[Properties] = {"item": "PRESENT or ABSENT"}
    states: ClassVar[tuple[str, ...]] = ("PRESENT", "ABSENT")


class SwitchSensor(FixtureGauge):
    """Says whether an object is switched on."""

    properties: ClassVar[Properties] = {"switch": "ON or OFF"}
    states: ClassVar[tuple[str, ...]] = ("OFF", "ON")


class LightSensor(FixtureGauge):
    """Says whether a room's light, or a lamp, is on."""

    properties: ClassVar[Properties] = {"light": "ON or OFF"}
    states: ClassVar[tuple[str, ...]] = ("OFF", "ON")
    ways: ClassVar[tuple[str, ...]] = ("room", "object")


class WearableSensor(Gauge):
    """A fall detector, a call button or the like: ALARM while its wearer does what it `detects`."""

    properties: ClassVar[Properties] = {"alarm": "ALARM or CLEAR"}
    states: ClassVar[tuple[str, ...]] = ("CLEAR", "ALARM")
    ways: ClassVar[tuple[str, ...]] = ("wearer",)

    wearer: Name = Field(description="The person who wears it.")
    detects: Names = Field(["fall"], description="Kinds of incident, or activities.")
    delay: Period = Field("2s", description="How long it takes to notice a start or an end.")  # type: ignore[assignment]


class NumberGauge(Gauge):
    #: The decimals that it reports.
    decimals: ClassVar[int] = 1
    #: The least and the most that it can report, whatever its faults.
    scale: ClassVar[tuple[float, float]] = (0, math.inf)

    threshold: float = Field(0, ge=0, description="The least change that it reports.")


class Meter(NumberGauge):
    """Adds up one object, all in a room, or with neither, the whole building."""

    ways: ClassVar[tuple[str, ...]] = ("object", "room")
    needs_place: ClassVar[bool] = False


class PowerSensor(Meter):
    """The power drawn by an object or actuator, a room, or with neither, the whole building."""

    properties: ClassVar[Properties] = {"power": "W"}


class WaterSensor(Meter):
    """The water drawn by an object, by a room, or with neither, by the whole building."""

    properties: ClassVar[Properties] = {"flow": "litres a minute"}
    decimals: ClassVar[int] = 2


class AirGauge(NumberGauge):
    """Follows the air of the room that it is in. Its property names the quantity."""

    period: Period | None = Field("15min", description="It also reports this often.")  # type: ignore[assignment]


class TemperatureSensor(AirGauge):
    """The temperature of its room."""

    properties: ClassVar[Properties] = {"temperature": "°C"}
    scale: ClassVar[tuple[float, float]] = (-273.15, math.inf)
    decimals: ClassVar[int] = 2

    threshold: float = Field(0.3, ge=0, description="The least change that it reports.")


class HumiditySensor(AirGauge):
    """The relative humidity of its room."""

    properties: ClassVar[Properties] = {"humidity": "%"}
    scale: ClassVar[tuple[float, float]] = (0, 100)

    threshold: float = Field(3, ge=0, description="The least change that it reports.")


class Co2Sensor(AirGauge):
    """The CO2 of its room."""

    properties: ClassVar[Properties] = {"co2": "ppm"}
    decimals: ClassVar[int] = 0

    threshold: float = Field(50, ge=0, description="The least change that it reports.")


class IlluminanceSensor(AirGauge):
    """The light level of its room, from daylight and lamps."""

    properties: ClassVar[Properties] = {"illuminance": "lx"}
    decimals: ClassVar[int] = 0

    threshold: float = Field(50, ge=0, description="The least change that it reports.")
