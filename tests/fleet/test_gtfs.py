"""A GTFS feed gives the trips that the GTFS reference says, and blemishes do not stop it."""

import shutil
import zipfile
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dwellsim import InputError
from dwellsim.core.specs.calendar import WEEKDAYS
from dwellsim.fleet.geojson import GeoPoint
from dwellsim.fleet.notes import FeedNotes
from dwellsim.importers.gtfs_times import StopTime, trip_times
from tests.fleet.feeds import ROWS, ImportedCity, gtfs
from tests.homes import seconds, write
from tests.servers import succeeded

USUAL = [{"route": "R", "stops": ["A", "C"], "arrive": [0, 1200], "days": list(WEEKDAYS)}]
USUAL[0]["starts"] = [8 * 3600]


def trip(*calls):
    """Each call is a time, or "arrival,departure", and perhaps "@" and the distance so far."""
    rows = []
    for nth, call in enumerate(calls):
        times, _, far = call.partition("@")
        rows.append(f"T,{times if ',' in times else f'{times},{times}'},{'ABCD'[nth]},{nth},{far}")
    return rows


def trips_of(**services):
    """So many trips of each service, a minute apart."""
    ids = [(service, f"{service}{n}") for service, count in services.items() for n in range(count)]
    return {
        "trips": [f"R,{service},{id}" for service, id in ids],
        "stop_times": [
            f"{id},{hour}:{n:02}:00,,{stop},{hour}"
            for n, (_, id) in enumerate(ids)
            for hour, stop in ((8, "A"), (9, "C"))
        ],
    }


def departures(city, duration="24h"):
    query = """SELECT strftime(time, '%a %d %b %Y %H:%M') FROM things
        JOIN entities ON space = entity
        WHERE event = 'departure' AND name = 'Alder' ORDER BY time"""
    return seconds(city.run(duration), query)


@pytest.mark.parametrize(
    ("calls", "arrive", "said"),
    [
        (["23:50:00", "00:10:00"], [0, 1200], "start again at midnight"),
        (["23:50:00", "24:10:00"], [0, 1200], ""),
        (["23:50:00", "23:59:00,00:01:00", "00:05:00", "24:10:00"], [0, 540, 900, 1200], "again"),
        (["23:50:00", "", "00:10:00"], [0, 120, 1200], "start again at midnight"),
        (["20:00:00", "09:00:00"], [0, 13 * 3600], "start again at midnight"),
        (["47:50:00", "00:10:00"], [0, 1200], "start again at midnight"),
        (["8:00:00", "", "8:20:00"], [0, 120, 1200], ""),
        (["7:55:00,8:00:00", "", "8:20:00"], [0, 420, 1500], ""),
        (["8:00:00@0", "@3", "8:20:00@4"], [0, 900, 1200], ""),
        (["8:00:00@0", "@9", "8:20:00@4"], [0, 120, 1200], ""),
        (["8:00:00@0", "", "8:20:00@4"], [0, 120, 1200], ""),
        (["8:00:00", "18:02:00", "8:20:00"], [0, 120, 1200], "out of order"),
        (["8:00:00", "7:58:00", "8:20:00"], [0, 120, 1200], "out of order"),
        (["15:00:00", "0:00:00", "0:00:00", "15:20:00"], [0, 60, 600, 1200], "out of order"),
        (
            ["8:00:00", "soon", "8:20:00"],
            [0, 120, 1200],
            '"stop_times.txt:3" ("soon" is not a time',
        ),
        (["", "8:00:00", "8:20:00", ""], [0, 1200], "begin or end at stops with no time"),
    ],
)
def test_a_trip_takes_the_time_that_its_stop_times_mean(calls, arrive, said):
    city = ImportedCity(gtfs(stop_times=trip(*calls)))
    assert city.services[0]["arrive"] == arrive
    assert said in city.said if said else "For example" not in city.said


@given(st.lists(st.none() | st.tuples(*[st.integers(0, 360_000)] * 2), max_size=8))
def test_any_stop_times_give_a_trip_that_runs_forwards_or_none(times):
    stops = {str(n): GeoPoint(None, None, None, n % 3, 1, None, None, None) for n in range(1, 7)}
    rows = [StopTime(n, str(n), *(pair or (None, None)), "") for n, pair in enumerate(times)]
    if found := trip_times("T", rows, stops, FeedNotes()):
        flat = [time for pair in zip(found.arrive, found.depart, strict=True) for time in pair]
        assert flat == sorted(flat) and flat[0] == 0 and set(found.stops) <= stops.keys()


@pytest.mark.parametrize(
    ("rows", "starts"),
    [
        (["T,6:00:00,7:00:00,1200", "T,7:00:00,7:30:00,1800"], [360, 380, 400, 420]),
        (["T,6:00:00,7:00:00,1800"] * 2, [360, 390]),
        (["T,23:30:00,0:45:00,1800"], [1410, 1440, 1470]),
        (["T,6:00:00,6:00:45,15"], [360, 360.25, 360.5]),
        (["T,6:00:00,6:30:00,1800", "T,7:00:00,8:00:00,0", "X,1:00:00,2:00:00,60"], [360]),
    ],
)
def test_a_frequency_gives_the_departures_from_the_first_stop(rows, starts):
    city = ImportedCity(gtfs(stop_times=trip("0:00:00,0:02:00", "0:12:00"), frequencies=rows))
    [service] = city.services
    assert (service["arrive"], "depart" in service) == ([0, 600], False)
    assert [start / 60 for start in service["starts"]] == starts


