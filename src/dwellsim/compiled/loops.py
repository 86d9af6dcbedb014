"""The decorators for loops, which Python calls, and for their parts, which only loops call."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload

from dwellsim.compiled.cache import cached_on_disk

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile a loop on its first call, and keep the result on disk for later runs."""
    return _loop(function, _nrt=True)


def bare(function: Function) -> Function:
    """Like `compiled`, for a loop that creates no array. It is faster: it counts no references."""
    return _loop(function, _nrt=False)


def inner(function: Function) -> Function:
    """Mark a part of a loop. It is compiled with its caller, and Python can still call it."""
    _allow_in_loops(function, function, _nrt=False)
    return function


def inlined(function: Function) -> Function:
    """Like `inner`, but copied into each caller: faster to run, and slower to compile."""
    _allow_in_loops(function, function, _nrt=False, forceinline=True)
    return function


def _loop(function: Function, **options: bool) -> Function:
    """Python's calls go to the cached code. Another loop gets the function as one of its parts."""
    if numba.config.DISABLE_JIT:
        return function

    @functools.cache  # made on first use, as a run calls few of the loops that it imports
    def dispatcher() -> Any:
        return cached_on_disk(numba.njit(**_OPTIONS, **options)(function))

    @functools.wraps(function)
    def loop(*arguments: Any, **keywords: Any) -> Any:
        return dispatcher()(*arguments, **keywords)

    _allow_in_loops(loop, function, **options)
    return cast(Function, loop)


def _allow_in_loops(called: object, function: Function, **options: bool) -> None:
    """Compile `function` wherever a loop calls `called`, with no entry point for Python."""
    jit_options = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": False, **options}
    overload(called, jit_options=jit_options, strict=False)(lambda *_, **__: function)
