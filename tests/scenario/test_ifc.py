"""Architects' IFC models become plans with the right rooms, walls and ways."""

import math
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely import Point, Polygon, box

import dwellsim
from dwellsim.core import extras, limits
from dwellsim.importers.ifc.convert import model_scenario
from dwellsim.importers.ifc.reading import read_file
from dwellsim.importers.plans.vocabulary import kind_of_object, kind_of_room, material_of
from dwellsim.radio.obstacles import obstacles_in
from dwellsim.space.fixtures import rooms_beside
from tests.needs import samples
from tests.scenario.ifc_files import Building, flat, sector
from tests.scenario.test_sweethome import convert, kinds, reached, refusal


def imported(building):
    """In this process, which is quicker."""
    text, notes = model_scenario(Path("model.ifc"), read_file(building.write()))
    file = Path(tempfile.mkdtemp(dir=".")) / "plan.yaml"
    file.write_text(text, encoding="utf-8")
    return dwellsim.load(file), "\n".join(notes)


def areas(scenario):
    return {name: room.area_m2() for name, room in scenario.spec.plan.rooms.items()}


def exits(scenario):
    """The rooms that have a way out."""
    names = list(scenario.plan.layout.rooms)
    return sorted(names[max(each.rooms)] for each in scenario.plan.fixtures if each.kind == "exit")


def is_whole(scenario):
    return reached(scenario, exits(scenario)[0]) == set(scenario.spec.plan.rooms)


def loss_between(scenario, first, second):
    """The decibels of the walls on a line that passes 1.2 m beside the rooms' middles."""
    rooms = scenario.spec.plan.rooms
    a, b = (complex(*Polygon(rooms[name].corners()).centroid.coords[0]) for name in (first, second))
    total, along = 0, (b - a) / abs(b - a)
    for wall in obstacles_in(scenario.spec.plan, scenario.site):
        p, q = ((complex(wall[f"x{n}"], wall[f"y{n}"]) - a) / along - 1.2j for n in "01")
        total += wall["loss"] * (p.imag * q.imag < 0 < p.real < abs(b - a))
    return total


def outer_wall_m(scenario):
    layout = scenario.plan.layout
    return sum(math.dist(w.start, w.end) for w in layout.walls if -1 in rooms_beside(layout, w))


def test_the_house_has_the_areas_that_its_file_states_and_a_retiree_can_live_in_it():
    scenario, _ = convert(samples("plans") / "AC20-FZK-Haus.ifczip")
    # Each space's GrossFloorArea.
    stated = {"schlafzimmer": 22.07, "bad": 12.5, "buero": 12.98, "wohnen": 25.99, "flur": 11.53}
    assert areas(scenario) == pytest.approx(stated | {"küche": 16.31, "galerie": 107.16}, rel=0.01)
    assert is_whole(scenario) and exits(scenario) == ["flur", "wohnen"]
    assert (scenario.spec.plan.north, len(scenario.spec.plan.windows)) == (50, 11)
    plan = scenario.spec.plan.model_dump(by_alias=True, exclude_defaults=True)
    life = {"people": {"ada": {"routine": "retiree"}}, "duration": "1d"}
    run = dwellsim.run(
        {"plan": plan, "sensors": {"pir": {"type": "motion", "rooms": "all"}}} | life
    )
    assert {"bad_pir", "küche_pir", "schlafzimmer_pir"} <= set(run.readings["sensor"].to_pylist())


def test_the_two_dwellings_of_the_duplex_stay_apart_and_each_has_its_own_ways_out():
    scenario, notes = convert(samples("plans") / "Duplex_A_20110907.ifczip")
    first, second = (reached(scenario, f"foyer_{flat}101") for flat in "ab")
    assert len(first) == len(second) == 11 and first.isdisjoint(second)
    assert {"bedroom_1_a202", "utility_a205", "kitchen_a103"} <= first
    assert exits(scenario) == ["foyer_a101", "foyer_b101", "living_room_a102", "living_room_b102"]
    assert len(scenario.spec.plan.doors) == 14
    assert "No door" not in notes and "left out as outdoors: roof." in notes
    assert loss_between(scenario, "bedroom_2_b203", "bedroom_1_a202") == pytest.approx(6.9)


