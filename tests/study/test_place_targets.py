"""`place` with a target or with routers, beside answers that are worked out in other ways."""

import math
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp
from typer.testing import CliRunner

import dwellsim
from dwellsim.cli.commands import app
from dwellsim.core.blocks import PictureBlock
from dwellsim.study.place.backbone import joined
from dwellsim.study.place.needs import Needs, PointGroups
from dwellsim.study.place.network_check import NetworkCheckResult
from dwellsim.study.place.network_search import Network, NetworkSearch
from dwellsim.study.place.network_task import NetworkTask
from tests.homes import write

QUICK = {"seeds": 1, "out": "out"}


@pytest.fixture(autouse=True)
def undrawn(monkeypatch, request):
    """Drawing takes longer than all else."""
    if "command" not in request.node.name:
        blank = PictureBlock(title="", png="")
        monkeypatch.setattr(PictureBlock, "drawn", lambda title, about, draw: blank)


def row_of_rooms(count=9, material="metal", **more):
    """Rooms of 3 x 2 m. A metal wall takes 30 dB, so a radio reaches the next room and no further.

    Wi-Fi may lose 83 dB and a mesh 85, of which the first 6 m take 56.
    """
    rooms = {f"r{n}": {"rect": [3 * n, 0, 3, 2], "material": material} for n in range(count)}
    data = {"duration": "1min", "plan": {"tile": 1, "rooms": rooms}}
    data["propagation"] = {"shadowing": 0, "obstructed_shadowing": 0, "exponent": 1}
    return write("row.json", data | more)


def new_radios(placement):
    found = placement.findings.tables[0]
    return {row[0]: row[found.columns.index("room")] for row in found.rows}


def coverage(folder, **settings):
    run = dwellsim.run(folder, settings=settings, duration="6min")
    return run.sql("SELECT covered FROM coverage")[0].to_pylist()


def test_each_third_room_of_a_bare_plan_gets_an_access_point():
    placement = dwellsim.place(row_of_rooms(), target="rooms", **QUICK)
    assert list(new_radios(placement).values()) == ["r1", "r4", "r7"]
    assert placement.findings.verdict.answer.startswith("With 3 new access points, every room")
    assert coverage("out") == [1] * 9


@pytest.mark.parametrize("kind", ["thread", "zigbee"])
def test_a_mesh_needs_a_radio_in_each_room_but_the_outer_ones(kind):
    placement = dwellsim.place(row_of_rooms(7), target="rooms", radio=kind, **QUICK)
    hub, *routers = new_radios(placement).values()
    assert (hub, sorted(routers)) == ("r3", ["r1", "r2", "r4", "r5"])
    assert coverage("out") == [1] * 7 and not placement.findings.failures


@pytest.mark.parametrize(("kind", "count"), [("wifi", 5), ("thread", 6)])
def test_a_redundant_network_covers_all_rooms_whichever_radio_is_off(kind, count):
    """Four access points would do, but only with two in one room, less than 3 m apart."""
    placement = dwellsim.place(row_of_rooms(6), target="rooms", radio=kind, redundant=True, **QUICK)
    assert len(new_radios(placement)) == count
    for name in new_radios(placement):
        assert coverage("out", **{f"radios.{name}.outages": [{"at": "1s"}]}) == [1] * 6


@pytest.mark.parametrize("hubs", [0, 1])
def test_a_redundant_zigbee_network_has_one_coordinator_and_spare_routers(hubs):
    asked = {"target": "rooms", "radio": "zigbee", "redundant": True, "access_points": hubs}
    placement = dwellsim.place(row_of_rooms(5), **asked, **QUICK)
    coordinator, *routers = new_radios(placement)
    assert (coordinator, len(routers)) == ("coordinator_1", 4) and not placement.findings.failures
    assert "coordinator remains a single point of failure" in placement.findings.verdict.answer
    for name in routers:
        assert coverage("out", **{f"radios.{name}.outages": [{"at": "1s"}]}) == [1] * 5


@pytest.mark.parametrize(("side", "apart"), [(6, True), (2, False)])
def test_redundant_radios_are_three_metres_apart_where_there_is_room(side, apart):
    plan = write("hall.json", {"plan": {"rooms": {"hall": {"rect": [0, 0, side, side]}}}})
    findings = dwellsim.place(plan, target="rooms", redundant=True, **QUICK).findings
    one, other = (radio.at for radio in dwellsim.load("out").spec.radios.values())
    assert (math.dist(one, other) >= 3) == apart and not findings.failures
    assert any("less than 3 m apart" in note for note in findings.notes) != apart


