"""Meters: the gauges that follow the power or the water that is drawn."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from dwellsim.core.errors import Problems, quoted
from dwellsim.core.units import MINUTE
from dwellsim.messages import Command
from dwellsim.messages.home import ActuatorLevel, LightLevel, Switch
from dwellsim.sensors import products
from dwellsim.sensors.consumption import Consumers, ConsumerStates, Supply
from dwellsim.sensors.gauges.base import PRODUCT, SWITCHING, NumberGauge
from dwellsim.sensors.gauges.sources import (
    CountSource,
    Floats,
    GaugeInputs,
    Integers,
    SensorInput,
    SourceContext,
    TrueValueSource,
    TrueValueSteps,
)
from dwellsim.sensors.kinds import Properties
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.tile_index import TileSensorIndex
from dwellsim.space.loads import MILLI

#: For sizing batches: an appliance changes by itself about this often, over a day.
_USUAL_PHASE = 5 * MINUTE


class DrawSource(CountSource):
    """A source that adds up what the consumers behind each meter draw."""

    takes: ClassVar[tuple[type, ...]] = (Switch, Command, ActuatorLevel, LightLevel)

    def __init__(self, gauges: Mapping[int, MountedSensor], context: SourceContext) -> None:
        super().__init__(gauges, context)
        self.site, consumers = context.site, context.consumers
        circuits = {}
        for number, mounted in gauges.items():
            meter: Any = mounted.sensor
            circuits[number] = np.array(consumers.behind(meter.object, meter.room), np.int64)
        #: The meters that count each consumer. A consumer takes the place of a tile.
        self.index = TileSensorIndex.of(circuits, consumers.count)
        self.consumption = ConsumerStates(consumers, sorted(self.fixtures()), context.seed)
        self.count_afresh()

    def count_afresh(self) -> None:
        """Add up what the consumers behind each meter draw now."""
        for number, mounted in self.gauges.items():
            meter: Any = mounted.sensor
            circuit = np.array(
                self.consumption.consumers.behind(meter.object, meter.room), np.int64
            )
            self.counts[number] = self.consumption.total(circuit, meter.measures)

    def peak_rate(self) -> float:
        return len(self.consumption.loads) / _USUAL_PHASE

    def fixtures(self) -> set[int]:
        meters_of_each = np.diff(self.index.first)[: len(self.site.plan.fixtures)]
        return set(np.flatnonzero(meters_of_each).tolist())

    def amounts(self, counts: Integers) -> Floats:
        return counts / MILLI

    def take(self, now: int, message: SensorInput) -> bool:
        if isinstance(message, Command):
            cause = self.site.cause_number(message.cause)
            return self.consumption.obey(now, message.sensor, message.command, cause)
        if isinstance(message, Switch):
            cause = self.site.cause_number(message.cause)
            self.consumption.switch(now, message.fixture, message.on, cause)
        elif isinstance(message, ActuatorLevel):
            self.consumption.adjust(now, message)
        elif isinstance(message, LightLevel):
            self.consumption.dim(now, message)
        return True

    def next_change(self) -> int:
        return self.consumption.next_change()

    def advance(self, inputs: GaugeInputs) -> Iterator[tuple[int, TrueValueSteps]]:
        if self.next_change() < inputs.until:
            draws = self.consumption.advance(inputs.until)
            for number, own in self.index.watchers(draws.consumer).items():
                meter: Any = self.gauges[number].sensor
                events = np.array([draws.time, getattr(draws, meter.measures), draws.cause])
                yield number, self.apply(number, events[:, own])


class Meter(NumberGauge):
    """A gauge whose `true_value` is given the watts, or the litres a minute, that are drawn.

    It counts one object, all in a room, or with neither, the whole building.
    """

    source: ClassVar[type[TrueValueSource]] = DrawSource
    measures: ClassVar[Supply] = "power"
    ways: ClassVar[tuple[str, ...]] = ("object", "room", "rooms")
    needs_place: ClassVar[bool] = False
    use_commands: ClassVar[tuple[str, str] | None] = SWITCHING

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        if cls.measures not in ("power", "water"):
            raise TypeError('measures is "power" or "water"')

    def sees_people(self) -> bool:
        return False

    def fits_actuators(self) -> bool:
        return self.measures == "power"


class PowerSensor(Meter):
    """A meter of the power drawn by an `object` or a `room`, or else by the whole building."""

    properties: ClassVar[Properties] = {"power": "W"}
    scale: ClassVar[tuple[float, float]] = (0, math.inf)
    device_class: ClassVar[str | None] = "power"
    glyph: ClassVar[str | None] = "W"
    chart: ClassVar[str | None] = None
    presets: ClassVar[products.Presets] = products.POWER

    product: products.PowerProduct | None = Field(None, description=PRODUCT)


class WaterSensor(Meter):
    """A meter of the water drawn by an `object` or a `room`, or else by the whole building."""

    properties: ClassVar[Properties] = {"flow": "litres a minute"}
    measures: ClassVar[Supply] = "water"
    unit: ClassVar[str | None] = "L/min"
    decimals: ClassVar[int] = 2
    scale: ClassVar[tuple[float, float]] = (0, math.inf)
    device_class: ClassVar[str | None] = "volume_flow_rate"
    glyph: ClassVar[str | None] = "≈"
    chart: ClassVar[str | None] = None


def check_meters(
    consumers: Consumers, sensors: Sequence[MountedSensor], problems: Problems
) -> None:
    """Report each meter on an object that can never draw what it measures."""
    for name, meter, _ in sensors:
        if isinstance(meter, Meter) and meter.object is not None:
            circuit, supply = consumers.behind(meter.object, meter.room), meter.measures
            if not consumers.can_draw(circuit, supply):
                is_object = circuit[0] < len(consumers.fixtures)
                setting = f"`{supply}`, or the `kind` of an appliance" if is_object else "`draws`"
                message = f"{quoted(meter.object)} draws no {supply}. Give it {setting}."
                problems.add(("sensors", name), message)
