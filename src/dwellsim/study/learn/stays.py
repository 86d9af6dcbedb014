"""Cuts one resident's pulses into the stops that they made, and the times that they were out."""

from typing import NamedTuple

import numpy as np

from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.study.evidence.motion import MotionPulses
from dwellsim.study.learn.diaries import UNWATCHED, Diary
from dwellsim.study.learn.sensor_map import SensorMap

#: Stands for a spot while someone is out.
OUT = -1
_LONGEST_WALK_S = 60
_LINGERS_S, _DETOUR_M, _USUAL_SPEED = 2.5, 1.5, 1.0
#: The shortest silence that is an outing: with both its ends at an outer door, and with one.
_ERRAND_S, _OUTING_S = 120, 1200
#: Someone is calm while they make at most so many pulses within so many seconds either way.
_CALM_PULSES, _CALM_S = 16, 600


class Stays(NamedTuple):
    """The stops and outings of one resident, in order of time. Each lies in one context."""

    start: Floats
    end: Floats
    spot: Integers
    context: Integers
    calm: Flags

    def take(self, which: Flags | Integers) -> "Stays":
        return Stays._make(column[which] for column in self)


class ResidentTrack:
    """The pulses that one resident set off. A run is a row of pulses from one sensor."""

    def __init__(
        self,
        pulses: MotionPulses,
        diary: Diary,
        sensor_map: SensorMap,
        door_times: Floats | None = None,
    ) -> None:
        """`door_times` are those at which an outer door opened or shut, if the log shows them."""
        self.pulses, self.diary, self.sensor_map = pulses, diary, sensor_map
        self._door_times = door_times
        #: For each pulse, whether it begins a run.
        self.arrives: Flags = np.diff(pulses.sensor, prepend=-1) != 0
        self.context = diary.context_at(pulses.on)
        self.calm = self._calm(pulses.on)
        #: For each pulse, the seconds since the one before ended.
        self.silence: Floats = pulses.on - np.concatenate([pulses.on[:1], pulses.off[:-1]])
        self._first = np.flatnonzero(self.arrives)
        spot = pulses.sensor[self._first]
        before, after = np.roll(spot, 1), np.roll(spot, -1)
        self._ahead_m = sensor_map.metres[spot, after]
        detour_m = (
            sensor_map.metres[before, spot] + self._ahead_m - sensor_map.metres[before, after]
        )
        self._dwell = np.diff(pulses.on[self._first], append=diary.edges[-1])
        self._direct = (detour_m < _DETOUR_M) & (np.diff(self._first, append=len(pulses.on)) == 1)

    def passing_s(self) -> Floats:
        """The seconds from one sensor to the next, each time that they walked straight past."""
        return np.compress(self._direct & (self._dwell < 3 + 2 * self._ahead_m), self._dwell)

    def unseen_s(self) -> Floats:
        """The seconds between two sensors' pulses, each time that they went from one to another."""
        return np.compress(self.arrives & (self.silence < _LONGEST_WALK_S), self.silence)

    def arriving_s(self) -> Floats:
        """The length of each pulse with which they came to a sensor."""
        return np.compress(self.arrives & self.pulses.ended, self.pulses.off - self.pulses.on)

    def outings(self) -> tuple[str | None, Flags]:
        """The outer door that they use most, and for each pulse whether they were out before."""
        found: dict[str | None, Flags] = {None: np.zeros(len(self.silence), np.bool_)}
        for door, near in self.sensor_map.exits.items():
            back = near[self.pulses.sensor]
            found[door] = (back & np.roll(back, 1) & (self.silence > _ERRAND_S)) | (
                (back | np.roll(back, 1)) & (self.silence > _OUTING_S)
            )
            if self._door_times is not None:
                left = self.pulses.on - self.silence
                first, last = (
                    self._door_times.searchsorted(t)
                    for t in (left - _LONGEST_WALK_S, self.pulses.on + _LONGEST_WALK_S)
                )
                found[door] &= last > first
        most = max(found, key=lambda door: self.silence[found[door]].sum())
        return most, np.any(list(found.values()), axis=0)

    def stays(self) -> Stays:
        on, off, sensor = self.pulses[:3]
        back = np.flatnonzero(self.outings()[1])
        stay = self._dwell - self._ahead_m / _USUAL_SPEED
        stops = ~self._direct | (stay > _LINGERS_S)
        starts = on[self._first][stops]
        ends = starts + np.minimum(np.maximum(stay, 0.5), self._dwell)[stops]
        spots = sensor[self._first][stops]
        changes = np.flatnonzero(np.diff(self.calm)) + 1
        edges = self.diary.edges[np.diff(self.diary.contexts, prepend=-2, append=-2) != 0]
        silences = off[:-1][self.silence[1:] > _CALM_S]
        cuts = np.unique(
            np.concatenate([starts, ends, off[back - 1], on[back], on[changes], silences, edges])
        )
        middle = (cuts[:-1] + cuts[1:]) / 2
        stop, outing = (np.searchsorted(begun, middle) - 1 for begun in (starts, off[back - 1]))
        is_out = middle < np.append(on[back], -np.inf)[outing]
        is_in = middle < np.append(ends, -np.inf)[stop]
        spot, context = np.append(spots, OUT)[stop], self.diary.context_at(middle)
        calm = is_out | self._calm(middle)
        stays = Stays(cuts[:-1], cuts[1:], np.where(is_out, OUT, spot), context, calm)
        return stays.take((is_out | is_in) & (context != UNWATCHED))

    def _calm(self, times: Floats) -> Flags:
        first, last = (np.searchsorted(self.pulses.on, times + s) for s in (-_CALM_S, _CALM_S))
        return last - first <= _CALM_PULSES
