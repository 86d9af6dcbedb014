"""What a scenario declares and can never happen is refused, and a run may still be shortened."""

import shutil
from pathlib import Path

import pytest

import dwellsim
from dwellsim.cli.summaries import print_scenario
from dwellsim.server import jobs
from tests.homes import problems, seconds, spans, write

HOME = """\
start: 2025-03-03 08:00
duration: 2h
plan:
  rooms: {hall: {rect: [0, 0, 6, 4]}}
  doors: {way_out: {at: [0, 2]}}
  objects:
    bed: {rect: [1, 0, 2, 1]}
    stove: {rect: [5, 3, 1, 1]}
    camp_stove: {rect: [3, 3, 1, 1]}
    toilet: {at: [5.75, 0.25]}
    shower: {at: [4.25, 0.25]}
sensors:
  pir: {type: motion, room: hall}
  air: {type: temperature, room: hall}
  mat: {type: presence, room: hall}
  smoke: {type: smoke, room: hall}
  tv: {type: television, at: [1, 3.5]}
actuators: {radiator: {type: heater, room: hall}}
people:
  ada: {at: hall}
"""
RELAY = "{r: {type: relay, input: pir}}"
PUNCTUAL = "\nroutines: {punctual: {like: retiree, activities: {sleep: {until: 07:00}}}}"
SLEEPER = "{between: idle, activities: {night: {start: 22:00, until: 07:00, %s}}}"
MACROS = """\
macro(idle) { wait(rest); }
macro(doze) { goto(bed); sleep(rest); }
macro(lie) { goto(bed); wait(rest); }
"""


def home(more=""):
    return write("home.yaml", HOME + more)


def send(topic, payload):
    return f'mqtt: {{send: [{{at: 1s, topic: "{{base}}/{topic}", payload: {payload}}}]}}'


def anomaly(kind, at, routine="retiree"):
    return f"  ben: {{routine: {routine}, anomalies: [{{type: {kind}, at: {at}}}]}}"


