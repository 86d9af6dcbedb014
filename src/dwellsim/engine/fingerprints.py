"""A checksum of rows that does not depend on their order, or on how they are cut into batches."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.messages.rows import NEVER, Labels, Rows

_ODD = 0x9E3779B97F4A7C15


class Fingerprint:
    """A checksum for each table. It uses Python's hash, so it holds only within one process."""

    def __init__(self) -> None:
        self.sums: dict[str, int] = {}

    def add(self, rows: Rows) -> None:
        mixed: Any = sum(
            _bits(column) * np.uint64(hash(name) % 2**64 | 1)
            for name, column in rows.columns.items()
        )
        for _ in range(2):
            mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(_ODD)
        self.sums[rows.table] = (self.sums.get(rows.table, 0) + int(mixed.sum())) % 2**64

    def differences(self, other: "Fingerprint") -> list[str]:
        """The names of the tables whose rows differ."""
        tables = self.sums.keys() | other.sums.keys()
        return sorted(t for t in tables if self.sums.get(t, 0) != other.sums.get(t, 0))


def _bits(column: NDArray[Any] | Labels) -> NDArray[np.uint64]:
    """The cells as 64-bit numbers. A null gives 0, like a column that is left out."""
    if isinstance(column, Labels):
        return np.array([*map(hash, column.words), 0], np.int64).view(np.uint64).take(column.codes)
    numbers = column.astype(np.float64)  # which holds a run's times, in microseconds, exactly
    bits = numbers.view(np.uint64)
    return np.where(np.isnan(numbers) | (numbers == NEVER), np.uint64(0), ~(bits ^ bits >> 32))
