"""The local clock as a table for the compiled loops, with a row for each change of the clocks.

A local time counts microseconds from midnight on the Monday of the week in which the run starts.
"""

from bisect import bisect_left
from datetime import timedelta
from itertools import pairwise
from typing import Any

import numpy as np

from dwellsim.compiled import inlined, inner
from dwellsim.core.specs import LONGEST
from dwellsim.core.specs.calendar import Calendar, from_unix_time
from dwellsim.core.units import DAY, HOUR, SECOND
from dwellsim.messages.records import Records, record

WEEK = 7 * DAY
#: From the run's time `since` on, the local time is the run's time plus `ahead`. Local times from
#: `local_since` on belong to this row. So one that the clocks skip comes an hour later, and one
#: that they show twice is the first of the two.
CLOCK_ROW = record(int64="since local_since ahead")
_STEP_S = 6 * 86_400  # no zone changes its clocks twice in so short a time


def clock_table(calendar: Calendar, first: int = -3 * WEEK, last: int = LONGEST) -> Records:
    """For the run's times from `first` to `last`. The end rows hold beyond those."""
    zone, start = calendar.start.tzinfo, round(calendar.start.timestamp() * SECOND)

    def offset(second: int) -> timedelta:
        return from_unix_time(second, zone).utcoffset() or timedelta()

    def ahead(second: int) -> int:
        moved = (offset(second) - offset(start // SECOND)) // timedelta(microseconds=1)
        return calendar.start.weekday() * DAY + calendar.clock(0) + moved

    def first_second_of(after: timedelta, seconds: range) -> int:
        return seconds[bisect_left(seconds, True, key=lambda second: offset(second) == after)]

    probes = range((start + first) // SECOND, (start + last) // SECOND + _STEP_S + 1, _STEP_S)
    rows = [(first, first, ahead(probes[0]))]
    for probe, (before, after) in zip(probes, pairwise(map(offset, probes)), strict=False):
        if before != after:
            second = first_second_of(after, range(probe, probe + _STEP_S + 1))
            since, now_ahead = second * SECOND - start, ahead(second)
            rows.append((since, since + max(rows[-1][2], now_ahead), now_ahead))
    return np.array(rows, CLOCK_ROW)


def local_times(calendar: Calendar, times: Any) -> Any:
    """For a sorted array of the run's times, which may be long before or after the run."""
    clock = clock_table(calendar, int(times[0]), int(times[-1]))
    return times + clock["ahead"][np.searchsorted(clock["since"], times, "right") - 1]


@inlined
def local_time(clock: Records, time: int) -> int:
    return time + clock[_row_of(clock, time, False)]["ahead"]  # type: ignore[no-any-return]


@inlined
def local_hour(clock: Records, time: int) -> int:
    return local_time(clock, time) % DAY // HOUR


@inner
def next_hour(clock: Records, time: int) -> int:
    """The first time after this at which an hour begins, or the clocks change."""
    row = _row_of(clock, time, False)
    due = time + HOUR - (time + clock[row]["ahead"]) % HOUR
    return int(min(due, clock[row + 1]["since"]) if row + 1 < len(clock) else due)


@inner
def run_time(clock: Records, local: int, anchor: int) -> int:
    """The run's time for a local time, by the UTC offset that holds at the local time `anchor`."""
    return local - clock[_row_of(clock, anchor, True)]["ahead"]  # type: ignore[no-any-return]


@inlined
def _row_of(clock: Records, time: int, is_local: bool) -> int:
    low, high = 0, len(clock) - 1
    middle = 1  # most runs end before the first change
    while low < high:
        since = clock[middle]["local_since"] if is_local else clock[middle]["since"]
        low, high = (middle, high) if since <= time else (low, middle - 1)
        middle = (low + high + 1) // 2
    return low
