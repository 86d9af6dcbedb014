"""Tiles, their edges, and how they are written in a scenario."""

from collections.abc import Iterable, Set
from typing import NamedTuple

#: Every wall and piece of furniture is on a grid of this many metres, the plan's default tile.
TILE_M = 0.5

#: A column and a row.
Tile = tuple[int, int]
#: A step to a neighbouring tile.
Side = tuple[int, int]
NORTH, EAST, SOUTH, WEST = SIDES = (0, -1), (1, 0), (0, 1), (-1, 0)


class DoesNotFitError(Exception):
    """A drawn plan has no place for a door, a window or a needed piece of furniture."""


def block(column: int, row: int, width: int, depth: int) -> frozenset[Tile]:
    return frozenset((column + x, row + y) for x in range(width) for y in range(depth))


def moved(tile: Tile, side: Side, steps: int = 1) -> Tile:
    return tile[0] + side[0] * steps, tile[1] + side[1] * steps


def opposite(side: Side) -> Side:
    return -side[0], -side[1]


def across(side: Side) -> Side:
    """The direction of a wall on that side: east or south."""
    return abs(side[1]), abs(side[0])


class TileEdge(NamedTuple):
    """One side of one tile."""

    tile: Tile
    side: Side

    def beyond(self) -> Tile:
        return moved(self.tile, self.side)

    def from_beyond(self) -> "TileEdge":
        return TileEdge(self.beyond(), opposite(self.side))


def outline(tiles: Set[Tile]) -> list[TileEdge]:
    return [
        TileEdge(tile, side)
        for tile in sorted(tiles)
        for side in SIDES
        if moved(tile, side) not in tiles
    ]


def straight_runs(edges: Iterable[TileEdge]) -> list[list[TileEdge]]:
    """The edges, joined into straight stretches of wall."""
    runs: dict[TileEdge, list[TileEdge]] = {}  # by the last edge of each
    for edge in sorted(edges):
        before = TileEdge(moved(edge.tile, across(edge.side), -1), edge.side)
        runs[edge] = [*runs.pop(before, ()), edge]
    return list(runs.values())


def is_connected(tiles: Set[Tile]) -> bool:
    left = set(tiles)
    reached = [left.pop()] if left else []
    for column, row in reached:
        for tile in ((column + 1, row), (column - 1, row), (column, row + 1), (column, row - 1)):
            if tile in left:
                left.remove(tile)
                reached.append(tile)
    return not left


def middle_of(tiles: Iterable[Tile]) -> tuple[float, float]:
    """In tiles from the plan's corner."""
    columns, rows = zip(*tiles, strict=True)
    return sum(columns) / len(columns) + 0.5, sum(rows) / len(rows) + 0.5


def in_metres(*numbers: float) -> list[float]:
    """Whole metres are written with no decimal point."""
    return [int(m) if m == int(m) else m for m in (round(n * TILE_M, 2) for n in numbers)]


def point_on(edges: list[TileEdge]) -> list[float]:
    """The middle of a stretch of wall, in metres."""
    (x, y), (dx, dy) = middle_of(edge.tile for edge in edges), edges[0].side
    return in_metres(x + dx / 2, y + dy / 2)


def shape_of(tiles: Set[Tile]) -> dict[str, object]:
    """The `rect` or `polygon` of a scenario that covers these tiles."""
    (left, top), (right, bottom) = min(tiles), max(tiles)
    width, depth = right - left + 1, bottom - top + 1
    if tiles == block(left, top, width, depth):
        return {"rect": in_metres(left, top, width, depth)}
    next_corner = {}
    for run in straight_runs(outline(tiles)):
        first, last, side = run[0].tile, run[-1].tile, run[0].side
        start = moved(first, (side == EAST, side == SOUTH))
        end = moved(last, (side != WEST, side != NORTH))
        start, end = (start, end) if side in (NORTH, EAST) else (end, start)  # clockwise
        next_corner[start] = end
    corners = [min(next_corner)]
    while next_corner[corners[-1]] != corners[0]:
        corners.append(next_corner[corners[-1]])
    return {"polygon": [in_metres(*corner) for corner in corners]}
