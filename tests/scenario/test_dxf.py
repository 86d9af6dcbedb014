"""A DXF drawing becomes rooms at their true size, however it was drawn."""

from pathlib import Path

import ezdxf
import numpy as np
import pytest
import shapely
from PIL import Image

import dwellsim
from dwellsim.core.errors import InputError
from dwellsim.importers.dxf.words import layer_role, storey_named
from dwellsim.space.spec import PlanSpec
from tests.needs import samples
from tests.scenario.dxf_drawings import Style, draw

FLAT = {
    "rooms": {
        "hall": {"polygon": [[4.5, 0], [6.5, 0], [6.5, 2.5], [8.5, 2.5], [8.5, 4], [4.5, 4]]},
        "bedroom": {"rect": [4.5, 4, 4, 4]},
        "bathroom": {"rect": [6.5, 0, 2, 2.5]},
        "living": {"rect": [0, 0, 4.5, 8]},
    },
    "doors": {f"d{n}": {"at": at} for n, at in enumerate([[5.5, 0], [6, 4], [7.5, 2.5], [4.5, 3]])},
    "windows": {"w1": {"at": [6.5, 8], "width": 2}, "w2": {"at": [0, 5.5], "width": 1.5}},
    "objects": {"bed": {"rect": [6.2, 5, 2.2, 1.8]}},
}
UPSTAIRS = {"landing": {"rect": [4.5, 0, 4, 8], "floor": 1}}
UPSTAIRS |= {"study": {"rect": [0, 0, 4.5, 5], "floor": 1}}
HOUSE = FLAT | {
    "rooms": FLAT["rooms"] | UPSTAIRS,
    "doors": FLAT["doors"] | {"up": {"at": [4.5, 3], "floor": 1}},
    "stairs": {"main": {"at": [5.5, 2]}},
}


def imported(file, **options):
    out = f"out{len(list(Path().glob('out*')))}"
    files, notes = dwellsim.import_(file, out, **options)
    return dwellsim.load(files[0]).spec.plan, " ".join(notes)


def areas(plan):
    return {name: room.area_m2() for name, room in plan.rooms.items()}


class Sketch:
    """A drawing in centimetres, made line by line."""

    def __init__(self, version="R2010"):
        self.document = ezdxf.new(version)
        self.document.header["$INSUNITS"] = 5
        self.space = self.document.modelspace()

    def line(self, *points, layer="WALLS"):
        self.space.add_polyline2d(points, dxfattribs={"layer": layer})
        return self

    def box(self, left, bottom, right, top, layer="WALLS"):
        return self.line(*shapely.box(left, bottom, right, top).exterior.coords, layer=layer)

    def faces(self, body):
        for ring in shapely.get_parts(body.boundary):
            self.line(*ring.coords)
        return self

    def swing(self, hinge, radius, start, layer="DOORS"):
        self.space.add_arc(hinge, radius, start, start + 90, dxfattribs={"layer": layer})
        return self

    def text(self, text, *at):
        self.space.add_text(text, height=15, dxfattribs={"insert": at, "layer": "TEXT"})
        return self

    def saved(self):
        self.document.saveas("sketch.dxf")
        return Path("sketch.dxf")


def two_rooms(version="R2010"):
    sketch = Sketch(version).box(0, 0, 400, 300).box(400, 0, 900, 300)
    return sketch.line((400, 100), (400, 190), layer="DOORS").swing((100, 0), 90, 0)


