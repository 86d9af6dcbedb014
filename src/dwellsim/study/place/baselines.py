"""The layouts that a proposal has to beat: even grids, and random ones."""

from collections.abc import Iterator, Sequence

import numpy as np

from dwellsim.space import Layout
from dwellsim.study.place.sampling import spread
from dwellsim.study.place.search import Choice
from dwellsim.study.place.tasks import Candidate

RANDOM_LAYOUTS = 100
_MOST_TILES, _MOST_ROWS = 20_000, 20


def grids(layout: Layout, candidates: Sequence[Candidate], count: int) -> list[Choice]:
    """Even grids, one for each number of rows and of columns. Devices share the floor equally."""
    usable = np.array([n for n, each in enumerate(candidates) if each.facing is None])
    offered = _points(layout, np.array([candidates[number].tile for number in usable]))
    tiles = _points(layout, spread(layout, _MOST_TILES))
    found: dict[Choice, None] = {}
    for rows in range(1, min(count, _MOST_ROWS) + 1):
        for axis in (1, 2):
            taken: list[int] = []
            for centre in _centres(tiles, count, rows, axis):
                # Another floor is further than anywhere on this one.
                distance = np.linalg.norm((offered - centre) * [1e6, 1, 1], axis=1)
                distance[taken] = np.inf
                taken.append(int(distance.argmin()))
            found[tuple(sorted(usable[taken].tolist()))] = None
    return list(found)


def random_layouts(candidates: Sequence[Candidate], count: int, seed: int) -> list[Choice]:
    """Random layouts. Every second one has only all-round devices, which cover more."""
    rng = np.random.default_rng(seed)
    pools = [n for n, each in enumerate(candidates) if each.facing is None], range(len(candidates))
    return [
        tuple(sorted(rng.choice(pools[number % 2], count, replace=False).tolist()))
        for number in range(RANDOM_LAYOUTS)
    ]


def _points(layout: Layout, tiles: np.ndarray) -> np.ndarray:
    return np.column_stack([layout.frame.address(tiles)[0], *layout.frame.centre(tiles)])


def _centres(points: np.ndarray, count: int, rows: int, axis: int) -> Iterator[np.ndarray]:
    floors = points[(2 * np.arange(count) + 1) * len(points) // (2 * count), 0]
    for floor, devices in zip(*np.unique(floors, return_counts=True), strict=True):
        own = points[points[:, 0] == floor]
        own = own[own[:, axis].argsort(kind="stable")]
        shares = np.array_split(own, min(devices, len(own)))
        for row in np.array_split(np.arange(devices), min(rows, devices)):
            strip = np.concatenate([shares[number % len(shares)] for number in row])
            strip = strip[strip[:, 3 - axis].argsort(kind="stable")]
            yield from (cell.mean(axis=0) for cell in np.array_split(strip, len(row)))
