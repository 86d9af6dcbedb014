"""Finds, for any moment, each sensor's, person's or thing's latest row and its next."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


class RowSelection(NamedTuple):
    """A selection from a table. Its `keys` say who owns a row, such as a sensor or a person."""

    table: str
    keys: tuple[str, ...]
    values: tuple[str, ...]
    #: Only the rows in which each of these columns holds one of these words.
    among: dict[str, Sequence[str | None]] = {}  # noqa: RUF012
    #: And in which each of these holds none of these.
    without: dict[str, Sequence[str]] = {}  # noqa: RUF012

    @property
    def columns(self) -> list[str]:
        return ["time", *self.keys, *self.values]

    def taken_from(self, rows: pa.Table) -> pa.Table:
        """The selected rows, with times as microseconds of the epoch, and no dictionary columns."""
        for column, words in self.among.items():
            rows = rows.filter(pc.is_in(rows[column], pa.array(words, pa.string())))
        for column, others in self.without.items():
            rows = rows.filter(pc.invert(pc.is_in(rows[column], pa.array(others, pa.string()))))
        rows = rows.select(self.columns)
        return rows.cast(pa.schema([(field.name, _plain(field.type)) for field in rows.schema]))


def _plain(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_timestamp(kind):
        return pa.int64()
    return pa.string() if pa.types.is_dictionary(kind) else kind


class LatestRows:
    """An index of rows by owner and time. At one instant, the row written last is the latest."""

    def __init__(self, selection: RowSelection, tables: Sequence[pa.Table]) -> None:
        self.rows = pa.concat_tables(tables).combine_chunks()
        owners = np.zeros(len(self.rows), np.int64)
        for key in selection.keys:
            coded = self.rows[key].combine_chunks().dictionary_encode("encode")
            owners = owners * len(coded.dictionary) + coded.indices.to_numpy()
        times = self.rows["time"].to_numpy()
        self.order = np.lexsort((times, owners))
        self.times = times[self.order]
        self.first = np.flatnonzero(np.diff(owners[self.order], prepend=-1))
        self.sizes = np.diff(self.first, append=len(times))

    def latest(self, time: int) -> pa.Table:
        """Each owner's last row at or before `time`, if it has one."""
        return self.rows.take(self._around(time)[0])

    def around(self, time: int) -> tuple[pa.Table, pa.Table]:
        """The latest rows, and beside each the next; or the same again, if there is none."""
        latest, following = self._around(time)
        return self.rows.take(latest), self.rows.take(following)

    def _around(self, time: int) -> tuple[Any, Any]:
        passed = np.add.reduceat(self.times <= time, self.first, dtype=np.int64)
        latest = (self.first + passed - 1)[passed > 0]
        return self.order[latest], self.order[latest + (passed < self.sizes)[passed > 0]]