@pytest.mark.parametrize(("given", "channel"), [({}, 15), ({"channel": 12}, 12)])
def test_a_mesh_keeps_its_channel_only_if_the_scenario_names_it(given, channel):
    radios = {
        "ap": {"type": "wifi", "hub": True, "at": "r0", "channel": 1},
        "old": {"type": "zigbee", "hub": True, "at": "r0"} | given,
    }
    plan = row_of_rooms(1, radios=radios)
    placement = dwellsim.place(plan, target="rooms", radio="zigbee", **QUICK)
    assert int(placement.findings.tables[0].rows[0][-1]) == channel


def test_a_device_that_loses_one_packet_in_ten_is_not_connected():
    delivered = np.array([[1, 0.95, 0.9]])
    result = NetworkCheckResult(0, [None], [], np.empty((1, 0)), [*"abc"], delivered, [], False)
    assert result.cut_off().tolist() == [[False, False, True]]


def test_stations_with_no_hub_get_routers_and_a_powered_one_counts_as_a_router():
    send = {"type": "thread", "send": {"every": "5s"}}
    radios = {name: send | {"at": name, "battery": 100} for name in ("r0", "r6")}
    radios["plug"] = send | {"at": "r3"}
    placement = dwellsim.place(row_of_rooms(radios=radios), target="devices", **QUICK)
    assert sorted(new_radios(placement).values()) == ["r1", "r2", "r4", "r5"]
    query = "SELECT min(delivered) FROM devices WHERE device IN ('r0', 'r6', 'plug')"
    assert dwellsim.run("out").sql(query)[0][0].as_py() >= 10


def test_thread_routers_that_stand_by_give_coverage_too():
    plug = {"type": "thread", "send": {"every": "1min"}}
    plugs = {f"p{n}": plug | {"at": "r0" if n < 18 else "r1"} for n in range(19)}
    placement = dwellsim.place(row_of_rooms(3, radios=plugs), target="rooms", **QUICK)
    assert len(new_radios(placement)) == 1 and coverage("out") == [1] * 3
    serving = dwellsim.run("out").sql("SELECT count(*) FROM devices WHERE gives_coverage")
    assert serving[0][0].as_py() == 20


def test_a_building_too_large_for_threads_routers_gets_border_routers(monkeypatch):
    monkeypatch.setattr("dwellsim.study.place.network_search._MOST_PATIENCE", 50)
    placement = dwellsim.place(row_of_rooms(36), target="rooms", radio="thread", **QUICK)
    assert {row[1] for row in placement.findings.tables[0].rows} == {"border router"}
    assert coverage("out") == [1] * 36


def test_there_are_enough_parents_for_many_devices_in_one_room():
    radios = {f"s{n}": {"type": "zigbee", "at": "r0", "battery": 100} for n in range(45)}
    placement = dwellsim.place(row_of_rooms(1, radios=radios), target="devices", **QUICK)
    assert len(new_radios(placement)) == 3 and not placement.findings.failures  # 20 children each


def test_a_budget_of_routers_is_spent_and_the_rooms_left_out_are_named():
    placement = dwellsim.place(row_of_rooms(), routers=2, **QUICK)
    assert len(new_radios(placement)) == 3 and not placement.findings.failures
    assert coverage("out").count(1) == 5
    assert len(placement.findings.tables[-1].rows) == 4


def test_the_command_fails_and_names_the_rooms_that_no_router_can_reach():
    rooms = {"house": {"rect": [0, 0, 4, 4]}, "barn": {"rect": [0, 0, 2, 2], "floor": 9}}
    write("farm.json", {"plan": {"tile": 1, "rooms": rooms}})
    words = "place farm.json --target rooms --radio zigbee --seeds 1 --out"
    done = CliRunner().invoke(app, f"{words} one --access-points 1")
    assert done.exit_code == 1 and "The target was not met. Not covered: barn." in done.stderr
    assert Path("one/access-points.png").stat().st_size > 5_000
    done = CliRunner().invoke(app, f"{words} free")
    assert done.exit_code == 0 and "With 2 new coordinators, every room" in done.stdout
    assert CliRunner().invoke(app, "run free").exit_code == 0


def test_the_check_does_not_take_the_searchs_word(monkeypatch):
    monkeypatch.setattr(NetworkTask, "best", lambda *_: Network((0,)))
    placement = dwellsim.place(row_of_rooms(4), target="rooms", **QUICK)
    assert placement.findings.failures == ["The target was not met. Not covered: r2, r3."]


