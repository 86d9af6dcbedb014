"""A log's readings, in which what many rows say is held once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dwellsim.core.portions import portions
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
        return [
            self.contents[code]
            for code in np.flatnonzero(content_counts(self.code, len(self.contents))).tolist()
        ]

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
        sensors = distinct_words([each.sensor for each in self.contents]).codes
        names = distinct_words([each.property for each in self.contents])
        for _, rows in rows_by_group(self.code, sensors):
            seq = self.delivery[SEQ][rows]
            if (seq[1:] < seq[:-1]).any():
                order = seq.argsort(kind="stable")
                rows, seq = rows[order], seq[order]
            goes_on = np.append(False, seq[1:] == seq[:-1])
            shares = goes_on | np.roll(goes_on, -1)
            rows, reading = rows[shares], np.cumsum(~goes_on[shares])
            pairs = np.sort(reading * (len(names.words) + 1) + names.codes[self.code[rows]])
            is_apart = np.diff(self.time[rows])[np.diff(reading) == 0].any()
            if seq[0] < 0 or is_apart or not np.diff(pairs).all():
                return False
        return True


def content_counts(code: NDArray[np.int32], contents: int) -> NDArray[np.int64]:
    """How many rows have each content."""
    counts = np.zeros(contents, np.int64)
    for part in portions(len(code)):
        counts += np.bincount(code[part], minlength=contents)
    return counts


def rows_by_group(
    code: NDArray[Any], group_of: NDArray[Any]
) -> Iterator[tuple[int, NDArray[np.int32]]]:
    """Each group that has rows, and those in order. `group_of` has each code's group, or -1."""
    found: dict[int, list[NDArray[np.int32]]] = defaultdict(list)
    for part in portions(len(code)):
        groups = group_of.take(code[part])
        rows, counts = (grouped(groups) + part.start).astype(np.int32), np.bincount(groups + 1)
        ends = counts.cumsum().tolist()
        for group in np.flatnonzero(counts[1:]).tolist():
            found[group].append(rows[ends[group] : ends[group + 1]])
    return ((group, np.concatenate(found.pop(group))) for group in sorted(found))


def distinct_words(texts: Sequence[str | None]) -> Labels:
    words = Vocabulary(each for each in dict.fromkeys(texts) if each is not None)
    numbers: dict[str | None, int] = {word: number for number, word in enumerate(words)}
    return Labels(np.array([numbers.get(each, NOTHING) for each in texts], np.int32), words)


def grouped(numbers: NDArray[Any]) -> NDArray[np.intp]:
    """The rows, with those of each number together and in order. Small numbers sort faster."""
    is_small = np.abs(numbers).max(initial=0) < 2**15
    return (numbers.astype(np.int16) if is_small else numbers).argsort(kind="stable")
