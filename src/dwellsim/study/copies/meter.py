"""Measures the rate that a run of many homes reaches, and how late its messages are."""

import math
from collections import Counter

from pydantic import BaseModel

#: Lateness is counted in classes, from this many seconds up, each so much wider than the last.
_SHORTEST_S, _CLASS_RATIO = 1e-4, 1.02


class LoadFigures(BaseModel):
    """What a run of many homes reached. The lateness is None if it had no speed to keep."""

    #: From the call until the homes' clock started, apart from any wait for subscribers.
    start_s: float
    #: From then until the last home ended.
    wall_s: float
    cpu_s: float
    simulated_s: float
    #: Simulated seconds for each real one.
    speed: float
    #: All messages, also those before and after the clock ran.
    sent: int = 0
    received: int = 0
    messages_per_s: float
    busiest_second: int
    late_median_s: float | None
    late_p99_s: float | None
    late_max_s: float | None
    peak_mb: float | None = None


class LoadMeter:
    """A count of messages by their second and by their lateness. Its memory is bounded."""

    def __init__(self) -> None:
        self.messages = self.busiest_second = self._second = self._in_second = 0
        self.late_max_s: float | None = None
        self._late: Counter[int] = Counter()

    def add(self, messages: int, at_s: float, late_s: float | None) -> None:
        """Count messages that had gone out `at_s` after the start."""
        if int(at_s) != self._second:
            self._second, self._in_second = int(at_s), 0
        self.messages, self._in_second = self.messages + messages, self._in_second + messages
        self.busiest_second = max(self.busiest_second, self._in_second)
        if late_s is not None:
            self.late_max_s = max(late_s, self.late_max_s or 0)
            self._late[math.ceil(math.log(max(late_s / _SHORTEST_S, 1), _CLASS_RATIO))] += messages

    def late_s(self, share: float) -> float | None:
        """The lateness that this share of the messages did not exceed. It is up to 2 % too high."""
        left = share * self._late.total()
        for number, count in sorted(self._late.items()):
            if (left := left - count) <= 0:
                return min(_SHORTEST_S * _CLASS_RATIO**number, self.late_max_s or 0)
        return None

    def figures(
        self, start_s: float, wall_s: float, cpu_s: float, simulated_s: float
    ) -> LoadFigures:
        wall_s = max(wall_s, 1e-6)
        return LoadFigures(
            start_s=start_s,
            wall_s=wall_s,
            cpu_s=cpu_s,
            simulated_s=simulated_s,
            speed=simulated_s / wall_s,
            messages_per_s=self.messages / wall_s,
            busiest_second=self.busiest_second,
            late_median_s=self.late_s(0.5),
            late_p99_s=self.late_s(0.99),
            late_max_s=self.late_max_s,
        )
