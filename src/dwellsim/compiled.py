"""What compiled loops share: the decorator that compiles them, and the random draw."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the result on disk for later runs."""
    return cast(Function, numba.njit(cache=True, error_model="numpy", _nrt=True)(function))


def bare(function: Function) -> Function:
    """The same for a loop that makes no array. It counts no references, which would be slow."""
    return cast(Function, numba.njit(cache=True, error_model="numpy", _nrt=False)(function))


def inner(function: Function) -> Function:
    """A part of such a loop. It is compiled and cached with its caller, and works in Python too."""
    return cast(Function, register_jitable(error_model="numpy", _nrt=False)(function))


def inlined(function: Function) -> Function:
    """The same, and copied into each caller: quicker to run, and slower to compile."""
    options = {"error_model": "numpy", "_nrt": False, "forceinline": True}
    return cast(Function, register_jitable(**options)(function))


@contextmanager
def on_compile(notify: Callable[[], object]) -> Iterator[None]:
    """Call `notify` whenever a loop is not in the cache, which takes seconds."""

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            notify()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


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
