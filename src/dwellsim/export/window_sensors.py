"""The features of the `windows` export: each sensor's number of readings and latest value."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.values import state_number
from dwellsim.export.coded import PairIndex
from dwellsim.export.job import ExportJob
from dwellsim.export.ordered_readings import ordered_readings
from dwellsim.export.window_states import WindowStates, carried_forward
from dwellsim.runs.tables import arrow_texts, numpy_numbers
from dwellsim.world.states import STATE_SQL

_INSTALLED = "SELECT entity FROM entities WHERE level = 'sensor' AND epoch_us(appears) > {origin}"
_STATES = f"""
SELECT sensor, text, {STATE_SQL} AS number FROM (
    SELECT DISTINCT sensor, text, NULL::DOUBLE AS value FROM readings WHERE text IS NOT NULL)
WHERE number IS NOT NULL
"""
#: Some readings in order: the window of each, its channel, and its number or NaN.
_Readings = tuple[NDArray[Any], NDArray[Any], NDArray[np.float64]]


class WindowSensors:
    """The sensor columns of a run's windows, which start at `origin`, in Unix microseconds.

    A channel is one property of one sensor.
    """

    def __init__(self, job: ExportJob, origin: int) -> None:
        sensors = job.run.sensors
        channels = [(s, name) for s, about in sensors.items() for name in about["properties"]]
        self.names = [s if len(sensors[s]["properties"]) == 1 else f"{s}.{p}" for s, p in channels]
        self._latest = _initial_values(job, channels, origin)
        self._coming = _readings(job, _index(channels), origin)
        self._held = next(self._coming, None)

    def during(self, windows: range) -> tuple[NDArray[np.int64], WindowStates]:
        """For each window and channel: how many readings, and the latest value so far, or NaN.

        Each call must take the windows after those of the last.
        """
        width = len(self.names)
        counts, values = np.zeros(len(windows) * width, np.int64), np.empty(len(windows) * width)
        while self._held:
            window, channel, number = self._held
            since, until = window.searchsorted([windows.start, windows.stop])
            cells = (window[since:until] - windows.start) * width + channel[since:until]
            np.add.at(counts, cells, 1)
            values[cells] = number[since:until]
            if until < len(window):
                break
            self._held = next(self._coming, None)
        cells = np.flatnonzero(counts != 0)
        window, channel = np.divmod(cells, max(width, 1))
        latest = carried_forward(self._latest, len(windows), window, channel, values[cells])
        self._latest = latest.last()
        return counts.reshape(len(windows), width), latest


def _index(pairs: list[tuple[str, str]]) -> PairIndex:
    return PairIndex(*(arrow_texts([pair[n] for pair in pairs]) for n in (0, 1)))


def _readings(job: ExportJob, channels: PairIndex, origin: int) -> Iterator[_Readings]:
    known = job.table(_STATES)
    states = PairIndex(known["sensor"], known["text"])
    state_numbers = np.append(numpy_numbers(known["number"]), math.nan)
    own = [  # a plug-in may have words of its own for being at rest and active
        (sensor, state)
        for sensor, about in job.run.sensors.items()
        if about["states"] and list(map(state_number, about["states"])) != [0, 1]
        for state in about["states"]
    ]
    own_states = _index(own)
    for rows in ordered_readings(job.run):
        of_text = state_numbers[states.find(rows.sensor, rows.text)]
        number = np.where(np.isnan(rows.value), of_text, rows.value)
        if own:
            position = own_states.find(rows.sensor, rows.text)
            number = np.where(position >= 0, position % 2, number)
        channel = channels.find(rows.sensor, rows.property)
        has_column = channel >= 0
        window = (rows.time[has_column] - origin) // job.options.window
        yield window, channel[has_column], number[has_column] + 0.0  # which turns -0.0 into 0.0


def _initial_values(job: ExportJob, channels: list[tuple[str, str]], origin: int) -> NDArray[Any]:
    """A simulated sensor with states starts in a known one, unless it is installed later."""
    values = np.full(len(channels), math.nan)
    if "logs" in job.run.info:
        return values
    later = {name for (name,) in job.rows(_INSTALLED.format(origin=origin))}
    for number, (sensor, name) in enumerate(channels):
        about = job.run.sensors[sensor]
        value = None if sensor in later else about["initial"].get(name)
        if isinstance(value, str | int | float):
            values[number] = _state(value, about["states"]) if isinstance(value, str) else value
    return values


def _state(text: str | None, own_states: list[str]) -> float:
    """1 if active and 0 at rest. A plug-in may have words of its own. Other text has no number."""
    number = own_states.index(text) if text in own_states else state_number(text)
    return math.nan if number is None else number
