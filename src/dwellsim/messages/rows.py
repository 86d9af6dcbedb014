"""Rows of a run's tables, handed over in batches of columns."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.messages.sensing import Reading

NOTHING = -1  # the code of a missing label
NEVER = -(2**62)  # a missing time or whole number


class Vocabulary(list[str]):
    """Words that many batches share, and that never change. A writer encodes them only once."""

    encoded: Any = None


class Labels(NamedTuple):
    """A column of text, as positions in a list of words."""

    codes: NDArray[np.integer[Any]]
    words: Sequence[str]


class Rows(NamedTuple):
    """Final rows of one table. Times are microseconds from the start.

    A column that is left out is null, and so are NaN among floats and NEVER among whole numbers.
    """

    table: str
    columns: dict[str, NDArray[Any] | Labels]


class Interval(NamedTuple):
    """A row of `activities` or of `incidents`."""

    subject: str
    name: str
    start: int
    end: int
    depth: int = 0
    detail: str | None = None
    category: str | None = None


class RowFormat:
    """The columns of a table that the items of a tuple go to, in order, each with its type.

    Such as `RowFormat("news", time=int, message=str)`. A `str` or a `float` may be None.
    """

    def __init__(self, table: str, /, **columns: type[int | float | str]) -> None:
        self.table, self.columns = table, columns

    def batch(self, rows: Sequence[tuple[Any, ...]]) -> Rows:
        """One or more tuples as a batch of columns."""
        cells = zip(self.columns.items(), zip(*rows, strict=True), strict=True)
        columns = {
            name: labels(column) if kind is str else np.array(column, kind)
            for (name, kind), column in cells
        }
        return Rows(self.table, columns)


SIGNALS = RowFormat("signals", time=int, model=str, port=str, value=float, text=str, node=str)
_SPAN: dict[str, Any] = {
    "start_time": int,
    "end_time": int,
    "depth": int,
    "detail": str,
    "category": str,
}
#: The formats of an Interval. Each table ignores the columns that it does not have.
INTERVALS = {
    "activities": RowFormat("activities", agent=str, activity=str, **_SPAN),
    "incidents": RowFormat("incidents", subject=str, kind=str, **_SPAN),
}


def labels(texts: Sequence[str | None]) -> Labels:
    words: dict[str, int] = {}
    codes = [NOTHING if text is None else words.setdefault(text, len(words)) for text in texts]
    return Labels(np.array(codes), list(words))


def taken(rows: Rows, chosen: NDArray[Any]) -> Rows:
    """The rows that a mask or a list of positions chooses."""
    columns = {
        name: Labels(column.codes[chosen], column.words)
        if isinstance(column, Labels)
        else column[chosen]
        for name, column in rows.columns.items()
    }
    return Rows(rows.table, columns)


def cells(column: NDArray[Any] | Labels) -> list[Any]:
    """A column as a list of Python values."""
    if isinstance(column, Labels):
        codes, words = column
        return [None if code == NOTHING else words[code] for code in codes.tolist()]
    return list(column.tolist())


def readings_in(rows: Rows) -> Iterator[tuple[int, Reading]]:
    """Rows of `readings` as one message each, with when it was received."""

    def column(name: str) -> Iterable[Any]:
        return cells(rows.columns[name]) if name in rows.columns else repeat(None)

    names = ("received", "time", "sensor", "seq", "cause", "reported", "property", "value", "text")
    latest: tuple[int, Reading] | None = None
    last_sensor = last_seq = None
    for row in zip(*map(column, names), strict=False):
        received, time, sensor, seq, cause, reported, name, value, text = row
        if seq != last_seq or sensor != last_sensor:
            if latest:
                yield latest
            values: dict[str, float | str] = {}
            latest = received, Reading(time, sensor, seq, values, cause, reported)
            last_sensor, last_seq = sensor, seq
        values[name] = value if text is None else text
    if latest:
        yield latest


def interval_rows(table: str, intervals: Sequence[Interval]) -> Rows:
    return INTERVALS[table].batch(intervals)
