"""Gauges: the sensors that follow one quantity of the building, as real ones do.

Each file holds one family: the source of its true values, and the gauges that follow it.
"""

from dwellsim.sensors.gauges.air import AirGauge
from dwellsim.sensors.gauges.base import Gauge, NumberGauge
from dwellsim.sensors.gauges.fixtures import FixtureGauge
from dwellsim.sensors.gauges.meters import Meter
from dwellsim.sensors.gauges.mmwave import MmwaveSensor
from dwellsim.sensors.gauges.motion import MotionSensor
from dwellsim.sensors.gauges.occupancy import OccupancyGauge
from dwellsim.sensors.gauges.wearable import WearableSensor

__all__ = [
    "AirGauge",
    "FixtureGauge",
    "Gauge",
    "Meter",
    "MmwaveSensor",
    "MotionSensor",
    "NumberGauge",
    "OccupancyGauge",
    "WearableSensor",
]
