"""Draws each day's activities from a routine, which may drift."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from dwellsim.core.specs.calendar import WEEKDAYS, Calendar
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import DAY, HOUR, MINUTE
from dwellsim.devs import Stream
from dwellsim.messages.home import DayKind, DayReport
from dwellsim.messages.sharing import shared
from dwellsim.people.drift import days_into
from dwellsim.people.rhythm import MOST_SHIFT, Rhythm
from dwellsim.people.routine_activities import CompiledHabit, CompiledRoutine, RoutineActivity
from dwellsim.people.routine_fit import DAWN, is_in_week
from dwellsim.people.spec import Drift, Habit, Spell
from dwellsim.people.spells import SpellDays, SpellSchedule
from dwellsim.people.traits import Traits

_TOO_LATE = 30 * MINUTE  # to start an activity that comes several times a day
_AHEAD = 4 * HOUR  # how long before its midnight a day is drawn
_LIKING_SPREAD = 0.55  # the deviation of the logarithm of how much someone likes a pastime
_PACKING = 45 * MINUTE  # from getting up to leaving on a trip


@shared
class PersonRoutines(NamedTuple):
    """All that one person's days are drawn from."""

    usual: CompiledRoutine
    drifts: Sequence[tuple[Drift, CompiledRoutine]] = ()
    ill: Sequence[Spell] = ()
    away: Sequence[Spell] = ()
    #: What they do on such days. None if they have none.
    resting: RoutineActivity | None = None
    trip: CompiledHabit | None = None
    #: Those of one household who have the same random spells are away together.
    household: str = ""
    #: The households and trips of those whom they visit. They do not come while all are away.
    hosts: Sequence[tuple[str, Sequence[Spell]]] = ()


class PlannedActivity(NamedTuple):
    """One occurrence of a habit, with its drawn times. It is skipped if not begun by `expires`."""

    start: int
    end: int
    expires: int
    compiled: CompiledHabit
    #: It happens if this is below its chance, times the weather's factor.
    roll: float
    chance: float

    def is_likely(self) -> bool:
        """False if it will be skipped in any weather."""
        habit = self.compiled.habit
        best = self.chance * max(habit.rain, 1) * max(habit.dark, 1)
        return self.roll < best or self.compiled.instead is not None


class DrawnDay(NamedTuple):
    """A day that has been drawn: when it begins, what it came from, and its row of `days`."""

    midnight: int
    routine: CompiledRoutine
    report: DayReport
    #: Whether someone who lives elsewhere does not come at all.
    stays_away: bool


