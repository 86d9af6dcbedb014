"""Follows where everyone is. Whatever needs that, in any layer or study, uses this tracker."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from dwellsim.devs import Atomic
from dwellsim.messages.movement import Itineraries, Movement, Segments, TileEntries
from dwellsim.space.segments import enter_tiles, entries_of, passing
from dwellsim.space.tiles import OUTSIDE, TileGrid, Tiles

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class Whereabouts:
    """The tile that each agent is on. `add` each Movement, `advance`, and read `tile_of`.

    An agent changes tile half-way through a step. Since a Movement only changes the future, it does
    not matter whether one is added before or after advancing to the time at which it was sent.
    """

    def __init__(self, frame: TileGrid, agents: int) -> None:
        self.frame, self._itineraries = frame, Itineraries(agents)
        #: Each agent's tile just before `reached`, or OUTSIDE.
        self.tile_of = np.full(agents, OUTSIDE)
        self.reached = 0

    def add(self, now: int, movement: Movement) -> None:
        self._itineraries.add(now, movement)

    def piling_up(self) -> bool:
        """Whether it is time to `advance`, to keep memory bounded."""
        return self._itineraries.piling_up()

    def follow(self, now: int, movements: Iterable[Movement]) -> None:
        """Add these, and advance when memory calls for it. For those who need no past entries."""
        for movement in movements:
            self.add(now, movement)
        if self.piling_up():
            self.tiles_at(now)

    def segments(self) -> Segments:
        """The moves that are known and had not ended before `reached`."""
        return self._itineraries.current()

    def starting(self, until: int) -> Segments:
        """The moves that begin from `reached` up to, but not including, `until`."""
        return self._itineraries.starting(self.reached, until)

    def ahead(self, until: int) -> TileEntries:
        """The tiles that will be entered before `until`, unless someone changes their mind."""
        return entries_of(self.segments(), self.frame, self.reached, until)

    def advance(self, now: int) -> TileEntries:
        """Go on to `now`, and return the tiles that were entered since the last call."""
        entries = self.ahead(now)
        self.tiles_at(now)
        return entries

    def tiles_at(self, now: int) -> Tiles:
        """Advance to `now`, and return each agent's tile. For a crowd, this is far quicker."""
        enter_tiles(self.segments(), self.frame, self.reached, now, self.tile_of)
        self._itineraries.forget(now)
        self.reached = now
        return self.tile_of

    def steps_between(self, since: int, until: int) -> Segments:
        """Advance to `until`, and return the moves whose middle lies in that time."""
        segments = self.segments()
        steps = segments.take(passing(segments, max(since, self.reached), until))
        self.advance(until)
        return steps


class PositionTracker(Atomic):
    """A model that holds a Whereabouts, so that each copy of a simulation has its own."""

    def __init__(self, name: str, frame: TileGrid, agents: int) -> None:
        super().__init__(name)
        self.movement = self.input_port("movement")
        self.whereabouts = Whereabouts(frame, agents)

    def external(self, elapsed: int, bag: "Bag") -> None:
        self.whereabouts.follow(self.now, bag[self.movement])
