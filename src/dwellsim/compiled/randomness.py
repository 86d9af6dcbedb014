"""The random draw, for use inside compiled loops."""

import math

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled.loops import compiled


@compiled
def draw(key: np.uint64, counter: int) -> np.uint64:
    """The twin of `devs.streams.draw`, for use inside compiled loops."""
    bits = key + np.uint64(counter + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled
def uniform(key: np.uint64, counter: int) -> float:
    """The same draw as a number in [0, 1)."""
    return float(draw(key, counter) >> np.uint64(11)) / 2.0**53


@compiled
def normal(key: np.uint64, counter: int) -> float:
    """A standard normal number from draws 2 * `counter` and the next, by Box-Muller."""
    radius = math.sqrt(-2 * math.log(1 - uniform(key, 2 * counter)))
    return radius * math.cos(2 * math.pi * uniform(key, 2 * counter + 1))


@compiled
def draws(key: np.uint64, count: int) -> NDArray[np.uint64]:
    drawn = np.empty(count, np.uint64)
    for counter in range(count):
        drawn[counter] = draw(key, counter)
    return drawn


@compiled
def uniforms(key: np.uint64, counters: NDArray[np.int64]) -> NDArray[np.float64]:
    drawn = np.empty(len(counters))
    for index, counter in enumerate(counters):
        drawn[index] = uniform(key, counter)
    return drawn


@compiled
def normals(key: np.uint64, counters: NDArray[np.int64]) -> NDArray[np.float64]:
    drawn = np.empty(len(counters))
    for index, counter in enumerate(counters):
        drawn[index] = normal(key, counter)
    return drawn
