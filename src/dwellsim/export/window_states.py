"""Columns of the `windows` export that keep their value from one change to the next."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class WindowStates(NamedTuple):
    """The values of some columns in consecutive windows. Windows with no change share a row."""

    #: For each window, its row of `cells`.
    rows: NDArray[Any]
    #: For each row and column, a position in `values`.
    cells: NDArray[Any]
    values: NDArray[Any]

    def whole(self) -> NDArray[Any]:
        """The value of each window and column."""
        return np.asarray(self.values[self.cells[self.rows]])

    def last(self) -> NDArray[Any]:
        return np.asarray(self.values[self.cells[-1]])


def carried_forward(
    before: NDArray[Any], size: int, window: NDArray[Any], column: NDArray[Any], value: NDArray[Any]
) -> WindowStates:
    """The states of `size` windows, from the values before them and the changes, in order."""
    has_change = np.zeros(size, np.bool_)
    has_change[window] = True
    rows = has_change.cumsum()
    cells = np.zeros((rows[-1] + 1, len(before)), np.int32)
    cells[0] = np.arange(len(before))
    cells[rows[window], column] = np.arange(len(value)) + len(before)
    np.maximum.accumulate(cells, axis=0, out=cells)
    return WindowStates(rows, cells, np.append(before, value))
