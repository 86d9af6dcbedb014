"""Follows what changes around the radios: where their carriers go, and which doors are open."""

import numpy as np

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.messages.air import Switches
from dwellsim.messages.home import Switch
from dwellsim.messages.movement import SEGMENT, Itineraries, Movement, Segments
from dwellsim.messages.radio import LOSS_CHANGE
from dwellsim.messages.records import Records
from dwellsim.messages.rows import NOTHING
from dwellsim.radio.checks import CheckedRadios
from dwellsim.space.doors import DoorStates
from dwellsim.space.site import Site

_SWITCHES_HELD = 10_000
_NO_SEGMENTS, _NO_LOSSES = np.empty(0, SEGMENT), np.empty(0, LOSS_CHANGE)


class RadioSurroundings:
    """The movement and the switches that the medium has not been told of yet."""

    def __init__(self, checked: CheckedRadios, site: Site) -> None:
        self.checked, self.doors = checked, DoorStates(site.doorways)
        self.itineraries = Itineraries(len(checked.carriers))
        agents = np.arange(len(checked.carriers))
        self.carries = np.isin(agents, checked.setup.radios["agent"])
        #: Drones and things, whose numbers come after the people's, open no doors.
        self.opens_doors = (agents < len(site.agents)) & bool(site.doorways)
        #: Whose movement matters. That of others is left out at once only if they can be many.
        self.matters = self.carries | self.opens_doors
        self.keeps_all = bool(self.matters[: len(site.agents)].all())
        self.switches: list[tuple[int, int, int, int]] = []
        #: Nothing changes before this time, unless more input comes.
        self.still_until = 0

    def move(self, now: int, movement: Movement) -> None:
        if not self.keeps_all:
            movement = Movement(
                movement.segments.compress(self.matters[movement.segments["agent"]])
            )
        self.itineraries.add(now, movement)
        self.still_until = 0

    def switch(self, now: int, switch: Switch) -> None:
        if switch.fixture in self.checked.openings:
            self.switches.append((now, switch.fixture, switch.on, NOTHING))
            self.still_until = 0

    def piling_up(self) -> bool:
        return self.itineraries.piling_up() or len(self.switches) > _SWITCHES_HELD

    def advance(self, since: int, until: int) -> tuple[Segments, Records]:
        """The carriers' segments that begin in that time, and the changes of loss."""
        if until <= self.still_until:  # as mostly, while a packet is awaited
            return _NO_SEGMENTS, _NO_LOSSES
        begun = self.itineraries.starting(since, until)
        self.itineraries.forget(until)
        losses = _NO_LOSSES
        if len(begun) or self.switches or self.doors.next_closing() < until:
            steps = begun.compress(self.opens_doors[begun["agent"]])
            switches = self.doors.advance(
                steps, Switches.taken_from(self.switches, until), since, until
            )
            losses = self._losses(switches)
            begun = begun.compress(self.carries[begun["agent"]])
            begun = begun.take(np.lexsort((begun["agent"], begun["start"])))
        starts = self.itineraries.current()["start"]
        next_start = int(starts[starts >= until].min(initial=FOREVER))
        self.still_until = 0 if self.switches else min(next_start, self.doors.next_closing())
        return begun, losses

    def _losses(self, switches: Switches) -> Records:
        changes = zip(*(column.tolist() for column in switches[:3]), strict=True)
        rows = [
            (time, obstacle, 0.0 if is_open else loss)
            for time, fixture, is_open in changes
            for obstacle, loss in self.checked.openings[fixture]
        ]
        return np.array(rows, LOSS_CHANGE)
