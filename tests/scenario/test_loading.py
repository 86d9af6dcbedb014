import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

import dwellsim
from dwellsim.examples import examples
from dwellsim.scenario.parameters import escape
from dwellsim.scenario.saving import scenario_files
from dwellsim.scenario.schema import json_schema
from tests.homes import FLAT, flat, problems, same_tables, write
from tests.mutations import changed, paths_in

KNOBS = "parameters:\n  pace: {default: 0.9, min: 0.3, max: 2}\n" + FLAT.replace(
    "speed: 1", "speed: $pace"
)


def test_a_plan_of_one_room_and_a_person_is_enough():
    text = "plan: {rooms: {hall: {rect: [0, 0, 3, 3]}}}\nsensors:\npeople:\n  ada:\n"
    assert dwellsim.run(write("s.yaml", text), duration="1h").positions.num_rows == 1


@pytest.mark.parametrize("name", ["no", "on", "007", "1e3", "null", "true", "2025-01-01", "=1+1"])
def test_a_name_stays_a_name_there_and_back(name):
    text = FLAT.replace("M1", name).replace("ada:", f"{name}:").replace("fridge", f"{name}x")
    run = dwellsim.run(flat("goto(bath);", text))
    assert run.sql("SELECT DISTINCT sensor, cause FROM readings").to_pylist() == [
        {"sensor": name, "cause": name}
    ]
    assert same_tables(dwellsim.run(run.path), run)


def test_faults_in_keys_values_sensors_and_scripts_come_together():
    text = "duration: 7\n" + FLAT.replace("room: bath", "room: bth").replace("television", "telly")
    text = text.replace("fridge: {rect", "fridge: {rekt") + "  ben: {sped: 2}\n"
    script = "goto(fridge); interact(tv, ON); goto(M1);\ngoto(showr);"
    starts = [
        'ada.ail:2:6: there is no object, room or sensor named "showr". Did you mean "shower"?',
        "home.yaml:1: duration: the duration 7 needs a unit, such as 7s or 7d.",
        'home.yaml:11: there is no key named "rekt". Did you mean "rect"?',
        'home.yaml:14: there is no room named "bth". Did you mean "bath"?',
        'home.yaml:15: there is no sensor type named "telly".',
        'home.yaml:18: there is no key named "sped". Did you mean "speed"?',
    ]
    messages = problems(flat(script, text))
    assert [
        message[: len(start)] for message, start in zip(messages, starts, strict=True)
    ] == starts


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("tile: 0.5", "tile: 0,5", ':2: plan.tile should be a number, not "0,5". Write decimals'),
        ("tile: 0.5", "tile: .nan", ":2: plan.tile should be a number"),
        ("speed: 1", "speed: 0", ":16: people.ada.speed should be greater than or equal to 0.01"),
        ("[0, 0, 5, 4]", "[0, 0, 5]", ":4: plan.rooms.living.rect has too few numbers, only 3."),
        ("tile: 0.5", "tile:\xa00.5", "There is a non-breaking space"),
        ("  tile", "\ttile", ":2:1: this is not valid YAML"),
        ("[0, 0, 5, 4]}", "[0, 0, 5, 4]", "brackets and quotes from line 4 on."),
        ("    bath:", "    living:", ':5: "living" is given on line 4 already.'),
        ("tile: 0.5", "tile: !!python/object/apply:os.getcwd []", ":2: a scenario is plain data"),
        ("plan:", "format: 2\nplan:", ":1: format: version 2 is newer than this dwellsim reads."),
        ("plan:", "timezone: copenhagen\nplan:", 'Did you mean "Europe/Copenhagen"?'),
        ("plan:", "start: 03/04/2025\nplan:", '"03/04/2025" may be 3 April 2025 or 4 March 2025.'),
        ("plan:", "start: 2025-03-03+02:00\nplan:", "is not a date, or a date and time."),
        ("people:", "agents:", ':15: there is no key named "agents".'),
        ("room: bath", "room:bath", 'put a space after the colon in "room:bath".'),
        ("room: bath", "room: bath, floor: 1", '"M1" belongs to something on floor 0, not 1.'),
        ("at: bed", "at: bed, floor: 1", '"bed" is on floor 0, not 1.'),
        ("at: bed", "at: [5, 3]", ":16: ada cannot start there: [5, 3] is inside a wall."),
        ("at: [2, 3.9]", "at: [5, 3]", 'is right on the wall between "bath" and "living".'),
        ("at: [5, 1]", "at: [5, 1], width: 90", "is 90 m wide, but its piece of wall is only 4 m"),
        ("ada.ail", "'wait(1); // a\n    wait(2);'", 'Start the script with "|"'),
        ("plan:", "start: 06:00\nplan:", "is not a date, or a date and time."),
        ("plan:", "timezone: CET\nstart: 2025-03-30 02:30\nplan:", "the clocks skip that hour."),
        ("plan:", "timezone: CET\nstart: 2025-10-26 02:30\nplan:", "comes twice in CET."),
        ("room: bath", "at: [4.7, 3.7]", ':13: "M1" could never fire'),
        ("room: bath", "room: bath, door: bath_door", "it has both room and door."),
        ("ada.ail", "adda.ail", ':16: there is no file "adda.ail" beside the scenario. Did you'),
        ("speed: 1", "speed: $pace", ':16: there is no parameter named "pace".'),
    ],
)
def test_a_fault_in_the_file_is_reported_once_with_its_line(old, new, expected):
    (message,) = problems(flat(text=FLAT.replace(old, new)))
    assert message.startswith("home.yaml:")
    assert expected in message


