"""The index from each tile to the sensors that watch it."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import inner
from dwellsim.messages.sharing import shared
from dwellsim.space import Tiles
from dwellsim.space.tiles import OUTSIDE

Integers = NDArray[np.int64]


@shared
class TileSensorIndex(NamedTuple):
    """An index of sensors by tile: those of a tile are sensors[first[tile] : first[tile + 1]]."""

    first: Integers
    sensors: Integers

    @classmethod
    def of(cls, areas: Mapping[int, Tiles], size: int) -> "TileSensorIndex":
        """`areas` has the tiles of each sensor, and `size` is the number of tiles in the plan."""
        tiles = np.concatenate([np.empty(0, np.int64), *areas.values()])
        sensors = np.repeat(np.array(list(areas), np.int64), [len(a) for a in areas.values()])
        first = np.concatenate([[0], np.bincount(tiles, minlength=size).cumsum()])
        return cls(first, sensors[tiles.argsort(kind="stable")])

    def watchers(self, tiles: Integers) -> dict[int, Integers]:
        """For each sensor that watches any of `tiles`, the positions of those."""
        inside = (tiles != OUTSIDE).nonzero()[0]
        first = self.first[tiles[inside]]
        counts = self.first[tiles[inside] + 1] - first
        if not (total := counts.sum()):
            return {}
        sensors = self.sensors[np.arange(total) + (first - counts.cumsum() + counts).repeat(counts)]
        order = sensors.argsort(kind="stable")
        sensors, positions = sensors[order], inside.repeat(counts)[order]
        edges = [0, *((sensors[1:] != sensors[:-1]).nonzero()[0] + 1).tolist(), len(sensors)]
        return {int(sensors[start]): positions[start:stop] for start, stop in pairwise(edges)}


@inner
def span_of(first: Integers, tile: int) -> tuple[int, int]:
    """The range of `sensors` that watch a tile, in an index with this `first`."""
    return (0, 0) if tile == OUTSIDE else (first[tile], first[tile + 1])


@inner
def watches(index: TileSensorIndex, sensor: int, tile: int) -> bool:
    found = False
    for position in range(*span_of(index.first, tile)):
        found |= index.sensors[position] == sensor
    return found
