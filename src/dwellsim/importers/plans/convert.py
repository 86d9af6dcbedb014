"""Takes a drawing through each step, and writes the scenario with what was assumed."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

from dwellsim.core import limits
from dwellsim.core.errors import InputError, Problems, SourceLocation, some
from dwellsim.importers.plans.building_parts import Storey
from dwellsim.importers.plans.building_use import assume_use
from dwellsim.importers.plans.desks import add_computers
from dwellsim.importers.plans.draft import PlanDraft, slug
from dwellsim.importers.plans.essentials import add_essentials
from dwellsim.importers.plans.floors import NumberedFloor, add_rooms, floors_of
from dwellsim.importers.plans.furniture import add_furniture
from dwellsim.importers.plans.openings import add_openings
from dwellsim.importers.plans.passages import clear_passages
from dwellsim.importers.plans.rooms import PlanTooComplex
from dwellsim.scenario.saving import plan_text
from dwellsim.space.walls import derive_walls

_SHOWN, _LARGE_M2 = 8, 15_000
_TO_MIDDLES = "Each room reaches to the middle of its walls."
_DRYWALL = "All walls are taken as drywall. Set each room's material before you plan radios."
_FINE_TILES = "The tiles are 0.25 m, as some rooms cannot be reached on the 0.5 m that crowds need."
_NO_EXIT = "No door leads outdoors from the ground floor. Add one if anyone is to go out."


def plan_scenario(
    file: Path, storeys: list[Storey], notes: Sequence[str] = (), draft: PlanDraft | None = None
) -> tuple[str, list[str]]:
    """The scenario, and what was left out or had to be assumed, after the reader's own `notes`.

    `storeys` go from the lowest up. `draft` may hold the reader's counts of what it left out.
    """
    draft = draft or PlanDraft()
    try:
        floors = floors_of(storeys, draft)
        for floor in floors:
            add_rooms(floor, draft)
        _check_size(draft)
        _choose_tile(floors, draft)
        if not floors:
            message = "this home has no rooms, and its walls enclose none. Draw a room."
            raise InputError.at(str(file), message)
        walls = derive_walls(draft.spec(), Problems(lambda _: SourceLocation(str(file))))
        for floor in floors:
            add_openings(floor, walls, draft)
            add_furniture(floor, floors, draft)
        assumed = add_essentials(floors, draft) if draft.is_architects else []
        computers = add_computers(draft) if draft.is_workplace else 0
        _check_size(draft)
    except PlanTooComplex as error:
        raise InputError.at(str(file), f"this plan is past a limit: {error}.") from None
    wanted_tile = draft.tile
    draft, cleared, cut_off = _on_tiles(draft, floors, str(file))

    undrawn = [room.name for floor in floors for room in floor.division.rooms if not room.drawn]
    counts = [f"{what} ({count:,})" for what, count in draft.left_out.items() if count]
    upstairs = [name for name, door in draft.parts["doors"].items() if "exit" in door]
    at_faces = floors[0].division.at_faces
    gaps = [name for name, door in draft.parts["doors"].items() if at_faces and "open" in door]
    notes = [
        *notes,
        *(() if at_faces else [_TO_MIDDLES]),
        *(() if draft.knows_materials else [_DRYWALL]),
        *(() if draft.tile == wanted_tile else [_FINE_TILES]),
        *([_workplace_note(draft, computers)] if draft.is_workplace else ()),
        *listing("Spaces between walls that are taken as rooms", undrawn),
        *listing("Gaps with no door, which are taken as open doorways", gaps),
        *listing("Left out", counts),
        *listing("Furniture that the file lacks and routines need, which was added", assumed),
        *listing("Made walkable, as they bar the way", cleared),
        *listing("No door or stairs lead from the other rooms to", cut_off),
        *listing(
            "Outer doors upstairs or to a closed yard, which are taken as no way out", upstairs
        ),
        *(() if draft.has_exit else [_NO_EXIT]),
    ]
    text = plan_text(slug(file.stem) or "home", draft.data(), draft.settings)
    return "".join(f"# {note}\n" for note in notes) + text, notes


def _workplace_note(draft: PlanDraft, computers: int) -> str:
    note = f"It is taken for a workplace, so its lights draw {draft.lighting:g} W/m²"
    return note + (f", and each desk has a computer ({computers:,} added)." if computers else ".")


def _check_size(draft: PlanDraft) -> None:
    for what, entries in (*draft.parts.items(), ("walls", draft.walls)):
        if len(entries) > limits.PLAN_PARTS:
            raise PlanTooComplex(f"there are more than {limits.PLAN_PARTS:,} {what}")


def _choose_tile(floors: list[NumberedFloor], draft: PlanDraft) -> None:
    area_m2 = _area_m2(floors)
    if area_m2 > limits.HOME_M2:
        raise PlanTooComplex(f"its rooms cover more than {limits.HOME_M2:,} square metres")
    if draft.is_architects:
        assume_use(draft, area_m2)
    if area_m2 > _LARGE_M2:
        draft.tile = 0.5


def _area_m2(floors: list[NumberedFloor]) -> float:
    return sum(room.shape.area for floor in floors for room in floor.division.rooms) / 10_000


def _on_tiles(
    draft: PlanDraft, floors: list[NumberedFloor], file: str
) -> tuple[PlanDraft, list[str], list[str]]:
    """Clear the passages. Coarse tiles give way to fine ones if those reach more rooms."""
    if draft.tile == PlanDraft.tile or _area_m2(floors) > _LARGE_M2:
        return draft, *clear_passages(draft, file)
    fine, tried, faults = deepcopy(draft), [], []
    fine.tile = PlanDraft.tile
    for each in (draft, fine):
        try:
            tried.append((each, *clear_passages(each, file)))
        except InputError as fault:
            faults.append(fault)
        if tried and not tried[0][2]:
            break
    if not tried:
        raise faults[0]
    return min(tried, key=lambda outcome: len(outcome[2]))


def listing(what: str, names: list[str]) -> list[str]:
    return [f"{what}: {some(names, _SHOWN)}."] if names else []
