"""A gauge from outside the project is one class in one file, and works wherever ours do."""

import json
import statistics
from datetime import timedelta

import pytest

import dwellsim
from dwellsim.live.home_assistant import Discovery
from dwellsim.scenario.schema import json_schema
from dwellsim.server.views.palette import palette
from dwellsim.server.views.plan import plan
from dwellsim.world.mqtt_topics import MqttTopics
from tests.homes import corridor, problems, rows, tiles, write

PLUGIN = '''\
import numpy as np

from dwellsim.sensors import AirGauge, FixtureGauge, Meter, OccupancyGauge


class SoundSensor(OccupancyGauge):
    """The sound level of the people in its area."""

    properties = {"sound": "dB"}
    scale = (0, 100)
    device_class = "sound_pressure"
    glyph = "dB"
    chart = "Sound levels"

    voice: float = 60

    def true_value(self, people):
        return 10 * np.log10(10**3 + people * 10 ** (self.voice / 10))


class FahrenheitSensor(AirGauge):
    properties = {"warmth": "°F"}

    def true_value(self, air):
        return air.temperature * 9 / 5 + 32


class StuffySensor(AirGauge):
    properties = {"stuffy": "whether the CO2 is over 500 ppm"}
    states = ("FRESH", "STUFFY")
    device_class = "problem"

    def true_value(self, air):
        return air.co2 > 500


class CurrentSensor(Meter):
    properties = {"current": "A"}

    def true_value(self, watts):
        return watts / 230


class IdleSensor(FixtureGauge):
    properties = {"idle": "whether it is off"}
    states = ("BUSY", "IDLE")

    def true_value(self, on):
        return on == 0
'''
MIC = {"type": "sound", "tiles": tiles(2, 3)}
BEN = {"tile": [6, 0], "script": "wait(1); goto(3, 0); wait(2);"}
#: Two equal voices are 3 dB louder than one. Each enters a tile half-way through a step.
QUIET, ONE_VOICE, TWO_VOICES = 30, 60, 63


@pytest.fixture
def plugins():
    return [write("gauges.py", PLUGIN)]


def meeting(script="goto(2, 0); wait(3); goto(0, 0);", **settings):
    return corridor(script, {"mic": MIC | settings}, ben=BEN)


def room(sensors, script="wait(3600);", **more):
    drawn = {"rooms": {"r": {"rect": [0, 0, 3, 3]}}}
    drawn["objects"] = {"kettle": {"rect": [0, 0, 0.5, 0.5], "power": 2300, "standby": 0}}
    people = {"ada": {"at": [2, 2], "script": script}}
    return write("room.json", {"plan": drawn, "sensors": sensors, "people": people} | more)


def test_it_reports_each_change_of_its_true_value_with_the_cause(plugins):
    run = dwellsim.run(meeting(phase="0s"), plugins=plugins)
    assert rows(run, "readings", "time", "value", "cause") == [
        (0, QUIET, None),
        (1.5, ONE_VOICE, "ada"),
        (3.5, TWO_VOICES, "ben"),
        (5.5, ONE_VOICE, "ada"),
    ]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"threshold": 5}, [QUIET, ONE_VOICE]),
        ({"on_change": False, "period": "2s"}, [QUIET, ONE_VOICE, TWO_VOICES, ONE_VOICE]),
        ({"voice": 110}, [QUIET, 100]),
        ({"faults": [{"type": "bias", "size": 2}]}, [32, 62, 65, 62]),
        ({"faults": [{"type": "stuck", "at": "2s"}]}, [QUIET, ONE_VOICE]),
        ({"faults": [{"type": "dropout", "at": "1s", "lasts": "3s"}]}, [30, TWO_VOICES, 60]),
    ],
)
def test_it_has_the_reporting_rules_and_faults_of_every_gauge(plugins, settings, expected):
    run = dwellsim.run(meeting(phase="0s", **settings), plugins=plugins)
    assert rows(run, "readings", "value") == expected


def test_its_noise_has_the_given_deviation(plugins):
    noisy = {"period": "1s", "on_change": False, "faults": [{"type": "noise", "size": 2}]}
    run = dwellsim.run(corridor("wait(2000);", {"mic": MIC | noisy}), plugins=plugins)
    values = rows(run, "readings", "value")
    assert statistics.mean(values) == pytest.approx(QUIET, abs=0.2)
    assert statistics.stdev(values) == pytest.approx(2, rel=0.1)


