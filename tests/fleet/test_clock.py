"""Whatever goes by the hour or the weekday follows the local clock when the clocks change."""

import math
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import DAY, HOUR, SECOND
from dwellsim.fleet.clock import clock_table, local_time, run_time
from tests.fleets import STEADY, fleet
from tests.homes import seconds, simulate, write

#: Each is the day before a change. Lord Howe's is half an hour, and Santiago's is at midnight.
CHANGES = [
    ("Europe/Copenhagen", "2025-03-29"),
    ("Europe/Copenhagen", "2025-10-25"),
    ("Australia/Sydney", "2025-04-05"),
    ("Australia/Lord_Howe", "2025-10-04"),
    ("America/Santiago", "2025-09-06"),
    ("America/New_York", "2061-03-12"),
]
across_a_change = pytest.mark.parametrize(("zone", "day"), CHANGES)


def bus_line(zone, day, starts, minutes=5, **more):
    service = {"route": "line", "stops": ["stop1", "stop2"], "arrive": [0, 60 * minutes]}
    write("t.json", {"services": [service | {"starts": starts}], **more})
    bus = {"movement": "route", "via": "line", "timetable": "t.json"}
    return fleet("3d", {"stop": {"count": 2}, "line": {}}, bus=bus) | on(zone, day)


def on(zone, day):
    return {"timezone": zone, "start": day}


def times_of(run, event, stop, form="epoch(time)"):
    where = f"event = '{event}' AND space = '{stop}' AND t(time) > 0"
    return seconds(run, f"SELECT {form} FROM things WHERE {where} ORDER BY time")


@across_a_change
def test_the_eight_oclock_bus_leaves_at_eight_every_day(zone, day):
    run = simulate(bus_line(zone, day, [8 * 3600]))
    left = [datetime.fromtimestamp(t, ZoneInfo(zone)) for t in times_of(run, "departure", "stop1")]
    assert [f"{time:%a %X}" for time in left] == ["Sat 08:00:00", "Sun 08:00:00", "Mon 08:00:00"]


@across_a_change
@pytest.mark.parametrize("rule", ["midnight", "noon minus 12h"])
def test_night_trips_leave_on_time_and_keep_their_pace_while_the_clocks_change(zone, day, rule):
    starts = range(600, 27 * 3600, 2400)
    run = simulate(bus_line(zone, day, list(starts), 35, starts_from=rule))
    midnight = datetime.fromisoformat(day).replace(tzinfo=ZoneInfo(zone))
    due = sorted(
        (midnight + timedelta(n, start)).timestamp()
        if rule == "midnight"
        else (midnight + timedelta(n, hours=12)).timestamp() - 12 * 3600 + start
        for n in range(-1, 4)
        for start in starts
    )
    first, last = run.start.timestamp(), run.end.timestamp()
    assert times_of(run, "departure", "stop1") == pytest.approx(
        [time for time in due if first < time < last], abs=0.001, rel=0
    )
    assert times_of(run, "arrival", "stop2") == pytest.approx(
        [time + 2100 for time in due if first < time < last - 2100], abs=0.001, rel=0
    )


def test_a_run_that_begins_just_after_a_change_makes_the_night_trip_of_the_day_before():
    line = bus_line("Europe/Copenhagen", "2025-03-30 03:10", [95_400], starts_from="noon minus 12h")
    assert times_of(simulate(line), "departure", "stop1", "strftime(time, '%a %H:%M')") == [
        "Sun 03:30",
        "Mon 02:30",
        "Tue 02:30",
        "Wed 02:30",
    ]


def test_only_a_route_that_runs_through_a_change_of_the_clocks_gets_vehicles_for_it():
    def vehicles(first_hour):
        hourly = list(range(first_hour * 3600, 86_400, 3600))
        line = bus_line("Europe/Oslo", "2025-03-29", hourly)
        return len(dwellsim.load(write("s.json", line)).fleet.gateways)

    # The trips of 02:00 and 03:00 leave together on the night when the clocks go forward.
    assert (vehicles(5), vehicles(0)) == (1, 2)


