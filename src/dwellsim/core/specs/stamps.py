"""Reads a column of timestamps. Rows repeat their minutes, so each minute is parsed once."""

import re
from array import array
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import quoted
from dwellsim.core.portions import portions
from dwellsim.core.specs.dates import DATE, read_dates
from dwellsim.core.specs.moments import on_day
from dwellsim.core.units import HOUR, MINUTE, SECOND

#: The date, the hour and minute, the seconds, and what follows them: AM, PM or an offset.
STAMP = re.compile(
    rf"""[\s"]* ({DATE}) [T\s",;|]+ (\d\d?[:.]\d\d)
    (?: [:.] (\d\d (?:\.\d+|,\d+(?=[\s";|]|$))?) )?
    ( (?:[ \t\u00a0\u202f]*[ap]\.?m\.?)? (?:Z|[ ]?UTC|[ ]?GMT)? (?:[ ]?[+-]\d\d(?::?\d\d)?)? )
    (?=[\s",;|]|$) "?""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
UNIX = re.compile(r"""[\s"]*(\d{9,10}(?:\.\d+)?|\d{12,13})(?=[\s",;|]|$)"?""", re.ASCII)
_OFFSET = re.compile(r"Z|UTC|GMT|\d", re.IGNORECASE)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECOND = timedelta(seconds=1)
#: A row may be this much earlier than the one above it, with no change of the clock.
JITTER = MINUTE
#: A row that is this much earlier starts another series, as in a file that is grouped by sensor.
_RESTART = 10 * MINUTE

#: As written: the date, the hour and minute, and what follows the seconds.
Minute = tuple[str, str, str]
#: Where a part of a text starts and ends.
Span = tuple[int, int]
NOWHERE: Span = (0, 0)
#: How many `stamp_spans` gives.
STAMP_SPANS = 6


def split_stamp(line: str) -> tuple[Minute, float, str]:
    """A line's opening minute, the seconds after it, and the rest. Raises ValueError."""
    if stamp := STAMP.match(line):
        day, clock, written, suffix = stamp.groups("0")
        if (seconds := float(written.replace(",", "."))) >= 61:
            raise ValueError(f"a minute has no second {seconds:g}.")
        return (day, clock, suffix), seconds, line[stamp.end() :]
    if unix := UNIX.match(line):
        whole, _, fraction = unix[1].partition(".")
        if len(whole) > 10:
            whole, fraction = whole[:-3], whole[-3:]
        return unix_minute(int(whole)), float(f"{int(whole) % 60}.{fraction}"), line[unix.end() :]
    if serial := re.match(r"\W*([1-7]\d{4}([.,]\d+)?)\b", line):
        raise ValueError(f"{serial[1]} may be a spreadsheet's date. Write the date and time out.")
    raise ValueError(undated(line))


def unix_minute(second: int) -> Minute:
    moment = _EPOCH + second * _SECOND
    return f"{moment:%Y-%m-%d}", f"{moment:%H:%M}", "Z"


def stamp_spans(line: str) -> tuple[list[Span], int]:
    """Where the parts of a line's opening timestamp are, and where it ends. Raises ValueError.

    They are the date, the hour, the minute, the seconds, what follows those, and a Unix time's
    whole seconds. For a Unix time, the seconds are the digits of its fraction.
    """
    if stamp := STAMP.match(line):
        start, end = stamp.span(2)
        seconds = stamp.span(3) if stamp[3] else NOWHERE
        clock = (start, end - 2), (end - 2, end)
        return [stamp.span(1), *clock, seconds, stamp.span(4), NOWHERE], stamp.end()
    if unix := UNIX.match(line):
        start, end = unix.span(1)
        whole, point, fraction = unix[1].partition(".")
        cut = start + len(whole) - 3 * (len(whole) > 10)
        if len(fraction) <= 6:  # more digits would have to be rounded
            return [*[NOWHERE] * 3, (cut + len(point), end), NOWHERE, (start, cut)], unix.end()
    raise ValueError(undated(line))


def whole_stamp_spans(line: str, *cells: Span) -> list[Span]:
    """The `stamp_spans` of `whole_stamp`, for these cells of the line. Raises ValueError."""
    parts = _parts_in(*[line[start:end] for start, end in cells])
    return [(cells[cell][0] + start, cells[cell][0] + end) for cell, start, end in parts]


@lru_cache(1_024)
def _parts_in(*cells: str) -> list[tuple[int, int, int]]:
    """For each part of the timestamp: its cell, and its span in that."""
    whole_stamp(*cells)
    if _stands_alone(cells):
        return [(-1, *span) for span in stamp_spans(cells[-1])[0]]
    spans, gap = stamp_spans(" ".join(cells))[0], len(cells[0])
    if any(start <= gap < end for start, end in spans):
        raise ValueError("a part of the time is in two cells.")
    return [(0, a, b) if b <= gap else (1, a - gap - 1, b - gap - 1) for a, b in spans]


