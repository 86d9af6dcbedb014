"""What compiled loops share: the decorator that compiles them, and the random draw."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar, cast

import numba
import numpy as np
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the result on disk for later runs."""
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))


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
