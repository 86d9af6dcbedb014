"""A run that a Python loop advances, reads and controls."""

import gc
import signal
import threading
from collections import deque
from datetime import timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import dwellsim
from dwellsim import InputError, RunError
from dwellsim.engine import recorder
from dwellsim.messages.tables import TABLES
from dwellsim.sensors import energy
from tests.homes import corridor, rows, write

ROOM = {
    "start": "2025-01-15 00:00",
    "plan": {
        "rooms": {"den": {"rect": [0, 0, 4, 3]}},
        "doors": {"front": {"at": [0, 1.5]}},
        "windows": {"pane": {"at": [2, 0]}},
    },
    "climate": {"initial": 21, "heating": 0, "outdoor": {"temperature": 5}},
    "sensors": {
        "air": {
            "type": "temperature",
            "room": "den",
            "period": "1min",
            "on_change": False,
            "phase": 0,
        },
        "lamp_seen": {"type": "light", "room": "den"},
        "front_contact": {"type": "contact", "door": "front"},
        "pane_contact": {"type": "contact", "window": "pane"},
        "watts": {"type": "power"},
    },
    "actuators": {
        "heater": {"type": "heater", "room": "den", "power": 1000},
        "fan": {"type": "fan", "room": "den", "installed": "2h"},
        "shade": {"type": "blind", "window": "pane"},
    },
}


def room(**more):
    return write("room.json", ROOM | more)


def in_order(table):
    return table.sort_by([(name, "ascending") for name in table.column_names])


def assert_same_rows(first, second):
    for name in TABLES:
        assert in_order(first.table(name)).equals(in_order(second.table(name))), name


def thermostat(hours):
    with dwellsim.start(room(), duration=timedelta(hours=hours)) as live:
        while not live.ended:
            live.advance("1min")
            live.set("heater", live.value("air") < 21)
        return live.finish()


def test_a_thermostat_holds_a_room_within_half_a_degree_and_gives_the_same_rows_twice():
    run = thermostat(12)
    temperatures = rows(run, "readings", "value", sensor="air")
    assert len(temperatures) == 12 * 60
    assert 20.5 <= min(temperatures) <= max(temperatures) <= 21.5
    unheated = dwellsim.run(room(), duration="12h")
    assert rows(unheated, "readings", "value", sensor="air")[-1] < 19
    assert_same_rows(run, thermostat(12))


def test_the_folder_of_a_controlled_run_repeats_its_commands_and_so_does_the_repeat():
    run = thermostat(1)
    assert {1.0, 0.0} == set(rows(run, "signals", "value", model="heater"))
    again = dwellsim.run(run.path)
    assert_same_rows(run, again)
    assert_same_rows(run, dwellsim.run(again.path))
    assert_same_rows(run, dwellsim.run(room(), duration="1h", inputs=run.path))


@pytest.mark.parametrize(
    ("example", "duration", "step"),
    [("apartment", "9h", "17min"), ("bicing", "3min", "50s"), ("hotspot", "40s", "7s")],
)
def test_the_steps_add_up_to_the_rows_of_a_plain_run(example, duration, step):
    with dwellsim.start(example, seed=1, duration=duration) as live:
        steps = []
        while not live.ended:
            steps.append(live.advance(step))
            assert steps[-1].equals(steps[-1].sort_by("time"))
        run = live.finish()
    assert in_order(pa.concat_tables(steps)).equals(in_order(run.readings))
    assert_same_rows(run, dwellsim.run(example, seed=1, duration=duration))


def test_before_a_reading_a_value_is_the_starting_state_or_none():
    live = dwellsim.start(room())
    names = ("air", "air.temperature", "lamp_seen", "front", "den_light", "heater")
    assert [live.value(name) for name in names] == [None, None, "OFF", "CLOSED", "OFF", 0]
    live.advance("1s")
    assert live.value("air") == live.value("air.temperature") == 21


def test_a_fleets_sensor_has_the_value_of_its_last_reading():
    live = dwellsim.start("bicing")
    last = [row for row in live.advance("3min").to_pylist() if row["received"]][-1]
    assert live.value(f"{last['sensor']}.{last['property']}") == last["value"]


def test_a_fleets_thing_takes_an_action():
    with dwellsim.start("bicing") as live:
        with pytest.raises(InputError, match='Did you mean "retire"'):
            live.set("bike1", "retyre")
        live.advance("5s")
        live.set("bike1", "retire")
        live.advance("5s")
        things = live.finish().sql("SELECT state FROM things WHERE thing = 'bike1' ORDER BY time")
    assert things["state"].to_pylist()[-1] == "retired"


def test_a_reading_that_the_radio_lost_is_not_the_value():
    radios = {
        "hub": {"type": "zigbee", "hub": True, "at": [5000, 0]},
        "far": {"type": "zigbee", "sensors": ["air"]},
    }
    live = dwellsim.start(room(radios=radios))
    readings = [row for row in live.advance("5min").to_pylist() if row["sensor"] == "air"]
    assert [row["received"] for row in readings] == [None] * 5
    assert live.value("air") is None


