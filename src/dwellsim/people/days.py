"""Draws each day's activities from a routine, which may drift, and runs them."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from dwellsim.core.specs.calendar import WEEKDAYS, Calendar
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import DAY, MINUTE
from dwellsim.devs import Stream
from dwellsim.people.blocks import Actor, CallFrame, Step, StepBlock
from dwellsim.people.drift import days_into
from dwellsim.people.routines import window
from dwellsim.people.spec import Drift, Habit
from dwellsim.people.steps import ComeHome, Labelled, Rest, UseFixture
from dwellsim.people.walking import Span

_TOO_LATE = 30 * MINUTE  # to start an activity that comes several times a day
NO_GAP = 2 * MINUTE  # a shorter one is not filled: the next activity starts early


class CompiledHabit(NamedTuple):
    """A habit in numbers, ready to be drawn or blended. Times count from midnight."""

    step: "RoutineActivity"
    habit: Habit
    start: tuple[float, float]
    #: Of `until` if it has that, else of `lasts`.
    end: tuple[float, float]
    #: For each weekday.
    chances: tuple[float, ...]

    @classmethod
    def of(cls, step: "RoutineActivity", habit: Habit) -> "CompiledHabit":
        start = window(habit.start or (0, 0))
        end = habit.lasts or window(habit.until or (0, 0), start[0] + 1)
        return cls(
            step, habit, start, end, tuple(habit.chance * (d in habit.days) for d in WEEKDAYS)
        )


class CompiledRoutine(NamedTuple):
    """A routine that is ready to run: its habits, and the activity that fills the gaps."""

    between: "RoutineActivity"
    compiled_habits: list[CompiledHabit]


class PlannedActivity(NamedTuple):
    """One occurrence of a habit, with its drawn times. It is skipped if not begun by `expires`."""

    start: int
    end: int
    expires: int
    compiled: CompiledHabit
    #: It happens if this is below its chance, times the weather's factor.
    roll: float
    chance: float


def _blend(
    old: CompiledRoutine, new: CompiledRoutine, share: float, weekday: int
) -> CompiledRoutine:
    """That weekday's routine, with times and chances `share` of the way from old to new."""

    def by_label(routine: CompiledRoutine) -> dict[tuple[str, int], CompiledHabit]:
        found: dict[tuple[str, int], CompiledHabit] = {}
        for compiled in sorted(routine.compiled_habits, key=lambda compiled: compiled.start):
            if compiled.chances[weekday]:
                found[
                    compiled.step.label, sum(label == compiled.step.label for label, _ in found)
                ] = compiled
        return found

    def mix(first: tuple[float, float], second: tuple[float, float]) -> tuple[float, float]:
        return first[0] + share * (second[0] - first[0]), first[1] + share * (second[1] - first[1])

    olds, news, compiled_habits = by_label(old), by_label(new), []
    for key, compiled in (olds | news if share >= 0.5 else news | olds).items():
        before, after = olds.get(key), news.get(key)
        old_chance, new_chance = (c.chances[weekday] if c else 0 for c in (before, after))
        if before and after and bool(before.habit.until) == bool(after.habit.until):
            compiled = compiled._replace(
                start=mix(before.start, after.start), end=mix(before.end, after.end)
            )
        chance = old_chance + share * (new_chance - old_chance)
        compiled_habits.append(compiled._replace(chances=(chance,) * len(WEEKDAYS)))
    return CompiledRoutine((new if share >= 0.5 else old).between, compiled_habits)


@dataclass(eq=False)
class FollowRoutine(Step):
    """The endless step that does each activity when it is due, and fills the time between."""

    routine: CompiledRoutine
    drifts: list[tuple[Drift, CompiledRoutine]]

    def start(self, who: Actor) -> None:
        who.enter(StepBlock("", [_Next(self)]), self)

    def again(self, who: Actor, frame: CallFrame) -> bool:
        return True


