"""Notes files that are given as one log, and seem to come from different homes."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import SourceLocation
from dwellsim.runs.logs.merging import MergedRows

OTHER_HOMES = "Files that may be of different homes, and are merged all the same"
#: Fewer rows say too little of which sensors a home has.
_FEWEST_ROWS = 100
#: The share of a file's rows from sensors that the other lacks, above which the two differ.
_MOST_UNSHARED = 0.1


class _FileRows(NamedTuple):
    """The rows of one file, in order of time."""

    name: str
    time: NDArray[np.int64]
    #: A number for each pair of a sensor and a property.
    source: NDArray[np.int32]


def note_other_homes(merged: MergedRows) -> None:
    """One home's files have the same sensors at different times, or the reverse.

    Each file is compared with the one that starts next. Repeated rows must have been dropped.
    """
    if len(merged.paths) < 2:
        return
    numbers: dict[tuple[str, str | None], int] = {}
    pairs = ((each.sensor, each.property) for each in merged.contents)
    source = np.array([numbers.setdefault(each, len(numbers)) for each in pairs], np.int32)
    order = merged.file.argsort(kind="stable")
    files = [
        _FileRows(
            str(merged.paths[merged.file[own[0]]]), merged.time[own], source[merged.code[own]]
        )
        for own in np.split(order, np.flatnonzero(np.diff(merged.file[order])) + 1)
        if len(own) >= _FEWEST_ROWS
    ]
    for first, second in pairwise(sorted(files, key=lambda each: int(each.time[0]))):
        if difference := _difference(first, second):
            message = f"{difference} {first.name}. Import each home by itself."
            merged.notes.add(OTHER_HOMES, SourceLocation(second.name), message)


def _difference(first: _FileRows, second: _FileRows) -> str | None:
    early = first.source[first.time >= second.time[0]]
    late = second.source[second.time <= first.time[-1]]
    if min(np.isin(early, late).sum(), np.isin(late, early).sum()) >= _FEWEST_ROWS:
        return "for the same sensors and hours, it has other readings than"
    unshared = min(
        np.isin(one.source, other.source, invert=True).mean()
        for one, other in ((first, second), (second, first))
    )
    is_split_by_sensor = unshared == 1 and len(early) > 0
    if unshared > _MOST_UNSHARED and not is_split_by_sensor:
        return "it has other sensors than"
    return None