@pytest.mark.parametrize(
    ("line", "what"),
    [
        ("  ben: {anomalies: [{type: fall, at: 2h}]}", "ben's fall"),
        ("  ben: {anomalies: [{type: fall, at: 2025-03-04 09:00, every: 1h}]}", "ben's fall"),
        (anomaly("night_wandering", "10min", "punctual") + PUNCTUAL, "ben's night_wandering"),
        (anomaly("stove_left_on", "10min", "punctual") + PUNCTUAL, "ben's stove_left_on"),
        ("  ben: {routine: retiree, drift: [{type: sudden, to: student, at: 1h}]}", "ben's drift"),
        ("  ben: {joins: 3h}", "ben's joining"),
        ("  ben: {removed: 3h}", "the removal of ben"),
        ("  ben: {moves: [{at: 3h, to: bed}]}", "a move of ben"),
        ("crowds: {guest: {count: 2, members: {guest1: {removed: 3h}}}}", "the removal of guest1"),
        ("crowds: {g: {count: 2, waves: {first: 3h, every: 1h, size: 1}}}", "the start of the c"),
        (f"nodes: {{n: {{models: {RELAY}, installed: 1d}}}}", "the installation of n"),
        (f"nodes: {{n: {{models: {RELAY}, faults: [{{type: crash, at: 1d}}]}}}}", "the crash of n"),
        ("nodes: {n: {models: {a: {type: replay, values: [[3h, 1]]}}}}", "the first value that"),
        ("radios: {ap: {type: wifi, hub: true, at: hall, outages: [{at: 3h}]}}", "the outage of"),
        ("drones: {d: {route: [hall], after: 3h}}", "the flight of d"),
        ("alerts: {bell: {at: 2025-03-03 10:00}}", "the alert bell"),
        ("simulators: {fire: {type: fire, in: stove, at: 3h}}", "the fire"),
        ("mqtt: {send: [{at: 3h, topic: a, payload: b}]}", 'the message to "a"'),
        ("expect: {it: {always: {pir: OFF}, after: 2h}}", 'the first check of "it"'),
        ("expect: {it: {when: {pir: ON}, for: 3h, then: {pir: OFF}, within: 1s}}", "the first ch"),
    ],
)
def test_what_comes_only_after_the_end_is_refused_at_its_line(line, what):
    [problem] = problems(home(line))
    assert problem.startswith(f"home.yaml:21: {what}")
    assert "and the run ends at 2025-03-03 10:00:00." in problem and "`duration`" in problem
    dwellsim.load(home(line), settings={"duration": "3d"})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("alerts: {bell: {when: {smoke: FIRE}}}", '"smoke" is ALARM or CLEAR, never "FIRE".'),
        ("until: {reading: {tv: PLAYING}}", '"tv" is ON or OFF, never "PLAYING".'),
        ("until: {reading: {tv.volume: {above: 10}}}", '"tv.volume" is a number from 0 to 10,'),
        ("until: {reading: {air: hot}}", '"air" is a number, never "hot". Test it with above'),
        ("until: {reading: {air: ON}}", '"air" is a number, never "ON".'),
        ("until: {reading: {mat: OFF}}", '"mat" is 1, never "OFF".'),
        ("forecast: {patterns: {p: {reading: {air: hot}}}}", '"air" is a number, never "hot".'),
        ("expect: {it: {always: {radiator: 50}}}", '"radiator" is a number from 0 to 1, never'),
        ("expect: {it: {when: {mat: 1}, for: 5s, then: {pir: ON}, within: 1s}}", "a reading of"),
        ("nodes: {n: {models: {r: {type: rule, input: pir, is: MOTION}}}}", '"pir" is ON or OFF,'),
        ("nodes: {n: {models: {r: {type: rule, input: pir, above: 5}}}}", '"pir" is ON or OFF,'),
        (
            "nodes: {n: {models: {r: {type: rule, input: smoke, is: WET}}}}",
            '"smoke" is ALARM or CLEAR,',
        ),
        ('  ben: {script: "if(smoke == ALARMED) { wait(1); }"}', '"smoke" is ALARM or CLEAR,'),
        ('  ben: {script: "on(air == HOT) { wait(1); }"}', '"air" is a number, never "HOT".'),
    ],
)
def test_a_test_that_no_value_can_pass_is_refused(line, message):
    [problem] = problems(home(line))
    assert problem.startswith("home.yaml:21") and message in problem


@pytest.mark.parametrize(
    ("kind", "line", "message"),
    [
        ("humidity", "until: {reading: {air: {above: 100}}}", 'from 0 to 100, never "above 100".'),
        ("power", "alerts: {bell: {when: {air: {below: 0}}}}", 'from 0 up, never "below 0".'),
        ("humidity", '  ben: {script: "on(air > 120) { wait(1); }"}', 'never "above 120".'),
        ("co2", '  ben: {script: "if(air == -1) { wait(1); }"}', 'never "-1".'),
    ],
)
def test_a_number_beyond_a_gauges_scale_is_refused(kind, line, message):
    [problem] = problems(write("home.yaml", HOME.replace("temperature", kind) + line))
    assert problem.startswith("home.yaml:21") and message in problem


@pytest.mark.parametrize(
    ("topic", "payload", "message"),
    [
        ("actuators/radiater/set", 1, 'no actuator named "radiater". Did you mean "radiator"?'),
        ("actuators/radiator", 1, 'its commands go to "{base}/actuators/radiator/set".'),
        ("actuators/radiator/set", 21, 'takes ON, OFF, TOGGLE or a number from 0 to 1, not "21".'),
        ("actuators/hall_light/set", "bright", 'not "bright".'),
        ("sensors/tv/set", "VOLUMEUP", 'Did you mean "VOLUME_UP"?'),
        ("sensors/pir/set", "ON", 'no active sensor named "pir".'),
    ],
)
def test_a_command_that_nothing_would_obey_is_refused(topic, payload, message):
    [problem] = problems(home(send(topic, payload)))
    assert problem.startswith("home.yaml:21: nothing would obey") and message in problem


