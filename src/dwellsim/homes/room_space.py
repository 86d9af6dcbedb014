"""Finds places for furniture in one room, and keeps the ways through it clear."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from dwellsim.homes.draws import HomeDraws
from dwellsim.homes.geometry import (
    Side,
    Tile,
    TileEdge,
    across,
    is_connected,
    middle_of,
    moved,
    opposite,
    straight_runs,
)
from dwellsim.homes.openings import DOOR_TILES, ShellOpenings

#: Each spot is looked at many times, so the tiles of so many are kept.
_KEPT = 4_096


class FurnitureSpot(NamedTuple):
    """A place for a piece of furniture. `corner` is the first tile of its back row."""

    corner: Tile
    facing: Side
    width: int
    depth: int

    def rows(self, first: int, count: int, margin: int = 0) -> frozenset[Tile]:
        """Tiles as wide as it, plus a margin each side, from `first` rows before its back."""
        return _rows(self.corner, self.facing, first, count, -margin, self.width + margin)

    def tiles(self) -> frozenset[Tile]:
        return self.rows(0, self.depth)

    def back_edge(self) -> TileEdge:
        return TileEdge(self.corner, opposite(self.facing))

    def front(self, rows: int = 1) -> frozenset[Tile]:
        return self.rows(self.depth, rows)

    def distance_to(self, tiles: Iterable[Tile]) -> float:
        """From middle to middle, in tiles."""
        return math.dist(middle_of(self.tiles()), middle_of(tiles))


@lru_cache(maxsize=_KEPT)
def _rows(
    corner: Tile, facing: Side, first: int, count: int, start: int, stop: int
) -> frozenset[Tile]:
    (x, y), (dx, dy), (ax, ay) = corner, facing, across(facing)
    return frozenset(
        (x + dx * row + ax * step, y + dy * row + ay * step)
        for row in range(first, first + count)
        for step in range(start, stop)
    )


class PlacedPiece(NamedTuple):
    """A piece of furniture, with any further keys for its entry in the scenario."""

    room: str
    spot: FurnitureSpot
    keys: dict[str, object]


#: How good a spot is. A little noise is added, so that equal rooms are furnished differently.
Preference = Callable[[FurnitureSpot], float]
#: The tiles by a spot that must stay free for it to be used.
Clearance = Callable[[FurnitureSpot], frozenset[Tile]]


class RoomSpace:
    """One room as it is furnished. What it places goes into `pieces`, which all rooms share."""

    def __init__(
        self, name: str, openings: ShellOpenings, pieces: dict[str, PlacedPiece], draws: HomeDraws
    ) -> None:
        shell = openings.shell
        self.name, self.pieces, self.draws = name, pieces, draws
        self.tiles = shell.rooms[name].tiles
        doors = openings.door_edges(name)
        unwalled: list[TileEdge] = []
        passages = list(doors)
        for pair in (pair for pair in shell.open_pairs if name in pair):
            edges = openings.shared_edges(*pair)
            longest = max(straight_runs(edges), key=len)
            first = max(len(longest) - DOOR_TILES, 0) // 2
            for found, part in ((unwalled, edges), (passages, longest[first : first + DOOR_TILES])):
                found += part if name == pair[0] else [edge.from_beyond() for edge in part]
        self.walls = set(openings.outlines[name]).difference(doors, unwalled)
        self.windows = {e for w in openings.windows.values() if w.room == name for e in w.edges}
        #: The straight stretches of its walls, and of those that have no window.
        self.runs, self.blank_runs = map(straight_runs, (self.walls, self.walls - self.windows))
        self.entrance = [edge.tile for edge in passages] or list(self.tiles)
        self.free = set(self.tiles)
        # A door swings into the larger rooms, and out of the smallest.
        swing = {moved(e.tile, e.side, -1) for e in doors} if len(self.tiles) > 24 else set()
        self.kept_clear = {edge.tile for edge in passages} | swing
        if shell.stairs and name in ("hall", "landing"):
            self.free -= shell.stairs.tiles
            self.kept_clear |= shell.stairs.foot | shell.stairs.head

    def along_walls(self, width: int, depth: int, is_tall: bool = False) -> Iterator[FurnitureSpot]:
        """Each spot with its back to a wall. A tall piece does not stand before a window."""
        for run in self.blank_runs if is_tall else self.runs:
            for edge in run[: max(len(run) - width + 1, 0)]:
                yield FurnitureSpot(edge.tile, opposite(edge.side), width, depth)

    def fits(self, spot: FurnitureSpot, clearance: Clearance = FurnitureSpot.front) -> bool:
        tiles = spot.tiles()
        is_vacant = tiles <= self.free and tiles.isdisjoint(self.kept_clear)
        return is_vacant and clearance(spot) <= self.free

    def place(
        self,
        name: str,
        spots: Iterable[FurnitureSpot],
        preference: Preference,
        clearance: Clearance = FurnitureSpot.front,
        **keys: object,
    ) -> FurnitureSpot | None:
        """Put a piece on the best spot that cuts off no part of the room, if there is one."""
        fitting = [spot for spot in spots if self.fits(spot, clearance)]
        fitting.sort(key=lambda spot: -preference(spot) - self.draws.uniform())
        for spot in fitting:
            if is_connected(self.free - spot.tiles()):
                self.free -= spot.tiles()
                self.kept_clear |= clearance(spot)
                unique = f"{self.name}_{name}" if name in self.pieces else name
                self.pieces[unique] = PlacedPiece(self.name, spot, keys)
                return spot
        return None

    def in_a_corner(self, spot: FurnitureSpot) -> float:
        """2 if a wall is at its side, or else 0."""
        along = across(spot.facing)
        last = moved(spot.corner, along, spot.width - 1)
        ends = TileEdge(spot.corner, opposite(along)), TileEdge(last, along)
        return 2.0 * (not self.walls.isdisjoint(ends))

    def far_corner(self, spot: FurnitureSpot) -> float:
        """Prefers a corner that is far from the way in."""
        return self.in_a_corner(spot) + 0.3 * spot.distance_to(self.entrance)

    def backs_onto(self, spot: FurnitureSpot, edges: set[TileEdge]) -> float:
        """The share of its back that is against those edges."""
        back = opposite(spot.facing)
        return sum(TileEdge(tile, back) in edges for tile in spot.rows(0, 1)) / spot.width
