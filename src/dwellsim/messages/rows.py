"""Rows of a run's tables, handed over in batches of columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

NOTHING = -1  # the code of a missing label


class Labels(NamedTuple):
    """A column of text, as positions in a list of words."""

    codes: NDArray[np.integer[Any]]
    words: Sequence[str]


class Rows(NamedTuple):
    """Final rows of one table. Times are microseconds from the start.

    A column that is left out is null, and so is NaN in a column of floats.
    """

    table: str
    columns: dict[str, NDArray[Any] | Labels]
