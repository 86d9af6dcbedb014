"""A curve has a gap wherever its measure is not known."""

from pathlib import Path

import pytest

import dwellsim
from dwellsim.runs.logs.importing import import_logs
from dwellsim.server.views.curves import curve, measures


def logged(sensor, *states):
    """A log of Home Assistant with a state each minute, after a minute of another sensor."""
    rows = [("light.lamp", "on"), *((sensor, state) for state in states)]
    lines = (f"{name},{state},2024-03-01T08:{n:02d}:00Z\n" for n, (name, state) in enumerate(rows))
    Path("history.csv").write_text("entity_id,state,last_changed\n" + "".join(lines))
    return import_logs(["history.csv"], "log")


def values(run, start, until, bins):
    (measure,) = [each for label, each in measures(run).items() if label.startswith(start)]
    return curve(run, measure, 0, until, bins)["values"]


@pytest.mark.parametrize(
    ("sensor", "states", "expected"),
    [
        ("sensor.temperature", ["20", "unavailable", "22"], [None, 20, None, 22]),
        ("sensor.temperature", ["20", "unknown", "20"], [None, 20, None, 20]),
        ("binary_sensor.motion", ["on", "unavailable", "off"], [None, 100, None, 0]),
        ("binary_sensor.motion", ["off", "unknown", "on"], [None, 0, None, 100]),
        ("person.ada", ["home", "work", "unknown"], [None, 100, 0, None]),
    ],
)
def test_a_sensor_has_a_gap_before_its_first_value_and_while_it_has_none(sensor, states, expected):
    assert values(logged(sensor, *states), sensor, 240, 4) == expected


def test_a_span_that_is_partly_unknown_has_the_mean_of_the_rest():
    run = logged("sensor.temperature", "20", "unavailable", "22", "24")
    # The run ends after five minutes, in the middle of the third span.
    assert values(run, "sensor.temperature", 480, 4) == [20, 22, 24, None]
    assert values(run, "Readings", 480, 4) == [1, 1, 1, None]


def test_a_simulated_sensor_is_at_rest_from_when_it_is_installed():
    Path("late.yaml").write_text("""
        plan: {rooms: {hall: {rect: [0, 0, 3, 3]}}, objects: {tv: {at: [0.25, 0.25]}}}
        sensors: {plug: {type: switch, object: tv, installed: 1min}}
        people: {ada: {at: hall, script: "lie_still(2min); switch_on(tv); lie_still(5min);"}}""")
    found = values(dwellsim.run("late.yaml"), "plug", 240, 4)
    assert (found[0], found[1], found[3]) == (None, 0, 100)


def test_a_simulated_sensor_has_a_gap_while_it_has_dropped_out():
    Path("out.yaml").write_text("""
        plan: {rooms: {hall: {rect: [0, 0, 3, 3]}}}
        sensors:
          mat: {type: pressure, rect: [0, 0, 3, 3], faults: [{type: dropout, at: 1min, lasts: 2min}]}
        people: {ada: {at: hall, script: "lie_still(4min);"}}""")  # noqa: E501
    assert values(dwellsim.run("out.yaml"), "mat", 240, 4) == [100, None, None, 100]


def test_a_smoke_sensor_is_charted_by_how_long_it_alarms():
    run = dwellsim.run("office-fire")
    found = values(run, "kitchen_smoke: ALARM", run.summary["simulated_s"], 100)
    assert (found[0], found[-1]) == (0, 100)
