"""The compiled loop that turns a row of gotos and waits into timed segments."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled, draw, uniform
from dwellsim.messages.movement import SEGMENT, Segments
from dwellsim.space import Frame
from dwellsim.space.paths import Grid, Search, find_path
from dwellsim.units import SECOND

#: A goto or a wait. A goto's area, which is sorted, and its possible goals are ranges in an
#: array of tiles. A wait has an empty area.
LEG = np.dtype([(name, np.int64) for name in ("area", "area_end", "goals", "goals_end", "wait")])
#: Where and when a leg ends, and when the latest move ended.
ARRIVAL = np.dtype([(name, np.int64) for name in ("tile", "time", "stopped")])
Legs = NDArray[Any]
Arrivals = NDArray[Any]

# How far one message looks ahead: enough to spread the cost of a Python call, little enough
# that thousands of people fit in memory.
_MOST_LEGS = 128
_ENOUGH_SEGMENTS = 256


class Gait(NamedTuple):
    agent: int
    speed: float
    noise: float


@compiled
def walk(
    grid: Grid,
    search: Search,
    tiles: NDArray[np.int64],
    legs: Legs,
    gait: Gait,
    origin: tuple[int, int, int],
    key: np.uint64,
    counter: int,
) -> tuple[Segments, Arrivals]:
    """Plan the first legs from `origin`, an arrival. Leg i takes draw `counter` + i of `key`.

    The first segment takes no time: it replaces whatever the agent had planned from then on.
    """
    tile, time, stopped = origin
    arrivals = np.empty(min(len(legs), _MOST_LEGS), ARRIVAL)
    segments = np.zeros(32, SEGMENT)
    _fill(segments[0], grid.frame, gait.agent, tile, tile, time, time)
    count, done = 1, 0
    while done < len(arrivals) and count < _ENOUGH_SEGMENTS:
        leg = legs[done]
        if leg["area"] < leg["area_end"] and not _holds(tiles, leg["area"], leg["area_end"], tile):
            leg_key = draw(key, counter + done)
            # A search draws with tile indices as counters, so -1 is free for the goal.
            goal = tiles[
                leg["goals"] + int(uniform(leg_key, -1) * (leg["goals_end"] - leg["goals"]))
            ]
            steps = find_path(grid, search, tile, goal, gait.noise, leg_key) - 1
            if count + steps > len(segments):
                segments = _resized(segments, count, 2 * (count + steps))
            departure, heading = time, 0
            for step in range(steps):
                after = search.path[step + 1]
                arrival = departure + round(
                    search.cost[after] * grid.frame.tile_m / gait.speed * SECOND
                )
                segment = segments[count + step]
                _fill(segment, grid.frame, gait.agent, tile, after, time, arrival)
                stairs = segment["from_floor"] != segment["to_floor"]
                segment["turns"] = (stairs or after - tile != heading) and time != stopped
                segment["stops"] = step == steps - 1
                tile, time, heading = after, arrival, after - tile
            count, stopped = count + steps, time
        time += leg["wait"]
        reached = arrivals[done]
        reached["tile"], reached["time"], reached["stopped"] = tile, time, stopped
        done += 1
    return _resized(segments, count, count), arrivals[:done]


@compiled
def _holds(tiles: NDArray[np.int64], low: int, high: int, tile: int) -> bool:
    """A binary search; NumPy's own takes seconds to compile."""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if tiles[middle] <= tile else (low, middle)
    return bool(tiles[low] == tile)


@compiled
def _resized(segments: Segments, count: int, size: int) -> Segments:
    resized = np.zeros(size, SEGMENT)
    for index in range(count):
        resized[index] = segments[index]
    return resized


@compiled
def _fill(
    segment: Any, frame: Frame, agent: int, tile: int, after: int, start: int, end: int
) -> None:
    segment["agent"], segment["start"], segment["end"] = agent, start, end
    segment["from_floor"], segment["from_x"], segment["from_y"] = _position(frame, tile)
    segment["to_floor"], segment["to_x"], segment["to_y"] = _position(frame, after)


@compiled
def _position(frame: Frame, tile: int) -> tuple[int, float, float]:
    line, x = divmod(tile, frame.columns)
    level, y = divmod(line, frame.rows)
    return (
        level + frame.lowest,
        (x + frame.left + 0.5) * frame.tile_m,
        (y + frame.top + 0.5) * frame.tile_m,
    )
