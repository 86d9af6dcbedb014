"""Rows of a run's tables, handed over in batches of columns."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, repeat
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


#: time, model, port, value, text, node
SignalRow = tuple[int, str, str, float | None, str | None, str | None]


def labels(texts: Sequence[str | None]) -> Labels:
    words: dict[str, int] = {}
    codes = [NOTHING if text is None else words.setdefault(text, len(words)) for text in texts]
    return Labels(np.array(codes), list(words))


def taken(rows: Rows, chosen: NDArray[np.bool_]) -> Rows:
    columns = {
        name: Labels(column.codes[chosen], column.words)
        if isinstance(column, Labels)
        else column[chosen]
        for name, column in rows.columns.items()
    }
    return Rows(rows.table, columns)


def readings_in(rows: Rows) -> Iterator[tuple[int, Reading]]:
    """Rows of `readings` as one message each, with when it was received."""

    def column(name: str) -> Iterable[Any]:
        data = rows.columns.get(name)
        if isinstance(data, Labels):
            return [None if code == NOTHING else data.words[code] for code in data.codes.tolist()]
        return repeat(None) if data is None else data.tolist()

    names = ("received", "time", "sensor", "seq", "cause", "reported", "property", "value", "text")
    listed = zip(*map(column, names), strict=False)
    for (received, time, sensor, seq, *rest), parts in groupby(listed, key=lambda row: row[:6]):
        values = {name: value if text is None else text for *_, name, value, text in parts}
        yield received, Reading(time, sensor, seq, values, *rest)


def signal_rows(signals: Sequence[SignalRow]) -> Rows:
    time, model, port, value, text, node = zip(*signals, strict=True)
    numbers = {"time": np.array(time), "value": np.array(value, np.float64)}
    texts = {"model": model, "port": port, "text": text, "node": node}
    return Rows("signals", {**numbers, **{name: labels(each) for name, each in texts.items()}})


def interval_rows(table: str, intervals: Sequence[Interval]) -> Rows:
    subjects, names, starts, ends, depths, details = zip(*intervals, strict=True)
    times = {"start_time": np.array(starts), "end_time": np.array(ends)}
    if table == "activities":
        return Rows(
            table,
            {
                "agent": labels(subjects),
                "activity": labels(names),
                "depth": np.array(depths),
                **times,
            },
        )
    return Rows(
        table,
        {"kind": labels(names), "subject": labels(subjects), "detail": labels(details), **times},
    )
