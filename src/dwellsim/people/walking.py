"""The compiled loop that turns a row of gotos and waits into timed segments."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled, inner, normal, uniform
from dwellsim.compiled.bisection import find_sorted
from dwellsim.compiled.randomness import draw
from dwellsim.compiled.sampling import amount, sample
from dwellsim.core.distributions import DISTRIBUTION
from dwellsim.core.units import SECOND
from dwellsim.messages.movement import SEGMENT, Segments
from dwellsim.messages.sharing import shared
from dwellsim.space import TileGrid
from dwellsim.space.bottlenecks import on_the_way
from dwellsim.space.hazard_map import BLOCKED_PACE
from dwellsim.space.paths import PathGrid, PathSearch, find_path
from dwellsim.space.segments import fill_segment
from dwellsim.space.tiles import MOVES

if TYPE_CHECKING:
    from dwellsim.compiled.struct_refs import Packed

#: A goto or a wait.
#: - A goto's sorted `area` and its possible `goals` are ranges in an array of tiles.
#: - A wait has an empty area, and a distribution of its length. About every `gap` microseconds it
#:   has a small movement (a stir), or with a `radius` in metres, a short walk.
#: - A resumed wait has the `anchor` where it began, and perhaps a `tile` to go back to.
#: - A wait that `fidgets` starts and ends with a stir. `stir` is the distribution of their lengths,
#:   and `pause` that of the times between them.
LEG = np.dtype(
    [
        (name, np.int64)
        for name in ("area", "area_end", "goals", "goals_end", "tile", "anchor", "distribution")
    ]
    + [(name, np.float64) for name in ("a", "b", "c", "gap", "radius")]
    + [("fidgets", np.bool_), ("pause", DISTRIBUTION), ("stir", DISTRIBUTION)]
)
#: Where and when a leg ends, and when the latest move ended. For a wait, it also has where that
#: began and how much of it is left for the next message.
ARRIVAL = np.dtype([(name, np.int64) for name in ("tile", "time", "stopped", "anchor", "left")])
Legs = NDArray[Any]
Arrivals = NDArray[Any]
#: The share of their usual speed that people have on each tile. It is empty if nothing slows them.
Paces = NDArray[np.float32]
NO_HAZARDS: Paces = np.empty(0, np.float32)
NO_TILE = -1
#: The value of `left` for a leg whose way is blocked. All of it is tried again a second later.
CUT_OFF = -1

# How far one message looks ahead: enough to spread the cost of a Python call, little enough
# that thousands of people fit in memory.
_ENOUGH_SEGMENTS = 256
# A small movement's length is log-normal. With a hold of 2 s these give about the ON times of the
# ceiling sensors in the CASAS Kyoto flat: a median of 4 s, and one in ten over 11 s.
_STIR_MEDIAN, _STIR_SIGMA, _STIR_LONGEST = 1.6 * SECOND, 1.1, 30 * SECOND
# Someone whose mean gap between small movements is at least this is at rest, and moves in bouts.
# In the CASAS and Kasteren logs, four in five such movements follow another within seconds.
_RESTING_GAP = 100 * SECOND
_IN_A_BOUT, _BOUT_GAP = 0.8, 5 * SECOND
_STIR_SHORTEST = SECOND // 10  # whatever a script asks for, so that time advances


class Gait(NamedTuple):
    """How one agent walks: their speed in m/s, and the noise of their path search."""

    agent: int
    speed: float
    noise: float
    #: The deviation of the logarithm of the speed, from walk to walk.
    spread: float = 0.0
    #: Multiplies the rate of small movements.
    restless: float = 1.0


class Span(NamedTuple):
    """The current activity or `during` block: its end, its length, and when waits are cut off."""

    end: int
    length: int
    cut_off: int


@shared
class Walker(NamedTuple):
    """What all of one agent's walks are planned with."""

    grid: PathGrid
    paces: Paces
    search: PathSearch
    #: The array that their legs refer to.
    tiles: NDArray[np.int64]
    gait: Gait
    #: The `steps` and `doors` of the ways through bottlenecks.
    narrow_steps: NDArray[np.int64]
    bottlenecks: NDArray[np.int64]


