"""Homes from Sweet Home 3D become plans that can be walked through."""

import cmath
import math
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.core import limits
from dwellsim.core.errors import InputError
from dwellsim.importers.scenarios import import_scenario
from tests.needs import samples
from tests.scenario.homes import (
    CATALOGUE,
    OPENINGS,
    archive,
    corners,
    element,
    home,
    level,
    piece,
    room,
    shell,
    walls,
)

QUARTER = math.pi / 2
BOX = shell(0, 0, 800, 400)
HALL = room("Hall", corners(5, 5, 795, 395))


def convert(file):
    (written,), notes = import_scenario([file], Path(tempfile.mkdtemp(dir=".")))
    return dwellsim.load(written), "\n".join(notes)


def imported(*parts):
    return convert(home(*parts))


def reached(scenario, start):
    """The rooms to which someone can walk from this one."""
    plan = scenario.plan
    region = plan.home_region(plan.layout.rooms[start])
    return {name for name, tiles in plan.layout.rooms.items() if len(plan.reachable(region, tiles))}


def kinds(scenario, family="object"):
    return {each.name: each.kind for each in scenario.plan.fixtures if each.family == family}


def refusal(*files):
    with pytest.raises(InputError) as caught:
        import_scenario(files, Path("out"))
    assert not Path("out").exists()
    return str(caught.value)


def test_the_sample_keeps_its_rooms_doors_and_windows_and_says_that_it_has_no_stairs():
    scenario, notes = convert(samples("plans") / "myHome.sh3d")
    plan = scenario.spec.plan
    # Counted in its Home.xml, where one room is upstairs and two are called 008.
    assert (len(plan.rooms), len(plan.doors), len(plan.windows)) == (11, 8, 6)
    assert reached(scenario, "room_001") == {n for n, r in plan.rooms.items() if r.floor == 0}
    assert plan.rooms["room_007"].rect == (12.89, 4.87, 3.75, 2.97)
    assert sorted(kinds(scenario).values()) == ["basin", "shower", "sink", "stove"]
    (upstairs,) = (name for name, each in plan.rooms.items() if each.floor == 1)
    assert f"No door or stairs lead from the other rooms to: {upstairs}." in notes
    assert "exit" not in kinds(scenario, "door").values()
    assert "No door leads outdoors" in notes


def test_rooms_along_the_faces_of_a_thick_wall_meet_in_its_middle_and_its_door_joins_them():
    scenario, _ = imported(
        shell(0, 0, 800, 400, thickness=40),
        walls((400, 20), (400, 380), thickness=80),
        room("Living room", corners(20, 20, 360, 380)),
        room("Study", corners(440, 20, 780, 380)),
        piece("door", 420, 200, angle=QUARTER, depth=100),
    )
    plan = scenario.spec.plan
    assert {name: each.rect for name, each in plan.rooms.items()} == {
        "living_room": (0, 0, 4, 4),
        "study": (4, 0, 4, 4),
    }
    assert [door.at for door in plan.doors.values()] == [(4, 2)]
    assert reached(scenario, "study") == {"living_room", "study"}


def test_a_wall_with_no_door_parts_two_rooms_and_that_is_said():
    scenario, notes = imported(BOX, walls((300, 0), (300, 400)), HALL)
    assert reached(scenario, "hall") == {"hall"}
    assert "No door or stairs lead" in notes


@pytest.mark.parametrize("edge", [400, 397, 380, 450], ids=["touch", "slit", "gap", "overlap"])
def test_rooms_with_no_wall_between_are_open_to_each_other(edge):
    scenario, _ = imported(
        BOX, room("a", corners(5, 5, edge, 395)), room("b", corners(400, 5, 795, 395))
    )
    assert reached(scenario, "a") == set(scenario.spec.plan.rooms) == {"a", "b"}
    assert sum(each.area_m2() for each in scenario.spec.plan.rooms.values()) == pytest.approx(32)


def test_walls_alone_give_rooms_named_after_their_furniture_and_gaps_are_ways_through():
    scenario, notes = imported(
        walls((100, 400), (0, 400), (0, 0), (800, 0), (800, 400), (200, 400)),
        walls((400, 0), (400, 150)),
        walls((400, 240), (400, 400)),
        piece("bed140x190", 600, 110),
        piece("cooker", 40, 40),
    )
    assert reached(scenario, "kitchen") == {"kitchen", "bedroom"}
    assert list(kinds(scenario, "door").values()) == ["exit"]
    assert "taken as rooms: kitchen, bedroom." in notes


