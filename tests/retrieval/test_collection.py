import os
import threading
from functools import cache
from pathlib import Path

import pytest
from lxml import etree

import dwellsim
from dwellsim.export.formats import FORMATS, export
from dwellsim.export.report import report
from dwellsim.retrieval.documents import NAMESPACE, ROOTS, SCHEMAS, render
from dwellsim.retrieval.size_estimate import estimated_bytes
from dwellsim.retrieval.snapshots import web_at, web_through
from dwellsim.retrieval.tree import follow, size_of, write_collection
from dwellsim.runs.queries import connected
from tests.brokers import until
from tests.fleets import BUSY, fleet
from tests.homes import seconds, simulate, write

NAMES = {None: NAMESPACE}


@cache
def schema(tag):
    [level] = [level for level, root in ROOTS.items() if tag == f"{{{NAMESPACE}}}{root}"]
    return etree.XMLSchema(etree.parse(SCHEMAS / f"{level}.xsd"))


def documents(folder):
    """By the name in the tables. Each must be valid, and each of its links lead to its file."""
    found = {}
    for file in Path(folder).rglob("*.xml"):
        root = etree.parse(file).getroot()
        schema(root.tag).assertValid(root)
        for link in root.iterfind(".//*[@href]"):
            assert os.path.isfile(file.parent / link.get("href"))
        listed = {child.get("ref") for child in root.iterfind("children/child", NAMES)}
        assert listed == {inner.stem for inner in file.with_suffix("").glob("*.xml")}
        found[root.findtext("general/identifier", None, NAMES)] = root
    return found


def tree(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in Path(folder).rglob("*")}


@pytest.mark.parametrize(
    ("name", "files", "folders"),
    [("bicing", 12_424, 6_424), ("ekobus", 638, 248), ("assisted-living", 121, 61)],
)
def test_the_examples_start_with_the_files_and_folders_of_the_papers_table_v(name, files, folders):
    run = dwellsim.run(name, duration="1h")
    write_collection(run, "start", "0s")
    kinds = [path.is_file() for path in Path("start").rglob("*")]
    assert (kinds.count(True), kinds.count(False)) == (files, folders)
    write_collection(run, "later", "47min")
    assert len(documents("later")) == files


def test_a_thing_that_is_being_carried_is_filed_under_its_room_and_names_its_carrier():
    run = dwellsim.run("care-home", duration="20min", settings={"fall_at": "1min"})
    query = """SELECT t(time), space, via FROM things
        WHERE thing = 'hoist' AND event = 'passage' ORDER BY time"""
    time, room, nurse = seconds(run, query)[1]
    write_collection(run, "web", f"{time + 0.01:.3f}s")
    hoist, pendant = map(documents("web").get, ("hoist", "ada_pendant"))
    found = [hoist.findtext(f"properties/{tag}", None, NAMES) for tag in ("membership", "carrier")]
    assert found == [room.replace("_", " "), nurse] and nurse.endswith("nurse")
    assert pendant.findtext(".//result", None, NAMES) == "ALARM"


def test_a_web_that_is_brought_forward_has_the_documents_of_one_that_is_built_afresh():
    run, times = simulate(BUSY), [n * 10**6 for n in (0, 700, 730, 2_345, 7_200)]
    with connected(run) as database:
        for time, web in zip(times, web_through(run, database, times, 3), strict=True):
            assert list(map(render, web)) == list(map(render, web_at(run, database, time, 3)))


@pytest.mark.parametrize("at", [0, 1, 700, 2_345, 5_000, 7_200])
def test_a_collection_is_valid_and_true_to_the_tables_while_things_come_and_go(at):
    run = simulate(BUSY)
    write_collection(run, "web", f"{at}s", history=3)
    found = documents("web")
    known = f"FROM (SELECT row_number() OVER () AS n, * FROM things) WHERE t(received) <= {at}"
    things = seconds(
        run,
        f"""SELECT thing, arg_max(state, n), arg_max(coalesce(via, space), n)
        FILTER (event != 'refusal')
        {known} AND sensor IS NULL GROUP BY thing""",
    )
    assert {name for name, root in found.items() if root.tag.endswith("Thing")} == {
        n for n, state, _ in things if state != "retired"
    }
    for name, state, place in things:
        if state != "retired":
            assert found[name].findtext("properties/state", None, NAMES) == state
            assert found[name].find("properties/membership", NAMES).get("ref") == found[place].get(
                "id"
            )
    received = dict(
        seconds(
            run,
            f"""SELECT sensor, list(DISTINCT seq ORDER BY seq)[-3:] FROM readings
        WHERE t(received) <= {at} GROUP BY 1""",
        )
    )
    for name, root in found.items():
        shown = [int(each.get("seq")) for each in root.iterfind("observations/observation", NAMES)]
        offline = root.findtext("properties/availability", None, NAMES) == "unreachable"
        assert shown == ([] if offline else received.get(name, []))