@compiled
def walk(
    walker: "Packed[Walker]",
    legs: Legs,
    origin: tuple[int, int, int],
    span: Span,
    stream_key: np.uint64,
    counter: int,
) -> tuple[Segments, Arrivals, list[tuple[int, int]]]:
    """Plan the first legs from `origin`: a tile, a time, and when the latest move ended.

    Also returns the time at which each bottleneck is entered, with its number.
    """
    grid, paces, search, tiles, gait, narrow_steps, bottlenecks = walker.contents
    (tile, time, stopped), key = origin, draw(stream_key, counter)
    arrivals = np.empty(len(legs), ARRIVAL)
    segments = np.empty(_ENOUGH_SEGMENTS + 1, SEGMENT)
    count = done = left = 0
    while done < len(arrivals) and count < _ENOUGH_SEGMENTS:
        leg, leg_key = legs[done], draw(key, done)
        goal, pace = leg["tile"], _paced(gait, draw(leg_key, -3))
        first, last = leg["area"], leg["area_end"]
        if first < last and find_sorted(tiles, first, last, tile) < 0:
            # A search draws with tile indices as counters, so negative ones are free.
            nth = int(uniform(leg_key, -1) * (leg["goals_end"] - leg["goals"]))
            goal = tiles[leg["goals"] + nth]
        if goal != NO_TILE and goal != tile:
            steps = find_path(grid, search, tile, goal, gait.noise, leg_key) - 1
            if steps < 0:
                _reach(arrivals[done], tile, time + SECOND, stopped, NO_TILE, CUT_OFF)
                done += 1
                break
            if count + steps > len(segments):
                segments = _resized(segments, count, count + steps)
            _follow(grid.frame, paces, search, pace, steps, time, stopped, segments, count)
            count += steps
            tile, time = goal, segments[count - 1]["end"]
            stopped = time

        wait_key, anchor = draw(leg_key, -2), tile if leg["anchor"] == NO_TILE else leg["anchor"]
        wait = sample(
            leg["distribution"],
            leg["a"],
            leg["b"],
            leg["c"],
            wait_key,
            span.end - time,
            span.length,
        )
        end, nth = max(time, min(time + round(wait), span.cut_off)), 0
        closing = end - _stir(leg, draw(wait_key, -5)) if leg["fidgets"] else end
        while leg["gap"] and count < _ENOUGH_SEGMENTS:
            stir_key, nth = draw(wait_key, 8 + nth), nth + 1
            start = time + 1 + _pause(leg, gait, stir_key, nth == 1 and leg["anchor"] == NO_TILE)
            closes = leg["fidgets"] and start >= closing
            start = max(closing, time + 1) if closes else start
            if start >= end:
                break
            goal = _nearby(grid, anchor, leg["radius"], draw(stir_key, -2))
            steps = find_path(grid, search, tile, goal, 0.0, stir_key) - 1 if goal != tile else 0
            if steps > 0 and start + _arrival(grid.frame, search, pace, steps) <= end:
                if count + steps > len(segments):
                    segments = _resized(segments, count, count + steps)
                _follow(grid.frame, paces, search, pace, steps, start, stopped, segments, count)
                count += steps
                tile, time = goal, segments[count - 1]["end"]
                stopped = time
            else:
                time = end if closes else min(start + 2 + _stir(leg, draw(stir_key, -3)), end)
                fill_segment(segments[count], grid.frame, gait.agent, tile, tile, start, time)
                segments[count]["turns"] = segments[count]["stops"] = False
                count += 1
        left = max(end - time, 0) if count >= _ENOUGH_SEGMENTS else 0
        time = max(time, end - left)
        _reach(arrivals[done], tile, time, stopped, anchor, left)
        done += 1
    segments = _resized(segments, count, count)
    return segments, arrivals[:done], on_the_way(segments, grid.frame, narrow_steps, bottlenecks)


