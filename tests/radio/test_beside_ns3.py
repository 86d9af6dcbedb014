"""A few of the cases in benchmarks/radio.py, against the real ns-3."""

import shlex
import sys

import pytest

import dwellsim
from benchmarks.meshes import grid, line
from benchmarks.radio_cases import by_distance, low_rate_load, saturated, wifi_load
from dwellsim.simulators.outside.ns3 import INSTALL, bridge
from tests.homes import all_rows, seconds, simulate, write
from tests.radio.test_meshes import diamond, pager


@pytest.mark.parametrize(
    "case",
    [
        by_distance("wifi", 95, 6),
        by_distance("wifi_5ghz", 57, 6),
        by_distance("802.15.4", 120),
        wifi_load(5, 30)._replace(seconds=4),
        low_rate_load(20, 240),
    ],
)
def test_delivery_is_within_a_twentieth_of_ns3s(ns3, case):
    ours, theirs = case.measure(False)[0], case.measure(True)[0]
    assert 0.1 < theirs < 0.95
    assert ours == pytest.approx(theirs, abs=0.05)


@pytest.mark.parametrize(
    ("case", "hops"), [(line("thread", 5, 11, 100, 500), 5), (grid("zigbee", 3, 3, 0.5, 5, 300), 4)]
)
def test_a_mesh_delivers_within_a_twentieth_of_ns3_with_the_same_routes(ns3, case, hops):
    ours, theirs = case.measure(False), case.measure(True)
    assert ours[0] == theirs[0] == hops
    assert 0.5 < theirs[1] < 0.9
    assert ours[1] == pytest.approx(theirs[1], abs=0.05)


def test_a_mesh_heals_in_ns3_too_and_one_with_a_carried_radio_is_refused(ns3):
    run = simulate(diamond("zigbee", "2s", outages=[{"at": "60s"}]), cosim=ns3)
    lost = seconds(run, "SELECT t(time) FROM packets WHERE received IS NULL AND t(time) < 599")
    assert (min(lost), max(lost)) == pytest.approx((61, 104), abs=3)
    with pytest.raises(dwellsim.InputError, match="fixed and awake, and pager is not"):
        simulate(pager("thread"), cosim=ns3)


def test_saturation_throughput_is_within_a_tenth_of_ns3s(ns3):
    case = saturated(15)._replace(seconds=4)
    assert case.measure(False)[1] == pytest.approx(case.measure(True)[1], rel=0.1)


def test_ns3_sees_the_same_walls_doors_floors_shadows_and_movement(ns3):
    rooms = {"a": {"rect": [0, 0, 6, 6]}, "b": {"rect": [6, 0, 6, 6], "material": "brick"}}
    plan = {
        "rooms": rooms | {"up": {"rect": [0, 0, 6, 6], "floor": 1}},
        "doors": {"d": {"at": [6, 3], "width": 5, "material": "concrete"}},
    }
    own = {"type": "802.15.4", "send": {"every": "1s"}}
    radios = {"h": {"type": "802.15.4", "hub": True, "at": [1, 1]}, "above": own | {"at": "up"}}
    scenario = {
        "duration": "60s",
        "plan": plan,
        "propagation": {"fading": False},
        "people": {"ada": {"script": "repeat(9) { goto(b); wait(5); goto(a); wait(5); }"}},
        "radios": radios | {"tag": own | {"carrier": "ada"}},
    }
    query = "SELECT rssi FROM packets WHERE t(time) < 59 ORDER BY source, time"
    ours, theirs = (seconds(simulate(scenario, cosim=cosim), query) for cosim in ({}, ns3))
    assert len(set(ours)) > 8
    assert sum(abs(a - b) > 0.11 for a, b in zip(ours, theirs, strict=True)) <= 2  # at an edge


def test_the_alarm_gets_through_ns3_too_and_a_spare_changes_nothing(ns3):
    write(
        "mortal.py",
        """import itertools, subprocess, sys
child = subprocess.Popen(sys.argv[1], stdin=subprocess.PIPE)
for line in itertools.islice(sys.stdin.buffer, 6):
    child.stdin.write(line)
    child.stdin.flush()
child.kill()
""",
    )
    options = {"settings": {"crowds.staff.count": 12}, "duration": "70s"}
    whole = dwellsim.run("office-fire", cosim=ns3, **options)
    assert whole.summary["alerts"]["fire_alarm"]["reached"] == 9
    mortal = shlex.join([sys.executable, "mortal.py", str(bridge())])
    broken = dwellsim.run("office-fire", cosim={"radio": [mortal, "ns3"]}, **options)
    assert len(broken.summary["lost"]["radio"]) == 1
    assert all_rows(broken) == all_rows(whole)


@pytest.mark.parametrize("compiler", ["no-such-compiler", "false"])
def test_a_missing_ns3_gives_the_command_that_installs_it(monkeypatch, tmp_path, compiler):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("CXX", compiler)
    with pytest.raises(dwellsim.RunError, match="apt-get install") as caught:
        dwellsim.run("hotspot", cosim={"radio": "ns3"})
    assert INSTALL in str(caught.value)
