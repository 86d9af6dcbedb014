"""From the true value that a gauge follows, through its faults, to the readings that it sends."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled, normals
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import Stream
from dwellsim.devs.streams import stream_key
from dwellsim.messages.rows import NOTHING, Labels
from dwellsim.messages.sharing import shared
from dwellsim.sensors import faults
from dwellsim.sensors.banks import BankMembers
from dwellsim.sensors.batches import FALSE_TRIGGER, ReadingBatch
from dwellsim.sensors.delays import DelayLine, ReactionTimes
from dwellsim.sensors.faults import FaultPeriods
from dwellsim.sensors.gauges import Gauge
from dwellsim.sensors.gauges.air import AirSource
from dwellsim.sensors.gauges.sources import (
    NO_STEPS,
    Floats,
    GaugeInputs,
    SourceContext,
    TrueValueSource,
    TrueValueSteps,
)
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.polling import DECIMALS, MOST_DEVIATIONS, PolledGauges, has_changed
from dwellsim.sensors.timing import SensorClock, SensorClocks
from dwellsim.space.tiles import union

Mask = NDArray[np.bool_]
Times = NDArray[np.int64]


_FEW_STEPS = 30


@shared
class _NameKeys(tuple[int, ...]):
    """A random number for the name of each sensor in a set. Read-only, so copies share it."""


class GaugeBank:
    """The state of a set's gauges, which turns their true values into readings.

    Faults act before a gauge looks for a change, so two states alternate whatever goes wrong.
    """

    def __init__(
        self, sensors: Sequence[MountedSensor], context: SourceContext, clocks: SensorClocks
    ) -> None:
        self.members, self.clocks = BankMembers.of(sensors, Gauge), clocks
        self.any_on_change = any(gauge.on_change for *_, gauge in self.members)
        families: dict[type[TrueValueSource], dict[int, MountedSensor]] = {}
        for number, mounted, gauge in self.members:
            families.setdefault(gauge.source, {})[number] = mounted
        self.sources = [source(gauges, context) for source, gauges in families.items()]
        self.delays = DelayLine(ReactionTimes.of(self.members, context.seed))
        #: A gauge's name is mixed into its key. A copy with a new seed has another.
        self.noise = Stream(context.seed, "gauges", "noise")
        self.names = _NameKeys(stream_key(0, each.name, "noise") for each in sensors)
        # These arrays go by a sensor's number in the set.
        #: The true value, the value that it would keep if it stuck, and the value last sent.
        self.true, self.shown, self.sent = np.full((3, len(sensors)), np.nan)
        #: When its own clock next makes it look.
        self.next_look = np.full(len(sensors), FOREVER)
        for source in self.sources:
            for number in source.gauges:
                self.true[number], self.next_look[number] = source.first_value(number), 0
        # One at rest says nothing until something happens; any other says how it starts.
        self.sent[[number for number, _, gauge in self.members if gauge.states]] = 0
        self.polled = PolledGauges.among(self.sources, clocks, self.names)

    def peak_rate(self) -> float:
        periodic = sum(1 / gauge.period for *_, gauge in self.members if gauge.period)
        return float(periodic + sum(source.peak_rate() for source in self.sources))

    def next_change(self) -> int:
        """The time of the first change that is already known."""
        return min([self.delays.next_change(), *(each.next_change() for each in self.sources)])

    def advance(
        self, inputs: GaugeInputs, episodes: Mapping[int, list[FaultPeriods]]
    ) -> list[ReadingBatch]:
        """The readings of all gauges but those that `poll_together` gives."""
        if self.polled and inputs.since > self.polled.ready:
            self.next_look[self.polled.gauges["number"]] = FOREVER
            for source in self.sources:
                if isinstance(source, AirSource):
                    source.stepped = self.polled.others
        batches: list[ReadingBatch | None] = []
        looking = set((self.next_look < inputs.until).nonzero()[0].tolist())
        for number, own in episodes.items():
            if own and not all(each.covers(inputs.since, inputs.until) for each in own):
                looking.add(number)
        found = (pair for each in self.sources for pair in each.advance(inputs))
        seen = {number: steps for number, steps in found if len(steps.time)}
        changed = self.delays.advance(seen, inputs.until)
        concerned = looking.union(changed)
        for source in self.sources:
            for number in source.gauges.keys() & concerned:
                gauge: Any = source.gauges[number].sensor
                steps = changed.get(number, NO_STEPS)
                if number in looking or (len(steps.time) and not gauge.polls):
                    own = episodes.get(number, [])
                    if own or not (gauge.polls and self._stays_quiet(number, gauge, steps, inputs)):
                        batches.append(self._report(number, gauge, steps, inputs, own))
                    self.next_look[number] = self.clocks[number].next_from(inputs.until)
                if len(steps.time):
                    self.true[number] = steps.value[-1]
        return [batch for batch in batches if batch and len(batch.time)]

    def poll_together(self, inputs: GaugeInputs) -> tuple[Times, Times, Floats] | None:
        """The numbers, times and values of the `polled` gauges' readings, if there are any."""
        if not self.polled or inputs.since <= self.polled.ready:
            return None
        return self.polled.advance(inputs, self.noise.key, self.true, self.sent)

    def _stays_quiet(
        self, number: int, gauge: Gauge, steps: TrueValueSteps, inputs: GaugeInputs
    ) -> bool:
        """Whether it surely sends nothing, as its period is not due and its value is too steady.

        This spares most of the work in short stretches of time.
        """
        clock = self.clocks[number]
        if len(steps.time) > _FEW_STEPS or inputs.since <= clock.ready:
            return False
        if gauge.faults and any(fault.type == "stuck" for fault in gauge.faults):
            return False  # it has to keep `shown` up to date
        if clock.reports.next_from(inputs.since) < inputs.until:
            return False
        error = gauge.reading_step() + MOST_DEVIATIONS * gauge.reading_noise()
        sent, margin = self.sent.item(number), gauge.least_change() - error
        values = [self.true.item(number), *steps.value.tolist()]
        return all(abs(value - sent) < margin for value in values)

    def _report(
        self,
        number: int,
        gauge: Gauge,
        steps: TrueValueSteps,
        inputs: GaugeInputs,
        episodes: list[FaultPeriods],
    ) -> ReadingBatch | None:
        clock = self.clocks[number]
        # After a dropout it waits for its own clock, so that one power cut does not align them all.
        waits = gauge.polls and gauge.phase is None
        sudden = [each for each in episodes if not (waits and each.fault.type == "dropout")]
        looks, forced = _look_times(clock, inputs, sudden)
        values = np.concatenate([self.true[number : number + 1], steps.value])
        if gauge.polls or not len(steps.time):
            time, value = looks, values[steps.time.searchsorted(looks, "right")]
            cause = np.full(len(looks), NOTHING)
        else:
            time, value, cause, forced = _with_steps(values, steps, looks, forced)
        if not len(time):
            return None
        if gauge.reading_noise():
            value = self._with_noise(self.names[number], gauge, time, value)
        if episodes:
            value, cause = self._with_faults(number, gauge, episodes, time, value, cause)
        lost = faults.during("dropout", episodes, time)
        self.shown[number] = value[-1]
        if not gauge.states:
            value = _as_displayed(gauge, value)
        if inputs.since < clock.ready:  # what it finds at first waits until it has started up
            lost |= (time == clock.installed) & (time < clock.ready) & (cause == NOTHING)
        least = float(gauge.least_change()) if gauge.on_change else np.inf
        sent, self.sent[number] = _select(value, forced, lost, least, self.sent[number])
        column = Labels(value[sent].astype(np.int64), gauge.states) if gauge.states else value[sent]
        return ReadingBatch(number, time[sent], cause[sent], {gauge.quantity(): column})

    def _with_noise(self, name: int, gauge: Gauge, time: Times, value: Floats) -> Floats:
        """At the bottom of its scale, as in the dark or with no flow, a gauge has no noise."""
        draws = normals(np.uint64(self.noise.key ^ name), np.ascontiguousarray(time))
        draws = np.minimum(np.maximum(draws, -MOST_DEVIATIONS), MOST_DEVIATIONS)
        noisy: Floats = value + gauge.reading_noise() * draws * (value > gauge.scale[0])
        return noisy

    def _with_faults(
        self,
        number: int,
        gauge: Gauge,
        episodes: list[FaultPeriods],
        time: Times,
        value: Floats,
        cause: Times,
    ) -> tuple[Floats, Times]:
        """The values and causes as its faults make them."""
        if faults.has("false_trigger", episodes):
            is_false = faults.during("false_trigger", episodes, time)
            cause = np.where(is_false & ((value == 0) | (not gauge.states)), FALSE_TRIGGER, cause)
            value = np.maximum(value, is_false) if gauge.states else value
        if not gauge.states:
            value = value + faults.error(episodes, time)
        if not faults.has("stuck", episodes):
            return value, cause
        kept = value[0] if np.isnan(self.shown[number]) else self.shown[number]
        stuck = faults.during("stuck", episodes, time)
        return np.concatenate([[kept], value])[faults.frozen(stuck)], cause