@pytest.mark.parametrize(
    "style",
    [
        Style(),
        Style("single", "arcs", "one", "cm", None, clutter=False),
        Style("outlines", "blocks", "xref", "in", "mm", origin=512_345 + 6_123_456j),
        Style("wide", "polylines", "german", "m", "in", turn=23, in_blocks=True),
        Style("hatch", "gaps", "french", "ft", None, turn=-8),
        Style("faces", "blocks", "numbers", "mm", "m"),
        Style("faces", "polylines", "one", "m", "mm", in_blocks=True),
    ],
    ids=lambda style: f"{style.walls}-{style.doors}-{style.layers}-{style.unit}",
)
def test_each_style_of_drawing_gives_the_rooms_that_were_drawn(style):
    plan, notes = imported(draw(FLAT, style))
    # Outer walls are 24 cm thick, and inner ones 12 cm, unless they are single lines.
    inner, outer = (0, 0) if style.walls == "single" else (0.06, 0.12)
    inside = shapely.box(outer, outer, 8.5 - outer, 8 - outer)
    clear = {
        name: (shapely.Polygon(room.corners()).buffer(-inner, join_style="mitre") & inside).area
        for name, room in PlanSpec.model_validate(FLAT).rooms.items()
    }
    assert areas(plan) == pytest.approx(clear, rel=0.02)
    assert f"with {sum(areas(plan).values()):.0f} m² of floor" in notes
    doors = sorted(door.at for door in plan.doors.values())
    left, top = np.min(plan.rooms["living"].corners(), axis=0) - outer
    assert np.array(doors) - (left, top) == pytest.approx(
        np.array(sorted(door["at"] for door in FLAT["doors"].values())), abs=0.04 + max(outer, 0.03)
    )
    assert sorted(w.width for w in plan.windows.values()) == pytest.approx([1.2, 1.7], abs=0.05)
    assert ("bed" if style.clutter else "assumed_bed") in plan.objects
    assert {"assumed_toilet", "assumed_sofa"} <= set(plan.objects)
    assert (plan.tile, plan.lighting) == (0.25, 2)
    # The top of the sheet was north, and the building stood anticlockwise from it.
    assert (plan.north or 0) == pytest.approx(style.turn, abs=0.1)
    assert "No door" not in notes and "doubtful" not in notes


def test_storeys_side_by_side_are_laid_on_each_other_and_joined_by_their_stairs():
    plan, notes = imported(draw(HOUSE, Style()))
    assert {n for n, room in plan.rooms.items() if room.floor == 1} == {"landing", "study"}
    assert plan.rooms["study"].rect[:2] == pytest.approx(plan.rooms["living"].rect[:2], abs=0.03)
    assert [stairs.floors for stairs in plan.stairs.values()] == [(0, 1)]
    assert [picture.floor for picture in plan.pictures.values()] == [0, 1]
    assert "FIRST FLOOR PLAN 1:50 is floor 1" in notes and "No door" not in notes


@pytest.mark.parametrize(
    ("titles", "rooms", "says"),
    [
        (("GROUND FLOOR - EXISTING", "GROUND FLOOR - PROPOSED"), {"office"}, "FLOOR - EXISTING."),
        (("Erdgeschoss Planung", "Erdgeschoss Bestand"), {"store"}, "Erdgeschoss Bestand."),
        (("GROUND FLOOR, WEST", "GROUND FLOOR, EAST"), {"store", "office"}, "on one floor"),
    ],
)
def test_two_plans_of_one_storey_are_not_stacked(titles, rooms, says):
    sketch = Sketch()
    for x, name, title in zip((0, 1500), ("Store", "Office"), titles, strict=True):
        sketch.box(x, 0, x + 600, 400).swing((x + 100, 0), 90, 0).text(name, x + 200, 200)
        sketch.text(title, x, -150)
        for step in range(8):
            sketch.line((x + 300 + 27 * step, 280), (x + 300 + 27 * step, 380), layer="STAIRS")
    plan, notes = imported(sketch.saved(), unit="cm")
    assert {name: room.floor for name, room in plan.rooms.items()} == dict.fromkeys(rooms, 0)
    assert says in notes and "taken as storeys" not in notes


