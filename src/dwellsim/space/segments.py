"""Makes the segments of a Movement from tiles."""

from typing import Any

import numpy as np

from dwellsim.compiled import bare, inner
from dwellsim.messages.movement import SEGMENT, Segments
from dwellsim.space import TileGrid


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