def test_rooms_alone_are_a_plan_too():
    scenario, _ = imported(room("a", corners(0, 0, 300, 300)), room("a", corners(300, 0, 600, 300)))
    assert reached(scenario, "a") == {"a", "a_2"}


def test_a_corridor_round_a_room_is_two_halves_that_are_open_to_each_other():
    scenario, _ = imported(
        shell(0, 0, 900, 900),
        shell(300, 300, 600, 600),
        shell(100, 100, 140, 140),
        room("ring", corners(5, 5, 895, 895)),
        room("core", corners(305, 305, 595, 595)),
        piece("door", 450, 300),
    )
    assert reached(scenario, "core") == set(scenario.spec.plan.rooms) == {"core", "ring", "ring_2"}


def test_a_fenced_garden_is_outdoors_so_the_door_to_it_is_an_exit():
    scenario, notes = imported(
        BOX,
        HALL,
        shell(-500, -500, 1300, 900, height=100),
        room("Garden", corners(-500, -500, 1300, 900)),
        piece("door", 200, 400, name="Front door"),
    )
    assert list(scenario.spec.plan.rooms) == ["hall"]
    assert kinds(scenario, "door") == {"front_door": "exit"}
    assert "outdoor areas (1)" in notes


def test_a_round_wall_lies_on_the_circle_that_sweet_home_3d_gives_it():
    scenario, _ = imported(
        walls((1000, 500), (500, 500), (500, 0), (1000, 0)),
        walls((1000, 0), (1000, 500), arcExtent=math.radians(140)),
        piece("door", 1175, 250, angle=QUARTER),
    )
    (outline,) = (each.polygon for each in scenario.spec.plan.rooms.values())
    centre = (9.0900745, 2.5)  # from Wall.getXArcCircleCenter() in Sweet Home 3D 7.0
    bay = [math.dist(corner, centre) for corner in outline if corner[0] > 10]
    assert len(bay) >= 4
    assert bay == pytest.approx([math.dist((10, 0), centre)] * len(bay), abs=0.01)
    assert list(kinds(scenario, "door").values()) == ["exit"]


def test_what_reaches_the_floor_is_a_door_in_any_language():
    scenario, notes = imported(
        BOX,
        piece("door", 100, 0, name="Tür", catalogId=None),
        piece("window85x123", 250, 0, name="Fenster", catalogId=None),
        piece("frenchWindow85x200", 400, 0, name="Porte-fenêtre"),
        piece("doorFrame", 550, 0, name="Embrasure"),
        piece("serviceHatch", 700, 0, name="Passe-plat"),
        piece("window85x123", 400, 200, name="Skylight", elevation=250),
    )
    plan = scenario.spec.plan
    assert {name: (door.material, door.open) for name, door in plan.doors.items()} == {
        "tür": ("wood", False),
        "porte_fenêtre": ("glass", False),
        "embrasure": ("wood", True),
    }
    assert list(plan.windows) == ["fenster", "passe_plat"]
    assert "in no wall of a room (1)" in notes


def test_levels_become_floors_and_a_staircase_climbs_from_its_front_to_its_back():
    scenario, _ = imported(
        level("up", 262),
        level("cellar", -262),
        level("ground", 0),
        level("furniture", 0),
        level("idea", 0, viewable="false"),
        *(
            shell(0, 0, 800, 400, level=name) + room(name, corners(5, 5, 795, 395), level=name)
            for name in ("up", "cellar", "ground")
        ),
        walls((400, 0), (400, 400), level="idea"),
        piece("sofa", 400, 60, level="furniture"),
        piece("staircase", 50, 200, level="ground", name="Escalier", staircaseCutOutShape="M0,0"),
        piece("staircase", 750, 200, level="cellar", angle=math.pi),
    )
    plan = scenario.spec.plan
    assert {n: r.floor for n, r in plan.rooms.items()} == {"cellar": -1, "ground": 0, "up": 1}
    assert reached(scenario, "cellar") == {"cellar", "ground", "up"}
    assert plan.objects["sofa"].floor == 0
    assert plan.stairs["escalier"].at[1] > 2 > plan.stairs["escalier"].to[1]
    assert plan.stairs["staircase"].at[1] < 2 < plan.stairs["staircase"].to[1]


