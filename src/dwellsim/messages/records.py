"""Arrays of records with named fields, which compiled loops read like objects."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Records = NDArray[Any]


def record(**names_by_type: str) -> np.dtype[Any]:
    """Such as record(int64="start end", float64="speed"). A name such as "ends*2" is an array."""
    fields: list[Any] = []
    for kind, names in names_by_type.items():
        for name, _, count in (each.partition("*") for each in names.split()):
            fields.append((name, kind, (int(count),)) if count else (name, kind))
    return np.dtype(fields, align=True)


def joined(batches: Sequence[Records]) -> Records:
    """As bytes, since NumPy would compare the record types field by field."""
    return np.frombuffer(bytearray().join(map(np.ndarray.tobytes, batches)), batches[0].dtype)


def copied(records: Records) -> Records:
    """Many times as fast as NumPy's copy, which goes field by field."""
    return joined([records])
