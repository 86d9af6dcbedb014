"""Adds up, for each room, the time in which its air is beyond the limits, and its heating."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dwellsim.climate.spec import ComfortLimits
from dwellsim.compiled import inner
from dwellsim.core.units import HOUR, SECOND
from dwellsim.messages.records import Records, record
from dwellsim.messages.rows import Rows, labels
from dwellsim.space import Plan

_FAULTS = ("stuffy", "cold", "hot")
_TIMES = ("occupied", *_FAULTS, *(f"{fault}_occupied" for fault in _FAULTS))
#: A room's limits and extremes, its heating's power summed over the steps, and counts of steps.
_ROOM_TALLY = record(
    float64="co2_limit cold_limit hot_limit peak_co2 lowest highest heating",
    int64=" ".join(("steps", *_TIMES)),
)
#: In adults. A child counts for more than this, and two pets do not.
_SOMEONE = 0.5


def blank_tallies(limits: ComfortLimits, rooms: int) -> Records:
    tallies = np.zeros(rooms, _ROOM_TALLY)
    tallies[["co2_limit", "cold_limit", "hot_limit"]] = limits.co2, limits.coldest, limits.warmest
    tallies["lowest"], tallies["highest"] = np.inf, -np.inf
    return tallies


@inner
def count_step(tally: Any, celsius: float, ppm: float, people: float) -> None:
    stuffy, occupied = ppm > tally["co2_limit"], people > _SOMEONE
    cold, hot = celsius < tally["cold_limit"], celsius > tally["hot_limit"]
    tally["steps"] += 1
    tally["stuffy"] += stuffy
    tally["cold"] += cold
    tally["hot"] += hot
    if occupied:
        tally["occupied"] += 1
        tally["stuffy_occupied"] += stuffy
        tally["cold_occupied"] += cold
        tally["hot_occupied"] += hot
    tally["peak_co2"] = max(tally["peak_co2"], ppm)
    tally["lowest"] = min(tally["lowest"], celsius)
    tally["highest"] = max(tally["highest"], celsius)


def tally_rows(tallies: Records, plan: Plan, step: int) -> Iterator[Rows]:
    """The table `comfort`, and the rows of `energy` for the rooms' own heating."""
    if not tallies["steps"].any():
        return
    names, floors = np.array(list(plan.layout.rooms)), np.array(plan.layout.room_floors())
    columns: dict[str, Any] = {
        "room": labels(names.tolist()),
        "floor": floors,
        **{f"{name}_h": tallies[name] * step / HOUR for name in _TIMES},
        "peak_co2_ppm": tallies["peak_co2"].round(),
        "lowest_c": tallies["lowest"].round(1),
        "highest_c": tallies["highest"].round(1),
        "co2_limit_ppm": tallies["co2_limit"].copy(),
        "cold_limit_c": tallies["cold_limit"].copy(),
        "hot_limit_c": tallies["hot_limit"].copy(),
    }
    yield Rows("comfort", columns)
    heated = np.flatnonzero(tallies["heating"])
    columns = {
        "room": labels(names[heated].tolist()),
        "floor": floors[heated],
        "use": labels(["heating"] * len(heated)),
        "kwh": (tallies["heating"][heated] * (step / SECOND) / 3.6e6).round(6),
        "metered": np.zeros(len(heated), np.bool_),
    }
    yield Rows("energy", columns)