class DayPlan:
    """One person's upcoming activities, drawn a day at a time."""

    def __init__(self, seed: int, person: str, calendar: Calendar) -> None:
        self.stream = Stream(seed, person, "days")
        self.calendar = calendar
        # Yesterday's last activity may still be going on at the start.
        self.next_day = calendar.start.date() - timedelta(days=1)
        self.next_midnight = calendar.at(self.next_day, 0)
        self.planned: list[PlannedActivity] = []
        self.between: RoutineActivity | None = None

    def draw_day(self, follow: FollowRoutine) -> None:
        """Add the next day's activities."""
        day, stream = self.next_day, self.stream
        routine = self._routine_on(day, follow)
        self.between = routine.between
        for compiled in routine.compiled_habits:
            (earliest, latest), times = compiled.start, compiled.habit.times
            for nth in range(times):
                # The mean of two draws: the middle of a window is likelier than its ends.
                early, long = ((stream.uniform() + stream.uniform()) / 2 for _ in range(2))
                clock = earliest + (latest - earliest) * (nth + early) / times
                start = self.calendar.at(day, round(clock))
                amount = round(compiled.end[0] + (compiled.end[1] - compiled.end[0]) * long)
                end = self.calendar.at(day, amount) if compiled.habit.until else start + amount
                if end > 0 and (chance := compiled.chances[day.weekday()]):
                    expires = start + (
                        _TOO_LATE if times > 1 else round(latest - clock) + compiled.habit.patience
                    )
                    self.planned.append(
                        PlannedActivity(start, end, expires, compiled, stream.uniform(), chance)
                    )
        self.planned.sort(key=lambda planned: -planned.start)
        self.next_day += timedelta(days=1)
        self.next_midnight = self.calendar.at(self.next_day, 0)

    def _routine_on(self, day: date, follow: FollowRoutine) -> CompiledRoutine:
        routine = follow.routine
        for drift, other in follow.drifts:
            nth, days = days_into(drift, day, self.calendar), (drift.lasts or 0) // DAY
            share = (nth + 1) / (days + 1)
            if nth < 0:
                continue
            if drift.type == "recurring":
                routine = other if nth < days else routine
            elif share >= 1 or (drift.type == "gradual" and self.stream.uniform() < share):
                routine = other
            elif drift.type == "incremental":
                routine = _blend(routine, other, share, day.weekday())
        return routine


@dataclass(eq=False)
class _Next(Step):
    """Starts the activity that is due, or else fills the time until the next."""

    follow: FollowRoutine

    def start(self, who: Actor) -> None:
        day_plan: DayPlan = who.day_plan
        now = who.now
        while day_plan.next_midnight <= now:
            day_plan.draw_day(self.follow)
        while day_plan.planned and day_plan.planned[-1].start <= now + NO_GAP:
            if self._begin(who, day_plan.planned.pop()):
                return
        # An activity that will be skipped in any weather need not interrupt the filler.
        likely = (
            p.start
            for p in reversed(day_plan.planned)
            if p.roll < p.chance * _best(p.compiled.habit)
        )
        end = min(next(likely, FOREVER), day_plan.next_midnight)
        assert day_plan.between is not None
        _spend(who, day_plan.between, end, end)

    def _begin(self, who: Actor, planned: PlannedActivity) -> bool:
        habit, now = planned.compiled.habit, who.now
        weather_factor = (habit.rain if who.knows("rain") else 1) * (
            habit.dark if who.knows("dark") else 1
        )
        under_way = habit.until is not None or planned.start < 0
        end = planned.end if under_way else now + planned.end - planned.start
        missed = end <= now or (not under_way and now > planned.expires)
        if missed or planned.roll >= planned.chance * weather_factor:
            return False
        if habit.meal and who.anomaly_schedule.take("skipped_meal", now):
            assert who.day_plan.between is not None
            _spend(
                who,
                Labelled(StepBlock("", [who.day_plan.between]), "incidents", "skipped_meal"),
                end,
                end,
            )
        else:
            _spend(who, planned.compiled.step, end, FOREVER)
        return True


def _best(habit: Habit) -> float:
    return max(habit.rain, 1) * max(habit.dark, 1)


def _spend(who: Actor, step: Step, end: int, cut_off: int) -> None:
    who.enter(StepBlock("", [step])).span = Span(end, end - who.now, cut_off)


class RoutineActivity(Step):
    """A routine's activity: its macro, a wait for the rest of its time, and coming home.

    If the whole macro is one `use`, the activity and its time begin only after the queueing.
    """

    def __init__(self, label: str, macro: StepBlock, is_sleep: bool = False) -> None:
        use = macro.steps[0] if len(macro.steps) == 1 else None
        body = use.body if isinstance(use, UseFixture) else macro
        steps: list[Step] = [body, Rest(), ComeHome()]
        if is_sleep and label.casefold() != "sleep":  # Resident.mark handles that label
            steps = [_Asleep(True), *steps, _Asleep(False)]
        step = Labelled(StepBlock(macro.label, steps), "activities", label)
        self.label, self.macro, self.is_sleep = label, macro, is_sleep
        self.step = (
            UseFixture(StepBlock("", [_RestartTime(step)]), use.fixture)
            if isinstance(use, UseFixture)
            else step
        )

    def start(self, who: Actor) -> None:
        self.step.start(who)


@dataclass(eq=False)
class _Asleep(Step):
    """Notes that the night's sleep begins or ends, for night wandering."""

    begins: bool

    def start(self, who: Actor) -> None:
        who.asleep_since = who.now if self.begins else FOREVER


@dataclass(eq=False)
class _RestartTime(Step):
    """Runs a step with the activity's full length counted from now, after queueing."""

    step: Step

    def start(self, who: Actor) -> None:
        _spend(who, self.step, who.now + who.span.length, who.span.cut_off)