def test_a_phase_after_the_end_is_refused():
    [problem] = problems(write("home.yaml", HOME.replace("temperature", "temperature, phase: 2h")))
    assert problem.startswith("home.yaml:14: the first period of air cannot come before")


@pytest.mark.parametrize(
    "line",
    [
        send("actuators/radiator/set", """'{"value": 0.5}'"""),
        send("actuators/stove/set", "on"),
        send("sensors/tv/set", "volume_up"),
        send("anything/else", "warm"),
        send("actuators/pump/set", 1) + '\nalerts: {bell: {topic: "{base}/actuators/+/set"}}',
        send("actuators/pump/set", 1)
        + '\nnodes: {n: {models: {r: {type: relay, input: {topic: "{base}/actuators/pump/set"}}}}}',
        '  ben: {script: "if(air == 21) { wait(1); } if(tv.volume >= 10) { wait(1); }"}',
        "alerts: {bell: {when: {smoke: alarm, mat: ON, air: 21, tv.volume: {above: 9}}}}",
        "alerts: {bell: {when: {smoke: ON}}}",
        "expect: {it: {always: {radiator: OFF, pir: 0}}}",
        '  ben: {script: "if(smoke == ALARM) { wait(1); } if(air > 20) { wait(1); }"}',
        "radios: {ap: {type: wifi, hub: true, at: hall, outages: [{at: 3h, lasts: 0s}]}}",
        "  ben: {anomalies: [{type: fall, at: 1h 59min}]}\nuntil: {event: fall}",
        anomaly("skipped_meal", "0s"),
        "simulators: {other: {type: outside}}\nuntil: {event: anything}",
        "simulators: {fire: {type: fire, in: stove}}\nuntil: {event: [smoke, danger]}",
        "alerts: {bell: {topic: a/b}}\nuntil: {event: bell}",
        "crowds: {g: {count: 2, movement: leave, label: going}}\nuntil: {event: going}",
    ],
)
def test_what_can_happen_is_not_refused(line):
    assert dwellsim.load(home(line)).impossible == []


def test_an_end_condition_that_names_nothing_is_refused_with_the_likely_name():
    falls = "  ben: {anomalies: [{type: fall, at: 1h}]}\n"
    [problem] = problems(home(falls + "until: {event: fal}"))
    assert problem.startswith("home.yaml:22: this can never happen")
    assert problem.endswith('named "fal". Did you mean "fall"?')
    assert "this can never happen" in problems(home("until: {event: fall}"))[0]
    settings = {"sensors.pir.faults": "[{type: dropout, at: 1h}]"}
    assert "cannot end a run" in problems(home("until: {event: dropout}"), settings=settings)[0]


@pytest.mark.parametrize("duration", ["duration: 1min\n", ""])
def test_a_dated_series_after_the_default_start_is_refused(duration):
    write("dated.csv", "time,T\n2024-06-01 00:00:00,20\n2024-06-01 00:00:05,25\n")
    text = duration + "nodes: {n: {models: {a: {type: replay, file: dated.csv}}}}"
    [problem] = problems(write("dated.yaml", text))
    assert "cannot come before 2024-06-01 00:00:00" in problem and "Give it a `start`" in problem
    dwellsim.load("dated.yaml", settings={"start": "2024-06-01"})


def test_a_sensors_fault_is_refused_after_the_end_and_before_its_installation():
    late = {"sensors.pir.faults": "[{type: stuck, at: 3h}]"}
    assert "the stuck fault of pir cannot come" in problems(home(), settings=late)[0]
    early = {"sensors.pir.faults": "[{type: stuck, lasts: 1min}]", "sensors.pir.installed": "1h"}
    assert "over before that is installed" in problems(home(), settings=early)[0]


def sleeper(kind, keys):
    more = f"\nroutines: {{own: {SLEEPER % keys}}}\nscript: day.ail"
    write("day.ail", MACROS)
    return write("home.yaml", HOME.replace("2h", "1d") + anomaly(kind, "1h", "own") + more)


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("night_wandering", "never sleeps for over an hour"),
        ("skipped_meal", "has no meal"),
        ("stove_left_on", "never switches a stove on and off"),
    ],
)
def test_an_anomaly_that_the_routine_gives_no_chance_is_refused(kind, cause):
    [problem] = problems(sleeper(kind, "do: lie"))
    assert problem.startswith(f"home.yaml:21: {kind} can never come, since ben {cause}.")


