"""Keeps residents informed of hazards: which ways are blocked, and who is in danger."""

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dwellsim.devs import SECOND
from dwellsim.messages.home import DANGER, Notice
from dwellsim.messages.sharing import shared
from dwellsim.people.walking import Paces
from dwellsim.space.hazard_map import HazardMap
from dwellsim.space.paths import PathGrid
from dwellsim.space.raster import neighbour
from dwellsim.space.site import Site
from dwellsim.space.tiles import MOVES, OUTSIDE
from dwellsim.world.positions import Whereabouts
from dwellsim.world.waking import RespondingModel

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


_PACE_STEPS = 20  # a smaller change of pace is not worth planning a walk anew


@shared
class OpenWays(NamedTuple):
    """A message with the moves that hazards leave open, and the pace on each tile."""

    grid: PathGrid
    paces: Paces


class HazardMonitor(RespondingModel):
    """The model that tells residents of hazards.

    It sends the OpenWays on `grids`. Each resident in `unwarned` gets one
    DANGER notice, when they first notice a hazard.
    """

    def __init__(self, name: str, site: Site, residents: int, unwarned: Collection[int]) -> None:
        super().__init__(name)
        self.hazards, self.movement = self.input_port("hazards"), self.input_port("movement")
        self.grids, self.notices = self.output_port("grids"), self.output_port("notices")
        self.site, self.unwarned = site, sorted(unwarned)
        self.hazard_map = HazardMap(site.plan.layout)
        self.whereabouts = Whereabouts(site.plan.frame, residents)
        self.looks_at: int | None = None
        self.ways = OpenWays(site.plan.grid, self.hazard_map.pace.copy())

    def time_advance(self) -> int | None:
        return 0 if self.outbox else None if self.looks_at is None else self.looks_at - self.now

    def internal(self) -> None:
        self.outbox = []
        if self.looks_at == self.now:
            alarming, tile_of = self.hazard_map.alarming(), self.whereabouts.tiles_at(self.now)
            for resident in list(self.unwarned):
                if tile_of[resident] != OUTSIDE and alarming[tile_of[resident]]:
                    self.unwarned.remove(resident)
                    self.outbox.append((self.notices, Notice(DANGER, self.site.agents[resident])))
            self.looks_at = self.now + SECOND if self.unwarned and alarming.any() else None

    def external(self, elapsed: int, bag: "Bag") -> None:
        self.whereabouts.follow(self.now, bag.get(self.movement, ()))
        if self.hazards in bag:
            for hazard in bag[self.hazards]:
                self.hazard_map.take(hazard)
            paces = np.ceil(self.hazard_map.pace * _PACE_STEPS - 1e-4) / np.float32(_PACE_STEPS)
            paces[(paces == 0) & (self.hazard_map.pace > 0)] = 1 / _PACE_STEPS
            grid, before = self.ways
            if not np.array_equal(paces, before):
                is_same = np.array_equal(paces == 0, before == 0)
                self.ways = OpenWays(grid if is_same else self._grid(), paces)
                self.outbox.append((self.grids, self.ways))
            if self.unwarned and self.looks_at is None:
                self.looks_at = self.now + 1

    def _grid(self) -> PathGrid:
        """The grid in which one may walk out of blocked tiles, but not into them."""
        grid, blocked = self.site.plan.grid, self.hazard_map.pace == 0
        closed = [neighbour(grid.frame, blocked, move) & ~blocked for move in range(len(MOVES))]
        moves = grid.moves & ~np.packbits(closed, axis=0, bitorder="little")[0]
        # Blocked stairs lead back to where they start.
        flight_to = np.where(blocked[grid.flight_to], grid.flight_from, grid.flight_to)
        return grid._replace(moves=moves, flight_to=flight_to)
