"""The pytest fixture, the clock for paho programs, and the Gymnasium environment."""

import json
import os
import subprocess
import sys
import threading
import warnings
from contextlib import closing
from datetime import timedelta

import numpy as np
import pytest
from gymnasium import make
from gymnasium.utils.env_checker import check_env
from paho.mqtt import client as paho

import dwellsim
from benchmarks.lockstep import PROGRAM, SCENARIO
from dwellsim.devs import HOUR
from dwellsim.engine import checkpoints
from dwellsim.engine.live_run import LiveRun
from dwellsim.live.environment import HomeEnv
from dwellsim.testing.home import HomeFailure, HomeUnderTest
from tests.homes import seconds, write

FLAT = {
    "name": "flat",
    "plan": {
        "rooms": {"hall": {"rect": [0, 0, 3, 3]}, "den": {"rect": [3, 0, 3, 3]}},
        "doors": {"inner": {"at": [3, 1.5]}},
    },
    "sensors": {"pir": {"type": "motion", "room": "hall", "hold": "10s"}},
    "people": {"ada": {"at": "den"}},
}


def timer_light(heard=None):
    """A client that switches the light on at motion, and off 90 s after the motion has ended."""
    client = paho.Client(paho.CallbackAPIVersion.VERSION2)
    clock, timers = dwellsim.ProgramClock(client), []

    def switch(state):
        client.publish("dwellsim/flat/actuators/hall_light/set", state)

    @clock.timed
    def on_message(client, userdata, message):
        reading = json.loads(message.payload)
        if heard is not None:
            heard.append((reading["time"], clock.now.isoformat(timespec="microseconds")))
        while timers:
            timers.pop().cancel()
        if reading["value"] == "ON":
            switch("ON")
        else:
            timers.append(clock.call_later(90, switch, "OFF"))

    client.on_connect = lambda *_: (client.subscribe("+/+/sensors/pir"), clock.subscribe())
    client.on_message = on_message
    return client


@pytest.fixture
def home():
    with closing(HomeUnderTest(FLAT)) as home:
        yield home


def test_a_programs_timer_runs_on_simulated_time_and_can_be_cancelled(home):
    home.connect(timer_light(heard := []))
    home.run("1min")
    home.enter("bob", at="den", script="goto(hall); goto(den); wait(1min); goto(hall); goto(den);")
    home.expect("hall_light", "ON", within="10s", stays="2min")
    home.expect("hall_light", "OFF", within="5min")
    run = home.finish()
    ends = seconds(run, "SELECT t(time) FROM readings WHERE text = 'OFF' ORDER BY 1")
    offs = seconds(run, "SELECT t(time) FROM signals WHERE model = 'outside' AND text = 'OFF'")
    assert len(ends) == 2 and offs == [pytest.approx(ends[1] + 90.000001, abs=1e-7)]
    assert len(heard) == 4 and all(sensed == now for sensed, now in heard)


def test_with_no_steps_the_clock_follows_real_time():
    clock = dwellsim.ProgramClock(paho.Client(paho.CallbackAPIVersion.VERSION2))
    began, fired, cancelled = clock.now, threading.Event(), threading.Event()
    clock.call_later(0.01, cancelled.set).cancel()
    clock.call_later(timedelta(milliseconds=50), fired.set)
    assert fired.wait(10) and not cancelled.is_set()
    assert clock.now - began >= timedelta(milliseconds=50)


def test_a_test_moves_people_and_breaks_and_fakes_sensors(home):
    home.connect(timer_light())
    home.report("pir", "ON")
    home.expect("hall_light", "ON", within="1s")
    home.set("hall_light", "OFF")
    home.fail("pir", "dropout", lasts="1min")
    home.move("ada", "hall")
    home.expect("hall_light", "OFF", within="1s", stays="20s")
    home.move("ada", "den")
    home.run("1min")
    home.move("ada", "hall")
    home.expect("hall_light", "ON", within="1s")


def test_someone_who_enters_late_needs_no_run_from_the_start(home, monkeypatch):
    monkeypatch.setattr(checkpoints, "_SHARE_OF_CPU", 1e9)
    home.connect(timer_light())
    home.run("5h")
    starts, run_until = [], LiveRun.run_until
    monkeypatch.setattr(
        LiveRun,
        "run_until",
        lambda live, *rest: (starts.append(live.now), run_until(live, *rest))[1],
    )
    home.enter("bob", at="den", script="goto(hall); goto(den);")
    assert min(starts) >= 3 * HOUR
    home.expect("hall_light", "ON", within="10s")


