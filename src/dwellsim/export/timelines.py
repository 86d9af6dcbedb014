"""Looks up what holds at the time of each reading, such as its cause's activity."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dwellsim.export.coded import Coded, coded
from dwellsim.runs.tables import numpy_numbers


class Timeline:
    """A table in which each row holds from its `time` until the next of its `subject`.

    Without a column `subject`, each row holds for everyone.
    """

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self._columns: dict[str, Coded] = {}
        self._moments, ranks = np.unique(numpy_numbers(table["time"]), return_inverse=True)
        self._subjects = coded(table["subject"]) if "subject" in table.column_names else None
        whose = self._subjects.codes if self._subjects else np.zeros(len(ranks), np.int32)
        keys = self._keys(whose, ranks + 1)
        order = keys.argsort()
        self._sorted = keys[order]
        self._rows, self._whose = np.append(-1, order), np.append(-1, whose[order])

    def _keys(self, whose: NDArray[Any], ranks: NDArray[Any]) -> NDArray[np.int64]:
        return np.asarray(whose.astype(np.int64) * (len(self._moments) + 1) + ranks)

    def rows_at(self, time: NDArray[np.int64], subject: Coded) -> NDArray[Any]:
        """For each time and subject, the row that holds, or -1."""
        if not len(self._sorted):
            return np.full(len(time), -1)
        known = self._subjects
        whose = subject.position_in(known.words) if known else np.zeros(len(time), np.int32)
        keys = self._keys(whose, self._moments.searchsorted(time, "right"))
        places = self._sorted.searchsorted(keys, "right")
        return np.where(self._whose[places] == whose, self._rows[places], -1)

    def column(self, name: str, rows: NDArray[Any]) -> Coded:
        """The text in these rows, which is null for -1."""
        if name not in self._columns:
            codes, words = coded(self.table[name])
            self._columns[name] = Coded(np.append(codes, len(words) - 1), words)
        return self._columns[name].at(rows)
