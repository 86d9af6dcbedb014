"""The base class of the gauges that have a field of view."""

from typing import ClassVar, Self

from pydantic import Field, model_validator

from dwellsim.sensors.gauges.base import Gauge
from dwellsim.sensors.sight import FieldOfView, Sight
from dwellsim.space import Footprint

_USUAL_RANGE_M = 4.0  # of a sensor that is given only a point
_USUAL_ANGLE = 100


class SightedGauge(Gauge):
    """A gauge with two states that senses the people in its line of sight."""

    watches: ClassVar[bool] = True
    states: ClassVar[tuple[str, ...]] = ("OFF", "ON")
    attaches: ClassVar[bool] = False

    facing: float | None = Field(
        None,
        ge=-360,
        le=360,
        description="The direction in which it looks, in degrees: 0 is right, and 90 is down. By "
        "default it sees all round.",
    )
    angle: float | None = Field(
        None, gt=0, le=360, description="Its field of view around `facing`; by default 100."
    )

    @model_validator(mode="after")
    def _faces_some_way(self) -> Self:
        if self.angle is not None and self.facing is None:
            raise ValueError("an angle needs facing, the direction of its middle.")
        return self

    def sensed_area(self, footprint: Footprint, sight: Sight) -> Footprint:
        has_range = self.range is not None or (self.at is not None and self.interact is None)
        range_m = (self.range or _USUAL_RANGE_M) if has_range else None
        view = FieldOfView(self.at, range_m, self.facing, self.angle or _USUAL_ANGLE)
        return sight.seen(view, footprint)
