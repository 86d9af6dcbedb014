"""Where a thing goes next, and when."""

import math
from typing import Any

import numpy as np

from dwellsim.compiled import inlined, uniform
from dwellsim.compiled.randomness import draw
from dwellsim.compiled.sampling import amount
from dwellsim.core.units import DAY
from dwellsim.fleet.clock import local_hour, next_hour
from dwellsim.fleet.place_index import metres_between
from dwellsim.fleet.state import MODELLED, NEAR, FleetRules, FleetState

_WEIGHED = 512  # the most places that are weighed; among more, a random sample is


@inlined
def next_key(entity: Any) -> np.uint64:
    """A fresh key from a thing's or a sensor's own stream, as SplitMix64 steps its state."""
    entity["key"] += np.uint64(0x9E3779B97F4A7C15)
    return draw(entity["key"], 0)


@inlined
def chance(entity: Any) -> float:
    return float(np.int64(next_key(entity) >> np.uint64(11))) / 2.0**53


@inlined
def delay(distribution: Any, entity: Any) -> int:
    """A random delay of at least a microsecond, so that time always goes on."""
    return max(amount(distribution, next_key(entity)), 1)


@inlined
def any_place(rules: FleetRules, kind: Any, thing: Any) -> int:
    return rules.options[kind["first"] + int(chance(thing) * (kind["last"] - kind["first"]))]  # type: ignore[no-any-return]


@inlined
def destination(rules: FleetRules, state: FleetState, kind: Any, thing: Any, time: int) -> int:
    count = kind["last"] - kind["first"]
    if kind["movement"] == MODELLED:
        row = kind["table"] + count * _first_above(
            rules.options, kind["first"], count, thing["at"] - 1
        )
        nth = _first_above(state.tables, row, count, chance(thing))
        return rules.options[kind["first"] + nth]  # type: ignore[no-any-return]
    if not kind["drawn"]:
        return any_place(rules, kind, thing)
    here, hour, key = rules.places[thing["at"]], local_hour(rules.clock, time), next_key(thing)
    best, total = np.int64(thing["at"]), 0.0
    for nth in range(min(count, _WEIGHED)):
        number = rules.options[
            kind["first"] + (nth if count <= _WEIGHED else int(uniform(key, -1 - nth) * count))
        ]
        place = rules.places[number]
        weight = rules.attraction[place["group"], hour] * (number != thing["at"])
        if kind["movement"] == NEAR:
            metres = metres_between(
                here["latitude"], here["longitude"], place["latitude"], place["longitude"]
            )
            weight *= math.exp(-min(metres / kind["reach"], 600.0))
        total += weight
        if uniform(key, nth) * total < weight:
            best = number
    return int(best)


@inlined
def _first_above(ordered: Any, first: int, count: int, value: float) -> int:
    """The index, counted from `first`, of the first item above `value`; or of the last item."""
    low, high = 0, count - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if ordered[first + middle] > value else (middle + 1, high)
    return low


@inlined
def end_of_stay(rules: FleetRules, kind: Any, thing: Any, time: int) -> int:
    """When a thing that arrives now will depart. In a rush hour its stay is used up faster."""
    left = delay(kind["stay"], thing)
    if not kind["rushes"]:
        return time + left
    time, rest = time + left // DAY * DAY, float(left % DAY)
    while True:
        pace = kind["rush"][local_hour(rules.clock, time)]
        span = next_hour(rules.clock, time) - time
        if pace * span > rest:
            return time + int(rest / pace) + 1
        time, rest = time + span, rest - pace * span
