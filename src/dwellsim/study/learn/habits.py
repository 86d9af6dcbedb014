"""Fits when a resident does each activity, on which days, for how long, and in what parts."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.study.evidence.readings import DAY_S
from dwellsim.study.learn.bands import HOUR_S
from dwellsim.study.learn.diaries import Diary, DiaryEntry
from dwellsim.study.learn.home_log import HomeLog
from dwellsim.study.learn.lengths import FittedLength

#: An earlier start belongs to the night of the day before, as in any routine.
DAY_START_S = 4 * HOUR_S
#: An activity that is longer ends by the clock, and not after its length.
_LONG_S = 3 * HOUR_S
#: Starts that are farther apart, with next to none between, are different habits.
_APART_S = 1.5 * HOUR_S
_WIDEST_S = 4 * HOUR_S
_USUAL_SCATTER_S = 900
#: A routine's draws are triangular, and so reach this many deviations either way.
_REACH = math.sqrt(6)
_WEEK, _WEEKEND, _WEEKEND_NIGHTS = frozenset(range(7)), frozenset({5, 6}), frozenset({4, 5})
#: The log-likelihood that a rule about weekends must gain, and one about any other days.
_WEEKEND_GAIN, _OTHER_GAIN = 3.0, 7.0
_MOST_HABITS = 200


class FittedHabit(NamedTuple):
    """When someone usually does an activity, in seconds from midnight, which may pass 24 h."""

    label: str
    start: tuple[float, float]
    #: When it ends if `by_the_clock`, else how long it lasts.
    end: tuple[float, float]
    by_the_clock: bool
    chance: float
    weekdays: frozenset[int]
    #: How much sooner it is due than it starts, as it often has to wait its turn.
    lead: float = 0


class HabitPart(NamedTuple):
    """An activity that often takes place within another."""

    label: str
    chance: float
    #: The shares of the whole at which it begins and ends, on average.
    begins: float
    ends: float
    length: FittedLength


def fit_habits(diary: Diary, home_log: HomeLog) -> list[FittedHabit]:
    """The habits that a diary shows, in the order of the day."""
    habits: list[FittedHabit] = []
    for label in diary.labels:
        own = [entry.episode[1:] for entry in diary.entries if entry.episode.label == label]
        start, end = np.array(own).reshape(-1, 2).T
        whole = (start > home_log.start) & (end < home_log.end)  # and not cut off by the log
        start, end = (start[whole], end[whole]) if whole.any() else (start, end)
        long = end - start >= _LONG_S
        if long.any() and (end - start)[~long].min(initial=np.inf) > _LONG_S / 3:
            long[:] = long.mean() > 0.5  # they are of one sort, on both sides of the line
        for sort in (long, ~long):
            for which, clock in _clusters(start[sort], (end - start)[sort], home_log.days):
                times = _StartTimes(start[sort][which], end[sort][which], clock)
                habits += _habits(label, times, sort is long, home_log)
    likeliest = sorted(habits, key=lambda habit: -habit.chance)[:_MOST_HABITS]
    return sorted(likeliest, key=lambda habit: sum(habit.start))


def fit_parts(entries: list[DiaryEntry]) -> list[HabitPart]:
    """The parts of one activity, in order. A part that comes twice in an entry counts as two.

    One that ends the activity is told apart from the others.
    """
    seen: dict[tuple[str, int], list[tuple[float, float, float]]] = {}
    for whole, parts in entries:
        for number, part in enumerate(parts):
            nth = sum(other.label == part.label for other in parts[:number])
            begins, ends = ((time - whole.start) / whole.length for time in part[1:])
            nth = -1 if part.end >= whole.end and part.start > whole.start else nth
            seen.setdefault((part.label, nth), []).append((begins, ends, part.length))
    found = []
    for (label, _), rows in seen.items():
        begins, ends = np.mean(rows, axis=0)[:2]
        length = FittedLength.of(np.array(rows)[:, 2], 0.5)
        found.append(HabitPart(label, len(rows) / len(entries), begins, ends, length))
    return sorted(found, key=lambda part: part.begins)


class _StartTimes(NamedTuple):
    start: Floats
    end: Floats
    #: Each start's time of day, with no jump at midnight.
    clock: Floats

    def take(self, which: Flags | Integers) -> "_StartTimes":
        return _StartTimes._make(column[which] for column in self)

    @property
    def day(self) -> Integers:
        return np.rint((self.start - self.clock) / DAY_S).astype(np.int64)


def _clusters(starts: Floats, lengths: Floats, days: float) -> Iterator[tuple[Integers, Floats]]:
    """Groups of starts by their time of day. A group has at most about one start a day."""
    if not len(starts):
        return
    order = np.argsort(starts % DAY_S)
    clock = starts[order] % DAY_S
    first = int(np.diff(clock, prepend=clock[-1] - DAY_S).argmax())
    order, clock = np.roll(order, -first), np.concatenate([clock[first:], clock[:first] + DAY_S])
    # Two habits that mostly overlap would both come up on some days, one after the other.
    apart_s = max(_APART_S, float(np.median(lengths)) / 2)
    for group in _split(np.arange(len(clock)), clock, int(days // 14), apart_s):
        times = max(math.ceil(len(group) / max(days, 1) - 0.3), 1)
        # What is too many for once a day, the shortest, becomes a rarer habit of its own.
        extra = lengths[order[group]].argsort(kind="stable")[: -times * math.ceil(days)]
        groups = [*np.array_split(np.delete(group, extra), times), group[np.sort(extra)]]
        for some in filter(len, groups):
            shift = (clock[some].mean() - DAY_START_S) // DAY_S * DAY_S
            yield order[some], clock[some] - shift


def _split(group: Integers, clock: Floats, stray: int, apart_s: float) -> list[Integers]:
    """Split a group at its widest gap, repeatedly. A gap may hold a few stray starts."""
    times, step = clock[group], 1 + stray
    gaps = times[step:] - times[:-step]
    if not len(gaps) or (gaps.max() < apart_s and np.ptp(times) < 2 * _WIDEST_S):
        return [group]
    first = int(gaps.argmax())
    cut = first + 1 + int(np.diff(times[first : first + step + 1]).argmax())
    cut = cut if gaps.max() >= apart_s else len(group) // 2
    return [each for part in np.split(group, [cut]) for each in _split(part, clock, stray, apart_s)]


def _habits(label: str, times: _StartTimes, long: bool, home_log: HomeLog) -> Iterator[FittedHabit]:
    lengths, today = times.end - times.start, home_log.first_day.weekday()
    days = np.arange(-1, len(home_log.covered))
    due = days * DAY_S + times.clock.mean()
    could = home_log.watched(due) & home_log.watched(due + lengths.mean())
    offered = np.bincount((np.union1d(days[could], times.day) + today) % 7, minlength=7)
    weekday = (times.day + today) % 7
    kinds = _kinds_of_day(times.clock + lengths * long, weekday) if offered.all() else [_WEEK]
    if len(kinds) == 1 and offered.all():
        kinds = _usual_days(np.bincount(weekday, minlength=7), offered)
    for weekdays in kinds:
        own = times.take(np.isin(weekday, list(weekdays)))
        if not len(own.start):
            continue
        lengths = own.end - own.start
        start = _window(own.clock, _USUAL_SCATTER_S, _WIDEST_S)
        if long and lengths.mean() < DAY_S / 2 + _WIDEST_S:
            end = _window(own.clock + lengths, _USUAL_SCATTER_S, min(_WIDEST_S, lengths.mean() / 2))
        else:
            mean = min(lengths.mean(), DAY_S - 60)
            end = _window(np.full(1, mean) if long else lengths, mean / 5, 0.8 * mean)
            end, long = (end[0], min(end[1], DAY_S)), False
        chance = len(lengths) / offered[list(weekdays)].sum()
        yield FittedHabit(label, start, end, long, chance, weekdays)


def _window(values: Floats, usual: float, widest: float) -> tuple[float, float]:
    """The range of a triangular distribution with the values' mean and deviation.

    `usual` is the deviation of one more, imagined, value, which matters when there are few.
    """
    deviation = math.sqrt((values.var() * len(values) + usual**2) / (len(values) + 1))
    reach = min(_REACH * deviation, widest)
    return float(values.mean() - reach), float(values.mean() + reach)


def _kinds_of_day(clock: Floats, weekday: Integers) -> list[frozenset[int]]:
    """The sets of weekdays to fit apart: weekends, if the time clearly differs then."""
    best, kinds = 3.0, [_WEEK]  # in standard errors
    for days in (_WEEKEND, _WEEKEND_NIGHTS):
        inside = np.isin(weekday, list(days))
        a, b = clock[inside], clock[~inside]
        if min(len(a), len(b)) >= 2 and (apart := abs(a.mean() - b.mean())) > HOUR_S / 2:
            variance = (a.var() * len(a) + b.var() * len(b) + 1) / (len(clock) - 2)
            if (score := apart / math.sqrt(variance * (1 / len(a) + 1 / len(b)))) > best:
                best, kinds = score, [_WEEK - days, days]
    return kinds


def _usual_days(done: Integers, offered: Integers) -> list[frozenset[int]]:
    """The sets of weekdays to fit apart, if the chance clearly differs between them."""
    done = np.minimum(done, offered)

    def likelihood(days: frozenset[int]) -> float:
        yes, total = int(done[list(days)].sum()), int(offered[list(days)].sum())
        return sum(count * math.log(count / total) for count in (yes, total - yes) if count)

    usual = frozenset(np.flatnonzero(done > offered / 3).tolist())
    best, kinds = likelihood(_WEEK), [_WEEK]
    for days, gain in ((_WEEKEND, _WEEKEND_GAIN), (usual, _OTHER_GAIN)):
        if (score := likelihood(days) + likelihood(_WEEK - days) - gain) > best:
            best, kinds = score, [_WEEK - days, days]
    return kinds
