"""Finds the walks and rests that earn one person the highest reward, by the Viterbi algorithm."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.study.episodes.walks import SpotWalk, short_walks
from dwellsim.study.evidence.spots import Spots

Scores = NDArray[np.float32]

# What any walk costs, and each of its seconds. A pulse of the log that is explained earns 1.
_WALK_COST, _SECOND_COST = 0.08, 0.02
_TICKS_AT_ONCE = 512


class SpotTrack(NamedTuple):
    """One person's movement: the spot at which they start, and their walks."""

    start: int
    #: Each with the tick at which it begins. Between them, the person is still.
    walks: list[tuple[int, SpotWalk]]


class TrackFinder:
    """A search that finds the best track over a set of spots, for any rewards."""

    def __init__(self, spots: Spots) -> None:
        self.count, sensors = len(spots.tiles), len(spots.sensors)
        rests = [SpotWalk(n, n, 0, np.zeros((1, sensors), np.bool_)) for n in range(self.count)]
        # The longest first, so that those which reach a given tick are the first so many.
        self.walks = sorted([*rests, *short_walks(spots)], key=lambda walk: -len(walk.seen))
        self.starts, self.goals = np.array([walk[:2] for walk in self.walks]).T
        self.ticks = np.array([len(walk.seen) for walk in self.walks])
        self.seconds = np.array([walk.seconds for walk in self.walks], np.float32)
        self.costs = self.seconds * _SECOND_COST + _WALK_COST * (self.starts != self.goals)
        #: For each number of ticks before a walk's end, what sees the walks that are that long.
        self.sights = [
            np.array([w.seen[-back] for w in self.walks if len(w.seen) >= back], np.float32).T
            for back in range(1, self.ticks[0] + 1)
        ]
        ways = [np.flatnonzero(self.goals == spot) for spot in range(self.count)]
        width = max(map(len, ways))
        #: For each spot, the walks that end there; the last is repeated to fill the row.
        self.ways = np.array([np.pad(each, (0, width - len(each)), "edge") for each in ways])

    def seconds_from(self, spots: list[int]) -> Scores:
        """The time that it takes to walk to each spot from the nearest of these."""
        seconds = np.full(self.count, np.inf, np.float32)
        seconds[spots] = 0
        while ((sooner := (seconds[self.starts] + self.seconds)[self.ways].min(1)) < seconds).any():
            seconds = sooner
        return seconds

    def best(self, rewards: Scores, first: Scores, last: Scores) -> SpotTrack:
        """`rewards` are by tick and sensor. `first` and `last` are for the start and end spot."""
        longest, spots = len(self.sights), np.arange(self.count)
        totals = np.full((longest + len(rewards), self.count), -np.inf, np.float32)
        totals[longest - 1] = first
        earlier = ((longest - self.ticks) * self.count + self.starts)[self.ways]
        padded = np.pad(rewards, ((longest, 0), (0, 0)))
        chosen = np.empty((len(rewards), self.count), np.int32)
        for tick in range(len(rewards)):
            if tick % _TICKS_AT_ONCE == 0:
                gains = self._gains(padded[tick : tick + longest + _TICKS_AT_ONCE])
            offers = totals[tick : tick + longest].take(earlier)
            offers += gains[tick % _TICKS_AT_ONCE].take(self.ways)
            chosen[tick] = offers.argmax(axis=1)
            totals[tick + longest] = offers[spots, chosen[tick]]
        spot, tick, walks = int((totals[-1] + last).argmax()), len(rewards), []
        while tick:
            walk = self.walks[self.ways[spot, chosen[tick - 1, spot]]]
            spot, tick = walk.start, tick - len(walk.seen)
            walks += [(tick, walk)] if walk.seconds else []
        return SpotTrack(spot, walks[::-1])

    def _gains(self, padded: Scores) -> Scores:
        """What each walk earns if it ends with each of the ticks after the padding."""
        longest = len(self.sights)
        gains: Scores = np.tile(-self.costs.astype(np.float32), (len(padded) - longest, 1))
        for back, sight in enumerate(self.sights):
            gains[:, : sight.shape[1]] += padded[longest - back : len(padded) - back] @ sight
        return gains