def _as_displayed(gauge: Gauge, value: Floats) -> Floats:
    """The values in the gauge's steps, and within its scale."""
    (low, high), step = gauge.scale, gauge.reading_step()
    value = ((value / step).round() * step).round(max(DECIMALS, gauge.decimals))
    shown: Floats = np.minimum(np.maximum(value, low), high) + 0.0
    return shown


def _look_times(
    clock: SensorClock, inputs: GaugeInputs, episodes: list[FaultPeriods]
) -> tuple[Times, Mask]:
    """When a gauge looks by itself: at the start, by its clock, and as faults come and go.

    Also gives whether each look is on its period, and so is sent even if nothing has changed.
    """
    since, until = inputs.since, inputs.until
    ticks, samples = clock.reports.between(since, until), clock.samples.between(since, until)
    edges = NO_STEPS.time
    if since <= clock.ready or not all(each.covers(since, until) for each in episodes):
        edges = np.concatenate([[0, clock.ready], *(e for s in episodes for e in (s.start, s.end))])
        edges = edges[(edges >= since) & (edges < until)]
    if not len(edges) and not (len(ticks) and len(samples)):  # as mostly, when stretches are short
        looks = ticks if len(ticks) else samples
        return looks, np.full(len(looks), looks is ticks)
    looks = union([samples, ticks, edges])
    return looks, _among(looks, ticks)


