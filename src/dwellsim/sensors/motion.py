"""From people's movement to the stretches of time for which each motion sensor is set off."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import normals, uniforms
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import SECOND, Stream
from dwellsim.messages.air import Switches
from dwellsim.messages.movement import Segments
from dwellsim.messages.sharing import shared
from dwellsim.sensors.gauges import MotionSensor
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.occupancy import TileSensorIndex
from dwellsim.space import TileGrid
from dwellsim.space.segments import tiles_at_ends
from dwellsim.space.tiles import OUTSIDE, union

Integers = NDArray[np.int64]

_SAME_HOLD = 5 * SECOND  # a hold that varies is drawn anew this often


@shared
class _Fields(NamedTuple):
    """What the motion sensors see. Read-only."""

    sensors: dict[int, MotionSensor]
    #: The tiles that each sensor always sees.
    direct: TileSensorIndex
    #: The areas that are seen through doors; and for each, its sensor and those doors.
    behind_doors: TileSensorIndex
    views: list[tuple[int, Integers]]


class _SeenMovements(NamedTuple):
    """Movement on one tile each: half of a step, or a small movement on the spot."""

    begin: Integers
    finish: Integers
    agent: Integers
    small: NDArray[np.bool_]


class MotionDetection:
    """What all motion sensors of a set notice. Sensors go by their numbers in that set."""

    def __init__(self, sensors: Sequence[MountedSensor], frame: TileGrid, seed: int) -> None:
        own = {n: s.sensor for n, s in enumerate(sensors) if isinstance(s.sensor, MotionSensor)}
        self.frame = frame
        self.streams = {n: Stream(seed, sensors[n].name, "sensitivity") for n in own}
        direct, areas, views = [np.empty(0, np.int64)] * len(sensors), [], []
        for number in own:
            footprint = sensors[number].footprint
            hidden = union(tiles for _, tiles in footprint.behind_doors)
            direct[number] = np.setdiff1d(footprint.interact, hidden, assume_unique=True)
            areas += [tiles for _, tiles in footprint.behind_doors]
            views += [(number, np.array(doors)) for doors, _ in footprint.behind_doors]
        indexes = (
            TileSensorIndex.of(direct, [], frame.size),
            TileSensorIndex.of(areas, [], frame.size),
        )
        self.fields = _Fields(own, *indexes, views)

    def doors(self) -> set[int]:
        """The fixtures that some sensor looks through."""
        return {door for _, doors in self.fields.views for door in doors.tolist()}

    def advance(
        self,
        segments: Segments,
        switches: Switches,
        were_open: NDArray[np.bool_],
        since: int,
        until: int,
    ) -> Iterator[tuple[int, Integers]]:
        """For each sensor, rows of times, changes of how much movement holds it on, and causes.

        `were_open` has the state of each fixture just before `since`.
        """
        if not self.streams:
            return
        under_way = (segments["start"] < until) & (segments["end"] > since)
        segments = segments.compress(under_way & (segments["end"] > segments["start"]))
        origin, target = tiles_at_ends(segments, self.frame)
        start, end, small = segments["start"], segments["end"], origin == target
        half_way = np.where(small, end, (start + end) // 2)
        begin, finish = np.concatenate([start, half_way]), np.concatenate([half_way, end])
        tiles = np.concatenate([origin, np.where(small, OUTSIDE, target)])
        agent = np.tile(segments["agent"].astype(np.int64), 2)
        moves = _SeenMovements(begin, finish, agent, np.tile(small, 2))
        tiles[begin >= until] = OUTSIDE

        new = np.where(begin >= since, tiles, OUTSIDE)
        for number, seen in self.fields.direct.watchers(new).items():
            seen = self._noticed(number, moves, seen)
            yield number, _rows(begin[seen], 1, agent[seen])
            yield number, _rows(self._released(number, finish[seen]), -1, agent[seen])

        if self.fields.views:
            tiles[finish <= since] = OUTSIDE
            for view, seen in self.fields.behind_doors.watchers(tiles).items():
                number, doors = self.fields.views[view]
                opens, closes = _all_open(doors, switches, were_open)
                if len(opens):
                    seen = self._noticed(number, moves, seen)
                    which, first, last = _overlaps(begin[seen], finish[seen], opens, closes)
                    # A door may yet close on a movement that goes on, so its end comes later.
                    starts, ends, who = first >= since, last <= until, agent[seen][which]
                    yield number, _rows(first[starts], 1, who[starts])
                    yield number, _rows(self._released(number, last[ends]), -1, who[ends])

    def _noticed(self, number: int, moves: _SeenMovements, seen: Integers) -> Integers:
        """Every step, and a share of the small movements."""
        luck = uniforms(np.uint64(self.streams[number].key), moves.begin[seen])
        noticed: Integers = seen[
            ~moves.small[seen] | (luck < self.fields.sensors[number].sensitivity)
        ]
        return noticed

    def _released(self, number: int, finish: Integers) -> Integers:
        """When each movement stops holding the sensor on."""
        sensor = self.fields.sensors[number]
        if not sensor.hold_spread:
            return finish + sensor.hold
        # Negative counters are free, and the steps of one passing mostly share a draw.
        luck = normals(np.uint64(self.streams[number].key), -1 - finish // _SAME_HOLD)
        holds: Integers = (sensor.hold * np.exp(sensor.hold_spread * luck.clip(-2, 2))).astype(
            np.int64
        )
        return finish + holds


def _rows(time: Integers, change: int, agent: Integers) -> Integers:
    return np.array([time, np.full(len(time), change), agent])


def _all_open(
    doors: Integers, switches: Switches, were_open: NDArray[np.bool_]
) -> tuple[Integers, Integers]:
    """The starts and ends of the stretches in which all of some doors are open.

    A change counts from the next microsecond, so that the order within an instant cannot matter.
    """
    own = (switches.fixture[:, None] == doors).any(axis=1)
    changes = np.concatenate([[np.count_nonzero(~were_open[doors])], 1 - 2 * switches.on[own]])
    clear = np.concatenate([[False], changes.cumsum() == 0, [False]])
    edges = np.concatenate([[-1], switches.time[own] + 1, [FOREVER]])[clear[1:] != clear[:-1]]
    return edges[::2], edges[1::2]


def _overlaps(
    begin: Integers, finish: Integers, opens: Integers, closes: Integers
) -> tuple[Integers, Integers, Integers]:
    """Each part of a movement that lies in an open stretch: which movement, its start and end."""
    first = np.searchsorted(closes, begin, "right")
    counts = (np.searchsorted(opens, finish) - first).clip(0)
    which = np.repeat(np.arange(len(begin)), counts)
    stretch = np.arange(len(which)) + np.repeat(first - counts.cumsum() + counts, counts)
    start = np.maximum(begin[which], opens[stretch])
    end = np.minimum(finish[which], closes[stretch])
    return which[start < end], start[start < end], end[start < end]
