"""The days on which the services of a GTFS feed run, and the week that stands for the feed."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import InputError, SourceLocation, quoted
from dwellsim.core.specs.calendar import WEEKDAYS
from dwellsim.core.specs.dates import UnclearDate, read_dates
from dwellsim.importers.city_data import ANY_MONDAY
from dwellsim.importers.gtfs_tables import GtfsTables, whole_number

_DAY_COLUMNS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
#: Days count from this Monday, up to the last on which a run can begin.
_MONDAY = date(1971, 1, 4)
_DAYS = (date(2150, 12, 1) - _MONDAY).days
_ADVICE = "Write it like 20250131."
_MOST_SPANS = 100  # of one service, which should have just one


class _Span(NamedTuple):
    first: int
    last: int
    weekdays: list[bool]


class ServiceWeek(NamedTuple):
    """Seven days in a row, and the weekdays on which each service runs in them."""

    first_day: date
    days: dict[str, tuple[str, ...]]

    def trips(self, daily: Mapping[str, int]) -> int:
        return sum(count * len(self.days[id]) for id, count in daily.items())


class ServiceCalendar:
    """The days on which each service runs, from the feed's calendars and feed_info.txt."""

    def __init__(self, tables: GtfsTables) -> None:
        self.spans: dict[str, list[_Span]] = {}
        self.exceptions: dict[tuple[str, int], bool] = {}
        self._read_spans(tables)
        self._read_exceptions(tables)
        self.services = self.spans.keys() | {id for id, _ in self.exceptions}
        is_faulty = tables.faulty & {"calendar.txt", "calendar_dates.txt"}
        self.is_absent = not self.services and not is_faulty
        self.period = _period(tables)

    def busiest_week(self, trips: Mapping[str, int]) -> ServiceWeek:
        """The week with the most trips, given each service's trips in a day.

        Among equal weeks it takes the first that starts on a Monday, or else the first.
        """
        if self.is_absent:
            return ServiceWeek(ANY_MONDAY, dict.fromkeys(trips, WEEKDAYS))
        daily = self._trips_by_day(trips)
        weekly = np.convolve(daily, np.ones(7, np.int64), "valid")
        if weekly[self.period].any():
            weekly[: self.period.start] = weekly[self.period.stop :] = 0
        best = np.flatnonzero(weekly == weekly.max())
        first = int(best[(best % 7 == 0).argmax()])
        days = sorted(range(first, first + 7), key=lambda day: day % 7)
        return ServiceWeek(
            _MONDAY + timedelta(first),
            {id: tuple(WEEKDAYS[day % 7] for day in days if self._runs(id, day)) for id in trips},
        )

    def _trips_by_day(self, trips: Mapping[str, int]) -> NDArray[np.int64]:
        steps = np.zeros((_DAYS + 1, 7), np.int64)
        for id, count in trips.items():
            for first, last, weekdays in self.spans.get(id, ()):
                steps[first] += count * np.array(weekdays)
                steps[last + 1] -= count * np.array(weekdays)
        days = np.arange(_DAYS)
        daily: NDArray[np.int64] = steps.cumsum(axis=0)[days, days % 7]
        for (id, day), runs in self.exceptions.items():
            daily[day] += trips.get(id, 0) * (runs - self._usual_runs(id, day))
        return daily

    def _usual_runs(self, id: str, day: int) -> int:
        spans = self.spans.get(id, ())
        return sum(first <= day <= last and runs[day % 7] for first, last, runs in spans)

    def _runs(self, id: str, day: int) -> bool:
        return self.exceptions.get((id, day), bool(self._usual_runs(id, day)))

    def _read_spans(self, tables: GtfsTables) -> None:
        rows = list(
            tables.rows("calendar", ["service_id", "start_date", "end_date", *_DAY_COLUMNS])
        )
        days = _day_numbers({text: place for place, cells in rows for text in cells[1:3]})
        for place, (id, start, end, *flags) in rows:
            try:
                first, last = max(_day(start, days), 0), min(_day(end, days), _DAYS - 1)
                span = _Span(first, last, [whole_number(flag or "0") == 1 for flag in flags])
                if len(self.spans.get(id, ())) == _MOST_SPANS:
                    raise ValueError(f"{quoted(id)} has more than {_MOST_SPANS} rows.")
            except ValueError as error:
                tables.leave_out(place, error)
                continue
            if id in self.spans:
                tables.notes.add("Services that are listed again, and run as each row says", id)
            spans = self.spans.setdefault(id, [])
            spans += [span] if first <= last and span not in spans[-1:] else []

    def _read_exceptions(self, tables: GtfsTables) -> None:
        rows = list(tables.rows("calendar_dates", ["service_id", "date", "exception_type"]))
        days = _day_numbers({cells[1]: place for place, cells in rows})
        for place, (id, text, kind) in rows:
            try:
                day = _day(text, days)
                if whole_number(kind) not in (1, 2):
                    raise ValueError(f"{quoted(kind)} is no exception_type. Write 1 or 2.")
            except ValueError as error:
                tables.leave_out(place, error)
                continue
            if (id, day) in self.exceptions:
                tables.notes.add("Dates that are listed again, and whose first row counts", text)
            elif 0 <= day < _DAYS:
                self.exceptions[id, day] = whole_number(kind) == 1


def _period(tables: GtfsTables) -> slice:
    """The days for which the publisher says that the feed is complete. The week begins in them."""
    rows = tables.rows("feed_info", [], ["feed_start_date", "feed_end_date"])
    try:
        start, end = next((cells for _, cells in rows), ("", ""))
    except InputError as error:
        start = end = ""
        tables.leave_out(*error.problems[0], "Files")
    dates = read_dates([start, end], "ymd")
    first, last = (dates.get(start, date.min) - _MONDAY, dates.get(end, date.max) - _MONDAY)
    return slice(max(first.days, 0), max(last.days + 1, 0))


def _day_numbers(written: Mapping[str, SourceLocation]) -> dict[str, int]:
    """The day number of each text that is a date. The texts are from one file."""
    try:
        return {text: (day - _MONDAY).days for text, day in read_dates(written).items()}
    except UnclearDate as error:
        raise InputError.at(written[error.text], f"{error} {_ADVICE}") from None


def _day(text: str, days: Mapping[str, int]) -> int:
    if text not in days:
        raise ValueError(f"{quoted(text)} is not a date. {_ADVICE}")
    return days[text]
