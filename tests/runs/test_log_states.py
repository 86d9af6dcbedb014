"""A log's sensors get their types from evidence, and their states mean the same everywhere."""

import csv
from datetime import datetime, timedelta
from itertools import groupby

import pytest

import dwellsim
from dwellsim.core.values import as_number, passes
from dwellsim.export.formats import export
from dwellsim.runs.logs.importing import import_logs
from dwellsim.sensors.report import _curve
from dwellsim.study.compare import compare
from dwellsim.study.episodes.ticks import ReplayTicks
from dwellsim.study.evidence.motion import motion_events
from dwellsim.study.learn.home_log import HomeLog
from dwellsim.world.states import ACTIVE_STATES, INACTIVE_STATES
from tests.homes import write
from tests.runs.test_logs import read

STATES = """\
time,sensor,value
2025-03-24 06:00:01,door,true
2025-03-24 06:01:10,door,false
2025-03-24 06:02:10,phone,home
2025-03-24 06:03:05,T001,21.5
2025-03-24 06:03:07,Hall,detected
2025-03-24 06:04:05,T001,unavailable
2025-03-24 06:05:07,Hall,clear
2025-03-24 06:06:05,T001,21.6
"""


def imported(text, name="run", **options):
    return import_logs([write(f"{name}.csv", text)], name, **options)


def last_values(run):
    table = list(csv.DictReader(export(run, "windows", "w.csv").read_text().splitlines()))
    return {key[5:]: [row[key] for row in table] for key in table[0] if key.startswith("last:")}


def log_of(name, *values, apart_s=1):
    stamps = range(1_700_000_000, 1_800_000_000, apart_s)
    return "time,sensor,value\n" + "".join(
        f"{stamp},{name},{value}\n" for stamp, value in zip(stamps, values, strict=False)
    )


@pytest.mark.parametrize("missing", ["unavailable", "Unknown", "NaN", "null", ""])
def test_in_windows_what_is_not_known_is_empty_and_any_active_state_is_1(missing):
    assert last_values(imported(STATES.replace("unavailable", missing))) == {
        "T001": ["", "", "", "21.5", "", "", "21.6"],
        "door": ["1.0", *["0.0"] * 6],
        "phone": ["", "", *["1.0"] * 5],
        "Hall": ["", "", "", "1.0", "1.0", "0.0", "0.0"],
    }


def test_a_simulated_sensor_starts_as_the_scenario_has_it_and_is_empty_until_installed():
    text = """
duration: 150s
plan:
  rooms: {a: {rect: [0, 0, 2, 2]}, b: {rect: [2, 0, 2, 2]}}
  doors: {d: {at: [2, 1], open: true}}
sensors:
  pir: {type: motion, room: a}
  reed: {type: contact, door: d}
  later: {type: temperature, room: a, installed: 130s}
  later_pir: {type: motion, room: a, installed: 130s}
"""
    found = last_values(dwellsim.run(write("home.yaml", text)))
    assert found.pop("later") == found.pop("later_pir") == ["", ""]
    assert found == {"pir": ["0.0", "0.0"], "reed": ["1.0", "1.0"]}


def test_a_sensor_with_words_of_its_own_is_0_in_its_first_state_and_1_in_its_second():
    run = imported(log_of("valve", "SHUT", "FLOWING", "JAMMED", apart_s=60))
    run.info["sensors"]["valve"]["states"] = ["SHUT", "FLOWING"]  # as a plug-in declares them
    assert last_values(run) == {"valve": ["0.0", "1.0", ""]}


