"""Each sensor's events in each minute of an episode, and the correlation of Linac's paper."""

import math

import numpy as np

from dwellsim.study.arrays import Floats, Integers
from dwellsim.study.evidence.motion import MotionEvents

Counts = Integers


def by_minute(stream: MotionEvents, start: int, end: int) -> Counts:
    """Event counts by sensor and minute. Minutes count from `start`, so the last may be short."""
    part = stream.between(start, end)
    counts = np.zeros((len(stream.names), math.ceil((end - start) / 60)), np.int64)
    np.add.at(counts, (part.sensor, (part.second - start) // 60), 1)
    return counts


def correlations(real: Counts, simulated: Counts) -> Floats:
    """Pearson's r for each sensor.

    It is NaN if the sensor does not vary in `real`, and otherwise 0 if it does not in `simulated`.
    """
    a, b = (counts - counts.mean(axis=1, keepdims=True) for counts in (real, simulated))
    spread = np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
    r = np.divide((a * b).sum(axis=1), spread, out=np.zeros(len(a)), where=spread > 0)
    return np.where(np.ptp(real, axis=1) > 0, r, np.nan)


def correlation(real: Counts, simulated: Counts) -> float:
    """The mean over the sensors that vary in `real`; NaN if none does."""
    each = correlations(real, simulated)
    return math.nan if np.isnan(each).all() else float(np.nanmean(each))