@pytest.mark.parametrize(
    ("name", "given", "state", "sensor", "reading"),
    [
        ("den_light", "on", "ON", "lamp_seen", "ON"),
        ("den_light", np.True_, "ON", "lamp_seen", "ON"),
        ("heater", np.float32(0.25), 0.25, "watts", 250),
        ("heater", "ON", 1, "watts", 1000),
        ("shade", -30, -30, "watts", 0),
        ("front", "open", "OPEN", "front_contact", "OPEN"),
        ("pane", True, "OPEN", "pane_contact", "OPEN"),
    ],
)
def test_a_command_shows_in_the_building(name, given, state, sensor, reading):
    live = dwellsim.start(room())
    live.set(name, given)
    live.advance("20min")
    assert (live.value(name), live.value(sensor)) == (state, reading)


def test_a_light_and_an_active_sensor_can_be_set_in_a_scenario_without_devices():
    live = dwellsim.start("apartment")
    live.set("kitchen_light", "ON")
    assert "kitchen_light" in live.advance("1s")["sensor"].to_pylist()
    assert live.value("kitchen_light") == "ON"
    live = dwellsim.start(corridor("wait(9);", {"tv": {"type": "television", "tiles": [[3, 0]]}}))
    live.set("tv", "on")
    assert live.advance("1s")["sensor"].to_pylist()[0] == "tv"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda live: live.value("ari"), 'named "ari". Did you mean "air"'),
        (lambda live: live.value("air.temperatur"), 'Did you mean "temperature"'),
        (lambda live: live.value(3), 'named "3"'),
        (lambda live: live.set("heter", 1), 'Did you mean "heater"'),
        (lambda live: live.set("air", 21), "only measures"),
        (lambda live: live.set("heater", 2), 'from 0 to 1, not "2"'),
        (lambda live: live.set("heater", float("nan")), "from 0 to 1"),
        (lambda live: live.set("heater", None), "from 0 to 1"),
        (lambda live: live.set("shade", "ON"), "from -90 to 90"),
        (lambda live: live.set("den_light", 1.5), '"ON" or "OFF"'),
        (lambda live: live.set("front", "ajar"), '"OPEN" or "CLOSED"'),
        (lambda live: live.set(["heater"], 1), "there is no actuator"),
        (lambda live: live.set("fan", 1), "installed only 2h after"),
        (lambda live: live.advance(5), "needs a unit"),
        (lambda live: live.advance("-1s"), "not a duration"),
        (lambda live: live.advance(timedelta(seconds=-1)), "not a duration"),
    ],
)
def test_a_wrong_name_or_value_is_explained_and_the_run_goes_on(call, message):
    live = dwellsim.start(room())
    with pytest.raises(InputError, match=message):
        call(live)
    assert live.advance("1s").num_rows


def test_time_stops_at_the_end():
    live = dwellsim.start(room(), duration="90s")
    assert live.advance("0s").num_rows == 0
    assert live.advance(timedelta(minutes=1)).schema == live.advance("1d").schema
    assert live.ended
    assert f"{live.time:%F %T}" == "2025-01-15 00:01:30"
    live.set("heater", 1)
    assert live.advance("1h").num_rows == live.copy().advance("1h").num_rows == 0
    assert live.finish().summary["ended_by"] == "duration"
    assert live.finish().complete
    for call in (lambda: live.advance("1s"), lambda: live.set("heater", 1), live.copy):
        with pytest.raises(RunError, match="is finished"):
            call()


def test_until_and_the_last_script_end_it_too():
    live = dwellsim.start(room(until={"reading": {"lamp_seen": "ON"}}))
    live.advance("1min")
    live.set("den_light", "ON")
    assert live.advance("1h").to_pylist()[-1]["time"] == live.time
    assert live.finish().summary["simulated_s"] == pytest.approx(60, abs=0.1)
    with dwellsim.start(corridor("goto(3, 0);")) as live:
        live.advance("1h")
        assert live.ended
        assert live.finish().summary["simulated_s"] == 3


def test_leaving_the_block_completes_the_folder_at_that_time_without_a_thread():
    threads = threading.active_count()
    with dwellsim.start(room(), out="den") as live:
        live.advance("2d")
        assert threading.active_count() <= threads
    run = dwellsim.open_run("den")
    assert (run.complete, run.end - run.start) == (True, timedelta(days=2))
    assert_same_rows(run, dwellsim.run("den"))
    with pytest.raises(dwellsim.core.errors.DwellsimError, match="den"):
        dwellsim.start(room(), out="den")


def test_a_run_that_is_finished_at_once_opens_and_runs_again():
    run = dwellsim.start("apartment").finish()
    assert run.end == run.start == dwellsim.run(run.path).end


def test_an_exception_leaves_the_rows_so_far_in_an_incomplete_folder():
    def fail():
        with dwellsim.start(room(), out="den") as live:
            live.advance("5min")
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        fail()
    run = dwellsim.open_run("den")
    assert (run.complete, run.info["stopped_by"]) == (False, "KeyError('mine')")
    assert len(rows(run, "readings", "time", sensor="air")) == 5


