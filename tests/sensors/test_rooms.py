"""One entry with `rooms` stands for a sensor in each room of a kind."""

import pytest

import dwellsim
from tests.homes import problems, rows, write

HOUSE = """\
duration: 10min
plan:
  rooms:
    hall: {rect: [0, 3, 9, 2]}
    north_bedroom: {rect: [0, 0, 3, 3], open_to: hall}
    box: {rect: [3, 0, 3, 3], open_to: hall}
    snug: {rect: [6, 0, 3, 3], open_to: hall, kind: living}
  objects:
    bed: {rect: [3, 0, 1, 2]}
people:
  ada: {at: hall, script: "goto(box); if(box_pir == ON) { goto(north_bedroom); } wait(9);"}
sensors:
  pir: {type: motion, rooms: bedroom, hold: 5s}
"""


def house(*lines):
    return write("house.yaml", HOUSE + "".join(f"  {line}\n" for line in lines))


@pytest.mark.parametrize(
    ("kinds", "rooms"),
    [
        ("bedroom", ["north_bedroom", "box"]),  # by its name, and by its furniture
        ("[lounge, hall]", ["hall", "snug"]),
        ("all", ["hall", "north_bedroom", "box", "snug"]),
    ],
)
@pytest.mark.parametrize("kind", ["co2", "light", "power", "mmwave", "presence"])
def test_each_room_of_the_kinds_gets_a_sensor_named_after_it(kinds, rooms, kind):
    sensors = dwellsim.load(house(f"s: {{type: {kind}, rooms: {kinds}}}")).spec.sensors
    made = {name: each.room for name, each in sensors.items() if each.type == kind}
    assert made == {f"{room}_s": room for room in rooms}


def test_they_read_as_if_they_were_written_out_and_a_run_folder_runs_again():
    each = {"type": "motion", "hold": "5s"}
    written = {f"{room}_pir": each | {"room": room} for room in ("north_bedroom", "box")}
    run = dwellsim.run(house())
    assert set(rows(run, "readings", "sensor")) == set(written)
    assert run.readings.equals(dwellsim.run(house(), settings={"sensors": written}).readings)
    assert run.readings.equals(dwellsim.run(run.path).readings)


def test_an_entry_with_the_name_of_one_of_them_takes_its_place():
    sensors = dwellsim.load(house("box_pir: {type: motion, room: box, hold: 9s}")).spec.sensors
    assert {name: each.hold for name, each in sensors.items()} == {
        "north_bedroom_pir": 5_000_000,
        "box_pir": 9_000_000,
    }


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("{type: co2, rooms: bedrom}", 'Did you mean "bedroom"?'),
        ("{type: co2, rooms: garage}", 'there is no kind of room named "garage"'),
        ("{type: co2, rooms: box}", "For that one room, write room: box."),
        ("{type: co2, rooms: []}", "at least 1"),
        ("{type: co2, rooms: all, room: box}", "it has both room and rooms"),
        ("{type: contact, rooms: all}", "one of: door, window, object"),
        ("{type: motion, rooms: all, faults: [{type: bias, size: 1}]}", "only two states"),
    ],
)
def test_a_problem_is_reported_once_and_at_the_entrys_line(entry, expected):
    (message,) = problems(house(f"s: {entry}"))
    assert message.startswith("house.yaml:14:") and expected in message


def test_a_faulty_entry_does_not_make_its_sensors_unknown_to_other_sections():
    settings = {"sensors.pir.hold": "soon", "people": {}, "until": {"reading": {"box_pir": "ON"}}}
    (message,) = problems(house(), settings=settings)
    assert "is not a duration" in message


def test_two_entries_may_not_make_the_same_name():
    settings = {"plan.rooms": {"a": {"rect": [0, 0, 9, 3]}, "a_b": {"rect": [0, 3, 9, 2]}}}
    settings |= {"sensors": {name: {"type": "co2", "rooms": "all"} for name in ("b_c", "c")}}
    (message,) = problems(house(), settings=settings | {"people": {}})
    assert '"b_c" makes a sensor "a_b_c" too' in message


def test_placement_replaces_them_as_it_does_any_motion_sensors():
    """The one that a script names stays."""
    placed = dwellsim.place(house(), sensors=1, seeds=1, out="placed")
    assert set(dwellsim.load(placed.path).spec.sensors) == {"box_pir", "motion_1"}
