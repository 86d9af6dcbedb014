"""A binary search for compiled loops. NumPy's own takes seconds to compile."""

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled.loops import inner


@inner
def find_sorted(values: NDArray[np.int64], low: int, high: int, wanted: int) -> int:
    """The index of `wanted` in the sorted `values[low:high]`, which is not empty; or else -1."""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if values[middle] <= wanted else (low, middle)
    return low if values[low] == wanted else -1
