"""The ON and OFF events of motion sensors, and the pulses that they form."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dwellsim.runs.folder import Run
from dwellsim.runs.logs import Log, sensor_key
from dwellsim.runs.logs.sensor_types import MOTION, OTHER
from dwellsim.runs.queries import connected
from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.study.evidence.readings import DAY_S, arrived, motion_numbers, unix_seconds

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


class MotionEvents(NamedTuple):
    """The ON and OFF events of some motion sensors, in order of time."""

    #: In Unix seconds.
    time: Floats
    #: The hour of the local day.
    hour: Integers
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
        sensor = pc.index_in(readings["sensor"], pa.array(names, pa.string()))
        numbers, time = motion_numbers(readings), unix_seconds(readings["time"])
        rows = np.flatnonzero(sensor.is_valid().to_numpy() & np.isin(numbers, (0, 1)))
        hour, codes = pc.hour(readings["time"].take(rows)), sensor.take(rows).cast(pa.int64())
        start, end = time[[0, -1]].tolist() if len(time) else (0, 0)
        on = numbers[rows] == 1
        return cls(time[rows], hour.to_numpy(), codes.to_numpy(), on, rows, names, start, end)

    @property
    def second(self) -> Integers:
        return np.floor(self.time).astype(np.int64)

    @property
    def days(self) -> float:
        return (self.end - self.start) / DAY_S

    def between(self, start: float, end: float) -> "MotionEvents":
        """The events from `start` up to, but not including, `end`."""
        part = self._take(slice(*np.searchsorted(self.time, [start, end])))
        return part._replace(start=max(start, self.start), end=min(end, self.end))

    def renumbered(self, names: list[str], spelling: Mapping[str, str]) -> "MotionEvents":
        """With sensors numbered by `names`. `spelling` maps ours to those; others are dropped."""
        index = {name: number for number, name in enumerate(names)}
        codes = np.array([index.get(spelling.get(name, ""), -1) for name in self.names], np.int64)
        events = self._replace(sensor=codes[self.sensor], names=names)
        return events._take(events.sensor >= 0)

    def pulses(self) -> MotionPulses:
        """The pulses, by their starts. An ON pairs with its sensor's next event, if an OFF."""
        order = self.sensor.argsort(kind="stable")
        time, sensor, on = self.time[order], self.sensor[order], self.on[order]
        paired = on & ~np.roll(on, -1) & (np.diff(sensor, append=-1) == 0)
        off = np.where(paired, np.roll(time, -1), time)
        pulses = MotionPulses(time, off, sensor, on, paired | ~on, self.row[order])
        pulses = pulses.take(~np.roll(paired, 1))
        return pulses.take(np.lexsort((pulses.row, pulses.on)))

    def _take(self, which: Flags | slice) -> "MotionEvents":
        time, hour, sensor, on, row = self[:5]
        columns = time[which], hour[which], sensor[which], on[which], row[which]
        return MotionEvents(*columns, self.names, self.start, self.end)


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
    motion = motion_among(types, _has_guessed_types(source)) + pulsing
    # A real log is stored in order, and its rows of one instant stay as it had them.
    order = "" if "logs" in source.info else "ORDER BY time, sensor, seq"
    query = f"""SELECT time, sensor, text,
        if(list_contains($pulsing::TEXT[], sensor), 1, value) AS value FROM readings
        WHERE received NOT NULL AND list_contains($firsts::TEXT[], sensor || ' ' || property)
        {order}"""
    with connected(source) as database:
        firsts = [f"{name} {next(iter(sensors[name]['properties']))}" for name in motion]
        rows = database.sql(query, params={"pulsing": pulsing, "firsts": firsts}).to_arrow_table()
    events = MotionEvents.of(rows, sorted(set(motion)))
    return events._replace(start=source.start.timestamp(), end=source.end.timestamp())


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
