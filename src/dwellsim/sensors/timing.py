"""The clock of each sensor: when it starts, when it reads the air, and when its period comes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import SECOND, Stream
from dwellsim.messages.sharing import shared

#: The tolerance that IEEE 802.15.4 allows a radio's crystal.
_MOST_CLOCK_ERROR = 40e-6
_LONGEST_START_UP = SECOND
_NO_TIMES = np.empty(0, np.int64)


class Ticks(NamedTuple):
    """Evenly spaced times, in microseconds."""

    first: int
    period: int

    def next_from(self, time: int) -> int:
        return max(self.first, time + (self.first - time) % self.period)

    def between(self, since: int, until: int) -> NDArray[np.int64]:
        first = self.next_from(since)
        return np.arange(first, until, self.period) if first < until else _NO_TIMES


NO_TICKS = Ticks(FOREVER, FOREVER)


class SensorClock(NamedTuple):
    """The times at which one sensor looks at its value without anything having happened."""

    installed: int
    #: When a gauge has started up, and says what it finds.
    ready: int
    reports: Ticks
    #: When a gauge of the air looks for a change.
    samples: Ticks

    @classmethod
    def exact(
        cls, installed: int, phase: int, period: int | None, step: int | None
    ) -> "SensorClock":
        """A clock with no error. `step` is how often the sensor looks for a change, if it does."""
        reports = Ticks(phase, period) if period else NO_TICKS
        return cls(installed, installed, reports, Ticks(phase % step, step) if step else NO_TICKS)

    @classmethod
    def drawn(
        cls, installed: int, stream: Stream, period: int | None, step: int | None
    ) -> "SensorClock":
        """A clock that is out of step with all others, and a little fast or slow."""
        rate = 1 + stream.uniform(-_MOST_CLOCK_ERROR, _MOST_CLOCK_ERROR)
        ready = installed + stream.below(_LONGEST_START_UP)
        reports, samples = (
            Ticks(int(share * length), round(rate * length)) if length else NO_TICKS
            for length, share in ((period, stream.uniform()), (step, stream.uniform()))
        )
        return cls(installed, ready, reports, samples)

    def all_ticks(self) -> tuple[Ticks, ...]:
        return Ticks(self.ready, FOREVER), self.reports, self.samples

    def next_from(self, time: int) -> int:
        """The first time from then on at which it looks."""
        start_up = self.ready if self.ready >= time else FOREVER
        return min(start_up, self.reports.next_from(time), self.samples.next_from(time))


@shared
class SensorClocks(tuple[SensorClock, ...]):
    """The clocks of a set of sensors. They belong to the devices, so every copy shares them."""

    _first: NDArray[np.int64]
    _period: NDArray[np.int64]
    #: The latest question to `next_from`, and its answer, which holds for the times between them.
    _gap = (0, -1)

    @classmethod
    def of(cls, each: Iterable[SensorClock]) -> "SensorClocks":
        clocks = cls(each)
        ticks = [NO_TICKS, *(ticks for clock in clocks for ticks in clock.all_ticks())]
        clocks._first, clocks._period = np.array(list(set(ticks))).T
        return clocks

    def next_from(self, time: int) -> int:
        """The first time from then on at which any of them looks."""
        since, tick = self._gap
        if not since <= time <= tick:
            tick = int(np.maximum(self._first, time + (self._first - time) % self._period).min())
            self._gap = time, tick
        return tick
