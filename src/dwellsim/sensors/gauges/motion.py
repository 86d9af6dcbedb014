"""The motion sensor, and the stretches of time for which people's movement sets it off."""

import math
from collections.abc import Iterator, Mapping
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from dwellsim.compiled import compiled, normals, uniform
from dwellsim.core.specs.durations import Duration, Period
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import SECOND, Stream
from dwellsim.messages.air import Switches
from dwellsim.messages.movement import Segments
from dwellsim.messages.sharing import shared
from dwellsim.sensors import products
from dwellsim.sensors.gauges.base import JITTER, PRODUCT
from dwellsim.sensors.gauges.blind_time import BlindDetector
from dwellsim.sensors.gauges.sighted import SightedGauge
from dwellsim.sensors.gauges.sources import (
    NO_EVENTS,
    CountSource,
    Floats,
    GaugeInputs,
    Integers,
    SourceContext,
    TrueValueSource,
    TrueValueSteps,
)
from dwellsim.sensors.kinds import Properties
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.state_copy import KeyStreams
from dwellsim.sensors.tile_index import TileSensorIndex
from dwellsim.space import Layout
from dwellsim.space.footprints import middle
from dwellsim.space.segments import tiles_at_ends
from dwellsim.space.tiles import OUTSIDE, union

_SAME_HOLD = 5 * SECOND  # a hold that varies is drawn anew this often
_SHORTEST_BLIND = SECOND // 10


@shared
class _WatchedTiles(NamedTuple):
    """What the motion sensors see. Read-only."""

    #: The tiles that each sensor always sees.
    direct: TileSensorIndex
    #: The areas that are seen through doors; and for each, its sensor and those doors.
    behind_doors: TileSensorIndex
    views: list[tuple[int, Integers]]
    #: The point at which each sensor hangs.
    eyes: dict[int, tuple[float, float]]


class _SeenMovements(NamedTuple):
    """Movement on one tile each: half of a step, or a small movement on the spot."""

    begin: Integers
    finish: Integers
    agent: Integers
    small: NDArray[np.bool_]
    #: Where it begins, in metres.
    x: Floats
    y: Floats


