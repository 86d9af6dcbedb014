"""Each gauge has a clock of its own, and every sensor starts from the state that it finds."""

from itertools import pairwise

import pytest
from scipy.stats import kstest

import dwellsim
from tests.homes import corridor, one, rows, seconds, simulate, tiles

POWER_CUT = {"type": "dropout", "at": "5min", "lasts": "20min"}


def ward(sensor, radio="802.15.4", duration="6h", **more):
    """Forty sensors in one room, all within 6 m of the hub."""
    places = [[1.25 + n % 8, 1.75 + n // 8] for n in range(40)]
    placed = sensor["type"] != "power"
    return {
        "duration": duration,
        "plan": {"rooms": {"r": {"rect": [0, 0, 10, 8]}}},
        "sensors": {
            f"s{n}": sensor | ({"at": at} if placed else {}) for n, at in enumerate(places)
        },
        "radios": {
            "hub": {"type": radio, "hub": True, "at": [5, 4]},
            "mote": {"type": radio, "sensors": "all"},
        },
        **more,
    }


@pytest.mark.parametrize(
    ("sensor", "radio", "least"),
    [
        ({"type": "temperature", "on_change": False}, "802.15.4", 960),
        ({"type": "temperature", "threshold": 0.01}, "802.15.4", 5_000),
        ({"type": "humidity", "faults": [{"type": "noise", "size": 1}]}, "802.15.4", 1_000),
        ({"type": "temperature", "threshold": 0.01, "faults": [POWER_CUT]}, "802.15.4", 4_000),
        ({"type": "power"}, "802.15.4", 40),
        ({"type": "power", "installed": "1h"}, "wifi", 40),
        ({"type": "counter", "period": "5min"}, "802.15.4", 2_880),
    ],
)
def test_forty_sensors_by_a_hub_do_not_send_at_once(sensor, radio, least):
    query = "SELECT count(*), count(received), count(DISTINCT time) FROM readings"
    sent, received, instants = one(simulate(ward(sensor, radio)), query)
    assert instants == sent >= least
    assert received >= 0.99 * sent


def test_phases_are_uniform_and_clocks_are_within_the_tolerance_of_a_crystal():
    run = simulate(ward({"type": "co2", "on_change": False, "period": "1000s"}))
    clocks = seconds(
        run,
        "SELECT min(t(time)), (max(t(time)) - min(t(time))) / max(seq) "
        "FROM readings GROUP BY sensor",
    )
    phases, periods = zip(*clocks, strict=True)
    assert kstest(phases, "uniform", (0, 1000)).pvalue > 0.01
    assert len(set(periods)) == 40
    assert periods == pytest.approx([1000] * 40, rel=40e-6)  # IEEE 802.15.4 allows 40 ppm


def test_a_gauge_that_reports_changes_gives_its_first_value_within_a_second():
    run = simulate(ward({"type": "temperature", "noise": 0}, duration="1s"))
    assert seconds(run, "SELECT count(DISTINCT sensor) FROM readings WHERE value = 21") == [40]


def test_a_phase_gives_an_exact_clock_and_linacs_sensors_have_one():
    sensors = {
        "meter": {"type": "power", "period": "10s", "phase": "3s", "on_change": False},
        "floor": {"type": "floor_global", "period": "10s"},
    }
    run = dwellsim.run(corridor("wait(25);", sensors))
    assert rows(run, "readings", "time", sensor="meter") == [3, 13, 23]
    assert rows(run, "readings", "time", sensor="floor") == [0, 10, 20]


def test_a_change_of_the_air_is_reported_within_one_step():
    scenario = ward({"type": "illuminance", "period": "1d"}, duration="5min")
    scenario["people"] = {"ada": {"script": "wait(100); light_on();"}}
    times = seconds(
        simulate(scenario), "SELECT min(t(time)) FROM readings WHERE value = 250 GROUP BY sensor"
    )
    assert len(set(times)) == 40
    assert all(120 <= time < 150.01 for time in times)  # the air shows it at its step at 120 s
    assert max(b - a for a, b in pairwise(sorted(times))) < 10


TV = {"type": "television", "tiles": tiles(0)}


@pytest.mark.parametrize(
    ("sensor", "expected"),
    [
        (TV | {"installed": "20s"}, [20]),
        (TV | {"faults": [{"type": "dropout", "at": "2s", "lasts": "18s"}]}, [20]),
        (TV | {"faults": [{"type": "dropout", "at": "9s", "lasts": "11s"}]}, [5]),
        (TV | {"installed": "2s"}, [5]),
    ],
)
def test_an_active_sensor_reports_the_state_that_it_finds(sensor, expected):
    run = dwellsim.run(corridor("wait(5); interact(s, ON); wait(30);", {"s": sensor}))
    assert rows(run, "readings", "time", text="ON") == expected
    assert run.readings.num_rows == 3


def test_a_sensor_that_was_stuck_reports_what_it_missed():
    sensor = TV | {"faults": [{"type": "stuck", "at": "2s", "lasts": "18s"}]}
    run = dwellsim.run(corridor("wait(5); interact(s, ON); wait(30);", {"s": sensor}))
    assert rows(run, "readings", "time", "text", property="power")[-1] == (20, "ON")


@pytest.mark.parametrize(
    "sensor",
    [
        {"type": "presence", "tiles": tiles(0), "period": "1h"},
        {"type": "floor_global", "period": "1h"},
        {"type": "pressure", "tiles": tiles(0)},
    ],
)
def test_a_sensor_that_is_installed_later_finds_who_is_there(sensor):
    run = dwellsim.run(corridor("wait(60);", {"s": sensor | {"installed": "20s"}}))
    [time] = rows(run, "readings", "time")
    assert 20 <= time < 21


def polling_nodes(count, zone=None, **adc):
    """Nodes by one hub, each with a radio of its own, that publish a sample every minute."""
    models = {"adc": {"type": "adc", "value": 20, "period": "1min", "publish": "out"} | adc}
    if zone:
        del models["adc"]["publish"]
        models["wrapper"] = {"type": "wrapper", "input": "adc", "quantity": "t", "tolerance": 1}
        models["base"] = {"type": "base", "input": "wrapper"}
    node = {"models": models} | ({"zone": zone} if zone else {})
    scenario = ward({"type": "power"}, duration="10min") | {"sensors": {}}
    scenario["nodes"] = {f"n{n}": node for n in range(count)}
    del scenario["radios"]["mote"]
    for n in range(count):
        at = [1.25 + n % 8, 1.75 + n // 8]
        scenario["radios"][f"r{n}"] = {"type": "802.15.4", "node": f"n{n}", "at": at}
    return scenario


def test_forty_nodes_on_radios_do_not_send_at_once():
    run = simulate(polling_nodes(40))
    sent, received = one(run, "SELECT count(*), count(received) FROM packets")
    assert sent == 400 and received >= 0.99 * sent


def test_nodes_on_radios_poll_together_if_they_agree_or_are_given_a_phase():
    query = "SELECT count(*), count(DISTINCT time) FROM signals WHERE port = 'sample'"
    assert one(simulate(polling_nodes(3, zone="ward")), query) == (30, 10)
    assert one(simulate(polling_nodes(3, phase="0s")), query) == (30, 10)
    assert one(simulate(polling_nodes(3)), query) == (30, 30)