def test_every_room_of_the_institute_but_its_two_closed_attics_is_reached_from_its_door():
    scenario, notes = convert(samples("plans") / "AC11-Institute-Var-2-IFC.ifczip")
    plan = scenario.spec.plan
    assert [len(part) for part in (plan.rooms, plan.doors, plan.windows, plan.stairs)] == [
        80,
        77,
        206,
        4,
    ]
    assert is_whole(scenario) and "with no door: dachboden_2, dachboden_1." in notes
    assert areas(scenario)["seminarraum"] == pytest.approx(132.24) and plan.tile == 0.5


@settings(max_examples=12)
@given(
    st.sampled_from(["IFC2X3", "IFC4", "IFC4X3"]),
    st.sampled_from(["m", "mm", "ft"]),
    st.floats(-180, 180),
    st.sampled_from([(0, 0, 0), (461_234.5, 5_432_109.8, 312.4)]),
    st.sampled_from([0.1, 0.3, 0.55, 0.9]),
    st.booleans(),
)
def test_schema_unit_and_position_change_nothing(schema, unit, degrees, origin, thick, spaces):
    how = {"schema": schema, "unit": unit, "degrees": degrees, "origin": origin}
    scenario, notes = imported(flat(spaces, thick, **how))
    plan, widths = scenario.spec.plan, np.array([3.9, 5.9]) - thick / 2
    assert sorted(areas(scenario).values()) == pytest.approx(widths * 4.8, rel=0.03)
    assert is_whole(scenario) and len(exits(scenario)) == 1 and "doubtful" not in notes
    assert {room.material for room in plan.rooms.values()} == {"concrete"}
    assert loss_between(scenario, *plan.rooms) == pytest.approx(6.9)  # one wall of brick
    assert outer_wall_m(scenario) == pytest.approx(
        2 * widths.sum() + 9.6, abs=0.05 + (thick > 0.6) * 2
    )
    # The window faces along the building's x axis, which is `degrees` anticlockwise of east.
    (window,), large = plan.windows.values(), max(plan.rooms.values(), key=lambda r: r.area_m2())
    x, y = np.subtract(window.at, Polygon(large.corners()).centroid.coords[0])
    bearing = math.degrees(math.atan2(x, -y)) - (plan.north or 0)
    assert math.cos(math.radians(bearing - 90 + degrees)) > 0.9999


@pytest.mark.parametrize(
    ("declared", "true", "word"),
    [("m", "mm", "millimetres"), ("mm", "m", "metres"), ("m", "ft", "feet")],
)
def test_a_wrong_unit_is_put_right_and_reported(declared, true, word):
    scenario, notes = imported(flat(unit=declared, drawn_in=true))
    assert areas(scenario) == pytest.approx({"chambre": 18.24, "séjour": 27.84}, rel=0.01)
    assert "The unit is doubtful" in notes and f"taken as {word}." in notes


def test_north_comes_from_the_map_conversion_and_the_site_gives_its_place():
    building = flat()
    building.site.RefLatitude, building.site.RefLongitude = (-33, -52, 0), (151, 12, 36)
    crs = building.file.createIfcProjectedCRS("EPSG:32756")
    # The x axis points 30° north of east, so north is 30° clockwise from the y axis.
    building.file.createIfcMapConversion(building.context, crs, 0.0, 0.0, 0.0, 0.75**0.5, 0.5)
    scenario, _ = imported(building)
    climate = scenario.spec.climate
    assert (scenario.spec.plan.north, climate.latitude, climate.longitude) == (30, -33.8667, 151.21)
    assert climate.height == 2.7


