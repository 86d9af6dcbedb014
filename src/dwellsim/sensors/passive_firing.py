"""The compiled loop that finds when passive sensors fire, through a tile-to-sensor index."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare, inner
from dwellsim.messages.movement import TileEntries
from dwellsim.sensors.tile_index import TileSensorIndex, span_of, watches
from dwellsim.space.tiles import OUTSIDE

Integers = NDArray[np.int64]

#: A series of readings of one sensor, a period apart, while nothing in its area changes.
SERIES = np.dtype(
    [(name, np.int64) for name in ("sensor", "first", "count", "agent", "tile", "people")]
)
SeriesRecords = NDArray[Any]


class Occupancy(NamedTuple):
    """The state of the passive sensors: who is in each one's area, and when it may next fire."""

    tile_of: Integers
    people: Integers
    cause: Integers  # the first to enter; once they leave, the first of the rest by number
    ready: Integers
    period: Integers
    installed: Integers

    @classmethod
    def empty(cls, agents: int, periods: Sequence[int], installed: Sequence[int]) -> "Occupancy":
        people, cause = np.zeros((2, len(periods)), np.int64)
        ready, period, since = np.array([installed, periods, installed], np.int64)
        return cls(np.full(agents, OUTSIDE), people, cause, ready, period, since)


@bare
def find_series(
    index: TileSensorIndex,
    state: Occupancy,
    entries: TileEntries,
    until: int,
    series: SeriesRecords,
) -> int:
    """Bring `state` up to `until`, and put what fires on the way in `series`. Returns how many.

    A sensor is looked at only when someone moves in its area, and once at the end. Moves come
    before readings at the same instant.
    """
    (first, watchers), (tile_of, people, cause, ready, _, installed) = index, state
    count = 0
    for entry in range(len(entries.time)):
        time, agent, tile = entries.time[entry], entries.agent[entry], entries.tile[entry]
        before = tile_of[agent]
        if tile == before:
            continue
        for watched in (before, tile):
            for position in range(*span_of(first, watched)):
                sensor = watchers[position]
                if people[sensor] and ready[sensor] < time:
                    _fire(index, state, sensor, time, series[count])
                    count += 1
        tile_of[agent] = tile
        for position in range(*span_of(first, tile)):
            sensor = watchers[position]
            if people[sensor] == 0:
                # Of those whom it finds when it is installed, it takes the first by number.
                cause[sensor] = agent if time >= installed[sensor] else 0
                ready[sensor] = max(ready[sensor], time)
            people[sensor] += 1
        for position in range(*span_of(first, before)):
            people[watchers[position]] -= 1
    for sensor in range(len(people)):
        if people[sensor] and ready[sensor] < until:
            _fire(index, state, sensor, until, series[count])
            count += 1
    return count


@inner
def _fire(
    index: TileSensorIndex, state: Occupancy, sensor: int, until: int, one_series: Any
) -> None:
    """Put the sensor's readings before `until` in `one_series`."""
    agent = state.cause[sensor]
    if not watches(index, sensor, state.tile_of[agent]):
        agent = 0
        while not watches(index, sensor, state.tile_of[agent]):
            agent += 1
        state.cause[sensor] = agent
    one_series["sensor"], one_series["people"] = sensor, state.people[sensor]
    one_series["agent"], one_series["tile"] = agent, state.tile_of[agent]
    one_series["first"] = state.ready[sensor]
    one_series["count"] = (until - 1 - state.ready[sensor]) // state.period[sensor] + 1
    state.ready[sensor] += one_series["count"] * state.period[sensor]


def most_series(index: TileSensorIndex, entries: TileEntries, state: Occupancy) -> int:
    """The most series there can be. Each visit to a tile ends at most two of a sensor."""
    tiles = np.concatenate([entries.tile, state.tile_of])
    tiles = tiles[tiles != OUTSIDE]
    return 2 * int((index.first[tiles + 1] - index.first[tiles]).sum()) + len(state.people)
