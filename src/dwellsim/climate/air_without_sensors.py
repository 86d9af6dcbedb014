"""Simulates the indoor air for the table `comfort`, in a run in which no sensor reads it."""

from collections.abc import Iterable

import numpy as np

from dwellsim.devs import Atomic
from dwellsim.messages.air import AirModel, Switches
from dwellsim.messages.home import ActuatorLevel, Switch
from dwellsim.messages.movement import AWAY, Itineraries, Movement, Segments
from dwellsim.messages.rows import Rows
from dwellsim.space.doors import DoorStates
from dwellsim.space.segments import entries_of, tiles_at_ends
from dwellsim.space.site import Site

_MESSAGES_HELD, _VALUES_AT_ONCE = 10_000, 100_000


class AirWithoutSensors(Atomic):
    """The model that advances the air in a run in which no sensor does, in long stretches."""

    def __init__(self, name: str, air: AirModel, site: Site) -> None:
        super().__init__(name)
        self.movement = self.input_port("movement", self._store_movement)
        self.switches = self.input_port("switches", self._store_switch)
        self.levels = self.input_port("levels", self._store_level)
        self.air, self.plan = air, site.plan
        self.itineraries, self.doors = Itineraries(len(site.agents)), DoorStates(site.doorways)
        #: (time, fixture, on, cause) of the switches that the air has not come to.
        self.switched: list[tuple[int, int, int, int]] = []
        self.reached = self.held = 0

    def _store_movement(self, now: int, movement: Movement) -> None:
        self.itineraries.add(now, movement)
        self._count_held(now)

    def _store_switch(self, now: int, switch: Switch) -> None:
        self.switched.append((now, switch.fixture, switch.on, 0))
        self._count_held(now)

    def _store_level(self, now: int, level: ActuatorLevel) -> None:
        self.air.adjust(now, level)
        self._count_held(now)

    def _count_held(self, now: int) -> None:
        self.held += 1
        if self.held > _MESSAGES_HELD or self.itineraries.piling_up():
            self._advance(now)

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
