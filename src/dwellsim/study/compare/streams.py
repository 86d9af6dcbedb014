"""The motion events of a run or a log, in the form in which they are measured."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dwellsim.core.units import SECOND
from dwellsim.devices.values import state_number
from dwellsim.runs.folder import Run
from dwellsim.runs.logs import Log, sensor_key
from dwellsim.runs.logs.sensor_types import MOTION, OTHER
from dwellsim.runs.queries import connected
from dwellsim.runs.states import DOOR_STATES, OF_A_PERSON
from dwellsim.study.arrays import Flags, Floats, Integers

DAY_S = 86_400


class MotionEvents(NamedTuple):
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

    def between(self, start: float, end: float) -> "MotionEvents":
        """From one Unix second up to, but without, another."""
        part = slice(*np.searchsorted(self.second, [start, end]))
        columns = self.second[part], self.hour[part], self.sensor[part], self.on[part]
        return MotionEvents(*columns, self.names, max(start, self.start), min(end, self.end))


def stream_of(source: Run | Log, known: Mapping[str, str] | None = None) -> MotionEvents:
    """The ON and OFF of its motion sensors. Each reading of Linac's passive ones is an ON.

    `known` has the types that a plan or another run gives. They replace those that were guessed.
    Readings that the network lost are left out, since no real log would have them.
    """
    told = {sensor_key(name): kind for name, kind in (known or {}).items()}

    def motion_among(types: Mapping[str, str], guessed: bool) -> list[str]:
        return [
            name
            for name, kind in types.items()
            if (told.get(sensor_key(name), kind) if guessed or kind == OTHER else kind) == MOTION
        ]

    if isinstance(source, Log):
        span = pc.min_max(source.readings["time"].cast(pa.int64())).as_py()
        start, end = span["min"] / SECOND, span["max"] / SECOND
        return stream(arrived(source.readings), motion_among(source.sensors, True), start, end)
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
    return stream(rows, motion, source.start.timestamp(), source.end.timestamp())


def known_types(run: Run) -> dict[str, str]:
    """What a run can tell another about their sensors. Of guesses, only motion is passed on."""
    guessed = _has_guessed_types(run)
    return {
        name: sensor["type"]
        for name, sensor in run.info["sensors"].items()
        if sensor["type"] == MOTION or not (guessed or sensor["pulses"] or sensor["type"] == OTHER)
    }


def _has_guessed_types(run: Run) -> bool:
    return "logs" in run.info and not run.info["building"]


def stream(readings: pa.Table, motion: Collection[str], start: float, end: float) -> MotionEvents:
    """From a table of time, sensor, value and text that is in order of time."""
    names = sorted(set(motion))
    sensor = pc.index_in(readings["sensor"], pa.array(names, pa.string()))
    numbers = motion_numbers(readings)
    kept = sensor.is_valid().to_numpy() & np.isin(numbers, (0, 1))
    time = readings["time"].filter(kept)
    return MotionEvents(
        time.cast(pa.int64()).to_numpy() // SECOND,
        pc.hour(time).to_numpy(),
        sensor.filter(kept).to_numpy().astype(np.int64),
        numbers[kept] == 1,
        names,
        start,
        end,
    )


def arrived(readings: pa.Table) -> pa.Table:
    """Without those that the network lost."""
    if "received" in readings.column_names and readings["received"].null_count:
        return readings.filter(readings["received"].is_valid())
    return readings


def numbers_of(readings: pa.Table) -> Floats:
    """Each one's value, or else 1 or 0 for its state, or else NaN."""
    texts = readings["text"].unique()
    states = pa.array(map(state_number, texts.to_pylist()), pa.float64())
    said = states.take(pc.index_in(readings["text"], texts))
    numbers: Floats = pc.coalesce(readings["value"], said).to_numpy()
    return numbers


def motion_numbers(readings: pa.Table) -> Floats:
    """The same for readings of motion sensors, of which some words mean something else."""
    numbers, sensor, text = numbers_of(readings).copy(), readings["sensor"], readings["text"]
    said = set(text.unique().to_pylist())
    for word in said & OF_A_PERSON.keys():
        numbers[pc.is_in(text, pa.array([word])).to_numpy()] = state_number(OF_A_PERSON[word])
    if "ON" in said and said & set(DOOR_STATES):
        says_on = pc.is_in(sensor, sensor.filter(pc.equal(text, "ON")).unique())
        numbers[pc.and_(says_on, pc.is_in(text, pa.array(DOOR_STATES))).to_numpy()] = np.nan
    return numbers