def test_a_made_up_reading_comes_in_zigbee2mqtts_dialect_too():
    def on_message(client, userdata, message):
        if json.loads(message.payload)["occupancy"]:
            client.publish("zigbee2mqtt/hall_light/set", "ON")

    client = paho.Client(paho.CallbackAPIVersion.VERSION2)
    clock, client.on_message = dwellsim.ProgramClock(client), on_message
    client.on_connect = lambda *_: (client.subscribe("zigbee2mqtt/pir"), clock.subscribe())
    with closing(HomeUnderTest(FLAT, zigbee2mqtt=True)) as home:
        home.connect(client)
        home.run("0s")
        home.expect("hall_light", "OFF", stays="1s")
        home.report("pir", "ON")
        home.expect("hall_light", "ON", within="1s")


def test_a_failure_says_what_was_found_and_lists_what_led_to_it(home):
    home.connect(timer_light())
    home.run("5s")
    home.move("ada", "hall")
    home.expect("pir", "ON", within="1s")
    with pytest.raises(HomeFailure) as failure:
        home.expect("hall_light", "OFF", stays="1min")
    lines = str(failure.value).splitlines()
    assert lines[0] == "Expected hall_light to stay OFF for 1min, but it is ON at 00:00:05."
    assert [line.split(None, 1)[1] for line in lines[2:6]] == [
        "test     moves ada to hall",
        "reading  pir motion ON",
        "command  dwellsim/flat/actuators/hall_light/set ON",
        "state    hall_light ON",
    ]


def test_a_program_that_ends_fails_the_test_at_once(home):
    home.launch(sys.executable, "-c", "raise SystemExit(3)")
    with pytest.raises(HomeFailure, match="ended with the code 3, at step 1"):
        home.run("1min")


def test_under_pytest_an_unmet_expectation_is_a_failure_and_other_tests_import_nothing():
    write(
        "test_it.py",
        f"""
import sys

def test_unrelated():
    assert not {{"numpy", "paho", "dwellsim.core"}} & set(sys.modules)

def test_bug(dwellsim_home):
    home = dwellsim_home({str(SCENARIO)!r}, duration="30min")
    home.launch({str(PROGRAM)!r}, "{{port}}", "echo", "bug")
    home.run()

def test_wrong_device(dwellsim_home):
    from paho.mqtt import client as paho
    from dwellsim import ProgramClock
    home, client = dwellsim_home({FLAT!r}), paho.Client(paho.CallbackAPIVersion.VERSION2)
    clock = ProgramClock(client)
    client.on_connect = lambda *_: (client.subscribe("+/+/sensors/pir"), clock.subscribe())
    client.on_message = lambda *_: client.publish("dwellsim/flat/actuators/lamp/set", "ON")
    home.connect(client)
    home.report("pir", "ON")
    home.run("1s")

def test_too_few_checks(dwellsim_home):
    home = dwellsim_home({str(SCENARIO)!r}, duration="15min")
    home.launch({str(PROGRAM)!r}, "{{port}}", "echo")
    home.run()
""",
    )
    command = [sys.executable, "-m", "pytest", "-p", "dwellsim.testing.plugin", "-q"]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    output = subprocess.run(command, env=environment, capture_output=True, text=True).stdout
    assert "2 failed, 2 passed, 1 warning in" in output
    assert 'IgnoredCommandWarning: Ignored on "dwellsim/flat/actuators/lamp/set"' in output
    assert 'Unmet: "window" wants trv' in output and "living_window contact OPEN" in output
    assert 'Unmet: "light" passed 1 check and missed none, but needs 3 checks.' in output


def heated_room(**options):
    scenario = {
        "start": "2025-01-14 00:00",
        "duration": "2h",
        "plan": {"rooms": {"den": {"rect": [0, 0, 3, 3]}}},
        "sensors": {"air": {"type": "temperature", "room": "den"}},
        "actuators": {"heater": {"type": "heater", "room": "den"}},
    }
    observe, control = ["air", "den_light", "time_of_day"], ["heater", "den_light"]
    given = {"observe": observe, "control": control, "reward": lambda live: live.value("air")}
    return make("dwellsim/Home-v0", scenario=scenario, step="10min", **given | options)


def test_the_environment_passes_gymnasiums_own_checker_with_no_warning():
    with warnings.catch_warnings(action="error"):
        check_env(heated_room().unwrapped)


def test_heating_raises_the_reward_and_an_episode_is_truncated_at_the_duration():
    def episode(action):
        env = heated_room()
        env.reset(seed=1)
        results = [env.step(np.array(action, np.float32)) for _ in range(12)]
        assert [each[2:4] for each in results] == [(False, False)] * 11 + [(False, True)]
        return results[-1]

    (cold, cold_reward, *_), (warm, warm_reward, *_) = episode([0, 0]), episode([1, 1])
    assert warm_reward > cold_reward + 1 and (cold[1], warm[1]) == (0, 1)
    assert warm[2] == pytest.approx(2 / 24)
    with pytest.raises(dwellsim.InputError, match='Did you mean "heater"'):
        heated_room(control=["heatr"])
    assert isinstance(heated_room().unwrapped, HomeEnv)
