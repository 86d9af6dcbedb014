"""Takes an IFC model through each step, and says what was left out or assumed."""

from collections import Counter
from pathlib import Path
from statistics import median

from shapely import GEOSException, STRtree

from dwellsim.core import limits
from dwellsim.core.errors import InputError
from dwellsim.importers.ifc.alignment import align, correct_unit, drop_distant
from dwellsim.importers.ifc.archive import EXPORT_AGAIN
from dwellsim.importers.ifc.levels import Level, levels_of
from dwellsim.importers.ifc.model import IfcModel, read_model
from dwellsim.importers.ifc.pieces import furniture_on, glazing_on, kinds_by_type, openings_on
from dwellsim.importers.ifc.spaces import RoomChooser
from dwellsim.importers.ifc.stairs import add_stairs
from dwellsim.importers.ifc.time_zones import zone_at
from dwellsim.importers.plans.building_parts import DrawnRoom, Piece, Storey
from dwellsim.importers.plans.convert import listing, plan_scenario
from dwellsim.importers.plans.draft import PlanDraft, slug
from dwellsim.importers.plans.rooms import PlanTooComplex
from dwellsim.importers.plans.shapes import dot_at, grown, joined
from dwellsim.importers.plans.spaces_between_solids import filled
from dwellsim.importers.plans.vocabulary import has_word

_GROUND = "ground erdgeschoss eg rez rdc begane stueplan stueetage* baja terra"
_NOTHING = "this model has no spaces and no walls, so it is not the architect's. Give that one."


def ifc_scenario(file: Path) -> tuple[str, list[str]]:
    """The scenario, and what was left out or had to be assumed."""
    return model_scenario(file, read_model(file))


def model_scenario(file: Path, model: IfcModel) -> tuple[str, list[str]]:
    if not model.of("space", "wall"):
        lost = any(family in ("space", "wall") for family, _ in model.shapeless)
        no_shapes = f"no space or wall in this model has a shape that can be read. {EXPORT_AGAIN}"
        raise InputError.at(str(file), no_shapes if lost else _NOTHING)
    draft, notes = PlanDraft(is_architects=True, knows_materials=True), correct_unit(model)
    if model.faults:
        notes.append(f"The file has faults, so parts of it may be missing ({model.faults:,}).")
    draft.left_out["walls and spaces over 100 m from the rest"] = len(drop_distant(model))
    if abs(turn := align(model)) >= 0.05:
        way = "clockwise" if turn > 0 else "anticlockwise"
        notes.append(f"The plan is turned {abs(turn):.1f}° {way}, so that walls run along tiles.")
    draft.north = round(model.north % 360, 1) % 360
    try:
        storeys = _storeys(model, draft, notes)
        if not storeys:
            message = "this model has no spaces that are rooms, and its walls enclose none."
            raise InputError.at(str(file), f"{message} Export it again with its rooms as spaces.")
        _add_climate(model, draft, notes)
        return plan_scenario(file, storeys, notes, draft)
    except PlanTooComplex as error:
        raise InputError.at(str(file), f"this model is past a limit: {error}.") from None
    except GEOSException:
        message = f"this model has shapes that cannot be made into a plan. {EXPORT_AGAIN}"
        raise InputError.at(str(file), message) from None


