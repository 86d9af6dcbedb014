"""Makes single legs for the compiled walk."""

import numpy as np

from dwellsim.laws import FIXED, REST, Law
from dwellsim.people.walking import LEG, NO_TILE, Legs
from dwellsim.units import MINUTE, SECOND

#: The mean time between small movements in each kind of wait. Typical, not measured.
STIRRING = {"wait": 40 * SECOND, "sleep": 12 * MINUTE, "wander": 15 * SECOND, "lie_still": 0}


def going(area: int, area_end: int, goals_end: int) -> tuple[float, ...]:
    return area, area_end, area_end, goals_end, NO_TILE, NO_TILE, *Law(FIXED), 0, 0


def going_to(tile: int) -> Legs:
    legs = np.array([going(0, 0, 0)], LEG)
    legs["tile"] = tile
    return legs


def resting(law: Law, gap: float, radius_m: float = 0) -> tuple[float, ...]:
    return 0, 0, 0, 0, NO_TILE, NO_TILE, *law, gap, radius_m


def resumed(legs: Legs, anchor: int, left: int, go_back: bool) -> Legs:
    """The legs, with the first, a wait, shortened to what is left of it."""
    legs = np.array(legs)
    first = legs[0]
    first["anchor"], first["tile"] = anchor, anchor if go_back else NO_TILE
    if first["law"] != REST:
        first["law"], first["a"] = FIXED, left
    return legs
