"""The short walks between spots, in steps of time, from which a person's track is put together."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dwellsim.study.arrays import Flags
from dwellsim.study.evidence.spots import Spots

#: Seconds in a tick, the step of time in which people are tracked.
TICK = 0.25
#: A brisk walk, in m/s. Slower progress is a walk with pauses.
SPEED = 1.5


class SpotWalk(NamedTuple):
    """A walk from one spot to another. If they are the same, one tick of moving on the spot."""

    start: int
    goal: int
    seconds: float
    #: For each tick and sensor, whether the sensor sees the walker.
    seen: Flags


def short_walks(spots: Spots) -> Iterator[SpotWalk]:
    """A movement on each spot, and a walk from it to each spot at most two patches away."""
    for spot, beside in enumerate(spots.beside):
        yield SpotWalk(spot, spot, TICK, spots.watched[None, :, spot])
        for goal in sorted(beside.union(*(spots.beside[n] for n in beside)) - {spot}):
            if walk := walk_between(spots, spot, goal):
                yield walk


def walk_between(spots: Spots, start: int, goal: int) -> SpotWalk | None:
    """The walk between two different spots, or None if there is no way."""
    route = spots.route(spots.tiles[start], spots.tiles[goal])
    if not len(arrivals := route.metres / SPEED):
        return None
    seen = np.zeros((max(round(arrivals[-1] / TICK), 1), len(spots.sensors)), np.bool_)
    # For the sensors, the tile changes half-way through a step.
    changes = np.concatenate([[0], (arrivals[1:] + arrivals[:-1]) / 2, arrivals[-1:]])
    ticks = np.minimum(changes / arrivals[-1] * len(seen), len(seen) - 1).astype(int)
    for watchers, first, last in zip(route.seen.T, ticks, ticks[1:], strict=False):
        seen[first : last + 1] |= watchers
    return SpotWalk(start, goal, float(arrivals[-1]), seen)
