"""What goes into each kind of room, and where. A size is tiles along the wall, and out from it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from dwellsim.homes.draws import HomeDraws
from dwellsim.homes.geometry import (
    EAST,
    SOUTH,
    DoesNotFitError,
    Tile,
    across,
    moved,
    opposite,
)
from dwellsim.homes.households import HomeMember, HomePeople
from dwellsim.homes.openings import ShellOpenings
from dwellsim.homes.room_space import FurnitureSpot, PlacedPiece, RoomSpace
from dwellsim.homes.shell import use_of

#: The personas that work or study at a desk at home.
_AT_A_DESK = {"remote_worker", "student", "teenager"}


def furnish(
    openings: ShellOpenings,
    people: HomePeople,
    sleepers: Mapping[str, Sequence[HomeMember]],
    draws: HomeDraws,
) -> dict[str, PlacedPiece]:
    """All the furniture by name. Raises DoesNotFitError if a needed piece has no place."""
    pieces: dict[str, PlacedPiece] = {}
    rooms = {name: RoomSpace(name, openings, pieces, draws) for name in openings.shell.rooms}
    has_study = "study" in rooms
    for name, members in sleepers.items():
        _bedroom(rooms[name], members, has_study, is_the_only_one=len(sleepers) == 1)
    _bathroom(rooms["bathroom"])
    _kitchen(rooms["kitchen"], people, has_utility="utility" in rooms)
    _lounge(rooms["living"], rooms["kitchen"])
    dining = [rooms[name] for name in ("dining", "kitchen", "living") if name in rooms]
    _needed(_table(dining, rooms["kitchen"], len(people.residents())))
    for name, room in rooms.items():
        if furnish_room := _OTHER_ROOMS.get(use_of(name)):
            furnish_room(room)
    _odds_and_ends(rooms, people, draws)
    return pieces


def _needed(spot: FurnitureSpot | None) -> FurnitureSpot:
    if spot is None:
        raise DoesNotFitError
    return spot


def _in_a_corner(
    room: RoomSpace, name: str, *widths: int, is_tall: bool = False, **keys: object
) -> FurnitureSpot | None:
    """A piece one tile deep, in the first of the widths that fits."""
    for width in widths:
        spots = room.along_walls(width, 1, is_tall)
        if spot := room.place(name, spots, room.in_a_corner, FurnitureSpot.front, **keys):
            return spot
    return None


def _bedroom(
    room: RoomSpace, members: Sequence[HomeMember], has_study: bool, is_the_only_one: bool
) -> None:
    names, draws = [member.name for member in members], room.draws

    def owned() -> dict[str, Any]:
        return {} if is_the_only_one else {"owner": list(names)}

    if members[0].is_adult():
        bed = _double_bed(room, "bed" if room.name == "bedroom" else f"{names[0]}_bed", **owned())
        if not bed and len(members) == 1:
            bed = _single_bed(room, f"{names[0]}_bed")
        _needed(bed)
    else:
        for name in names:
            _needed(_single_bed(room, f"{name}_bed"))
    _in_a_corner(room, "wardrobe", draws.between(2, 4), 2, is_tall=True, **owned())
    for member in members:
        at_a_desk = member.persona in _AT_A_DESK or (member.persona == "child" and member.age > 7)
        if at_a_desk and not (has_study and member.is_adult()):
            _desk(room, f"{member.name}_")
    if len(room.free) > 30:
        _in_a_corner(room, "drawers", 2)


def _double_bed(room: RoomSpace, name: str, **keys: object) -> FurnitureSpot | None:
    """With its head to a wall and room to walk round, or else in a corner."""

    def round_it(spot: FurnitureSpot) -> frozenset[Tile]:
        return spot.rows(1, spot.depth, margin=1) - spot.tiles()

    def in_the_middle(spot: FurnitureSpot) -> float:
        wide = spot.rows(0, 1, margin=2) <= room.tiles
        return wide - room.backs_onto(spot, room.windows) + 0.2 * spot.distance_to(room.entrance)

    if spot := room.place(name, room.along_walls(3, 4), in_the_middle, round_it, **keys):
        beside = moved(spot.corner, across(spot.facing), room.draws.one_of((-1, 3)))
        room.place("bedside_table", [FurnitureSpot(beside, spot.facing, 1, 1)], room.in_a_corner)
        return spot
    return room.place(name, room.along_walls(4, 3), room.far_corner, FurnitureSpot.front, **keys)


def _single_bed(room: RoomSpace, name: str) -> FurnitureSpot | None:
    return room.place(name, room.along_walls(4, 2), room.far_corner)


def _desk(room: RoomSpace, prefix: str = "") -> FurnitureSpot | None:
    """By the window if it can be, with a computer at its end."""

    def by_the_window(spot: FurnitureSpot) -> float:
        return room.in_a_corner(spot) / 2 + 2 * room.backs_onto(spot, room.windows)

    with_a_chair = partial(FurnitureSpot.front, rows=2)
    desk = room.place(f"{prefix}desk", room.along_walls(2, 1), by_the_window, with_a_chair)
    if desk:
        ends = (moved(desk.corner, across(desk.facing), step) for step in (-1, 2))
        spots = [FurnitureSpot(end, desk.facing, 1, 1) for end in ends]
        room.place(f"{prefix}computer", spots, room.in_a_corner)
    return desk


def _bathroom(room: RoomSpace) -> None:
    is_bath = room.name == "bathroom" and len(room.tiles) >= 24 and room.draws.chance(0.6)
    name, spots = ("bathtub", (3, 2)) if is_bath else ("shower", (2, 2))
    _needed(room.place(name, room.along_walls(*spots), room.far_corner, interact="top"))
    _toilet(room)


def _toilet(room: RoomSpace) -> None:
    toilet = _needed(room.place("toilet", room.along_walls(1, 1), room.far_corner))

    def a_step_away(spot: FurnitureSpot) -> float:
        return (spot.facing == toilet.facing) - abs(spot.distance_to(toilet.tiles()) - 2)

    _needed(room.place("basin", room.along_walls(1, 1), a_step_away))


def _kitchen(room: RoomSpace, people: HomePeople, has_utility: bool) -> None:
    """A row of units that starts in a corner, and goes on along the nearest wall."""
    draws, is_large = room.draws, len(room.tiles) >= 36
    takes_medicine = any(each.persona in ("retiree", "frail") for each in people.members)
    units = [
        ("fridge", 1, 1.0),
        ("cupboard", 1 + is_large, 1.0),
        ("sink", 1 + is_large, 1.0),
        ("dishwasher", 1, 0.2 * len(people.residents()) + 0.2 * is_large),
        ("kettle" if draws.chance(0.75) else "coffee_machine", 1, 1.0),
        ("stove", 1, 1.0),
        ("microwave", 1, 0.92),
        ("medicine", 1, takes_medicine),
        ("oven", 1, 0.7 * is_large),
        ("toaster", 1, 0.6),
        ("freezer", 1, 0.45),
        ("washer", 1, 0.7 * (not has_utility)),
    ]
    row: list[FurnitureSpot] = []
    taken: list[Tile] = []

    def gap_to_row(spot: FurnitureSpot) -> int:
        """In tiles, from the nearest unit. Round a corner, there is always a small one."""
        return min([abs(x - a) + abs(y - b) for x, y in spot.tiles() for a, b in taken]) - 1

    def in_the_row(spot: FurnitureSpot) -> float:
        if not row:  # it starts where the wall is longest
            wall = next(run for run in room.runs if spot.back_edge() in run)
            return 3 * room.in_a_corner(spot) + len({e.tile for e in wall} - room.kept_clear)
        return (spot.facing == row[-1].facing) - 3 * gap_to_row(spot)

    def before_it(spot: FurnitureSpot) -> frozenset[Tile]:
        return spot.front(2) & room.tiles | spot.front()

    for name, width, share in units:
        if draws.chance(share):
            spots = room.along_walls(width, 1, is_tall=name in ("fridge", "freezer", "stove"))
            is_needed = share == 1 or name == "microwave"
            near = [s for s in spots if is_needed or (room.fits(s) and gap_to_row(s) == 0)]
            if spot := room.place(name, near, in_the_row, before_it):
                row.append(spot)
                taken += spot.tiles()
            elif is_needed:
                raise DoesNotFitError


def _lounge(room: RoomSpace, kitchen: RoomSpace) -> None:
    """A sofa that faces a television across two to four metres, away from the kitchen."""
    pairs = dict(_sofas_and_televisions(room, 4)) or dict(_sofas_and_televisions(room, 3))

    def comfort(sofa: FurnitureSpot) -> float:
        apart = abs(sofa.distance_to(pairs[sofa].tiles()) - 6)
        cornered = room.in_a_corner(sofa) / 4
        at_a_wall = 2 * room.backs_onto(sofa, room.walls)
        return at_a_wall - apart / 2 - cornered + 0.25 * sofa.distance_to(kitchen.tiles)

    sofa = _needed(room.place("sofa", pairs, comfort))
    _needed(room.place("tv", [pairs[sofa]], room.in_a_corner))
    gap = round(sofa.distance_to(pairs[sofa].tiles()) - 1.5)
    if gap >= 4:
        corner = moved(moved(sofa.corner, sofa.facing, 3), across(sofa.facing))
        room.place("coffee_table", [FurnitureSpot(corner, sofa.facing, 2, 1)], room.in_a_corner)
    room.kept_clear |= sofa.front(gap)


def _sofas_and_televisions(
    room: RoomSpace, width: int
) -> Iterator[tuple[FurnitureSpot, FurnitureSpot]]:
    for tv in room.along_walls(2, 1, is_tall=True):
        for apart in range(5, 10) if room.fits(tv) else ():
            corner = moved(moved(tv.corner, tv.facing, apart), across(tv.facing), -1)
            sofa = FurnitureSpot(corner, opposite(tv.facing), width, 2)
            # Behind it is a wall, or else room to walk.
            has_a_back = room.backs_onto(sofa, room.walls) == 1 or sofa.rows(-2, 2) <= room.free
            if has_a_back and room.fits(sofa) and tv.front(apart - 2) <= room.free:
                yield sofa, tv


def _table(rooms: Sequence[RoomSpace], kitchen: RoomSpace, eaters: int) -> FurnitureSpot | None:
    """In the first room where chairs fit all round it; or else against a wall."""

    def chairs(spot: FurnitureSpot) -> frozenset[Tile]:
        return spot.rows(-1, spot.depth + 2, margin=1) - spot.tiles()

    def chairs_on_three_sides(spot: FurnitureSpot) -> frozenset[Tile]:
        return spot.rows(0, spot.depth + 1, margin=1) - spot.tiles()

    for stands_free in (True, False):
        for room in rooms:
            length = 2 + (eaters > 2 or room.name == "dining") + (eaters > 4 and stands_free)

            def roomy(spot: FurnitureSpot, room: RoomSpace = room) -> float:
                around = len(spot.rows(-2, spot.depth + 4, margin=2) & room.free)
                return 0.25 * around - 0.3 * spot.distance_to(kitchen.tiles)

            tiles = sorted(room.free)
            anywhere = (FurnitureSpot(t, side, length, 2) for t in tiles for side in (EAST, SOUTH))
            if stands_free:
                spot = room.place("table", anywhere, roomy, chairs)
            else:
                spot = room.place(
                    "table", room.along_walls(length, 2), roomy, chairs_on_three_sides
                )
            if spot:
                return spot
    small = rooms[-1].along_walls(2, 1) if eaters <= 2 else ()
    return rooms[-1].place("table", small, lambda spot: -spot.distance_to(kitchen.tiles))


def _study(room: RoomSpace) -> None:
    _needed(_desk(room))
    _in_a_corner(room, "bookcase", 3, 2, is_tall=True)


def _guest_room(room: RoomSpace) -> None:
    _needed(_double_bed(room, "guest_bed") or _single_bed(room, "guest_bed"))
    _in_a_corner(room, "drawers", 2)


def _den(room: RoomSpace) -> None:
    room.place("armchair", room.along_walls(2, 2), room.far_corner)
    _in_a_corner(room, "bookcase", 4, 2, is_tall=True)


def _utility(room: RoomSpace) -> None:
    washer = room.place("washer", room.along_walls(1, 1), room.far_corner)
    if washer and room.draws.chance(0.6):
        room.place("dryer", room.along_walls(1, 1), lambda s: -2 * s.distance_to(washer.tiles()))
    _in_a_corner(room, "iron", 1)


def _store(room: RoomSpace) -> None:
    room.place("shelves", room.along_walls(2, 1), room.far_corner)


_OTHER_ROOMS = {
    "ensuite": _bathroom,
    "wc": _toilet,
    "study": _study,
    "guest_room": _guest_room,
    "den": _den,
    "utility": _utility,
    "store": _store,
    "closet": _store,
}


def _odds_and_ends(rooms: Mapping[str, RoomSpace], people: HomePeople, draws: HomeDraws) -> None:
    living = rooms["living"]
    pieces, sofa = living.pieces, living.pieces["sofa"].spot
    entry = rooms.get("hall", rooms["kitchen"])
    if "wardrobe" not in pieces and not _in_a_corner(living, "wardrobe", 2, is_tall=True):
        _needed(_in_a_corner(entry, "wardrobe", 2))
    if "washer" not in pieces and len(rooms["bathroom"].tiles) > 20:
        _in_a_corner(rooms["bathroom"], "washer", 1)
    has_desk = any(name.endswith("desk") for name in pieces)
    if not has_desk and (draws.chance(0.4) or _AT_A_DESK & {m.persona for m in people.members}):
        _desk(living)
    if len(living.free) > 50:
        beside, before = sofa.rows(0, sofa.depth, margin=1), sofa.front(3)
        apart = [spot for spot in living.along_walls(2, 2) if beside.isdisjoint(spot.tiles())]
        close = [spot for spot in apart if spot.distance_to(before) < 6]
        living.place("armchair", close, lambda spot: -spot.distance_to(before))
        _in_a_corner(living, "bookcase", 3, 2, is_tall=True)
    for pet in (member for member in people.members if member.role == "pet"):
        _in_a_corner(living, f"{pet.persona}_bed", 1)
    # It stands for all the small things that stay plugged in.
    _in_a_corner(living, "router", 1, kind="base_load", standby=round(draws.by_ratio(20, 90)))
    if store := next((rooms[name] for name in ("store", "utility") if name in rooms), None):
        _in_a_corner(store, "vacuum", 1)
