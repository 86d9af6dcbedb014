"""The rooms of a home and how they join, before it has openings or furniture."""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple

from dwellsim.homes.draws import HomeDraws
from dwellsim.homes.geometry import TILE_M, Side, Tile


class ShellRoom(NamedTuple):
    """The tiles of one room."""

    tiles: frozenset[Tile]
    floor: int


class Staircase(NamedTuple):
    """A straight flight: the tiles that it takes on both floors, and those before each end."""

    tiles: frozenset[Tile]
    foot: frozenset[Tile]
    head: frozenset[Tile]


@dataclass
class Shell:
    """The rooms of a home. A room's name, without any number, says what it is for."""

    #: The sides that can have windows. The others adjoin neighbours or a common stair.
    facades: set[Side]
    rooms: dict[str, ShellRoom] = field(default_factory=dict)
    #: Each is the room that a door leads from, and the one that it leads into.
    doors: list[tuple[str, str]] = field(default_factory=list)
    #: The pairs of rooms with no wall between.
    open_pairs: list[tuple[str, str]] = field(default_factory=list)
    #: For each outer door, its room and side.
    exits: dict[str, tuple[str, Side]] = field(default_factory=dict)
    stairs: Staircase | None = None

    def add(
        self,
        name: str,
        tiles: Set[Tile],
        floor: int = 0,
        *,
        door_from: str | None = None,
        open_to: str | None = None,
    ) -> None:
        self.rooms[name] = ShellRoom(frozenset(tiles), floor)
        if door_from:
            self.doors.append((door_from, name))
        if open_to:
            self.open_pairs.append((open_to, name))

    def area_m2(self) -> float:
        return sum(len(room.tiles) for room in self.rooms.values()) * TILE_M**2

    def turned(self, draws: HomeDraws) -> "Shell":
        """The same home, mirrored and turned at random, with its corner at 0, 0."""
        swaps, x_sign, y_sign = draws.chance(0.5), draws.one_of((1, -1)), draws.one_of((1, -1))

        def turn(pair: tuple[int, int]) -> tuple[int, int]:
            return pair[swaps] * x_sign, pair[not swaps] * y_sign

        everywhere = [turn(tile) for room in self.rooms.values() for tile in room.tiles]
        left, top = map(min, zip(*everywhere, strict=True))

        def place(tiles: Set[Tile]) -> frozenset[Tile]:
            return frozenset((x - left, y - top) for x, y in map(turn, tiles))

        return Shell(
            set(map(turn, self.facades)),
            {name: ShellRoom(place(room.tiles), room.floor) for name, room in self.rooms.items()},
            self.doors,
            self.open_pairs,
            {name: (room, turn(side)) for name, (room, side) in self.exits.items()},
            self.stairs and Staircase(*map(place, self.stairs)),
        )


def use_of(room: str) -> str:
    """What a room is for: `bedroom2` is a `bedroom`."""
    return room.rstrip("0123456789")
