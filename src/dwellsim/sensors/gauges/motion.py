"""The motion sensor, and the stretches of time for which people's movement sets it off."""

from collections.abc import Iterator, Mapping
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from dwellsim.compiled import normals, uniforms
from dwellsim.core.specs.durations import Period
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import SECOND, Stream
from dwellsim.messages.air import Switches
from dwellsim.messages.movement import Segments
from dwellsim.messages.sharing import shared
from dwellsim.sensors.gauges.base import Gauge
from dwellsim.sensors.gauges.sources import (
    CountSource,
    GaugeInputs,
    Integers,
    SourceContext,
    TrueValueSource,
    TrueValueSteps,
)
from dwellsim.sensors.kinds import Properties
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.sight import FieldOfView, Sight
from dwellsim.sensors.tile_index import TileSensorIndex
from dwellsim.space import Footprint
from dwellsim.space.segments import tiles_at_ends
from dwellsim.space.tiles import OUTSIDE, union

_SAME_HOLD = 5 * SECOND  # a hold that varies is drawn anew this often
_USUAL_RANGE_M = 4.0  # of a sensor that is given only a point
_USUAL_ANGLE = 100


@shared
class _WatchedTiles(NamedTuple):
    """What the motion sensors see. Read-only."""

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


class MotionSource(CountSource):
    """A source that counts the movements that hold each motion sensor on."""

    def __init__(self, gauges: Mapping[int, MountedSensor], context: SourceContext) -> None:
        super().__init__(gauges, context)
        self.frame = context.site.plan.frame
        self.streams = {n: Stream(context.seed, g.name, "sensitivity") for n, g in gauges.items()}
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
        )

    def fixtures(self) -> set[int]:
        """The doors that some sensor looks through."""
        return {door for _, doors in self.watched.views for door in doors.tolist()}

    def advance(self, inputs: GaugeInputs) -> Iterator[tuple[int, TrueValueSteps]]:
        segments = inputs.segments
        under_way = (segments["start"] < inputs.until) & (segments["end"] > inputs.since)
        if under_way.any():
            moving = segments.compress(under_way & (segments["end"] > segments["start"]))
            self._schedule_holds(moving, inputs)
        return self.apply_scheduled(inputs.until)

    def _schedule_holds(self, segments: Segments, inputs: GaugeInputs) -> None:
        """Find when each movement begins and ceases to hold each sensor on."""
        since, until = inputs.since, inputs.until
        origin, target = tiles_at_ends(segments, self.frame)
        start, end, small = segments["start"], segments["end"], origin == target
        half_way = np.where(small, end, (start + end) // 2)
        begin, finish = np.concatenate([start, half_way]), np.concatenate([half_way, end])
        tiles = np.concatenate([origin, np.where(small, OUTSIDE, target)])
        agent = np.concatenate([segments["agent"]] * 2, dtype=np.int64)
        moves = _SeenMovements(begin, finish, agent, np.concatenate([small, small]))
        tiles[begin >= until] = OUTSIDE

        new = np.where(begin >= since, tiles, OUTSIDE)
        for number, seen in self.watched.direct.watchers(new).items():
            seen = self._noticed(number, moves, seen)
            self.schedule(number, _events(begin[seen], 1, agent[seen]))
            self.schedule(number, _events(self._released(number, finish[seen]), -1, agent[seen]))

        if self.watched.views:
            tiles[finish <= since] = OUTSIDE
            for view, seen in self.watched.behind_doors.watchers(tiles).items():
                number, doors = self.watched.views[view]
                opens, closes = _all_open(doors, inputs.switches, inputs.were_open)
                if len(opens):
                    seen = self._noticed(number, moves, seen)
                    which, first, last = _overlaps(begin[seen], finish[seen], opens, closes)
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

    def _noticed(self, number: int, moves: _SeenMovements, seen: Integers) -> Integers:
        """Every step, and a share of the small movements."""
        draws = uniforms(np.uint64(self.streams[number].key), moves.begin[seen])
        noticed: Integers = seen[~moves.small[seen] | (draws < self._sensor(number).sensitivity)]
        return noticed

    def _released(self, number: int, finish: Integers) -> Integers:
        """When each movement stops holding the sensor on."""
        sensor = self._sensor(number)
        if not sensor.hold_spread:
            return finish + sensor.hold
        # Negative counters are free, and the steps of one passing mostly share a draw.
        draws = normals(np.uint64(self.streams[number].key), -1 - finish // _SAME_HOLD)
        holds: Integers = (sensor.hold * np.exp(sensor.hold_spread * draws.clip(-2, 2))).astype(
            np.int64
        )
        return finish + holds


class MotionSensor(Gauge):
    """A passive infrared sensor: ON while anyone in sight moves, OFF `hold` after they stop."""

    properties: ClassVar[Properties] = {"motion": "ON or OFF"}
    watches: ClassVar[bool] = True
    states: ClassVar[tuple[str, ...]] = ("OFF", "ON")
    source: ClassVar[type[TrueValueSource]] = MotionSource
    attaches: ClassVar[bool] = False
    device_class: ClassVar[str | None] = "motion"

    hold: Period = Field("2s", description="How long it stays ON after the last movement.")  # type: ignore[assignment]
    hold_spread: float = Field(
        0,
        ge=0,
        le=1,
        description="How much the hold varies each time. At 0.2, it varies by about 20 %.",
    )
    facing: float | None = Field(
        None,
        ge=-360,
        le=360,
        description="The direction in which it looks, in degrees: 0 is right, and 90 is down. By "
        "default it sees all round.",
    )
    angle: float | None = Field(
        None, gt=0, le=360, description="Its field of view around `facing`; by default 100."
    )
    sensitivity: float = Field(
        0.85, ge=0, le=1, description="The share of small movements that it notices."
    )

    @model_validator(mode="after")
    def _faces_some_way(self) -> Self:
        if self.angle is not None and self.facing is None:
            raise ValueError("an angle needs facing, the direction of its middle.")
        return self

    def sensed_area(self, footprint: Footprint, sight: Sight) -> Footprint:
        has_range = self.range is not None or (self.at is not None and self.interact is None)
        range_m = (self.range or _USUAL_RANGE_M) if has_range else None
        view = FieldOfView(self.at, range_m, self.facing, self.angle or _USUAL_ANGLE)
        return sight.seen(view, footprint)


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
