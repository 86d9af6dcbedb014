"""GBFS and GeoJSON give the places that their specifications say, whatever their blemishes."""

import math
import shutil
from pathlib import Path

import pytest

from dwellsim import InputError
from dwellsim.fleet.place_index import ANY_SEATS
from dwellsim.retrieval.documents import render, side_by_side
from dwellsim.retrieval.snapshots import web_at
from dwellsim.runs.queries import connected
from tests.fleet.feeds import ImportedCity, gbfs
from tests.fleets import fleet, layer
from tests.homes import seconds, simulate, write


def stations(city, *columns):
    census = city.scenario.fleet
    members = next(group.members for group in census.place_groups if group.name == "station")
    return census.rules.places[members][list(columns) if columns[1:] else columns[0]].tolist()


def by_type(*counts):
    return [{"vehicle_type_ids": [f"type{n}"], "count": count} for n, count in enumerate(counts)]


VIRTUAL = {"is_virtual_station": True}
SQUARE = [[10, 60], [10.2, 60], [10.2, 60.2], [10, 60.2], [10, 60]]


@pytest.mark.parametrize(
    ("information", "status", "seats", "bikes"),
    [
        (VIRTUAL | {"vehicle_types_capacity": by_type(4)}, {}, 4, 0),
        (VIRTUAL | {"vehicle_capacity": {"bike": 5, "scooter": 1}}, {}, 6, 0),
        (VIRTUAL | {"capacity": 16, "vehicle_types_capacity": by_type(15, 1)}, {}, 16, 0),
        (VIRTUAL, {"num_bikes_available": 30}, ANY_SEATS, 30),
        (VIRTUAL | {"capacity": 0}, {"num_docks_available": 0}, ANY_SEATS, 0),
        (VIRTUAL, {"num_bikes_available": 2, "num_docks_available": 3}, 5, 2),
        (
            {"lat": None, "station_area": {"type": "MultiPolygon", "coordinates": [[SQUARE]]}},
            {},
            ANY_SEATS,
            0,
        ),
        ({"vehicle_docks_capacity": by_type(7, 2), "vehicle_types_capacity": []}, {}, 9, 0),
        ({"vehicle_type_capacity": {"bike": 7, "cargo": "1"}}, {}, 8, 0),
        (
            {},
            {"vehicle_types_available": by_type(1, 2), "vehicle_docks_available": by_type(4)},
            7,
            3,
        ),
        ({"capacity": 10}, {"num_bikes_available": 3, "num_docks_disabled": 2}, 8, 3),
        ({"capacity": 10}, {"num_vehicles_available": 3, "num_vehicles_disabled": 1}, 9, 3),
        (
            {"capacity": 9},
            {"num_bikes_available": 3, "num_docks_available": 6, "num_docks_disabled": 2},
            9,
            3,
        ),
        ({"capacity": 0}, {"num_bikes_available": 0, "num_docks_available": 0}, 0, 0),
        ({"capacity": "12"}, {"num_bikes_available": "4", "is_installed": "1"}, 12, 4),
        ({"capacity": 10}, {"num_bikes_available": 11, "num_docks_available": -1}, 11, 11),
        ({"capacity": "lots"}, {"num_bikes_available": -3, "num_docks_available": 6}, 6, 0),
    ],
)
def test_a_station_has_the_seats_and_bikes_that_gbfs_gives_it(information, status, seats, bikes):
    city = ImportedCity(gbfs([information, {"capacity": 3}], [status, {"num_bikes_available": 1}]))
    assert stations(city, "seats", "things") == [(seats, bikes), (3, 1)]


@pytest.mark.parametrize(("key", "id"), [("bikes", "bike_id"), ("vehicles", "vehicle_id")])
def test_vehicles_start_where_they_stand_and_none_is_counted_twice(key, id):
    listed = [{"lat": 60.01, "lon": 10.5}] * 49 + [
        {"lat": "60.02", "lon": "10.6", "is_reserved": 1}
    ]
    listed += [{"station_id": "1", "lat": 60, "lon": 10.01}, {"station_id": 2}, {"station_id": 2}]
    listed += [{"lat": 60, "lon": 10, "is_disabled": True}, {"station_id": "gone"}]
    listed = [vehicle | {id: f"v{n}"} for n, vehicle in enumerate(listed)]
    city = ImportedCity(gbfs([{}, {}], [{"num_bikes_available": 1}], **{key: [*listed, listed[0]]}))
    assert seconds(
        city.run("1s"),
        """SELECT longitude, count(*) FROM things JOIN entities ON space = entity
        WHERE t(time) = 0 GROUP BY 1 ORDER BY 1""",
    ) == [(10.01, 1), (10.02, 2), (10.5, 49), (10.6, 1)]
    for said in (
        "at no station: 50.",
        'disabled, and are left out: 1. For example: "v53"',
        '"v54"',
    ):
        assert said in city.said