@pytest.mark.parametrize("name", ["Office", "Room 101"])
def test_an_empty_office_gets_a_desk_for_each_ten_square_metres_and_draws_an_offices_power(name):
    sketch = Sketch().box(0, 0, 2000, 1000).swing((100, 0), 90, 0).text(name, 900, 500)
    sketch.line((500, 1000), (700, 1000), layer="WINDOWS")
    (file, _), _ = dwellsim.import_(sketch.saved(), "office.yaml", unit="cm")
    plan = dwellsim.load(file).spec.plan
    assert plan.tile == 0.5 and sum("desk" in each for each in plan.objects) == 20
    day = "start: 2025-03-04\nduration: 1d\npeople: {staff: {count: 15, routine: employee}}\n"
    file.write_text(file.read_text() + day)
    run = dwellsim.run(file, out="run", seed=1)
    rows = run.sql("SELECT use, sum(kwh) AS kwh FROM energy GROUP BY use").to_pylist()
    kwh = {row["use"]: row["kwh"] for row in rows}
    # 200 m² at 7.5 W/m² for 8 to 11 hours; 10 to 15 computers of 80 W for 6 to 9 hours.
    assert 12 <= kwh["lighting"] <= 16.5 and 4.8 <= kwh["electronics"] <= 11.3


def test_the_backdrop_lies_under_the_rooms():
    plan, _ = imported(draw(FLAT, Style("single", turn=30, clutter=False, named=False)))
    (picture,) = plan.pictures.values()
    image = np.array(Image.open(Path("out0", picture.file)).convert("L"))
    left, top, width, _ = picture.rect
    x, y, wide, _ = max(plan.rooms.values(), key=lambda room: room.area_m2()).rect
    dark = np.flatnonzero(image[round((y + 1.5 - top) / width * image.shape[1])] < 128)
    walls = left + dark * width / image.shape[1]
    assert all(abs(walls - wall).min() < 0.03 for wall in (x, x + wide, x + 6.5, x + 8.5))


def test_doors_and_windows_may_be_drawn_over_walls_that_have_no_gaps():
    sketch = two_rooms().line((500, 300), (700, 300), layer="WINDOWS")
    plan, _ = imported(sketch.text("Kitchen", 100, 200).text("Office (5m x 3m)", 600, 200).saved())
    assert areas(plan) == pytest.approx({"kitchen": 12, "office": 15}, rel=0.02)
    assert [door.width for door in plan.doors.values()] == pytest.approx([0.9, 0.9])
    assert [window.width for window in plan.windows.values()] == [2]


def test_thick_slanted_and_round_walls_give_rooms_to_their_faces():
    bay = shapely.Point(900, 250).buffer(250) | shapely.Polygon(
        [(0, 0), (900, 0), (900, 500), (200, 500)]
    )
    body = bay.boundary.buffer(30, join_style="mitre") | shapely.box(595, 0, 605, 500)
    body -= shapely.box(300, -40, 400, 40) | shapely.box(590, 200, 610, 290)
    plan, notes = imported(Sketch().faces(body).saved())
    clear = bay.buffer(-30, join_style="mitre") - shapely.box(595, 0, 605, 500)
    expected = sorted(part.area / 10_000 for part in clear.geoms)
    assert sorted(areas(plan).values()) == pytest.approx(expected, rel=0.04)
    assert sorted(door.width for door in plan.doors.values()) == pytest.approx([0.9, 1], abs=0.03)
    assert "No door" not in notes


def test_a_corridor_round_a_core_reaches_every_room():
    sketch = Sketch().box(0, 0, 1200, 1000).box(200, 200, 1000, 800).line((600, 200), (600, 800))
    sketch.swing((300, 0), 90, 0).swing((300, 200), 90, 0).swing((700, 200), 90, 0)
    plan, notes = imported(sketch.saved())
    assert sum(areas(plan).values()) == pytest.approx(120, rel=0.01)
    assert len(plan.doors) == 3 and "No door" not in notes


def test_a_room_with_no_door_is_listed():
    sketch = two_rooms().box(900, 0, 1200, 300).text("Archive", 1000, 150)
    assert "No door or stairs lead from the other rooms to: archive." in imported(sketch.saved())[1]


