"""Holds back the changes that a gauge sees, for the time that it takes to react."""

from typing import NamedTuple

import numpy as np

from dwellsim.compiled import compiled, uniform
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import Stream
from dwellsim.messages.sharing import shared
from dwellsim.sensors.banks import BankMembers
from dwellsim.sensors.gauges.sources import Integers, TrueValueSteps

_NEVER = -1


class _Reaction(NamedTuple):
    """A gauge reacts after `least` microseconds, and up to `spread` more, which `key` draws."""

    #: What it sees before this is not held back. A gauge of the air has no value without it.
    since: int
    least: int
    spread: int
    key: np.uint64


@shared
class ReactionTimes(dict[int, _Reaction]):
    """How long the gauges that are not instant take to react. Every copy shares these.

    Half of a jitter is drawn once for the gauge, and the other half for each change.
    """

    @classmethod
    def of(cls, gauges: BankMembers, seed: int) -> "ReactionTimes":
        reactions = cls()
        for number, mounted, gauge in gauges:
            delay, jitter = gauge.reaction_time()
            if delay or jitter:
                stream, half = Stream(seed, mounted.name, "delay"), jitter // 2
                least = delay + stream.below(jitter - half)
                reactions[number] = _Reaction(
                    int(gauge.polls), least, half, np.uint64(stream.bits())
                )
        return reactions


class DelayLine:
    """The changes that the gauges of a set have seen, and have not reacted to yet.

    A gauge's changes keep their order, and each gets a microsecond of its own.
    """

    def __init__(self, reactions: ReactionTimes) -> None:
        self.reactions = reactions
        self.held: dict[int, TrueValueSteps] = {}

    def next_change(self) -> int:
        return int(min((steps.time[0] for steps in self.held.values()), default=FOREVER))

    def advance(self, seen: dict[int, TrueValueSteps], until: int) -> dict[int, TrueValueSteps]:
        """Take the steps that the gauges have seen before `until`, and give those that are due."""
        due = dict(seen)
        for number in self.held.keys() | (seen.keys() & self.reactions.keys()):
            steps, new = self.held.pop(number, None), due.pop(number, None)
            if new is not None:
                new = self._delayed(number, new, _NEVER if steps is None else steps.time[-1])
                steps = new if steps is None else _joined(steps, new)
            assert steps is not None
            count = steps.time.searchsorted(until)
            if count < len(steps.time):
                self.held[number] = TrueValueSteps._make([column[count:] for column in steps])
                steps = TrueValueSteps._make([column[:count] for column in steps])
            if count:
                due[number] = steps
        return due

    def _delayed(self, number: int, steps: TrueValueSteps, latest: int) -> TrueValueSteps:
        time = _reaction_times(np.ascontiguousarray(steps.time), *self.reactions[number], latest)
        return TrueValueSteps(time, steps.value, steps.cause, np.ones(len(time), np.bool_))


def _joined(first: TrueValueSteps, second: TrueValueSteps) -> TrueValueSteps:
    return TrueValueSteps._make(map(np.concatenate, zip(first, second, strict=True)))


@compiled
def _reaction_times(
    seen: Integers, since: int, least: int, spread: int, key: np.uint64, latest: int
) -> Integers:
    times = np.empty(len(seen), np.int64)
    for step in range(len(seen)):
        wait = least + int(uniform(key, seen[step]) * spread) if seen[step] >= since else 0
        latest = max(seen[step] + wait, latest + 1)
        times[step] = latest
    return times
