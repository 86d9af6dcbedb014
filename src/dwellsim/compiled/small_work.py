"""Runs a loop as plain Python where that is quicker than loading Numba, as in checking a home."""

import sys
import time
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numpy as np

from dwellsim.compiled.loops import INTERPRETING

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_MOST_ITEMS = 3_000
#: What a process may spend in this way: a quarter of what Numba takes to load.
_MOST_S = 0.06
_spent_s = 0.0


def call_on_few(
    items: int,
    loop: Callable[Arguments, Result],
    *arguments: Arguments.args,
    **keywords: Arguments.kwargs,
) -> Result:
    """Call a loop that goes through at most `items` things. It must give the same either way."""
    global _spent_s
    if items > _MOST_ITEMS or _spent_s > _MOST_S or "numba" in sys.modules:
        return loop(*arguments, **keywords)
    began, before = time.thread_time(), INTERPRETING.set(True)
    try:
        with np.errstate(over="ignore"):  # random draws wrap around, as they do when compiled
            return loop(*arguments, **keywords)
    finally:
        INTERPRETING.reset(before)
        _spent_s += time.thread_time() - began
