"""Finds where a log's clock is set back, so that rows from before and after are never mixed.

Rows are sorted by time. That is right for a file that is grouped by sensor, or has a late row.
It is wrong where the clock went back, as when summer time ends. The time zone explains that hour.
If it does not, the log is refused.
"""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import InputError, SourceLocation
from dwellsim.core.options import Option
from dwellsim.core.specs.calendar import from_unix_time
from dwellsim.core.specs.stamps import JITTER, AmbiguousRows
from dwellsim.core.units import HOUR, SECOND
from dwellsim.runs.logs.cells import RowContent
from dwellsim.runs.logs.notes import LogNotes
from dwellsim.runs.logs.rows import LogRows

AMBIGUOUS_HOURS = "Hours that come twice, in which the order of rows does not show the change"
BACKWARDS = "Places where the rows go back in time, and are sorted in among the earlier ones"
#: So many rows on each side of a step back are looked at.
_NEAR_ROWS = 1_000
#: A step back with no other this near is a change of the clock, and not just the file's order.
_ISOLATED_WITHIN = 6 * HOUR
_EXAMPLES = ("Europe/Berlin", "Europe/London", "America/New_York", "Australia/Sydney")


class _File(NamedTuple):
    name: str
    rows: LogRows
    #: A number for the sensor of each `RowContent`.
    sensor_of: NDArray[np.intp]

    def place(self, row: int) -> SourceLocation:
        return SourceLocation(self.name, int(self.rows.line[row]))

    def sensors(self, part: slice) -> NDArray[np.intp]:
        return self.sensor_of[self.rows.content[part]]


def check_clock_changes(
    names: Sequence[str],
    parts: list[LogRows],
    contents: list[RowContent],
    zone: ZoneInfo,
    notes: LogNotes,
) -> None:
    """Check each step back in time, and raise InputError for one that nothing explains.

    If a file starts in an hour that comes twice, and another file shows that it is the second time,
    its rows are moved there.
    """
    numbers: dict[str, int] = {}
    sensor_of = np.array([numbers.setdefault(each.sensor, len(numbers)) for each in contents])
    files = [_File(name, rows, sensor_of) for name, rows in zip(names, parts, strict=True)]
    for earlier, later in _continuations(files, contents):
        ambiguous = later.rows.ambiguous
        if ambiguous and ambiguous[0].rows[0] == 0 and ambiguous[0].shift:
            rows, shift = ambiguous.pop(0)
            later.rows.time[rows] += shift
            hours, last = earlier.rows.ambiguous, len(earlier.rows.time) - 1
            hours[:] = [hour for hour in hours if hour.rows[-1] < last]
        else:
            before, after = _clock(earlier.rows.time[-1], zone), _clock(later.rows.time[0], zone)
            if _ended_summer_time(before, after, zone):
                raise _refusal(later.place(0), before, after, zone, f" in {earlier.name}")
    for file in files:
        _check_steps(file, zone, notes)
        note_ambiguous_hours(file.rows.ambiguous, file.name, file.rows.line, notes)


def note_ambiguous_hours(
    hours: Sequence[AmbiguousRows], file: str, lines: NDArray[np.int32], notes: LogNotes
) -> None:
    for rows, _ in hours:
        message = "some rows from here on may be an hour off. Times with offsets would tell."
        notes.add(AMBIGUOUS_HOURS, SourceLocation(file, int(lines[rows[0]])), message)


def _continuations(files: list[_File], contents: list[RowContent]) -> Iterator[tuple[_File, _File]]:
    """Pairs in which the second starts up to an hour before the first ends, on the same sensors.

    Files that overlap are not such a pair. If either could be first, the one given first is.
    """

    def reading(file: _File, row: int) -> tuple[str, str]:
        content = contents[file.rows.content[row]]
        return content.sensor, content.text or repr(content.value)

    def starts_within(file: _File, other: _File) -> bool:
        same_time = np.flatnonzero(other.rows.time == file.rows.time[0]).tolist()
        return any(reading(other, row) == reading(file, 0) for row in same_time)

    ends = np.array([file.rows.time[-1] for file in files])
    for number in reversed(range(len(files))):
        later = files[number]
        back = ends - later.rows.time[0]
        for earlier in (files[n] for n in np.flatnonzero((back > JITTER) & (back <= HOUR))):
            if earlier is later or not (earlier.rows.local[-1] and later.rows.local[0]):
                continue
            overlap = starts_within(later, earlier) or starts_within(earlier, later)
            last = earlier.sensors(slice(-_NEAR_ROWS, None))
            if not overlap and np.isin(later.sensors(slice(_NEAR_ROWS)), last).any():
                yield earlier, later
                ends[number] = later.rows.time[-1]
                break


