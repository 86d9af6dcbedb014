"""Takes samples of a floor's tiles, and of weighted records, where there are too many."""

import numpy as np

from dwellsim.space import Layout, Tiles
from dwellsim.study.arrays import Floats, Integers


def spread(layout: Layout, most: int) -> Tiles:
    """At most `most` floor tiles: all, or else the central one of each square of a lattice."""
    tiles = np.flatnonzero(layout.is_floor)
    if len(tiles) <= most:
        return tiles
    floor, column, row = layout.frame.address(tiles)
    side = (len(tiles) / most) ** 0.5
    while True:
        (across, x), (down, y) = divmod(column + 0.5, side), divmod(row + 0.5, side)
        square = (floor * (layout.frame.rows + 2) + down) * (layout.frame.columns + 2) + across
        order = np.lexsort((np.hypot(x - side / 2, y - side / 2), square))
        chosen = tiles[order[np.diff(square[order], prepend=-np.inf) != 0]]
        if len(chosen) <= most or side > max(layout.frame.columns, layout.frame.rows):
            return np.sort(chosen)
        side *= max((len(chosen) / most) ** 0.5, 1.05)


def thinned(weights: Floats, most: int, rng: np.random.Generator) -> tuple[Integers, Floats]:
    """Which to keep, and new weights that leave every sum right on average.

    This is priority sampling (Duffield, Lund and Thorup, 2007).
    """
    if len(weights) <= most:
        return np.arange(len(weights)), weights
    priority = weights / (1 - rng.random(len(weights)))
    order = np.argpartition(-priority, most)
    kept = np.sort(order[:most])
    return kept, np.maximum(weights[kept], priority[order[most]])


def sites(layout: Layout, busy: Tiles, weights: Floats, most: int) -> Tiles:
    """The tiles where a device may go: all of a small plan, or else a lattice and busy tiles."""
    if layout.is_floor.sum() <= most:
        return spread(layout, most)
    tiles, which = np.unique(busy, return_inverse=True)
    appeal = np.sqrt(np.bincount(which, weights), dtype=np.float64)
    kept, _ = thinned(appeal, most // 3, np.random.default_rng(0))
    chosen = tiles[kept][layout.is_floor[tiles[kept]]]
    return np.union1d(spread(layout, most - len(chosen)), chosen)