def test_after_ctrl_c_the_run_goes_on_and_loses_no_reading(monkeypatch):
    monkeypatch.setattr(recorder, "_FLUSH_ROWS", 10)
    live, unsent = dwellsim.start(room(), duration="200d"), [signal.SIGINT]
    live.row_listeners.append(lambda _: unsent and signal.raise_signal(unsent.pop()))
    with pytest.raises(KeyboardInterrupt):
        live.advance("200d")
    assert not live.ended
    assert live.advance("1d").num_rows == live.finish().readings.num_rows


def test_a_missed_expectation_fails_the_finish_and_one_not_yet_checked_does_not():
    expect = {"warm": {"when": {"lamp_seen": "ON"}, "then": {"heater": 1}, "within": "1s"}}
    live = dwellsim.start(room(expect=expect))
    live.advance("1min")
    assert live.finish().complete
    live = dwellsim.start(room(expect=expect))
    live.set("den_light", "ON")
    live.advance("1min")
    with pytest.raises(dwellsim.ExpectationError, match="warm"):
        live.finish()


def test_copies_go_on_alone_write_nothing_and_leave_the_original_as_it_was():
    with dwellsim.start("apartment", duration="9h", out="flat") as live:
        live.advance("7h")
        with live.copy() as same:
            changed = same.copy()
            changed.set("study_light", "ON")
            changed.advance("1s")
            assert (changed.value("study_light"), same.value("study_light")) == ("ON", "OFF")
            foreseen = same.advance("2h")
        assert not live.copy(seed=5).advance("2h").equals(foreseen)
        with pytest.raises(RunError, match="A copy has no run folder"):
            changed.finish()
        assert in_order(live.advance("2h")).equals(in_order(foreseen))
    assert [path.name for path in Path().iterdir()] == ["flat"]
    assert_same_rows(dwellsim.open_run("flat"), dwellsim.run("apartment", duration="9h"))


def test_a_copy_gets_a_command_that_has_not_taken_effect_yet():
    live = dwellsim.start(room())
    live.set("heater", 0.5)
    ahead = live.copy()
    ahead.advance("1s")
    assert (ahead.value("heater"), live.value("heater")) == (0.5, 0)


def test_a_failed_run_says_so_in_its_folder_and_refuses_to_go_on():
    def fail(rows):
        raise RunError("Broken.")

    live = dwellsim.start(room(), out="run")
    live.row_listeners.append(fail)
    with pytest.raises(RunError, match="marked incomplete"):
        live.advance("1min")
    assert dwellsim.open_run("run").info["stopped_by"] == "Broken"
    for call in (lambda: live.advance("1s"), live.finish):
        with pytest.raises(RunError, match="has failed"):
            call()


def test_nothing_is_kept_for_each_step(monkeypatch):
    monkeypatch.setattr(recorder, "_FLUSH_ROWS", 50)
    monkeypatch.setattr(energy, "_EVENTS_HELD", 50)
    live, held = dwellsim.start(room()), []
    for _ in range(3):
        for step in range(200):
            live.advance("1min")
            live.set("heater", step % 2)
        gc.collect()
        held.append(sum(len(o) for o in gc.get_objects() if type(o) in (list, dict, set, deque)))
    assert held[2] - held[1] < 200


@pytest.mark.parametrize(("example", "duration"), [("bicing", "2min"), ("care-home", "11min")])
def test_on_reading_hears_each_reading_once(example, duration):
    heard = []
    run = dwellsim.run(example, duration=duration, on_reading=heard.append)
    told = [(each.sensor, each.seq, name) for each in heard for name in each.values]
    assert told
    assert sorted(told) == sorted(rows(run, "readings", "sensor", "seq", "property"))


def test_the_commands_of_a_loop_are_not_sent_again_under_another_seed_or_settings():
    with dwellsim.start(room(duration="3h"), out="steered") as live:
        live.set("heater", 1)
        live.advance("3h")
    for other in ({"seed": 9}, {"settings": {"actuators.heater.power": 3000}}):
        with pytest.raises(InputError, match="fit only its own seed and settings"):
            dwellsim.run("steered", **other)
    assert dwellsim.run("steered", seed=9, inputs="steered").complete


def test_the_seed_of_a_copy_is_checked_like_any_other():
    with dwellsim.start(room(duration="3h")) as live:
        assert live.copy(np.int64(1)).advance("5min") == live.copy(1).advance("5min")
        with pytest.raises(InputError, match="a seed is a whole number"):
            live.copy(1.5)


def test_new_settings_on_a_loaded_scenario_keep_the_scripts_that_it_was_loaded_with():
    write("ada.ail", "wait(10min);")
    loaded = dwellsim.load(room(people={"ada": {"script": "ada.ail"}}, actuators={}))
    write("ada.ail", "wait(20min);")
    assert dwellsim.run(loaded, settings={"seed": 3}).summary["simulated_s"] == 600
