"""From the true value that a gauge follows, through its faults, to the readings that it sends."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled
from dwellsim.messages.rows import NOTHING, Labels
from dwellsim.sensors import faults
from dwellsim.sensors.banks import Members
from dwellsim.sensors.batches import FALSE_TRIGGER, Batch
from dwellsim.sensors.faults import Spells
from dwellsim.sensors.gauges import Gauge, NumberGauge
from dwellsim.sensors.mounting import Mounted
from dwellsim.sensors.signals import Happenings, Signal, Signals

Mask = NDArray[np.bool_]
_NO_TIMES = np.empty(0, np.int64)


class GaugeBank:
    """Faults act before a change is looked for, so two states alternate whatever goes wrong."""

    def __init__(self, sensors: Sequence[Mounted], signals: Signals) -> None:
        self.members, self.signals = Members.of(sensors, Gauge), signals
        self.member_of = {number: member for member, (number, *_) in enumerate(self.members)}
        # One at rest says nothing until something happens; any other says how it starts.
        self.said = np.array([0.0 if gauge.states else np.nan for *_, gauge in self.members])
        self.sound = np.full(len(self.members), np.nan)  # the value that a stuck one keeps

    def peak_rate(self) -> float:
        air = self.signals.air.rate if self.signals.air else 0
        return float(air + sum(1 / gauge.period for *_, gauge in self.members if gauge.period))

    def advance(self, what: Happenings, spells: Mapping[int, list[Spells]]) -> list[Batch]:
        signals = self.signals.advance(what) if self.members else ()
        batches = [
            self._report(number, signal, what, spells.get(number, []))
            for number, signal in signals
            if len(signal.time) or spells.get(number) or self._looks(number, what)
        ]
        return [batch for batch in batches if len(batch.time)]

    def _looks(self, number: int, what: Happenings) -> bool:
        """Whether it has its start or a tick of its period in this stretch."""
        period = self.members[self.member_of[number]][2].period
        return not what.since or bool(period and what.since + -what.since % period < what.until)

    def _report(self, number: int, signal: Signal, what: Happenings, spells: list[Spells]) -> Batch:
        member = self.member_of[number]
        gauge = self.members[member][2]
        time, value, cause, forced = _samples(signal, what, gauge.period, spells)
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
        sent, self.said[member] = _select(
            value, forced, faults.during("dropout", spells, time), least, self.said[member]
        )
        values = value[sent] if numeric else Labels(value[sent].astype(np.int64), gauge.states)
        return Batch(number, time[sent], cause[sent], {next(iter(gauge.properties)): values})


def _samples(
    signal: Signal, what: Happenings, period: int | None, spells: list[Spells]
) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.int64], Mask]:
    """Whenever it looks: at each step, on its period, at the start, and as faults come and go.

    Gives the times, values and causes, and whether each must be sent even if nothing changed.
    """
    since, until = what.since, what.until
    ticks = np.arange(-(-since // period) * period, until, period) if period else _NO_TIMES
    edges = np.concatenate([[0], *(edge for each in spells for edge in (each.start, each.end))])
    edges = edges[(edges >= since) & (edges < until)]
    if not len(signal.time) and not len(edges):  # as it mostly is, when stretches are short
        count = len(ticks)
        return (
            ticks,
            np.full(count, signal.before),
            np.full(count, NOTHING),
            np.ones(count, np.bool_),
        )
    looks = np.union1d(ticks, edges) if len(edges) else ticks
    time = np.concatenate([signal.time, looks])
    # Within an instant: what was foreseen, then the look, then what people do in that instant.
    late = np.maximum.accumulate(np.where(signal.foreseen, -1, signal.time)) == signal.time
    order = np.lexsort((np.concatenate([2 * late, np.ones(len(looks))]), time))
    stepped = order < len(signal.time)
    value = np.concatenate([[signal.before], signal.value])[stepped.cumsum()]
    cause = np.concatenate([signal.cause, np.full(len(looks), NOTHING)])[order]
    forced = np.concatenate([np.zeros(len(signal.time), np.bool_), _among(looks, ticks)])[order]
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
