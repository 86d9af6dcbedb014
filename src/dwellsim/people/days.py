"""Draws each day from a routine, which may drift, and lives it."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING, NamedTuple

from dwellsim.devs import Stream
from dwellsim.messages.home import Mark
from dwellsim.people.routines import window
from dwellsim.people.spec import WEEK, Drift, Habit
from dwellsim.people.steps import Block, ComeHome, Frame, Labelled, Rest, Step
from dwellsim.people.walking import Span
from dwellsim.specs.calendar import Calendar
from dwellsim.specs.episodes import FOREVER, offset_of
from dwellsim.units import DAY, MINUTE

if TYPE_CHECKING:
    from dwellsim.people.resident import Resident

_TOO_LATE = 30 * MINUTE  # for one of several times a day
_NO_GAP = 2 * MINUTE  # a shorter one is not filled: the next activity starts early


class Custom(NamedTuple):
    """A habit in numbers, ready to be drawn or blended. Times count from midnight."""

    step: Labelled
    habit: Habit
    start: tuple[float, float]
    #: Of `until` if it has that, else of `lasts`.
    end: tuple[float, float]
    #: For each weekday.
    chances: tuple[float, ...]

    @classmethod
    def of(cls, step: Labelled, habit: Habit) -> "Custom":
        start = window(habit.start or (0, 0))
        end = habit.lasts or window(habit.until or (0, 0), start[0] + 1)
        return cls(step, habit, start, end, tuple(habit.chance * (d in habit.days) for d in WEEK))


class Ways(NamedTuple):
    """A compiled routine."""

    between: Labelled
    customs: dict[str, Custom]


class Planned(NamedTuple):
    start: int
    end: int
    custom: Custom
    #: It happens if this is below its chance, as the weather sways it.
    luck: float
    chance: float


def _blend(old: Ways, new: Ways, share: float) -> Ways:
    """Times, lengths and chances that far from the old to the new."""

    def mix(
        first: tuple[float, ...], second: tuple[float, ...], wrap: bool = False
    ) -> tuple[float, ...]:
        # A time of day moves the short way round midnight.
        turn = DAY * round((second[0] - first[0]) / DAY) if wrap else 0
        return tuple(a + share * (b - turn - a) for a, b in zip(first, second, strict=True))

    customs, never = {}, (0.0,) * len(WEEK)
    for name in old.customs | new.customs:
        before, after = old.customs.get(name), new.customs.get(name)
        custom = (after or before) if share >= 0.5 else (before or after)
        assert custom is not None
        chances = mix(before.chances if before else never, after.chances if after else never)
        if before and after and bool(before.habit.until) == bool(after.habit.until):
            start, end = (
                mix(before.start, after.start, True),
                mix(before.end, after.end, bool(after.habit.until)),
            )
            custom = custom._replace(start=(start[0], start[1]), end=(end[0], end[1]))
        customs[name] = custom._replace(chances=chances)
    return Ways((new if share >= 0.5 else old).between, customs)


@dataclass(eq=False)
class Live(Step):
    """Does what is due, or else passes the time, for ever."""

    ways: Ways
    drifts: list[tuple[Drift, Ways]]

    def start(self, who: "Resident") -> None:
        who.enter(Block("the routine", [_Next(self)]), self)

    def again(self, who: "Resident", frame: Frame) -> bool:
        return True


class Diary:
    """The days drawn so far, and what is left of them."""

    def __init__(self, seed: int, person: str, calendar: Calendar) -> None:
        self.stream = Stream(seed, person, "days")
        self.person, self.calendar = person, calendar
        # Yesterday's last activity may still be going on at the start.
        self.next_day = calendar.start.date() - timedelta(days=1)
        self.next_midnight = calendar.at(self.next_day, 0)
        self.planned: list[Planned] = []
        self.between: Labelled | None = None

    def draw_day(self, life: Live) -> list[Mark]:
        """Add the next day's activities. Returns the drift that starts or ends with it."""
        day, stream = self.next_day, self.stream
        ways, marks = self._ways_on(day, life)
        self.between = ways.between
        for custom in ways.customs.values():
            (earliest, latest), times = custom.start, custom.habit.times
            for nth in range(times):
                # The mean of two draws: the middle of a window is likelier than its ends.
                early, long = ((stream.uniform() + stream.uniform()) / 2 for _ in range(2))
                clock = earliest + (latest - earliest) * (nth + early) / times
                start = self.calendar.at(day, round(clock))
                amount = round(custom.end[0] + (custom.end[1] - custom.end[0]) * long)
                end = self.calendar.at(day, amount) if custom.habit.until else start + amount
                if end > 0 and (chance := custom.chances[day.weekday()]):
                    self.planned.append(Planned(start, end, custom, stream.uniform(), chance))
        self.planned.sort(key=lambda planned: -planned.start)
        self.next_day += timedelta(days=1)
        self.next_midnight = self.calendar.at(self.next_day, 0)
        return marks

    def _ways_on(self, day: date, life: Live) -> tuple[Ways, list[Mark]]:
        ways, marks = life.ways, []
        for drift, other in life.drifts:
            first = self.calendar.local(offset_of(drift.at, self.calendar) - 1).date() + timedelta(
                days=1
            )
            nth, days = (day - first).days, (drift.lasts or 0) // DAY
            if nth < 0:
                continue
            if drift.every:
                nth %= drift.every // DAY
            if nth == 0 or nth == days:
                kind = f"{drift.type}_drift"
                marks.append(
                    Mark("incidents", self.person, kind, self.next_midnight, nth == 0, drift.to)
                )
            share = (nth + 1) / (days + 1)
            if drift.type == "recurring":
                ways = other if nth < days else ways
            elif share >= 1 or (drift.type == "gradual" and self.stream.uniform() < share):
                ways = other
            elif drift.type == "incremental":
                ways = _blend(ways, other, share)
        return ways, marks