def _with_steps(
    values: Floats, steps: TrueValueSteps, looks: Times, forced: Mask
) -> tuple[Times, Floats, NDArray[np.int64], Mask]:
    """The times, values, causes and `forced` of its looks and of its steps together.

    `values` has the true value before the first step, and after each.
    """
    if not len(looks):
        return steps.time, values[1:], steps.cause, np.zeros(len(steps.time), np.bool_)
    time = np.concatenate([steps.time, looks])
    # Within an instant: what was foreseen, then the look, then what people do in that instant.
    late = np.maximum.accumulate(np.where(steps.foreseen, -1, steps.time)) == steps.time
    order = np.lexsort((np.concatenate([2 * late, np.ones(len(looks))]), time))
    stepped = order < len(steps.time)
    value = values[stepped.cumsum()]
    cause = np.concatenate([steps.cause, np.full(len(looks), NOTHING)])[order]
    forced = np.concatenate([np.zeros(len(steps.time), np.bool_), forced])[order]
    time = time[order]
    # A look takes the place of a step without a cause at the same instant.
    kept = ~(stepped & (cause == NOTHING) & _among(time, looks))
    return time[kept], value[kept], cause[kept], forced[kept]


def _among(times: NDArray[np.int64], ordered: NDArray[np.int64]) -> Mask:
    found: Mask = np.concatenate([ordered, [-1]])[ordered.searchsorted(times)] == times
    return found


@compiled
def _select(
    value: Floats, forced: Mask, lost: Mask, least: float, last: float
) -> tuple[Mask, float]:
    """Which samples are sent, and the last value sent."""
    sent = np.zeros(len(value), np.bool_)
    for index in range(len(value)):
        changed = has_changed(value[index], last, least)
        if not lost[index] and (forced[index] or changed):
            sent[index], last = True, value[index]
    return sent, last
