"""From the true value that a gauge follows, through its faults, to the readings that it sends."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled
from dwellsim.messages.rows import NOTHING, Labels
from dwellsim.sensors import faults
from dwellsim.sensors.banks import BankMembers
from dwellsim.sensors.batches import FALSE_TRIGGER, ReadingBatch
from dwellsim.sensors.faults import FaultPeriods
from dwellsim.sensors.gauges import AirGauge, Gauge, NumberGauge
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.timing import SensorClock, SensorClocks
from dwellsim.sensors.true_values import GaugeInputs, TrueValue, TrueValues
from dwellsim.space.tiles import union

Mask = NDArray[np.bool_]
Times = NDArray[np.int64]


class GaugeBank:
    """Faults act before a change is looked for, so two states alternate whatever goes wrong."""

    def __init__(
        self, sensors: Sequence[MountedSensor], signals: TrueValues, clocks: SensorClocks
    ) -> None:
        self.members, self.signals, self.clocks = BankMembers.of(sensors, Gauge), signals, clocks
        self.member_of = {number: member for member, (number, *_) in enumerate(self.members)}
        # One at rest says nothing until something happens; any other says how it starts.
        self.said = np.array([0.0 if gauge.states else np.nan for *_, gauge in self.members])
        self.sound = np.full(len(self.members), np.nan)  # the value that a stuck one keeps

    def peak_rate(self) -> float:
        air = self.signals.air.rate if self.signals.air else 0
        return float(air + sum(1 / gauge.period for *_, gauge in self.members if gauge.period))

    def advance(
        self, what: GaugeInputs, spells: Mapping[int, list[FaultPeriods]]
    ) -> list[ReadingBatch]:
        signals = self.signals.advance(what) if self.members else ()
        batches = [
            self._report(number, signal, what, spells.get(number, []))
            for number, signal in signals
            if len(signal.time) or spells.get(number) or self._looks(number, what)
        ]
        return [batch for batch in batches if len(batch.time)]

    def _looks(self, number: int, what: GaugeInputs) -> bool:
        """Whether its own clock makes it look in this stretch."""
        clock, since, until = self.clocks[number], what.since, what.until
        due = min(clock.reports.next_from(since), clock.samples.next_from(since))
        return not since or due < until or since <= clock.ready < until

    def _report(
        self, number: int, signal: TrueValue, what: GaugeInputs, spells: list[FaultPeriods]
    ) -> ReadingBatch:
        member, clock = self.member_of[number], self.clocks[number]
        gauge = self.members[member][2]
        polls = isinstance(gauge, AirGauge)
        # After a dropout it waits for its own clock, so that one power cut does not align them all.
        waits = polls and gauge.phase is None
        sudden = [each for each in spells if not (waits and each.fault.type == "dropout")]
        looks, forced = _look_times(clock, what, sudden)
        if polls or not len(signal.time):
            steps = np.concatenate([[signal.before], signal.value])
            time, value = looks, steps[np.searchsorted(signal.time, looks, "right")]
            cause = np.full(len(looks), NOTHING)
        else:
            time, value, cause, forced = _with_steps(signal, looks, forced)
        if spells:
            phantom = faults.during("false_trigger", spells, time)
            cause = np.where(phantom & ((value == 0) | (not gauge.states)), FALSE_TRIGGER, cause)
            value = (
                np.maximum(value, phantom) if gauge.states else value + faults.error(spells, time)
            )
            if len(value):
                kept = value[0] if np.isnan(self.sound[member]) else self.sound[member]
                value = np.concatenate([[kept], value])[
                    faults.frozen(faults.during("stuck", spells, time))
                ]
        if len(value):
            self.sound[member] = value[-1]
        numeric = isinstance(gauge, NumberGauge)
        value = value.clip(*gauge.scale).round(gauge.decimals) + 0.0 if numeric else value
        least = np.inf if not gauge.on_change else float(gauge.threshold if numeric else 0)
        lost = faults.during("dropout", spells, time)
        if what.since < clock.ready:  # what it finds at first waits until it has started up
            lost |= (time == clock.installed) & (time < clock.ready) & (cause == NOTHING)
        sent, self.said[member] = _select(value, forced, lost, least, self.said[member])
        values = value[sent] if numeric else Labels(value[sent].astype(np.int64), gauge.states)
        return ReadingBatch(number, time[sent], cause[sent], {next(iter(gauge.properties)): values})


def _look_times(
    clock: SensorClock, what: GaugeInputs, spells: list[FaultPeriods]
) -> tuple[Times, Mask]:
    """When a gauge looks by itself: at the start, by its clock, and as faults come and go.

    Also gives whether each look is on its period, and so is sent even if nothing has changed.
    """
    since, until = what.since, what.until
    ticks, samples = clock.reports.between(since, until), clock.samples.between(since, until)
    edges = np.concatenate([[0, clock.ready], *(e for s in spells for e in (s.start, s.end))])
    edges = edges[(edges >= since) & (edges < until)]
    if not len(edges) and not (len(ticks) and len(samples)):  # as mostly, when stretches are short
        looks = ticks if len(ticks) else samples
        return looks, np.full(len(looks), looks is ticks)
    looks = union([samples, ticks, edges])
    return looks, _among(looks, ticks)


def _with_steps(
    signal: TrueValue, looks: Times, forced: Mask
) -> tuple[Times, NDArray[np.float64], NDArray[np.int64], Mask]:
    """The times, values, causes and `forced` of its looks and of its signal's steps together."""
    time = np.concatenate([signal.time, looks])
    # Within an instant: what was foreseen, then the look, then what people do in that instant.
    late = np.maximum.accumulate(np.where(signal.foreseen, -1, signal.time)) == signal.time
    order = np.lexsort((np.concatenate([2 * late, np.ones(len(looks))]), time))
    stepped = order < len(signal.time)
    value = np.concatenate([[signal.before], signal.value])[stepped.cumsum()]
    cause = np.concatenate([signal.cause, np.full(len(looks), NOTHING)])[order]
    forced = np.concatenate([np.zeros(len(signal.time), np.bool_), forced])[order]
    time = time[order]
    # A look takes the place of a step without a cause at the same instant.
    kept = ~(stepped & (cause == NOTHING) & _among(time, looks))
    return time[kept], value[kept], cause[kept], forced[kept]


def _among(times: NDArray[np.int64], ordered: NDArray[np.int64]) -> Mask:
    found: Mask = np.append(ordered, -1)[np.searchsorted(ordered, times)] == times
    return found


@compiled
def _select(
    value: NDArray[np.float64], forced: Mask, lost: Mask, least: float, said: float
) -> tuple[Mask, float]:
    """Which samples are sent, and the last value sent."""
    sent = np.zeros(len(value), np.bool_)
    for index in range(len(value)):
        changed = value[index] != said and not abs(value[index] - said) < least - 1e-9
        if not lost[index] and (forced[index] or (changed and least < np.inf)):
            sent[index], said = True, value[index]
    return sent, said
