"""Gauges that follow one fixture: an object, a door, a window or a room's light."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from dwellsim.core.specs import Name
from dwellsim.messages.home import SensorInfo
from dwellsim.sensors import products
from dwellsim.sensors.gauges.base import PRODUCT, SWITCHING, Gauge
from dwellsim.sensors.gauges.sources import (
    CountSource,
    GaugeInputs,
    SourceContext,
    TrueValueSource,
    TrueValueSteps,
)
from dwellsim.sensors.kinds import Properties
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.space import Plan


class FixtureSource(CountSource):
    """A source that gives each gauge 1 while its fixture is on or open, and 0 otherwise."""

    is_local: ClassVar[bool] = True

    def __init__(self, gauges: Mapping[int, MountedSensor], context: SourceContext) -> None:
        super().__init__(gauges, context)
        plan = context.site.plan
        self.fixture_of: dict[int, int] = {}
        for number, mounted in gauges.items():
            gauge: Any = mounted.sensor
            self.fixture_of[number] = gauge.fixture_in(plan)
            self.counts[number] = int(plan.fixtures[self.fixture_of[number]].starts_on)

    def fixtures(self) -> set[int]:
        return set(self.fixture_of.values())

    def advance(self, inputs: GaugeInputs) -> Iterator[tuple[int, TrueValueSteps]]:
        switches = inputs.switches
        if switched := set(switches.fixture.tolist()):
            events = np.array([switches.time, 2 * switches.on - 1, switches.cause])
            for number, fixture in self.fixture_of.items():
                if fixture in switched:
                    yield number, self.apply(number, events[:, switches.fixture == fixture])


class FixtureGauge(Gauge):
    """A gauge whose `true_value` is given 1 while its fixture is on or open, and 0 otherwise.

    With `room`, the fixture is that room's light.
    """

    source: ClassVar[type[TrueValueSource]] = FixtureSource
    ways: ClassVar[tuple[str, ...]] = ("object",)
    use_commands: ClassVar[tuple[str, str] | None] = SWITCHING

    def fixture_in(self, plan: Plan) -> int:
        """The number of the fixture that it follows."""
        way = str(self.way())
        # An object has two fixtures: its switch, and its "lid", which is opened or taken.
        of_object = "object" if self.use_commands == SWITCHING else "lid"
        family = {"room": "light", "object": of_object}.get(way, way)
        return plan.fixtures.numbers[family, getattr(self, way)]

    def sees_people(self) -> bool:
        return self.door is not None  # a door opens as people pass

    def sensor_info(self, plan: Plan) -> SensorInfo:
        info = super().sensor_info(plan)
        if not self.states:
            return info
        on = np.array([plan.fixtures[self.fixture_in(plan)].starts_on], np.int64)
        first = self.states[bool(np.any(self.true_value(on)))]
        return info._replace(properties={self.quantity(): first})


class ContactSensor(FixtureGauge):
    """A contact on a door, a window, or an object such as a cabinet.

    A shut door opens as people pass.
    """

    properties: ClassVar[Properties] = {"contact": "OPEN or CLOSED"}
    states: ClassVar[tuple[str, ...]] = ("CLOSED", "OPEN")
    ways: ClassVar[tuple[str, ...]] = ("door", "window", "object")
    use_commands: ClassVar[tuple[str, str] | None] = ("open", "close")
    device_class: ClassVar[str | None] = "opening"
    glyph: ClassVar[str | None] = "⊣"
    presets: ClassVar[products.Presets] = products.CONTACT

    product: products.ContactProduct | None = Field(None, description=PRODUCT)
    window: Name | None = Field(None, description="The window that it is on.")


class ItemSensor(FixtureGauge):
    """A tag on an object that is taken and put back."""

    properties: ClassVar[Properties] = {"item": "PRESENT or ABSENT"}
    states: ClassVar[tuple[str, ...]] = ("PRESENT", "ABSENT")
    use_commands: ClassVar[tuple[str, str] | None] = ("take", "put")
    device_class: ClassVar[str | None] = "moving"


class SwitchSensor(FixtureGauge):
    """A sensor that says whether an object is switched on."""

    properties: ClassVar[Properties] = {"switch": "ON or OFF"}
    states: ClassVar[tuple[str, ...]] = ("OFF", "ON")
    device_class: ClassVar[str | None] = "power"


class LightSensor(FixtureGauge):
    """A sensor that says whether a room's light, or a lamp, is on."""

    properties: ClassVar[Properties] = {"light": "ON or OFF"}
    states: ClassVar[tuple[str, ...]] = ("OFF", "ON")
    ways: ClassVar[tuple[str, ...]] = ("room", "rooms", "object")
    device_class: ClassVar[str | None] = "light"
