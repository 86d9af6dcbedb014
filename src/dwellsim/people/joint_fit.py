"""Checks that the members of a joint activity can ever be free for it at the same time."""

from collections.abc import Mapping
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import Problems, quoted
from dwellsim.core.specs.calendar import WEEKDAYS, format_clock
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import DAY, MINUTE
from dwellsim.people.joint import Joint
from dwellsim.people.person import Person
from dwellsim.people.routine_activities import CompiledRoutine
from dwellsim.people.routine_fit import window
from dwellsim.space.tiles import OUTSIDE

#: For each minute of a week, from Monday's midnight.
Minutes = NDArray[np.bool_]
_WEEK = len(WEEKDAYS) * DAY // MINUTE
_MOST_NAMED = 5


def check_can_be_shared(joint: Joint, people: Mapping[str, Person], problems: Problems) -> None:
    spec, path = joint.spec, ("together", joint.name)
    earliest, latest = window(spec.start)
    preparing = (
        spec.before.lasts[1] + spec.longest_delay if spec.before and spec.before.lasts else 0
    )
    days = [day in spec.days for day in WEEKDAYS]
    possible = _minutes(days, earliest, latest + preparing + spec.lasts[1] // 2 + MINUTE)
    free = {name: _free(people[name]) & possible for name in joint.everyone()}
    when = f"from {format_clock(earliest % DAY)} on its days"
    advice = "Change its start or days, or their routines."
    cannot = f"can never share {quoted(joint.name)}"
    if never := [name for name in joint.members if not free[name].any()]:
        why = f"{_listed(never)} {'is' if len(never) == 1 else 'are'} always out or asleep {when}"
        problems.add(path, f"{_listed(list(joint.members))} {cannot}: {why}. {advice}")
    elif not np.all([free[name] for name in joint.members], axis=0).any():
        why = f"they are never all in and awake {when}"
        problems.add(path, f"{_listed(list(joint.members))} {cannot}: {why}. {advice}")
    elif joint.members and not _overlap([people[name] for name in joint.members]):
        why = "one is removed before another joins"
        problems.add(path, f"{_listed(list(joint.members))} {cannot}: {why}.")
    for key, doers in joint.doers.items():
        if key != "after" and not any(free[name].any() for name in doers):
            why = (
                f"{_listed(list(doers))} {'is' if len(doers) == 1 else 'are'} always out or asleep"
            )
            problems.add((*path, key), f"nobody can do `{key}`: {why} {when}. {advice}")


def _free(person: Person) -> Minutes:
    """When, by any of their routines, they may be in the building and awake."""
    assert person.routines is not None
    routines = [person.routines.usual, *(other for _, other in person.routines.drifts)]
    return reduce(or_, (_free_by(each, person.comes_when_called) for each in routines))


def _free_by(routine: CompiledRoutine, comes_when_called: bool) -> Minutes:
    free = np.full(_WEEK, routine.goes_out is None or comes_when_called)
    taken = np.zeros(_WEEK, np.bool_)
    for each in routine.compiled_habits:
        habit, (earliest, latest), (least, most) = each.habit, each.start, each.end
        if not (each.step.leaves or each.step.is_sleep):
            end = most if habit.until else latest + most
            free |= _minutes([bool(chance) for chance in each.chances], earliest, end)
        elif not (habit.weeks or habit.after or habit.trait) and min(habit.rain, habit.dark) >= 1:
            end = least if habit.until else earliest + least
            taken |= _minutes([chance == 1 for chance in each.chances], latest, end)
    free[taken] = False
    return free


def _minutes(days: list[bool], start: float, end: float) -> Minutes:
    """From `start` to `end` after the midnight of each of those weekdays."""
    found = np.zeros(_WEEK, np.bool_)
    within = np.arange(int(start // MINUTE), int(end // MINUTE))
    found[(np.flatnonzero(days)[:, None] * (DAY // MINUTE) + within) % _WEEK] = True
    return found


def _overlap(people: list[Person]) -> bool:
    removals = (move.time for each in people for move in each.displacements if move.tile == OUTSIDE)
    return max(each.joins or 0 for each in people) < min(removals, default=FOREVER)


def _listed(names: list[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
