"""Keeps far-off movement out of short passes, which go through all that they are given."""

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import MINUTE
from dwellsim.messages.movement import Itineraries, Movement, Segments

_MANY_SEGMENTS = 3_000
#: The near segments are to last for this many passes, and for a minute at least.
_PASSES = 20


class NearItineraries:
    """Itineraries that give only the nearer of their segments, if they have many."""

    def __init__(self, agents: int) -> None:
        #: It has at least the segments that begin before `edge`. If it lacks any, `whole` has all.
        self.near, self.edge = Itineraries(agents), FOREVER
        self.whole: Itineraries | None = None

    def add(self, now: int, movement: Movement) -> None:
        self.near.add(now, movement)
        if self.whole:
            self.whole.add(now, movement)

    def piling_up(self) -> bool:
        return self.near.piling_up()

    def forget(self, before: int) -> None:
        self.near.forget(before)

    def needed(self, since: int, until: int) -> Segments:
        """At least the segments that touch this stretch. No later call may have an earlier one."""
        if self.whole and until > self.edge:
            self.near, self.whole, self.edge = self.whole, None, FOREVER
            self.near.forget(since)
        segments = self.near.current()
        if len(segments) > _MANY_SEGMENTS and not self.whole:
            edge = until + max(MINUTE, _PASSES * (until - since))
            is_near = segments["start"] < edge
            if 2 * is_near.sum() < len(segments):
                segments = segments.compress(is_near)
                self.whole, self.near, self.edge = self.near, Itineraries(self.near.agents), edge
                self.near.add(since, Movement(segments))
        return segments
