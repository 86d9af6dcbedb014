"""Simulates the indoor air for the table `comfort`, in a run in which no sensor reads it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from dwellsim.devs import Atomic
from dwellsim.messages.air import AirModel, Switches
from dwellsim.messages.movement import AWAY, Itineraries, Segments
from dwellsim.messages.rows import Rows
from dwellsim.space.doors import DoorStates
from dwellsim.space.segments import entries_of, tiles_at_ends
from dwellsim.space.site import Site

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

_MESSAGES_HELD, _VALUES_AT_ONCE = 1_000, 100_000


class AirWithoutSensors(Atomic):
    """The model that advances the air in a run in which no sensor does, in long stretches."""

    def __init__(self, name: str, air: AirModel, site: Site) -> None:
        super().__init__(name)
        self.movement, self.switches = self.input_port("movement"), self.input_port("switches")
        self.levels = self.input_port("levels")
        self.air, self.plan = air, site.plan
        self.itineraries, self.doors = Itineraries(len(site.agents)), DoorStates(site.doorways)
        #: (time, fixture, on, cause) of the switches that the air has not come to.
        self.switched: list[tuple[int, int, int, int]] = []
        self.reached = self.held = 0

    def external(self, elapsed: int, bag: "Bag") -> None:
        for movement in bag.get(self.movement, ()):
            self.itineraries.add(self.now, movement)
        for switch in bag.get(self.switches, ()):
            self.switched.append((self.now, switch.fixture, switch.on, 0))
        for level in bag.get(self.levels, ()):
            self.air.adjust(self.now, level)
        self.held += 1
        if self.held > _MESSAGES_HELD or self.itineraries.piling_up():
            self._advance(self.now)

    def totals(self, end: int) -> Iterable[Rows]:
        self._advance(end)
        return self.air.totals()

    def _advance(self, now: int) -> None:
        segments, self.held = self._between_rooms(self.itineraries.current()), 0
        while (since := self.reached) < now:
            self.reached = until = min(now, since + int(_VALUES_AT_ONCE / self.air.rate))
            switches = Switches.taken_from(self.switched, until)
            switches = self.doors.advance(segments, switches, since, until)
            self.air.advance(entries_of(segments, self.plan.frame, since, until), switches, until)
        self.itineraries.forget(now)

    def _between_rooms(self, segments: Segments) -> Segments:
        """The moves that can put someone in another room. Most of a crowd's steps cannot."""
        origin, target = tiles_at_ends(segments, self.plan.frame)
        room_of = self.plan.layout.room_of
        at_once = segments["end"] - segments["start"] <= 1
        outside = np.minimum(segments["from_floor"], segments["to_floor"]) == AWAY
        return segments.compress((room_of[origin] != room_of[target]) | at_once | outside)
