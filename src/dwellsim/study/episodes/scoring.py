"""Scores movement by how well it explains a log's pulses."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dwellsim.study.arrays import Flags
from dwellsim.study.episodes.viterbi import Scores
from dwellsim.study.episodes.walks import TICK

#: A sensor's number, and the ticks of its ON and its OFF.
Pulse = tuple[int, int, int]

# The cost of moving for a tick in the sight of a sensor that is OFF, and of one about to go OFF.
_UNSEEN, _LATE = 0.15, 0.03
#: How much more a stretch counts after each round in which it came out wrong.
_REWEIGHTING = 1.6
#: What an event before the episode counts for.
_BEFORE = 0.25
#: The extra weight of a sensor's only pulse: without it, a place that was visited is lost.
_RARITY = 3
_SECOND = round(1 / TICK)
_MARGIN = _SECOND + 1
#: An event that is this far from its time loses all its worth, which is half a pulse.
_FAR = 4 * _SECOND


class PulseMismatch(NamedTuple):
    """A mismatch: between two ticks, a sensor should see `more` movement, or else less."""

    sensor: int
    start: int
    end: int
    more: bool
    #: In pulses: a whole one if it is missed or added, and less if it is early or late.
    loss: float


class PulseScores:
    """The reward for moving in each sensor's sight at each tick.

    A sensor is ON from a movement until its hold has passed after the last one. Explaining one
    pulse earns 1. The first `lead` ticks come before the episode, and matter mostly for the sensors
    that they leave ON.
    """

    def __init__(
        self, pulses: Sequence[Pulse], holds: Sequence[int], ticks: int, lead: int
    ) -> None:
        self.holds, self.lead = holds, lead
        self.rewards = np.full((ticks, len(holds)), -_UNSEEN, np.float32)
        #: The number of the pulse at each tick and sensor, or -1.
        self.pulse_at = np.full((ticks, len(holds)), -1, np.int32)

        def clear(tick: int) -> int:
            """Move a tick a little away from the episode's ends, as a replay's timing is rough."""
            inside = min(max(tick, lead + _MARGIN), ticks - _MARGIN)
            return min(tick, max(lead - _MARGIN, 0)) if tick < lead else inside

        pulses = [(s, clear(on), off if off == ticks else clear(off)) for s, on, off in pulses]
        self.pulses = [(s, on, min(max(off, on + holds[s]), ticks)) for s, on, off in pulses]
        for number, (sensor, on, off) in enumerate(self.pulses):
            stopped = min(max(off - holds[sensor], on + _SECOND // 2), off)
            self.rewards[stopped:off, sensor] = -_LATE
            self.rewards[on:stopped, sensor] = 1 / (stopped - on)
            self.pulse_at[on:off, sensor] = number
        counts = np.bincount([s for s, _, off in self.pulses if off >= lead], minlength=len(holds))
        #: How much each sensor's faults weigh.
        self.weights = 1 + _RARITY * (counts > 0) / np.maximum(counts, 1)
        for sensor, hold in enumerate(holds):
            self.rewards[: max(lead - hold, 0), sensor] *= _BEFORE
        for sensor, on, off in (pulse for pulse in self.pulses if pulse[1] < lead <= pulse[2]):
            stopped = max(off - holds[sensor], on + 1)
            self.rewards[max(stopped - _SECOND // 2, on) : stopped, sensor] += 1 / 2

    def left_by(self, others: Flags) -> Scores:
        """The rewards, without those for what the other people's movement already explains."""
        return np.where(others, np.minimum(self.rewards, 0), self.rewards)

    def faults(self, seen: Flags) -> Iterator[PulseMismatch]:
        """Where the pulses that this movement would give differ from the log's."""
        matches: list[list[Pulse]] = [[] for _ in self.pulses]
        for sensor, on, off in self._pulses_from(seen):
            under = self.pulse_at[on:off, sensor]
            if (under >= 0).any():
                matches[np.bincount(under[under >= 0]).argmax()].append((sensor, on, off))
            else:
                yield PulseMismatch(
                    sensor,
                    on - _SECOND,
                    off - self.holds[sensor] + _SECOND,
                    False,
                    self._worth(off),
                )
        for (sensor, on, off), found in zip(self.pulses, matches, strict=True):
            hold = self.holds[sensor]
            if not found:
                yield PulseMismatch(
                    sensor, on, max(off - hold, on + _SECOND), True, self._worth(off)
                )
                # Perhaps it ran into the one before, or the one after.
                yield PulseMismatch(sensor, on - hold - _SECOND, off + _SECOND, False, 0)
                continue
            for before, after in pairwise(found):
                yield PulseMismatch(sensor, before[2] - hold, after[1], True, self._worth(after[1]))
            came_on, went_off = found[0][1], found[-1][2]
            yield from self._mistimed(sensor, on, came_on, 0, more=came_on > on)
            yield from self._mistimed(sensor, off, went_off, hold, more=went_off < off)

    def reweight(self, faults: Sequence[PulseMismatch]) -> None:
        """Make the stretches with these faults count for more in the next round."""
        for sensor, start, end, more, _ in faults:
            rewards = self.rewards[max(start, 0) : max(end, 0), sensor]
            rewards[(rewards > 0) == more] *= _REWEIGHTING

    def _pulses_from(self, seen: Flags) -> Iterator[Pulse]:
        for sensor in np.flatnonzero(seen.any(axis=0)).tolist():
            ticks, hold = np.flatnonzero(seen[:, sensor]), self.holds[sensor]
            breaks = np.flatnonzero(np.diff(ticks) > hold)
            for on, last in zip(ticks[[0, *breaks + 1]], ticks[[*breaks, -1]], strict=True):
                yield sensor, int(on), min(int(last) + 1 + hold, len(seen))

    def _mistimed(
        self, sensor: int, due: int, came: int, lag: int, more: bool
    ) -> Iterator[PulseMismatch]:
        """A fault if the event came outside the second around `due`. Its cause is `lag` before."""
        if abs(came - due) >= _SECOND // 2:
            early, late = sorted((due, came))
            loss = self._worth(late) * (1 + min((late - early) / _FAR, 1)) / 4
            strays = early <= self.lead <= late  # into the episode, or out of it
            yield PulseMismatch(
                sensor, early - lag - 1, late - lag + 1, more, 1 if strays else loss
            )

    def _worth(self, tick: int) -> float:
        return 1 if tick >= self.lead else _BEFORE
