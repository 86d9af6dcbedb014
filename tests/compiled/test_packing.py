"""Named tuples that are converted for loops once."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np

from dwellsim.compiled import compiled
from dwellsim.compiled.bisection import find_sorted
from dwellsim.compiled.packing import packed


class Tally(NamedTuple):
    counts: np.ndarray
    step: int


@compiled
def count(tally, index):
    counts, step = tally.contents
    counts[index] += step


def test_a_loop_changes_the_packed_arrays_and_not_those_of_a_copy():
    tally = packed(Tally(np.zeros(2, np.int64), 3))
    count(tally, 0)
    copy = deepcopy(tally)
    count(tally, 0)
    count(copy, 1)
    assert tally.contents.counts.tolist() == [6, 0]
    assert copy.contents.counts.tolist() == [3, 3]


def test_a_binary_search_finds_what_a_list_finds():
    values = np.array([2, 3, 5, 8, 13, 21])
    for low in range(6):
        for high in range(low + 1, 7):
            for wanted in range(23):
                part = values[low:high].tolist()
                expected = low + part.index(wanted) if wanted in part else -1
                assert find_sorted(values, low, high, wanted) == expected
