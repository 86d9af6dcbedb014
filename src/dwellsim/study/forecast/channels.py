"""Readings as numbers: a channel is one property of one sensor."""

import math
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dwellsim.core.conditions import ValueTest, parse_value
from dwellsim.core.values import state_number
from dwellsim.messages.rows import NEVER, NOTHING, Rows
from dwellsim.scenario import Scenario
from dwellsim.sensors import PassiveSensor
from dwellsim.sensors.counter import CounterSensor
from dwellsim.sensors.gauges import AirGauge, Gauge
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.world.states import is_missing

#: A channel has a value, two states, or only pulses; or it is of air, people or a station's things.
VALUE, STATE, PULSE, AIR, PEOPLE, THINGS = range(6)
_TEXT = -1e13  # text is a code below this, which no test of a number reaches


class ChannelValues(NamedTuple):
    """Readings, in order of time for each channel. A predictor sees nothing else."""

    time: Integers
    channel: Integers
    value: Floats

    @classmethod
    def of(cls, parts: Sequence["ChannelValues"]) -> "ChannelValues":
        blank = np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)
        joined = cls._make(map(np.concatenate, zip(blank, *parts, strict=True)))
        return joined.part(joined.time.argsort(kind="stable"))

    def part(self, chosen: Any) -> "ChannelValues":
        return ChannelValues._make(column[chosen] for column in self)

    def after(self, held: Floats) -> Floats:
        """Each channel's latest value, given those from before."""
        held = held.copy()
        held[self.channel] = self.value  # of several, the last stays
        return held


class Channel(NamedTuple):
    """One property of one sensor, and how its readings are to be understood."""

    sensor: str
    property: str
    kind: int
    #: The time between readings, or 0 if it reports only when something happens.
    period: int = 0
    #: Whether silence means that its value has not changed.
    on_change: bool = True
    #: The size of a difference that means little.
    slack: float = 1.0
    initial: object = None
    states: Sequence[str] = ()
    mounted: MountedSensor | None = None
    station: int | None = None


class Channels(list[Channel]):
    """The channels of a building's sensors, and of the sensors that count things at stations."""

    def __init__(self, scenario: Scenario) -> None:
        sensed = scenario.site.sensed
        for mounted in scenario.sensors:
            self += [_channel(mounted, *each) for each in sensed[mounted.name].properties.items()]
        if stations := scenario.declared.stations:
            for sensor, quantity, period, places in stations.counters:
                names = (f"{stations.names[place]}.{sensor}" for place in places)
                self += [
                    Channel(name, quantity, THINGS, period, False, station=place)
                    for name, place in zip(names, places, strict=True)
                ]
        self.numbers = {(each.sensor, each.property): n for n, each in enumerate(self)}
        self.sensors = {each.sensor for each in self}
        self.kind = np.array([each.kind for each in self], np.int64)
        self.period = np.array([each.period for each in self], np.int64)
        self.on_change = np.array([each.on_change for each in self], np.bool_)
        self.slack = np.array([each.slack for each in self], np.float64)
        self.initial = np.array([self.encode(n, each.initial) for n, each in enumerate(self)])
        self._known: tuple[object, Flags] = None, np.empty(0, np.bool_)

    def encode(self, channel: int, value: object) -> float:
        """A reading's value as a number, or NaN if it means nothing."""
        if states := self[channel].states:
            if states == ["OFF", "ON"] and value in (0, 1):
                return float(value == 1)
            text = str(value).upper()
            if text in states:
                return float(states.index(text))
            number = state_number(value) if isinstance(value, str) else None
            return math.nan if number is None else float(number)
        if isinstance(value, str):
            numeric = self[channel].kind in (AIR, PEOPLE, THINGS) or is_missing(value)
            code = zlib.crc32(value.upper().encode(errors="replace"))
            return math.nan if numeric else _TEXT - code
        return float(value) if isinstance(value, int | float) and abs(value) < -_TEXT else math.nan

    def bounds(self, channel: int | None, test: ValueTest) -> tuple[float, float]:
        """The lowest and the highest value that pass a test."""
        if channel is not None and (states := self[channel].states):
            passing = [number for number, state in enumerate(states) if test.passes(state)]
            return min(passing), max(passing)
        if channel is not None and test.equals is not None:
            return (self.encode(channel, parse_value(test.equals)),) * 2
        least, most = test.bounds()
        return max(least, math.nextafter(_TEXT, 0)), min(most, math.nextafter(-_TEXT, 0))

    def heard_in(self, rows: Rows) -> ChannelValues:
        """The readings in these rows, with their sensors' own times. Lost ones are left out."""
        columns: dict[str, Any] = rows.columns
        (sensor, sensors), (quantity, quantities) = columns["sensor"], columns["property"]
        if self._known[0] is not sensors:  # a fleet's long list of names comes again and again
            self._known = sensors, np.array([name in self.sensors for name in sensors], np.bool_)
        kept = np.flatnonzero(self._known[1][sensor] & (columns["received"] != NEVER))
        width = len(quantities)
        pairs, which = np.unique(
            sensor[kept] * np.int64(width) + quantity[kept], return_inverse=True
        )
        numbers = [self.numbers[sensors[p // width], quantities[p % width]] for p in pairs.tolist()]
        channel, value = np.array(numbers, np.int64)[which], columns["value"][kept]
        if "text" in columns:
            codes, words = columns["text"].codes[kept], columns["text"].words
            for row in np.flatnonzero(codes != NOTHING).tolist():
                value[row] = self.encode(channel[row], words[codes[row]])
        return ChannelValues(columns["reported"][kept], channel, value).part(~np.isnan(value))

    def summary(self, held: Floats, heard: ChannelValues, since: int, until: int) -> Floats:
        """For each channel, its last value, its share of the time in use, or its pulses."""
        time, channel, value = heard.part(heard.channel.argsort(kind="stable"))
        first, start = np.diff(channel, prepend=-1) != 0, np.nan_to_num(held)
        steps = value - np.where(first, start[channel], np.roll(value, 1))
        lasting = (until - time.clip(since)) / (until - since)
        share = start + np.bincount(channel, steps * lasting, len(self))
        last, pulses = heard.after(held), np.bincount(channel, minlength=len(self))
        in_use = (self.kind == STATE) & ~np.isnan(last)
        return np.select([in_use, self.kind == PULSE], [share, pulses], last)


def _channel(mounted: MountedSensor, quantity: str, initial: object) -> Channel:
    sensor = mounted.sensor
    period = getattr(sensor, "period", None) or 0
    plain = Channel(mounted.name, quantity, VALUE, period, not period, 1, initial, (), mounted)
    if isinstance(sensor, PassiveSensor):
        return plain._replace(kind=PULSE, period=0, on_change=True)
    if isinstance(sensor, Gauge) and not sensor.states:
        kind = AIR if isinstance(sensor, AirGauge) and sensor.reads_air_directly() else VALUE
        slack = max(sensor.least_change() / 2, sensor.reading_step())
        return plain._replace(kind=kind, on_change=sensor.on_change, slack=slack)
    if isinstance(sensor, Gauge):
        states = [state.upper() for state in sensor.states]
        return plain._replace(kind=STATE, on_change=sensor.on_change, slack=0.1, states=states)
    return plain._replace(kind=PEOPLE, slack=2) if isinstance(sensor, CounterSensor) else plain
