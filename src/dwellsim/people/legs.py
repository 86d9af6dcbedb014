"""Makes legs, which are the single gotos and waits that the compiled walk takes."""

from functools import lru_cache
from typing import Any

import numpy as np

from dwellsim.core.distributions import FIXED, REST, Distribution
from dwellsim.core.units import MINUTE, SECOND
from dwellsim.messages.records import copied
from dwellsim.people.walking import LEG, NO_TILE, Legs

#: The mean time between small movements in each kind of wait. Most are typical, not measured.
#: Those of `sit` and `sleep` follow a resident in the CASAS data; they come in bouts.
STIR_GAPS = {
    "wait": 40 * SECOND,
    "sit": 200 * SECOND,
    "sleep": 12 * MINUTE,
    "wander": 15 * SECOND,
    "lie_still": 0,
}
#: The fields of one LEG.
Leg = tuple[Any, ...]
_NO_FIDGETS = False, Distribution(FIXED), Distribution(FIXED)


def going(area: int, area_end: int, goals_end: int) -> Leg:
    return (
        area,
        area_end,
        area_end,
        goals_end,
        NO_TILE,
        NO_TILE,
        *Distribution(FIXED),
        0,
        0,
        *_NO_FIDGETS,
    )


def legs_of(legs: list[Leg]) -> Legs:
    return np.array(legs, LEG)


def is_a_walk(leg: Leg) -> bool:
    area, area_end, *_ = leg
    return bool(area < area_end)


@lru_cache(maxsize=16_384)
def going_to(tile: int) -> Legs:
    legs = legs_of([going(0, 0, 0)])
    legs["tile"] = tile
    return legs


def resting(length: Distribution, gap: float, radius_m: float = 0) -> Leg:
    return 0, 0, 0, 0, NO_TILE, NO_TILE, *length, gap, radius_m, *_NO_FIDGETS


def fidgeting(length: Distribution, pause: Distribution, stir: Distribution) -> Leg:
    return 0, 0, 0, 0, NO_TILE, NO_TILE, *length, 1, 0, True, pause, stir


def resumed(legs: Legs, anchor: int, left: int, go_back: bool) -> Legs:
    """The legs, with the first, a wait, shortened to what is left of it."""
    legs = copied(legs)
    first = legs[0]
    first["anchor"], first["tile"] = anchor, anchor if go_back else NO_TILE
    if first["distribution"] != REST:
        first["distribution"], first["a"] = FIXED, left
    return legs


def spent_outside(legs: Legs) -> Legs:
    """The legs, with no movement in their waits."""
    legs = copied(legs)
    legs["gap"], legs["tile"] = 0, NO_TILE
    return legs
