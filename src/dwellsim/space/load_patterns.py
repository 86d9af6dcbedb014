"""How the power and water that each kind of appliance draws go up and down.

The fridge, washer, dishwasher, dryer, microwave, kettle and TV are fitted to Tracebase (A.
Reinhardt et al., tracebase.org) and to house 2 of REFIT (D. Murray, L. Stankovic et al.). The
freezer follows the cycle in that house's mains at night. The other figures are typical ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

from dwellsim.space.furniture import FURNITURE

_MINUTE_S = 60


class LoadPhase(NamedTuple):
    """A stretch of time in which an appliance draws one amount. A spread of 0.1 is about 10 %."""

    seconds: float
    power: float  # W
    water: float = 0  # litres a minute
    vapour: float = 0  # grams an hour
    length_spread: float = 0.1
    level_spread: float = 0.01


class LoadCourse(NamedTuple):
    """One way in which a use of an appliance can go: its phases, in order."""

    once: Sequence[LoadPhase] = ()
    #: These follow, over and over. Without them, the last of `once` goes on.
    repeated: Sequence[LoadPhase] = ()
    #: The share of uses that go this way.
    chance: float = 1
    #: How much all its lengths, and all its levels, vary together from use to use.
    length_spread: float = 0.1
    level_spread: float = 0.015


class LoadPattern(NamedTuple):
    """What a kind of appliance draws while it is switched on, and while it is not."""

    on: Sequence[LoadCourse]
    off: Sequence[LoadCourse]
    #: Whether it switches itself off when its course is over.
    is_programme: bool = False
    #: The share of its power that warms the room. The rest goes down the drain.
    heat_share: float = 1


def _wandering(watts: float, seconds: float, spread: float) -> list[LoadCourse]:
    """A load that takes a new level near `watts` every so often."""
    phase = LoadPhase(seconds, watts, length_spread=0.7, level_spread=spread)
    return [LoadCourse(repeated=[phase]) if watts else LoadCourse([phase])]


def _with_standby(kind: str, *on: LoadCourse) -> LoadPattern:
    return LoadPattern(on, _wandering(FURNITURE[kind].standby, 30 * _MINUTE_S, 0.12))


def _level(kind: str, spread: float) -> LoadPattern:
    """An appliance that keeps one level during a use, and has another in the next."""
    power, _, water, vapour = FURNITURE[kind]
    return _with_standby(
        kind, LoadCourse([LoadPhase(1, power, water, vapour)], level_spread=spread)
    )


def _varying(kind: str, seconds: float, spread: float, between_uses: float) -> LoadPattern:
    """An appliance that takes a new level every so often during a use."""
    power, _, water, vapour = FURNITURE[kind]
    phase = LoadPhase(seconds, power, water, vapour, length_spread=0.7, level_spread=spread)
    return _with_standby(kind, LoadCourse(repeated=[phase], level_spread=between_uses))


def _always(courses: Sequence[LoadCourse]) -> LoadPattern:
    """An appliance that runs whether or not anyone switches it."""
    return LoadPattern(courses, courses)


def _compressor(watts: float, running_min: float, resting_min: float) -> LoadPattern:
    """It starts with a surge, and draws more until the pressures have settled."""
    cycle = [
        LoadPhase(1.5, 2.1 * watts, level_spread=0.15),
        LoadPhase(0.2 * running_min * _MINUTE_S, 1.16 * watts),
        LoadPhase(0.8 * running_min * _MINUTE_S, watts, length_spread=0.17),
        LoadPhase(resting_min * _MINUTE_S, 0, length_spread=0.17),
    ]
    return _always([LoadCourse(repeated=cycle, length_spread=0, level_spread=0)])


def _tumbling(minutes: float, heater_w: float = 0) -> list[LoadPhase]:
    """A washer's drum turns and rests."""
    turn = LoadPhase(24, heater_w + 150, level_spread=0.01 if heater_w else 0.12)
    return [turn, LoadPhase(16, heater_w + 6)] * round(minutes * _MINUTE_S / 40)


def _wash(chance: float, heating_min: float, washing_min: float, rinses: int) -> LoadCourse:
    fill, drain = LoadPhase(100, 8, water=9), LoadPhase(40, 35)
    rinse = [drain, LoadPhase(100, 190, level_spread=0.12), fill, *_tumbling(5)]
    spin = [LoadPhase(120, watts, level_spread=0.12) for watts in (120, 190, 280)]
    main = [fill, *_tumbling(6), *_tumbling(heating_min, 2_050), *_tumbling(washing_min)]
    return LoadCourse([*main, *rinse * rinses, drain, *spin, *_tumbling(3)], chance=chance)


