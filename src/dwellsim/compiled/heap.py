"""A binary heap for compiled loops. Each row holds a time and a number, and the least is first."""

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled.loops import inlined


@inlined
def push(heap: NDArray[np.int64], size: int, due: int, number: int) -> None:
    """Add a row to a heap that has `size` rows."""
    place = size
    while place and _sooner(due, number, heap[(place - 1) // 2, 0], heap[(place - 1) // 2, 1]):
        heap[place, 0], heap[place, 1] = heap[(place - 1) // 2, 0], heap[(place - 1) // 2, 1]
        place = (place - 1) // 2
    heap[place, 0], heap[place, 1] = due, number


@inlined
def pop(heap: NDArray[np.int64], size: int) -> int:
    """Take out the first row, so that `size` rows are left. Returns its number."""
    first, due, number, place = heap[0, 1], heap[size, 0], heap[size, 1], 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        other = min(child + 1, size - 1)
        if _sooner(heap[other, 0], heap[other, 1], heap[child, 0], heap[child, 1]):
            child = other
        if not _sooner(heap[child, 0], heap[child, 1], due, number):
            break
        heap[place, 0], heap[place, 1] = heap[child, 0], heap[child, 1]
        place = child
    heap[place, 0], heap[place, 1] = due, number
    return int(first)


@inlined
def _sooner(due: int, number: int, other_due: int, other: int) -> bool:
    return due < other_due or (due == other_due and number < other)