@across_a_change
def test_rush_and_attraction_go_by_the_local_hour(zone, day):
    def only(hour):
        return [int(n == hour) for n in range(24)]

    places = {"home": {"count": 3, "attraction": [1 - n for n in only(9)]}}
    places["work"] = {"count": 3, "attraction": only(9)}
    quick = {"count": 40, "stay": "exponential(5h)", "leg": "1ms", "disconnect": 0}
    things = {"early": quick | {"rush": only(7)}, "any": quick | {"stay": "exponential(20min)"}}
    run = simulate(fleet("3d", places, **things) | on(zone, day))

    def hours(where):
        times = seconds(run, f"SELECT epoch(time) FROM things WHERE t(time) > 0 AND {where}")
        return {f"{datetime.fromtimestamp(time, ZoneInfo(zone)):%a %H}" for time in times}

    assert hours("event = 'departure' AND thing LIKE 'early%'") == {"Sat 07", "Sun 07", "Mon 07"}
    assert hours("event = 'arrival' AND space LIKE 'work%'") == {"Sat 09", "Sun 09", "Mon 09"}


MODELS = """from dwellsim.fleet import MovementModel, ReadingModel
class Nine(MovementModel):
    def weights(self, places, hour):
        return [hour != 9, hour == 9]
class Hour(ReadingModel):
    def values(self, samples):
        return samples.hour
"""


@across_a_change
def test_daily_swings_and_plug_ins_go_by_the_local_hour(zone, day):
    sensors = {
        "hour": STEADY | {"model": {"type": "hour"}, "period": "30min"},
        "swing": STEADY | {"distribution": "0", "daily": {"amplitude": 9}, "period": "30min"},
    }
    thing = {"model": {"type": "nine"}, "stay": "7min", "leg": "1ms", "disconnect": 0}
    scenario = fleet("3d", {"p": {"count": 2}}, t=thing | {"sensors": sensors}) | on(zone, day)
    run = simulate(scenario, plugins=[write("models.py", MODELS)])

    def hour(time):
        local = datetime.fromtimestamp(time, ZoneInfo(zone))
        return local.hour + local.minute / 60

    rows = seconds(run, "SELECT sensor, epoch(time), value FROM readings")
    assert len(rows) > 280
    for sensor, time, value in rows:
        swing = 9 * math.cos(math.tau * (hour(time) - 15) / 24)
        assert value == pytest.approx(hour(time) if sensor == "t.hour" else swing, abs=0.09)
    assert {int(hour(time)) for time in times_of(run, "arrival", "p2")} == {9}


def test_a_series_from_summer_that_is_fitted_in_winter_keeps_its_hours():
    hours = [datetime(2024, 7, 1) + timedelta(minutes=30 + 60 * n) for n in range(96)]
    rows = [f"{time},{100 * (time.hour == 12) + n / 100}" for n, time in enumerate(hours)]
    write("series.csv", "\n".join(["time,load", *rows]))
    sensor = STEADY | {"fit": "series.csv", "period": "30min", "first_sample": "30min"}
    scenario = fleet("1d", t={"movement": "still", "sensors": {"s": sensor}})
    run = simulate(scenario | on("Europe/Copenhagen", "2025-01-06"))
    assert seconds(run, "SELECT strftime(arg_max(time, value), '%H:%M') FROM readings") == ["12:30"]


@pytest.mark.parametrize("zone", ["Africa/Casablanca", "Pacific/Apia", "Pacific/Chatham", "UTC"])
@settings(max_examples=3)
@given(st.datetimes(datetime(1990, 1, 1), datetime(2011, 1, 1)), st.integers(0, 2**32))
def test_the_clock_table_agrees_with_the_time_zone_database(zone, start, seed):
    calendar = Calendar(start.replace(tzinfo=UTC).astimezone(ZoneInfo(zone)))
    clock, monday = clock_table(calendar), calendar.start.date()
    monday -= timedelta(monday.weekday())
    anywhere = np.random.default_rng(seed).integers(0, 36_500 * DAY, 100)
    near = clock["since"][1:40, None] + [-HOUR, -1, 0, 1_800 * SECOND, HOUR]
    for time in [*anywhere.tolist(), *near.ravel().tolist()]:
        days = (calendar.local(time).date() - monday).days
        local = days * DAY + calendar.clock(time)
        assert local_time(clock, time) == local
        assert run_time(clock, local + HOUR, local + HOUR) == calendar.at(monday, local + HOUR)
