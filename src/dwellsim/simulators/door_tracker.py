"""Tells a simulator which doors are open."""

import numpy as np

from dwellsim.core.units import SECOND
from dwellsim.messages.air import Switches
from dwellsim.messages.home import Switch
from dwellsim.messages.movement import Itineraries, Movement
from dwellsim.messages.rows import NOTHING
from dwellsim.space.doors import DoorStates
from dwellsim.space.site import Site


class DoorTracker:
    """The state of the doors, as contacts, sight, air and radio have it.

    Give it each Movement and Switch. It remembers at least the last second.
    """

    def __init__(self, site: Site) -> None:
        self.states, self.itineraries = DoorStates(site.doorways), Itineraries(len(site.agents))
        self.is_door = np.array([each.family == "door" for each in site.plan.fixtures], np.bool_)
        self.switches: list[tuple[int, int, int, int]] = []
        self.reached = 0

    def add(self, now: int, message: Movement | Switch) -> None:
        if isinstance(message, Movement):
            self.itineraries.add(now, message)
        elif self.is_door[message.fixture]:
            self.switches.append((now, message.fixture, message.on, NOTHING))
        if self.itineraries.piling_up():
            self._advance(now - SECOND)

    def open_between(self, since: int, until: int) -> set[int]:
        """The fixtures of the doors that were open at any time from `since` up to `until`."""
        self._advance(since)
        were_open = np.flatnonzero(self.states.are_open() & self.is_door)
        return {*were_open.tolist(), *self._advance(until).fixture.tolist()}

    def _advance(self, until: int) -> Switches:
        since, until = self.reached, max(until, self.reached)
        switches = Switches.taken_from(self.switches, until)
        changes = self.states.advance(self.itineraries.current(), switches, since, until)
        self.itineraries.forget(until)
        self.reached = until
        return changes
