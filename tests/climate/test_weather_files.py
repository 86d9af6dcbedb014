"""EPW files, and the sun on windows that face different ways."""

from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pytest

import dwellsim
from dwellsim.climate import ClimateSpec, Weather
from dwellsim.climate.epw import read_epw
from dwellsim.climate.sun import direction
from dwellsim.core.errors import InputError
from tests.homes import rows, write
from tests.needs import samples

HEADER = "LOCATION,Köln,NW,DEU,test,1,50.8,6.0,1.0,50\nDATA PERIODS,1,1,Data,Sunday,1/1,12/31\n"
WINDOWS = {"top": [2.5, 0], "right": [15, 2], "bottom": [22.5, 4], "left": [30, 2]}


def epw(first=date(2023, 1, 1), days=365, per_hour=1, header=HEADER, **fields):
    """The temperature is the day of the month plus a hundredth of the hour. `f13` is field 13."""
    lines = []
    for day in (first + timedelta(n) for n in range(days)):
        for step in range(1, 24 * per_hour + 1):
            hour = (step - 1) // per_hour + 1
            cells = [day.year, day.month, day.day, hour, 60, "?", day.day + step / per_hour / 100]
            cells += [99.9, 50, 101_000, 0, 0, 300, 0, 0, 0, *[999_999] * 4, 0, 0, 5]
            cells += [0, 0, 0, 9, 999_999_999, 0, 0, 0, 0, 0, 0, 1]
            for name, value in fields.items():
                cells[int(name[1:])] = value(hour) if callable(value) else value
            lines.append(",".join(map(str, cells)))
    return header + "\n".join(lines) + "\n"


def weather_at(text, *moments):
    start = datetime(2020, 1, 1, tzinfo=UTC)
    times = [datetime.fromisoformat(each).replace(tzinfo=ZoneInfo("CET")) for each in moments]
    offsets = np.array([(each - start) // timedelta(microseconds=1) for each in times])
    return Weather(ClimateSpec(), start, 0, read_epw(text, "w.epw")).at(offsets)


YEAR = epw()


@pytest.mark.parametrize(
    ("moment", "celsius"),
    [
        ("2025-01-10 07:00", 10.07),  # hour 7 ends at 07:00
        ("2025-01-10 07:30", 10.075),
        ("2025-07-10 07:00", 10.06),  # summer time is an hour ahead of the file
        ("2024-02-29 12:00", 28.12),
        ("2024-03-01 12:00", 1.12),
        ("2025-12-31 23:00", 31.23),
        ("2026-01-01 00:30", (31.24 + 1.01) / 2),
    ],
)
def test_a_files_hours_end_at_their_time_in_standard_time(moment, celsius):
    assert weather_at(YEAR, moment).temperature[0] == pytest.approx(celsius)


def test_a_file_may_have_leap_days_quarter_hours_and_several_years():
    leap = epw(date(2024, 2, 28), 3, per_hour=4)
    assert weather_at(leap, "2028-02-29 12:15").temperature[0] == pytest.approx(29.1225)
    assert weather_at(leap, "2025-03-01 12:00").temperature[0] == pytest.approx(1.12)
    two = epw(date(2021, 5, 1), 1, f6=3) + epw(date(2022, 5, 1), 1, header="", f6=7)
    assert weather_at(two, "2021-05-01 12:00", "2022-05-01 12:00").temperature.tolist() == [3, 7]


def test_radiation_and_rain_are_for_the_hour_that_ends():
    text = epw(days=2, f15=lambda hour: 100 * (hour == 13), f33=lambda hour: 2 * (hour == 13))
    found = weather_at(text, "2025-01-01 11:30", "2025-01-01 12:30", "2025-01-01 13:10")
    assert found.diffuse == pytest.approx([0, 100, 100 / 3], abs=0.01)
    assert found.lux[1] == pytest.approx(11_000)
    assert found.rain.tolist() == [False, True, False]


def test_missing_values_are_filled_in_from_the_rest():
    gap = {"f6": lambda hour: 99.9 if hour == 12 else 20, "f7": 9.3, "f8": 999, "f33": 999}
    text = epw(date(2023, 6, 1), 2, **gap, f13=300, f14=9999, f15=9999)
    found = weather_at(text, "2025-06-01 13:00")
    assert (found.temperature[0], found.rain[0]) == (20, False)
    assert found.vapour[0] == pytest.approx(17.3 / 2, rel=0.02)  # a dew point of 9.3 °C is 50 %
    assert found.direct * found.up + found.diffuse == pytest.approx(300, rel=0.01)


def test_a_spreadsheets_semicolons_and_decimal_commas_change_nothing():
    text = epw(days=1)
    saved = "Weather;;\n" + text.replace(",", ";").replace(".", ",") + ";;;\n"
    assert (read_epw(saved, "a").temperature == read_epw(text, "a").temperature).all()


DAY_LINES = epw(days=1).splitlines(keepends=True)


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("time,value\n1,2\n", {}, "w.epw: this is not an EPW"),
        (HEADER, {}, "no hours of weather"),
        (epw(days=1).replace("50.8", "north"), {}, "w.epw:1: this line must end with the lat"),
        ("".join(DAY_LINES[:5] + DAY_LINES[6:]), {}, "w.epw:6: hour 4 should come here"),
        ("".join(DAY_LINES[:-2]), {}, "w.epw:24: the file ends in the middle of a day"),
        (epw(days=1)[:-90], {}, "w.epw:26: this line is cut short"),
        (epw(days=1, f6="warm"), {}, "w.epw:3: field 7, the temperature, must be a number"),
        (epw(days=5, f6=99.9), {}, "w.epw:3: the temperature is missing for 120 hours"),
        (epw(days=5), {"duration": "7d"}, "1 January to 5 January, and has no weather for 6 Jan"),
        (epw(days=1), {"timezone": "Asia/Tokyo"}, r"UTC\+1, .* `timezone: Europe/"),
    ],
    ids=range(10),
)
def test_a_faulty_or_unsuitable_file_is_refused_with_the_cause(text, keys, message):
    write("w.epw", text)
    with pytest.raises(InputError, match=message):
        dwellsim.load(write("s.json", four_rooms({"weather": "w.epw"}) | keys))


