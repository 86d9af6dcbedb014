"""The ON and OFF events of motion sensors, and the pulses that they form."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import tzinfo
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dwellsim.core.units import DAY, HOUR, SECOND
from dwellsim.export.coded import Coded, PairIndex, coded
from dwellsim.export.ordered_readings import ordered_readings
from dwellsim.export.text_columns import local_times
from dwellsim.runs.folder import Run
from dwellsim.runs.logs import Log, sensor_key
from dwellsim.runs.logs.coded_readings import grouped
from dwellsim.runs.logs.sensor_types import MOTION, OTHER
from dwellsim.runs.tables import arrow_texts, numpy_numbers
from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.study.evidence.readings import DAY_S, arrived, motion_numbers
from dwellsim.world.states import DOOR_STATES

#: The types of sensor that are either active or at rest, and that people set off.
TWO_STATES = (MOTION, "contact", "pressure", "switch", "item", "light")


class MotionPulses(NamedTuple):
    """The stretches of time, in seconds, for which motion sensors were ON."""

    on: Floats
    off: Floats
    sensor: Integers
    #: Whether the log has its ON, and its OFF. A time that the log lacks equals the other one.
    begun: Flags
    ended: Flags
    #: The row of its first event in the table of readings.
    row: Integers

    @classmethod
    def merged(cls, parts: Iterable["MotionPulses"]) -> "MotionPulses":
        """All their pulses, by their starts."""
        pulses = cls._make(np.concatenate(column) for column in zip(*parts, strict=True))
        return pulses.take(np.lexsort((pulses.row, pulses.on)))

    def take(self, which: Flags | Integers) -> "MotionPulses":
        return MotionPulses._make(column[which] for column in self)

    def lengths(self) -> Integers:
        """Of the pulses that have both events, in whole seconds, since many logs have no more."""
        return (np.floor(self.off) - np.floor(self.on))[self.begun & self.ended].astype(np.int64)


class _SensorRows(NamedTuple):
    """Some consecutive readings. Times are Unix microseconds."""

    time: Integers
    #: An index into the names of the motion sensors, or -1.
    sensor: NDArray[Any]
    value: Floats
    text: Coded


class MotionEvents(NamedTuple):
    """The ON and OFF events of some motion sensors, in order of time."""

    #: In Unix seconds.
    time: Floats
    #: The hour of the local day.
    hour: NDArray[np.int8]
    #: An index into `names`.
    sensor: Integers
    on: Flags
    #: Its row in the table of readings.
    row: Integers
    names: list[str]
    #: The times from and until which the sensors were watched.
    start: float
    end: float

    @classmethod
    def of(cls, readings: pa.Table, names: list[str]) -> "MotionEvents":
        """The events of the named sensors, from readings that are in order of time."""
        time, sensor = numpy_numbers(readings["time"]), coded(readings["sensor"])
        value, text = numpy_numbers(readings["value"], np.nan), coded(readings["text"])
        rows = _SensorRows(time, sensor.position_in(arrow_texts(names)), value, text)
        start, end = (time[[0, -1]] / SECOND).tolist() if len(time) else (0, 0)
        return _events([rows], names, ZoneInfo(readings["time"].type.tz), start, end)

    @property
    def second(self) -> Integers:
        return np.floor(self.time).astype(np.int64)

    @property
    def days(self) -> float:
        return (self.end - self.start) / DAY_S

    def between(self, start: float, end: float) -> "MotionEvents":
        """The events from `start` up to, but not including, `end`."""
        part = self.take(slice(*np.searchsorted(self.time, [start, end])))
        return part._replace(start=max(start, self.start), end=min(end, self.end))

    def renumbered(self, names: list[str], spelling: Mapping[str, str]) -> "MotionEvents":
        """With sensors numbered by `names`. `spelling` maps ours to those; others are dropped."""
        index = {name: number for number, name in reversed(list(enumerate(names)))}
        codes = np.array([index.get(spelling.get(name, ""), -1) for name in self.names], np.int64)
        if np.array_equal(codes, np.arange(len(codes))):
            return self._replace(names=names)
        events = self._replace(sensor=codes[self.sensor], names=names)
        return events if (codes >= 0).all() else events.take(events.sensor >= 0)

    def counts(self) -> Integers:
        """How many events each sensor has."""
        return np.bincount(self.sensor, minlength=len(self.names))

    def pulses(self) -> MotionPulses:
        """The pulses, by their starts. An ON pairs with its sensor's next event, if an OFF."""
        begins, ends = self.pairs()
        is_first, ended, off = np.ones(len(self.on), np.bool_), ~self.on, self.time.copy()
        is_first[ends], ended[begins], off[begins] = False, True, self.time[ends]
        return MotionPulses(self.time, off, self.sensor, self.on, ended, self.row).take(is_first)

    def pairs(self) -> tuple[Integers, Integers]:
        """The positions of the ON and of the OFF of each pulse that has both, by sensor."""
        order = grouped(self.sensor)
        on = self.on[order]
        is_paired = on & ~np.roll(on, -1)
        counts = self.counts()
        is_paired[counts[counts > 0].cumsum() - 1] = False  # each sensor's last event
        return order[is_paired], order[np.roll(is_paired, 1)]

    def take(self, which: Flags | Integers | slice) -> "MotionEvents":
        time, hour, sensor, on, row = self[:5]
        columns = time[which], hour[which], sensor[which], on[which], row[which]
        return MotionEvents(*columns, self.names, self.start, self.end)


