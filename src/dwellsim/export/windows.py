"""A table for machine learning: a row for each window of fixed length, with features and labels."""

import csv
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.core.specs import parse_duration
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import DAY, SECOND
from dwellsim.export.coded import Coded
from dwellsim.export.job import ExportJob, FormatSettings
from dwellsim.export.text_columns import (
    Piece,
    clock_texts,
    count_texts,
    csv_cells,
    filled,
    integer_texts,
    joined,
    joined_rows,
    local_times,
    number_texts,
    offset_texts,
    weekdays,
    write_lines,
)
from dwellsim.export.window_labels import WindowLabels
from dwellsim.export.window_sensors import WindowSensors
from dwellsim.export.window_states import WindowStates
from dwellsim.options.results import ExportOptions
from dwellsim.runs import Run
from dwellsim.runs.queries import connected
from dwellsim.runs.tables import arrow_array, arrow_numbers, arrow_texts

_CELLS_AT_ONCE = 1_000_000


class _Windows(NamedTuple):
    """Some consecutive windows. Times are Unix microseconds."""

    starts: NDArray[np.int64]
    #: For each window and channel, how many readings it has.
    counts: NDArray[np.int64]
    latest: WindowStates
    #: These are positions in `words`.
    labels: WindowStates
    words: pa.Array


class _WindowTable:
    """The windows of one run. One that the run's end cuts short is left out."""

    def __init__(self, job: ExportJob) -> None:
        run, self.window = job.run, job.options.window
        self.total = Calendar(run.start).offset_of(run.end) // self.window
        if not self.total and run.end > run.start:
            message = "the run is shorter than one window. Choose a shorter one."
            raise InputError.at(Option.WINDOW, message)
        self.origin = round(run.start.timestamp() * SECOND)
        self.sensors, self.labels = WindowSensors(job, self.origin), WindowLabels(job, self.origin)
        features = [f"{kind}:{name}" for kind in ("count", "last") for name in self.sensors.names]
        self.header = ["start", "hour", "weekday", *features, *self.labels.headings]

    def portions(self) -> Iterator[_Windows]:
        at_once = 1 + _CELLS_AT_ONCE // len(self.header)
        for first in range(0, self.total, at_once):
            windows = range(first, min(first + at_once, self.total))
            starts = self.origin + np.arange(windows.start, windows.stop) * self.window
            counts, latest = self.sensors.during(windows)
            yield _Windows(starts, counts, latest, self.labels.during(windows), self.labels.words)


def write_windows(job: ExportJob, file: TextIO) -> None:
    table = _WindowTable(job)
    csv.writer(file, lineterminator="\n").writerow(table.header)
    cells = csv_cells(table.labels.words)
    for starts, counts, latest, labels, _ in table.portions():
        local = local_times(starts, job.run.start.tzinfo)
        clock = pc.replace_substring(clock_texts(local), ".000000", "")
        when: list[Piece] = [clock, offset_texts(local - starts, with_minutes=True), ","]
        when += [number_texts(_hours(local), ".0"), ",", integer_texts(weekdays(local))]
        numbers = number_texts(latest.values, ".0").mapped(partial(filled, text=""))
        states = [_state_cells(latest, numbers), _state_cells(labels, Coded(labels.values, cells))]
        write_lines(file, [*when, _count_cells(counts), *states])


def _cells(codes: NDArray[Any], words: pa.Array) -> pa.Array:
    """For each row of `codes`, its words with a comma before each."""
    rows, width = codes.shape
    if not width:
        return arrow_texts([""] * rows)
    return joined_rows(Coded(codes.ravel(), joined([",", words])).text(), np.arange(rows) * width)


def _count_cells(counts: NDArray[np.int64]) -> Coded:
    """Most windows have no reading, and share one text."""
    is_own = np.asarray(counts.any(axis=1))
    is_own[quiet := is_own.argmin()] = True
    codes, own = is_own.cumsum() - 1, counts[is_own]
    numbers = count_texts(own.ravel())
    texts = _cells(numbers.codes.reshape(own.shape), numbers.words)
    return Coded(np.where(is_own, codes, codes[quiet]), texts)


def _state_cells(states: WindowStates, values: Coded) -> Coded:
    return Coded(states.rows, _cells(values.codes[states.cells], values.words))


def windows_table(run: Run, window: str | timedelta) -> pa.Table:
    """The rows that `write_windows` writes. A value that is not known is null."""
    length = parse_duration(ExportOptions.fields()["window"].checked(window))
    if run.end == run.start:
        raise InputError.at(Option.WINDOW, "the run is shorter than one window.")
    with connected(run) as database:
        table = _WindowTable(ExportJob(run, database, FormatSettings(window=length)))
        batches = [pa.record_batch(_columns(each, run), table.header) for each in table.portions()]
    return pa.Table.from_batches(batches)


def _columns(windows: _Windows, run: Run) -> list[pa.Array]:
    starts, counts, latest, labels, words = windows
    local = local_times(starts, run.start.tzinfo)
    return [
        arrow_array(starts, pa.timestamp("us", run.timezone)),
        arrow_numbers(_hours(local)),
        arrow_numbers(weekdays(local)),
        *map(arrow_numbers, counts.T),
        *(arrow_array(column, pa.float64(), ~np.isnan(column)) for column in latest.whole().T),
        *(Coded(column, words).text() for column in labels.whole().T),
    ]


def _hours(local: NDArray[np.int64]) -> NDArray[np.float64]:
    return np.round(local % DAY // SECOND / 3600, 4)