def _stands_alone(cells: Sequence[str]) -> bool:
    """Whether the last cell has the whole timestamp."""
    return len(cells) == 1 or bool(STAMP.match(cells[-1]) or UNIX.match(cells[-1]))


def undated(line: str) -> str:
    """The message for a line that does not start with a timestamp."""
    return f"{quoted(line.strip())} does not start with a date and a time of day."


def whole_stamp(*cells: str) -> tuple[Minute, float]:
    """The timestamp in one cell, or in a date cell and a time cell. Raises ValueError."""
    text = cells[-1] if _stands_alone(cells) else " ".join(cells)
    minute, seconds, rest = split_stamp(text)
    if rest.strip():
        raise ValueError(f"{quoted(text)} is not a date and time.")
    return minute, seconds


class AmbiguousRows(NamedTuple):
    """Rows in the hour that the clocks repeat, which may belong to either pass through it."""

    #: Positions in `ParsedTimes.time`.
    rows: NDArray[np.int64]
    #: What would move them to the second pass.
    shift: int


class ParsedTimes(NamedTuple):
    """The times of a file's rows, and the faults of rows that have none."""

    #: The rows that have a valid time. They are reversed if the file has the newest first.
    rows: NDArray[np.int64] | slice
    #: The time of each of those, in Unix microseconds.
    time: NDArray[np.int64]
    #: What is wrong with each of the others.
    faults: dict[int, str]
    #: For each `time`, whether it was written with no offset.
    local: NDArray[np.bool_]
    ambiguous: list[AmbiguousRows]


class StampColumn(NamedTuple):
    """The timestamps of some rows. Those of one hour may share the minute at which it starts."""

    minutes: list[Minute]
    #: For each row: one of `minutes`, and the minutes and the seconds since that.
    which: NDArray[np.int32]
    later: NDArray[np.int8]
    seconds: NDArray[np.float64]

    @classmethod
    def empty(cls, rows: int) -> "StampColumn":
        return cls([], np.zeros(rows, np.int32), np.zeros(rows, np.int8), np.zeros(rows))

    def put(self, row: int, minute: Minute, seconds: float) -> None:
        if not self.minutes or self.minutes[-1] != minute:
            self.minutes.append(minute)
        self.which[row], self.later[row], self.seconds[row] = len(self.minutes) - 1, 0, seconds


class StampParser:
    """A parser of a file's timestamps. Only all of them show the order of day and month."""

    def __init__(self) -> None:
        self.minutes: dict[Minute, int] = {}
        self.which, self.later, self._microseconds = array("i"), array("b"), array("q")
        #: Whether any time is not on the minute.
        self.has_seconds = False

    def add(self, minute: Minute, seconds: float) -> None:
        self.which.append(self._number(minute))
        self.later.append(0)
        self._microseconds.append(round(seconds * SECOND))
        self.has_seconds |= bool(seconds)

    def add_all(self, column: StampColumn, rows: NDArray[np.intp] | slice = slice(None)) -> None:
        which = column.which[rows]
        numbers = np.zeros(len(column.minutes), np.int32)
        for each in dict.fromkeys(which[np.diff(which, prepend=-1) != 0].tolist()):
            numbers[each] = self._number(column.minutes[each])
        self.which.frombytes(numbers[which].tobytes())
        self.later.frombytes(column.later[rows].tobytes())
        seconds = column.seconds[rows]
        self._microseconds.frombytes(np.rint(seconds * SECOND).astype(np.int64).tobytes())
        self.has_seconds |= bool(seconds.any())

    def _number(self, minute: Minute) -> int:
        return self.minutes.setdefault(minute, len(self.minutes))

    def first_on(self, day: str) -> int:
        """The first row whose date is written like this."""
        return self.which.index(next(n for minute, n in self.minutes.items() if minute[0] == day))

    def times(self, zone: tzinfo, order: str | None = None) -> ParsedTimes:
        """The times of all rows. Those with no offset are in `zone`. Raises UnclearDate.

        It can be called only once, since a long log has no room for a second copy of its times.
        """
        days = read_dates((minute[0] for minute in self.minutes), order)
        instants_of = cache(partial(_instants, days=days, zone=zone, order=order))
        self._split_odd_hours(instants_of)
        instants, faults = np.zeros((2, len(self.minutes)), np.int64), {}
        for minute, number in self.minutes.items():
            try:
                instants[:, number] = instants_of(minute)
            except ValueError as error:
                faults[number] = str(error)
        which, later, time = map(np.asarray, (self.which, self.later, self._microseconds))
        del self._microseconds
        for part in portions(len(time)):
            time[part] += (instants[0].take(which[part]) + later[part] * np.int16(60)) * SECOND
        rows: NDArray[np.int64] | slice = slice(len(time))
        wrong = {}
        if faults:
            bad = np.isin(np.arange(len(self.minutes)), list(faults))[which]
            wrong = {row: faults[self.which[row]] for row in np.flatnonzero(bad).tolist()}
            rows = np.flatnonzero(~bad)
        if newest_first(time[rows]):
            rows = slice(len(time) - 1, None, -1) if isinstance(rows, slice) else rows[::-1]
        time, which = time[rows], which[rows]
        local = np.array([not _OFFSET.search(suffix) for *_, suffix in self.minutes], np.bool_)
        ambiguous = _put_in_sequence(time, (instants[1] - instants[0]) * SECOND, which)
        return ParsedTimes(rows, time, wrong, local[which], ambiguous)

    def _split_odd_hours(self, instants: Callable[[Minute], tuple[int, int]]) -> None:
        """Give rows their own minute if their hour is not valid, or the clocks change in it."""
        which, later, minutes = np.asarray(self.which), np.asarray(self.later), list(self.minutes)

        def after(number: int, count: int) -> Minute:
            day, clock, suffix = minutes[number]
            return day, f"{clock[:-2]}{count:02}", suffix

        is_odd = np.zeros(len(minutes), np.bool_)
        for part in portions(len(which)):
            is_odd[which[part][later[part] > 0]] = True
        for number in np.flatnonzero(is_odd).tolist():
            with suppress(ValueError):
                first, last = instants(minutes[number]), instants(after(number, 59))
                is_odd[number] = {last[0] - first[0], last[1] - first[1]} != {59 * 60}
        rows = np.flatnonzero(is_odd[which] & (later > 0))
        keys, inverse = np.unique(which[rows] * np.int64(60) + later[rows], return_inverse=True)
        numbers = [self._number(after(*divmod(key, 60))) for key in keys.tolist()]
        which[rows], later[rows] = np.array(numbers, np.int32)[inverse], 0


