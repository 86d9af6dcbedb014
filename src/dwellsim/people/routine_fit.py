"""Works out the times that a routine's activities can take, and whether they fit into a day."""

from collections.abc import Mapping
from typing import NamedTuple

from dwellsim.core.errors import KeyPath, Problems, quoted
from dwellsim.core.specs import format_duration
from dwellsim.core.specs.calendar import WEEKDAYS, format_clock
from dwellsim.core.units import DAY, HOUR
from dwellsim.people.spec import Habit

#: An earlier start belongs to the night of the day before, so bedtime can cross midnight.
DAWN = 4 * HOUR


def window(clocks: tuple[int, int], after: int = DAWN) -> tuple[int, int]:
    """The first span between these clock times from `after` on, counted from midnight."""
    first = after + (clocks[0] - after) % DAY
    return first, first + (clocks[1] - clocks[0] + DAY * (clocks[1] < clocks[0]))


def is_in_week(habit: Habit, week: int, cycle: int) -> bool:
    """`week` counts from 0, and goes on past the end of the cycle."""
    return not habit.weeks or week % cycle + 1 in habit.weeks


class _Need(NamedTuple):
    """The least time that an activity takes, and when it must take it."""

    name: str
    earliest: int
    latest: int  # start
    ends: int  # at the earliest
    length: int


def check_fit(habits: Mapping[str, Habit], cycle: int, path: KeyPath, problems: Problems) -> None:
    """Report activities that are certain to happen, and that no order could fit in."""
    for name, habit in habits.items():
        if max(habit.weeks, default=0) > cycle:
            message = f"{quoted(name)} is in week {max(habit.weeks)}, but the cycle has {cycle}."
            problems.add((*path, "activities", name), f"{message} Set the routine's `cycle`.")
        earliest, latest = window(habit.start or (0, 0))
        if habit.times > 1 and (
            not habit.lasts or (habit.times - 1) * habit.lasts[0] > latest - earliest
        ):
            message = (
                f"{quoted(name)} cannot start {habit.times} times within its window. Widen that."
            )
            problems.add((*path, "activities", name), message)
    certain = {
        name: habit
        for name, habit in habits.items()
        if habit.chance == 1 and not (habit.interrupts or habit.after or habit.weight is not None)
    }
    for today, weekday in enumerate(WEEKDAYS * cycle):
        needs = [
            _need(name, habit, (day - today) * DAY)
            for day in (today - 1, today, today + 1)
            for name, habit in certain.items()
            if WEEKDAYS[day % 7] in habit.days and is_in_week(habit, day // 7, cycle)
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

    for need in (need for need in needs if 0 <= need.earliest - DAWN < DAY):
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
