"""Converts between the segments of a Movement, and tiles and points."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare, compiled, inner
from dwellsim.messages.movement import SEGMENT, Segments, TileEntries
from dwellsim.space.tiles import OUTSIDE, TOUCH_M, TileGrid, Tiles


def standing(frame: TileGrid, agent: int, tile: int, start: int, end: int) -> Segments:
    """One segment that stays on a tile."""
    segments = np.zeros(1, SEGMENT)
    fill_segment(segments[0], frame, agent, tile, tile, start, end)
    return segments


@bare
def fill_segment(
    segment: Any, frame: TileGrid, agent: int, tile: int, after: int, start: int, end: int
) -> None:
    segment["agent"], segment["start"], segment["end"] = agent, start, end
    segment["from_floor"], segment["from_x"], segment["from_y"] = position_of(frame, tile)
    segment["to_floor"], segment["to_x"], segment["to_y"] = position_of(frame, after)


@inner
def position_of(frame: TileGrid, tile: int) -> tuple[int, float, float]:
    line, x = divmod(tile, frame.columns)
    level, y = divmod(line, frame.rows)
    return (
        level + frame.lowest,
        (x + frame.left + 0.5) * frame.tile_m,
        (y + frame.top + 0.5) * frame.tile_m,
    )


def passing(segments: Segments, since: int, until: int) -> NDArray[np.int64]:
    """The numbers of the segments whose middle is from `since` up to, but not at, `until`."""
    half_way = (segments["start"] + segments["end"]) // 2
    numbers: NDArray[np.int64] = ((half_way >= since) & (half_way < until)).nonzero()[0]
    return numbers


def entries_of(segments: Segments, frame: TileGrid, since: int, until: int) -> TileEntries:
    """Who enters which tile from `since` up to `until`. They enter half-way through a step."""
    if not len(chosen := passing(segments, since, until)):  # as mostly, in a short stretch
        return TileEntries(chosen, chosen, chosen)
    steps = segments.take(chosen)
    half_way, (_, tile) = (steps["start"] + steps["end"]) // 2, tiles_at_ends(steps, frame)
    order = np.lexsort((steps["agent"], half_way))
    return TileEntries(half_way[order], steps["agent"][order].astype(np.int64), tile[order])


@compiled
def enter_tiles(
    segments: Segments, frame: TileGrid, since: int, until: int, tile_of: Tiles
) -> None:
    """Set `tile_of` to the last tile that each agent enters from `since` up to `until`."""
    for number in range(len(segments)):
        each = segments[number]
        if since <= (each["start"] + each["end"]) // 2 < until:
            tile_of[each["agent"]] = tile_under(frame, each["to_floor"], each["to_x"], each["to_y"])


@compiled
def tiles_at_ends(segments: Segments, frame: TileGrid) -> tuple[Tiles, Tiles]:
    """Where each segment starts and where it ends; OUTSIDE for someone who is out."""
    origin, target = np.empty(len(segments), np.int64), np.empty(len(segments), np.int64)
    for number in range(len(segments)):
        each = segments[number]
        origin[number] = tile_under(frame, each["from_floor"], each["from_x"], each["from_y"])
        target[number] = tile_under(frame, each["to_floor"], each["to_x"], each["to_y"])
    return origin, target


@inner
def tile_under(frame: TileGrid, floor: int, x: float, y: float) -> int:
    """As `TileGrid.under`, for one point inside a compiled loop."""
    column = math.floor((x + TOUCH_M) / frame.tile_m) - frame.left
    row = math.floor((y + TOUCH_M) / frame.tile_m) - frame.top
    level = floor - frame.lowest
    if 0 <= level < frame.floors and 0 <= row < frame.rows and 0 <= column < frame.columns:
        return (level * frame.rows + row) * frame.columns + column
    return OUTSIDE


def points_at(segments: Segments, time: int) -> tuple[NDArray[Any], ...]:
    """The share of each begun segment that is done at `time`, and the floor, x and y reached."""
    length = segments["end"] - segments["start"]
    share = np.where(length > 0, (time - segments["start"]) / np.maximum(length, 1), 1).clip(max=1)
    floor = np.where(share < 0.5, segments["from_floor"], segments["to_floor"])
    x, y = (
        segments[f"from_{axis}"] + (segments[f"to_{axis}"] - segments[f"from_{axis}"]) * share
        for axis in "xy"
    )
    return share, floor, x, y
