"""Keeps a run from publishing faster than a slow subscriber can follow."""

import math
import time
from collections.abc import Callable

from dwellsim.core.options import Option, spelled

#: Messages a second. A subscriber that takes 5 ms for each keeps up with this.
DEFAULT_RATE = 200.0
#: Mosquitto's default `max_queued_messages`. Past it, a subscriber's messages are dropped.
_QUEUE_OF_MOSQUITTO = 1_000


class RateLimit:
    """A limit on messages a second. Up to a second's worth may go at once.

    It models the queue of a subscriber that reads at exactly that rate. `given` is the user's
    limit, and 0 means none. With None the default applies, except in a run with a chosen speed.
    """

    def __init__(
        self,
        given: float | None,
        clock: Callable[[], float] = time.monotonic,
        default: float = DEFAULT_RATE,
    ) -> None:
        self.per_second = default if given is None else given or math.inf
        self.is_default, self.is_set = given is None, self.per_second < math.inf
        self.is_paced: Callable[[], bool] = lambda: False
        self.held_back_s = 0.0
        self._burst = max(1.0, min(self.per_second, _QUEUE_OF_MOSQUITTO / 2))
        self._clock, self._queue, self._read_at = clock, 0.0, clock()
        self._overflowed = False

    def applies(self, on_the_clock: bool = True) -> bool:
        """Whether it holds messages back. Those not `on_the_clock` have no simulated time."""
        gives_way = self.is_default and on_the_clock and self.is_paced()
        return self.is_set and not gives_way

    def delay_s(self, on_the_clock: bool = True) -> float:
        """How long the next message has to wait."""
        if not self.applies(on_the_clock):
            return 0
        return max(self._queue_now() + 1 - self._burst, 0) / self.per_second

    def count(self) -> None:
        """Note that a message was sent. Call this only if a limit `is_set`."""
        self._overflowed |= self._queue_now() + 1 > _QUEUE_OF_MOSQUITTO
        self._queue = min(self._queue + 1, _QUEUE_OF_MOSQUITTO)

    def note_all_read(self) -> None:
        """Note that the subscribers have caught up. A limit that the user gave still holds."""
        if self.is_default:
            self._queue = 0.0

    def notes(self) -> list[str]:
        """Sentences for the run's summary."""
        notes = []
        if self.held_back_s >= 0.05:
            notes.append(
                f"The limit of {self.per_second:,g} messages a second held the run back for "
                f"{self.held_back_s:,.1f} s, so that slow subscribers get everything. "
                f"(Set it with {Option.MAX_RATE}, or lift it with {Option.MAX_RATE.set_to(0)}.)"
            )
        if self._overflowed:
            limit = Option.MAX_RATE.set_to(round(self.per_second))
            notes.append(
                f"The run sent more than {self.per_second:,g} messages a second, and a broker "
                "drops messages for a subscriber that cannot keep up. If yours missed any, run "
                f"more slowly (lower {Option.SPEED} or add {limit})."
            )
        return [spelled(note) for note in notes]

    def _queue_now(self) -> float:
        now = self._clock()
        self._queue = max(self._queue - (now - self._read_at) * self.per_second, 0)
        self._read_at = now
        return self._queue