@pytest.mark.parametrize("catalogue_id", ["door", "doorFrame"])
def test_a_door_in_an_outer_wall_upstairs_is_no_way_out(catalogue_id):
    floors = [level("ground", 0), level("up", 262)] + [
        shell(0, 0, 800, 400, level=name) + room(name, corners(5, 5, 795, 395), level=name)
        for name in ("ground", "up")
    ]
    balcony = piece(catalogue_id, 200, 400, level="up", name="Balcony")
    scenario, notes = imported(
        *floors, balcony, piece("door", 600, 0, name="Front", level="ground")
    )
    assert kinds(scenario, "door") == {"balcony": "balcony_door", "front": "exit"}
    assert "taken as no way out: balcony." in notes and "No door leads outdoors" not in notes


def test_furniture_is_turned_taken_out_of_its_groups_and_known_by_its_catalogue_id():
    inner = element("furnitureGroup", piece("fittedBath", 100, 200, angle=QUARTER), name="inner")
    scenario, _ = imported(
        BOX,
        element("furnitureGroup", inner, name="outer", x=100, y=200, angle=1),
        element("furnitureGroup", piece("chair", 300, 300), name="hidden", visible="false"),
        piece("table", 400, 200, name="Stůl", angle=math.atan2(3, 4), width=200, depth=100),
        piece("washbasinWithCabinet", 700, 40, name="Lavabo"),
        piece("bedsideTable", 700, 300, name="Bedside table"),
        piece("bookcase", 550, 370, name="Old refrigerator", catalogId=None),
    )
    objects = scenario.spec.plan.objects
    assert kinds(scenario) == {
        "fittedbath": "shower",
        "stůl": "table",
        "lavabo": "basin",
        "bedside_table": "nightstand",
        "old_refrigerator": "fridge",
    }
    assert objects["fittedbath"].rect == pytest.approx((0.615, 1.11, 0.77, 1.78), abs=0.011)
    assert set(objects["stůl"].polygon) == {(3.5, 1), (5.1, 2.2), (4.5, 3), (2.9, 1.8)}


def test_rugs_and_hanging_lamps_are_in_nobodys_way_and_ornaments_are_left_out():
    scenario, notes = imported(
        BOX,
        piece("table", 200, 200),
        piece("laptop", 200, 200, elevation=74),
        piece("pendantLamp", 600, 100, name="Pendant"),
        piece("table", 600, 250, name="Rug", catalogId=None, height=1),
        piece("frame", 400, 7),
        piece("curtains", 600, 20),
    )
    objects = scenario.spec.plan.objects
    assert {name for name, each in objects.items() if each.walkable} == {"pendant", "rug"}
    assert set(objects) == {"table", "laptop", "pendant", "rug"}
    assert "lie on something (2)" in notes


def test_only_the_furniture_that_bars_a_door_is_made_walkable():
    scenario, notes = imported(
        BOX,
        walls((500, 0), (500, 400)),
        piece("door", 500, 200, angle=QUARTER),
        piece("bookcase", 525, 200, angle=QUARTER, width=150),
        piece("table", 200, 200),
    )
    assert len(reached(scenario, "room")) == 2
    assert "bar the way: bookcase." in notes


def test_a_resident_lives_a_day_in_an_imported_home():
    things = ("cooker", "fridgeFreezer", "sink", "toiletUnit", "fittedBath")
    file = home(
        shell(0, 0, 1000, 500),
        walls((700, 0), (700, 500)),
        piece("door", 700, 400, angle=QUARTER),
        piece("door", 100, 500),
        *(piece(model, 50 + 130 * n, 50, name="Ding") for n, model in enumerate(things)),
        piece("bed140x190", 880, 115, name="Bett"),
        piece("table", 300, 300, name="Tisch"),
        piece("chair", 300, 300, name="Stuhl"),
        piece("sofa", 550, 440, name="Sofa"),
    )
    (written,), _ = import_scenario([file], Path("home.yaml"))
    with written.open("a") as text:
        text.write("duration: 1d\npeople:\n  ada: {at: bett, routine: retiree}\n")
    activities = dwellsim.run(written).sql("SELECT DISTINCT activity FROM activities")
    assert {"sleep", "breakfast"} <= set(activities["activity"].to_pylist())


