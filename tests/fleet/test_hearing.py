"""Nodes, alerts, expectations and end conditions hear a fleet's sensors."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fleets import fleet
from tests.homes import all_rows, one, problems, seconds, simulate, write

BIKE = {
    "count": 3,
    "disconnect": 0.9,
    "sensors": {"level": {"max": 100}, "gps": {"property": "location"}},
}
HIGH = {"bike2.level": {"above": 90}}


def first_high(run):
    high = "sensor = 'bike2.level' AND value > 90"
    return one(run, f"SELECT min(t(received)) FROM readings WHERE {high}")


@settings(max_examples=5)
@given(seed=st.integers(0, 1000))
def test_an_alert_is_raised_as_the_reading_is_received_and_changes_no_row_of_the_fleet(seed):
    orders = {
        "mqtt": {"send": [{"at": "61s", "topic": "{base}/things/bike2/set", "payload": "depart"}]}
    }
    plain = fleet("3h", bike=BIKE) | orders
    run = simulate(plain | {"alerts": {"high": {"when": HIGH}}}, seed=seed)
    raised = one(run, "SELECT t(start_time) FROM incidents WHERE kind = 'alert'")
    assert round(raised - first_high(run), 6) == 1e-6
    with_alert, without = all_rows(run), all_rows(simulate(plain, seed=seed))
    assert all(with_alert[table] == without[table] for table in ("readings", "things"))


def test_a_run_ends_when_a_reading_of_the_fleet_is_received():
    run = simulate(fleet("1d", bike=BIKE) | {"until": {"reading": HIGH}})
    assert run.summary["simulated_s"] == first_high(simulate(fleet("1d", bike=BIKE)))


def test_a_node_gets_one_property_of_each_reading_once():
    rule = {"type": "pid", "input": "bike1.gps.latitude", "setpoint": 0, "kp": 1}
    still = BIKE | {"movement": "still", "sensors": {"gps": {"property": "location", "failure": 0}}}
    run = simulate(fleet("150min", bike=still) | {"nodes": {"n": {"models": {"pid": rule}}}})
    times = seconds(run, "SELECT round(t(time)) FROM signals WHERE port = 'control' ORDER BY time")
    assert times == list(range(1, 150 * 60, 60))


def test_a_wrong_name_of_a_fleets_sensor_gets_a_suggestion():
    scenario = fleet(bike=BIKE) | {"alerts": {"high": {"when": {"bike4.level": {"above": 90}}}}}
    [line] = problems(write("bad.json", scenario))
    assert 'Did you mean "bike1.level"?' in line
