"""The motion events of a run or a log, in the form in which they are measured."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dwellsim.runs.folder import Run
from dwellsim.runs.logs import Log
from dwellsim.runs.queries import connected
from dwellsim.study.arrays import Flags, Integers
from dwellsim.units import SECOND

DAY_S = 86_400


class Stream(NamedTuple):
    """In order of time."""

    #: Unix time, floored to whole seconds.
    second: Integers
    #: Of the local day.
    hour: Integers
    #: An index into `names`.
    sensor: Integers
    on: Flags
    names: list[str]
    #: The Unix seconds from and until which the sensors were watched.
    start: float
    end: float

    @property
    def days(self) -> float:
        return (self.end - self.start) / DAY_S

    def between(self, start: float, end: float) -> "Stream":
        """From one Unix second up to, but without, another."""
        part = slice(*np.searchsorted(self.second, [start, end]))
        columns = self.second[part], self.hour[part], self.sensor[part], self.on[part]
        return Stream(*columns, self.names, max(start, self.start), min(end, self.end))


def stream_of(source: Run | Log) -> Stream:
    """The ON and OFF of its motion sensors. Each reading of Linac's passive ones is an ON."""
    if isinstance(source, Log):
        motion = [name for name, kind in source.sensors.items() if kind == "motion"]
        span = pc.min_max(source.readings["time"].cast(pa.int64())).as_py()
        return stream(source.readings, motion, span["min"] / SECOND, span["max"] / SECOND)
    sensors = source.info["sensors"]
    motion = [name for name, sensor in sensors.items() if sensor["type"] == "motion"]
    pulsing = {name: next(iter(s["properties"])) for name, s in sensors.items() if s["pulses"]}
    # A real log is stored in order, and its rows of one instant stay as it had them.
    order = "" if "logs" in source.info else "ORDER BY time, sensor, seq"
    query = f"""SELECT time, sensor,
        CASE WHEN list_contains($pulsing::TEXT[], sensor || ' ' || property) THEN 'ON'
        ELSE text END AS text FROM readings {order}"""
    with connected(source) as database:
        firsts = [f"{name} {first}" for name, first in pulsing.items()]
        rows = database.sql(query, params={"pulsing": firsts}).to_arrow_table()
    motion += pulsing
    return stream(rows, motion, source.start.timestamp(), source.end.timestamp())


def stream(readings: pa.Table, motion: Collection[str], start: float, end: float) -> Stream:
    """From a table of time, sensor and text that is in order of time."""
    names = sorted(set(motion))
    sensor = pc.index_in(readings["sensor"], pa.array(names, pa.string()))
    kept = pc.and_(sensor.is_valid(), pc.is_in(readings["text"], pa.array(["ON", "OFF"])))
    time = readings["time"].filter(kept)
    return Stream(
        time.cast(pa.int64()).to_numpy() // SECOND,
        pc.hour(time).to_numpy(),
        sensor.filter(kept).to_numpy().astype(np.int64),
        pc.equal(readings["text"].filter(kept), "ON").to_numpy(),
        names,
        start,
        end,
    )