def _storeys(model: IfcModel, draft: PlanDraft, notes: list[str]) -> list[Storey]:
    levels, guessed = levels_of(model)
    # Stairs pass a level that is only a line in the file, such as the top of a slab or a ceiling.
    used = [level for level in levels if level.parts["space"] or level.parts["door"]]
    levels = [v for v in levels if v in used or not used or _is_clear_of(v, used)]
    draft.left_out["staircases that join no two floors"] = add_stairs(model.of("stairs"), levels)
    chooser = RoomChooser(model.of("space"), not used, bool(model.of("cover")))
    if len(objects := model.of("object")) > limits.PLAN_PARTS // 2:
        draft.left_out["pieces of furniture, which are too many"] = len(objects)
        for level in levels:
            level.parts["object"] = []
    by_type, storeys = kinds_by_type(model.of("object")), []
    for level in levels:
        openings = openings_on(level)
        if rooms := chooser.rooms_on(level, openings):
            pieces = [
                *_with_ways_out(openings, rooms, level),
                *glazing_on(level, rooms, openings),
                *furniture_on(level, rooms, by_type),
            ]
            height = level.elevation
            storey = Storey(height, height, [], rooms, pieces, level.bodies, level.stairs)
            storeys.append((level, storey))
    if not storeys:
        return []
    ground = _ground(storeys)
    for _, storey in storeys:
        storey.elevation -= ground
        storey.stairs = [s._replace(top_elevation=s.top_elevation - ground) for s in storey.stairs]
    floors = [level.name for level, _ in storeys]
    if all(floors):
        first = -sum(storey.elevation < 0 for _, storey in storeys)
        notes += listing("Floors", [f"{n} is {name!r}" for n, name in enumerate(floors, first)])
    notes += _notes(model, chooser, guessed)
    for family, count in Counter(f for f, _ in model.shapeless).items():
        if family in ("wall", "door", "window", "stairs"):
            draft.left_out[f"{family.rstrip('s')}s with no shape"] = count
    return [storey for _, storey in storeys]


def _is_clear_of(level: Level, used: list[Level]) -> bool:
    """Whether there is room for a floor with no spaces or doors, such as a loft."""
    return bool(level.bodies) and all(abs(v.elevation - level.elevation) > 220 for v in used)


def _with_ways_out(openings: list[Piece], rooms: list[DrawnRoom], level: Level) -> list[Piece]:
    """A door leads out if one of its sides is not shut in by walls and rooms."""
    solids = [*level.tall, *(room.shape for room in rooms), *(p.outline() for p in openings)]
    inside = STRtree([filled(grown(joined(solids), 3))])

    def leads_out(door: Piece) -> bool:
        sides = (dot_at(door.point(0, side * (door.depth / 2 + 70))) for side in (1, -1))
        return any(not len(inside.query(point, "intersects")) for point in sides)

    return [piece._replace(leads_out=leads_out(piece)) for piece in openings]


def _ground(storeys: list[tuple[Level, Storey]]) -> float:
    """The elevation of the floor that is so named; or is at 0; or is the lowest with a way out."""

    def rank(level: Level, storey: Storey) -> tuple[bool, bool, bool]:
        has_exit = any(piece.role == "door" and piece.leads_out for piece in storey.pieces)
        is_named = has_word(level.name, _GROUND) and not has_word(level.name, "lower below under")
        return not is_named, not has_exit, abs(level.elevation) > 150

    return min(storeys, key=lambda pair: rank(*pair))[0].elevation


def _notes(model: IfcModel, chooser: RoomChooser, guessed: int) -> list[str]:
    notes = []
    shapeless = [slug(name) for family, name in model.shapeless if family == "space"]
    for reason, names in {**chooser.left_out, "shapeless": shapeless}.items():
        notes += listing(f"Spaces left out as {reason}", names)
    if chooser.found:
        notes.append(f"Rooms found between walls, where the file has no space: {chooser.found:,}.")
    notes += listing("Rooms whose outline is not of the area that is stated", chooser.misstated)
    if guessed:
        notes.append(
            f"Walls of no known material: {guessed:,}. Those over 17 cm thick are taken as brick, "
            "and the rest as drywall."
        )
    if model.of("lift") or any(
        has_word(s.names[0], "lift elevator aufzug") for s in chooser.spaces
    ):
        notes.append("Lifts are not simulated: people take the stairs.")
    return notes


def _add_climate(model: IfcModel, draft: PlanDraft, notes: list[str]) -> None:
    climate = {}
    if model.site:
        climate = {"latitude": round(model.site[0], 4), "longitude": round(model.site[1], 4)}
        if zone := zone_at(*model.site):
            draft.settings["timezone"] = zone
            notes.append(f"The time zone is {zone}, in which the file's site lies.")
        else:
            notes.append("The time zone of the file's site is not known. Set timezone.")
    heights = [space.top - space.bottom for space in model.of("space")]
    if heights := [height for height in heights if 180 < height < 2_000]:
        climate["height"] = round(median(heights) / 100, 2)
    draft.settings |= {"climate": climate} if climate else {}