class MotionSource(CountSource):
    """A source that counts the movements that hold each motion sensor on."""

    is_local: ClassVar[bool] = True

    def __init__(self, gauges: Mapping[int, MountedSensor], context: SourceContext) -> None:
        super().__init__(gauges, context)
        self.frame = context.site.plan.frame
        self.streams = KeyStreams(
            {n: Stream(context.seed, g.name, "sensitivity") for n, g in gauges.items()}
        )
        direct, areas, views = {}, [], []
        for number, (*_, footprint) in gauges.items():
            hidden = union(tiles for _, tiles in footprint.behind_doors)
            direct[number] = np.setdiff1d(footprint.interact, hidden, assume_unique=True)
            areas += [tiles for _, tiles in footprint.behind_doors]
            views += [(number, np.array(doors)) for doors, _ in footprint.behind_doors]
        self.watched = _WatchedTiles(
            TileSensorIndex.of(direct, self.frame.size),
            TileSensorIndex.of(dict(enumerate(areas)), self.frame.size),
            views,
            {number: _eye(context.site.plan.layout, each) for number, each in gauges.items()},
        )
        self.detectors = {
            number: BlindDetector(
                sensor.blind, sensor.hold, sensor.hold_spread, len(context.site.agents)
            )
            for number in gauges
            if (sensor := self._sensor(number)).blind
        }

    def fixtures(self) -> set[int]:
        """The doors that some sensor looks through."""
        return {door for _, doors in self.watched.views for door in doors.tolist()}

    def advance(self, inputs: GaugeInputs) -> Iterator[tuple[int, TrueValueSteps]]:
        segments = inputs.segments
        under_way = (segments["start"] < inputs.until) & (segments["end"] > inputs.since)
        if under_way.any():
            moving = segments.compress(under_way & (segments["end"] > segments["start"]))
            self._schedule_holds(moving, inputs)
        due = dict(self.due_events(inputs.until))
        for number, detector in self.detectors.items():
            if number in due or detector.next_change() < inputs.until:
                movements, key = due.pop(number, NO_EVENTS), self.streams[number].key
                yield number, detector.advance(movements, key, inputs.until)
        for number, events in due.items():
            yield number, self.apply(number, events, events[1] < 0)

    def next_change(self) -> int:
        return min([super().next_change(), *(d.next_change() for d in self.detectors.values())])

    def _schedule_holds(self, segments: Segments, inputs: GaugeInputs) -> None:
        """Find when each movement begins and ceases to hold each sensor on."""
        since, until = inputs.since, inputs.until
        origin, target = tiles_at_ends(segments, self.frame)
        start, end, small = segments["start"], segments["end"], origin == target
        half_way = np.where(small, end, (start + end) // 2)
        begin, finish = np.concatenate([start, half_way]), np.concatenate([half_way, end])
        tiles = np.concatenate([origin, np.where(small, OUTSIDE, target)])
        agent = np.concatenate([segments["agent"]] * 2, dtype=np.int64)
        twice = (
            np.concatenate([each, each]) for each in (small, segments["from_x"], segments["from_y"])
        )
        moves = _SeenMovements(begin, finish, agent, *twice)
        tiles[begin >= until] = OUTSIDE

        new = np.where(begin >= since, tiles, OUTSIDE)
        for number, seen in self.watched.direct.watchers(new).items():
            seen, last = self._noticed(number, moves, seen)
            self.schedule(number, _events(begin[seen], 1, agent[seen]))
            self.schedule(number, _events(self._released(number, last), -1, agent[seen]))

        if self.watched.views:
            tiles[finish <= since] = OUTSIDE
            for view, seen in self.watched.behind_doors.watchers(tiles).items():
                number, doors = self.watched.views[view]
                opens, closes = _all_open(doors, inputs.switches, inputs.were_open)
                if len(opens):
                    seen, last = self._noticed(number, moves, seen)
                    seen, last = seen[last > since], last[last > since]
                    which, first, last = _overlaps(begin[seen], last, opens, closes)
                    # A door may yet close on a movement that goes on, so its end comes later.
                    starts, ends, who = first >= since, last <= until, agent[seen][which]
                    self.schedule(number, _events(first[starts], 1, who[starts]))
                    self.schedule(
                        number, _events(self._released(number, last[ends]), -1, who[ends])
                    )

    def _sensor(self, number: int) -> "MotionSensor":
        sensor = self.gauges[number].sensor
        assert isinstance(sensor, MotionSensor)
        return sensor

    def _noticed(
        self, number: int, moves: _SeenMovements, seen: Integers
    ) -> tuple[Integers, Integers]:
        """Which of the movements in sight it notices, and until when it notices each."""
        sensor, key = self._sensor(number), np.uint64(self.streams[number].key)
        eye = self.watched.eyes[number]
        return _noticed(moves, seen, eye, float(sensor.fine_range), float(sensor.sensitivity), key)

    def _released(self, number: int, finish: Integers) -> Integers:
        """When each movement stops holding the sensor on."""
        sensor = self._sensor(number)
        if sensor.blind:  # its detector does the holding
            return finish
        if not sensor.hold_spread:
            return finish + sensor.hold
        # Negative counters are free, and the steps of one passing mostly share a draw.
        draws = normals(np.uint64(self.streams[number].key), -1 - finish // _SAME_HOLD)
        holds: Integers = (sensor.hold * np.exp(sensor.hold_spread * draws.clip(-2, 2))).astype(
            np.int64
        )
        return finish + holds


class MotionSensor(SightedGauge):
    """A passive infrared sensor: ON while anyone in sight moves, OFF `hold` after they stop."""

    properties: ClassVar[Properties] = {"motion": "ON or OFF"}
    source: ClassVar[type[TrueValueSource]] = MotionSource
    device_class: ClassVar[str | None] = "motion"
    presets: ClassVar[products.Presets] = products.MOTION

    product: products.MotionProduct | None = Field(None, description=PRODUCT)
    hold: Period = Field("2s", description="How long it stays ON after the last movement.")  # type: ignore[assignment]
    hold_spread: float = Field(
        0,
        ge=0,
        le=1,
        description="How much the hold varies each time. At 0.2, it varies by about 20 %.",
    )
    blind: Duration = Field(  # type: ignore[assignment]
        "0s",
        description="How long it notices nothing after each detection. Its `hold` then counts "
        "from the last detection.",
    )
    sensitivity: float = Field(
        0.85, ge=0, le=1, description="The share of small movements that it notices nearby."
    )
    fine_range: float = Field(
        2,
        gt=0,
        le=100_000,
        description="Beyond this many metres, it notices fewer small movements, and less of each.",
    )
    jitter: Duration = Field("0.1s", description=JITTER)  # type: ignore[assignment]

    @model_validator(mode="after")
    def _is_blind_for_a_real_time(self) -> Self:
        if 0 < self.blind < _SHORTEST_BLIND:
            raise ValueError("blind must be 0, or at least 0.1s.")
        return self


def _eye(layout: Layout, mounted: MountedSensor) -> tuple[float, float]:
    """A sensor that is given no point hangs in the middle of its area."""
    tiles = mounted.footprint.location
    x, y = mounted.sensor.at or (
        layout.frame.centre(middle(layout, tiles)) if len(tiles) else (0, 0)
    )
    return float(x), float(y)


@compiled
def _noticed(
    moves: _SeenMovements,
    seen: Integers,
    eye: tuple[float, float],
    fine_range_m: float,
    sensitivity: float,
    key: np.uint64,
) -> tuple[Integers, Integers]:
    """Every step in full, and a share of the small movements, with the end of each.

    The angle that a small movement sweeps falls with its distance, and the heat that arrives with
    the square of that. The first shortens the pulse, and the second makes it less likely.
    """
    noticed, ends, count = np.empty_like(seen), np.empty_like(seen), 0
    for move in seen:
        begin, end = moves.begin[move], moves.finish[move]
        if moves.small[move]:
            distance_m = math.hypot(moves.x[move] - eye[0], moves.y[move] - eye[1])
            nearness = fine_range_m / max(distance_m, fine_range_m)
            if uniform(key, begin) >= sensitivity * nearness**2:
                continue
            end = begin + math.ceil((end - begin) * nearness)
        noticed[count], ends[count], count = move, end, count + 1
    return noticed[:count], ends[:count]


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


def _events(time: Integers, change: int, cause: Integers) -> Integers:
    """Events for a CountSource that all make the same change."""
    return np.array([time, np.full(len(time), change), cause])
