"""Reads an EnergyPlus weather file (EPW)."""

import re
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dwellsim.climate import sky
from dwellsim.climate.sun import direction
from dwellsim.climate.weather_file import WeatherFile, WeatherPlace
from dwellsim.core.errors import InputError, SourceLocation, quoted
from dwellsim.core.textfiles.tables import BLANK_LINE, NUMBER, cells_of, separator_of

Floats = NDArray[np.float64]

#: Each field's number from 0, and its valid range. The code for a missing value is outside that.
_FIELDS = {
    "year": (0, 1, 9_999),
    "month": (1, 1, 12),
    "day": (2, 1, 31),
    "hour": (3, 1, 24),
    "temperature": (6, -90, 70),
    "dew point": (7, -90, 70),
    "humidity": (8, 0, 110),
    "global radiation": (13, 0, 2_000),
    "direct radiation": (14, 0, 2_000),
    "diffuse radiation": (15, 0, 2_000),
    "direct illuminance": (17, 0, 250_000),
    "diffuse illuminance": (18, 0, 250_000),
    "sky cover": (22, 0, 10),
    "weather observed": (26, 0, 0),
    "weather codes": (27, 0, 999_999_999),
    "rain": (33, 0, 998),
}
_LEAST_FIELDS = 16
_LONGEST_GAP_H = 72
_LOCATION = re.compile(r'^[ \t"]*location\b.*', re.IGNORECASE | re.MULTILINE)
_RECORD = r'^[ \t"]*\d+"? *[,;\t]'


@lru_cache(maxsize=2)
def read_epw(text: str, file: str) -> WeatherFile:
    """Raises InputError. The result is kept, since each run of a batch loads its scenario."""
    place, records = _place(text, file), _Records(text, file)
    days, per_hour = _days(records)
    middles = (np.arange(24 * per_hour) + 0.5) * 3600 / per_hour - place.utc_offset_s
    epoch_s = (days.astype("datetime64[s]").astype(np.int64)[:, None] + middles).ravel()
    up = direction(epoch_s, place.latitude, place.longitude).up

    temperature = records.filled("temperature", records["temperature"], per_hour)
    humidity = records["humidity"]
    from_dew_point = 100 * _magnus(records["dew point"]) / _magnus(temperature)
    humidity = np.minimum(np.where(np.isnan(humidity), from_dew_point, humidity), 100)
    cover = records["sky cover"] / 10
    heat = _radiation(records, epoch_s, place, up, per_hour)
    light = sky.Sunlight(
        _illuminance(records["direct illuminance"], heat.direct),
        _illuminance(records["diffuse illuminance"], heat.diffuse),
    )
    return WeatherFile(
        place,
        days,
        temperature,
        records.filled("humidity", humidity, per_hour),
        np.nan_to_num(cover, nan=0.5),
        heat,
        light,
        _rain(records),
    )


def _place(text: str, file: str) -> WeatherPlace:
    if not (found := _LOCATION.search(text[:10_000])):
        message = "this is not an EPW weather file, since no line at its top begins with LOCATION."
        advice = " Unzip it, and name the .epw file." if text.startswith("PK") else ""
        raise InputError.at(file, message + advice)
    separator = separator_of(found[0])
    cells = cells_of(found[0].rstrip(f" {separator}"), separator)
    # A comma in the city's name shifts the fields, so they are counted from the end.
    given = [cell.strip().replace(",", ".") for cell in cells[max(6, len(cells) - 4) :][:3]]
    if len(given) == 3 and all(map(NUMBER.fullmatch, given)):
        latitude, longitude, hours = map(float, given)
        if abs(latitude) <= 90 and abs(longitude) <= 180 and abs(hours) <= 14:
            return WeatherPlace(latitude, longitude, round(hours * 3600))
    raise InputError.at(
        SourceLocation(file, text.count("\n", 0, found.start()) + 1),
        "this line must end with the latitude, longitude, time zone and elevation, such as "
        "50.8,6.0,1.0,232.",
    )