def test_an_anomaly_after_its_person_is_removed_is_refused():
    [problem] = problems(home("  ben: {removed: 1h, anomalies: [{type: fall, at: 90min}]}"))
    assert "ben is removed before it can" in problem


@pytest.mark.parametrize(
    "keys", ["do: sleep, label: Schlafen", "do: doze", "do: lie, label: Sleeping"]
)
def test_night_wandering_comes_an_hour_into_sleep_under_any_label(keys):
    [(kind, start, _)] = spans(dwellsim.run(sleeper("night_wandering", keys)), "incidents")
    assert (kind, start) == ("night_wandering", pytest.approx(15 * 3600, abs=5))  # at 23:00


def test_any_stove_that_someone_uses_can_be_left_on():
    script = "switch_on(camp_stove); wait(1min); switch_off(camp_stove); wait(2h);"
    ben = f'  ben: {{script: "{script}", anomalies: [{{type: stove_left_on, at: 0s}}]}}'
    assert seconds(dwellsim.run(home(ben)), "SELECT detail FROM incidents") == ["camp_stove"]


FALLS = "  ben: {anomalies: [{type: fall, at: 1h}]}"


@pytest.mark.parametrize("how", [{"duration": "10min"}, {"settings": {"duration": "10min"}}])
def test_a_shortened_run_says_what_it_cuts_off_and_its_folder_runs_again(how, capsys):
    run = dwellsim.run(home(FALLS), **how)
    assert run.summary["notes"] == ["The run ended before ben's fall."]
    assert dwellsim.run(run.path).summary["notes"] == run.summary["notes"]
    print_scenario(dwellsim.load(run.path), None)
    assert "ben's fall cannot come before" in capsys.readouterr().out
    assert "ben's fall cannot come" in problems(shutil.copy(run.path / "scenario.yaml", "."))[0]


def test_a_run_that_is_made_long_enough_is_not_refused():
    run = dwellsim.run(home("  ben: {anomalies: [{type: fall, at: 3h}]}"), duration="4h")
    assert [kind for kind, *_ in spans(run, "incidents")] == ["fall"]
    assert "notes" not in run.summary


def test_a_run_that_an_event_ends_has_not_cut_that_event_off():
    assert "notes" not in dwellsim.run(home(FALLS + "\nuntil: {event: fall}")).summary


def test_an_anomaly_that_happened_to_get_no_chance_is_noted():
    script = "chance(0) { switch_on(stove); switch_off(stove); }"
    ben = f'  ben: {{script: "{script}", anomalies: [{{type: stove_left_on, at: 0s}}]}}'
    assert dwellsim.run(home(ben)).summary["notes"] == ["The run ended before ben's stove_left_on."]


def test_a_parameters_default_after_the_end_keeps_an_event_off():
    file = home("  ben: {anomalies: [{type: fall, at: $when}]}\nparameters: {when: 1d}")
    dwellsim.load(file)
    assert "ben's fall cannot come" in problems(file, settings={"when": "5h"})[0]


def test_a_batch_may_sweep_past_the_end_but_not_stay_there():
    file, key = home(FALLS), "people.ben.anomalies.0.at"
    batch = dwellsim.batch(file, seeds=1, vary={key: ["3h", "1h"]}, workers=1, out="sweep")
    assert batch.runs["status"].to_pylist() == ["complete"] * 2
    with pytest.raises(dwellsim.InputError, match="ben's fall cannot come"):
        dwellsim.batch(file, seeds=1, vary={key: ["3h", "4h"]}, out="never")
    assert not Path("never").exists()


def test_the_studio_shows_the_problem():
    file = home("  ben: {joins: 3h}")
    assert "ben's joining cannot come" in jobs.check(file, None, {}, [], [])