EVERY_DAY, WEEKDAY, SUNDAY = "1,1,1,1,1,1,1", "1,1,1,1,1,0,0", "0,0,0,0,0,0,1"


@pytest.mark.parametrize(
    ("tables", "first", "weekly"),
    [
        ({"calendar": [f"S,{EVERY_DAY},20260108,20260114"]}, "Thu 08 Jan 2026", 7),
        ({"calendar": [f"S,{SUNDAY},20260105,20261231"]}, "Sun 11 Jan 2026", 1),
        ({"calendar": [f"S,{EVERY_DAY},20260110,20260113"]}, "Sat 10 Jan 2026", 4),
        (
            {"calendar": [f"S,{WEEKDAY},20260105,20261231", f"N,{SUNDAY},20200106,20261231"]}
            | trips_of(S=2, N=1),
            "Mon 05 Jan 2026",
            11,
        ),
        (
            {"calendar": [*ROWS["calendar"], f"OLD,{EVERY_DAY},20250106,20250601"]},
            "Mon 05 Jan 2026",
            7,
        ),
        (
            {"calendar": [*ROWS["calendar"], f"OLD,{EVERY_DAY},20250106,20250601"]}
            | {"trips": ["R,S,T", "R,OLD,no_times", "R,OLD,none_either"]},
            "Mon 05 Jan 2026",
            7,
        ),
        (
            {"calendar": [*ROWS["calendar"], f"OLD,{EVERY_DAY},20250106,20250601"]}
            | trips_of(S=1, OLD=3)
            | {"feed_info": ["20260101,20261231"]},
            "Mon 05 Jan 2026",
            7,
        ),
        ({"calendar_dates": ["S,20260105,2", "S,20260113,2"]}, "Mon 19 Jan 2026", 7),
        (
            {"calendar": None, "calendar_dates": ["S,20250101,1", "S,20260605,1", "S,20260608,1"]},
            "Fri 05 Jun 2026",
            2,
        ),
        (
            {"calendar": [f"S,{EVERY_DAY},20260105,20260107", f"S,{EVERY_DAY},20260108,20260111"]},
            "Mon 05 Jan 2026",
            7,
        ),
        (
            {"calendar": [f"S,{SUNDAY},20260906,20260906"]}
            | {"agency": ["Micros,America/Santiago"]},  # where that day has no 00:00
            "Sun 06 Sep 2026",
            1,
        ),
        ({"calendar": [f"S,{EVERY_DAY},20260105,99991231"]}, "Mon 05 Jan 2026", 7),
    ],
)
def test_the_week_holds_all_service_and_the_first_run_has_departures(tables, first, weekly):
    city = ImportedCity(gtfs(**tables))
    assert sum(len(each["days"]) * len(each["starts"]) for each in city.services) == weekly
    assert departures(city)[0] == f"{first} 08:00"


def test_a_first_run_has_departures_even_if_all_are_after_midnight():
    tables = {"calendar": [f"S,{WEEKDAY},20260105,20261231"]}
    city = ImportedCity(gtfs(stop_times=trip("24:30:00", "24:50:00"), **tables))
    assert departures(city) == ["Tue 06 Jan 2026 00:30"]


_SPAN = st.tuples(
    st.integers(0, 40), st.integers(0, 20), st.lists(st.booleans(), min_size=7, max_size=7)
)


@settings(max_examples=25)
@given(
    st.lists(_SPAN, min_size=3, max_size=3),
    st.dictionaries(st.tuples(st.integers(0, 2), st.integers(0, 70)), st.booleans(), max_size=8),
)
def test_no_seven_days_of_any_calendar_have_more_trips_than_the_week_that_is_chosen(spans, changes):
    changes[0, 71] = True

    def day(n):
        return f"{date(2026, 1, 5) + timedelta(n):%Y%m%d}"

    def trips_on(n):
        return sum(
            (service + 1) * changes.get((service, n), 0 <= n - first <= length and days[n % 7])
            for service, (first, length, days) in enumerate(spans)
        )

    calendar = [
        f"{'XYZ'[n]},{','.join(str(int(runs)) for runs in days)},{day(first)},{day(first + length)}"
        for n, (first, length, days) in enumerate(spans)
    ]
    dates = [f"{'XYZ'[service]},{day(n)},{2 - runs}" for (service, n), runs in changes.items()]
    city = ImportedCity(gtfs(calendar=calendar, calendar_dates=dates, **trips_of(X=1, Y=2, Z=3)))
    most = max(sum(map(trips_on, range(first, first + 7))) for first in range(72))
    assert sum(len(each["days"]) * len(each["starts"]) for each in city.services) == most
    assert trips_on((city.scenario.spec.start.date() - date(2026, 1, 5)).days) > 0