def test_zones_copies_plenums_and_terraces_are_listed_and_rooms_with_no_door_too():
    building = flat()
    building.space("Flat 1", box(0, 0, 10, 5))
    building.space("Copy", box(0.1, 0.1, 3.9, 4.9))
    building.solid("IfcSpace", "Plenum", (box(0.1, 0.1, 9.9, 4.9), 2.3, 2.8))
    building.space("Terrasse", box(4, -3, 10, -0.1))
    building.shell(0, 5, 3, 8)
    building.space("Chambre", box(0.1, 5.1, 2.9, 7.9), number="7")
    scenario, notes = imported(building)
    assert set(areas(scenario)) == {"chambre", "chambre_7", "séjour"} and exits(scenario) == [
        "séjour"
    ]
    for said in (
        "spaces: copy, flat_1.",
        "stand in: plenum.",
        "outdoors: terrasse.",
        "to: chambre_7.",
    ):
        assert said in notes


@pytest.mark.parametrize("way", ["touching", "gap", "opening", "lintel"])
def test_spaces_that_are_open_to_each_other_are_joined(way):
    building = Building()
    building.opening(building.shell(0, 0, 8, 4)[0], 2, 0)
    half = 0 if way == "touching" else 0.1
    building.space("Kitchen", box(0.1, 0.1, 4 - half, 3.9))
    building.space("Dining", box(4 + half, 0.1, 7.9, 3.9))
    if way == "opening":
        building.opening(building.wall((4, 0), (4, 4)), 4, 3, 90, 1.2, filling=None)
    elif way == "lintel":
        parts = ((0, 2.4, 0), (2.4, 3.6, 2.1), (3.6, 4, 0))
        building.solid("IfcWall", None, *((box(3.9, a, 4.1, b), z, 2.8) for a, b, z in parts))
    else:
        building.wall((4, 0), (4, 2))
    scenario, _ = imported(building)
    assert is_whole(scenario) and exits(scenario) == ["kitchen"]
    inner = [door for door in scenario.spec.plan.doors.values() if door.open]
    widths = {"touching": [], "gap": [1.8], "opening": [1.2], "lintel": [1.2]}
    assert [door.width for door in inner] == pytest.approx(widths[way], abs=0.02)


def test_spaces_drawn_to_the_middle_of_a_wall_are_parted_by_it():
    building = flat(spaces=False)
    building.space("A", box(0, 0, 4, 5))
    building.space("B", box(4, 0, 10, 5))
    scenario, _ = imported(building)
    assert areas(scenario) == {"a": 20, "b": 30} and is_whole(scenario)
    assert loss_between(scenario, "a", "b") == pytest.approx(6.9)


@pytest.mark.parametrize("spaces", [True, False])
@pytest.mark.parametrize("degrees", [10, 33, 45, 71])
def test_doors_lead_through_round_and_slanted_walls(degrees, spaces):
    building, inside = Building(), box(0.1, 0.1, 11.9, 9.9)
    building.opening(building.shell(0, 0, 12, 10)[2], 2, 10)
    arc = building.solid("IfcWall", None, (sector((0, 0), 3.9, 4.1, 0, 90), 0, 2.8))
    turn = math.radians(degrees)
    building.opening(arc, 4 * math.cos(turn), 4 * math.sin(turn), degrees + 90)
    lean = degrees / 15
    slanted = building.wall((6, 0), (6 + lean, 10))
    building.opening(slanted, 6 + lean / 2, 5, math.degrees(math.atan2(10, lean)))
    middle = Polygon([(6, 0), (6 + lean, 10), (20, 10), (20, 0)])
    drawn = {
        "round": inside & sector((0, 0), 0.01, 3.9, 0, 90),
        "hall": inside - Point(0, 0).buffer(4.1) - middle.buffer(0.1),
        "end": inside & middle.buffer(-0.1),
    }
    for name, shape in drawn.items() if spaces else ():
        building.space(name, shape)
    scenario, _ = imported(building)
    wanted = sorted(shape.area for shape in drawn.values())
    assert sorted(areas(scenario).values()) == pytest.approx(wanted, rel=0.02)
    assert is_whole(scenario) and len(exits(scenario)) == 1 and len(scenario.spec.plan.doors) == 3
    assert outer_wall_m(scenario) == pytest.approx(inside.length - 0.8, abs=1.5)


