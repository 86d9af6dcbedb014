"""A pet: a resident who opens no doors."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from dwellsim.messages.home import Switch
from dwellsim.messages.records import copied
from dwellsim.people.hazard_monitor import OpenWays
from dwellsim.people.person import Person, Surroundings
from dwellsim.people.resident import Resident
from dwellsim.people.traits import Traits
from dwellsim.people.walking import NO_TILE
from dwellsim.space.tiles import MOVES

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class Pet(Resident):
    """The model of a pet. It passes only doors that stand open, and skips a goto that is barred."""

    def __init__(
        self, person: Person, number: int, traits: Traits, around: Surroundings, seed: int
    ) -> None:
        super().__init__(person, number, traits._replace(leaves_open=0), around, seed)
        self.ways = OpenWays(self.body.grid, self.body.paces)
        fixtures = enumerate(self.plan.fixtures)
        self.shut = {n for n, each in fixtures if each.kind == "door" and not each.starts_on}
        self._follow_ways(self.ways)

    def external(self, elapsed: int, bag: "Bag") -> None:
        super().external(elapsed, bag)
        self.notice_doors(bag.get(self.switches, ()))

    def notice_doors(self, switches: Iterable[Switch]) -> None:
        """Open or bar its ways for those of the switches that are of doors."""
        doors = [each for each in switches if self.plan.fixtures[each.fixture].kind == "door"]
        for door, is_open, _ in doors:
            self.shut = self.shut - {door} if is_open else self.shut | {door}
        if doors:
            self._follow_ways(self.ways)

    def shut_doors(self) -> None:
        """A pet shuts none either."""

    def _follow_ways(self, ways: OpenWays) -> None:
        self.ways, frame, doorways = ways, self.plan.frame, self.around.bottlenecks.ways
        here, there = np.divmod(
            doorways.steps[np.isin(doorways.doors, list(self.shut))], frame.size
        )
        moves = ways.grid.moves.copy()
        for move in range(len(MOVES)):
            moves[here[there - here == frame.offset(move)]] &= ~np.uint8(1 << move)
        super()._follow_ways(OpenWays(ways.grid._replace(moves=moves), ways.paces))

    def _arrive(self) -> None:
        is_barred, legs = self.body.is_cut_off(), self.body.arrive()
        if is_barred:
            legs = copied(legs)
            legs[0]["area_end"], legs[0]["tile"], legs[0]["anchor"] = (
                legs[0]["area"],
                NO_TILE,
                NO_TILE,
            )
        self._keep_for_later(legs)
