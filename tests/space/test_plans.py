import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dwellsim
from tests.homes import FLAT, flat, problems, rows, write


def load(**plan):
    return dwellsim.load(write("plan.json", {"plan": plan}))


def addresses(scenario, tiles):
    return {scenario.plan.frame.address(tile)[1:] for tile in tiles.tolist()}


def connected(scenario, first, second):
    plan, rooms = scenario.plan, scenario.plan.layout.rooms
    return len(plan.reachable(plan.home_region(rooms[first]), rooms[second])) > 0


def length_of(scenario, kind, material):
    walls = scenario.plan.layout.walls
    return sum(math.dist(w.start, w.end) for w in walls if (w.kind, w.material) == (kind, material))


TWO = {"a": {"rect": [0, 0, 4, 3]}, "b": {"rect": [4, 0, 2, 3]}}


def test_a_shared_wall_counts_once_with_the_heavier_material_less_its_openings():
    scenario = load(
        rooms=TWO | {"b": {"rect": [4, 0, 2, 3], "material": "brick"}},
        walls=[{"from": [0, 0], "to": [0, 1], "material": "metal"}],
        doors={"d": {"at": [4.1, 1.5]}},
        windows={"w": {"at": [2, 0], "width": 2}},
    )
    assert length_of(scenario, "wall", "brick") == pytest.approx(10 - 0.9)
    assert length_of(scenario, "wall", "drywall") == pytest.approx(11 - 1 - 2)
    assert length_of(scenario, "wall", "metal") == pytest.approx(1)
    assert length_of(scenario, "door", "wood") == pytest.approx(0.9)
    assert length_of(scenario, "window", "glass") == pytest.approx(2)


def test_rooms_connect_by_a_door_or_open_to_but_not_by_a_window():
    assert not connected(load(rooms=TWO), "a", "b")
    assert not connected(load(rooms=TWO, windows={"w": {"at": [4, 1]}}), "a", "b")
    assert connected(load(rooms=TWO, doors={"d": {"at": [4, 1]}}), "a", "b")
    assert connected(load(rooms=TWO | {"b": TWO["b"] | {"open_to": "a"}}), "a", "b")


@pytest.mark.parametrize("tile", [0.1, 0.25, 0.4, 0.5, 1])
@pytest.mark.parametrize("gap", [0, 0.1, 0.25, 0.5])
def test_a_door_works_on_any_tile_and_through_a_thick_wall(tile, gap):
    rooms = {"a": {"rect": [0, 0, 4.25, 3]}, "b": {"rect": [4.25 + gap, 0, 3, 3]}}
    assert connected(load(tile=tile, rooms=rooms, doors={"d": {"at": [4.25, 1]}}), "a", "b")


def test_a_door_by_a_corner_does_not_open_into_a_third_room():
    rooms = {"a": {"rect": [0, 0, 4, 6]}, "b": {"rect": [4, 0, 2, 3]}, "c": {"rect": [4, 3, 2, 3]}}
    scenario = load(rooms=rooms, doors={"d": {"at": [4, 2.9]}})
    assert connected(scenario, "a", "b")
    assert not connected(scenario, "a", "c")


def test_an_object_is_used_from_beside_it_but_not_through_a_wall():
    scenario = load(tile=1, rooms=TWO, objects={"fridge": {"rect": [3, 0, 1, 2]}})
    fridge = scenario.objects["fridge"]
    assert addresses(scenario, fridge.physical) == {(3, 0), (3, 1)}
    assert addresses(scenario, fridge.interact) == {(2, 0), (2, 1), (3, 2)}


def test_a_range_stops_at_walls():
    scenario = load(tile=1, rooms=TWO, objects={"lamp": {"at": [3.5, 1.5], "range": 2}})
    disc = {(x, y) for x in range(4) for y in range(3) if math.dist((x, y), (3, 1)) <= 2}
    assert addresses(scenario, scenario.objects["lamp"].interact) == disc


HOUSE = """\
plan:
  tile: 1
  rooms:
    cellar: {rect: [0, 0, 3, 1], floor: -1}
    hall: {rect: [0, 0, 3, 1]}
    attic: {rect: [0, 0, 3, 1], floor: 1}
  stairs:
    down: {at: [2.5, 0.5], floors: [0, -1], length: 4}
    up: {at: [2.5, 0.5]}
people:
  ada: {tile: [0, 0], floor: -1, speed: 2, script: "goto(0, 0, 1);"}
"""


def test_stairs_take_their_length_and_join_any_number_of_floors():
    run = dwellsim.run(write("house.yaml", HOUSE))
    assert rows(run, "positions", "time", "floor", "x") == [
        (0, -1, 0.5),
        (1, -1, 2.5),
        (3, 0, 2.5),
        (6, 1, 2.5),
        (7, 1, 0.5),
    ]


