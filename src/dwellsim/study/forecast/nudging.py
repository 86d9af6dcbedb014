"""Sets a copy's head counts, stations and air to what the readings say."""

import numpy as np

from dwellsim.study.arrays import Floats
from dwellsim.study.forecast.channels import AIR, PEOPLE, THINGS
from dwellsim.study.forecast.inbox import ReadingInterval
from dwellsim.study.forecast.replica import Replica
from dwellsim.world.corrections import AirReading, Corrections


def nudge(replica: Replica, window: ReadingInterval, own: Floats, rng: np.random.Generator) -> None:
    """Correct a copy whose own summary of the interval is `own`. Then copy it with a new seed.

    A count is some seconds old, so the copy changes by how far off it was at that time.
    """
    channels, usable = replica.questions.channels, window.usable & ~np.isnan(own)
    off_by = np.where(usable, window.summary.clip(0) - own, 0).round().astype(np.int64).tolist()
    told = np.flatnonzero(usable & np.isin(channels.kind, (PEOPLE, THINGS, AIR)))
    people, things, air = [], [], []
    for number in told.tolist():
        channel = channels[number]
        if channel.station is not None:
            things.append((channel.station, off_by[number]))
        elif channel.kind == AIR:
            is_fresh = window.newest[number] >= window.since
            air.append(AirReading(channel.sensor, window.held[number], is_fresh))
        elif channel.mounted:
            people.append((channel.mounted.footprint.interact, off_by[number]))
    replica.correct(Corrections(window.until - window.since, people, things, air), rng)
    replica.held = replica.held.copy()
    replica.held[told] = window.held[told]
