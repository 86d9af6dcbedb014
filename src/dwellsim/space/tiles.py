"""How tiles are numbered, and which tiles a shape covers."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.space.spec import Point

#: Tile indices, sorted.
Tiles = NDArray[np.int64]
Numbers = NDArray[Any]

OUTSIDE = -1
#: Metres within which two things count as touching. Far above rounding, far below any real size.
TOUCH_M = 1e-7

#: The eight moves as (columns, rows): the straight ones first. Move k is undone by move k ^ 1.
MOVES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1))
STRAIGHT = 4


class TileGrid(NamedTuple):
    """A box of tiles. Tile (column, row) is the square with its corner at (column, row) * tile_m.

    A tile's index counts along the row first, then down the rows, then up the floors.
    """

    tile_m: float
    left: int
    top: int
    lowest: int
    columns: int
    rows: int
    floors: int

    @property
    def size(self) -> int:
        return self.floors * self.rows * self.columns

    def index_of(self, floor: Any, column: Any, row: Any) -> Any:
        """The index of each tile, or OUTSIDE. Takes numbers or arrays."""
        level, x, y = floor - self.lowest, column - self.left, row - self.top
        inside = (level >= 0) & (level < self.floors) & (x >= 0) & (x < self.columns)
        inside &= (y >= 0) & (y < self.rows)
        return np.where(inside, (level * self.rows + y) * self.columns + x, OUTSIDE)

    def under(self, floor: Any, x: Any, y: Any) -> Any:
        """The index of the tile under each point, or OUTSIDE."""
        return self.index_of(floor, tile_number(x, self.tile_m), tile_number(y, self.tile_m))

    def address(self, tiles: Any) -> tuple[Any, Any, Any]:
        """(floor, column, row) of each tile index."""
        line, x = divmod(tiles, self.columns)
        level, y = divmod(line, self.rows)
        return level + self.lowest, x + self.left, y + self.top

    def centre(self, tiles: Any) -> tuple[Any, Any]:
        """(x, y) of each tile's centre, in metres."""
        _, column, row = self.address(tiles)
        return (column + 0.5) * self.tile_m, (row + 0.5) * self.tile_m

    def offset(self, move: int) -> int:
        """What a move adds to a tile's index."""
        return MOVES[move][0] + MOVES[move][1] * self.columns

    def box(self, floor: int, corners: Sequence[Point]) -> Tiles:
        """The tiles of the frame that the corners' bounding box touches."""
        if not 0 <= floor - self.lowest < self.floors:
            return np.empty(0, np.int64)
        spans = []
        for axis, first, count in ((0, self.left, self.columns), (1, self.top, self.rows)):
            numbers = [math.floor(corner[axis] / self.tile_m) - first for corner in corners]
            spans.append(np.arange(max(min(numbers), 0), min(max(numbers) + 1, count)))
        lines = (floor - self.lowest) * self.rows + spans[1]
        return (lines[:, None] * self.columns + spans[0]).ravel()

    def covered(self, floor: int, corners: Sequence[Point]) -> Tiles:
        """The tiles whose centre lies in the polygon."""
        tiles = self.box(floor, corners)
        return tiles[contains(corners, *self.centre(tiles))]


def union(areas: Iterable[Tiles]) -> Tiles:
    """In order. On a large plan, `np.unique` takes forty times as long."""
    tiles = np.sort(np.concatenate([np.empty(0, np.int64), *areas]))
    before = np.concatenate([[OUTSIDE], tiles])[:-1]
    distinct: Tiles = tiles[tiles != before]
    return distinct


def tile_number(metres: Any, tile_m: float) -> Any:
    """The column at an x, or the row at a y. Takes numbers or arrays."""
    return np.floor((metres + TOUCH_M) / tile_m).astype(np.int64)


def edges(corners: Sequence[Point]) -> list[tuple[Point, Point]]:
    return list(zip(corners, [*corners[1:], corners[0]], strict=True))


def contains(corners: Sequence[Point], x: Numbers, y: Numbers) -> NDArray[np.bool_]:
    """By the even-odd rule. A point on an edge that two polygons share is in exactly one."""
    x, y = x + TOUCH_M, y + math.pi * TOUCH_M
    inside = np.zeros(x.shape, np.bool_)
    for (x0, y0), (x1, y1) in edges(corners):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside
