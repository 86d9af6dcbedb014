"""What a log's pulses say of when someone moved in each sensor's sight."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dwellsim.study.episodes.spots import TICK
from dwellsim.study.episodes.viterbi import Scores

Mask = NDArray[np.bool_]
#: A sensor's number, and the ticks of its ON and its OFF.
Pulse = tuple[int, int, int]

# What a tick of moving costs in the sight of a sensor that is OFF, and of one that is about to be.
_UNSEEN, _LATE = 0.15, 0.03
#: How much more a pulse counts after each round in which it came out wrong.
_INSISTENCE = 1.4
_NEAR = round(1 / TICK)


class Evidence:
    """A sensor is ON from a movement until `hold` after the last. Each pulse is worth 1."""

    def __init__(self, pulses: Sequence[Pulse], holds: Sequence[int], ticks: int) -> None:
        self.holds = holds
        self.earnings = np.full((ticks, len(holds)), -_UNSEEN, np.float32)
        #: The number of the pulse at each tick and sensor, or -1.
        self.pulse_at = np.full((ticks, len(holds)), -1, np.int32)
        self.pulses = [(s, on, max(min(off, ticks), on + 1)) for s, on, off in pulses if on < ticks]
        for number, (sensor, on, off) in enumerate(self.pulses):
            stopped = min(max(off - holds[sensor], on + _NEAR // 2), off)
            self.earnings[stopped:off, sensor] = -_LATE
            self.earnings[on:stopped, sensor] = 1 / (stopped - on)
            self.pulse_at[on:off, sensor] = number

    def lit(self, seen: Mask) -> Mask:
        """When the sensors would be ON, given when they see movement."""
        ticks = np.arange(len(seen))[:, None]
        latest = np.maximum.accumulate(np.where(seen, ticks, -max(self.holds) - 1))
        lit: Mask = ticks - latest <= np.array(self.holds)
        return lit

    def left_by(self, others: Mask) -> Scores:
        """The earnings, less those for what the others' movement explains."""
        return np.where(others, np.minimum(self.earnings, 0), self.earnings)

    def review(self, seen: Mask) -> int:
        """How many pulses this movement misses or adds. Each weighs more from now on."""
        edges = np.diff(self.lit(seen).T.astype(np.int8), prepend=0, append=0)
        (sensors, ons), (_, offs) = np.nonzero(edges > 0), np.nonzero(edges < 0)
        hits, added = np.zeros(len(self.pulses), int), 0
        for sensor, on, off in zip(sensors.tolist(), ons.tolist(), offs.tolist(), strict=True):
            under = self.pulse_at[on:off, sensor]
            if (under >= 0).any():
                hits[np.bincount(under[under >= 0]).argmax()] += 1
            else:
                self._insist(sensor, on - _NEAR, off, sign=-1)
                added += 1
        for number in np.flatnonzero(hits != 1):
            sensor, on, off = self.pulses[number]
            self._insist(sensor, on, off, sign=1)
            if not hits[number]:  # perhaps it ran into the one before, or the one after
                self._insist(sensor, on - self.holds[sensor] - _NEAR, off + _NEAR, sign=-1)
        return added + int(np.abs(hits - 1).sum())

    def _insist(self, sensor: int, start: int, end: int, sign: int) -> None:
        earnings = self.earnings[max(start, 0) : end, sensor]
        earnings[earnings * sign > 0] *= _INSISTENCE
