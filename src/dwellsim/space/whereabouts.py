"""Follows which tile everyone is on."""

import math

import numpy as np

from dwellsim.compiled import compiled, inner
from dwellsim.messages.movement import Itineraries, Movement, Segments, TileEntries
from dwellsim.space.tiles import OUTSIDE, TOUCH_M, TileGrid, Tiles


def entries_of(segments: Segments, frame: TileGrid, since: int, until: int) -> TileEntries:
    half_way = (segments["start"] + segments["end"]) // 2
    chosen = np.flatnonzero((half_way >= since) & (half_way < until))
    chosen = chosen[np.lexsort((segments["agent"][chosen], half_way[chosen]))]
    _, tile = tiles_at_ends(segments.take(chosen), frame)
    return TileEntries(half_way[chosen], segments["agent"][chosen].astype(np.int64), tile)


@compiled
def tiles_at_ends(segments: Segments, frame: TileGrid) -> tuple[Tiles, Tiles]:
    """Where each segment starts and where it ends; OUTSIDE for someone who is out."""
    origin, target = np.empty(len(segments), np.int64), np.empty(len(segments), np.int64)
    for number in range(len(segments)):
        each = segments[number]
        origin[number] = _tile_under(frame, each["from_floor"], each["from_x"], each["from_y"])
        target[number] = _tile_under(frame, each["to_floor"], each["to_x"], each["to_y"])
    return origin, target


@inner
def _tile_under(frame: TileGrid, floor: int, x: float, y: float) -> int:
    """As `TileGrid.under`, for one point inside a compiled loop."""
    column = math.floor((x + TOUCH_M) / frame.tile_m) - frame.left
    row = math.floor((y + TOUCH_M) / frame.tile_m) - frame.top
    level = floor - frame.lowest
    if 0 <= level < frame.floors and 0 <= row < frame.rows and 0 <= column < frame.columns:
        return (level * frame.rows + row) * frame.columns + column
    return OUTSIDE


class Whereabouts:
    """Give it each Movement, and `advance` it to learn who went where."""

    def __init__(self, frame: TileGrid, agents: int) -> None:
        self.frame, self.itineraries = frame, Itineraries(agents)
        #: Each agent's tile just before `reached`, or OUTSIDE.
        self.tile_of = np.full(agents, OUTSIDE)
        self.reached = 0

    def add(self, now: int, movement: Movement) -> None:
        self.itineraries.add(now, movement)

    def ahead(self, until: int) -> TileEntries:
        """The tiles that will be entered before `until`, unless someone changes their mind."""
        return entries_of(self.itineraries.current(), self.frame, self.reached, until)

    def advance(self, now: int) -> TileEntries:
        """The tiles that were entered since the last call."""
        entries = self.ahead(now)
        self.tile_of[entries.agent] = entries.tile  # of several for one agent, the last stays
        self.itineraries.forget(now)
        self.reached = now
        return entries
