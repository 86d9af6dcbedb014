"""Makes the table of a log's activities, each with its depth and category."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from heapq import heappop, heappush
from typing import Any

import numpy as np
import pyarrow as pa

from dwellsim.core.categories import Category, logged_category
from dwellsim.runs.logs.activities import LabelledActivity
from dwellsim.runs.tables import arrow_array, arrow_texts

#: Gives the category that the user states for an activity, or that the sensors show, if any.
GivenCategory = Callable[[LabelledActivity], Category | None]


def activity_table(
    found: Sequence[LabelledActivity], given: GivenCategory, clock: pa.DataType
) -> pa.Table:
    """In order of their starts, an outer one before those inside it."""
    found = sorted(found, key=lambda each: (each.start, -each.end))
    rows = [(*each, *more) for each, more in zip(found, _nested(found, given), strict=True)]
    kinds = {"agent": pa.string(), "activity": pa.string(), "start_time": clock, "end_time": clock}
    kinds |= {"depth": pa.int64(), "category": pa.string()}
    columns = enumerate(kinds.items())
    return pa.table({name: _array([row[n] for row in rows], kind) for n, (name, kind) in columns})


def _array(cells: list[Any], kind: pa.DataType) -> pa.Array:
    if kind == pa.string():
        return arrow_texts(cells)
    return arrow_array(np.array(cells, np.int64), kind)


def _nested(
    activities: Sequence[LabelledActivity], given: GivenCategory
) -> Iterator[tuple[int, Category]]:
    """Each gets the least depth that is free for its agent, and a category."""
    going: dict[str, list[tuple[int, int]]] = defaultdict(list)  # heaps of end and depth
    vacant: dict[str, list[int]] = defaultdict(list)
    around: dict[str, list[tuple[int, Category]]] = defaultdict(list)  # stacks, with ends
    for each in activities:
        agent, activity, start, end = each
        while going[agent] and going[agent][0][0] <= start:
            heappush(vacant[agent], heappop(going[agent])[1])
        depth = heappop(vacant[agent]) if vacant[agent] else len(going[agent])
        heappush(going[agent], (end, depth))
        while around[agent] and (around[agent][-1][0] < end or around[agent][-1][0] <= start):
            around[agent].pop()
        outer = (category for _, category in reversed(around[agent]))
        category = logged_category(activity, given(each), outer)
        around[agent].append((end, category))
        yield depth, category
