"""The pressure mat, which may chatter when someone on it moves."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from dwellsim.compiled import compiled, uniform
from dwellsim.devs import SECOND, Stream
from dwellsim.sensors.gauges.base import Gauge
from dwellsim.sensors.gauges.occupancy import OccupancySource
from dwellsim.sensors.gauges.sources import (
    GaugeInputs,
    Integers,
    SourceContext,
    TrueValueSource,
    TrueValueSteps,
)
from dwellsim.sensors.kinds import Properties
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.space.segments import tiles_at_ends
from dwellsim.space.tiles import OUTSIDE

#: What one flicker adds to a mat's count, which is otherwise the number of people on it.
_FLICKER = 1 << 32
#: The least and greatest time between two flips, as in the log of Kasteren's house C.
_SOONEST, _LATEST = SECOND // 2, 5 * SECOND // 2


class MatSource(OccupancySource):
    """A source that gives each mat 1 while anyone is on it, and the opposite during a flicker."""

    def __init__(self, gauges: Mapping[int, MountedSensor], context: SourceContext) -> None:
        super().__init__(gauges, context)
        self.frame = context.site.plan.frame
        self.chattering = {
            number: (each.sensor.chatter, Stream(context.seed, each.name, "chatter"))
            for number, each in gauges.items()
            if isinstance(each.sensor, PressureSensor) and each.sensor.chatter
        }

    def amounts(self, counts: Integers) -> NDArray[Any]:
        flickers, people = np.divmod(counts, _FLICKER)
        is_on: NDArray[Any] = (people > 0) != (flickers > 0)
        return is_on.astype(np.int64)

    def advance(self, inputs: GaugeInputs) -> Iterator[tuple[int, TrueValueSteps]]:
        if self.chattering:
            start, end = inputs.segments["start"], inputs.segments["end"]
            begun = inputs.segments[
                (inputs.since <= start) & (start < inputs.until) & (start < end)
            ]
            origin, target = tiles_at_ends(begun, self.frame)
            on_the_spot = np.where(origin == target, origin, OUTSIDE)
            for number, seen in self.index.watchers(on_the_spot).items():
                if number in self.chattering:
                    mean, stream = self.chattering[number]
                    times, agents = begun["start"][seen], begun["agent"][seen].astype(np.int64)
                    self.schedule(number, _flickers(times, agents, mean, np.uint64(stream.key)))
        return super().advance(inputs)


@compiled
def _flickers(times: Integers, agents: Integers, mean: float, key: np.uint64) -> Integers:
    """The events of a geometric number of flickers after each movement."""
    found = [(0, 0, 0)][:0]
    for movement in range(len(times)):
        time = times[movement]
        while uniform(key, -1 - time) < mean / (mean + 1):
            for change in (_FLICKER, -_FLICKER):
                time += _SOONEST + int((_LATEST - _SOONEST) * uniform(key, time))
                found.append((time, change, agents[movement]))
    rows = np.empty((3, len(found)), np.int64)
    for column in range(len(found)):
        rows[0, column], rows[1, column], rows[2, column] = found[column]
    return rows


class PressureSensor(Gauge):
    """A mat: ON while anyone is in its area, moving or not."""

    properties: ClassVar[Properties] = {"pressure": "ON or OFF"}
    states: ClassVar[tuple[str, ...]] = ("OFF", "ON")
    source: ClassVar[type[TrueValueSource]] = MatSource
    watches: ClassVar[bool] = True
    device_class: ClassVar[str | None] = "occupancy"
    glyph: ClassVar[str | None] = "▭"

    chatter: float = Field(
        0,
        ge=0,
        le=100,
        description="How many times it flickers, on average, after each small movement on it.",
    )
