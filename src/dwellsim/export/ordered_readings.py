"""A run's readings in the order of the exports, a limited number at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dwellsim.export.coded import Coded, coded, each_once
from dwellsim.export.time_stretches import TEXTS, readings_by_stretch
from dwellsim.messages.rows import NEVER
from dwellsim.messages.tables import READINGS
from dwellsim.runs.folder import Run
from dwellsim.runs.tables import numpy_numbers, one_array

_ROWS_AT_ONCE = 32_000


class ReadingColumns(NamedTuple):
    """Some rows of `readings`. Times are Unix microseconds. A null is NEVER, or NaN in `value`."""

    time: NDArray[np.int64]
    sensor: Coded
    seq: NDArray[np.int64]
    property: Coded
    value: NDArray[np.float64]
    text: Coded
    cause: Coded
    reported: NDArray[np.int64]
    received: NDArray[np.int64]

    def at(self, rows: NDArray[Any] | slice) -> "ReadingColumns":
        return ReadingColumns._make(
            each.at(rows) if isinstance(each, Coded) else each[rows] for each in self
        )

    def starts(self, *times: NDArray[np.int64]) -> NDArray[np.intp]:
        """The first row of each reading, which has a row for each property.

        Rows also count as different readings if they differ in one of these further `times`.
        """
        is_new = np.ones(len(self.time), np.bool_)
        is_new[1:] = (np.diff(self.time) != 0) | (np.diff(self.seq) != 0)
        later = np.flatnonzero(~is_new)
        for column in times:
            is_new[later] |= column[later] != column[later - 1]
        for text in (self.sensor, self.cause):
            codes = coded(text.words).codes[text.codes] if len(later) else text.codes
            is_new[later] |= codes[later] != codes[later - 1]
        return np.flatnonzero(is_new)


def ordered_readings(
    run: Run, lost: bool = False, as_stored: bool = False
) -> Iterator[ReadingColumns]:
    """The rows by time, sensor, seq and property. Those of one reading are never apart.

    Readings that the network lost are left out, unless `lost` is true. With `as_stored`, the rows
    of one instant stay in the order in which they were written.
    """
    for table in readings_by_stretch(run, _ROWS_AT_ONCE):
        is_whole = lost or not table["received"].null_count
        yield from _in_order(
            table if is_whole else table.filter(table["received"].is_valid()), as_stored
        )


def _in_order(table: pa.Table, as_stored: bool) -> Iterator[ReadingColumns]:
    if not len(table):
        return
    rows = ReadingColumns._make(
        _text(column)
        if name in TEXTS
        else numpy_numbers(column, np.nan if name == "value" else NEVER)
        for name, column in zip(READINGS.types, table.columns, strict=True)
    )
    order = rows.time.argsort(kind="stable")
    is_first = np.append(True, np.diff(rows.time[order]) != 0)
    if not as_stored:
        _sort_ties(rows, order, is_first)
    cuts = np.append(np.flatnonzero(is_first), len(order))
    ends = cuts[cuts.searchsorted(np.arange(_ROWS_AT_ONCE, len(order), _ROWS_AT_ONCE))]
    for portion in np.split(order, ends):
        if len(portion):
            yield rows.at(portion)


def _text(column: pa.ChunkedArray) -> Coded:
    return coded(column) if pa.types.is_dictionary(column.type) else each_once(one_array(column))


def _sort_ties(rows: ReadingColumns, order: NDArray[np.intp], is_first: NDArray[np.bool_]) -> None:
    """Sort the rows that share an instant by their names. Most have one to themselves.

    `is_first` marks each instant's first row in the `order`, and afterwards each sensor's too.
    """
    is_tied = ~(is_first & np.append(is_first[1:], True))
    if len(tied := order[is_tied]):
        sensor, name = (_ranks(each.at(tied)) for each in (rows.sensor, rows.property))
        source = is_first[is_tied].cumsum() * (int(sensor.max()) + 1) + sensor
        within = np.lexsort((name, rows.seq[tied], source))
        order[is_tied], is_first[is_tied] = tied[within], np.diff(source[within], prepend=0) != 0


def _ranks(column: Coded) -> NDArray[np.int64]:
    ranks = pc.rank(column.words, tiebreaker="dense").cast(pa.int64())
    return np.asarray(numpy_numbers(ranks)[column.codes])