def test_a_corridor_round_a_core_is_one_room_with_no_wall_across_it():
    building = Building()
    building.opening(building.shell(0, 0, 12, 10)[0], 6, 0)
    building.opening(building.shell(3, 3, 9, 7)[2], 6, 7)
    ring = box(0.1, 0.1, 11.9, 9.9) - box(2.9, 2.9, 9.1, 7.1)
    building.space("Corridor", ring)
    building.space("Core", box(3.1, 3.1, 8.9, 6.9))
    scenario, _ = imported(building)
    assert areas(scenario) == pytest.approx({"corridor": ring.area, "core": 22.04})
    lengths = (math.dist(wall.start, wall.end) for wall in scenario.plan.layout.walls)
    assert sum(lengths) == pytest.approx(ring.length + 19.2) and is_whole(scenario)


def two_storeys(upper_space=True):
    building = Building(origin=(0, 0, 100))
    building.storey("Footing", -1.6)
    building.shell(0, 0, 10, 6, height=1.6)
    building.storey("A", 0)
    building.opening(building.shell(0, 0, 10, 6)[0], 8, 0)
    building.space("Hall", box(0.1, 0.1, 9.9, 5.9))
    building.storey("B", 3.6)
    building.upper_walls = building.shell(0, 0, 10, 6)
    if upper_space:
        building.space("Loft", box(0.1, 0.1, 9.9, 5.9))
    building.storey("Roof", 6.5)
    building.solid("IfcSlab", None, (box(0, 0, 10, 6), -0.1, 0))
    building.shell(0, 0, 10, 6, height=1)
    building.z = 0
    return building


@pytest.mark.parametrize("form", ["solid", "parts", "loose flights", "block", "no space above"])
def test_stairs_join_two_floors_however_they_are_modelled(form):
    building = two_storeys(form != "no space above")
    if form in ("solid", "no space above"):
        building.flight(2, 2, 1.8, 0, 3.6, 2.5, "IfcStair")
    elif form == "block":
        building.solid("IfcStair", None, (box(2, 2, 6, 4.5), 0, 3.6))
    else:
        flights = [
            building.flight(2, 0.4, 1.8, 0, 1.8, 2.5),
            building.flight(3.8, 3, -1.8, 1.8, 3.6, 2.5),
        ]
        if form == "parts":
            building.link("IfcRelAggregates", building.entity("IfcStair"), flights)
    scenario, _ = imported(building)
    (stairs,) = scenario.spec.plan.stairs.values()
    assert (stairs.floors, stairs.width, stairs.length) == ((0, 1), 2.5, 7.2)
    assert len(areas(scenario)) == 2 and is_whole(scenario)
    assert form == "block" or stairs.at[0] == pytest.approx(2.05)


@pytest.mark.parametrize("has_stairs", [True, False])
def test_an_outer_door_upstairs_is_an_exit_only_for_rooms_that_have_no_other(has_stairs):
    building = two_storeys()
    if has_stairs:
        building.flight(2, 2, 1.8, 0, 3.6)
    building.z = 3.6
    building.opening(building.upper_walls[0], 5, 0)
    assert exits(imported(building)[0]) == (["hall"] if has_stairs else ["hall", "loft"])


def test_a_curtain_wall_is_windows_round_its_door():
    building = Building()
    building.wall((0, 0), (0, 5), (8, 5), (8, 0))
    panes = [
        building.solid("IfcPlate", None, (box(x + 0.03, -0.01, x + 1.97, 0.01), 0, 2.8))
        for x in (0, 2, 6)
    ]
    door = building.opening(None, 5, 0, width=1.9)
    building.link("IfcRelAggregates", building.entity("IfcCurtainWall"), [*panes, door])
    building.space("Lobby", box(0.1, 0, 7.9, 4.9))
    scenario, _ = imported(building)
    widths = sorted(window.width for window in scenario.spec.plan.windows.values())
    assert widths == pytest.approx([1.9, 3.9], abs=0.1) and exits(scenario) == ["lobby"]


def test_buildings_near_each_other_are_kept_and_a_distant_one_is_listed():
    building = flat()
    for name, x in (("Annex", 30), ("Gatehouse", 3_000)):
        building.opening(building.shell(x, 0, x + 4, 4)[0], x + 2, 0)
        building.space(name, box(x + 0.1, 0.1, x + 3.9, 3.9))
    scenario, notes = imported(building)
    assert exits(scenario) == ["annex", "séjour"] and "No door" not in notes
    assert "over 100 m from the rest (5)" in notes


