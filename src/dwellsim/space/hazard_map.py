"""Combines the hazards on each tile."""

import numpy as np
from numpy.typing import NDArray

from dwellsim.messages.hazards import Hazard
from dwellsim.space.footprints import around
from dwellsim.space.layout import NO_ROOM, Layout

#: The share of their speed at which people walk out of a tile that is blocked, and the least.
BLOCKED_PACE = 0.2


class HazardMap:
    """How much hazards slow people down on each tile.

    `pace` is the share of their usual speed. Where hazards overlap, the lowest share counts.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.pace = np.ones(layout.frame.size, np.float32)
        self.by_source: dict[str, NDArray[np.float32]] = {}

    def take(self, hazard: Hazard) -> None:
        if hazard.source not in self.by_source:
            self.by_source[hazard.source] = np.ones_like(self.pace)
        self.by_source[hazard.source][hazard.tiles] = hazard.pace
        paces = [pace[hazard.tiles] for pace in self.by_source.values()]
        self.pace[hazard.tiles] = np.min(paces, axis=0)

    def alarming(self) -> NDArray[np.bool_]:
        """Where people notice a hazard: in its room, or beside it."""
        room_of, hindered = self.layout.room_of, np.flatnonzero(self.pace < 1)
        alarming = np.isin(room_of, np.setdiff1d(room_of[hindered], [NO_ROOM]))
        alarming[hindered] = alarming[around(self.layout, hindered)] = True
        return alarming
