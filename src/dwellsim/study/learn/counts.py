"""Counts a resident's pulses, so that a trial run can be set against the log."""

from typing import NamedTuple

import numpy as np

from dwellsim.study.arrays import Floats, Integers
from dwellsim.study.learn.stays import ResidentTrack

#: Counts are compared with this many added to each, so that small ones move little.
_PRIOR_COUNT = 6.0
_MOST_AT_ONCE = 2.0


class PulseCounts(NamedTuple):
    """Counts of pulses, by context.

    `arrivals` are the first pulses of runs and `repeats` the others, both also by sensor.
    `crossings` are changes of zone, and `climbs` changes of floor or part.
    """

    arrivals: Floats
    repeats: Floats
    crossings: Floats
    climbs: Floats

    @classmethod
    def of(cls, track: ResidentTrack, zones: Integers) -> "PulseCounts":
        counts = np.zeros((2, len(track.diary.labels), len(zones)))
        np.add.at(counts, (track.arrives.astype(np.int64), track.context, track.pulses.sensor), 1)
        crossings, climbs = (
            np.bincount(track.context, np.diff(part, prepend=part[:1]) != 0, counts.shape[1])
            for part in (zones[track.pulses.sensor], track.sensor_map.parts[track.pulses.sensor])
        )
        return cls(counts[1], counts[0], crossings.astype(float), climbs.astype(float))


def correction(wanted: Floats, got: Floats, step: float) -> Floats:
    """What to multiply something by, to make up the share `step` of a difference in counts."""
    ratio = np.clip(
        (wanted + _PRIOR_COUNT) / (got + _PRIOR_COUNT), 1 / _MOST_AT_ONCE, _MOST_AT_ONCE
    )
    factor: Floats = ratio**step
    return factor
