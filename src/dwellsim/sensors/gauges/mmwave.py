"""The millimetre-wave presence sensor, which sees people who keep still."""

from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from dwellsim.core.specs.durations import Duration, Period
from dwellsim.sensors.gauges.base import DELAY, JITTER
from dwellsim.sensors.gauges.occupancy import OccupancySource
from dwellsim.sensors.gauges.sighted import SightedGauge
from dwellsim.sensors.gauges.sources import Integers, TrueValueSource
from dwellsim.sensors.kinds import Properties
from dwellsim.sensors.sight import Sight
from dwellsim.space import Footprint
from dwellsim.space.tiles import union


class HeldOccupancySource(OccupancySource):
    """A source that counts each person until the gauge's `hold` after they have left its area."""

    def counted(self, number: int, crossings: Integers) -> Integers:
        gauge: Any = self.gauges[number].sensor
        time, change, agent = crossings
        return np.array([time + gauge.hold * (change < 0), change, agent])


class MmwaveSensor(SightedGauge):
    """A millimetre-wave radar: ON while anyone is in sight, even asleep, and for `hold` after."""

    properties: ClassVar[Properties] = {"presence": "ON or OFF"}
    source: ClassVar[type[TrueValueSource]] = HeldOccupancySource
    device_class: ClassVar[str | None] = "occupancy"
    glyph: ClassVar[str | None] = "mm"

    hold: Period = Field("30s", description="How long it stays ON after the last person has left.")  # type: ignore[assignment]
    delay: Duration = Field("0.5s", description=DELAY)  # type: ignore[assignment]
    jitter: Duration = Field("0.5s", description=JITTER)  # type: ignore[assignment]

    def sensed_area(self, footprint: Footprint, sight: Sight) -> Footprint:
        """Its zone ends at each door, as one sets it to when fitting it."""
        seen = super().sensed_area(footprint, sight)
        beyond = union(tiles for _, tiles in seen.behind_doors)
        return seen._replace(interact=np.setdiff1d(seen.interact, beyond), behind_doors=())
