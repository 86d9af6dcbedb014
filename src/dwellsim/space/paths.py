"""Compiled searches over the tiles: the randomised A* of Linac's paper, and connected regions."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare, compiled, heap, inner, uniform
from dwellsim.messages.sharing import shared
from dwellsim.space.raster import Mask, Moves
from dwellsim.space.tiles import MOVES, STRAIGHT, TileGrid

NO_REGION = -1
_DIAGONAL = math.sqrt(2)


class PathGrid(NamedTuple):
    """The moves that people can make from each tile.

    A tile that has moves but is not `free`, such as a bed's, can only start or end a walk.
    """

    frame: TileGrid
    moves: Moves
    free: Mask
    room_of: NDArray[np.int32]
    # The flights of stairs, in each direction; those from a tile are first_flight[tile : tile + 2].
    first_flight: NDArray[np.int32]
    flight_from: NDArray[np.int64]
    flight_to: NDArray[np.int64]
    flight_tiles: NDArray[np.float64]


@shared
class PathSearch(NamedTuple):
    """Working memory, so that a search costs what it visits and not what the plan holds."""

    serial: NDArray[np.int64]  # one number, which grows with each search
    mark: NDArray[np.int64]  # the serial if the tile is open in this search, one more if closed
    cost: NDArray[np.float64]
    came_from: NDArray[np.int32]
    path: NDArray[np.int32]
    #: A heap of estimates and tiles. The bits of positive floats have the order of the floats.
    frontier: NDArray[np.int64]

    @classmethod
    def over(cls, grid: PathGrid) -> "PathSearch":
        size = grid.frame.size
        serial, mark = np.zeros(1, np.int64), np.zeros(size, np.int64)
        came_from, path = np.empty((2, size), np.int32)
        # Each pair of neighbours adds at most one row. Those that are not used take no memory.
        frontier = np.empty((len(MOVES) // 2 * size + len(grid.flight_to) + 1, 2), np.int64)
        return cls(serial, mark, np.empty(size), came_from, path, frontier)


@bare
def find_path(
    grid: PathGrid, search: PathSearch, start: int, goal: int, noise: float, key: np.uint64
) -> int:
    """Put the tiles from `start` to `goal` in `search.path`; return how many, or 0 if cut off.

    The estimate of what is left from a tile is the straight distance plus U(0, noise) tiles,
    drawn once for each tile and `key`. On another floor, it is the distance by way of the best
    stairs. `search.cost` then holds the distance to each tile of the path, in tiles.
    """
    columns, rows = grid.frame.columns, grid.frame.rows
    moves, free, first_flight = grid.moves, grid.free, grid.first_flight
    mark, cost, came_from = search.mark, search.cost, search.came_from
    search.serial[0] += 2
    opened, closed = search.serial[0], search.serial[0] + 1
    goal_x, goal_y = goal % columns, goal // columns % rows
    goal_floor = goal // (columns * rows)
    climb = _least_climb(grid) if start // (columns * rows) != goal_floor else 0.0
    mark[start], cost[start] = opened, 0.0
    frontier, waiting = search.frontier, 1
    frontier[0, 0], frontier[0, 1] = 0, start
    while waiting:
        waiting -= 1
        tile = heap.pop(frontier, waiting)
        if tile == goal:
            return _trace_back(search, start, goal)
        if mark[tile] == closed:
            continue
        mark[tile] = closed
        tile_x, tile_y = tile % columns, tile // columns % rows
        for way in range(len(MOVES) + first_flight[tile + 1] - first_flight[tile]):
            if way >= len(MOVES):
                flight = first_flight[tile] + way - len(MOVES)
                other, length = grid.flight_to[flight], grid.flight_tiles[flight]
                x, y = other % columns, other // columns % rows
            elif moves[tile] >> way & 1:
                dx, dy = MOVES[way]
                other, length = tile + dx + dy * columns, 1.0 if way < STRAIGHT else _DIAGONAL
                x, y = tile_x + dx, tile_y + dy
            else:
                continue
            if mark[other] == closed or not (free[other] or other == goal):
                continue
            so_far = cost[tile] + length
            if mark[other] != opened or so_far < cost[other] - 1e-9:
                mark[other], cost[other], came_from[other] = opened, so_far, tile
                if 0 <= other - goal_floor * columns * rows < columns * rows:
                    left = math.sqrt((x - goal_x) ** 2 + (y - goal_y) ** 2)
                else:
                    left = _by_stairs(grid, other, goal, climb)
                estimate = np.float64(so_far + left + noise * uniform(key, other))
                heap.push(frontier, waiting, int(estimate.view(np.int64)), other)
                waiting += 1
    return 0


@inner
def _apart(frame: TileGrid, tile: int, other: int) -> tuple[float, int]:
    """The distance between two tiles as seen from above, and the number of floors."""
    row, other_row = tile // frame.columns, other // frame.columns
    across = tile % frame.columns - other % frame.columns
    down = row % frame.rows - other_row % frame.rows
    return math.sqrt(across**2 + down**2), abs(row // frame.rows - other_row // frame.rows)


@inner
def _least_climb(grid: PathGrid) -> float:
    """The least that a change of one floor adds to the distance as seen from above."""
    least = math.inf
    for flight in range(len(grid.flight_to)):
        across, floors = _apart(grid.frame, grid.flight_from[flight], grid.flight_to[flight])
        if floors:
            least = min(least, (grid.flight_tiles[flight] - across) / floors)
    return max(least, 0.0) if least < math.inf else 0.0


@inner
def _by_stairs(grid: PathGrid, tile: int, goal: int, climb: float) -> float:
    """A lower bound on the distance to a goal on another floor."""
    frame, least = grid.frame, math.inf
    size = frame.columns * frame.rows
    first = tile // size * size
    for flight in range(grid.first_flight[first], grid.first_flight[first + size]):
        beyond, floors = _apart(frame, grid.flight_to[flight], goal)
        before = _apart(frame, tile, grid.flight_from[flight])[0]
        least = min(least, before + grid.flight_tiles[flight] + beyond + climb * floors)
    return least


@inner
def _trace_back(search: PathSearch, start: int, goal: int) -> int:
    count, tile = 1, goal
    while tile != start:
        count, tile = count + 1, search.came_from[tile]
    tile = goal
    for index in range(count - 1, -1, -1):
        search.path[index] = tile
        tile = search.came_from[tile]
    return count


@compiled
def find_regions(grid: PathGrid) -> NDArray[np.int32]:
    """Number the sets of free tiles that are connected. Straight moves suffice for that."""
    region = np.full(len(grid.free), NO_REGION, np.int32)
    count = 0
    for seed in range(len(region)):
        if not grid.free[seed] or region[seed] != NO_REGION:
            continue
        ahead = [seed]
        while ahead:
            tile = ahead.pop()
            if not grid.free[tile] or region[tile] != NO_REGION:
                continue
            region[tile] = count
            for move in range(STRAIGHT):
                if grid.moves[tile] >> move & 1:
                    ahead.append(tile + MOVES[move][0] + MOVES[move][1] * grid.frame.columns)
            for flight in range(grid.first_flight[tile], grid.first_flight[tile + 1]):
                ahead.append(grid.flight_to[flight])
        count += 1
    return region
