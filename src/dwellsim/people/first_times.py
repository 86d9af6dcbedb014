"""Works out, before a run, when a person can first sleep, eat or switch a stove off."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import NamedTuple

from dwellsim.core.specs.calendar import WEEKDAYS, Calendar
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import DAY, HOUR
from dwellsim.people.blocks import Step, StepBlock
from dwellsim.people.legs import STIR_GAPS
from dwellsim.people.rhythm import MOST_SHIFT
from dwellsim.people.routine_activities import NO_GAP, CompiledHabit
from dwellsim.people.routine_fit import window
from dwellsim.people.spec import Habit
from dwellsim.people.steps import Labelled, SetFixture, WalkPlan

#: The small hours, counted from the midnight before an activity's day.
_NIGHT = DAY + HOUR, DAY + 5 * HOUR


class PossibleActivity(NamedTuple):
    """Something that a person may do from `since` on: at a habit's times, or at any time."""

    block: StepBlock
    since: int
    compiled: CompiledHabit | None = None


def steps_in(*blocks: StepBlock) -> Iterator[Step]:
    """Every step that the blocks may reach, apart from a routine's activities."""
    seen, ahead = set(blocks), list(dict.fromkeys(blocks))
    while ahead:
        for step in ahead.pop().steps:
            yield step
            for body, _ in step.bodies():
                if body not in seen:
                    seen.add(body)
                    ahead.append(body)


def is_nights_sleep(name: str, habit: Habit, block: StepBlock) -> bool:
    """Whether a routine's activity is named sleep, or is at night and has them sleep."""
    names = [each.casefold() for each in (name, habit.do or name, habit.label or name)]
    if "sleep" in names:
        return True
    earliest, latest = window(habit.start or (0, 0))
    end = window(habit.until, earliest + 1)[1] if habit.until else latest + _longest(habit)
    if earliest >= _NIGHT[1] or end <= _NIGHT[0]:
        return False
    stretches = (step for step in steps_in(block) if isinstance(step, WalkPlan))
    sleeps = any((stretch.legs["gap"] == STIR_GAPS["sleep"]).any() for stretch in stretches)
    return sleeps or any("sleep" in each for each in names)


def switched(blocks: Iterable[StepBlock], on: bool) -> set[int]:
    """The fixtures that the blocks may switch on, or off."""
    return {
        step.fixture for step in steps_in(*blocks) if isinstance(step, SetFixture) and step.on == on
    }


def allows(kind: str, activity: PossibleActivity, stoves: set[int]) -> bool:
    """Whether an anomaly of that kind can happen during the activity."""
    compiled = activity.compiled
    if kind == "skipped_meal":
        return compiled is not None and compiled.habit.meal
    if kind == "stove_left_on":
        return bool(stoves & switched([activity.block], on=False))
    if compiled and compiled.step.is_sleep:
        return compiled.habit.until is not None or _longest(compiled.habit) > HOUR
    labels = (step.name for step in steps_in(activity.block) if isinstance(step, Labelled))
    return any(label.casefold() == "sleep" for label in labels)


def first_chance(kind: str, activity: PossibleActivity, due: int, calendar: Calendar) -> int:
    """The earliest time from `due` on at which the activity allows the anomaly, or FOREVER."""
    lead = HOUR if kind == "night_wandering" else 0  # of sleep before it
    due, compiled = max(due, activity.since + lead), activity.compiled
    if compiled is None:
        return due
    habit, (earliest, latest) = compiled.habit, compiled.start
    last = compiled.end[1] if habit.until else latest + habit.patience + _longest(habit)
    if compiled.shifts:
        earliest, last = earliest - MOST_SHIFT, last + MOST_SHIFT
    today = calendar.local(due).date()
    for days in range(-2, len(WEEKDAYS) + 1):
        day = today + timedelta(days)
        if compiled.chances[day.weekday()] and calendar.at(day, round(last)) > due:
            return max(due, calendar.at(day, round(earliest) - NO_GAP) + lead)
    return FOREVER


def _longest(habit: Habit) -> int:
    return habit.lasts[1] if habit.lasts else 0