@pytest.mark.parametrize(
    ("version", "encoding", "names"),
    [
        ("R12", "cp1252", ("Küche", "Værksted")),
        ("R2000", "cp1251", ("Кухня", "Спальня")),
        ("R2000", "cp1252", ("Łazienka", "厨房")),  # written as \U+0141
        ("R2018", "cp1252", ("寝室", "Séjour")),
    ],
)
def test_names_are_read_in_any_code_page(version, encoding, names):
    sketch = two_rooms(version).text(names[0], 100, 200).text(names[1], 600, 200)
    sketch.document.encoding = encoding
    assert set(imported(sketch.saved())[0].rooms) == {name.lower() for name in names}


def test_names_come_from_mtext_and_attributes_without_their_sizes():
    sketch = two_rooms()
    sketch.space.add_mtext(
        r"{\fArial|b1;Schlafzimmer}\P12,0 m²", {"insert": (100, 200), "char_height": 15}
    )
    sketch.document.blocks.new("stamp").add_attdef("NAME", (0, 0))
    sketch.space.add_blockref("stamp", (600, 200)).add_attrib(
        "NAME", "Cuisine", (600, 200), {"height": 15}
    )
    plan, _ = imported(sketch.saved())
    kinds = {name: room.kind for name, room in plan.rooms.items()}
    assert kinds == {"schlafzimmer": "bedroom", "cuisine": "kitchen"}


def test_a_doubtful_unit_is_said_and_can_be_given():
    sketch = Sketch().box(0, 0, 400, 300)
    sketch.document.header["$INSUNITS"] = 0
    assert "doubtful: it may be inches" in imported(sketch.saved())[1]
    plan, notes = imported("sketch.dxf", unit="in")
    assert sum(areas(plan).values()) == pytest.approx(400 * 300 * 0.0254**2, rel=0.01)
    assert "doubtful" not in notes and "Check that this is a floor plan" in notes
    plan, _ = imported("sketch.dxf", unit="mm", scale="1:50")
    assert sum(areas(plan).values()) == pytest.approx(20 * 15, rel=0.01)


def test_layers_are_listed_and_can_be_chosen():
    file = two_rooms().line((650, 0), (650, 300), layer="plan$0$New").saved()
    plan, notes = imported(file)
    assert len(plan.rooms) == 2 and "Layer DOORS: 2 doors." in notes and "that): New." in notes
    assert len(imported(file, layers={"new": "walls"})[0].rooms) == 3
    with pytest.raises(InputError, match='Did you mean "WALLS"'):
        imported(file, layers={"WALS": "walls"})
    with pytest.raises(InputError, match='Did you mean "walls"'):
        imported(file, layers={"New": "wall"})


def test_a_drawing_with_no_rooms_becomes_a_backdrop_to_scale():
    file = Sketch().line((0, 0), (1000, 0), (1000, 600)).saved()
    (scenario, picture), notes = dwellsim.import_(file, "plans/barn.yaml")
    assert picture == Path("plans/barn-backdrop.png") and "No rooms were found" in notes[0]
    assert "rect: [0, 0, 10.4, 6.4]" in scenario.read_text()  # with a margin of 2 %


@pytest.mark.parametrize(
    ("name", "role"),
    [
        *[
            (name, "walls")
            for name in ("A-WALL-FULL", "x|I-WALL", "Innenwand", "Ydervægge", "墙体")
        ],
        *[(name, "walls") for name in ("Muros_ext", "Binnenmuren", "Стены", "Ściany", "Walls2")],
        *[(name, "none") for name in ("A-WALL-DIMS", "S-STEM-WALL", "Bemaßung", "A-ROOF")],
        *[(name, "doors") for name in ("A-DOOR", "Døre", "Deuren", "Innentüren")],
        *[(name, "walls") for name in ("Architektur_Wand", "Upstairs walls", "Lightweight walls")],
        ("Window frame", "windows"),
        ("Frame", "none"),
        ("Doors and windows", "openings"),
        ("A-DOOR-IDEN", "names"),
        ("walls$0$Structure", None),
    ],
)
def test_the_name_of_a_layer_says_what_it_holds(name, role):
    assert layer_role(name) == role


