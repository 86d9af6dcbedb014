"""The motion sensor, and the stretches of time for which people's movement sets it off."""

from collections.abc import Iterator, Mapping
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from dwellsim.core.specs.durations import Duration, Period
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import SECOND, Stream
from dwellsim.messages.air import Switches
from dwellsim.messages.records import Records
from dwellsim.messages.sharing import shared
from dwellsim.sensors import products
from dwellsim.sensors.gauges import holds
from dwellsim.sensors.gauges.base import JITTER, PRODUCT
from dwellsim.sensors.gauges.blind_time import BlindDetector
from dwellsim.sensors.gauges.sighted import SightedGauge
from dwellsim.sensors.gauges.sources import (
    NO_EVENTS,
    CountSource,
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
from dwellsim.space.tiles import union

_SHORTEST_BLIND = SECOND // 10


@shared
class _WatchedTiles(NamedTuple):
    """What the motion sensors see. Read-only."""

    #: First the area that each sensor always sees, and then each that is seen through doors.
    areas: Records
    by_tile: TileSensorIndex
    #: The doors before each of the latter, by its row.
    doors: dict[int, Integers]


class MotionSource(CountSource):
    """A source that counts the movements that hold each motion sensor on."""

    is_local: ClassVar[bool] = True

    def __init__(self, gauges: Mapping[int, MountedSensor], context: SourceContext) -> None:
        super().__init__(gauges, context)
        self.frame = context.site.plan.frame
        self.streams = KeyStreams(
            {n: Stream(context.seed, g.name, "sensitivity") for n, g in gauges.items()}
        )
        layout, direct, views = context.site.plan.layout, [], []
        for number, mounted in gauges.items():
            seen, sensor, eye = mounted.footprint, self._sensor(number), _eye(layout, mounted)
            hidden = union(tiles for _, tiles in seen.behind_doors)
            tiles = np.setdiff1d(seen.interact, hidden, assume_unique=True)
            direct.append((_area(number, sensor, eye, False), tiles, ()))
            behind = _area(number, sensor, eye, True)
            views += [(behind, tiles, doors) for doors, tiles in seen.behind_doors]
        rows = dict(enumerate(direct + views))
        self.watched = _WatchedTiles(
            np.array([area for area, _, _ in rows.values()], holds.AREA),
            TileSensorIndex.of({row: each[1] for row, each in rows.items()}, self.frame.size),
            {row: np.array(each[2]) for row, each in rows.items() if row >= len(direct)},
        )
        self.keys = self._keys()
        self.detectors = {
            number: BlindDetector(
                sensor.blind,
                sensor.hold,
                sensor.hold_spread,
                len(context.site.agents),
                context.site.installed(gauges[number].name),
            )
            for number in gauges
            if (sensor := self._sensor(number)).blind
        }

    def fixtures(self) -> set[int]:
        """The doors that some sensor looks through."""
        return {door for doors in self.watched.doors.values() for door in doors.tolist()}

    def advance(self, inputs: GaugeInputs) -> Iterator[tuple[int, TrueValueSteps]]:
        if len(inputs.segments):
            self._schedule_holds(inputs)
        due = dict(self.due_events(inputs.until))
        for number, detector in self.detectors.items():
            if number in due or detector.next_change() < inputs.until:
                movements, key = due.pop(number, NO_EVENTS), self.streams[number].key
                yield number, detector.advance(movements, key, inputs.until)
        for number, events in due.items():
            yield number, self.apply(number, events, events[1] < 0)

    def next_change(self) -> int:
        return min([super().next_change(), *(d.next_change() for d in self.detectors.values())])

    def _schedule_holds(self, inputs: GaugeInputs) -> None:
        """Find when each movement begins and ceases to hold each sensor on."""
        (areas, index, doors), (since, until) = self.watched, inputs[:2]
        numbers = areas["sensor"].tolist()
        if self.keys.item(0) != self.streams[numbers[0]].key:  # a copy has a new seed
            self.keys = self._keys()
        keys = self.keys
        found = holds.find_holds(inputs.segments, self.frame, index, areas, keys, (since, until))
        for row, events in found:
            if row not in doors:
                self.schedule(numbers[row], events)
                continue
            opens, closes = _all_open(doors[row], inputs.switches, inputs.were_open)
            if len(opens):
                seen = (events[0, 1::2] > since).nonzero()[0] * 2
                which, first, last = _overlaps(events[0, seen], events[0, seen + 1], opens, closes)
                # A door may yet close on a movement that goes on, so its end comes later.
                starts, ends, who = first >= since, last <= until, events[2, seen[which]]
                self.schedule(numbers[row], _events(first[starts], 1, who[starts]))
                holds.add_holds(areas, keys, row, last)
                self.schedule(numbers[row], _events(last[ends], -1, who[ends]))

    def _keys(self) -> holds.Keys:
        """The key of each area's draws."""
        numbers = self.watched.areas["sensor"].tolist()
        return np.array([self.streams[number].key for number in numbers], np.uint64)

    def _sensor(self, number: int) -> "MotionSensor":
        sensor = self.gauges[number].sensor
        assert isinstance(sensor, MotionSensor)
        return sensor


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


def _area(
    number: int, sensor: MotionSensor, eye: tuple[float, float], is_behind_doors: bool
) -> tuple[float, ...]:
    """A row of `holds.AREA`. If the sensor has a blind time, its detector does the holding."""
    hold, spread = (0, 0) if sensor.blind else (sensor.hold, sensor.hold_spread)
    joins = holds.TOUCHING_HOLDS if sensor.blind else holds.OVERLAPPING_HOLDS
    may_count = type(sensor).true_value is not MotionSensor.true_value or not sensor.states
    if is_behind_doors or may_count:
        joins = holds.NO_HOLDS
    sight = sensor.fine_range, sensor.sensitivity
    return *eye, *sight, spread, number, hold, joins, is_behind_doors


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
