"""Draws each day from a routine, which may drift, and lives it."""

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

_TOO_LATE = 30 * MINUTE  # for one of several times a day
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
    """A compiled routine."""

    between: "RoutineActivity"
    customs: list[CompiledHabit]


class PlannedActivity(NamedTuple):
    start: int
    end: int
    expires: int
    custom: CompiledHabit
    #: It happens if this is below its chance, as the weather sways it.
    luck: float
    chance: float


def _blend(
    old: CompiledRoutine, new: CompiledRoutine, share: float, weekday: int
) -> CompiledRoutine:
    """That weekday's times, lengths and chances, that far from the old to the new."""

    def by_label(ways: CompiledRoutine) -> dict[tuple[str, int], CompiledHabit]:
        found: dict[tuple[str, int], CompiledHabit] = {}
        for custom in sorted(ways.customs, key=lambda custom: custom.start):
            if custom.chances[weekday]:
                found[custom.step.label, sum(label == custom.step.label for label, _ in found)] = (
                    custom
                )
        return found

    def mix(first: tuple[float, float], second: tuple[float, float]) -> tuple[float, float]:
        return first[0] + share * (second[0] - first[0]), first[1] + share * (second[1] - first[1])

    olds, news, customs = by_label(old), by_label(new), []
    for key, custom in (olds | news if share >= 0.5 else news | olds).items():
        before, after = olds.get(key), news.get(key)
        old_chance, new_chance = (c.chances[weekday] if c else 0 for c in (before, after))
        if before and after and bool(before.habit.until) == bool(after.habit.until):
            custom = custom._replace(
                start=mix(before.start, after.start), end=mix(before.end, after.end)
            )
        chance = old_chance + share * (new_chance - old_chance)
        customs.append(custom._replace(chances=(chance,) * len(WEEKDAYS)))
    return CompiledRoutine((new if share >= 0.5 else old).between, customs)


@dataclass(eq=False)
class FollowRoutine(Step):
    """Does what is due, or else passes the time, for ever."""

    ways: CompiledRoutine
    drifts: list[tuple[Drift, CompiledRoutine]]

    def start(self, who: Actor) -> None:
        who.enter(StepBlock("", [_Next(self)]), self)

    def again(self, who: Actor, frame: CallFrame) -> bool:
        return True


class DayPlan:
    """The days drawn so far, and what is left of them."""

    def __init__(self, seed: int, person: str, calendar: Calendar) -> None:
        self.stream = Stream(seed, person, "days")
        self.calendar = calendar
        # Yesterday's last activity may still be going on at the start.
        self.next_day = calendar.start.date() - timedelta(days=1)
        self.next_midnight = calendar.at(self.next_day, 0)
        self.planned: list[PlannedActivity] = []
        self.between: RoutineActivity | None = None

    def draw_day(self, life: FollowRoutine) -> None:
        """Add the next day's activities."""
        day, stream = self.next_day, self.stream
        ways = self._ways_on(day, life)
        self.between = ways.between
        for custom in ways.customs:
            (earliest, latest), times = custom.start, custom.habit.times
            for nth in range(times):
                # The mean of two draws: the middle of a window is likelier than its ends.
                early, long = ((stream.uniform() + stream.uniform()) / 2 for _ in range(2))
                clock = earliest + (latest - earliest) * (nth + early) / times
                start = self.calendar.at(day, round(clock))
                amount = round(custom.end[0] + (custom.end[1] - custom.end[0]) * long)
                end = self.calendar.at(day, amount) if custom.habit.until else start + amount
                if end > 0 and (chance := custom.chances[day.weekday()]):
                    expires = start + (
                        _TOO_LATE if times > 1 else round(latest - clock) + custom.habit.patience
                    )
                    self.planned.append(
                        PlannedActivity(start, end, expires, custom, stream.uniform(), chance)
                    )
        self.planned.sort(key=lambda planned: -planned.start)
        self.next_day += timedelta(days=1)
        self.next_midnight = self.calendar.at(self.next_day, 0)

    def _ways_on(self, day: date, life: FollowRoutine) -> CompiledRoutine:
        ways = life.ways
        for drift, other in life.drifts:
            nth, days = days_into(drift, day, self.calendar), (drift.lasts or 0) // DAY
            share = (nth + 1) / (days + 1)
            if nth < 0:
                continue
            if drift.type == "recurring":
                ways = other if nth < days else ways
            elif share >= 1 or (drift.type == "gradual" and self.stream.uniform() < share):
                ways = other
            elif drift.type == "incremental":
                ways = _blend(ways, other, share, day.weekday())
        return ways


@dataclass(eq=False)
class _Next(Step):
    life: FollowRoutine

    def start(self, who: Actor) -> None:
        diary: DayPlan = who.diary
        now = who.now
        while diary.next_midnight <= now:
            diary.draw_day(self.life)
        while diary.planned and diary.planned[-1].start <= now + NO_GAP:
            if self._begin(who, diary.planned.pop()):
                return
        # Those that no weather could bring about need not break up the time between.
        likely = (
            p.start for p in reversed(diary.planned) if p.luck < p.chance * _best(p.custom.habit)
        )
        end = min(next(likely, FOREVER), diary.next_midnight)
        assert diary.between is not None
        _spend(who, diary.between, end, end)

    def _begin(self, who: Actor, planned: PlannedActivity) -> bool:
        habit, now = planned.custom.habit, who.now
        sway = (habit.rain if who.knows("rain") else 1) * (habit.dark if who.knows("dark") else 1)
        under_way = habit.until is not None or planned.start < 0
        end = planned.end if under_way else now + planned.end - planned.start
        missed = end <= now or (not under_way and now > planned.expires)
        if missed or planned.luck >= planned.chance * sway:
            return False
        if habit.meal and who.mishaps.take("skipped_meal", now):
            assert who.diary.between is not None
            _spend(
                who,
                Labelled(StepBlock("", [who.diary.between]), "incidents", "skipped_meal"),
                end,
                end,
            )
        else:
            _spend(who, planned.custom.step, end, FOREVER)
        return True


def _best(habit: Habit) -> float:
    return max(habit.rain, 1) * max(habit.dark, 1)


def _spend(who: Actor, step: Step, end: int, cut_off: int) -> None:
    who.enter(StepBlock("", [step])).span = Span(end, end - who.now, cut_off)


class RoutineActivity(Step):
    """A routine's activity: its macro, then a wait for what is left of its time, then home.

    If the macro is all one `use`, the activity and its time begin only once the queueing is over.
    """

    def __init__(self, label: str, macro: StepBlock, is_sleep: bool = False) -> None:
        use = macro.steps[0] if len(macro.steps) == 1 else None
        body = use.body if isinstance(use, UseFixture) else macro
        steps: list[Step] = [body, Rest(), ComeHome()]
        if is_sleep and label.casefold() != "sleep":  # a person knows that label by themselves
            steps = [_Asleep(True), *steps, _Asleep(False)]
        step = Labelled(StepBlock(macro.label, steps), "activities", label)
        self.label, self.macro, self.is_sleep = label, macro, is_sleep
        self.step = (
            UseFixture(StepBlock("", [_ReplanDay(step)]), use.fixture)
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
class _ReplanDay(Step):
    step: Step

    def start(self, who: Actor) -> None:
        _spend(who, self.step, who.now + who.span.length, who.span.cut_off)
