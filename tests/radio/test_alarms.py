"""From a wearable, over the radio, to the one who is called."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dwellsim.sensors.sensor_set import SensorSet
from tests.homes import all_rows, one, problems, seconds, simulate, write
from tests.radio.test_networks import CALM, hub

WARD = {"tile": 1, "rooms": {"ward": {"rect": [0, 0, 12, 1]}}, "doors": {"out": {"at": [0, 0.5]}}}
FALL = "lie_still({}); incident(fall) {{ lie_still(30); }} lie_still(1h);"


def ward(outage="0s", resend="5s", nurses=("lie_still(1h);",), **alert):
    people = {"ada": {"script": FALL.format(10)}, "ben": {"script": FALL.format(11)}}
    people |= {f"nurse{n}": {"script": script} for n, script in enumerate(nurses)}
    phones = {f"phone{n}": {"type": "wifi", "carrier": f"nurse{n}"} for n in range(len(nurses))}
    worn = {f"{name}_pendant": {"type": "wearable", "wearer": name} for name in ("ada", "ben")}
    radios = {
        "hub": hub("802.15.4", channel=26, outages=[{"at": "10s", "lasts": outage}]),
        "pendant": {"type": "802.15.4", "sensors": "all", "resend": resend},
        "ap": hub("wifi"),
    }
    alert = {"when": dict.fromkeys(worn, "ALARM"), "to": list(phones), "again": True} | alert
    parts = {"sensors": worn, "radios": radios | phones, "alerts": {"help": alert}}
    return {"duration": "2min", "propagation": CALM, "plan": WARD, "people": people, **parts}


def told(run):
    return seconds(run, "SELECT agent, round(t(time), 1) FROM news ORDER BY time, agent")


def test_a_wearable_follows_its_wearer_after_its_delay_and_names_them():
    run = simulate(ward())
    own = "SELECT t(time), text, cause FROM readings WHERE sensor = 'ada_pendant' ORDER BY seq"
    assert seconds(run, own) == [(12, "ALARM", "ada"), (42, "CLEAR", "ada")]


def test_a_second_alarm_is_not_lost_while_the_first_is_still_being_sent():
    run = simulate(ward(nurses=["lie_still(1h);", "leave(); lie_still(1h);"]))
    assert told(run) == [("nurse0", 12), ("nurse0", 13)]
    raised = "SELECT detail FROM incidents WHERE kind = 'alert' ORDER BY start_time"
    assert seconds(run, raised) == ["ada_pendant", "ben_pendant"]


def test_in_turn_an_alert_passes_over_who_is_out_and_stops_at_the_first_who_is_in():
    nurses = ["leave(); lie_still(1h);", "lie_still(1h);", "lie_still(1h);"]
    assert told(simulate(ward(nurses=nurses, in_turn=True))) == [("nurse1", 14), ("nurse1", 15)]


def test_an_alarm_in_an_outage_arrives_with_the_first_try_after_it_or_without_resend_never():
    # The hub is back at 30 s. Ada's tries come at 12, 17, … and Ben's at 13, 18, …
    run = simulate(ward(outage="20s"))
    assert [time for _, time in told(run)] == pytest.approx([32, 33], abs=0.15)
    first = "SELECT t(time), t(received) FROM readings WHERE sensor = 'ada_pendant' AND seq = 0"
    assert one(run, first) == pytest.approx((12, 32), abs=0.15)
    assert told(simulate(ward(outage="20s", resend=None))) == []


def test_after_an_outage_a_sensors_readings_arrive_in_their_order_and_only_the_oldest_is_tried():
    run = simulate(ward(outage="60s", resend="7s"))
    own = "SELECT seq FROM readings WHERE sensor = 'ada_pendant' ORDER BY received"
    assert seconds(run, own) == [0, 1]
    # ALARM at 12, 19, … 75 s, and then CLEAR.
    assert one(run, "SELECT count(*) FROM packets WHERE payload = 'ada_pendant'") == 10 + 1


def test_a_reading_is_given_up_after_an_hour():
    run = simulate(ward(outage="61min", resend="10min"), duration="3h")
    assert one(run, "SELECT count(*), count(received) FROM readings") == (4, 0)


def test_nobody_is_sent_their_own_alarm():
    scenario = ward(to=["own", "phone0"], in_turn=True)
    scenario["radios"]["own"] = {"type": "wifi", "carrier": "ada"}
    assert told(simulate(scenario)) == [("nurse0", 12), ("ada", 13)]


def test_a_wearer_who_does_not_exist_gets_one_message():
    scenario = ward()
    scenario["sensors"]["ada_pendant"]["wearer"] = "adda"
    [line] = problems(write("bad.json", scenario))
    assert 'no person named "adda". Did you mean "ada"?' in line


@settings(max_examples=3)
@given(seed=st.integers(0, 1000))
def test_skipping_the_catch_ups_of_silent_sensors_changes_no_row(seed):
    scenario = ward(outage="20s", nurses=["repeat { roam(); light_on(); wait(3); light_off(); }"])
    flaky = [
        {"type": "false_trigger", "every": "10s"},
        {"type": "dropout", "every": "20s", "lasts": "3s"},
    ]
    scenario["sensors"] |= {
        "pir": {"type": "motion", "at": [3, 0.5], "range": 2, "faults": flaky},
        "mat": {"type": "pressure", "rect": [5, 0, 2, 1]},
        "presence": {"type": "presence", "rect": [7, 0, 4, 1], "period": "700ms"},
        "lamp": {"type": "light", "room": "ward"},
        "count": {"type": "counter", "room": "ward", "period": "7s"},
        "air": {"type": "co2", "room": "ward", "threshold": 0},
    }
    scenario["radios"]["pendant"]["resend"] = None
    scenario["alerts"]["beat"] = {"at": "0s", "to": "lost", "repeat": "570ms"}
    scenario["radios"]["lost"] = {"type": "wifi", "carrier": "ada", "outages": [{"at": "0s"}]}
    scenario["duration"] = "35s"
    run = simulate(scenario, seed=seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SensorSet, "silent_until", lambda *_: 0)
        assert all_rows(simulate(scenario, seed=seed)) == all_rows(run)
    assert one(run, "SELECT count(DISTINCT sensor) FROM readings") == 8


@pytest.mark.parametrize("away_s", [20, 47.3, 90])
def test_a_phone_that_comes_back_joins_within_the_ten_beacons_between_its_checks(away_s):
    run = simulate(ward(nurses=[f"leave(); wait({away_s}); goto(ward); lie_still(1h);"]))
    [back] = seconds(run, "SELECT min(t(time)) FROM positions WHERE NOT away AND t(time) > 19")
    joins = "SELECT t(time) FROM links WHERE event = 'connected' AND radio = 'phone0'"
    assert back < max(seconds(run, joins)) < back + 1.5
