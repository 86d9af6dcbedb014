"""What a kind of sensor gets to see when it is asked for a batch of readings."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.units import SECOND
from dwellsim.messages.rows import Labels
from dwellsim.space import Footprint, TileGrid
from dwellsim.space.tiles import OUTSIDE


@dataclass
class _View:
    frame: TileGrid
    footprint: Footprint
    #: Of each reading, in microseconds from the start of the run.
    time: NDArray[np.int64]

    @property
    def seconds(self) -> NDArray[np.float64]:
        return self.time / SECOND

    def _json(self, tile: int) -> str:
        floor, column, row = self.frame.address(tile)
        upstairs = f',"floor":{floor}' if self.frame.floors > 1 else ""
        return f'{{"x":{column},"y":{row}{upstairs}}}'


@dataclass
class Pulses(_View):
    """The argument of a passive sensor's `read`. Each array has one item for each reading."""

    #: The index of the tile on which the person stands who set it off.
    tile: NDArray[np.int64]
    #: How many people are in its interact area.
    people: NDArray[np.int64]

    @cached_property
    def distance_m(self) -> NDArray[np.float64]:
        """From that person's tile to the centre of the sensor's physical area."""
        own = self.footprint.location
        (x, y), (own_x, own_y) = self.frame.centre(self.tile), self.frame.centre(own)
        distance: NDArray[np.float64] = np.hypot(x - own_x.mean(), y - own_y.mean())
        return distance

    def tile_json(self) -> Labels:
        """That person's tile as text: {"x":4,"y":8}, with "floor" too if there are several."""
        codes, firsts = _runs(self.tile[1:] != self.tile[:-1])
        tiles, run_codes = np.unique(self.tile[firsts], return_inverse=True)
        return Labels(run_codes[codes], [self._json(tile) for tile in tiles.tolist()])


@dataclass
class Samples(_View):
    """The argument of a periodic sensor's `read`. Each array has one item for each reading."""

    #: The index of each person's tile: a row for each reading, a column for each person.
    tiles: NDArray[np.int64]

    @cached_property
    def people(self) -> NDArray[np.int64]:
        """How many people are in its interact area, at each reading."""
        count: NDArray[np.int64] = np.isin(self.tiles, self.footprint.interact).sum(axis=1)
        return count

    def tiles_json(self) -> Labels:
        """Everyone's tile, as a JSON list in the order of the scenario's people."""
        codes, firsts = _runs((self.tiles[1:] != self.tiles[:-1]).any(axis=1))
        lists = [
            ",".join([self._json(tile) for tile in tiles if tile != OUTSIDE])
            for tiles in self.tiles[firsts].tolist()
        ]
        return Labels(codes, [f"[{tiles}]" for tiles in lists])


def _runs(changes: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For items that mostly repeat: the run that each is in, and where each run starts."""
    starts = np.concatenate([[True], changes])
    return starts.cumsum() - 1, np.flatnonzero(starts)
