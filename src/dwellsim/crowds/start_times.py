"""Draws when a crowd's members first set out: in waves, and afresh in a copy with a new seed."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled
from dwellsim.compiled.randomness import draw
from dwellsim.compiled.sampling import sample
from dwellsim.core.distributions import Distribution, parse_delay, parse_distribution
from dwellsim.core.specs import LONGEST
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.crowds.checks import CheckedCrowds, CrowdGroup
from dwellsim.crowds.spec import Waves
from dwellsim.crowds.state import GONE, NONE
from dwellsim.devs import Stream
from dwellsim.messages.records import Records

_TRIES = 200  # for a draw that is late enough


class StartTimes:
    """The time at which each member's wave comes, from which their first delay counts."""

    def __init__(self, crowds: CheckedCrowds, members: Records, seed: int) -> None:
        self.crowds = crowds
        self.streams = [Stream(seed, group.name, "waves") for group in crowds.groups]
        #: When each member's wave comes. Without waves, that is the start.
        self.released = np.zeros(len(members), np.int64)
        for group, stream, own in self._groups(members):
            if group.waves:
                first = _drawn(parse_delay(group.waves.first), stream)
                self.released[own] = _waves(group.waves, first, len(own), stream)
        members["next_at"] += self.released

    def redraw(self, members: Records, now: int) -> None:
        """Draw new times for those who have not set out, given that they have not by `now`.

        A wave that has begun keeps its size.
        """
        for group, stream, own in self._groups(members):
            their = members[own]
            unmoved = (their["behaviour"] == NONE) & (their["next_behaviour"] == group.behaviour)
            waiting = own[unmoved & (their["next_at"] >= now) & (their["presence"] != GONE)]
            if group.waves and len(later := waiting[self.released[waiting] >= now]):
                begun = self.released[own][self.released[own] < now]
                distribution = parse_delay(group.waves.every if len(begun) else group.waves.first)
                since, known = begun.max(initial=0), self.released[later].min()
                due = _after(distribution, stream, np.array([since]), np.array([known]), now)[0]
                self.released[later] = _waves(group.waves, int(due), len(later), stream)
            distribution = Distribution(
                *self.crowds.rules.behaviours[group.behaviour]["after"].tolist()
            )
            since, known = self.released[waiting], members["next_at"][waiting]
            members["next_at"][waiting] = _after(distribution, stream, since, known, now)

    def postpone(self, member: int, group: CrowdGroup) -> None:
        """Leave a member who has not come after all for a later wave."""
        self.released[member] = LONGEST if group.waves else 0

    def _groups(self, members: Records) -> Iterator[tuple[CrowdGroup, Stream, NDArray[np.int64]]]:
        for nth, group in enumerate(self.crowds.groups):
            yield group, self.streams[nth], np.flatnonzero(members["group"] == nth)


def _drawn(distribution: Distribution, stream: Stream) -> int:
    return round(sample(*distribution, np.uint64(stream.bits()), 0, 0))


def _waves(waves: Waves, time: int, people: int, stream: Stream) -> NDArray[np.int64]:
    every, size = parse_delay(waves.every), parse_distribution(waves.size)
    times, first = np.empty(people, np.int64), 0
    while first < people:
        last = first + max(_drawn(size, stream), 1)
        times[first:last] = time
        first, time = last, min(time + _drawn(every, stream), LONGEST)
    return times


def _after(
    distribution: Distribution,
    stream: Stream,
    since: NDArray[np.int64],
    known: NDArray[np.int64],
    now: int,
) -> NDArray[np.int64]:
    """For each of `since`, add a draw that takes it past `now`. If none does, use `known`."""
    times = _late_enough(distribution, np.uint64(stream.bits()), since, now)
    return np.where(times == FOREVER, known, times)


@compiled
def _late_enough(
    distribution: Distribution, key: np.uint64, since: NDArray[np.int64], now: int
) -> NDArray[np.int64]:
    times = np.full(len(since), FOREVER)
    for nth in range(len(since)):
        for attempt in range(_TRIES):
            own = draw(draw(key, nth), attempt)
            time = since[nth] + round(
                sample(distribution.kind, distribution.a, distribution.b, distribution.c, own, 0, 0)
            )
            if time >= now:
                times[nth] = time
                break
    return times