@pytest.mark.parametrize("kind", ["wifi", "ble", "lorawan", "thread"])
def test_the_check_finds_that_one_hub_is_not_redundant(monkeypatch, kind):
    monkeypatch.setattr(NetworkTask, "best", lambda *_: Network((0,)))
    plan = row_of_rooms(1, radios={"tag": {"type": kind, "at": "r0", "battery": 100}})
    placement = dwellsim.place(plan, target="both", redundant=True, **QUICK)
    assert [row[1:] for row in placement.findings.tables[1].rows] == [
        ["1 of 1", "100.0 %", "1 of 1", "100.0 %"],
        ["0 of 1", "0.0 %", "0 of 1", "0.0 %"],
    ]
    assert "Not connected if a certain radio fails: tag" in placement.findings.failures[0]


@pytest.mark.parametrize("asked", [{"target": "rooms"}, {"access_points": 2, "duration": "5s"}])
def test_new_hubs_keep_the_outages_and_settings_of_those_that_they_replace(asked):
    hub = {"type": "wifi", "hub": True, "power": 15}
    radios = {
        "west": hub | {"at": "r0", "outages": [{"at": "2s", "lasts": "1s"}], "queue": 7},
        "east": hub | {"at": "r5", "outages": [{"at": "3s"}], "battery": 50},
        "spare": hub | {"at": "r5", "outages": [{"at": "1s", "lasts": "1s"}]},
    }
    placement = dwellsim.place(row_of_rooms(6, radios=radios), **asked, **QUICK)
    assert new_radios(placement) == {"west": "r1", "east": "r4"}
    west, east = dwellsim.load("out").spec.radios.values()
    assert (west.queue, west.battery, west.power, len(west.outages)) == (7, None, 15, 1)
    assert (east.battery.capacity, [each.at for each in east.outages]) == (50, [3e6, 1e6])


def test_a_kept_hub_counts_and_the_scenarios_threshold_holds():
    radios = {"old": {"type": "wifi", "hub": True, "at": "r1"}}
    placement = dwellsim.place(row_of_rooms(6, radios=radios), target="rooms", keep=True, **QUICK)
    assert list(new_radios(placement).values()) == ["r4"]
    strict = {"propagation.coverage": {"wifi": -50}}
    placement = dwellsim.place(row_of_rooms(4), target="rooms", settings=strict, out="strict")
    assert len(new_radios(placement)) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "room"}, 'Did you mean "rooms"'),
        ({"target": "devices"}, "no fixed wifi device"),
        ({"target": "rooms", "routers": 2}, "not both"),
        ({"target": "rooms", "access_points": 2}, "either their number or a target"),
        ({"routers": 2, "access_points": 1, "redundant": True}, "needs two hubs"),
        ({"routers": 2, "radio": "ble"}, "ble has hubs only"),
        ({"access_points": 2, "redundant": True}, "part of a target"),
        ({"target": "rooms", "settings": {"plan.tile": "wide"}}, "tile"),
    ],
)
def test_what_cannot_be_asked_for_is_refused(options, message):
    with pytest.raises(dwellsim.InputError, match=message):
        dwellsim.place(row_of_rooms(2), **options, **QUICK)
    assert not Path("out").exists()


@pytest.mark.parametrize("paths", [1, 2])
def test_routers_are_joined_to_the_hubs_as_networkx_says(paths):
    for seed in range(40):
        graph = nx.gnp_random_graph(12, 0.22, seed=seed)
        found = joined(nx.to_numpy_array(graph, dtype=bool), np.arange(12) < 2, paths)
        graph.add_edges_from([("wire", 0), ("wire", 1)])
        expected = [nx.node_connectivity(graph, "wire", n) >= paths for n in range(2, 12)]
        assert found.tolist() == [True, True, *expected]


@pytest.mark.parametrize(("depth", "seed"), [(1, 0), (1, 1), (1, 2), (2, 3), (2, 4)])
def test_the_search_needs_no_more_hubs_than_an_integer_program(depth, seed):
    rng = np.random.default_rng(seed)
    places, points = rng.random((80, 1, 2)), rng.random((150, 2))
    covers = np.linalg.norm(places - points, axis=2) < 0.27
    groups = PointGroups(np.full(30, 5))
    needs = Needs(groups, groups.packed(covers), np.zeros((depth, 30), np.int64))
    found = NetworkSearch(needs, None, Network(), needs.serves, np.zeros(80), 0).fewest().hubs
    rule = LinearConstraint(covers.T, depth)
    exact = milp(np.ones(80), constraints=rule, integrality=1, bounds=Bounds(0, 1))
    assert covers[list(found)].sum(axis=0).min() >= depth and len(found) == round(exact.fun)
