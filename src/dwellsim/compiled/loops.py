"""The decorators for loops, which Python calls, and for their parts, which only loops call."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import models, register_model, typeof_impl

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
    return cast(Function, _Part(function, function, _nrt=False))


def inlined(function: Function) -> Function:
    """Like `inner`, but copied into each caller: faster to run, and slower to compile."""
    return cast(Function, _Part(function, function, _nrt=False, forceinline=True))


def _loop(function: Function, **options: bool) -> Function:
    """Python's calls go to the cached code. Another loop gets the function as one of its parts."""
    if numba.config.DISABLE_JIT:
        return function

    def first_call(*arguments: Any, **keywords: Any) -> Any:
        """A run calls few of the loops that it imports, so none is prepared before."""
        part.from_python = cached_on_disk(numba.njit(**_OPTIONS, **options)(function))
        return part.from_python(*arguments, **keywords)

    part = _Part(function, first_call, **options)
    return cast(Function, part)


class _Part:
    """A function that loops can call. It is compiled once for each signature, whoever calls it.

    Numba's `overload` would compile it again for each set of options among its callers.
    """

    def __init__(self, function: Function, from_python: Callable[..., Any], **options: bool):
        functools.update_wrapper(self, function)
        self.function, self.from_python = function, from_python
        self.options = {"no_cpython_wrapper": True, "forceinline": False, **options}

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.from_python(*arguments, **keywords)

    def __reduce__(self) -> str:
        """Like a function, it is never copied, and goes to another process by its name."""
        return self.function.__qualname__

    @functools.cached_property
    def dispatcher(self) -> Any:
        return numba.njit(**_OPTIONS, **self.options)(self.function)


class _PartType(numba.types.Dispatcher):  # type: ignore[misc]
    """Numba's type for a part. A constant argument counts by its type, and not by its value."""

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        plain = numba.types.unliteral
        keywords = {name: plain(kind) for name, kind in kws.items()}
        return super().get_call_type(context, tuple(map(plain, args)), keywords)


register_model(_PartType)(models.OpaqueModel)
typeof_impl.register(_Part)(lambda part, _: _PartType(part.dispatcher))