@settings(max_examples=25)
@given(st.randoms(use_true_random=False))
def test_every_room_of_a_turned_and_carelessly_drawn_house_with_doors_can_be_reached(random):
    turn = cmath.rect(1, angle := random.choice([0, random.uniform(0, math.tau)]))
    thickness, side = random.uniform(5, 50), random.uniform(250, 450)
    columns, rows = random.randint(1, 3), random.randint(1, 2)

    def at(column, row, inset=0j):
        slip = complex(random.uniform(-2, 2), random.uniform(-2, 2))
        point = (complex(column, row) * side + inset + slip) * turn
        return point.real, point.imag

    parts = [walls(at(c, 0), at(c, rows), thickness=thickness) for c in range(columns + 1)]
    parts += [walls(at(0, r), at(columns, r), thickness=thickness) for r in range(rows + 1)]
    for c, r in ((c, r) for c in range(columns) for r in range(rows)):
        parts += [piece("door", *at(c, r + 0.5), angle=angle + QUARTER)]
        parts += [piece("door", *at(c + 0.5, r), angle=angle)]
        inner = [
            at(c + x, r + y, complex(0.5 - x, 0.5 - y) * thickness) for x, y in corners(0, 0, 1, 1)
        ]
        parts += [room(random.choice([None, "no", "007", "$x", "Door"]), inner)] * random.randint(
            0, 2
        )
        for model in random.sample([m for m in CATALOGUE if m not in OPENINGS], 3):
            spot = at(c + random.random(), r + random.random())
            parts += [piece(model, *spot, angle=random.uniform(0, math.tau))]
    scenario, _ = imported(*parts)
    rooms = scenario.spec.plan.rooms
    assert len(rooms) == columns * rows
    assert reached(scenario, next(iter(rooms))) == set(rooms)


@settings(max_examples=25)
@given(st.randoms(use_true_random=False))
def test_any_scribble_gives_a_scenario_that_loads_or_else_a_message(random):
    step = random.choice([1, 7, 100])

    def point():
        return random.randrange(0, 900, step), random.randrange(0, 900, step)

    def some(most):
        return range(random.randint(0, most))

    parts = [
        walls(
            point(),
            point(),
            thickness=random.uniform(0, 60),
            arcExtent=random.choice([0, 0, 2, -5]),
        )
        for _ in some(8)
    ]
    parts += [room(random.choice([None, "a"]), [point() for _ in some(6)]) for _ in some(4)]
    parts += [
        piece(random.choice(list(CATALOGUE)), *point(), angle=random.uniform(0, 7))
        for _ in some(12)
    ]
    try:
        imported(*parts)
    except InputError as error:
        assert "has no rooms" in str(error)


def test_a_file_with_only_a_java_home_is_to_be_saved_again():
    assert "current version and save it again" in refusal(archive({"Home": b"\xac\xed\x00\x05"}))


def test_a_damaged_file_is_refused_wherever_the_damage_is():
    file = home(BOX, HALL)
    whole = file.read_bytes()
    for damaged in (b"", b"<home/>", whole[:-30], whole[:60] + bytes(20) + whole[80:]):
        file.write_bytes(damaged)
        assert refusal(file).startswith("home.sh3d: this is damaged")
    assert "holds no Home.xml" in refusal(archive({"a.txt": ""}))
    assert "cannot read" in refusal(Path("absent.sh3d"))
    assert "imported alone" in refusal(file, file)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_are_never_expanded(encoding):
    Path("secret.txt").write_text("secret")
    text = (
        f"<?xml version='1.0' encoding='{encoding}'?><!DOCTYPE home [<!ENTITY a 'ha'>"
        f"<!ENTITY b SYSTEM 'secret.txt'>]><home name='&a;'>&b;{BOX}</home>"
    )
    message = refusal(archive({"Home.xml": text.encode(encoding)}))
    assert "DOCTYPE" in message or "UTF-8" in message


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (walls((0, 0), ("NaN", 5)), 'Home.xml:3: this wall has "NaN" as its xEnd'),
        (element("wall", xStart=0), "Home.xml:3: this wall has no yStart."),
        (walls((0, 0), (5, 5), level="gone"), 'on the level "gone"'),
        ("<wall>", "not well-formed"),
        (walls((0, 0), (500, 0)), "has no rooms"),
        (shell(0, 0, 1e6, 1e6), "more than 100,000 square metres"),
        (" " * limits.FILE_BYTES, "its Home.xml is larger than the limit of 16 MB"),
        ("<wall/>" * 10_001, "limit of 10,000 walls"),
        ("<furnitureGroup>" * 50 + "</furnitureGroup>" * 50, "limit of 40 groups"),
        (
            "".join(walls((0, n), (900, n)) + walls((n, 0), (n, 900)) for n in range(400)),
            "meet more than 200,000 times",
        ),
    ],
    ids=lambda value: value[:12],
)
def test_a_faulty_or_oversized_home_is_refused_with_the_reason(parts, message):
    assert message in refusal(home(parts))


def test_an_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 1_000_000)
    file = archive({"Home.xml": "<home/>", "0": bytes(1_000_001)})
    assert "unpacked, this file is larger than the limit of 1 MB" in refusal(file)
