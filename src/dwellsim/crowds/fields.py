"""The walking distance from every tile to a goal, by fast marching (Sethian 1996)."""

import math
from heapq import heappop, heappush

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled, inner
from dwellsim.space import Tiles
from dwellsim.space.paths import PathGrid
from dwellsim.space.tiles import MOVES, STRAIGHT

Field = NDArray[np.float32]
_BLOCKED_PACE = 0.2  # the pace at which a way out of a blocked area is weighed


@compiled
def fill_distances(grid: PathGrid, goal: Tiles, pace: Field, field: Field) -> None:
    """Fill `field` with each tile's distance to `goal`, in tiles; infinite if cut off.

    A tile counts 1 / pace² times, so people go further round smoke than its delay alone would make
    them. A way may lead out of blocked tiles, but never into them.
    """
    known = np.zeros(len(field), np.bool_)
    frontier = [(np.float64(0), 0)][:0]
    for tile in range(len(field)):
        field[tile] = np.inf
    for tile in goal:
        field[tile] = 0
        heappush(frontier, (np.float64(0), tile))
    while frontier:
        tile = heappop(frontier)[1]
        if known[tile]:
            continue
        known[tile] = True
        first = grid.first_flight[tile]
        for way in range(STRAIGHT + grid.first_flight[tile + 1] - first):
            if way >= STRAIGHT:
                other = grid.flight_to[first + way - STRAIGHT]
            elif grid.moves[tile] >> way & 1:
                other = tile + MOVES[way][0] + MOVES[way][1] * grid.frame.columns
            else:
                continue
            if known[other] or not grid.free[other] or pace[tile] == 0 < pace[other]:
                continue
            cost = 1 / max(pace[other], _BLOCKED_PACE) ** 2
            if way >= STRAIGHT:
                distance = field[tile] + cost * grid.flight_tiles[first + way - STRAIGHT]
            else:
                distance = _blend(grid, field, known, other, way, field[tile], cost)
            if distance < field[other]:
                field[other] = distance
                heappush(frontier, (np.float64(field[other]), other))


@inner
def _blend(
    grid: PathGrid,
    field: Field,
    known: NDArray[np.bool_],
    tile: int,
    way: int,
    behind: float,
    cost: float,
) -> float:
    """The distance at a tile, from the one behind it and the nearer of those to its sides."""
    beside = np.inf
    for side in (2, 3) if way < 2 else (0, 1):
        other = tile + MOVES[side][0] + MOVES[side][1] * grid.frame.columns
        if grid.moves[tile] >> side & 1 and known[other]:
            beside = min(beside, field[other])
    gap = abs(behind - beside)
    if gap >= cost:
        return behind + cost
    return (behind + beside + math.sqrt(2 * cost * cost - gap * gap)) / 2