class DayPlan:
    """One person's upcoming activities, drawn a day at a time."""

    def __init__(
        self, seed: int, person: str, routines: PersonRoutines, traits: Traits, calendar: Calendar
    ) -> None:
        self.person, self.routines, self.traits, self.calendar = person, routines, traits, calendar
        self.stream, self.rhythm = Stream(seed, person, "days"), Rhythm(seed, person, traits)
        self.free_time = Stream(seed, person, "pastimes")
        self.ill = SpellSchedule(routines.ill, seed, person, "ill", calendar)
        self.away = SpellSchedule(routines.away, seed, routines.household, "away", calendar)
        self.hosts_away = [
            SpellSchedule(spells, seed, household, "away", calendar)
            for household, spells in routines.hosts
        ]
        self.first_week = Stream(seed, person, "rota").bits() >> 32
        self.likings = {
            label: math.exp(Stream(seed, person, f"likes {label}").normal(0, _LIKING_SPREAD))
            for routine in (routines.usual, *(other for _, other in routines.drifts))
            for label in {pastime.step.label for pastime in routine.pastimes}
        }
        # Yesterday's last activity may still be going on at the start.
        self.next_day = calendar.start.date() - timedelta(days=1)
        self.next_midnight = calendar.at(self.next_day, 0)
        #: Both are in reverse order of time. `breaks` are those that interrupt.
        self.planned: list[PlannedActivity] = []
        self.breaks: list[PlannedActivity] = []
        #: Today, and any later day that has been drawn.
        self.days: list[DrawnDay] = []

    def today(self, now: int) -> DrawnDay:
        """Draw what is needed by now, and return the current day."""
        while self.next_midnight <= now + _AHEAD:
            self._draw_day()
        while len(self.days) > 1 and self.days[1].midnight <= now:
            del self.days[0]
        return self.days[0]

    def tomorrow_begins(self) -> int:
        return self.days[1].midnight if len(self.days) > 1 else self.next_midnight

    def next_start(self) -> int:
        """When the next activity that may really happen is due, or else the next undrawn day."""
        likely = (each.start for each in reversed(self.planned) if each.is_likely())
        return min(next(likely, FOREVER), self.next_midnight)

    def put_off(self, planned: PlannedActivity, until: int) -> None:
        end = planned.end + (0 if planned.compiled.habit.until else until - planned.start)
        self.planned.append(planned._replace(start=until, end=end))
        self.planned.sort(key=lambda each: -each.start)

    def draw_pastime(self, now: int, not_this: str | None) -> tuple[CompiledHabit, int] | None:
        """One of the pastimes that may start now, and its length."""
        day, stream = self.days[0], self.free_time
        if not day.routine.pastimes:
            return None
        clock, weekday = (now - day.midnight - DAWN) % DAY + DAWN, day.report.date.weekday()
        chosen, total = None, 0.0
        options = [
            (each, weight * each.chances[weekday] * self.likings.get(each.step.label, 1))
            for each in day.routine.pastimes
            if (weight := each.habit.weight) and each.start[0] <= clock <= each.start[1]
        ]
        # Rarely the same again, or two in a row would be one long one.
        options = [(each, w / 20 if each.step.label == not_this else w) for each, w in options]
        drawn = stream.uniform(0, sum(weight for _, weight in options))
        for each, weight in options:
            if weight and total <= drawn:
                chosen = each
            total += weight
        if chosen is None:
            return None
        least, most = chosen.end
        return chosen, round(least * (most / least) ** stream.uniform())

    def _draw_day(self) -> None:
        day, calendar = self.next_day, self.calendar
        routine, trip = self._routine_on(day), self.away.on(day)
        kind: DayKind = "usual"
        if is_ill := bool(self.ill.on(day)) and not trip:
            routine, kind = self._when_ill(routine), "ill"
        trips = [each.on(day) for each in self.hosts_away]
        stays_away = bool(routine.goes_out and (is_ill or trip or (trips and all(trips))))
        if stays_away:
            routine = routine._replace(compiled_habits=(), pastimes=())
        self.rhythm.begin(day, routine.weekend_h, is_ill)
        drawn = [each for compiled in routine.compiled_habits for each in self._draw(compiled, day)]
        if trip:
            kind = "away"
            drawn = [kept for each in drawn if (kept := _outside_of(trip, each))]
            if day == trip.first and self.routines.trip and not routine.goes_out:
                drawn.append(
                    PlannedActivity(trip.start, trip.end, FOREVER, self.routines.trip, 0, 1)
                )
        for each in drawn:
            if not each.compiled.habit.interrupts:
                self.planned.append(each)
            elif each.is_likely():
                self.breaks.append(each)
        for fixed in (each for each in drawn if each.is_likely() and each.compiled.has_given_times):
            self.planned = [_giving_way(each, fixed) for each in self.planned]
        for queue in (self.planned, self.breaks):
            queue.sort(key=lambda each: -each.start)
        report = DayReport(self.person, day, routine.name, kind)
        self.days.append(DrawnDay(self.next_midnight, routine, report, stays_away))
        self.next_day += timedelta(days=1)
        self.next_midnight = calendar.at(self.next_day, 0)

    def _draw(self, compiled: CompiledHabit, day: date) -> list[PlannedActivity]:
        habit, stream, found = compiled.habit, self.stream, []
        shifted = self.rhythm.shifted if compiled.shifts else round
        (earliest, latest), times = compiled.start, habit.times
        if not (usual := compiled.chances[day.weekday()]):
            stream.counter += 4 * times  # so that a habit's days do not move the others' draws
            return []
        for nth in range(times):
            # The mean of two draws: the middle of a window is likelier than its ends.
            early = (stream.uniform() + stream.uniform()) / 2
            long = (stream.uniform() + stream.uniform()) / 2
            clock = earliest + (latest - earliest) * (nth + early) / times
            start = self.calendar.at(day, shifted(clock))
            amount = compiled.end[0] + (compiled.end[1] - compiled.end[0]) * long
            end = self.calendar.at(day, shifted(amount)) if habit.until else start + round(amount)
            if habit.until and compiled.shifts and compiled.step.leaves:
                end += round(self.traits.stays_out * HOUR)
            if end > 0:
                expires = start + (
                    _TOO_LATE if times > 1 else round(latest - clock) + habit.patience
                )
                chance = self.traits.chance(usual, habit.trait)
                found.append(
                    PlannedActivity(start, end, expires, compiled, stream.uniform(), chance)
                )
        return found

    def _when_ill(self, routine: CompiledRoutine) -> CompiledRoutine:
        """A resident stays in, and does no work."""
        if self.routines.resting is None:
            return routine
        kept = [each for each in routine.compiled_habits if each.step.suits_the_ill]
        return routine._replace(between=self.routines.resting, compiled_habits=kept, pastimes=())

    def _routine_on(self, day: date) -> CompiledRoutine:
        routine = self._in_week(self.routines.usual, day)
        for drift, whole in self.routines.drifts:
            nth, days = days_into(drift, day, self.calendar), (drift.lasts or 0) // DAY
            share = (nth + 1) / (days + 1)
            if nth < 0:
                continue
            other = self._in_week(whole, day)
            if drift.type == "recurring":
                routine = other if nth < days else routine
            elif share >= 1 or (drift.type == "gradual" and self.stream.uniform() < share):
                routine = other
            elif drift.type == "incremental":
                routine = _blend(routine, other, share, day.weekday())
        return routine

    def _in_week(self, routine: CompiledRoutine, day: date) -> CompiledRoutine:
        """A scenario's own rota begins in the week of its start, and a persona's at random."""
        if routine.cycle == 1:
            return routine
        first = self.calendar.start.date()
        week = ((day - first).days + first.weekday()) // 7
        week += self.first_week * any(each.shifts for each in routine.compiled_habits)

        def applies(habit: Habit) -> bool:
            return is_in_week(habit, week, routine.cycle)

        return routine._replace(
            compiled_habits=[each for each in routine.compiled_habits if applies(each.habit)],
            pastimes=[each for each in routine.pastimes if applies(each.habit)],
        )


def _giving_way(planned: PlannedActivity, fixed: PlannedActivity) -> PlannedActivity:
    """A sleep that traits have moved, kept clear of an activity whose time the scenario gives."""
    if not (planned.compiled.shifts and planned.compiled.step.is_sleep):
        return planned
    if planned.start < fixed.start < min(planned.start + MOST_SHIFT, planned.end):
        return planned._replace(start=fixed.start + 1)
    if max(planned.end - MOST_SHIFT, planned.start + MOST_SHIFT) < fixed.start < planned.end:
        return planned._replace(end=fixed.start)
    return planned


def _outside_of(trip: SpellDays, planned: PlannedActivity) -> PlannedActivity | None:
    """What is left of an activity on a day with a trip. Only sleep is cut short for it."""
    step, up_at = planned.compiled.step, trip.start - _PACKING
    if planned.start > trip.end or (planned.end < trip.start and not step.leaves):
        return planned
    return planned._replace(end=up_at) if step.is_sleep and planned.start < up_at else None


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
    nearer = new if share >= 0.5 else old
    return nearer._replace(name=f"{old.name}+{new.name}", compiled_habits=compiled_habits)
