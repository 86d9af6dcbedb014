"""Sets a copy's crowds, air and stations to what the readings say."""

import numpy as np

from dwellsim.crowds.count_adjustment import recount
from dwellsim.crowds.layer import CrowdsLayer
from dwellsim.fleet.count_adjustment import restock
from dwellsim.fleet.layer import FleetLayer
from dwellsim.sensors.gauges import AirGauge
from dwellsim.sensors.layer import SensorsLayer
from dwellsim.study.arrays import Floats
from dwellsim.study.forecast.channels import AIR, PEOPLE, THINGS, Channel
from dwellsim.study.forecast.inbox import ReadingInterval
from dwellsim.study.forecast.replica import Replica


def nudge(
    replica: Replica, window: ReadingInterval, own: Floats, luck: np.random.Generator
) -> None:
    """`own` is the copy's summary of the window. Go on in a copy with a new seed.

    A count is some seconds old, so the copy changes by how far off it was then.
    """
    channels, world = replica.brief.channels, replica.world
    usable = window.usable & ~np.isnan(own)
    off_by = np.where(usable, window.summary.clip(0) - own, 0).round().astype(np.int64)
    people, things, air = (
        np.flatnonzero(usable & (channels.kind == k)) for k in (PEOPLE, THINGS, AIR)
    )
    crowd, fleet = world.models(CrowdsLayer), world.models(FleetLayer)
    if crowd and off_by[people].any():
        counters = ((channels[number].mounted, int(off_by[number])) for number in people)
        changes = [(mounted.footprint.interact, by) for mounted, by in counters if mounted]
        recount(crowd, changes, window.until - window.since, luck)
    if fleet and off_by[things].any():
        stations = np.array([channels[number].station for number in things], np.int64)
        fleet.catch_up()
        restock(fleet.source, stations, off_by[things], luck)
    for number in air:
        _set_air(
            replica, channels[number], window.held[number], window.newest[number] >= window.since
        )
    told = np.concatenate([people, things, air])
    replica.held = replica.held.copy()
    replica.held[told] = window.held[told]


def _set_air(replica: Replica, channel: Channel, value: float, fresh: bool) -> None:
    """A gauge that has kept quiet is still within its threshold of what it said."""
    mounted, world = channel.mounted, replica.world
    assert mounted and isinstance(mounted.sensor, AirGauge)
    sensors = world.models(SensorsLayer)
    assert sensors
    sensors.source.match_air(mounted.name, value, 0 if fresh else mounted.sensor.threshold)
