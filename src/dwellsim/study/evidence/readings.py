"""Reads a table of readings as numbers, whatever words its sensors use for their states."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from dwellsim.core.units import SECOND
from dwellsim.core.values import state_number
from dwellsim.export.coded import Coded, coded
from dwellsim.runs.tables import numpy_numbers
from dwellsim.study.arrays import Floats
from dwellsim.world.states import OF_A_PERSON

DAY_S = 86_400


def unix_seconds(times: pa.ChunkedArray) -> Floats:
    seconds: Floats = numpy_numbers(times) / SECOND
    return seconds


def arrived(readings: pa.Table) -> pa.Table:
    """The readings, without those that the network lost."""
    if "received" in readings.column_names and readings["received"].null_count:
        return readings.filter(readings["received"].is_valid())
    return readings


def numbers_of(readings: pa.Table) -> Floats:
    """Each reading's value, or else 1 or 0 for its state, or else NaN."""
    value, text = numpy_numbers(readings["value"], np.nan), coded(readings["text"])
    return _numbers(value, text)


def motion_numbers(value: Floats, text: Coded) -> Floats:
    """As `numbers_of`, but for motion sensors, for which `present` is 1."""
    of_a_person = _states(OF_A_PERSON.get(word) for word in text.words.to_pylist())[text.codes]
    return np.where(np.isnan(of_a_person), _numbers(value, text), of_a_person)


def _numbers(value: Floats, text: Coded) -> Floats:
    return np.where(np.isnan(value), _states(text.words.to_pylist())[text.codes], value)


def _states(words: Iterable[str | None]) -> Floats:
    return np.array([state_number(word) for word in words], np.float64)