def test_a_system_with_no_stations_has_vehicles_that_travel():
    bikes = [{"bike_id": n, "lat": 60, "lon": 10 + n / 1000} for n in range(9)]
    summary = ImportedCity(gbfs(bikes=bikes)).run().summary["fleet"]
    assert summary["things"] == 9 and summary["events"]["arrival"] > 18


@pytest.mark.parametrize(
    ("information", "status", "said"),
    [
        ({"station_id": 1, "capacity": 9}, {}, 'first entry counts: 1. For example: "1"'),
        ({"station_id": None}, {}, "station 2 has no station_id"),
        ({"lat": 600}, {}, 'no position, and are left out: 1. For example: "2"'),
        ({}, {"is_installed": "False"}, 'not installed, and are left out: 1. For example: "2"'),
    ],
)
def test_a_faulty_station_is_left_out_and_named(information, status, said):
    city = ImportedCity(gbfs([{"capacity": 4}, information], [{}, status]))
    assert stations(city, "seats") == [4] and said in city.said


def test_a_saved_gbfs_feed_may_have_empty_files_and_languages_and_be_zipped():
    for language in ("de", "en"):
        gbfs([{"capacity": 4, "name": f"{language}\ud800"}], folder=f"feed/{language}")
        write(f"feed/{language}/system_alerts.json", "")
    write("feed/gbfs.json", {"ttl": 0, "data": {"en": {"feeds": []}}})
    named = "feed/en/station_information.json", "feed/en/system_alerts.json"
    for files in (["feed"], [shutil.make_archive("feed", "zip", base_dir="feed")], named):
        city = ImportedCity(*files)
        query = "SELECT name, seats FROM entities WHERE kind = 'station'"
        assert seconds(city.run("1s"), query) == [("en?", 4)]
        assert '"system_alerts.json" (this file is empty)' in city.said


def test_two_systems_are_not_mixed_and_a_damaged_list_of_stations_is_refused():
    gbfs([{}], folder="two/bergen")
    gbfs([{"lat": 59}], folder="two/oslo")
    with pytest.raises(InputError, match=r'several feeds: "bergen", "oslo"\. Give one'):
        ImportedCity("two")
    write("feed/station_information.json", '{"data": {"stations": [')
    with pytest.raises(InputError, match=r"station_information\.json:1:24: this is not valid JSON"):
        ImportedCity(gbfs(bikes=[{"bike_id": 1, "lat": 60, "lon": 10}]))


def shape(kind, coordinates):
    return {"type": kind, "geometries" if "Collection" in kind else "coordinates": coordinates}


def features(*geometries, **properties):
    each = [{"type": "Feature", "geometry": g, "properties": properties} for g in geometries]
    return write("places.geojson", {"type": "FeatureCollection", "features": each})


POINT, LINE = shape("Point", [11, 61]), shape("LineString", [[11, 61], [12, 61]])
#: A triangle's centroid is the mean of its corners, however many points its sides are drawn with.
TRIANGLE = [[0, 30], [1, 30], [2, 30], [3, 30], [0, 33], [0, 30]]


@pytest.mark.parametrize(
    ("geometry", "places"),
    [
        (shape("MultiPoint", [[10, 60], [10.2, 60]]), [(10, 60, 3), (10.2, 60, 2)]),
        (shape("GeometryCollection", [LINE, POINT]), [(11, 61, 5)]),
        (shape("GeometryCollection", [shape("GeometryCollection", [POINT]), None]), [(11, 61, 5)]),
        (shape("Polygon", [TRIANGLE]), [(1, 31, 5)]),
        (shape("MultiPolygon", [[SQUARE], [TRIANGLE]]), [(10.1, 60.1, 3), (1, 31, 2)]),
        (shape("Point", ["11", "61"]), [(11, 61, 5)]),
    ],
)
def test_each_point_and_area_of_a_feature_is_a_place_with_its_share_of_seats(geometry, places):
    city = ImportedCity(features(geometry, capacity=5))
    assert stations(city, "longitude", "latitude", "seats") == places


