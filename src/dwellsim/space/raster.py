"""Turns walls and obstacles into a bit for each of a tile's eight moves."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.space.openings import WallArrays
from dwellsim.space.tiles import MOVES, OUTSIDE, STRAIGHT, TOUCH_M, TileGrid, Tiles
from dwellsim.space.walls import Wall

Mask = NDArray[np.bool_]
Moves = NDArray[np.uint8]
#: Up to here, all moves are tried in one pass, which is quicker and takes more memory.
_FEW_SAMPLES = 50_000


class Crossing(NamedTuple):
    """The tiles from which one move touches a wall.

    `walls` has the wall's number for each tile, and `on_wall` whether the tile's centre is on it.
    """

    move: int
    tiles: Tiles
    walls: NDArray[np.int64]
    on_wall: Mask


def crossings(frame: TileGrid, walls: list[Wall]) -> Iterator[Crossing]:
    """Every move between tile centres that touches one of the walls, from one end or both."""
    whole = WallArrays.of(walls)
    # Samples a tile apart: a move that touches the wall has an end within a tile of one.
    counts = np.ceil(whole.length / frame.tile_m).astype(np.int64) + 1
    number = np.repeat(np.arange(len(walls)), counts)
    step = np.arange(len(number)) - np.repeat(counts.cumsum() - counts, counts)
    wall = whole.part(number)
    distance = np.minimum(step * frame.tile_m, wall.length)
    sample = np.floor((wall.start + wall.direction * distance[:, None]) / frame.tile_m)
    at_once = len(MOVES) if len(number) <= _FEW_SAMPLES else 1
    for near in ((0, 0), *MOVES):
        column, row = (sample.astype(np.int64) + near).T
        tiles = frame.index_of(wall.floor, column, row)
        x, y = (column + 0.5) * frame.tile_m, (row + 0.5) * frame.tile_m
        along0, side0 = wall.measure(x, y)
        side0[abs(side0) < TOUCH_M] = 0
        on_wall = (side0 == 0) & (along0 >= -TOUCH_M) & (along0 <= wall.length + TOUCH_M)
        for first in range(0, len(MOVES), at_once):
            dx, dy = np.array(MOVES[first : first + at_once]).T[:, :, None]
            along1, side1 = wall.measure(x + dx * frame.tile_m, y + dy * frame.tile_m)
            side1[abs(side1) < TOUCH_M] = 0
            parallel = side0 == side1
            meets = along0 + (along1 - along0) * side0 / np.where(parallel, 1, side0 - side1)
            low = np.where(parallel, np.minimum(along0, along1), meets)
            high = np.where(parallel, np.maximum(along0, along1), meets)
            hits = (side0 * side1 <= 0) & (high >= -TOUCH_M) & (low <= wall.length + TOUCH_M)
            for move, hit in enumerate(hits & (tiles != OUTSIDE), first):
                yield Crossing(move, tiles[hit], number[hit], on_wall[hit])


def moves_between_walls(frame: TileGrid, floor: Mask, walls: list[Wall]) -> tuple[Mask, Moves]:
    """The floor less the tiles that stand in a wall, and the moves that the walls allow."""
    floor = floor.copy()
    clear = np.ones((len(MOVES), frame.size), np.bool_)
    for crossing in crossings(frame, walls):
        clear[crossing.move, crossing.tiles] = False
        floor[crossing.tiles[crossing.on_wall]] = False
    allowed = [
        floor & clear[move] & neighbour(frame, floor & clear[move ^ 1], move)
        for move in range(len(MOVES))
    ]
    for move in range(STRAIGHT, len(MOVES)):
        across, down = _legs(move)
        allowed[move] &= allowed[across] & neighbour(frame, allowed[down], across)
        allowed[move] &= allowed[down] & neighbour(frame, allowed[across], down)
    return floor, np.packbits(allowed, axis=0, bitorder="little")[0]


def moves_between_objects(frame: TileGrid, moves: Moves, free: Mask, standable: Mask) -> Moves:
    """What is left of `moves` among objects. One may be brushed past, but not two at once."""
    allowed = [standable & neighbour(frame, standable, move) for move in range(len(MOVES))]
    for move in range(STRAIGHT, len(MOVES)):
        across, down = _legs(move)
        allowed[move] &= neighbour(frame, free, across) | neighbour(frame, free, down)
    left: Moves = moves & np.packbits(allowed, axis=0, bitorder="little")[0]
    return left


def neighbour(frame: TileGrid, mask: Mask, move: int) -> Mask:
    """For each tile, `mask` at the tile one move away; False past the frame's edge."""
    dx, dy = MOVES[move]
    padded = np.pad(mask.reshape(frame.floors, frame.rows, frame.columns), ((0, 0), (1, 1), (1, 1)))
    return padded[:, 1 + dy : 1 + dy + frame.rows, 1 + dx : 1 + dx + frame.columns].ravel()


def _legs(diagonal: int) -> tuple[int, int]:
    dx, dy = MOVES[diagonal]
    return MOVES.index((dx, 0)), MOVES.index((0, dy))
