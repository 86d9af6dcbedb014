"""Works out, before a run, when a person can first sleep, eat or switch a stove off."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import NamedTuple

from dwellsim.core.specs.calendar import WEEKDAYS, Calendar
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import DAY, HOUR
from dwellsim.people.blocks import Step, StepBlock
from dwellsim.people.days import NO_GAP, CompiledHabit
from dwellsim.people.legs import STIRRING
from dwellsim.people.routines import window
from dwellsim.people.spec import Habit
from dwellsim.people.steps import Flip, Labelled, WalkPlan

#: The small hours, counted from the midnight before an activity's day.
_NIGHT = DAY + HOUR, DAY + 5 * HOUR


class WatchedActivity(NamedTuple):
    """Something that a person may do from `since` on: at a habit's times, or else at any time."""

    block: StepBlock
    since: int
    custom: CompiledHabit | None = None


def steps_in(*blocks: StepBlock) -> Iterator[Step]:
    """Every step that the blocks may come to. A routine's activities are not among them."""
    seen, ahead = set(blocks), list(dict.fromkeys(blocks))
    while ahead:
        for step in ahead.pop().steps:
            yield step
            for body, _ in step.bodies():
                if body not in seen:
                    seen.add(body)
                    ahead.append(body)


def is_nights_sleep(name: str, habit: Habit, block: StepBlock) -> bool:
    """Whether a routine's activity is called sleep, or is one at night in which they sleep."""
    names = [each.casefold() for each in (name, habit.do or name, habit.label or name)]
    if "sleep" in names:
        return True
    earliest, latest = window(habit.start or (0, 0))
    end = window(habit.until, earliest + 1)[1] if habit.until else latest + _longest(habit)
    if earliest >= _NIGHT[1] or end <= _NIGHT[0]:
        return False
    stretches = (step for step in steps_in(block) if isinstance(step, WalkPlan))
    sleeps = any((stretch.legs["gap"] == STIRRING["sleep"]).any() for stretch in stretches)
    return sleeps or any("sleep" in each for each in names)


def switched(blocks: Iterable[StepBlock], on: bool) -> set[int]:
    """The fixtures that the blocks may switch on, or off."""
    return {step.fixture for step in steps_in(*blocks) if isinstance(step, Flip) and step.on == on}


def allows(kind: str, pastime: WatchedActivity, stoves: set[int]) -> bool:
    """Whether an anomaly of that kind can come during the pastime."""
    custom = pastime.custom
    if kind == "skipped_meal":
        return custom is not None and custom.habit.meal
    if kind == "stove_left_on":
        return bool(stoves & switched([pastime.block], on=False))
    if custom and custom.step.is_sleep:
        return custom.habit.until is not None or _longest(custom.habit) > HOUR
    labels = (step.name for step in steps_in(pastime.block) if isinstance(step, Labelled))
    return any(label.casefold() == "sleep" for label in labels)


def first_chance(kind: str, pastime: WatchedActivity, due: int, calendar: Calendar) -> int:
    """The earliest time from `due` on at which the pastime allows the anomaly, or FOREVER."""
    lead = HOUR if kind == "night_wandering" else 0  # of sleep before it
    due, custom = max(due, pastime.since + lead), pastime.custom
    if custom is None:
        return due
    habit, (earliest, latest) = custom.habit, custom.start
    last = custom.end[1] if habit.until else latest + habit.patience + _longest(habit)
    today = calendar.local(due).date()
    for days in range(-2, len(WEEKDAYS) + 1):
        day = today + timedelta(days)
        if custom.chances[day.weekday()] and calendar.at(day, round(last)) > due:
            return max(due, calendar.at(day, round(earliest) - NO_GAP) + lead)
    return FOREVER


def _longest(habit: Habit) -> int:
    return habit.lasts[1] if habit.lasts else 0
