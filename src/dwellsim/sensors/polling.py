"""Takes many gauges of the air through a stretch of time in one compiled loop."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dwellsim.compiled import compiled, inner, normal
from dwellsim.core.units import DAY
from dwellsim.messages.air import AirValues
from dwellsim.messages.records import Records, record
from dwellsim.messages.sharing import shared
from dwellsim.sensors.gauges.air import AirSource, ByGauge, RoomAir
from dwellsim.sensors.gauges.sources import Floats, GaugeInputs, Integers, TrueValueSource
from dwellsim.sensors.timing import SensorClocks

#: Noise is cut off at this many standard deviations.
MOST_DEVIATIONS = 3
DECIMALS = 9  # drops the error of multiplying by a step
#: Fewer gauges than this are worth the time that the loop takes to compile only in a long run.
_FEWEST, _LONG_RUN = 16, 7 * DAY
#: `reports` and `samples` are each the first tick and the period. `name` is mixed into the key of
#: the noise. `least` is the least change that it reports.
_GAUGE = record(
    int64="number quantity room reports*2 samples*2",
    uint64="name",
    float64="noise step low high least",
)


@shared
class PolledGauges(NamedTuple):
    """The gauges of a set that read a quantity of the air as it is, with no fault and no delay.

    After `ready`, when all have started up, they give the same readings here as one by one.
    """

    gauges: Records
    ready: int
    #: The rooms of the set's other gauges of the air.
    others: ByGauge

    @classmethod
    def among(
        cls, sources: Sequence[TrueValueSource], clocks: SensorClocks, names: Sequence[int]
    ) -> "PolledGauges | None":
        source = next((each for each in sources if type(each) is AirSource), None)
        if source is None:
            return None
        rows, others = [], ByGauge(source.room_of)
        for number, quantity in source.plain.items():
            gauge: Any = source.gauges[number].sensor
            clock, is_usual = clocks[number], gauge.polls and gauge.decimals <= DECIMALS
            if is_usual and not (gauge.faults or clock.installed or any(gauge.reaction_time())):
                place = number, RoomAir._fields.index(quantity), others.pop(number)
                least = gauge.least_change() if gauge.on_change else np.inf
                shown = gauge.reading_noise(), gauge.reading_step(), *gauge.scale, least
                rows.append((*place, clock.reports, clock.samples, names[number], *shown))
        if not rows:
            return None
        ready = max(clocks[number].ready for number in source.plain if number not in others)
        return cls(np.array(rows, _GAUGE), ready + _LONG_RUN * (len(rows) < _FEWEST), others)

    def advance(
        self, inputs: GaugeInputs, key: int, true: Floats, sent: Floats
    ) -> tuple[Integers, Integers, Floats] | None:
        """The numbers, times and values of their readings. It updates `true` and `sent`."""
        assert inputs.air is not None
        stretch = inputs.since, inputs.until
        found = _poll(self.gauges, inputs.air, stretch, np.uint64(key), true, sent)
        return found if len(found[0]) else None


@inner
def has_changed(value: float, last: float, least: float) -> bool:
    """Whether a gauge reports the change. With an infinite `least`, it reports none."""
    return value != last and not abs(value - last) < least - 1e-9 and least < np.inf


@inner
def _next_tick(ticks: Any, time: int) -> Any:
    return max(ticks[0], time + (ticks[0] - time) % ticks[1])


@inner
def _steady_within(gauge: Any, sent: float) -> Any:
    """How far the true value can be from the one sent, so that no noise makes it send another."""
    margin = gauge["least"] - gauge["step"] / 2 - MOST_DEVIATIONS * gauge["noise"] - 1e-6
    return margin if gauge["low"] <= sent <= gauge["high"] else 0.0


@inner
def _shown(gauge: Any, true: float, key: np.uint64, time: int) -> Any:
    """The true value with the gauge's noise, in its steps and within its scale."""
    value = true
    if gauge["noise"] and true > gauge["low"]:
        draw = normal(key ^ gauge["name"], time)
        value += gauge["noise"] * min(max(draw, -MOST_DEVIATIONS), MOST_DEVIATIONS)
    value = np.rint(np.rint(value / gauge["step"]) * gauge["step"] * 10**DECIMALS) / 10**DECIMALS
    return min(max(value, gauge["low"]), gauge["high"]) + 0.0


@compiled
def _poll(
    gauges: Records,
    air: AirValues,
    stretch: tuple[int, int],
    key: np.uint64,
    true: Floats,
    sent: Floats,
) -> tuple[Integers, Integers, Floats]:
    (since, until), found = stretch, [(0, 0, 0.0)][:0]
    quantities = air.temperature, air.humidity, air.co2, air.illuminance
    for place in range(len(gauges)):
        gauge = gauges[place]
        number, values, step = gauge["number"], quantities[gauge["quantity"]], 0
        report, sample = _next_tick(gauge["reports"], since), _next_tick(gauge["samples"], since)
        steady = _steady_within(gauge, sent[number])
        while min(report, sample) < until:
            time = min(report, sample)
            while step < len(air.time) and air.time[step] <= time:
                true[number], step = values[step, gauge["room"]], step + 1
            if time == report or not abs(true[number] - sent[number]) < steady:
                value = _shown(gauge, true[number], key, time)
                if time == report or has_changed(value, sent[number], gauge["least"]):
                    sent[number], steady = value, _steady_within(gauge, value)
                    found.append((number, time, value))
            report += gauge["reports"][1] * (time == report)
            sample += gauge["samples"][1] * (time == sample)
        if len(air.time):
            true[number] = values[-1, gauge["room"]]
    numbers, times = np.empty(len(found), np.int64), np.empty(len(found), np.int64)
    shown = np.empty(len(found))
    for row in range(len(found)):
        numbers[row], times[row], shown[row] = found[row]
    return numbers, times, shown
