"""How far apart two places are, on the Earth or in a building."""

import math
from functools import lru_cache

from dwellsim.fleet.gazetteer import metres_between

#: (latitude, longitude); or in a building, (x, y, floor).
Position = tuple[float, ...]
FLOOR_M = 15  # the walk to the stairs and back


@lru_cache(maxsize=10_000)  # many things share a place
def metres(first: Position, second: Position) -> float:
    """Infinite unless they are of one kind. A place with no position has an empty one."""
    if not first or len(first) != len(second):
        return math.inf
    if len(first) == 2:
        return float(metres_between(*first, *second))
    return math.dist(first[:2], second[:2]) + FLOOR_M * abs(first[2] - second[2])
