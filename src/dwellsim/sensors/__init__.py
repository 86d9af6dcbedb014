"""Sensors: the kinds there are, and the one model that runs all those of a building."""

from dwellsim.core.specs.durations import Period
from dwellsim.sensors.gauges import AirGauge, FixtureGauge, Meter, OccupancyGauge
from dwellsim.sensors.gauges.air import RoomAir
from dwellsim.sensors.kinds import (
    ActiveSensor,
    Draw,
    PassiveSensor,
    PeriodicSensor,
    Sensor,
    State,
    Values,
)
from dwellsim.sensors.views import Pulses, Samples

__all__ = [
    "ActiveSensor",
    "AirGauge",
    "Draw",
    "FixtureGauge",
    "Meter",
    "OccupancyGauge",
    "PassiveSensor",
    "Period",
    "PeriodicSensor",
    "Pulses",
    "RoomAir",
    "Samples",
    "Sensor",
    "State",
    "Values",
]
