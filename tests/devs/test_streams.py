import math
import statistics
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dwellsim import compiled
from dwellsim.devs.streams import Stream, draw


def test_draws_are_the_published_outputs_of_splitmix64():
    assert [draw(1234567, counter) for counter in range(5)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]


@given(st.integers(0, 2**64 - 1), st.integers(0, 2**62))
def test_the_compiled_draw_equals_the_plain_one(key, counter):
    assert compiled.draw(np.uint64(key), counter) == draw(key, counter)
    stream = Stream(0, "", "")
    stream.key, stream.counter = key, counter
    assert compiled.uniform(np.uint64(key), counter) == stream.uniform()


def test_each_part_of_the_key_matters():
    keys = [(1, "ab", "c"), (2, "ab", "c"), (1, "a", "bc"), (1, "c", "ab"), (1, "ab", "c\0")]
    assert len({Stream(*key).bits() for key in keys}) == len(keys)


def test_neighbouring_entities_are_uncorrelated():
    firsts = [Stream(0, f"sensor{number}", "noise").uniform() for number in range(10_001)]
    assert abs(statistics.correlation(firsts[1:], firsts[:-1])) < 3 / math.sqrt(10_000)


@pytest.mark.parametrize(
    ("method", "arguments", "cdf"),
    [
        ("uniform", (2, 6), lambda x: (x - 2) / 4),
        ("exponential", (3,), lambda x: 1 - math.exp(-x / 3)),
        ("normal", (5, 0.4), statistics.NormalDist(5, 0.4).cdf),
    ],
)
def test_a_distribution_passes_kolmogorov_smirnov_at_one_per_cent(method, arguments, cdf):
    stream, count = Stream(7, "entity", method), 5000
    sample = sorted(getattr(stream, method)(*arguments) for _ in range(count))
    distance = max(abs(cdf(x) - rank / count) for rank, x in enumerate(sample))
    assert distance < 1.63 / math.sqrt(count)


def test_a_die_passes_chi_squared_at_one_per_cent():
    stream = Stream(7, "die", "throws")
    counts = Counter(stream.below(6) for _ in range(6000))
    assert sorted(counts) == [0, 1, 2, 3, 4, 5]
    assert sum((count - 1000) ** 2 / 1000 for count in counts.values()) < 15.09