def test_a_listener_hears_its_readings(plugins):
    heard = []
    dwellsim.run(meeting(), plugins=plugins, on_reading=heard.append)
    assert [each.values["sound"] for each in heard] == [QUIET, ONE_VOICE, TWO_VOICES, ONE_VOICE]


def test_a_script_acts_on_it_at_the_end_of_the_step_in_which_it_reports(plugins):
    script = "on(mic > 62) { activity(hush) { wait(1); } } repeat { goto(3, 0); goto(2, 0); }"
    run = dwellsim.run(meeting(script), plugins=plugins, duration="9s")
    assert run.sql("SELECT activity, start_time FROM activities").to_pylist() == [
        {"activity": "hush", "start_time": run.start + timedelta(seconds=4)}
    ]


def test_a_condition_outside_its_scale_is_refused(plugins):
    (message,) = problems(meeting("if(mic > 150) { wait(1); } wait(1);"), plugins=plugins)
    assert '"mic" is a number from 0 to 100' in message


def test_gauges_of_the_air_a_meter_and_a_fixture_follow_their_sources(plugins):
    sensors = {
        "warmth": {"type": "fahrenheit", "room": "r", "phase": "0s"},
        "stuffy": {"type": "stuffy", "room": "r", "period": "1d", "phase": "2h"},
        "amps": {"type": "current", "object": "kettle"},
        "idle": {"type": "idle", "object": "kettle"},
    }
    script = "wait(5); switch_on(kettle); wait(60); switch_off(kettle); wait(3600);"
    run = dwellsim.run(room(sensors, script, climate={"initial": 20}), plugins=plugins)
    assert rows(run, "readings", "value", sensor="warmth")[0] == 68
    assert rows(run, "readings", "text", sensor="stuffy") == ["STUFFY"]
    assert rows(run, "readings", "value", sensor="amps") == [0, 10, 0]
    assert rows(run, "readings", "text", sensor="idle") == ["IDLE", "BUSY", "IDLE"]
    assert run.sensors["idle"]["initial"] == {"idle": "IDLE"}


def test_home_assistant_gets_the_class_and_unit_that_it_declares(plugins):
    sensors = {"mic": {"type": "sound", "room": "r"}, "stuffy": {"type": "stuffy", "room": "r"}}
    run = dwellsim.run(room(sensors, "wait(1);"), plugins=plugins)
    configs = Discovery(run.info, MqttTopics.of("home", "base", ""), False).configs
    keys = ("default_entity_id", "device_class", "unit_of_measurement")
    assert [tuple(map(json.loads(config).get, keys)) for config in configs.values()] == [
        ("sensor.mic", "sound_pressure", "dB"),
        ("binary_sensor.stuffy", "problem", None),
    ]


def test_the_report_draws_it_without_the_plugin(plugins):
    run = dwellsim.run(meeting(), plugins=plugins)
    assert "Sound levels" in dwellsim.open_run(run.path).report("report.html").read_text("utf-8")


def test_the_schema_and_the_studio_offer_it(plugins):
    assert {"voice", "threshold", "faults"} < set(
        json_schema(plugins)["$defs"]["SoundSensor"]["properties"]
    )
    assert palette(plugins)["sensors"]["sound"]["about"].startswith("The sound level")
    marks = plan(dwellsim.load(meeting(), plugins=plugins))["marks"]
    assert [mark["glyph"] for mark in marks if mark["name"] == "mic"] == ["dB"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('{"sound": "dB"}', '{"sound": "dB", "pitch": "Hz"}', "a gauge has one property"),
        ('("FRESH", "STUFFY")', '("FRESH",)', "states is two words"),
        ("true_value(self, air):\n        return air.t", "x(air):\n        return air.t", "needs"),
    ],
)
def test_a_gauge_that_is_declared_wrongly_does_not_load(old, new, expected):
    (message,) = problems(meeting(), plugins=[write("gauges.py", PLUGIN.replace(old, new))])
    assert message.startswith("gauges.py:") and expected in message


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("self.shout", r'gauges\.py:18: the sensor "mic", .*shout'),
        ("people * np.nan", 'the sensor "mic", .*gave nan'),
        ("[1, 2, 3]", 'the sensor "mic", .*gave 3 values for 1'),
    ],
)
def test_a_fault_in_its_code_names_the_sensor(value, expected):
    code = PLUGIN.replace("return 10 * np.log10(", f"return {value}  # (")
    with pytest.raises(dwellsim.RunError, match=expected):
        dwellsim.run(meeting(), plugins=[write("gauges.py", code)])
