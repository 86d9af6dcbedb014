import csv
import io
import json
import zipfile
from pathlib import Path

import pytest

import dwellsim
from dwellsim.importers.scenarios import import_city
from tests.fleets import layer
from tests.homes import one, seconds, write
from tests.needs import samples

GTFS = {
    "agency": "agency_name,agency_timezone\nBuses,Europe/Rome\n",
    "stops": "stop_id,stop_name,stop_lat,stop_lon\n"
    "A,Alto,45,9\nB,,45.01,9\nC,Cima,45.02,9\nX,Lost,,\n",
    "trips": "route_id,service_id,trip_id\nR,S,T\nR,S,F\n",
    "calendar_dates": "service_id,date,exception_type\nS,20250106,1\n",
    "frequencies": "trip_id,start_time,end_time,headway_secs\nF,6:00:00,7:00:00,1200\n",
    "stop_times": "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n"
    "T,24:10:00,24:10:00,C,10\nT,23:50:00,23:50:00,A,1\nT,,,B,2\nF,0:00:00,,C,1\nF,0:05:00,,A,2\n",
}


def imported(*files, **options):
    written, assumed = import_city([Path(file) for file in files], Path("city"))
    return dwellsim.run(written[0], **options), " ".join(assumed)


def feed(**changes):
    with zipfile.ZipFile("feed.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in (GTFS | changes).items():
            if text is not None:
                archive.writestr(f"../inner/{name}.txt", text)
    return "feed.zip"


def refusal(*files):
    with pytest.raises(dwellsim.InputError) as caught:
        imported(*files)
    assert not Path("city").exists()
    return str(caught.value)


def test_barcelonas_stations_start_with_the_bikes_and_docks_that_their_file_gives():
    file = samples("wot") / "bicing_stations.geojson"
    given = [feature["properties"] for feature in json.loads(file.read_bytes())["features"]]
    run, _ = imported(file, duration="1h")
    assert seconds(
        run,
        """SELECT seats, (SELECT count(*) FROM things WHERE space = entity AND t(time) = 0)
        FROM entities WHERE kind = 'station' ORDER BY id""",
    ) == [(p["slots"] + p["bikes"], p["bikes"]) for p in given]


@pytest.mark.parametrize(
    ("version", "stations", "zone"), [("v2.3", 2, "Europe/Oslo"), ("v3.0", 23, "Europe/Amsterdam")]
)
def test_mobilitydatas_gbfs_samples_import_and_run(version, stations, zone):
    run, _ = imported(samples("gbfs") / version)
    assert (run.summary["fleet"]["subspaces"], run.timezone) == (stations + 1, zone)
    assert run.summary["fleet"]["events"]["departure"] > 0


def test_the_buses_of_cairns_make_each_timed_call_of_a_monday():
    file = samples("gtfs") / "cairns_gtfs.zip"
    with zipfile.ZipFile(file) as archive:
        trips, calls, stops = (
            list(csv.DictReader(io.TextIOWrapper(archive.open(f"{n}.txt"))))
            for n in ("trips", "stop_times", "stops")
        )
    weekday = {trip["trip_id"] for trip in trips if trip["service_id"].endswith("Weekday-00")}
    names = {stop["stop_id"]: " ".join(stop["stop_name"].split()) for stop in stops}
    due = {
        (names[c["stop_id"]], c["arrival_time"])
        for c in calls
        if c["trip_id"] in weekday and "" < c["arrival_time"] < "24"
    }
    run, _ = imported(file)
    made = seconds(
        run,
        """SELECT DISTINCT name, strftime(time, '%H:%M:%S') FROM things
        JOIN entities ON space = entity
        WHERE event IN ('arrival', 'departure')""",
    )
    assert len(due) > 15_000 and len(due - set(made)) < 0.001 * len(due)


def test_gtfs_ids_that_look_like_our_names_are_taken_as_ids():
    stops = "stop_id,stop_name,stop_lat,stop_lon\nstop2,First,45,9\nstop1,Last,45.01,9\n"
    times = "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n"
    times += "T,1:00:00,,stop2,1\nT,1:10:00,,stop1,2\n"
    run, _ = imported(feed(stops=stops, stop_times=times, frequencies=None), duration="2h")
    query = "SELECT t(time), name FROM things JOIN entities ON space = entity WHERE event = '{}'"
    assert seconds(run, query.format("arrival") + " ORDER BY 1") == [(0, "First"), (4200, "Last")]


def test_gtfs_times_may_pass_midnight_be_blank_or_repeat_by_a_headway():
    run, _ = imported(feed(), duration="25h")
    calls = seconds(
        run,
        """SELECT strftime(time, '%H:%M'), name FROM things JOIN entities ON space = entity
        WHERE event = 'arrival' AND t(time) > 0""",
    )
    assert {
        ("06:05", "Alto"),
        ("06:25", "Alto"),
        ("06:45", "Alto"),
        ("00:00", "stop 2"),
        ("00:10", "Cima"),
    } <= set(calls)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"frequencies": GTFS["frequencies"] + "F,0:00:00,99:00:00,30\n" * 500}, "the limit"),
        ({"stop_times": None}, "has no stop_times.txt"),
        ({"stops": "stop_id,stop_lat\nA,1\n"}, "stops.txt:1: this has no column stop_lon"),
        (
            {"stop_times": GTFS["stop_times"].split("T,")[0] + "T,1:00,,C,1\nT,soon,,A,11\n"},
            'stop_times.txt:3: "soon" is not a time',
        ),
        ({"calendar_dates": "service_id,date,exception_type\nS,6 Jan,1\n"}, "is not a date"),
        ({"stops": b"stop_id,stop_lat,stop_lon\n\xff,1,1\n"}, "not UTF-8"),
    ],
)
def test_a_faulty_gtfs_feed_is_refused_with_its_file_and_line(changes, complaint):
    assert complaint in refusal(feed(**changes))


