"""Draws a furnished dwelling for a household."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from dwellsim.homes import flats, houses
from dwellsim.homes.draws import HomeDraws
from dwellsim.homes.furnishing import furnish
from dwellsim.homes.geometry import (
    SIDES,
    DoesNotFitError,
    Tile,
    in_metres,
    middle_of,
    moved,
    point_on,
    shape_of,
)
from dwellsim.homes.households import HomePeople
from dwellsim.homes.openings import PlacedOpening, ShellOpenings
from dwellsim.homes.room_space import PlacedPiece
from dwellsim.homes.shell import Shell
from dwellsim.space.furniture import SEATS, kind_of

_MOST_TRIES = 20_000  # a try that fails mostly does so within 0.1 ms
#: How common it is to have so many more private rooms than the fewest that will do.
_SPARE_ROOMS = {0: 5.0, 1: 3.5, 2: 1.5, 3: 0.3, 4: 0.1}


class DwellingType(NamedTuple):
    """One way to lay out a home, with a number of private rooms: bedrooms, and any study."""

    dwelling: str
    lay_out: Callable[[HomeDraws, Sequence[str]], Shell]
    private_rooms: int
    #: How common it is, and the floor areas that it readily reaches.
    weight: float
    least_m2: float
    most_m2: float


TYPES = (
    DwellingType("bedsit", flats.bedsit, 1, 2.0, 29, 50),
    DwellingType("flat", flats.open_flat, 1, 2.0, 50, 75),
    DwellingType("flat", flats.open_flat, 2, 1.5, 63, 94),
    DwellingType("flat", flats.corridor_flat, 1, 2.5, 52, 77),
    DwellingType("flat", flats.corridor_flat, 2, 2.5, 70, 105),
    DwellingType("flat", flats.corridor_flat, 3, 2.0, 84, 110),
    DwellingType("flat", flats.corridor_flat, 4, 0.7, 99, 136),
    DwellingType("bungalow", flats.bungalow, 1, 0.4, 64, 86),
    DwellingType("bungalow", flats.bungalow, 2, 1.2, 84, 112),
    DwellingType("bungalow", flats.bungalow, 3, 1.2, 92, 118),
    DwellingType("bungalow", flats.bungalow, 4, 0.6, 105, 136),
    DwellingType("house", houses.terraced_house, 2, 2.0, 77, 114),
    DwellingType("house", houses.terraced_house, 3, 3.5, 92, 135),
    DwellingType("house", houses.detached_house, 3, 0.6, 146, 198),
    DwellingType("house", houses.detached_house, 4, 1.8, 146, 198),
    DwellingType("house", houses.detached_house, 5, 1.0, 150, 200),
)


class SizeWish(NamedTuple):
    """The kind of dwelling and the floor area that a user asked for."""

    dwelling: str | None = None
    least_m2: float = 0
    most_m2: float = float("inf")

    def types_for(self, bedrooms: int) -> list[DwellingType]:
        return [
            each
            for each in TYPES
            if self.dwelling in (None, each.dwelling)
            and each.private_rooms >= bedrooms
            and max(self.least_m2, each.least_m2) <= min(self.most_m2, each.most_m2)
        ]


class FurnishedDwelling(NamedTuple):
    """A whole plan: its rooms, openings and furniture."""

    dwelling: str
    shell: Shell
    doors: Mapping[str, PlacedOpening]
    windows: Mapping[str, PlacedOpening]
    pieces: Mapping[str, PlacedPiece]

    def on_floor(self, room: str) -> dict[str, int]:
        """The key `floor` of what is in that room. The ground floor needs none."""
        return {"floor": floor} if (floor := self.shell.rooms[room].floor) else {}

    def visited_tiles(self, room: str) -> set[Tile]:
        """Those of a room that people come to: its floor, and the edges of its beds and sofas."""
        pieces = {
            name: each.spot.tiles() for name, each in self.pieces.items() if each.room == room
        }
        floor = set(self.shell.rooms[room].tiles).difference(*pieces.values())
        if self.shell.stairs and room in ("hall", "landing"):
            floor -= self.shell.stairs.tiles
        seats = (tile for name in pieces if kind_of(name, None) in SEATS for tile in pieces[name])
        return floor | {tile for tile in seats if any(moved(tile, s) in floor for s in SIDES)}

    def bed_of(self, name: str) -> str:
        """The bed of the resident of that name. Only the main bedroom's may be shared."""
        return f"{name}_bed" if f"{name}_bed" in self.pieces else "bed"

    def plan(self) -> dict[str, object]:
        """The section `plan` of its scenario."""
        shell = self.shell
        rooms = {
            name: shape_of(room.tiles) | self.on_floor(name)
            for name, room in sorted(shell.rooms.items(), key=lambda item: item[1].floor)
        }
        for _, second in shell.open_pairs:
            rooms[second]["open_to"] = [each for each, other in shell.open_pairs if other == second]
        objects = {
            name: shape_of(piece.spot.tiles()) | self.on_floor(room) | piece.keys
            for room in rooms
            for name, piece in self.pieces.items()
            if piece.room == room
        }
        plan: dict[str, object] = {
            "rooms": rooms,
            "doors": {
                name: {"at": point_on(door.edges)} | self.on_floor(door.room)
                for name, door in self.doors.items()
            },
            "windows": {
                name: {"at": point_on(window.edges), "width": in_metres(len(window.edges))[0]}
                | self.on_floor(window.room)
                for name, window in self.windows.items()
            },
        }
        if stairs := shell.stairs:
            foot, head = (in_metres(*middle_of([min(end)])) for end in (stairs.foot, stairs.head))
            plan["stairs"] = {"stairs": {"at": foot, "to": head, "width": 0.9}}
            objects["staircase"] = shape_of(stairs.tiles)
            objects["stairwell"] = shape_of(stairs.tiles) | {"floor": 1}
        return plan | {"objects": objects}


