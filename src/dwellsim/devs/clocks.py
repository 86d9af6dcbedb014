"""Clocks: how simulated time relates to the wall. With none, a run goes as fast as it can."""

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_NAP_US = 2_000  # the longest that outside input or a pause goes unnoticed


class Clock:
    """A clock that never waits. Subclass it to hold a simulation back."""

    def wait(self, now: int, until: int, called: "Callable[[], bool]") -> int:
        """Block until simulated time `until` or until `called()`; return the time reached."""
        return until


class WallClock:
    """Real time in microseconds, from any origin. On a board, read it every few minutes."""

    def __init__(self) -> None:
        self._ticks: int | None = None
        self._total = 0

    def read(self) -> int:
        if hasattr(time, "monotonic_ns"):
            return time.monotonic_ns() // 1_000
        board: Any = time  # MicroPython has only a counter that wraps
        ticks = board.ticks_us()
        if self._ticks is not None:
            self._total += board.ticks_diff(ticks, self._ticks)
        self._ticks = ticks
        return self._total

    def sleep(self, duration_us: int) -> None:
        time.sleep(duration_us / 1_000_000)


class PacedClock(Clock):
    """A clock that lets `speed` simulated seconds pass in each real one.

    Every wait is measured from one anchor, so delays do not add up: a run that falls behind goes at
    full speed until it is on time again.
    """

    def __init__(self, speed: float = 1, wall: "WallClock | None" = None) -> None:
        self.wall = wall or WallClock()
        self._anchor: tuple[int, int] | None = None
        self.restart(speed)

    def restart(self, speed: "float | None" = None) -> None:
        """Anchor afresh at the next wait: after a break, or to go on at another speed."""
        if speed is not None:
            if not 1e-6 <= speed <= 1e12:
                raise ValueError(f"speed must be between 1e-6 and 1e12, not {speed}")
            # An integer ratio, because a board's floats lose microseconds after 17 seconds.
            self._per_billion = round(speed * 1_000_000_000)
        self._anchor = None

    def wait(self, now: int, until: int, called: "Callable[[], bool]") -> int:
        anchor = self._anchor = self._anchor or (now, self.wall.read())
        per_billion = self._per_billion
        while True:
            reached = anchor[0] + (self.wall.read() - anchor[1]) * per_billion // 1_000_000_000
            if reached >= until:
                return until
            if called():
                return max(now, reached)
            self.wall.sleep(min(_NAP_US, (until - reached) * 1_000_000_000 // per_billion + 1))
