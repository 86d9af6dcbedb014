"""A log's readings, in which what many rows say is held once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dwellsim.messages.rows import NEVER, NOTHING, Labels, Vocabulary
from dwellsim.runs.logs.cells import RowContent
from dwellsim.runs.logs.delivery_columns import SEQ


class CodedReadings:
    """The readings of a log in order of time: each one's Unix microseconds, and its content."""

    def __init__(
        self,
        time: NDArray[np.int64],
        code: NDArray[np.int32],
        contents: list[RowContent],
        delivery: dict[str, NDArray[np.int64]],
    ) -> None:
        self.time, self.code, self.contents = time, code, contents
        #: Those that the log has of `seq`, and of the delays to `reported` and `received`.
        self.delivery = delivery

    @cached_property
    def values(self) -> NDArray[np.float64]:
        """That of each content."""
        return np.array([each.value for each in self.contents], np.float64)

    def used_contents(self) -> list[RowContent]:
        return [self.contents[code] for code in np.flatnonzero(np.bincount(self.code)).tolist()]

    def table(self, clock: pa.DataType) -> pa.Table:
        columns = {"value": pa.array(self.values, mask=np.isnan(self.values))}
        for name in ("sensor", "text", "property", "cause"):
            columns[name] = pa.array([getattr(each, name) for each in self.contents], pa.string())
        table = pa.table(columns).select(["sensor", "value", "text", "property", "cause"])
        table = table.take(self.code).add_column(0, "time", pa.array(self.time, clock))
        for name, column in self.delivery.items():
            if name == SEQ:
                table = table.append_column(name, pa.array(column))
            else:
                times = pa.array(self.time + column, clock, mask=column == NEVER)
                table = table.append_column(name, times)
        return table

    def seq_names_readings(self) -> bool:
        """Whether the rows with one sensor and seq are at one time, and have a property each."""
        sensor = distinct_words([each.sensor for each in self.contents]).codes[self.code]
        seq, order = self.delivery[SEQ], grouped(sensor)
        same_sensor, steps = np.diff(sensor[order]) == 0, np.diff(seq[order])
        if (steps[same_sensor] < 0).any():
            order = np.lexsort((seq, sensor))
            steps = np.diff(seq[order])
        goes_on = np.append(False, same_sensor & (steps == 0))
        shares = goes_on | np.roll(goes_on, -1)
        rows, reading = order[shares], np.cumsum(~goes_on[shares])
        names = distinct_words([each.property for each in self.contents])
        pairs = np.sort(reading * (len(names.words) + 1) + names.codes[self.code[rows]])
        is_apart = np.diff(self.time[rows])[np.diff(reading) == 0].any()
        return bool(seq.min() >= 0 and not is_apart and np.diff(pairs).all())


def distinct_words(texts: Sequence[str | None]) -> Labels:
    words = Vocabulary(each for each in dict.fromkeys(texts) if each is not None)
    numbers: dict[str | None, int] = {word: number for number, word in enumerate(words)}
    return Labels(np.array([numbers.get(each, NOTHING) for each in texts], np.int32), words)


def grouped(numbers: NDArray[Any]) -> NDArray[np.intp]:
    """The rows, with those of each number together and in order. Small numbers sort faster."""
    is_small = np.abs(numbers).max(initial=0) < 2**15
    return (numbers.astype(np.int16) if is_small else numbers).argsort(kind="stable")