def _check_steps(file: _File, zone: ZoneInfo, notes: LogNotes) -> None:
    times, local = file.rows.time, file.rows.local
    rows = np.flatnonzero(times[1:] < times[:-1]) + 1
    rows = rows[times[rows - 1] - times[rows] > JITTER]
    if len(rows) > max(2, len(times) // 4):  # it is in no order at all
        return
    landings = np.sort(times[rows])
    near = landings.searchsorted(times[rows] + _ISOLATED_WITHIN) - landings.searchsorted(
        times[rows] - _ISOLATED_WITHIN
    )
    short = (times[rows - 1] - times[rows] <= HOUR + JITTER) & local[rows] & local[rows - 1]
    for row, alone, is_short in zip(rows.tolist(), near == 1, short, strict=True):
        if not (alone or is_short):
            continue
        before, after = _clock(times[row - 1], zone), _clock(times[row], zone)
        autumn = is_short and _ended_summer_time(before, after, zone)
        if not (alone or autumn):
            continue
        earlier, later = _overlap(times, row)
        shared = np.isin(file.sensors(later), file.sensors(earlier)).any()
        if autumn and (alone or shared):
            raise _refusal(file.place(row), before, after, zone)
        # One row on either side is a late row, or a wrong time.
        if shared and row - earlier.start > 1 and later.stop - row > 1:
            same = file.rows.content[earlier][times[earlier] == times[row]]
            if is_short and file.rows.content[row] not in same:
                raise _refusal(file.place(row), before, after, zone)
            notes.add(BACKWARDS, file.place(row), f"from {before} to {after}.")


def _overlap(times: NDArray[np.int64], row: int) -> tuple[slice, slice]:
    """The rows before a step back, and those after it, that sorting would mix."""
    above, below = times[max(row - _NEAR_ROWS, 0) : row][::-1], times[row : row + _NEAR_ROWS]
    before = np.logical_and.accumulate(above >= times[row]).sum()
    after = np.logical_and.accumulate(below <= times[row - 1]).sum()
    return slice(row - before, row), slice(row, row + after)


def _clock(unix_us: int, zone: ZoneInfo) -> datetime:
    """The local time, as the log writes it."""
    return from_unix_time(unix_us // SECOND, zone).replace(tzinfo=None, fold=0)


def _ended_summer_time(before: datetime, after: datetime, zone: ZoneInfo) -> bool:
    """Whether some time zone passes both times twice, and the log's own does not."""
    names = _zones_repeating(before, after)
    return bool(names) and zone.key not in names


def _zones_repeating(*clocks: datetime) -> list[str]:
    return [
        zone.key
        for zone in _zones_set_back(clocks[0].date())
        if all(_offset(zone, clock) > _offset(zone, clock.replace(fold=1)) for clock in clocks)
    ]


@lru_cache(8)
def _zones_set_back(day: date) -> list[ZoneInfo]:
    midnight = datetime.combine(day, time())
    after = midnight + timedelta(days=1)
    return [zone for zone in _zones() if _offset(zone, midnight) > _offset(zone, after)]


@lru_cache(1)
def _zones() -> list[ZoneInfo]:
    return [ZoneInfo(name) for name in sorted(available_timezones() - {"localtime"})]


def _offset(zone: ZoneInfo, clock: datetime) -> timedelta:
    return zone.utcoffset(clock) or timedelta()


def _refusal(
    place: SourceLocation, before: datetime, after: datetime, zone: ZoneInfo, where: str = ""
) -> InputError:
    names = _zones_repeating(before, after)
    message = f"the clock goes back from {before}{where} to {after.time()}, "
    if names:
        example = next((name for name in _EXAMPLES if name in names), names[0])
        message += f"as when summer time ends. In {zone} it does not end then. Give the log's own "
        message += f"zone (do so with {Option.TIMEZONE}), such as {example}."
    else:
        message += "which no time zone explains. If the clock was wrong, correct the times."
    return InputError.at(place, f"{message} If the rows are only out of order, sort them by time.")