@inner
def _paced(gait: Gait, key: np.uint64) -> Gait:
    """For one walk, which is at most two deviations from the usual."""
    factor = math.exp(gait.spread * min(max(normal(key, 0), -2.0), 2.0))
    return Gait(gait.agent, gait.speed * factor, gait.noise, gait.spread, gait.restless)


@inner
def _pause(leg: Any, gait: Gait, key: np.uint64, first: bool) -> int:
    if leg["fidgets"]:
        return 0 if first else amount(leg["pause"], draw(key, -4))
    gap = leg["gap"] if leg["radius"] else leg["gap"] / gait.restless
    if leg["gap"] >= _RESTING_GAP and gap > _BOUT_GAP:
        is_in_bout = uniform(key, -6) < _IN_A_BOUT
        gap = _BOUT_GAP if is_in_bout else (gap - _IN_A_BOUT * _BOUT_GAP) / (1 - _IN_A_BOUT)
    pause: int = round(-gap * math.log(1 - uniform(key, -1)))
    return pause


@inner
def _stir(leg: Any, key: np.uint64) -> int:
    if leg["fidgets"]:
        return max(amount(leg["stir"], key), _STIR_SHORTEST)
    return round(min(_STIR_MEDIAN * math.exp(_STIR_SIGMA * normal(key, 0)), _STIR_LONGEST))


@inner
def _reach(arrival: Any, tile: int, time: int, stopped: int, anchor: int, left: int) -> None:
    arrival["tile"], arrival["time"], arrival["stopped"] = tile, time, stopped
    arrival["anchor"], arrival["left"] = anchor, left


@inner
def _nearby(grid: PathGrid, anchor: int, radius_m: float, key: np.uint64) -> int:
    """The end of a random walk over free tiles that keeps to the room and the radius."""
    reach = radius_m / grid.frame.tile_m
    tile, x, y = anchor, 0, 0
    for step in range(min(int(2 * reach * reach), 200) + (4 if radius_m else 0)):
        move = int(uniform(key, step) * len(MOVES))
        dx, dy = MOVES[move]
        other = tile + dx + dy * grid.frame.columns
        if grid.moves[tile] >> move & 1 and (x + dx) ** 2 + (y + dy) ** 2 <= reach * reach:  # noqa: SIM102
            if grid.free[other] and grid.room_of[other] == grid.room_of[anchor]:
                tile, x, y = other, x + dx, y + dy
    return tile


@inner
def _arrival(frame: TileGrid, search: PathSearch, gait: Gait, step: int) -> int:
    return int(round(search.cost[search.path[step]] * frame.tile_m / gait.speed * SECOND))  # noqa: RUF046


@inner
def _follow(
    frame: TileGrid,
    paces: Paces,
    search: PathSearch,
    gait: Gait,
    steps: int,
    departure: int,
    stopped: int,
    segments: Segments,
    count: int,
) -> None:
    """Add the path that was just found."""
    path, time, heading = search.path, departure, 0
    for step in range(steps):
        tile, after, segment = path[step], path[step + 1], segments[count + step]
        arrival = departure + round(search.cost[after] * frame.tile_m / gait.speed * SECOND)
        if len(paces):
            metres = (search.cost[after] - search.cost[tile]) * frame.tile_m
            arrival = time + round(metres / (gait.speed * max(paces[tile], BLOCKED_PACE)) * SECOND)
        fill_segment(segment, frame, gait.agent, tile, after, time, arrival)
        stairs = segment["from_floor"] != segment["to_floor"]
        segment["turns"] = (stairs or after - tile != heading) and time != stopped
        segment["stops"] = step == steps - 1
        time, heading = arrival, after - tile


@compiled
def _resized(segments: Segments, count: int, size: int) -> Segments:
    resized = np.empty(size, SEGMENT)
    for index in range(count):
        resized[index] = segments[index]
    return resized
