"""Reads a table of readings as numbers, whatever words its sensors use for their states."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dwellsim.core.units import SECOND
from dwellsim.core.values import state_number
from dwellsim.study.arrays import Floats
from dwellsim.world.states import DOOR_STATES, OF_A_PERSON

DAY_S = 86_400


def unix_seconds(times: pa.ChunkedArray) -> Floats:
    seconds: Floats = times.cast(pa.int64()).to_numpy() / SECOND
    return seconds


def arrived(readings: pa.Table) -> pa.Table:
    """The readings, without those that the network lost."""
    if "received" in readings.column_names and readings["received"].null_count:
        return readings.filter(readings["received"].is_valid())
    return readings


def numbers_of(readings: pa.Table) -> Floats:
    """Each reading's value, or else 1 or 0 for its state, or else NaN."""
    texts = readings["text"].unique()
    states = pa.array(map(state_number, texts.to_pylist()), pa.float64())
    said = states.take(pc.index_in(readings["text"], texts))
    numbers: Floats = pc.coalesce(readings["value"], said).to_numpy()
    return numbers


def motion_numbers(readings: pa.Table) -> Floats:
    """As `numbers_of`, but for motion sensors: `present` is 1, and a door's states are NaN."""
    numbers, sensor, text = numbers_of(readings).copy(), readings["sensor"], readings["text"]
    said = set(text.unique().to_pylist())
    for word in said & OF_A_PERSON.keys():
        numbers[pc.is_in(text, pa.array([word])).to_numpy()] = state_number(OF_A_PERSON[word])
    if "ON" in said and said & set(DOOR_STATES):
        says_on = pc.is_in(sensor, sensor.filter(pc.equal(text, "ON")).unique())
        numbers[pc.and_(says_on, pc.is_in(text, pa.array(DOOR_STATES))).to_numpy()] = np.nan
    return numbers
