"""Reads a column of timestamps. Rows repeat their minutes, so each minute is parsed once."""

import re
from array import array
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import quoted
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
        moment = _EPOCH + int(whole) * _SECOND
        minute = f"{moment:%Y-%m-%d}", f"{moment:%H:%M}", "Z"
        return minute, float(f"{moment.second}.{fraction}"), line[unix.end() :]
    if serial := re.match(r"\W*([1-7]\d{4}([.,]\d+)?)\b", line):
        raise ValueError(f"{serial[1]} may be a spreadsheet's date. Write the date and time out.")
    raise ValueError(undated(line))


def undated(line: str) -> str:
    """The message for a line that does not start with a timestamp."""
    return f"{quoted(line.strip())} does not start with a date and a time of day."


def whole_stamp(*cells: str) -> tuple[Minute, float]:
    """The timestamp in one cell, or in a date cell and a time cell. Raises ValueError."""
    alone = len(cells) == 1 or STAMP.match(cells[-1]) or UNIX.match(cells[-1])
    text = cells[-1] if alone else " ".join(cells)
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
    rows: NDArray[np.int64]
    #: The time of each of those, in Unix microseconds.
    time: NDArray[np.int64]
    #: What is wrong with each of the others.
    faults: dict[int, str]
    #: For each `time`, whether it was written with no offset.
    local: NDArray[np.bool_]
    ambiguous: list[AmbiguousRows]


class StampParser:
    """A parser of a file's timestamps. Only all of them show the order of day and month."""

    def __init__(self) -> None:
        self.minutes: dict[Minute, int] = {}
        self.which, self.seconds = array("i"), array("d")

    def add(self, minute: Minute, seconds: float) -> None:
        self.which.append(self.minutes.setdefault(minute, len(self.minutes)))
        self.seconds.append(seconds)

    def add_all(
        self, minutes: list[Minute], which: NDArray[np.intp], seconds: NDArray[np.float64]
    ) -> None:
        """Add many rows. `which` says which of the `minutes` each is in."""
        numbers = [self.minutes.setdefault(minute, len(self.minutes)) for minute in minutes]
        self.which.frombytes(np.array(numbers, np.int32)[which].tobytes())
        self.seconds.frombytes(seconds.tobytes())

    def first_on(self, day: str) -> int:
        """The first row whose date is written like this."""
        return self.which.index(next(n for minute, n in self.minutes.items() if minute[0] == day))

    def times(self, zone: tzinfo, order: str | None = None) -> ParsedTimes:
        """The times of all rows. Those with no offset are in `zone`. Raises UnclearDate."""
        days = read_dates((minute[0] for minute in self.minutes), order)
        instants, faults = np.zeros((2, len(self.minutes)), np.int64), {}
        for minute, number in self.minutes.items():
            try:
                instants[:, number] = _instants(minute, days, zone, order)
            except ValueError as error:
                faults[number] = str(error)
        which, seconds = np.asarray(self.which), np.asarray(self.seconds)
        bad = np.isin(which, list(faults))
        rows = np.flatnonzero(~bad)
        if newest_first(instants[0][which[rows]] + seconds[rows]):
            rows = rows[::-1]
        wrong = {row: faults[self.which[row]] for row in np.flatnonzero(bad).tolist()}
        local = np.array([not _OFFSET.search(suffix) for *_, suffix in self.minutes], np.bool_)
        time, ambiguous = _in_sequence(instants * SECOND, which[rows], seconds[rows])
        return ParsedTimes(rows, time, wrong, local[which[rows]], ambiguous)


def _instants(
    minute: Minute, days: dict[str, date], zone: tzinfo, order: str | None
) -> tuple[int, int]:
    """The minute's earlier and later Unix time. They differ only in a repeated hour."""
    day, clock, suffix = minute
    if day not in days:
        raise ValueError(f"{quoted(day)} is not a date{f' in the order {order}' if order else ''}.")
    moment = on_day(days[day], clock + suffix)
    early, late = (
        int(moment.replace(tzinfo=moment.tzinfo or zone, fold=fold).timestamp()) for fold in (0, 1)
    )
    if early > late:
        raise ValueError(f"the clocks skip {moment:%Y-%m-%d %H:%M} in {zone}. Check the time zone.")
    return early, late


def newest_first(time: NDArray[np.float64] | NDArray[np.int64]) -> bool:
    """Whether the file runs backwards. If so, even rows of one instant are in reverse order."""
    steps = np.diff(time)
    return bool((steps < 0).sum() > max((steps > 0).sum(), 1))


def _in_sequence(
    instants: NDArray[np.int64], which: NDArray[np.int32], seconds: NDArray[np.float64]
) -> tuple[NDArray[np.int64], list[AmbiguousRows]]:
    """Each row's time. In a repeated hour, rows after the jump back are in the second pass."""
    early, late = instants
    time: NDArray[np.int64] = early[which] + np.rint(seconds * SECOND).astype(np.int64)
    twice = np.flatnonzero((early != late)[which])
    if not len(twice):
        return time, []
    shifts = (late - early)[which]
    restarts = np.flatnonzero(time[1:] + shifts[1:] < time[:-1] - _RESTART)
    apart = (np.abs(np.diff(time[twice])) > 2 * HOUR) | (np.diff(restarts.searchsorted(twice)) > 0)
    ambiguous = []
    for night in np.split(twice, np.flatnonzero(apart) + 1):
        steps, shift = np.diff(time[night]), int(shifts[night[0]])
        if jumps := (steps < -JITTER).sum():
            time[night[steps.argmin() + 1 :]] += shift
            ambiguous += [AmbiguousRows(night, 0)] if jumps > 1 else []
        elif _is_hourly(time, night, shift):
            time[night[len(night) // 2 :]] += shift
        else:
            ambiguous.append(AmbiguousRows(night, shift))
    return time, ambiguous


def _is_hourly(time: NDArray[np.int64], night: NDArray[np.int64], shift: int) -> bool:
    """Whether these are hourly readings, which show a repeated hour as one time given twice."""
    around = np.diff(time[max(night[0] - 1, 0) : night[-1] + 2]).tolist()
    return len(night) % 2 == 0 and around == [shift, *[0] * (len(night) - 1), 2 * shift]