def draw_dwelling(people: HomePeople, size: SizeWish, draws: HomeDraws) -> FurnishedDwelling:
    """Draws plans until one has the size, and has a place for every door and needed piece."""
    fewest = people.fewest_bedrooms()
    # Children mostly have a room each, if the size allows it.
    wanted = len(people.sharing(len(people.members)))
    weights = {
        each: each.weight * _SPARE_ROOMS.get(each.private_rooms - wanted, 1.0)
        for each in size.types_for(fewest)
    }
    for tried in range(_MOST_TRIES):
        if tried % 200 == 0:  # the types that more often fail must not become rarer
            chosen = draws.by_weight(weights)
        sharing = people.sharing(chosen.private_rooms)
        bedrooms = ["bedroom", *(f"bedroom{n}" for n in range(2, len(sharing) + 1))]
        spare = _spare_rooms(chosen.private_rooms - len(bedrooms), people, draws)
        try:
            shell = chosen.lay_out(draws, bedrooms + spare)
            if size.least_m2 <= shell.area_m2() <= size.most_m2:
                openings = ShellOpenings(shell := shell.turned(draws), draws)
                sleepers = dict(zip(bedrooms, sharing, strict=True))
                pieces = furnish(openings, people, sleepers, draws)
                return FurnishedDwelling(
                    chosen.dwelling, shell, openings.doors, openings.windows, pieces
                )
        except DoesNotFitError:
            continue
    raise DoesNotFitError


def _spare_rooms(count: int, people: HomePeople, draws: HomeDraws) -> list[str]:
    works_at_home = any(member.persona == "remote_worker" for member in people.members)
    study = ["study"] * (count > 1 or (count == 1 and (works_at_home or draws.chance(0.55))))
    return ["guest_room", "guest_room2", "guest_room3"][: count - len(study)] + study
