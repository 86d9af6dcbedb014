"""Generated plans obey the rules that an architect would check, as they are written."""

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

import dwellsim
from dwellsim.homes import generate_home
from dwellsim.homes.dwellings import TYPES
from dwellsim.homes.geometry import block, shape_of
from dwellsim.options.homes import DWELLINGS, HomeOptions
from dwellsim.space.room_kinds import room_kind


def home(seed, **options):
    return YAML(typ="safe").load(generate_home(seed, HomeOptions(**options)).text)


def shape(entry):
    if "polygon" in entry:
        return shapely.Polygon(entry["polygon"])
    x, y, width, depth = entry["rect"]
    return shapely.box(x, y, x + width, y + depth)


def on_floor(plan, part, floor):
    return {name: each for name, each in plan[part].items() if each.get("floor", 0) == floor}


def rooms_at(rooms, opening):
    point = shapely.Point(opening["at"])
    return [name for name, room in rooms.items() if room.exterior.distance(point) < 1e-9]


@pytest.mark.parametrize("dwelling", DWELLINGS)
@settings(max_examples=12)
@given(seed=st.integers(0, 2**63 - 1))
def test_a_plan_is_one_that_could_be_built_and_lived_in(dwelling, seed):
    scenario = home(seed, size=dwelling)
    dwellsim.check(scenario)
    plan, below = scenario["plan"], None
    for floor in range(1 + (dwelling == "house")):
        rooms = {name: shape(room) for name, room in on_floor(plan, "rooms", floor).items()}
        whole = shapely.union_all(list(rooms.values()))
        assert whole.geom_type == "Polygon" and not whole.interiors
        assert whole.area == sum(room.area for room in rooms.values())
        assert below is None or below.contains(whole)
        below = whole

        pieces = [shape(each) for each in on_floor(plan, "objects", floor).values()]
        furniture = shapely.union_all(pieces)
        assert furniture.area == sum(piece.area for piece in pieces)
        assert all(any(room.contains(piece) for room in rooms.values()) for piece in pieces)

        windows = on_floor(plan, "windows", floor).values()
        assert all(whole.exterior.distance(shapely.Point(each["at"])) == 0 for each in windows)
        lit = {name for each in windows for name in rooms_at(rooms, each)}
        for name, room in rooms.items():
            if room_kind(name) in ("bedroom", "living", "study") and dwelling != "bedsit":
                assert name in lit and room.area >= 5
        for door in on_floor(plan, "doors", floor).values():
            assert furniture.distance(shapely.Point(door["at"])) >= 0.5
            assert {room_kind(name) for name in rooms_at(rooms, door)} != {
                "bathroom",
                "kitchen",
            } or (dwelling == "bedsit")


@pytest.mark.parametrize("seed", range(6))
def test_a_resident_can_walk_into_every_room_and_out_of_the_house(seed):
    scenario = home(seed, residents=1, size=DWELLINGS[1 + seed % 3])
    rooms = list(scenario["plan"]["rooms"])
    script = "".join(f"goto({room});" for room in rooms) + "leave();"
    run = dwellsim.run(scenario | {"people": {"ada": {"script": script}}}, duration="30min")
    assert set(run.positions["room"].to_pylist()) == {*rooms, None}


def test_a_seed_gives_the_same_home_and_other_seeds_give_other_plans():
    assert generate_home(7, HomeOptions()) == generate_home(7, HomeOptions())
    plans = [generate_home(seed, HomeOptions()).text.split("plan:")[1] for seed in range(30)]
    assert len({plan.split("climate:")[0] for plan in plans}) == 30


def test_another_kit_leaves_the_plan_and_the_people_as_they_are():
    grid, contacts = (home(3, kit=kit) for kit in ("grid", "contacts"))
    assert (grid["plan"], grid["people"]) == (contacts["plan"], contacts["people"])
    assert "motion" in {each["type"] for each in grid["sensors"].values()}
    assert "motion" not in {each["type"] for each in contacts["sensors"].values()}


@pytest.mark.parametrize("bedrooms", range(1, 6))
def test_the_least_and_greatest_area_that_are_offered_can_be_had(bedrooms):
    offered = [each for each in TYPES if each.private_rooms >= bedrooms]
    for area in (min(each.least_m2 for each in offered), max(each.most_m2 for each in offered)):
        scenario = home(1, household=",".join(["student"] * bedrooms), size=area)
        drawn = sum(shape(room).area for room in scenario["plan"]["rooms"].values())
        assert drawn == pytest.approx(area, rel=0.05)


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), min_size=1, max_size=4))
def test_the_outline_of_a_room_covers_just_its_tiles(sizes):
    tiles = frozenset().union(*(block(0, 0, *size) for size in sizes))
    boxes = [shapely.box(0, 0, width / 2, depth / 2) for width, depth in sizes]
    assert shape(shape_of(tiles)).equals(shapely.union_all(boxes))