def test_an_offline_things_samples_show_only_once_it_is_back():
    run = simulate(BUSY)
    sensor, seq, taken, back = seconds(
        run,
        """SELECT sensor, seq, t(time), t(received) FROM readings WHERE sensor LIKE '%heat'
        AND received > time ORDER BY time""",
    )[0]
    for folder, at, shown in (("before", (taken + back) / 2, False), ("after", back, True)):
        write_collection(run, folder, f"{at:.6f}s", history=100)
        root = documents(folder)[sensor]
        assert (root.find(f"observations/observation[@seq='{seq}']", NAMES) is not None) == shown
        assert (root.findtext("properties/availability", None, NAMES) == "unreachable") != shown


def test_things_that_come_and_go_while_offline_are_listed_and_struck_off():
    brief = {"arrivals": {"count": 30, "every": "1min"}, "lifetime": "15min", "movement": "still"}
    things = {
        "brief": brief | {"uptime": "1min", "offline": "30min"},
        "gateway": {"arrivals": {"count": 1, "every": "5min"}, "movement": "still"},
        "ward": {"count": 2, "through": "gateway"},
    }
    run = simulate(fleet(**things))
    write_collection(run, "start", "0s")
    write_collection(run, "end")
    assert {"ward1", "ward2"} <= set(documents("start"))
    assert not [name for name in documents("end") if name.startswith("brief")]


def test_a_bus_that_finds_its_first_stop_full_has_a_valid_document():
    stops = {"stops": ["stop1", "stop2"], "count": 2}
    places = {"stop": {"count": 2, "seats": 1}, "line": stops}
    run = simulate(fleet("1min", places, bus={"count": 2, "via": "line", "movement": "route"}))
    write_collection(run, "web", "0s")
    assert {"bus1", "bus2"} <= set(documents("web"))


def test_the_schemas_refuse_a_document_that_is_wrong():
    write_collection(simulate(BUSY), "web", "0s")
    root = documents("web")["cart1"]
    assert root.findtext("general/name", None, NAMES).endswith('> & "1" ]]> ../\ufffd\ufffd')
    root.find("properties/state", NAMES).text = "impaired"
    assert not schema(root.tag).validate(root)


def test_a_home_is_a_collection_of_its_building_floors_rooms_objects_and_sensors():
    run, spec = dwellsim.run("apartment", duration="9h"), dwellsim.load("apartment").spec
    size = write_collection(run, "web")
    assert size.files == 2 + len(spec.plan.rooms) + len(spec.plan.objects) + len(spec.sensors)
    found = documents("web")
    assert found["toilet_water"].find("properties/membership", NAMES).text == "toilet"
    assert found["toilet_water"].find("observations/observation", NAMES) is not None


def test_a_followed_folder_never_shows_half_a_file_and_ends_as_the_collection():
    options = {"out": Path("live").absolute(), "speed": 1_200}
    running = threading.Thread(
        target=dwellsim.run, args=[dwellsim.load(write("s.json", BUSY))], kwargs=options
    )
    running.start()
    until(Path("live/run.json").exists)
    updates, parsed = [], 0
    following = threading.Thread(target=follow, args=("live", "web", 10, updates.append))
    following.start()
    while following.is_alive():
        for folder, _, names in os.walk("web"):
            for name in names:
                try:
                    parsed += etree.fromstring(Path(folder, name).read_bytes()) is not None
                except FileNotFoundError:  # it has moved
                    continue
    running.join()
    write_collection(dwellsim.open_run("live"), "end")
    assert tree("web") == tree("end") and len(updates) > 2 and parsed > 100


def test_nothing_is_overwritten_and_no_time_outside_the_run_is_taken():
    run = simulate(BUSY)
    with pytest.raises(dwellsim.RunError, match="never overwritten"):
        write_collection(run, write("web/mine.txt", "x").parent)
    with pytest.raises(dwellsim.InputError, match="outside the run"):
        write_collection(run, "other", "3h")
    assert sorted(path.name for path in Path().iterdir()) == ["runs", "scenario.json", "web"]


def test_a_fleet_has_a_report_and_every_export():
    run = simulate(BUSY)
    page = report(run).read_text()
    assert all(
        words in page
        for words in ("Folders at the start", "Peak memory", "A map of", "Events over time")
    )
    assert all(export(run, format, format).stat().st_size > 1_000 for format in FORMATS)


def test_a_large_collections_size_is_estimated_from_some_of_its_things():
    run = dwellsim.run("bicing", duration="10min")
    exact = size_of(run, 600_000_000).bytes
    assert estimated_bytes(run, 600_000_000, 10) == pytest.approx(exact, rel=0.02)


def test_a_number_from_a_buildings_sensor_has_its_unit_and_a_state_has_none():
    write_collection(dwellsim.run("apartment", duration="9h"), "web")
    results = (r for root in documents("web").values() for r in root.iterfind(".//result", NAMES))
    units = {result.get("property"): result.get("unit") for result in results}
    assert [units[name] for name in ("temperature", "co2", "motion")] == ["°C", "ppm", None]
