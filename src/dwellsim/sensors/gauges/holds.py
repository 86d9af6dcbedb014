"""Finds which movements each motion sensor notices, and for how long they hold it on."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare, inner, normal, uniform
from dwellsim.core.units import SECOND
from dwellsim.messages.movement import Segments
from dwellsim.messages.records import Records, record
from dwellsim.sensors.gauges.sources import NO_EVENTS, Integers
from dwellsim.sensors.tile_index import TileSensorIndex, span_of
from dwellsim.space.segments import tiles_at_ends
from dwellsim.space.tiles import OUTSIDE, TileGrid

Keys = NDArray[np.uint64]

#: Which of one agent's holds may be given as one, since that changes no reading.
NO_HOLDS, TOUCHING_HOLDS, OVERLAPPING_HOLDS = range(3)
#: An area that a sensor sees. The sensor hangs at `x` and `y`. `joins` is one of the above.
AREA = record(
    float64="x y fine_range sensitivity hold_spread", int64="sensor hold joins is_behind_doors"
)
_SAME_HOLD = 5 * SECOND  # a hold that varies is drawn anew this often


def find_holds(
    segments: Segments,
    frame: TileGrid,
    index: TileSensorIndex,
    areas: Records,
    keys: Keys,
    stretch: tuple[int, int],
) -> Iterator[tuple[int, Integers]]:
    """For each area, rows of time, change and agent: a 1 as each hold begins, and then its -1.

    `index` leads from a tile to its areas. Behind doors, the movements that began before the
    stretch are given too, and each ends with no hold.
    """
    given = segments, tiles_at_ends(segments, frame), index, areas, keys, stretch
    spans = np.zeros((2, len(areas)), np.int64)
    _find_holds(*given, NO_EVENTS, spans)
    if most := spans[1].sum():
        events, spans[:] = np.empty((3, most), np.int64), spans[1].cumsum() - spans[1]
        _find_holds(*given, events, spans)
        for row in (spans[1] > spans[0]).nonzero()[0].tolist():
            yield row, events[:, spans[0, row] : spans[1, row]]


@bare
def _find_holds(
    segments: Segments,
    ends: tuple[Integers, Integers],
    index: TileSensorIndex,
    areas: Records,
    keys: Keys,
    stretch: tuple[int, int],
    events: Integers,
    spans: Integers,
) -> None:
    """Fill in `events`, and the second row of `spans`. With no room for events, count them."""
    since, until = stretch
    for number in range(len(segments)):
        segment, origin, target = segments[number], ends[0][number], ends[1][number]
        start, end, is_small = segment["start"], segment["end"], origin == target
        half_way = end if is_small else (start + end) // 2
        for half in range(2 if end > start and end > since else 0):
            begin, finish = (half_way, end) if half else (start, half_way)
            tile = OUTSIDE if begin >= until or (half and is_small) else target if half else origin
            first, stop = span_of(index.first, tile)
            for position in range(first, stop):
                row = index.sensors[position]
                area, last = areas[row], finish
                if finish <= since if area["is_behind_doors"] else begin < since:
                    continue
                if not events.shape[1]:
                    spans[1, row] += 2
                    continue
                if is_small:
                    nearness = _nearness(area, segment["from_x"], segment["from_y"])
                    if uniform(keys[row], begin) >= area["sensitivity"] * nearness**2:
                        continue
                    last = begin + math.ceil((finish - begin) * nearness)
                if not area["is_behind_doors"]:
                    last = _release(area, keys[row], last)
                _add_hold(events, spans, row, area["joins"], begin, last, segment["agent"])


@bare
def add_holds(areas: Records, keys: Keys, row: int, times: Integers) -> None:
    """Turn the times at which movements end into those at which they stop holding the sensor."""
    for number in range(len(times)):
        times[number] = _release(areas[row], keys[row], times[number])


@inner
def _nearness(area: Any, x: float, y: float) -> Any:
    """From 0 to 1. Every step is noticed in full, and a small movement less from further away.

    The angle that a small movement sweeps falls with its distance, and the heat that arrives with
    the square of that. The first shortens the pulse, and the second makes it less likely.
    """
    distance_m = math.sqrt((x - area["x"]) ** 2 + (y - area["y"]) ** 2)
    return area["fine_range"] / max(distance_m, area["fine_range"])


@inner
def _release(area: Any, key: np.uint64, finish: int) -> Any:
    if not area["hold_spread"]:
        return finish + area["hold"]
    # Negative counters are free, and the steps of one passing mostly share a draw.
    deviations = min(max(normal(key, -1 - finish // _SAME_HOLD), -2.0), 2.0)
    return finish + int(area["hold"] * math.exp(area["hold_spread"] * deviations))


@inner
def _add_hold(
    events: Integers, spans: Integers, row: int, joins: int, begin: int, end: int, agent: int
) -> None:
    """Lengthen the area's latest hold if it can. So a walk makes two events, not four a step."""
    column = spans[1, row]
    if column > spans[0, row] and events[2, column - 1] == agent and begin < end:
        began, ends = events[0, column - 2], events[0, column - 1]
        touches = joins == TOUCHING_HOLDS and began < begin == ends
        if touches or (joins == OVERLAPPING_HOLDS and began <= begin < ends):
            events[0, column - 1] = max(ends, end)
            return
    events[0, column], events[1, column], events[2, column] = begin, 1, agent
    events[0, column + 1], events[1, column + 1], events[2, column + 1] = end, -1, agent
    spans[1, row] = column + 2