def test_times_count_from_noon_minus_12_hours_on_the_day_when_the_clocks_go_forward():
    tables = {"calendar": [f"S,{EVERY_DAY},20260328,20260403"]}
    city = ImportedCity(gtfs(frequencies=["T,1:30:00,8:00:01,23400"], **tables))
    assert [time[:3] + time[-6:] for time in departures(city, "2d")] == [
        *("Sat 01:30", "Sat 08:00"),
        *("Sun 00:30", "Sun 08:00"),
    ]


def plus(table, *rows):
    return {table: [*ROWS[table], *rows]}


@pytest.mark.parametrize(
    ("tables", "said"),
    [
        ({"frequencies": ""}, 'are empty: 1. For example: "frequencies.txt"'),
        ({"calendar_dates": "\ufeff\r\n", "shapes": " ", "routes": ""}, "are empty: 3."),
        ({"frequencies": []}, ""),
        ({"feed_info": "x" * 20_000}, 'left out: 1. For example: "feed_info.txt:1"'),
        ({"shapes": "<html>Not found</html>\n<p>\n"}, "this has no column shape_id"),
        (plus("stops", "A,Again,61,11"), "Stops that are listed again"),
        (plus("stops", "E,Elm, east,61,11,,x"), '"stops.txt:6" (this row has 7 cells'),
        ({"stops": ['E,"Elm,61,11', *ROWS["stops"]]}, ""),
        ({"stops": ['E,"Elm\neast",61,11', *ROWS["stops"]]}, ""),
        ({"stops": ["A,Alder,,,P", "P,Station,60,10", "C,Cedar,60.1,10"]}, ""),
        (plus("trips", "R,S,T"), "Trips that are listed again, and whose first row counts: 1. For"),
        (
            plus("trips", "R,gone,U", "R,gone,V"),
            'no dates, and are left out: 2. For example: "U", "V"',
        ),
        (plus("trips", "R,S,U"), "Trips that lack two stops with times"),
        ({"routes": ["Q,2"]}, 'routes.txt lacks, and that go by their id: 1. For example: "R"'),
        (plus("stop_times", *ROWS["stop_times"]), "Calls that are listed again"),
        (plus("stop_times", "X,9:00:00,,A,1"), "Calls of unknown trips"),
        (plus("stop_times", "T,9:00:00,,Z,3"), "Calls at stops with no position"),
        (plus("stop_times", "T,9:00:00,,D,last"), '"last" is not a whole number'),
        (plus("calendar", f"X,{SUNDAY},20260230,never"), '"calendar.txt:3" ("20260230" is not a'),
        ({"calendar_dates": ["S,20260105,0"]}, "is no exception_type"),
        ({"agency": ["Buses,Mars/Olympus"]}, "is no known time zone"),
    ],
)
def test_a_blemish_leaves_the_rest_of_a_feed_as_it_is_and_is_said(tables, said):
    city = ImportedCity(gtfs(**tables))
    assert city.services == USUAL and said in city.said


def zipped(name, *folders, **more):
    with zipfile.ZipFile(name, "w") as archive:
        for inner, text in more.items():
            archive.writestr(inner, text)
        for file in (file for folder in folders for file in Path(folder).rglob("*.*")):
            archive.write(file)
    return name


def test_a_feed_is_found_in_folders_and_archives_at_any_depth():
    gtfs("download/2026/gtfs")
    write("download/readme.txt", "Open data")
    junk = {"__MACOSX/stops.txt": b"\0\5\x16\7\xff", "download/2026/gtfs/._stops.txt": b"\xff"}
    write("boxed/licence.json", "{}")
    shutil.copy(zipped("feed.zip", "download", **junk), "boxed")
    further = [write("download/2026/gtfs/transfers.txt", "from_stop_id,to_stop_id\n")]
    further += Path("download/2026/gtfs").iterdir()
    for files in (["download"], ["feed.zip"], ["boxed"], [zipped("outer.zip", "boxed")], further):
        assert ImportedCity(*files).services == USUAL


def test_a_feed_with_no_usable_trip_is_refused_with_what_was_left_out():
    with pytest.raises(InputError, match=r'no trip of this feed .* no position.* example: "C"'):
        ImportedCity(gtfs(stops=["A,Alder,60,10", "C,Cedar,n/a,10"]))


def test_two_feeds_are_never_mixed():
    folders = gtfs("both/bus"), gtfs("both/rail")
    with pytest.raises(InputError, match=r'several feeds: "both/bus", "both/rail"\. Unpack it'):
        ImportedCity(zipped("both.zip", "both"))
    with pytest.raises(InputError, match="this is a second feed"):
        ImportedCity(*folders)


def test_the_studio_imports_an_uploaded_feed_and_shows_what_was_done(server):
    archive = Path(zipped("town.zip", gtfs("town/gtfs", frequencies="")))
    made = succeeded(
        server.api.post("imports", files={"files": ("town.zip", archive.read_bytes())})
    )
    assert 'Files that are empty: 1. For example: "frequencies.txt".' in made["notes"]
    assert server.post(f"scenarios/{made['id']}/check")["problems"] == []