def test_a_bare_geometry_is_geojson_too():
    city = ImportedCity(write("p.json", shape("MultiPoint", [[10, 60], [10.2, 60]])))
    assert stations(city, "longitude") == [10, 10.2]


@pytest.mark.parametrize(
    ("geometry", "said"),
    [
        (None, "have no position"),
        (shape("Point", []), "have no position"),
        (shape("Point", [430_000, 4_580_000]), "feature 2: its coordinates are not [longitude"),
        (shape("Point", [None, None]), "feature 2"),
        (shape("Circle", [1, 2]), "of no type that GeoJSON has"),
        (POINT, "listed again"),
    ],
)
def test_a_faulty_feature_is_left_out_and_named(geometry, said):
    city = ImportedCity(features(POINT, geometry, ref="1;2"))
    assert stations(city, "longitude") == [11] and said in city.said


@pytest.mark.parametrize("capacity", ["10;12", "yes", "many", "~8", -1, True, [4]])
def test_a_capacity_that_is_no_count_is_missing_and_said(capacity):
    city = ImportedCity(features(POINT, name="West", capacity=capacity))
    assert stations(city, "seats") == [20]
    assert f'taken as missing: 1. For example: "West" (capacity is "{capacity}")' in city.said


def test_a_scenarios_own_file_with_a_blemish_runs_with_a_warning(caplog):
    write("p.geojson", layer([9, 45], [9, 46], capacity=[4, "yes"]))
    run = simulate(fleet("1s", {"p": {"file": "p.geojson", "seats": 7}}, t={}))
    assert seconds(run, "SELECT seats FROM entities WHERE kind = 'p' ORDER BY id") == [4, 7]
    assert '"feature 2" (capacity is "yes")' in caplog.text


def test_an_altitude_that_is_missing_is_missing_from_the_table_and_the_documents():
    points = [9, 45], [9, 46, 120.5], [9, 47, 0], [9, 48, 0], [9, 49]
    file = write("p.geojson", layer(*points, ele=[None, None, None, "12 m", "high"]))
    run = ImportedCity(file).run("1s")
    query = "SELECT elevation FROM entities WHERE level NOT IN ('thing', 'sensor') ORDER BY id"
    assert seconds(run, query) == [None, None, None, 120.5, 0, 12, None, None]
    with connected(run) as connection:
        web = web_at(run, connection, 0)
    documents = [render(web.find(f"station{n}", "place"), side_by_side) for n in (1, 2)]
    assert [b"<elevation>" in document for document in documents] == [False, True]


def test_a_place_that_was_given_no_position_has_none():
    town = {"spaces": {"town": {"latitude": 47, "longitude": 15, "elevation": 350}}}
    run = simulate(fleet("1s", {"yard": {}}, town, t={}))
    query = "SELECT entity, latitude, longitude, elevation FROM entities WHERE level != 'thing'"
    assert set(seconds(run, query)) == {
        ("zone", None, None, None),
        ("town", 47, 15, 350),
        ("yard", 47, 15, 350),
    }


def test_a_city_across_the_180th_meridian_has_its_middle_there():
    city = ImportedCity(write("p.geojson", layer([179.8, -17], [-179.6, -17])))
    assert city.scenario.spec.fleet.zones["region"].longitude == pytest.approx(-179.9)


def test_a_feed_whose_files_were_saved_with_no_ending_is_read():
    folder = gbfs([{"capacity": 7}], [{"num_bikes_available": 3}])
    for file in list(Path(folder).iterdir()):
        file.rename(file.with_suffix(""))
    write(f"{folder}/free_bike_status", "<html>Not found</html>")
    city = ImportedCity(folder)
    assert stations(city, "seats") == [7] and city.scenario.spec.fleet.things["bike"].count == 3


def test_a_name_that_is_nan_is_missing():
    city = ImportedCity(gbfs([{"name": math.nan}]))
    assert "nan" not in city.written[1].read_text().lower()