def test_a_space_that_is_only_a_line_round_its_floor_is_a_room():
    building = flat(spaces=False)
    outline = [building.line(box(0.1, 0.1, 3.9, 4.9).exterior)]
    drawn = building.file.createIfcShapeRepresentation(
        building.context, "FootPrint", "Curve2D", outline
    )
    building.shaped("IfcSpace", "Slaapkamer", drawn)
    building.entity("IfcSpace", "Woonkamer")
    scenario, notes = imported(building)
    assert areas(scenario) == pytest.approx({"slaapkamer": 18.24, "room": 27.84})
    assert "left out as shapeless: woonkamer." in notes


def test_furniture_gets_its_kind_and_what_daily_life_lacks_is_added_and_listed():
    building = flat()
    building.solid("IfcFurniture", "Canapé 3 places", (box(5, 4, 7, 4.9), 0, 0.8))
    building.solid(
        "IfcSanitaryTerminal", "X1", (box(1, 4.4, 1.4, 4.9), 0, 0.4), PredefinedType="TOILETPAN"
    )
    building.solid("IfcBuildingElementProxy", "Tree", (box(8, 1, 9, 2), 0, 2))
    scenario, notes = imported(building)
    added = {f"assumed_{kind}": kind for kind in ("bed", "table", "tv")}
    assert kinds(scenario) == {"sofa": "sofa", "toilet": "toilet"} | added
    assert "which was added: assumed_bed, assumed_table, assumed_tv." in notes


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        (
            "bedroom",
            "Schlafzimmer, Chambre 2, Slaapkamer, Soveværelse, Dormitorio, Camera da letto",
        ),
        ("bathroom", "Gäste-WC, Salle de bains, Salle d'eau, Badkamer, Badeværelse, Baño, Bagno"),
        ("kitchen", "Teeküche, KUECHE, Cuisine, Keuken, Køkken, Cocina, Cucina"),
        ("living", "Wohnen, Séjour, Woonkamer, Stue, Sala de estar, Soggiorno"),
        ("hall", "Flur Keller, Dégagement, Overloop, Entré, Pasillo, Corridoio, Lift lobby"),
        ("study", "Großraumbüro, Bureau, Kantoor, Kontor, Despacho, Ufficio"),
        (None, "Room 12, Model shop, Badminton"),
    ],
)
def test_rooms_are_known_by_their_names_in_six_more_languages(kind, names):
    assert {name: kind_of_room(name) for name in names.split(", ")} == dict.fromkeys(
        names.split(", "), kind
    )


def test_objects_and_materials_are_known_by_the_names_that_programs_give_them():
    assert kind_of_object("M_Table-Coffee:0610 x 0610") == "coffee_table"
    assert kind_of_object("Doppelbett 180") == "bed" and kind_of_object("Bed lamp") == "lamp"
    names = "Metal - Stud Layer", "Masonry - Concrete Block", "Béton armé", "Dämmung, hart", "Gips"
    assert [*map(material_of, names)] == ["drywall", "brick", "concrete", None, "drywall"]


def zipped(name, entries):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for entry, data in entries.items():
            archive.writestr(entry, data)
    return Path(name)


def test_a_zip_with_a_draft_schema_and_raw_accents_is_imported_from_python():
    model = flat().write().read_bytes().replace(b"'IFC4'", b"'IFC4X1'")
    model = model.replace(rb"\X2\00E9\X0\ ".strip(), "é".encode())
    assert not model.isascii()
    file = zipped(
        "Sent.ZIP", {"a/Flat.IFC": model, "__MACOSX/a/._Flat.IFC": "x", "read me.txt": ""}
    )
    made = dwellsim.import_([file], out="flat.yaml")
    assert set(dwellsim.load(made.files[0]).spec.plan.rooms) == {"chambre", "séjour"}