def test_titles_sort_the_storeys():
    for titles in (
        ["Kellergeschoss", "Erdgeschoss M 1:100", "1. OG", "2. Obergeschoss", "Dachgeschoss"],
        ["BASEMENT", "FIRST FLOOR PLAN", "2nd floor", "LEVEL 3"],
    ):
        levels = [*map(storey_named, titles)]
        assert levels == sorted(set(levels))
    assert storey_named("Kitchen") is None


def test_a_binary_file_gives_the_same_plan_under_any_name():
    expected = imported(draw(FLAT, Style()))[0]
    assert imported(draw(FLAT, Style(), "plan.bin", "bin"))[0] == expected


def test_lines_that_are_padded_with_spaces_give_the_same_plan():
    file = two_rooms().text("Küche", 100, 200).saved()
    expected = imported(file)
    file.write_bytes(file.read_bytes().replace(b"\n", b"  \r\n"))
    assert imported(file) == expected


def test_the_name_of_a_layer_cannot_add_to_the_scenario():
    file = two_rooms().text("Hall", 100, 200).saved()
    file.write_bytes(file.read_bytes().replace(b"  8\nTEXT\n", b"  8\nx\\U+000Aseed: 7 #\n"))
    files, notes = dwellsim.import_(file, "out")
    assert "Layer x seed: 7 #: 1 name." in notes and dwellsim.load(files[0]).spec.seed != 7


def test_damage_anywhere_gives_a_plan_or_a_clear_error():
    whole, outcomes = two_rooms("R12").saved().read_bytes(), set()
    start, random = whole.index(b"ENTITIES"), np.random.default_rng(1)
    for at in [0, 7, *random.integers(start, len(whole), 8)]:
        for damaged in (whole[:at], whole[:at] + whole[at:].replace(b"\n0.0", b"\nnan", 1)):
            Path("torn.dxf").write_bytes(damaged)
            try:
                dwellsim.import_("torn.dxf", f"out-{at}-{len(damaged)}")
                outcomes.add("read")
            except InputError as error:
                assert str(error).startswith("torn.dxf: ")
                outcomes.add("refused")
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize(
    ("count", "last", "says"), [(3, "b0", "holds itself"), (60, "line", "limit of 40 deep")]
)
def test_blocks_without_end_are_refused(count, last, says):
    sketch = Sketch()
    sketch.document.blocks.new("line").add_line((0, 0), (500, 0))
    for n in range(count):
        sketch.document.blocks.new(f"b{n}").add_blockref(
            f"b{n + 1}" if n + 1 < count else last, (0, 0)
        )
    sketch.space.add_blockref("b0", (0, 0))
    with pytest.raises(InputError, match=says):
        imported(sketch.saved())


def test_the_house_in_inches_has_the_rooms_whose_sizes_it_prints():
    plan, notes = imported(samples("plans") / "us_house_bishop_overland.dxf")
    assert "inches" in notes and "says millimetres" in notes and "No door" not in notes
    # The sizes in its rooms, in inches.
    printed = {"master_bedroom": (164, 168), "bedroom_2": (162, 132), "bath": (60, 97)}
    for name, (width, depth) in printed.items():
        assert areas(plan)[name] == pytest.approx(width * depth * 0.0254**2, rel=0.03)
    # Counted on the drawing: 11 hinged doors, 6 that slide, the garage's, and a bare doorway.
    assert (len(plan.doors), len(plan.windows)) == (19, 8)


def test_the_hackerspace_has_its_twelve_rooms_with_a_way_to_each():
    plan, notes = imported(samples("plans") / "dk_hackerspace_hal9k.dxf")
    assert len(plan.rooms) == 12 and "No door" not in notes
    assert areas(plan)["fællesrum"] == pytest.approx(60, rel=0.05)  # as printed in the rooms
    assert areas(plan)["værksted"] == pytest.approx(25, rel=0.05)