def _instants(
    minute: Minute, days: dict[str, date], zone: tzinfo, order: str | None
) -> tuple[int, int]:
    """The minute's earlier and later Unix time. They differ only in a repeated hour."""
    day, clock, suffix = minute
    if day not in days:
        raise ValueError(f"{quoted(day)} is not a date{f' in the order {order}' if order else ''}.")
    moment = on_day(days[day], clock + suffix)
    if moment.tzinfo:
        return (int(moment.timestamp()),) * 2
    early = int(moment.replace(tzinfo=zone).timestamp())
    late = int(moment.replace(tzinfo=zone, fold=1).timestamp())
    if early > late:
        raise ValueError(f"the clocks skip {moment:%Y-%m-%d %H:%M} in {zone}. Check the time zone.")
    return early, late


def newest_first(time: NDArray[np.float64] | NDArray[np.int64]) -> bool:
    """Whether the file runs backwards. If so, even rows of one instant are in reverse order."""
    back, on = np.count_nonzero(time[1:] < time[:-1]), np.count_nonzero(time[1:] > time[:-1])
    return int(back) > max(int(on), 1)


def _put_in_sequence(
    time: NDArray[np.int64], repeats: NDArray[np.int64], which: NDArray[np.int32]
) -> list[AmbiguousRows]:
    """In a repeated hour, move the rows after the jump back to the second pass.

    `repeats` says for each minute how much later it comes again, if it does.
    """
    twice = np.flatnonzero((repeats != 0)[which])
    if not len(twice):
        return []
    back = np.flatnonzero(time[1:] < time[:-1])
    restarts = back[time[back + 1] + repeats[which[back + 1]] < time[back] - _RESTART]
    apart = (np.abs(np.diff(time[twice])) > 2 * HOUR) | (np.diff(restarts.searchsorted(twice)) > 0)
    ambiguous = []
    for night in np.split(twice, np.flatnonzero(apart) + 1):
        steps, shift = np.diff(time[night]), int(repeats[which[night[0]]])
        if jumps := (steps < -JITTER).sum():
            time[night[steps.argmin() + 1 :]] += shift
            ambiguous += [AmbiguousRows(night, 0)] if jumps > 1 else []
        elif _is_hourly(time, night, shift):
            time[night[len(night) // 2 :]] += shift
        else:
            ambiguous.append(AmbiguousRows(night, shift))
    return ambiguous


def _is_hourly(time: NDArray[np.int64], night: NDArray[np.int64], shift: int) -> bool:
    """Whether these are hourly readings, which show a repeated hour as one time given twice."""
    around = np.diff(time[max(night[0] - 1, 0) : night[-1] + 2]).tolist()
    return len(night) % 2 == 0 and around == [shift, *[0] * (len(night) - 1), 2 * shift]
