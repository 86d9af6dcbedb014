import math
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

import dwellsim
from dwellsim.climate import ClimateSpec, Weather
from dwellsim.climate.sun import elevation
from dwellsim.climate.weather import saturation
from dwellsim.climate.zone_cities import place_of
from dwellsim.devs import DAY, HOUR
from tests.homes import HOME, flat, rows, write

STEADY = {"temperature": 5, "seasonal": 0, "daily": 0, "spells": 0}


def one_room(kind, climate, people):
    """5 x 4 x 2.5 m, with no window."""
    sensor = {"type": kind, "room": "room", "period": "10min", "phase": "0s", "on_change": False}
    sensor["threshold"] = 0  # an ideal instrument
    data = {
        "plan": {"rooms": {"room": {"rect": [0, 0, 5, 4]}}},
        "climate": {"outdoor": STEADY} | climate,
        "sensors": {"s": sensor},
        "people": people,
    }
    return rows(dwellsim.run(write("s.json", data), duration="24h"), "readings", "time", "value")


@pytest.mark.parametrize("changes", [0.3, 2])
def test_one_persons_co2_follows_the_closed_form(changes):
    found = one_room("co2", {"air_changes": changes, "co2_per_person": 18}, {"ada": {}})
    excess = 0.018 / (50 * changes) * 1e6
    assert len(found) == 144
    for seconds, ppm in found:
        assert ppm - 420 == pytest.approx(
            excess * (1 - math.exp(-changes * seconds / 3600)), rel=0.02
        )


def test_an_unheated_room_cools_as_the_closed_form_says():
    found = one_room("temperature", {"heating": 0, "initial": 22, "air_changes": 1}, {})
    loss = 0.4 * 18 * 2.5 + 1200 * 50 / 3600  # W/K: the walls, and the air
    for seconds, celsius in found:
        assert celsius - 5 == pytest.approx(
            17 * math.exp(-seconds * loss / (80_000 * 20)), rel=0.02
        )
    assert found[-1][1] < 8


def test_heating_holds_the_setpoint_by_day_and_lets_it_fall_at_night():
    celsius = {seconds / 3600: value for seconds, value in one_room("temperature", {}, {})}
    assert celsius[15] == pytest.approx(21, abs=0.5)
    assert celsius[5.5] == pytest.approx(18, abs=0.5)


def last(script, kind, room):
    sensors = {"s": {"type": kind, "room": room, "period": "30s", "threshold": 0}}
    settings = {"sensors": sensors, "climate.outdoor": STEADY, "start": "2025-03-03 00:00"}
    return rows(
        dwellsim.run(flat(script, HOME), settings=settings, duration="20min"), "readings", "value"
    )[-1]


@pytest.mark.parametrize(
    ("script", "kind", "room", "least", "most"),
    [
        ("switch_on(shower);", "humidity", "bath", 50, 100),
        ("switch_on(stove);", "humidity", "living", 5, 30),
        # 1,500 W for 20 minutes into 1,600 kJ/K, with the heating off at night.
        ("switch_on(stove);", "temperature", "living", 1.0, 1.13),
        ("open(pane);", "temperature", "living", -1, -0.3),
        ("open(pane);", "co2", "living", -60, -20),
        ("open(bath_door); goto(bed);", "co2", "bath", 30, 80),
        ("light_on();", "illuminance", "living", 250, 250),
    ],
)
def test_the_air_answers_to_what_people_do(script, kind, room, least, most):
    assert least <= last(script, kind, room) - last("wait(1);", kind, room) <= most


@pytest.mark.parametrize(("celsius", "grams"), [(0, 4.85), (20, 17.3), (30, 30.4)])
def test_saturation_matches_the_tables(celsius, grams):
    assert saturation(float(celsius)) == pytest.approx(grams, rel=0.01)


@pytest.mark.parametrize("latitude", [55.7, -33.9, 0])
@pytest.mark.parametrize(
    ("month", "day", "declination"), [(6, 21, 23.44), (12, 21, -23.44), (3, 20, 0)]
)
def test_the_sun_peaks_at_solar_noon_as_high_as_geometry_says(latitude, month, day, declination):
    minutes = np.arange(1440)
    heights = elevation(
        datetime(2025, month, day, tzinfo=UTC).timestamp() + 60 * minutes, latitude, 30
    )
    assert heights.max() == pytest.approx(90 - abs(latitude - declination), abs=0.2)
    assert heights.argmax() == pytest.approx(10 * 60, abs=9)


def test_the_place_follows_from_the_time_zone():
    sydney = place_of(datetime(2025, 1, 1, tzinfo=ZoneInfo("Australia/Sydney")))
    assert sydney == pytest.approx((-33.87, 151.21), abs=0.05)


def test_daylight_indoors_follows_the_season():
    def bright_hours(start):
        sensors = {
            "s": {"type": "illuminance", "room": "living", "period": "6min", "on_change": False}
        }
        settings = {"sensors": sensors, "start": start, "timezone": "Europe/Copenhagen"}
        values = rows(
            dwellsim.run(flat(text=HOME), settings=settings, duration="1d"), "readings", "value"
        )
        return sum(lux >= 2 for lux in values) / 10

    # Copenhagen has 17.5 hours of sun at midsummer, and 7 at midwinter.
    assert (bright_hours("2025-06-21"), bright_hours("2025-12-21")) == pytest.approx(
        (17.5, 7), abs=0.5
    )


def test_the_weather_has_the_mean_and_the_rain_that_it_is_given():
    weather = Weather(ClimateSpec(), datetime(2025, 1, 1, tzinfo=UTC), seed=0)
    conditions = weather.at(np.arange(0, 7305 * DAY, HOUR))
    assert conditions.temperature.mean() == pytest.approx(9, abs=0.3)
    assert conditions.rain.mean() == pytest.approx(0.12, abs=0.01)
