"""Keeps the readings of motion sensors, to say in which minutes each was on."""

from typing import Any

import numpy as np

from dwellsim.devs import MINUTE
from dwellsim.messages.rows import NOTHING, Rows
from dwellsim.scenario import World
from dwellsim.study.arrays import Flags, Integers


class MotionMinutes:
    """An observer that records, from the rows of a trial run, the minutes in which each motion
    sensor was ON.
    """

    def __init__(self, sensors: list[str], length: int) -> None:
        self._numbers = {name: number for number, name in enumerate(sensors)}
        self._turned_on = np.zeros((len(sensors), length // MINUTE + 1), np.bool_)
        #: Its last reading in each minute: 1 for ON, 0 for OFF.
        self._last = np.full(self._turned_on.shape, NOTHING, np.int8)

    def begin(self, world: World) -> None:
        pass

    def take(self, rows: Rows) -> None:
        columns: Any = rows.columns
        if rows.table != "readings" or "text" not in columns:
            return
        (codes, names), (states, words) = columns["sensor"], columns["text"]
        sensor = np.array([self._numbers.get(name, NOTHING) for name in names])[codes]
        ours = np.flatnonzero(sensor != NOTHING)
        ours = ours[columns["time"][ours].argsort(kind="stable")]
        on = np.array([word == "ON" for word in words], np.bool_)[states[ours]]
        sensor, minute = sensor[ours], columns["time"][ours] // MINUTE
        self._turned_on[sensor[on], minute[on]] = True
        self._last[sensor, minute] = on

    def on_in_minute_of(self, sensor: str, time: Integers) -> Flags:
        turned_on, last = (each[self._numbers[sensor]] for each in (self._turned_on, self._last))
        latest = np.maximum.accumulate(np.where(last != NOTHING, np.arange(len(last)), 0))
        on: Flags = turned_on | np.append(False, last[latest][:-1] == 1)
        return on[time // MINUTE]
