"""Gauges that follow the air and the light of their room."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from dwellsim.core.specs.durations import Period
from dwellsim.messages.rows import NOTHING
from dwellsim.messages.sharing import shared
from dwellsim.sensors import products
from dwellsim.sensors.gauges.base import PRODUCT, NumberGauge
from dwellsim.sensors.gauges.sources import (
    Floats,
    GaugeInputs,
    SourceContext,
    TrueValueSource,
    TrueValueSteps,
)
from dwellsim.sensors.kinds import Properties
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.space import Footprint, Plan
from dwellsim.space.footprints import room_holding
from dwellsim.space.layout import NO_ROOM

_THRESHOLD = "The least change that it reports."


class RoomAir(NamedTuple):
    """The air of one room. Each array has an item for each step of the climate."""

    temperature: Floats  # °C
    humidity: Floats  # %
    co2: Floats  # ppm
    illuminance: Floats  # lx


@shared
class ByGauge(dict[int, Any]):
    """Something that is fixed for each gauge, by its number. Read-only, so copies share it."""


class AirSource(TrueValueSource):
    """A source that gives each gauge the air of its room, at each step of the climate."""

    def __init__(self, gauges: Mapping[int, MountedSensor], context: SourceContext) -> None:
        super().__init__(gauges, context)
        layout = context.site.plan.layout
        self.room_of = ByGauge({n: room_holding(layout, g.footprint) for n, g in gauges.items()})
        #: The rooms of the gauges whose steps it gives.
        self.stepped = self.room_of
        #: The quantity of each gauge that reports one as it is, and so needs no call.
        self.plain = ByGauge(
            {
                number: gauge.quantity()
                for number, (_, gauge, _) in gauges.items()
                if isinstance(gauge, AirGauge) and gauge.reads_air_directly()
            }
        )

    def advance(self, inputs: GaugeInputs) -> Iterator[tuple[int, TrueValueSteps]]:
        assert inputs.air is not None
        time, *quantities = inputs.air
        if len(time):
            causes, foreseen = np.full(len(time), NOTHING), np.ones(len(time), np.bool_)
            for number, room in self.stepped.items():
                if number in self.plain:
                    values = getattr(inputs.air, self.plain[number])[:, room]
                else:  # on copies, which a plug-in may change in place
                    air = RoomAir._make([quantity[:, room].copy() for quantity in quantities])
                    values = self.true_values(number, air, len(time))
                yield number, TrueValueSteps(time, values, causes, foreseen)


class AirGauge(NumberGauge):
    """A gauge whose `true_value` is given the RoomAir of the room that it is in."""

    source: ClassVar[type[TrueValueSource]] = AirSource
    polls: ClassVar[bool] = True
    attaches: ClassVar[bool] = False
    chart: ClassVar[str | None] = "Climate"

    period: Period | None = Field("15min", description="It also reports this often.")  # type: ignore[assignment]

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        inherits = cls.properties and cls.true_value is AirGauge.true_value
        if inherits and (cls.states or cls.quantity() not in RoomAir._fields):
            raise TypeError(f"{cls.__name__} needs a method true_value(self, air)")

    @classmethod
    def reads_air_directly(cls) -> bool:
        """Whether its value is the quantity of the air that its property names."""
        return cls.true_value is AirGauge.true_value

    def true_value(self, air: RoomAir, /) -> ArrayLike:
        value: Floats = getattr(air, self.quantity())
        return value

    def place_problem(self, plan: Plan, footprint: Footprint) -> str | None:
        if room_holding(plan.layout, footprint) == NO_ROOM:
            return "must be in one of plan.rooms to sense its air."
        return super().place_problem(plan, footprint)


class TemperatureSensor(AirGauge):
    """The temperature of its room."""

    properties: ClassVar[Properties] = {"temperature": "°C"}
    scale: ClassVar[tuple[float, float]] = (-273.15, math.inf)
    decimals: ClassVar[int] = 2
    device_class: ClassVar[str | None] = "temperature"
    glyph: ClassVar[str | None] = "°"
    usual_resolution: ClassVar[float] = 0.1
    usual_noise: ClassVar[float] = 0.03
    presets: ClassVar[products.Presets] = products.TEMPERATURE

    product: products.TemperatureProduct | None = Field(None, description=PRODUCT)
    threshold: float = Field(0.3, ge=0, description=_THRESHOLD)


class HumiditySensor(AirGauge):
    """The relative humidity of its room."""

    properties: ClassVar[Properties] = {"humidity": "%"}
    scale: ClassVar[tuple[float, float]] = (0, 100)
    device_class: ClassVar[str | None] = "humidity"
    glyph: ClassVar[str | None] = "%"
    usual_resolution: ClassVar[float] = 1
    usual_noise: ClassVar[float] = 0.3
    presets: ClassVar[products.Presets] = products.HUMIDITY

    product: products.HumidityProduct | None = Field(None, description=PRODUCT)
    threshold: float = Field(3, ge=0, description=_THRESHOLD)


class Co2Sensor(AirGauge):
    """The CO2 of its room."""

    properties: ClassVar[Properties] = {"co2": "ppm"}
    scale: ClassVar[tuple[float, float]] = (0, math.inf)
    decimals: ClassVar[int] = 0
    device_class: ClassVar[str | None] = "carbon_dioxide"
    glyph: ClassVar[str | None] = "C₂"
    caption: ClassVar[str | None] = "CO₂"
    usual_noise: ClassVar[float] = 5

    threshold: float = Field(50, ge=0, description=_THRESHOLD)


class IlluminanceSensor(AirGauge):
    """The light level of its room, from daylight and lamps."""

    properties: ClassVar[Properties] = {"illuminance": "lx"}
    scale: ClassVar[tuple[float, float]] = (0, math.inf)
    decimals: ClassVar[int] = 0
    device_class: ClassVar[str | None] = "illuminance"
    glyph: ClassVar[str | None] = "lx"

    threshold: float = Field(50, ge=0, description=_THRESHOLD)
