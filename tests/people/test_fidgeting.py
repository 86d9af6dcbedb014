"""Fidgeting, conditions on the clock, and speeds and holds that vary."""

from pathlib import Path

import numpy as np
import pytest

import dwellsim


def run(script, person="", sensor="", duration="1h"):
    Path("home.yaml").write_text(f"""
start: 2025-03-29 00:00
timezone: Europe/Copenhagen
plan: {{path_noise: 0, rooms: {{hall: {{rect: [0, 0, 6, 1]}}}}}}
sensors: {{pir: {{type: motion, room: hall, sensitivity: 1, hold: 1s,
  jitter: 0, fine_range: 9, {sensor}}}}}
people: {{ada: {{tile: [0, 0], script: "{script}", {person}}}}}
""")
    return dwellsim.run("home.yaml", duration=duration)


def seconds(run, query):
    return run.sql(query).column(0).to_numpy()


def edges(run):
    times = seconds(run, "SELECT epoch(time) FROM readings ORDER BY time")
    return times - run.start.timestamp()


def test_a_fidget_begins_and_ends_with_a_movement_and_keeps_its_rhythm():
    assert edges(run("fidget(30, 10, 2);")) == pytest.approx(
        [0, 3, 12, 15, 24, 27, 28, 31], abs=0.01
    )


def test_a_fidget_with_no_pause_is_one_long_movement():
    assert edges(run("fidget(5min, 0, 0);")) == pytest.approx([0, 301], abs=0.01)


def test_between_goes_by_the_local_clock_across_midnight_and_into_summer_time():
    script = (
        "repeat { if(between(23:00, 04:00)) { activity(night) { wait(1h); } } else { wait(1h); } }"
    )
    night = run(script, duration="36h")
    hours = seconds(night, "SELECT hour(start_time) FROM activities ORDER BY start_time")
    assert hours.tolist() == [0, 1, 2, 3, 23, 0, 1, 3]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("if(between(07:00)) { wait(1); }", r"write between\(FROM, UNTIL\)"),
        ("if(between(07:00, 25:00)) { wait(1); }", "not a time of day"),
        ("fidget(1h);", r"write fidget\(DURATION, PAUSE, MOVEMENT\)"),
    ],
)
def test_a_slip_is_named(script, message):
    with pytest.raises(dwellsim.InputError, match=message):
        run(script)


# A normal draw that is cut off at two deviations keeps 0.96 of its deviation.
def test_speed_varies_from_walk_to_walk_by_its_spread():
    script = "repeat { activity(there) { goto(10, 0); } goto(0, 0); }"
    walks = run(script, person="speed: 1, speed_spread: 0.4")
    speeds = np.log(5 / seconds(walks, "SELECT epoch(end_time - start_time) FROM activities")[:-1])
    assert (speeds.mean(), speeds.std()) == pytest.approx((0, 0.96 * 0.4), abs=0.06)


def test_a_hold_varies_from_time_to_time_by_its_spread():
    times = edges(run("fidget(50min, 10, 0.5);", sensor="hold_spread: 0.4"))
    holds = np.log(times[1::2] - times[::2] - 0.5)
    assert (holds.mean(), holds.std()) == pytest.approx((0, 0.96 * 0.4), abs=0.06)