class _Records:
    """The data lines of a file. Indexing gives a field's numbers, with NaN for a missing one."""

    def __init__(self, text: str, file: str) -> None:
        self.file, lines = file, pa.array(text.split("\n"))
        is_record = pc.match_substring_regex(lines, _RECORD).to_numpy(zero_copy_only=False)
        if not is_record.any():
            raise InputError.at(file, "this weather file has a header, and no hours of weather.")
        used = ~pc.match_substring_regex(lines, BLANK_LINE).to_numpy(zero_copy_only=False)
        used[: is_record.argmax()] = False
        self.lines, rows = np.flatnonzero(used) + 1, lines.filter(used)
        self.rows = pc.split_pattern(rows, separator_of(rows[0].as_py()))
        widths = pc.list_value_length(self.rows).to_numpy()
        if (short := widths < _LEAST_FIELDS).any():
            self.refuse(short, "this line is cut short. A line of an EPW file has 35 fields.")
        self.cells = pc.utf8_trim(pc.list_flatten(self.rows), ' \t"')
        self.firsts, self.widths = np.cumsum(widths) - widths, widths

    def __getitem__(self, name: str) -> Floats:
        field, least, most = _FIELDS[name]
        cells = self.cells.take(pa.array(self.firsts + field, mask=self.widths <= field))
        cells = pc.fill_null(cells, "")
        valid = pc.match_substring_regex(cells, f"(?i)^{NUMBER.pattern}$")
        wrong = pc.and_(pc.invert(valid), pc.not_equal(cells, "")).to_numpy(zero_copy_only=False)
        if wrong.any() and not name.startswith("weather"):
            cell = quoted(cells[int(wrong.argmax())].as_py())
            self.refuse(wrong, f"field {field + 1}, the {name}, must be a number. It is {cell}.")
        numbers = pc.if_else(valid, pc.replace_substring(cells, ",", "."), "nan")
        values = numbers.cast(pa.float64()).to_numpy()
        return np.where((values >= least) & (values <= most), values, np.nan)

    def filled(self, name: str, values: Floats, per_hour: int) -> Floats:
        """The values, with each gap interpolated. A long gap is an error."""
        known, every = np.flatnonzero(~np.isnan(values)), np.arange(len(values))
        edges = np.concatenate([[-1], known, [len(values)]])
        gaps = np.diff(edges) - 1
        if gaps.max() > _LONGEST_GAP_H * per_hour or not len(known):
            self.refuse(
                every == edges[gaps.argmax()] + 1,
                f"the {name} is missing for {gaps.max() // per_hour:,} hours from here on. Up to "
                f"{_LONGEST_GAP_H} are filled in. Give the values, or use another file.",
            )
        return np.interp(every, known, values[known])

    def refuse(self, faulty: NDArray[np.bool_], message: str) -> NoReturn:
        raise InputError.at(SourceLocation(self.file, int(self.lines[faulty.argmax()])), message)


def _days(records: _Records) -> tuple[NDArray[np.datetime64], int]:
    """The date of each day in the file, and how many records each hour has."""
    year, month, day, hour = (records[name] for name in ("year", "month", "day", "hour"))
    if (faulty := np.isnan(month + day + hour)).any():
        records.refuse(
            faulty, "a line must begin with the year, month, day and an hour of 1 to 24."
        )
    per_hour = max(int(np.argmax(hour != hour[0])), 1)
    number, per_day = np.arange(len(hour)), 24 * per_hour
    due, first = number // per_hour % 24 + 1, number // per_day * per_day
    if (faulty := (hour != due) | (day != day[first]) | (month != month[first])).any():
        message = f"hour {due[faulty.argmax()]} should come here. Is a line missing or repeated?"
        records.refuse(faulty, message)
    if len(hour) % per_day:
        records.refuse(number == number[-1], "the file ends in the middle of a day. Is it cut off?")
    # A typical year may have a leap day in a month from a common year, or give no years.
    year = np.where(np.isnan(year) | ((month == 2) & (day == 29) & (year % 4 != 0)), 2000, year)
    year = np.where(year < 100, year + 1900 + 100 * (year < 50), year)
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1).astype(np.int64)
    if (faulty := dates.astype("datetime64[M]") != months).any():
        records.refuse(faulty, "this month has no such day.")
    return dates[::per_day], per_hour


def _magnus(celsius: Floats) -> Any:
    """The pressure of saturated vapour, as a multiple of that at 0 °C."""
    return np.exp(17.62 * celsius / (243.12 + celsius))


def _radiation(
    records: _Records, epoch_s: Floats, place: WeatherPlace, up: Floats, per_hour: int
) -> sky.Sunlight:
    """Direct and diffuse radiation. What is missing follows from the rest, or from the cloud."""
    level, direct, diffuse = (
        records[f"{each} radiation"] for each in ("global", "direct", "diffuse")
    )
    if np.nansum(level) and not np.nansum(direct + diffuse):  # zeros in place of missing values
        direct = diffuse = np.full(len(level), np.nan)
    up = np.maximum(up, 0)
    level = np.where(np.isnan(level), direct * up + diffuse, level)
    if np.isnan(level).any():
        clear = sky.clear_sky_lux(direction(epoch_s, place.latitude, place.longitude))
        clear /= sky.LUMENS_PER_WATT
        share = np.where(
            np.isnan(level), sky.passing_clouds(records["sky cover"] / 10), level / clear
        )
        share = records.filled("radiation", np.minimum(share, 1), per_hour)
        level = np.where(np.isnan(level), clear * share, level)
    diffuse = np.where(np.isnan(diffuse), np.maximum(level - direct * up, 0), diffuse)
    diffuse = np.where(np.isnan(diffuse), level * sky.diffuse_share(level, up), diffuse)
    direct = np.where(np.isnan(direct), sky.direct_from(level, diffuse, up), direct)
    return sky.Sunlight(direct, diffuse)


def _illuminance(lux: Floats, radiation: Floats) -> Floats:
    """The file's lux, unless they are missing, or are zeros or in another unit throughout."""
    usable = ~np.isnan(lux)
    if not 40 * radiation[usable].sum() <= lux[usable].sum() <= 200 * radiation[usable].sum():
        usable[:] = False
    return np.where(usable, lux, radiation * sky.LUMENS_PER_WATT)


def _rain(records: _Records) -> NDArray[np.bool_]:
    """Whether it rains in each period: by the depth, or by the codes if the file has no depth."""
    if (rains := records["rain"] > 0).any():
        return rains
    codes = np.nan_to_num(records["weather codes"], nan=999_999_999)
    return np.asarray((records["weather observed"] == 0) & (codes // 10**6 % 100 != 99))
