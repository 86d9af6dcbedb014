"""A run's readings in the order of the exports, a limited number at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from dwellsim.export.coded import Coded, coded
from dwellsim.messages.rows import NEVER
from dwellsim.messages.tables import READINGS
from dwellsim.runs.folder import Run, reading_part
from dwellsim.runs.tables import arrow_numbers, numpy_numbers, schema

_ROWS_AT_ONCE = 32_000
_TEXTS = [name for name, kind in READINGS.types.items() if kind is str]
_END = np.iinfo(np.int64).max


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


def ordered_readings(run: Run, lost: bool = False) -> Iterator[ReadingColumns]:
    """The rows by time, sensor, seq and property. Those of one reading are never apart.

    Readings that the network lost are left out, unless `lost` is true.
    """
    parts = run.parts(READINGS.name)
    # A reading that the radio held back is in a later part than others of its time.
    earliest = np.minimum.accumulate([_END, *map(_earliest, parts[:0:-1])])[::-1]
    held: list[pa.Table] = []
    for part, later in zip(parts, earliest, strict=False):
        held.append(_read(run, part, lost))
        if part != parts[-1] and sum(map(len, held)) < _ROWS_AT_ONCE:
            continue
        table = pa.concat_tables(held)
        is_final = numpy_numbers(table["time"]) < later
        held = [] if is_final.all() else [_without_unused_words(table, ~is_final)]
        yield from _in_order(table.filter(arrow_numbers(is_final)) if held else table)


def _earliest(part: Path) -> int:
    with reading_part(part), pq.ParquetFile(part) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        known = [group.column(0).statistics for group in groups]
        if all(each and each.has_min_max for each in known):
            return min((int(each.min_raw) for each in known), default=_END)
        return int(numpy_numbers(file.read(["time"])["time"]).min(initial=_END))


def _read(run: Run, part: Path, lost: bool) -> pa.Table:
    with reading_part(part), pq.ParquetFile(part, read_dictionary=_TEXTS) as file:
        table = file.read(use_threads=False)
        table.validate(full=True)
        kinds = [
            each.value_type if pa.types.is_dictionary(each) else each for each in table.schema.types
        ]
        if kinds != schema(READINGS.name, run.timezone).types:
            raise ValueError(f"its columns are not those of readings in {run.timezone}")
    if lost or not table["received"].null_count:
        return table
    return table.filter(table["received"].is_valid())


def _without_unused_words(table: pa.Table, wanted: NDArray[np.bool_]) -> pa.Table:
    rows = table.filter(arrow_numbers(wanted))
    for name in _TEXTS:
        column = rows[name].cast(pa.string()).combine_chunks().dictionary_encode()
        rows = rows.set_column(rows.column_names.index(name), name, column)
    return rows


def _in_order(table: pa.Table) -> Iterator[ReadingColumns]:
    if not len(table):
        return
    rows = ReadingColumns._make(
        coded(column)
        if name in _TEXTS
        else numpy_numbers(column, np.nan if name == "value" else NEVER)
        for name, column in zip(READINGS.types, table.columns, strict=True)
    )
    order = _order(rows)
    time, sensor = rows.time[order], rows.sensor.codes[order]
    cuts = np.append(np.flatnonzero((np.diff(time) != 0) | (np.diff(sensor) != 0)) + 1, len(time))
    ends = cuts[cuts.searchsorted(np.arange(_ROWS_AT_ONCE, len(time), _ROWS_AT_ONCE))]
    for portion in np.split(order, ends):
        if len(portion):
            yield rows.at(portion)


def _order(rows: ReadingColumns) -> NDArray[np.intp]:
    """Most rows have an instant to themselves, so only the others are sorted by their names."""
    order = rows.time.argsort(kind="stable")
    same = np.diff(rows.time[order]) == 0
    is_tied = np.append(False, same) | np.append(same, False)
    if len(tied := order[is_tied]):
        instant = np.cumsum(np.append(False, ~same)[is_tied])
        sensor, name = (_ranks(each.at(tied)) for each in (rows.sensor, rows.property))
        source = instant * (int(sensor.max()) + 1) + sensor
        order[is_tied] = tied[np.lexsort((name, rows.seq[tied], source))]
    return order


def _ranks(column: Coded) -> NDArray[np.int64]:
    ranks = pc.rank(column.words, tiebreaker="dense").cast(pa.int64())
    return np.asarray(numpy_numbers(ranks)[column.codes])
