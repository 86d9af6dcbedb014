"""The weather that a file records, looked up by the time of a run."""

from datetime import date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from dwellsim.climate.sky import Sunlight
from dwellsim.climate.zone_cities import zone_cities
from dwellsim.messages.sharing import shared

Floats = NDArray[np.float64]
Dates = NDArray[np.datetime64]

_DAY_S = 86_400
#: A scenario's clock may differ from the file's by less than this, summer time aside.
_CLOCKS_APART_S = 3 * 3600


class WeatherPlace(NamedTuple):
    """The place where a file's weather was measured, and the standard time of its hours."""

    latitude: float
    longitude: float
    utc_offset_s: int

    def suits(self, start: datetime) -> bool:
        """Whether the sun is up by day on the clocks of that time zone."""
        offset = (start.utcoffset() or timedelta()) - (start.dst() or timedelta())
        apart = (offset.total_seconds() - self.utc_offset_s) % _DAY_S
        return min(apart, _DAY_S - apart) < _CLOCKS_APART_S

    def time_zone(self) -> str:
        """The time zone with this standard time whose city is nearest."""

        def rank(city: tuple[str, float, float]) -> tuple[float, float]:
            name, north, east = city
            moment = datetime(2025, 1, 1, tzinfo=ZoneInfo(name))
            offset = (moment.utcoffset() or timedelta()) - max(
                moment.dst() or timedelta(), timedelta()
            )
            distance = np.hypot(north - self.latitude, east - self.longitude)
            return abs(offset.total_seconds() - self.utc_offset_s), distance

        return min(zone_cities(), key=rank)[0]


@shared
class WeatherFile(NamedTuple):
    """The records of a weather file, at even steps through each of its `days`.

    The temperature, humidity and cover are those at a step's end. The rest are for the whole step.
    """

    place: WeatherPlace
    days: Dates
    temperature: Floats
    humidity: Floats  # %
    cover: Floats  # 0 to 1
    heat: Sunlight  # W/m²
    light: Sunlight  # lx
    rain: NDArray[np.bool_]

    def steps_at(self, epoch_s: Floats) -> Floats:
        """How many steps into the file each time is."""
        local_s = epoch_s + self.place.utc_offset_s
        day = np.floor(local_s / _DAY_S).astype(np.int64)
        first, last = (day.min(), day.max()) if len(day) else (0, 0)
        dates = np.arange(first, last + 1)
        in_file = self._days_for(dates.astype("datetime64[D]"))[0][day - first]
        return np.asarray((in_file + local_s / _DAY_S - day) * (len(self.rain) // len(self.days)))

    def between(self, steps: Floats, *series: Floats) -> list[Floats]:
        """Each series at these fractional indices. A whole year's end is joined to its start."""
        below = np.floor(steps).astype(np.int64)
        share, above = steps - below, below + 1
        if len(self.days) >= 365:
            below, above = below % len(self.rain), above % len(self.rain)
        else:
            below, above = np.clip([below, above], 0, len(self.rain) - 1)
        return [each[below] * (1 - share) + each[above] * share for each in series]

    def first_day_missing(self, start: datetime, length: timedelta) -> date | None:
        """The first day of such a run for which there is no weather, in the run's own dates."""
        # A clock that is an hour or two from the file's does not make a whole day necessary.
        slack = min(timedelta(seconds=_CLOCKS_APART_S), length / 2)
        wall = start.replace(tzinfo=None)
        ends = wall + slack, wall + min(length, timedelta(days=400)) - slack
        first, last = (np.datetime64(each, "D") for each in ends)
        dates = np.arange(first, last + 1)
        missing = dates[~self._days_for(dates)[1]]
        return date.fromisoformat(str(missing[0])) if len(missing) else None

    def _days_for(self, dates: Dates) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """The file's day for each date, and whether it has one.

        That is the same date if it is there, else the same day of another year, else the nearest.
        """
        apart = np.abs(_day_of_year(dates)[:, None] - _day_of_year(self.days))
        apart = np.minimum(apart, 366 - apart)
        other_year = dates[:, None] != self.days
        nearest = np.argmin(2 * apart + other_year, axis=1)
        is_leap_day = _day_of_year(dates) == _LEAP_DAY
        return nearest, apart[np.arange(len(dates)), nearest] <= is_leap_day


_LEAP_DAY = 59
_MONTH_STARTS = np.cumsum([0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30])


def _day_of_year(dates: Dates) -> NDArray[np.int64]:
    """Counted from 0, as in a leap year."""
    months = dates.astype("datetime64[M]")
    return np.asarray(
        _MONTH_STARTS[months.astype(np.int64) % 12] + (dates - months).astype(np.int64)
    )