def test_an_oversized_archive_is_refused_by_what_it_declares(monkeypatch):
    monkeypatch.setattr(dwellsim.core.limits, "ARCHIVE_BYTES", 2_000_000)
    assert "more than the limit of 2 MB" in refusal(feed(shapes="0" * 3_000_000))
    assert Path("feed.zip").stat().st_size < 10_000


def test_an_old_gbfs_feed_with_gaps_gets_stated_defaults():
    information = [
        {"station_id": 1, "name": "{One}", "lat": "50.1", "lon": 8.6, "capacity": 3},
        {"station_id": 2, "lat": 50.2, "lon": 8.6},
        {"station_id": 3, "name": "Nowhere"},
        {"station_id": 4, "lat": 50.3, "lon": 8.6},
    ]
    status = [
        {"station_id": "1", "num_bikes_available": 5, "is_installed": 1},
        {"station_id": 4, "is_installed": 0},
    ]
    files = [
        write(name, {"data": {"stations": rows}})
        for name, rows in (("b.json", information), ("a.json", status))
    ]
    run, assumed = imported(*files, duration="1h")
    assert seconds(run, "SELECT name, seats FROM entities WHERE kind = 'station' ORDER BY id") == [
        ("{One}", 5),
        ("station 2", 20),
    ]
    assert run.summary["fleet"]["things"] == 5
    for said in (
        "no position, and are left out: 1",
        "not installed",
        "get 20 seats",
        "so it is UTC",
    ):
        assert said in assumed


def test_points_and_lines_in_two_files_give_stations_and_streets():
    files = (
        write("a.geojson", layer([9, 45], [9, 45.01], Capacity=[4, "6"])),
        write("b.json", layer([[9, 45], [9.01, 45], [9, 45.01]])),
    )
    run, _ = imported(*files)
    assert run.summary["fleet"]["things"] == 5
    assert one(run, "SELECT max(value) FROM readings WHERE property = 'longitude'") > 9.005


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (layer([430_000, 4_580_000]), "Save the layer as WGS 84"),
        (layer([[1, 2], [1, 3]]), "holds no places"),
        (layer(["a", 2]), "not pairs of numbers"),
        ('{"type": "FeatureCollection", "features": [', "a.geojson:1:44: this is not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
    ],
)
def test_faulty_geojson_is_refused_with_its_cause(content, complaint):
    assert complaint in refusal(write("a.geojson", content))


def test_what_an_import_changes_or_leaves_out_is_said():
    places = layer([9, 45], [0, 0], [9, 46], capacity=[5, 5, 5], bikes=[9, 1, 1])
    places["features"][2]["geometry"] = None
    run, assumed = imported(write("p.geojson", places), duration="1s")
    assert "no position, and are left out: 2." in assumed and "which is raised: 1." in assumed
    assert one(run, "SELECT list(seats) FROM entities WHERE seats IS NOT NULL") == [9]