def four_rooms(climate, kind="illuminance", **plan):
    """Rooms of 20 m², each with 3 m² of window in the wall that it is named after."""
    sensor = {"type": kind, "period": "30min", "phase": "0s", "on_change": False, "threshold": 0}
    rooms = {name: {"rect": [10 * n, 0, 5, 4]} for n, name in enumerate(WINDOWS)}
    windows = {f"{name}_pane": {"at": at, "width": 2.5} for name, at in WINDOWS.items()}
    return {
        "climate": climate,
        "plan": {"rooms": rooms, "windows": windows, **plan},
        "sensors": {f"{name}_s": sensor | {"room": name} for name in WINDOWS},
    }


def readings(data, duration):
    found = rows(
        dwellsim.run(write("s.json", data), duration=duration), "readings", "sensor", "value"
    )
    return {name: np.array([v for s, v in found if s == f"{name}_s"]) for name in WINDOWS}


def test_a_run_folder_holds_its_weather_whatever_the_files_encoding():
    Path("w.epw").write_bytes(epw(days=2, f6=-20).encode("latin-1"))
    data = four_rooms({"weather": "w.epw", "heating": 0}, "temperature") | {"duration": "1d"}
    first = dwellsim.run(write("s.json", data))
    Path("w.epw").unlink()
    again = rows(dwellsim.run(first.path), "readings", "value")
    assert again == rows(first, "readings", "value") and min(again) < -5


@pytest.mark.parametrize(
    ("latitude", "longitude", "moment", "azimuth", "height"),
    [  # by pvlib 0.16, with NREL's algorithm
        (50.8, 6.0, "2025-06-21 06:00Z", 78.69, 21.36),
        (-33.9, 151.2, "2025-06-21 04:00Z", 328.64, 25.63),
        (1.3, 103.8, "2025-12-01 02:00Z", 121.22, 41.72),
        (41.9, -87.6, "2025-03-01 22:00Z", 243.19, 17.0),
    ],
)
def test_the_sun_stands_where_pvlib_has_it(latitude, longitude, moment, azimuth, height):
    sun = direction(datetime.fromisoformat(moment).timestamp(), latitude, longitude)
    found = np.degrees(np.arctan2(sun.east, sun.north)) % 360, sun.elevation()
    assert found == pytest.approx((azimuth, height), abs=0.02)


@pytest.mark.parametrize(
    ("zone", "start", "north", "sunny", "shady", "east", "west"),
    [
        ("Europe/Berlin", "2025-03-01", 0, "bottom", "top", "right", "left"),
        ("Europe/Berlin", "2025-03-01", 90, "left", "right", "bottom", "top"),
        ("Australia/Sydney", "2025-08-01", 0, "top", "bottom", "right", "left"),
    ],
)
def test_the_sun_comes_in_by_the_windows_that_face_it(zone, start, north, sunny, shady, east, west):
    lux = readings(four_rooms({}, north=north) | {"timezone": zone, "start": start}, "5d")
    assert (
        lux[sunny].mean() > 1.2 * max(lux[east].mean(), lux[west].mean()) > 1.5 * lux[shady].mean()
    )
    hours = {name: each.reshape(5, 48).mean(axis=0).argmax() / 2 for name, each in lux.items()}
    assert hours[east] < 10.5 <= hours[sunny] <= 13.5 < hours[west]


def test_a_window_between_two_rooms_lets_in_no_sun():
    data = four_rooms({}) | {"start": "2025-06-01"}
    data["plan"]["rooms"]["porch"] = {"rect": [20, 4, 5, 2]}
    lux = readings(data, "1d")
    assert lux["bottom"].max() == 0 < lux["top"].max()


def test_people_shade_a_hot_room():
    hottest = [
        readings(four_rooms(given, "temperature") | {"start": "2025-07-10"}, "10d")["left"].max()
        for given in ({"shading": 0}, {})
    ]
    assert hottest[0] > hottest[1] + 2


def test_a_year_of_daylight_in_aachen_is_as_pvlib_has_it():
    file = samples("weather") / "DEU_NW_Aachen.105010_TMYx.epw"
    write("w.epw", file.read_text(encoding="utf-8"))
    data = four_rooms({"weather": "w.epw", "shading": 0}) | {"start": "2025-01-01"}
    means = [each.mean() for each in readings(data, "365d").values()]
    # pvlib 0.16's haydavies and iam.ashrae for each hour's middle, times 0.1833 x 3 / 20.
    # The ground is lit by the file's direct and diffuse illuminance.
    assert means == pytest.approx([115.8, 164.7, 224.6, 171.9], rel=0.01)
