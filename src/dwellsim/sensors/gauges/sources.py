"""The base classes of the sources from which gauges get their true values."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.messages import Command
from dwellsim.messages.air import AirValues, Switches
from dwellsim.messages.home import ActuatorLevel, IntervalMark, LightLevel, Switch
from dwellsim.messages.movement import Segments, TileEntries
from dwellsim.messages.sharing import shared
from dwellsim.sensors.batches import naming_failures, time_order
from dwellsim.sensors.consumption import Consumers
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.space.site import Site

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
#: The messages, other than movement, that can change what a sensor reads.
SensorInput = Switch | Command | ActuatorLevel | LightLevel | IntervalMark

NO_EVENTS = np.empty((3, 0), np.int64)


@shared
class SourceContext(NamedTuple):
    """The parts of a run that a source may need when it is built."""

    site: Site
    seed: int
    consumers: Consumers


class GaugeInputs(NamedTuple):
    """What happened in the building from `since` up to `until`."""

    since: int
    until: int
    segments: Segments
    entries: TileEntries
    switches: Switches
    #: The state of each fixture before those switches.
    were_open: NDArray[np.bool_]
    #: None if no gauge needs it.
    air: AirValues | None


class TrueValueSteps(NamedTuple):
    """The times at which a gauge's true value changes, with the new values and their causes."""

    time: Integers
    value: Floats
    cause: Integers
    #: Whether each step was known before its instant, and so comes before a periodic reading.
    foreseen: NDArray[np.bool_]


NO_STEPS = TrueValueSteps(
    np.empty(0, np.int64), np.empty(0), np.empty(0, np.int64), np.empty(0, np.bool_)
)


@shared
class _Gauges(dict[int, MountedSensor]):
    """Gauges by their numbers. Read-only, so copies share it."""


class TrueValueSource:
    """A source that works out the true values of all the gauges that name this class as their
    `source`.

    A gauge is known by its number in its set of sensors.
    """

    #: The types of message that `take` is given.
    takes: ClassVar[tuple[type, ...]] = ()
    #: Whether people matter to it only in a gauge's own area, and at the doors among `fixtures`.
    is_local: ClassVar[bool] = False

    def __init__(self, gauges: Mapping[int, MountedSensor], context: SourceContext) -> None:
        self.gauges = _Gauges(gauges)

    def fixtures(self) -> set[int]:
        """The fixtures whose switching can change a value."""
        return set()

    def peak_rate(self) -> float:
        """About how many changes come in a microsecond while nobody does anything."""
        return 0

    def first_value(self, number: int) -> float:
        """A gauge's true value before anything happens. NaN if it is not known yet."""
        return np.nan

    def take(self, now: int, message: SensorInput) -> bool:
        """Note a message. Returns whether it can change a value."""
        return False

    def next_change(self) -> int:
        """The time of the first change that is already known."""
        return FOREVER

    def advance(self, inputs: GaugeInputs) -> Iterator[tuple[int, TrueValueSteps]]:
        """Yield the steps of each gauge whose true value changes in this stretch of time."""
        raise NotImplementedError

    def true_values(self, number: int, given: object, count: int) -> Floats:
        """Call a gauge's `true_value`, which may be a plug-in's, and check its `count` results."""
        gauge: Any = self.gauges[number].sensor
        with naming_failures(self.gauges[number]):
            values = np.asarray(gauge.true_value(given), np.float64)
            if values.shape != (count,):
                if values.ndim:
                    raise ValueError(f"true_value gave {values.size} values for {count} times")
                values = np.full(count, values)
            if np.count_nonzero(np.isfinite(values)) < count:
                raise ValueError(f"true_value gave {values[~np.isfinite(values)][0]}")
        return (values != 0).astype(np.float64) if gauge.states else values


class CountSource(TrueValueSource):
    """A source that keeps a whole number for each gauge, which events move up and down.

    A subclass gives its events as an array of three rows: times, changes and causes.
    """

    def __init__(self, gauges: Mapping[int, MountedSensor], context: SourceContext) -> None:
        super().__init__(gauges, context)
        self.counts = dict.fromkeys(gauges, 0)
        #: For each gauge, the events that are known and still to come.
        self.scheduled: dict[int, Integers] = {}
        #: The time of the first of them, or 0 until they have been put in order.
        self.first_due: dict[int, int] = {}

    def amounts(self, counts: Integers) -> NDArray[Any]:
        """What `true_value` is given for these counts."""
        return counts

    def first_value(self, number: int) -> float:
        return float(self.true_values(number, self.amounts(np.array([self.counts[number]])), 1)[0])

    def next_change(self) -> int:
        firsts = (time or self.scheduled[n][0].min() for n, time in self.first_due.items())
        return int(min(firsts, default=FOREVER))

    def schedule(self, number: int, events: Integers) -> None:
        """Add events, in any order, for `apply_scheduled` to apply when their time comes."""
        if events.size:
            if (earlier := self.scheduled.get(number)) is not None:
                events = np.concatenate([earlier, events], axis=1)
            self.scheduled[number], self.first_due[number] = events, 0

    def apply_scheduled(self, until: int) -> Iterator[tuple[int, TrueValueSteps]]:
        for number, events in self.due_events(until):
            yield number, self.apply(number, events, events[1] < 0)

    def due_events(self, until: int) -> Iterator[tuple[int, Integers]]:
        """Take out each gauge's events before `until`, in order."""
        for number in [number for number, time in self.first_due.items() if time < until]:
            events, _ = self.scheduled.pop(number), self.first_due.pop(number)
            # Within an instant, falls come first, and then the order is by cause. So it does not
            # depend on how time was cut into stretches.
            events = events.take(time_order(*events), axis=1)
            if (due := events[0].searchsorted(until)) < events.shape[1]:
                self.scheduled[number] = events[:, due:].copy()
                self.first_due[number] = events.item(0, due)
            if due:
                yield number, events[:, :due]

    def apply(
        self, number: int, events: Integers, foreseen: NDArray[np.bool_] | None = None
    ) -> TrueValueSteps:
        """Apply events that are in order."""
        counts = np.empty(events.shape[1] + 1, np.int64)
        counts[0], counts[1:] = self.counts[number], events[1]
        counts = np.add.accumulate(counts)
        self.counts[number] = counts.item(-1)
        values = self.true_values(number, self.amounts(counts), len(counts))
        steps = (values[1:] != values[:-1]).nonzero()[0]
        if not len(steps):
            return NO_STEPS
        foreseen = np.zeros(len(values), np.bool_) if foreseen is None else foreseen
        return TrueValueSteps(
            events[0][steps], values[1:][steps], events[2][steps], foreseen[steps]
        )