def _dishes(chance: float, heating_min: float, washing_min: float) -> LoadCourse:
    """It heats the water for the main wash, and again for the last rinse."""
    fill, drain = LoadPhase(50, 10, water=4), LoadPhase(45, 25)
    heat = LoadPhase(heating_min / 2 * _MINUTE_S, 2_220)
    first, main, rinse, last = (
        LoadPhase(minutes * _MINUTE_S, 85, level_spread=0.04) for minutes in (7, washing_min, 6, 2)
    )
    baths = [[first], [heat, main], [rinse], [heat, last]]
    phases = [phase for bath in baths for phase in (fill, *bath, drain)]
    dry = LoadPhase(6 * _MINUTE_S, 4, vapour=600)
    return LoadCourse([*phases, dry], chance=chance, length_spread=0.05)


def _drying() -> LoadCourse:
    """It heats, cools the load, and then turns it now and then against creases."""
    heat = [LoadPhase(165, 2_520, vapour=250), LoadPhase(28, 190, vapour=250)]
    cool, turn = LoadPhase(10 * _MINUTE_S, 210), [LoadPhase(60, 2), LoadPhase(5, 200)]
    return LoadCourse([LoadPhase(12, 190), *heat * 10, cool, *turn * 24], length_spread=0.15)


def _hob(chance: float, full_w: float) -> LoadCourse:
    """It is turned up to bring a pan to the boil, and then adjusted from time to time."""
    boil = LoadPhase(5 * _MINUTE_S, full_w, vapour=350, length_spread=0.3)
    simmer = LoadPhase(150, 0.55 * full_w, vapour=850, length_spread=0.6, level_spread=0.3)
    return LoadCourse([boil], [simmer], chance, level_spread=0.08)


def _thermostat(
    heating: LoadPhase, idle_w: float, warming_s: float, resting_s: float
) -> LoadCourse:
    """It warms up, and then keeps its temperature by switching its heater on and off."""
    rest = heating._replace(seconds=resting_s, power=idle_w)
    return LoadCourse([heating._replace(seconds=warming_s)], [rest, heating], length_spread=0.15)


_MAGNETRON = [LoadPhase(2, 180), LoadPhase(16, 1_330), LoadPhase(12, 60)]

#: By kind. Any other kind draws exactly what FURNITURE says.
LOAD_PATTERNS = {
    "fridge": _compressor(130, 13.5, 37),
    "freezer": _compressor(85, 30, 65),
    "router": _always(_wandering(FURNITURE["router"].standby, 10 * _MINUTE_S, 0.08)),
    "base_load": _always(_wandering(FURNITURE["base_load"].standby, 10 * _MINUTE_S, 0.12)),
    "washer": _with_standby(
        "washer", _wash(0.6, 14, 26, 2), _wash(0.2, 20, 32, 3), _wash(0.2, 7, 10, 2)
    )._replace(is_programme=True, heat_share=0.25),
    "dishwasher": _with_standby("dishwasher", _dishes(0.6, 38, 22), _dishes(0.4, 47, 18))._replace(
        is_programme=True, heat_share=0.4
    ),
    "dryer": _with_standby("dryer", _drying())._replace(is_programme=True),
    "stove": _with_standby("stove", _hob(0.6, 1_700), _hob(0.4, 2_900)),
    "oven": _with_standby("oven", _thermostat(LoadPhase(55, 2_400, vapour=150), 45, 540, 110)),
    "iron": _with_standby("iron", _thermostat(LoadPhase(20, 1_200), 1, 70, 35)),
    # At part power, a microwave switches its magnetron on and off.
    "microwave": _with_standby(
        "microwave",
        LoadCourse(_MAGNETRON[:2], chance=0.65),
        LoadCourse(repeated=_MAGNETRON, chance=0.35),
    ),
    "tv": _varying("tv", 60, 0.12, 0.15),
    "computer": _varying("computer", 120, 0.2, 0.1),
    "laptop": _varying("laptop", 120, 0.25, 0.2),
    "shower": _varying("shower", 90, 0.04, 0.08),
    **{kind: _level(kind, 0.015) for kind in ("kettle", "toaster", "coffee_machine", "hair_dryer")},
    **{kind: _level(kind, 0.08) for kind in ("vacuum", "printer", "radio")},
    **{kind: _level(kind, 0.22) for kind in ("sink", "basin")},
    "toilet": _level("toilet", 0.04),
}