@dataclass(eq=False)
class _Next(Step):
    life: Live

    def start(self, who: "Resident") -> None:
        diary, now = who.diary, who.now
        while diary.next_midnight <= now:
            for mark in diary.draw_day(self.life):
                who.say(who.marks, mark)
        while diary.planned and diary.planned[-1].start <= now + _NO_GAP:
            if self._begin(who, diary.planned.pop()):
                return
        # Those that no weather could bring about need not break up the time between.
        likely = (
            p.start for p in reversed(diary.planned) if p.luck < p.chance * _best(p.custom.habit)
        )
        end = min(next(likely, FOREVER), diary.next_midnight)
        assert diary.between is not None
        _spend(who, diary.between, end, end)

    def _begin(self, who: "Resident", planned: Planned) -> bool:
        habit, now = planned.custom.habit, who.now
        sway = (habit.rain if who.knows("rain") else 1) * (habit.dark if who.knows("dark") else 1)
        under_way = habit.until is not None or planned.start < 0
        end = planned.end if under_way else now + planned.end - planned.start
        missed = end <= now or (habit.times > 1 and now > planned.start + _TOO_LATE)
        if missed or planned.luck >= planned.chance * sway:
            return False
        if habit.meal and who.mishaps.take("skipped_meal", now):
            assert who.diary.between is not None
            _spend(
                who, Labelled(Block("", [who.diary.between]), "incidents", "skipped_meal"), end, end
            )
        else:
            _spend(who, planned.custom.step, end, FOREVER)
        return True


def _best(habit: Habit) -> float:
    return max(habit.rain, 1) * max(habit.dark, 1)


def _spend(who: "Resident", step: Step, end: int, cut_off: int) -> None:
    who.enter(Block("the routine", [step])).span = Span(end, end - who.now, cut_off)


def activity(name: str, body: Block) -> Labelled:
    """A routine's activity: its macro, then a wait for what is left of its time, then home."""
    return Labelled(Block(body.label, [body, Rest(), ComeHome()]), "activities", name)
