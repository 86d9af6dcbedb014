"""The decorators for loops, which Python calls, and for their parts, which only loops call.

Numba takes a quarter of a second to load, so it is loaded when the first loop is called.
"""

import functools
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar, cast

from dwellsim.core.skipped_imports import skipping_imports

Function = TypeVar("Function", bound=Callable[..., object])

#: While this is set, a loop that has not been loaded runs as plain Python.
INTERPRETING = ContextVar("interpreting", default=False)
#: Numba would import these at its first loop, and each looks for a package that it can do without.
_PROBING = ("numba.np.arraymath", "numba.core.typing.cffi_utils")


def compiled(function: Function) -> Function:
    """Compile a loop on its first call, and keep the result on disk for later runs."""
    return _loop(function, creates_arrays=True)


def bare(function: Function) -> Function:
    """Like `compiled`, for a loop that creates no array. It is faster: it counts no references."""
    return _loop(function, creates_arrays=False)


def inner(function: Function) -> Function:
    """Mark a part of a loop. It is compiled with its caller, and Python can still call it."""
    return cast(Function, _Part(function, function))


def inlined(function: Function) -> Function:
    """Like `inner`, but copied into each caller: faster to run, and slower to compile."""
    return cast(Function, _Part(function, function, is_inlined=True))


@functools.cache
def load_numba() -> ModuleType:
    """Import Numba, and register our loops, so that a plain Numba function can call them."""
    with skipping_imports():
        import numba

        for module in _PROBING:
            with suppress(ImportError):  # a release that has no such module loses only time
                import_module(module)
    from dwellsim.compiled.dispatchers import register_parts

    register_parts(_Part)
    return cast(ModuleType, numba)


def _loop(function: Function, creates_arrays: bool) -> Function:
    """Python's calls go to the cached code. Another loop gets the function as one of its parts."""

    def first_call(*arguments: Any, **keywords: Any) -> Any:
        """A run calls few of the loops that it imports, so none is prepared before."""
        if INTERPRETING.get():
            return function(*arguments, **keywords)
        load_numba()
        from dwellsim.compiled.dispatchers import for_python

        part.from_python = for_python(function, creates_arrays)
        return part.from_python(*arguments, **keywords)

    part = _Part(function, first_call, creates_arrays)
    return cast(Function, part)


class _Part:
    """A function that loops can call. It is compiled once for each signature, whoever calls it.

    Numba's `overload` would compile it again for each set of options among its callers.
    """

    def __init__(
        self,
        function: Function,
        from_python: Callable[..., Any],
        creates_arrays: bool = False,
        is_inlined: bool = False,
    ) -> None:
        functools.update_wrapper(self, function)
        self.function, self.from_python = function, from_python
        self.options = creates_arrays, is_inlined

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.from_python(*arguments, **keywords)

    def __reduce__(self) -> str:
        """Like a function, it is never copied, and goes to another process by its name."""
        return self.function.__qualname__

    @functools.cached_property
    def dispatcher(self) -> Any:
        from dwellsim.compiled.dispatchers import for_loops

        return for_loops(self.function, *self.options)
