"""The clocks that hold a run to a speed."""

import threading
import time
from collections.abc import Callable

from dwellsim.devs import Clock, PacedClock
from dwellsim.options.running import RunOptions

_HELD_NAP_S = 0.02
_STALL_S = 0.25


def paced_clock(speed: float | None) -> PacedClock | None:
    """Raises InputError for a speed that is out of range."""
    speed = RunOptions.fields()["speed"].checked(speed)
    return None if speed is None else PacedClock(speed)


class AdjustableClock(Clock):
    """A clock whose speed can be changed, or set to wait, while the run goes on.

    After a stall it does not catch up on the lost time, which would look like a jump.
    """

    def __init__(self, changed: threading.Event) -> None:
        self.changed = changed
        self.speed: float | None = None
        self.held = False
        self._pace: PacedClock | None = None
        self._left = 0.0

    def set(self, speed: float | None, held: bool) -> None:
        if (speed, held) != (self.speed, self.held):
            self.speed, self.held, self._pace = speed, held, paced_clock(speed)

    def wait(self, now: int, until: int, called: Callable[[], bool]) -> int:
        if self.held:
            while not called() and not self.changed.wait(_HELD_NAP_S):
                pass
            return now
        if self._pace is None:
            return until
        if time.monotonic() - self._left > _STALL_S:
            self._pace.restart()
        reached = self._pace.wait(now, until, called)
        self._left = time.monotonic()
        return reached