def test_a_sensor_of_the_plan_that_the_log_lacks_is_empty():
    text = "plan: {rooms: {a: {rect: [0, 0, 2, 2]}}}\nsensors: {M9: {type: motion, room: a}}"
    assert set(last_values(imported(STATES, plan=write("plan.yaml", text)))["M9"]) == {""}


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("binary_sensor.hall_motion", "off on unavailable", "motion"),
        ("binary_sensor.front_door_contact", "off on", "contact"),
        ("binary_sensor.front_door", "off on", "contact"),
        ("binary_sensor.front_door_motion", "off on", "motion"),
        ("binary_sensor.motion_sensor_back_door_occupancy", "off on", "motion"),
        ("binary_sensor.hall_motion_battery_low", "off on", "other"),
        ("binary_sensor.bed_occupancy", "off on", "pressure"),
        ("binary_sensor.kitchen_smoke", "clear detected", "smoke"),
        ("binary_sensor.0x00158d", "off on", "other"),
        ("light.hall", "off on", "light"),
        ("switch.camera_motion_detection", "off on", "switch"),
        ("automation.hall_motion", "off on", "other"),
        ("cover.garage", "closed opening open", "contact"),
        ("sensor.hall_temperature", "20.5 unknown", "temperature"),
        ("sensor.hall_motion_illuminance", "0 1", "illuminance"),
        ("sensor.hall_motion_battery", "87 86", "other"),
        ("sensor.outdoor_pressure", "1013 1012", "other"),
        ("HallPIR2", "1 0", "motion"),
        ("kettle", "ON OFF", "other"),
        ("kitchen", "ON OFF", "other"),
        ("M1", "230.5 229", "other"),
        ("T1", "ON OFF", "other"),
        ("T1", "20.5 ON 21", "temperature"),
        ("Kitchen", "ON OFF ON OFF", "motion"),
        ("water_sensor", "clear detected", "other"),
        ("outside_door", "ON OFF", "contact"),
    ],
)
def test_a_sensor_has_the_type_that_its_name_and_values_show(name, values, kind):
    log = read(log_of(name, *values.split()))
    assert (log.sensors, log.notes) == ({name: kind}, [])


@pytest.mark.parametrize(("apart_s", "kind"), [(5, "motion"), (600, "other")])
def test_a_nameless_sensor_is_motion_only_if_it_fires_in_bursts(apart_s, kind):
    assert read(log_of("x7", *["ON", "OFF"] * 12, apart_s=apart_s)).sensors == {"x7": kind}


def test_casas_names_motion_sensors_after_rooms():
    text = "2011-06-15,00:06:32,Bedroom,ON\n2011-06-15,00:06:33,LivingRoom,ON\n"
    assert set(read(text).sensors.values()) == {"motion"}


@pytest.mark.parametrize(
    "words",
    ["on off", "1 0", "True False", "detected clear", "present absent", "present not_present"],
)
def test_motion_is_measured_and_learned_in_any_words(words):
    on, off = words.split()
    text = log_of("hall_motion", on, off, "unavailable", on, off)
    log, run = read(text), imported(text)
    assert motion_events(log).on.tolist() == motion_events(run).on.tolist() == [True, False] * 2
    pulses = HomeLog(log.readings, log.activities).pulses(["hall_motion"])
    assert (pulses.off - pulses.on).tolist() == [1, 1]


def test_a_sensor_of_no_known_type_is_motion_if_the_other_run_says_so():
    text = "plan: {rooms: {a: {rect: [0, 0, 2, 2]}}}\nsensors: {x: {type: motion, room: a}}"
    log = log_of("x", "ON", "OFF")
    bare, planned = imported(log), imported(log, "planned", plan=write("plan.yaml", text))
    assert bare.summary["notes"][0].endswith("only if a plan says so: x")
    assert "no motion events" in compare(bare, bare).notes[0]
    assert "has 1.00 times the motion events" in " ".join(compare(bare, planned).notes)


def test_device_logic_goes_by_the_same_states():
    assert {as_number(word.lower()) for word in ACTIVE_STATES} == {1}
    assert {as_number(word) for word in INACTIVE_STATES} == {0}
    assert {as_number(word) for word in ("", "ON|TRUE", "unknown")} == {None}
    assert passes("ALARM", [("==", "on")]) and not passes("CLOSING", [("==", "OPENING")])
    assert not set(ACTIVE_STATES) & set(INACTIVE_STATES)


def casas_log(name, *values, apart_s=1):
    start = datetime(2011, 6, 15, 8)
    times = (start + timedelta(seconds=n * apart_s) for n in range(len(values)))
    return "".join(f"{t:%F,%T},{name},{value}\n" for t, value in zip(times, values, strict=True))


