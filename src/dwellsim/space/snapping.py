"""Finds the tiles for a point or a thin shape, without slipping through a wall."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dwellsim.space.openings import WallArrays
from dwellsim.space.raster import Mask
from dwellsim.space.spec import Point
from dwellsim.space.tiles import OUTSIDE, TOUCH_M, Numbers, TileGrid, Tiles, tile_number

_REACH = 1.5  # tiles; enough to get out of a corner whose own tile is lost to the walls


class Snapper(NamedTuple):
    """A lookup that finds the floor tiles that are nearest to a point, on its own side of the
    walls.
    """

    frame: TileGrid
    is_floor: Mask
    #: Doors count too, so that what stands by a doorway stays in its room.
    walls: WallArrays

    def candidates(self, floor: int, point: Point) -> Tiles:
        """The floor tiles near the point with no wall between, the nearest first."""
        frame, (x, y), reach = self.frame, point, _REACH * self.frame.tile_m
        tiles = frame.box(floor, [(x - reach, y - reach), (x + reach, y + reach)])
        tiles = tiles[self.is_floor[tiles]]
        tile_x, tile_y = frame.centre(tiles)
        distance = np.hypot(tile_x - x - TOUCH_M, tile_y - y - TOUCH_M)
        hidden = self.hidden(floor, point, tiles, reach)
        usable = np.flatnonzero(~hidden & (distance <= reach))
        found: Tiles = tiles[usable[distance[usable].argsort(kind="stable")]]
        return found

    def candidates_of_each(self, floor: int, x: Numbers, y: Numbers) -> Tiles:
        """`candidates` for up to a few hundred points: a row for each, filled up with OUTSIDE."""
        frame, reach = self.frame, _REACH * self.frame.tile_m
        down, across = np.mgrid[-2:3, -2:3].reshape(2, -1)
        column, row = (tile_number(each, frame.tile_m)[:, None] for each in (x, y))
        tiles = frame.index_of(floor, column + across, row + down)
        tile_x, tile_y = frame.centre(tiles)
        distance = np.hypot(tile_x - x[:, None] - TOUCH_M, tile_y - y[:, None] - TOUCH_M)
        usable = (tiles != OUTSIDE) & self.is_floor[tiles] & (distance <= reach)
        around = np.hypot(x - x[0], y - y[0]).max() + 2 * reach
        walls = self.walls.part(self.walls.distance(floor, (x[0], y[0])) <= around)
        point, wall = np.nonzero(walls.distance_from(x[:, None], y[:, None]) <= reach)
        ends = tile_x[point].T, tile_y[point].T
        hidden, pair = np.nonzero(walls.part(wall).crossed_by_own((x[point], y[point]), ends))
        usable[point[pair], hidden] = False
        order = np.where(usable, distance, np.inf).argsort(kind="stable")
        return np.take_along_axis(np.where(usable, tiles, OUTSIDE), order, axis=1)

    def hidden(self, floor: int, point: Point, tiles: Tiles, reach_m: float) -> Mask:
        """Which of the tiles, all within reach, have a wall between their centre and the point."""
        walls = self.walls.part(self.walls.distance(floor, point) <= reach_m)
        hidden = np.zeros(len(tiles), np.bool_)
        at_once = 1 + 1_000_000 // (1 + len(walls.length))
        for first in range(0, len(tiles), at_once):
            x, y = self.frame.centre(tiles[first : first + at_once])
            hidden[first : first + at_once] = walls.crossed(point, x, y).any(axis=1)
        return hidden

    def nearest(self, floor: int, point: Point) -> int | None:
        return next(iter(self.candidates(floor, point).tolist()), None)

    def along(self, floor: int, corners: Sequence[Point]) -> Tiles:
        """The tiles nearest to the long axis of a shape too thin to hold a tile's centre."""
        frame = self.frame
        low, high = np.min(corners, axis=0), np.max(corners, axis=0)
        points = [(low + high) / 2]
        axis = int((high - low).argmax())
        if (high - low)[1 - axis] < frame.tile_m:
            origin, count = ((frame.left, frame.columns), (frame.top, frame.rows))[axis]
            first = max(math.ceil(low[axis] / frame.tile_m - 0.5), origin)
            stop = min(math.ceil(high[axis] / frame.tile_m - 0.5), origin + count)
            if first < stop:
                points = list(np.repeat(points, stop - first, axis=0))
                for number, point in enumerate(points, first):
                    point[axis] = (number + 0.5) * frame.tile_m
        found = {self.nearest(floor, (x, y)) for x, y in points}
        return np.array(sorted(tile for tile in found if tile is not None), np.int64)