@pytest.mark.parametrize(
    "start",
    [
        "2025-03-24 06:00",
        "2025-03-24T05:00:00Z",
        "2025-03-24 07:00 UTC+2",
        "2025-03-24 04:00-0100",
        "2025-03-24 06.00",
        "2025/3/24 6:00",
        "24.03.2025 06:00",
        "3/24/2025 6:00 AM",
        "24 March 2025, 06:00",
    ],
)
def test_every_clear_spelling_of_the_start_is_the_same_moment(start):
    scenario = dwellsim.load(flat(text=f"start: {start}\ntimezone: europe/copenhagen\n{FLAT}"))
    assert scenario.spec.start.isoformat() == "2025-03-24T06:00:00+01:00"


def test_windows_line_ends_a_byte_order_mark_and_json_change_nothing():
    script = "// a comment\ngoto(bath);\nwait(20);\n"
    clean = dwellsim.run(flat(script))
    saved = [f"\ufeff{text}".replace("\n", "\r\n") for text in (script, FLAT)]
    assert same_tables(dwellsim.run(flat(*saved)), clean)
    as_json = json.dumps(YAML(typ="safe").load(FLAT), indent="\t")
    assert same_tables(dwellsim.run(write("home.json", as_json)), clean)


def test_decomposed_accents_and_spaces_round_a_name_change_nothing():
    text = FLAT.replace("fridge", "cafe\u0301").replace("M1", "' M1 '").replace("bath:", "bäth:")
    run = dwellsim.run(
        flat("goto(café); goto(M1);", text.replace("room: bath", "room: ba\u0308th"))
    )
    assert run.summary["sensors"] == {"M1": 1, "tv": 0}


def test_anchors_and_merges_work_and_setting_one_use_leaves_the_other():
    text = FLAT.replace("M1: {", "M1: &m {").replace(
        "  tv:", "  M2: *m\n  M3: {<<: *m, period: 9s}\n  tv:"
    )
    sensors = dwellsim.load(flat(text=text), settings={"sensors.M1.period": "1s"}).spec.sensors
    assert [sensors[name].period for name in ("M1", "M2", "M3")] == [1e6, 5e6, 9e6]


@pytest.mark.parametrize(
    ("settings", "speed"),
    [({}, 0.9), ({"pace": "1.5"}, 1.5), ({"pace": 2}, 2), ({"people.ada.speed": "7"}, 7)],
)
def test_set_takes_a_parameter_or_a_dotted_path(settings, speed):
    assert dwellsim.load(flat(text=KNOBS), settings=settings).spec.people["ada"].speed == speed


def test_set_reaches_settings_that_the_file_leaves_out():
    spec = dwellsim.load(flat(), settings={"climate.outdoor.temperature": "0"}).spec
    assert spec.climate.outdoor.temperature == 0