def test_files_that_cannot_be_read_are_refused_with_the_cause(monkeypatch):
    whole = flat().write().read_bytes()
    circular = flat()
    for place in circular.file.by_type("IfcLocalPlacement"):
        place.PlacementRelTo = place
    for data, cause in (
        (b"", "this is empty"),
        (b"<?xml version='1.0'?><ifcXML/>", "this is XML"),
        (b"a,b\n1,2", "not an IFC file"),
        (whole[:3_000], "cut short"),
        (zipped("z.zip", {"a.ifc": whole}).read_bytes()[:900], "archive is damaged"),
        (zipped("z.zip", {"a.ifc": whole, "b.ifc": whole}).read_bytes(), "several models"),
        (whole.replace(b"'IFC4'", b"'IFC2X2_FINAL'"), "the schema IFC2X2_FINAL"),
        (Building().write().read_bytes(), "no spaces and no walls"),
        (circular.write().read_bytes(), "Export it again"),
    ):
        Path("bad.ifc").write_bytes(data)
        assert cause in refusal(Path("bad.ifc"))
    monkeypatch.setattr(limits, "IFC_BYTES", 1_000_000)
    assert "limit of 1 MB" in refusal(zipped("bomb.ifczip", {"a.ifc": whole + b" " * 1_000_000}))
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    assert "pip install" in (said := refusal(Path("bad.ifc"))) and "[ifc]" in said


def test_a_cavity_wall_of_two_leaves_has_one_door_and_its_window_is_no_way_out():
    building = Building()
    inner = building.shell(0, 0, 6, 5)[0]
    outer = building.shell(-0.35, -0.35, 6.35, 5.35, thick=0.1)[0]
    building.space("Hall", box(0.1, 0.1, 5.9, 4.9))
    for x, filling in ((1.5, "IfcDoor"), (4, "IfcWindow")):
        building.opening(outer, x, -0.35, filling=filling, deep=0.1)
        building.opening(inner, x, 0, filling=None, deep=0.2)
    plan = imported(building)[0].spec.plan
    assert [door.at[0] for door in plan.doors.values()] == [1.4]
    assert [window.at[0] for window in plan.windows.values()] == [3.9]


def test_a_model_of_flat_spaces_alone_keeps_its_unit_and_its_rooms():
    building = Building(unit="mm")
    building.space("A", box(0, 0, 4, 3), height=0.1)
    building.space("B", box(4, 0, 6, 3), height=0.1)
    scenario, notes = imported(building)
    assert areas(scenario) == {"a": 12, "b": 6} and "No door leads outdoors" in notes


def test_a_column_between_two_walls_is_no_doorway():
    building = Building()
    building.opening(building.shell(0, 0, 8, 4)[0], 2, 0)
    building.space("A", box(0.1, 0.1, 3.9, 3.9))
    building.space("B", box(4.1, 0.1, 7.9, 3.9))
    building.wall((4, 0), (4, 1.5))
    building.wall((4, 2.5), (4, 4))
    building.solid("IfcColumn", None, (box(3.9, 1.6, 4.1, 2.4), 0, 2.8))
    assert reached(imported(building)[0], "a") == {"a"}


def test_stairs_pass_a_mezzanine_that_is_elsewhere():
    building = two_storeys()
    building.flight(1, 2, 1.8, 0, 3.6)
    building.flight(5, 2, 1.8, 0, 1.8)
    building.storey("Mezzanine", 1.8)
    building.space("Store", box(6.5, 0.1, 9.9, 5.9), height=1.7)
    scenario, _ = imported(building)
    assert sorted(each.floors for each in scenario.spec.plan.stairs.values()) == [(0, 1), (0, 2)]
    assert set(areas(scenario)) == {"hall", "loft", "store"}


@pytest.mark.parametrize("fault", ["no context", "plan context"])
def test_bodies_in_the_wrong_context_are_read(fault):
    building = flat()
    context = (
        None if fault == "no context" else building.run("context.add_context", context_type="Plan")
    )
    for product in building.file.by_type("IfcSpace") + building.file.by_type("IfcOpeningElement"):
        product.Representation.Representations[0].ContextOfItems = context
    scenario, _ = imported(building)
    assert set(areas(scenario)) == {"chambre", "séjour"} and is_whole(scenario)
