"""Routines: the built-in personas, how one builds on another, and whether one fits its day."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ruamel.yaml import YAML

from dwellsim.core.errors import KeyPath, Problems, quoted
from dwellsim.core.specs import format_duration
from dwellsim.core.specs.calendar import WEEKDAYS, format_clock
from dwellsim.core.textfiles.script_source import ScriptSource
from dwellsim.core.units import DAY, HOUR
from dwellsim.people.spec import Habit, RoutineSpec

_LIBRARY = Path(__file__).with_name("library")
#: An earlier start belongs to the night of the day before, so bedtime can cross midnight.
_DAWN = 4 * HOUR
LIBRARY_FILE = "daily.ail (built in)"


def library_source() -> ScriptSource:
    return ScriptSource((_LIBRARY / "daily.ail").read_text(encoding="utf-8"), LIBRARY_FILE)


@cache
def personas() -> dict[str, RoutineSpec]:
    written = YAML(typ="base").load(_LIBRARY / "personas.yaml")
    return {name: RoutineSpec.model_validate(routine) for name, routine in written.items()}


class Routine(NamedTuple):
    """A routine's activities by name, with those of the one it is `like`, and what fills gaps."""

    between: str
    habits: dict[str, Habit]


def window(clocks: tuple[int, int], after: int = _DAWN) -> tuple[int, int]:
    """The first span between these clock times from `after` on, counted from midnight."""
    first = after + (clocks[0] - after) % DAY
    return first, first + (clocks[1] - clocks[0] + DAY * (clocks[1] < clocks[0]))


def resolve_routines(own: Mapping[str, RoutineSpec], problems: Problems) -> dict[str, Routine]:
    """All routines, with `like` filled in. Faulty ones are reported and left out."""
    done: dict[str, Routine] = {}
    for specs in (personas(), own):
        for name, spec in specs.items():
            path, before = ("routines", name), len(problems.found)
            if spec.like is not None and spec.like not in done:
                problems.unknown((*path, "like"), "persona or earlier routine", spec.like, done)
            else:
                routine = _built_on(
                    done.get(spec.like or "", Routine("relax", {})), spec, path, problems
                )
                if len(problems.found) == before and specs is own:
                    _check_fit(routine, path, problems)
                if len(problems.found) == before:
                    done[name] = routine
                    continue
            done.pop(name, None)
            problems.broken_names.add(name)
    return done


def _built_on(base: Routine, spec: RoutineSpec, path: KeyPath, problems: Problems) -> Routine:
    habits = dict(base.habits)
    for name in spec.without:
        if habits.pop(name, None) is None:
            problems.unknown((*path, "without"), "activity", name, base.habits)
    for name, habit in spec.activities.items():
        if name in habits:
            changes = {key: getattr(habit, key) for key in habit.model_fields_set}
            ends = {"lasts": None, "until": None} if habit.lasts or habit.until else {}
            habit = habits[name].model_copy(update=ends | changes)
        if not (habit.start and (habit.lasts or habit.until)):
            message = f"the activity {quoted(name)} needs start, and lasts or until."
            problems.add((*path, "activities", name), message)
        habits[name] = habit
    return Routine(spec.between or base.between, habits)


class _Need(NamedTuple):
    """The least time that an activity takes, and when it must take it."""

    name: str
    earliest: int
    latest: int  # start
    ends: int  # at the earliest
    length: int


def _check_fit(routine: Routine, path: KeyPath, problems: Problems) -> None:
    """Report activities that are certain to happen, and that no order could fit in."""
    for name, habit in routine.habits.items():
        earliest, latest = window(habit.start or (0, 0))
        if habit.times > 1 and (
            not habit.lasts or (habit.times - 1) * habit.lasts[0] > latest - earliest
        ):
            message = (
                f"{quoted(name)} cannot start {habit.times} times within its window. Widen that."
            )
            problems.add((*path, "activities", name), message)
    for today, weekday in enumerate(WEEKDAYS):
        needs = [
            _need(name, habit, (day - today) * DAY)
            for day in (today - 1, today, today + 1)
            for name, habit in routine.habits.items()
            if habit.chance == 1 and WEEKDAYS[day % 7] in habit.days
        ]
        if clash := _clash(needs):
            name, why = clash
            message = f"{quoted(name)} does not fit the day on {weekday}: {why}"
            problems.add((*path, "activities", name), message)
            return


def _need(name: str, habit: Habit, midnight: int) -> _Need:
    earliest, latest = window(habit.start or (0, 0))
    length = habit.lasts[0] if habit.lasts else 0
    ends = earliest + length if habit.until is None else window(habit.until, earliest + 1)[0]
    return _Need(
        name, midnight + earliest, midnight + latest, midnight + ends, max(length, ends - latest)
    )


def _clash(needs: list[_Need]) -> tuple[str, str] | None:
    def clock(time: int) -> str:
        return format_clock(time % DAY)

    for need in (need for need in needs if 0 <= need.earliest - _DAWN < DAY):
        for other in needs:
            if (
                other is not need
                and other.latest <= need.latest < other.ends
                and other.latest < need.ends
            ):
                return need.name, (
                    f"it must start by {clock(need.latest)}, but {quoted(other.name)} starts by "
                    f"{clock(other.latest)} and lasts until {clock(other.ends)} at least. "
                    "Move or shorten one, or give it other days."
                )
        inside = sorted(
            (n for n in needs if n.earliest >= need.earliest), key=lambda n: n.latest + n.length
        )
        total = 0
        for count, last in enumerate(inside, 1):
            total += last.length
            if total > last.latest + last.length - need.earliest:
                names = ", ".join(dict.fromkeys(quoted(n.name) for n in inside[:count]))
                return last.name, (
                    f"{names} take at least {format_duration(total)}, which is more than there is "
                    f"from {clock(need.earliest)} to {clock(last.latest + last.length)}."
                )
    return None
