"""Every layer in one scenario."""

import pytest

import dwellsim
from dwellsim.alerts.layer import AlertsLayer
from dwellsim.devs import HOUR, MINUTE, Simulator
from dwellsim.people.layer import PeopleLayer
from dwellsim.scenario import World
from tests.homes import all_rows, one, seconds

FALL = {"fall_at": "30min"}
TABLES = ("readings", "positions", "activities", "incidents", "signals", "packets", "things")


def nurse_comes_after(run):
    start = "SELECT min(t(start_time)) FROM {} WHERE {}"
    fell = one(run, start.format("incidents", "kind = 'fall'"))
    return one(run, start.format("activities", "activity = 'attend'")) - fell


def test_it_fills_all_seven_tables_and_the_nurse_comes_to_where_ada_lies():
    run = dwellsim.run("care-home", duration="1h", settings=FALL)
    assert all(run.table(name).num_rows for name in TABLES)
    assert 2 < nurse_comes_after(run) < 60  # no walk in the house is longer
    helped = "SELECT time, agent, source FROM news WHERE message = 'helped up'"
    (floor, x, y), (nurse_floor, nurse_x, nurse_y) = seconds(
        run,
        f"SELECT arg_max(floor, p.time), arg_max(x, p.time), arg_max(y, p.time) FROM ({helped}) h "
        "JOIN positions p ON p.agent IN (h.agent, h.source) AND p.time <= h.time GROUP BY p.agent",
    )
    assert floor == nurse_floor and max(abs(x - nurse_x), abs(y - nurse_y)) <= 0.5


def test_cutting_the_radio_at_the_fall_delays_the_nurse_by_as_long():
    run = dwellsim.run("care-home", duration="1h", settings=FALL | {"radio_cut": "5min"})
    assert 300 < nurse_comes_after(run) < 300 + 10 + 60  # the cut, one more try, and the walk


def test_a_thermometer_that_is_wrong_does_not_move_the_heating():
    wrong = {"sensors.T3.faults": "[{type: bias, size: $bias}]"}
    run = dwellsim.run("care-home", duration="2h", settings=wrong)
    errors = seconds(
        run,
        "SELECT s.value - r.value FROM signals s ASOF JOIN (FROM readings WHERE sensor = 'T1') r "
        "ON s.time >= r.time WHERE model = 'heating.zone'",
    )
    assert errors == pytest.approx([0] * 12, abs=0.5)  # a poll each ten minutes; its tolerance


def test_a_listener_changes_no_row():
    options = {"duration": "45min", "settings": FALL | {"radio_cut": "1min"}}
    heard = []
    listened = dwellsim.run("care-home", on_reading=heard.append, **options)
    assert all_rows(listened) == all_rows(dwellsim.run("care-home", **options))
    assert sum(reading.sensor == "ada_pendant" for reading in heard) == 2


def test_a_copy_made_while_the_alarm_is_lost_goes_on_as_the_original_does():
    scenario = dwellsim.load("care-home", settings=FALL | {"radio_cut": "2min"})
    original = Simulator(World(scenario, 0))
    original.run(31 * MINUTE)
    ends = []
    for simulator in (original.copy(), original):
        simulator.run(HOUR)
        [alarm] = simulator.top.models(AlertsLayer)
        residents = simulator.top.models(PeopleLayer).residents
        ends.append((alarm.summary(), [each.body.tile for each in residents]))
    assert ends[0] == ends[1] and ends[0][0]["reached"] == 1