def test_a_floor_without_stairs_is_named():
    (message,) = problems(write("house.yaml", HOUSE.replace("    up: {at: [2.5, 0.5]}\n", "")))
    assert message.endswith("ada cannot reach tile (0, 0): no stairs lead from there to floor 1.")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[5, 0, 2, 4]", "[4, 0, 3, 4]", 'home.yaml:5: the room "bath" overlaps "living"'),
        ("at: [5, 1]", "at: [3, 2]", 'home.yaml:7: the door "bath_door" has no wall within'),
        ("at: [5, 1]", "at: [5, 1], width: 0.3", "home.yaml:7: nobody fits through the door"),
        ("[4.5, 3.5,", "[14.5, 3.5,", 'home.yaml:10: "fridge" lies outside the rooms'),
        ("[5, 0, 2, 4]", "[5, 0, 2, 4], open_to: livin", 'Did you mean "living"?'),
        ("[5, 0, 2, 4]", "[5, 0, 20000, 4000]", "home.yaml:2: the plan spans 320,080,000 tiles"),
    ],
)
def test_a_fault_in_the_plan_is_reported_once_at_its_line(old, new, expected):
    (message,) = problems(flat("goto(fridge);", FLAT.replace(old, new)))
    assert expected in message


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("    bath_door: {at: [5, 1]}\n", "", 'the room "bath" has no door.'),
        ("[4.5, 3.5, 0.5, 0.5]", "[4.5, 0.5, 0.5, 1]", 'the way is blocked by "fridge".'),
    ],
)
def test_an_unreachable_target_comes_with_its_cause(old, new, cause):
    (message,) = problems(flat("wait(1);\n  goto(shower);", FLAT.replace(old, new)))
    assert message.startswith(f'ada.ail:2:8: ada cannot reach "shower": {cause}')


def test_areas_past_the_limit_are_refused():
    sensors = {f"s{n}": {"type": "presence", "room": "hall"} for n in range(10_000)}
    plan = {"tile": 0.1, "rooms": {"hall": {"rect": [0, 0, 50, 50]}}}
    (message,) = problems(write("s.json", {"plan": plan, "sensors": sensors}))
    assert "more than the limit of 40,000,000 tiles" in message


@given(wall=st.integers(200, 300), side=st.sampled_from([-1, 1]), gap=st.integers(2, 20))
def test_whatever_is_placed_by_a_wall_stays_on_its_own_side(wall, side, gap):
    wall, x = wall / 100, (wall + side * gap) / 100
    rooms = {"a": {"rect": [0, 0, wall, 3]}, "b": {"rect": [wall, 0, 3, 3]}}
    plan = {
        "rooms": rooms | {"loft": {"rect": [0, 0, 6, 3], "floor": 1}},
        "stairs": {"up": {"at": [x, 0.1]}},
        "objects": {"shelf": {"rect": [x - 0.01, 1, 0.02, 1]}},
    }
    sensors = {"pir": {"type": "presence", "at": [x, 2.9], "range": 9}}
    data = {"plan": plan, "sensors": sensors, "people": {"ada": {"at": [x, 2.5]}}}
    scenario = dwellsim.load(write("s.json", data))
    layout, shelf = scenario.plan.layout, scenario.objects["shelf"]
    tiles = [*shelf.physical, *shelf.interact, *scenario.sensors[0].footprint.interact]
    tiles += [scenario.people[0].start, layout.stairs["up"].first]
    assert {layout.room_name(tile) for tile in tiles} == {"a" if side < 0 else "b"}


def test_a_long_thin_shape_keeps_its_length():
    scenario = load(rooms=TWO, objects={"screen": {"rect": [1.8, 0, 0.3, 2.4]}})
    assert addresses(scenario, scenario.objects["screen"].physical) == {(3, y) for y in range(5)}


@pytest.mark.parametrize("b", [[3.99, 0, 2, 3], [4.6, 0, 2, 3]])
def test_a_door_joins_rooms_that_overlap_a_little_or_stand_just_apart(b):
    assert connected(load(rooms=TWO | {"b": {"rect": b}}, doors={"d": {"at": [4, 1]}}), "a", "b")


def test_a_door_that_missed_its_room_is_named():
    (message,) = problems(flat("goto(bath);", FLAT.replace("at: [5, 1]", "at: [4, 0]")))
    assert message.endswith('"bath" has no door to another room ("bath_door" leads outdoors).')


def test_nobody_climbs_on_a_bed_to_use_what_stands_beside_it():
    objects = {"bed": {"rect": [0, 0, 2, 1], "interact": "top"}, "chest": {"rect": [2, 0, 1, 1]}}
    scenario = load(tile=1, rooms=TWO, objects=objects)
    assert addresses(scenario, scenario.objects["chest"].interact) == {(3, 0), (2, 1)}


def test_what_is_set_into_a_counter_is_used_from_the_floor_in_front():
    plan = {
        "rooms": TWO,
        "objects": {"counter": {"rect": [0, 0, 4, 1]}, "sink": {"at": [1.2, 0.2]}},
    }
    sensors = {"tap": {"type": "faucet", "at": [2.2, 0.2]}}
    scenario = dwellsim.load(write("s.json", {"plan": plan, "sensors": sensors}))
    assert addresses(scenario, scenario.objects["sink"].interact) == {(2, 2)}
    assert addresses(scenario, scenario.sensors[0].footprint.interact) == {(4, 2)}


def test_the_middle_of_a_wide_bed_is_out_of_reach_and_that_is_said():
    text = FLAT.replace("[0, 0, 2, 1]", "[1, 1, 2, 2]").replace(
        "room: bath", "rect: [1.5, 1.5, 1, 1]"
    )
    start, sensor = problems(flat("goto(bath);", text.replace("at: bed", "at: [2, 2]")))
    assert start.endswith('they start on "bed", with no free tile beside them.')
    assert '"M1" could never fire' in sensor