def test_set_reaches_into_lists_and_adds_entries():
    settings = {"plan.rooms.bath.rect.2": "3", "sensors.M9": "{type: floor, room: living}"}
    spec = dwellsim.load(flat(), settings=settings).spec
    assert (spec.plan.rooms["bath"].rect, spec.sensors["M9"].room) == ((5, 0, 3, 4), "living")


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("pace", "9", 'the parameter pace must be at most 2, not "9".'),
        ("pase", "1", 'there is no parameter or key named "pase". Did you mean "pace"?'),
        ("people.adda.speed", "1", 'there is no entry of people named "adda". Did you mean "ada"?'),
        ("people.ada.sped", "1", 'there is no key named "sped". Did you mean "speed"?'),
        ("plan.tile", "big", 'plan.tile should be a number, not "big".'),
        ("plan.tile.x", "1", 'tile is a single value, with no "x" inside.'),
    ],
)
def test_a_bad_setting_is_blamed_on_the_option(key, value, expected):
    assert problems(flat(text=KNOBS), settings={key: value}) == [
        f"settings={ {key: value} }: {expected}"
    ]


@pytest.mark.parametrize("script", ["../secret.ail", "link.ail", "{absolute}"])
def test_a_scenario_reads_nothing_outside_its_folder(script):
    secret = write("secret.ail", "hunter2").absolute()
    scenario = write("inner/home.yaml", FLAT.replace("ada.ail", script.format(absolute=secret)))
    Path("inner/link.ail").symlink_to(secret)
    (message,) = problems(scenario)
    assert "is outside the scenario's folder" in message


names = st.text("ab01 :#-'\"\\,[{é$?~<*&!", min_size=1, max_size=5).map(str.strip).filter(bool)


@settings(max_examples=150)
@given(room=names, sensor=names, person=names)
def test_any_names_survive_being_saved_and_loaded(room, sensor, person):
    data = {
        "plan": {"rooms": {room: {"rect": [0, 0, 1, 1]}}},
        "sensors": {sensor: {"type": "presence", "room": escape(room)}},
        "people": {person: {}},
    }
    scenario = dwellsim.load(write("s.json", data), settings={"name": "s"})
    for name, text in scenario_files(scenario, "s.yaml", defaults=True, changes={}).items():
        write(name, text)
    assert dwellsim.load("s.yaml").spec.model_dump() == scenario.spec.model_dump()
    assert scenario.spec.sensors[sensor].room == room


STARTER = YAML(typ="base").load(examples()["starter"] / "scenario.yaml")
STARTER["people"]["ada"]["script"] = "goto(sofa); interact(tap, TURN_ON); goto(1, 3); wait(9);"
odd = st.sampled_from(
    [None, "", "x", "bed", "$pace", -1, 0, 0.01, 3, 1e30, [], {}, [1, 2], {"a": 1}, True]
)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(paths_in(STARTER)), odd), min_size=1, max_size=2))
def test_a_scenario_with_any_value_replaced_runs_or_is_refused_with_a_line(changes):
    data = STARTER
    for path, value in sorted(changes, key=lambda change: -len(change[0])):
        data = changed(data, path, value)
    try:
        scenario = dwellsim.load(write("s.json", data))
    except dwellsim.InputError as error:
        assert all(problem.place.line for problem in error.problems)
    else:
        assert dwellsim.run(scenario, duration="1min").complete


@pytest.mark.parametrize("name", examples())
def test_the_json_schema_takes_each_example_and_refuses_slips(name):
    data = YAML(typ="base").load(examples()[name] / "scenario.yaml")
    typed = YAML(typ="safe").load(examples()[name] / "scenario.yaml")
    typed |= {"start": data["start"]} if "start" in data else {}
    validator = jsonschema.Draft202012Validator(json_schema())
    validator.check_schema(validator.schema)
    validator.validate(typed)
    for slip in (
        {"sensor": {}},
        {"seed": "many"},
        {"sensors": {"s": {"type": "toilet", "flow": 1}}},
    ):
        assert not validator.is_valid(typed | slip)
