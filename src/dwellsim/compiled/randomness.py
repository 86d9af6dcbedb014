"""Random draws for compiled loops. A draw is a pure function of a stream's key and a counter."""

import math

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled.loops import compiled


@compiled
def draw(key: np.uint64, counter: int) -> np.uint64:
    """64 random bits: the same as `devs.streams.draw` gives."""
    bits = key + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled
def uniform(key: np.uint64, counter: int) -> float:
    """The draw as a number in [0, 1)."""
    return float(draw(key, counter) >> np.uint64(11)) / 2.0**53


@compiled
def normal(key: np.uint64, counter: int) -> float:
    """A standard normal number from draws 2 * `counter` and the next, by Box-Muller."""
    radius = math.sqrt(-2 * math.log(1 - uniform(key, 2 * counter)))
    return radius * math.cos(2 * math.pi * uniform(key, 2 * counter + 1))


@compiled
def draws(key: np.uint64, count: int) -> NDArray[np.uint64]:
    """The first `count` draws of a stream."""
    drawn = np.empty(count, np.uint64)
    for counter in range(count):
        drawn[counter] = draw(key, counter)
    return drawn


@compiled
def uniforms(key: np.uint64, counters: NDArray[np.int64]) -> NDArray[np.float64]:
    """A number in [0, 1) for each counter."""
    drawn = np.empty(len(counters))
    for index, counter in enumerate(counters):
        drawn[index] = uniform(key, counter)
    return drawn


@compiled
def normals(key: np.uint64, counters: NDArray[np.int64]) -> NDArray[np.float64]:
    """A standard normal number for each counter."""
    drawn = np.empty(len(counters))
    for index, counter in enumerate(counters):
        drawn[index] = normal(key, counter)
    return drawn