@pytest.mark.parametrize("name", ["OutsideDoor", "Kitchen"])
def test_where_casas_gives_a_door_and_a_motion_sensor_one_name_only_on_and_off_are_motion(name):
    text = casas_log(name, "ON", "OPEN", "CLOSE", "OFF", "OPEN", "ON", "OFF", apart_s=2)
    log, run = read(text), imported(text)
    assert log.sensors == {name: "motion"} and "count as no motion: 3" in log.notes[0]
    assert motion_events(log).on.tolist() == motion_events(run).on.tolist() == [True, False] * 2
    learned = HomeLog(log.readings, log.activities).pulses([name])
    assert (learned.off - learned.on).tolist() == [6, 2]
    start = int(run.start.timestamp())
    (_, on, off), (_, again, end) = ReplayTicks(start, start + 60).pulses(motion_events(run))
    assert off - on == 3 * (end - again) > 0


def test_a_room_in_casas_is_motion_though_its_thermometer_has_the_same_name():
    assert read(casas_log("Bedroom", "ON", "21.5", "OFF")).sensors == {"Bedroom": "motion"}


@pytest.mark.parametrize(
    ("name", "apart_s", "kind"),
    [
        ("s1", 120, "motion"),
        ("bath", 60, "motion"),
        ("s1", 600, "other"),
        ("kettle", 120, "other"),
        ("front_door", 5, "contact"),
        ("hall_light", 120, "light"),
        ("binary_sensor.0x00158d", 120, "other"),
    ],
)
def test_in_the_form_of_casas_on_and_off_are_motion_unless_something_speaks_against_it(
    name, apart_s, kind
):
    log = read(casas_log(name, "ON", "OFF", "ON", "OFF", apart_s=apart_s))
    assert log.sensors == {name: kind}
    assert [name in note for note in log.notes] == ([True] if kind == "motion" else [])


def test_a_run_and_its_casas_export_have_the_same_motion_whatever_the_sensors_are_called():
    text = """
duration: 10min
plan: {rooms: {a: {rect: [0, 0, 8, 3]}}, objects: {bed: {rect: [0, 0, 2, 1], interact: top}}}
sensors:
  by_door: {type: motion, at: [7, 2], range: 2}
  tv_light: {type: motion, at: [3, 2], range: 2}
  bedroom: {type: pressure, object: bed}
people: {ada: {script: "wander(3min); goto(bed); wait(1min); wander(3min);"}}
"""
    run = dwellsim.run(write("home.yaml", text))
    back = import_logs([export(run, "casas", "log.txt")], "back")
    assert back.sensors["bedroom"]["type"] == "motion"
    count = run.sql("FROM readings WHERE sensor <> 'bedroom'").num_rows
    shown = [list(row) for table in compare(run, back).tables for row in table.rows]
    assert ["motion events", str(count), str(count)] in shown


def test_someone_who_is_present_is_1_in_bed_and_for_a_motion_sensor_of_the_plan():
    text = "plan: {rooms: {a: {rect: [0, 0, 2, 2]}}}\nsensors: {x: {type: motion, room: a}}"
    log = log_of("x", "present", "absent", apart_s=60)
    log += log_of("bed_presence", "present", "not present", apart_s=60).partition("\n")[2]
    found = last_values(imported(log, plan=write("plan.yaml", text)))
    assert found == {"x": ["1.0", "0.0"], "bed_presence": ["1.0", "0.0"]}


def test_in_windows_someone_in_another_zone_of_home_assistant_is_not_at_home():
    run = imported(log_of("person.ada", "home", "not_home", "Work", "unknown", apart_s=60))
    assert last_values(run) == {"person.ada": ["1.0", "0.0", "0.0", ""]}


def test_a_button_of_home_assistant_keeps_the_time_that_is_its_state():
    state = "2025-03-24T06:02:11.120+00:00"
    log = read(f"entity_id,state,last_changed\nevent.bell, {state},2025-03-24T06:02:11.121Z\n")
    assert (log.readings["text"].to_pylist(), log.notes) == ([state], [])


def test_the_reports_curve_breaks_off_while_a_thermometer_is_unavailable(monkeypatch):
    run, drawn = imported(STATES), []

    def noted(*arguments):
        drawn.append(_curve(*arguments))
        return drawn[-1]

    monkeypatch.setattr("dwellsim.sensors.report._curve", noted)
    run.report()
    levels = [level for level, _ in groupby(map(str, drawn[0][1].tolist()))]
    assert levels == ["21.5", "nan", "21.6"]
