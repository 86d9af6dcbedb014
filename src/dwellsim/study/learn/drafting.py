"""Writes a fitted household and its plan as the data of a scenario."""

import math
from collections.abc import Mapping
from typing import Any

from dwellsim.core.categories import UNLABELLED, category_of
from dwellsim.core.errors import counted
from dwellsim.core.specs.calendar import WEEKDAYS, format_clock
from dwellsim.core.units import MINUTE
from dwellsim.space.furniture import words_in
from dwellsim.study.evidence.readings import DAY_S
from dwellsim.study.learn.ail_text import rounded_duration
from dwellsim.study.learn.habits import DAY_START_S, FittedHabit
from dwellsim.study.learn.household import FittedHousehold, FittedResident
from dwellsim.study.learn.plan_data import plan_sections
from dwellsim.study.learn.scripting import TwinScript
from dwellsim.study.learn.sensor_map import SPOT
from dwellsim.study.script_writer import fresh_name

_MEALS = {"meal", "breakfast", "lunch", "dinner", "supper", "eat", "eating", "cook", "cooking"}
#: No learned habit is certain, so none is refused for clashing with another.
_HIGHEST_CHANCE = 0.99
#: Assumed: in a log it cannot be told apart from the spread of the hold.
_SPEED_SPREAD = 0.3
_MOST_OF_A_TRAIT = 10
_DAYS = {WEEKDAYS[:5]: "weekdays", WEEKDAYS[5:]: "weekend"}


def draft(household: FittedHousehold, name: str) -> dict[str, Any]:
    sensor_map, home_log = household.sensor_map, household.home_log
    days = max(round(home_log.days), 1)
    data: dict[str, Any] = {
        "name": name,
        "about": f"A twin of {sensor_map.scenario.name}, learned from {counted(days, 'day')}.",
        "start": f"{home_log.first_day} 00:00",
        "duration": f"{days}d",
    } | plan_sections(sensor_map.scenario, [resident.name for resident in household.residents])
    for sensor, hold_s in household.holds.items():
        data["sensors"][sensor]["hold"] = rounded_duration(hold_s * household.hold.mean)
        if sensor_map.is_dense:
            data["sensors"][sensor]["hold_spread"] = round(household.hold.spread, 2)
        else:  # its movements are those that it noticed
            data["sensors"][sensor] |= {"hold_spread": 0, "sensitivity": 1}
    data |= {"routines": {}, "people": {}}
    spots, scripts = set[int](), dict[str, TwinScript]()
    trait = round(household.leaves_open, 2)
    for resident in household.residents:
        script, home = TwinScript(resident, household), _home(resident)
        routine = fresh_name(f"{resident.name}_days", set(data["routines"]))
        shared = {meal.habits.get(resident.name) for meal in household.meals}
        own = [habit for number, habit in enumerate(resident.habits) if number not in shared]
        activities = _activities(own, script, home_log.categories, set())
        data["routines"][routine] = {"between": script.between, "activities": activities}
        scripts[resident.name] = script
        data["people"][resident.name] = {
            "speed": round(float(resident.speed), 2),
            "speed_spread": _SPEED_SPREAD,
            "at": sensor_map.names[home],
            "routine": routine,
            **({"traits": {"leaves_open": min(trait, _MOST_OF_A_TRAIT)}} if trait else {}),
            "script": script.text,
        }
        spots |= {home, *script.spots}
    if household.meals:
        data["together"] = _together(household, scripts, data["routines"], data["people"])
    for spot in sorted(spots, key=sensor_map.names.__getitem__):
        tile, frame = int(sensor_map.tiles[spot]), sensor_map.plan.frame
        at, floor = [round(metres, 4) for metres in frame.centre(tile)], frame.address(tile)[0]
        where = {"kind": SPOT, "at": at} | ({"floor": floor} if floor else {})
        data["plan"]["objects"][sensor_map.names[spot]] = where | {
            "walkable": True,
            "interact": "top",
        }
    return data


def _home(resident: FittedResident) -> int:
    """The spot at which the resident spends most time."""
    visits = [v for pattern in resident.patterns for v in pattern.visits if v.zone >= 0]
    if not (most := max(visits, key=lambda visit: visit.seconds.sum(), default=None)):
        return 0
    return most.stops[0].spot if most.stops else most.zone


def _together(
    household: FittedHousehold,
    scripts: dict[str, TwinScript],
    routines: dict[str, Any],
    people: dict[str, Any],
) -> dict[str, Any]:
    """The shared meals. Their names are new, since each would replace an activity of its name.

    Nobody who is out is called to one, so their routine is made to bring them home first.
    """
    taken = {name for routine in routines.values() for name in routine["activities"]}
    together = {}
    for meal in household.meals:
        habit, categories = household.habit_of(meal), household.home_log.categories
        first = next(iter(meal.habits))
        ((name, entry),) = _activities([habit], scripts[first], categories, taken).items()
        for member in meal.habits:
            if macro := scripts[member].coming_home:
                back = {"label": UNLABELLED, "start": entry["start"][0], "lasts": "1s", "do": macro}
                back |= {key: entry[key] for key in ("days", "chance") if key in entry}
                activities = routines[people[member]["routine"]]["activities"]
                activities[fresh_name(f"back_for_{name}", taken)] = back
        missed = {"do": entry["do"], "label": habit.label, "lasts": entry["lasts"]}
        together[name] = {"who": sorted(meal.habits)} | entry | {"missed": missed}
    return together


def _activities(
    habits: list[FittedHabit], script: TwinScript, categories: Mapping[str, str], taken: set[str]
) -> dict[str, Any]:
    activities = {}
    for habit in habits:
        due = habit.start[0] - habit.lead, habit.start[1] - habit.lead
        entry: dict[str, Any] = {"label": habit.label, "start": _clocks(due)}
        if habit.by_the_clock:
            entry["until"] = _clocks(habit.end)
        else:
            entry["lasts"] = [rounded_duration(min(seconds, DAY_S)) for seconds in habit.end]
        entry["chance"] = max(round(min(float(habit.chance), _HIGHEST_CHANCE), 2), 0.01)
        later = int((due[0] - DAY_START_S) // DAY_S)  # a window's day is the one on which it opens
        days = tuple(WEEKDAYS[day] for day in sorted((day + later) % 7 for day in habit.weekdays))
        if len(days) < len(WEEKDAYS):
            entry["days"] = _DAYS.get(days, list(days))
        if _MEALS.intersection(words_in(habit.label)):
            entry["meal"] = True
        if (category := categories.get(habit.label)) not in (None, category_of(habit.label)):
            entry["category"] = category
        name = fresh_name(habit.label, taken)
        if name == habit.label:
            del entry["label"]
        activities[name] = entry | {"do": script.doing[habit.label]}
    return activities


def _clocks(window: tuple[float, float]) -> list[str]:
    return [format_clock(math.floor(seconds % DAY_S / 60) * MINUTE) for seconds in window]
