"""How far apart two places are, on the Earth or in a building."""

import math
from functools import lru_cache

from dwellsim.fleet.place_index import metres_between
from dwellsim.space.site import Spot

#: (latitude, longitude); or in a building, (x, y, floor).
Position = tuple[float, ...]


@lru_cache(maxsize=10_000)  # many things share a place
def metres(first: Position, second: Position) -> float:
    """The distance. It is infinite if a position is empty, or if only one is in a building."""
    if not first or len(first) != len(second):
        return math.inf
    if len(first) == 2:
        return float(metres_between(*first, *second))
    here, there = (Spot(int(floor), x, y) for x, y, floor in (first, second))
    return here.metres_to(there)
