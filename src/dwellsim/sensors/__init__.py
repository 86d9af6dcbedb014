"""Sensors: the kinds there are, and the one model that runs all those of a building."""

from dwellsim.core.specs.durations import Period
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
    "Draw",
    "PassiveSensor",
    "Period",
    "PeriodicSensor",
    "Pulses",
    "Samples",
    "Sensor",
    "State",
    "Values",
]
