"""Gives rows of `positions` their room."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.messages.rows import NOTHING, Labels
from dwellsim.messages.sharing import shared
from dwellsim.space.layout import NO_ROOM, Layout
from dwellsim.space.tiles import OUTSIDE

Column = NDArray[Any]


@shared
class RoomFinder:
    """A lookup of the rooms that many points are in. Copies of a simulation share it."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.names = layout, list(layout.rooms)

    def column(self, floor: Column, x: Column, y: Column, away: Column) -> Labels:
        """The room of each point. It is null for whoever is `away`, or is in no room."""
        if not self.names:
            return Labels(np.full(len(away), NOTHING), self.names)
        tiles = self.layout.frame.under(floor.astype(np.int64), x, y)
        rooms = self.layout.room_of[tiles]
        rooms[away | (tiles == OUTSIDE) | (rooms == NO_ROOM)] = NOTHING
        return Labels(rooms, self.names)