def _events(
    portions: Iterable[_SensorRows], names: list[str], zone: tzinfo | None, start: float, end: float
) -> MotionEvents:
    """If a sensor ever says ON, a door's states under its name are not its own."""
    says_on, first = np.zeros(len(names) + 1, np.bool_), 0
    kinds = np.float64, np.int8, np.int64, np.bool_, np.int64, np.bool_
    columns: list[list[NDArray[Any]]] = [[np.zeros(0, kind)] for kind in kinds]
    for time, sensor, value, text in portions:
        numbers = motion_numbers(value, text)
        says_on[sensor[text.position_in(arrow_texts(["ON"])) >= 0]] = True
        rows = np.flatnonzero((sensor >= 0) & ((numbers == 0) | (numbers == 1)))
        hour = (local_times(time[rows], zone) % DAY // HOUR).astype(np.int8)
        of_a_door = text.at(rows).position_in(arrow_texts(DOOR_STATES)) >= 0
        own: list[NDArray[Any]] = [time[rows] / SECOND, hour, sensor[rows], numbers[rows] == 1]
        own += [rows + first, of_a_door]
        for column, part in zip(columns, own, strict=True):
            column.append(part)
        first += len(time)
    seconds, hour, sensor, on, row, of_a_door = (np.concatenate(columns.pop(0)) for _ in kinds)
    events = MotionEvents(seconds, hour, sensor, on, row, names, start, end)
    is_others = of_a_door & says_on[sensor]
    return events.take(~is_others) if is_others.any() else events


def motion_events(
    source: Run | Log, known: Mapping[str, str] | None = None, counting: Collection[str] = (MOTION,)
) -> MotionEvents:
    """The events of a run's or a log's motion sensors. Any reading of a passive sensor is an ON.

    `known` has the types that a plan or another run gives. They replace those that were guessed.
    Sensors of the types in `counting` are taken for motion sensors, so OPEN is an ON.
    Readings that the network lost are left out, since no real log would have them.
    """
    told = {sensor_key(name): kind for name, kind in (known or {}).items()}

    def motion_among(types: Mapping[str, str], guessed: bool) -> list[str]:
        return [
            name
            for name, kind in types.items()
            if (told.get(sensor_key(name), kind) if guessed or kind == OTHER else kind) in counting
        ]

    if isinstance(source, Log):
        return MotionEvents.of(arrived(source.readings), sorted(motion_among(source.sensors, True)))
    sensors = source.info["sensors"]
    pulsing = [name for name, sensor in sensors.items() if sensor["pulses"]]
    types = {name: sensor["type"] for name, sensor in sensors.items()}
    names = sorted({*motion_among(types, _has_guessed_types(source)), *pulsing})
    start, end = source.start.timestamp(), source.end.timestamp()
    return _events(_stored_rows(source, names), names, source.start.tzinfo, start, end)


def _stored_rows(run: Run, names: list[str]) -> Iterator[_SensorRows]:
    """Only a sensor's first property counts. A real log's rows stay in the order that it had."""
    sensors = [run.info["sensors"][name] for name in names]
    firsts = arrow_texts([next(iter(each["properties"])) for each in sensors])
    index = PairIndex(arrow_texts(names), firsts)
    is_pulsing = np.array([*(bool(each["pulses"]) for each in sensors), False])
    for rows in ordered_readings(run, as_stored="logs" in run.info) if names else ():
        sensor = index.find(rows.sensor, rows.property)
        value = np.where(is_pulsing[sensor], 1, rows.value)
        yield _SensorRows(rows.time, sensor, value, rows.text)


def known_types(run: Run) -> dict[str, str]:
    """The types of a run's sensors, as `known` above. Of guessed types, only motion is included."""
    guessed = _has_guessed_types(run)
    return {
        name: sensor["type"]
        for name, sensor in run.info["sensors"].items()
        if sensor["type"] == MOTION or not (guessed or sensor["pulses"] or sensor["type"] == OTHER)
    }


def _has_guessed_types(run: Run) -> bool:
    return "logs" in run.info and not run.info["building"]
