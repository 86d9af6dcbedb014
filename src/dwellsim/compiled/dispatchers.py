"""Hands loops and their parts to Numba. A change to this file compiles every loop again."""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import models, register_model, typeof_impl

from dwellsim.compiled.cache import cached_on_disk

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def for_python(function: Callable[..., Any], creates_arrays: bool) -> Any:
    """What Python calls in place of a loop."""
    if numba.config.DISABLE_JIT:
        return function
    return cached_on_disk(numba.njit(**_OPTIONS, _nrt=creates_arrays)(function))


def for_loops(function: Callable[..., Any], creates_arrays: bool, is_inlined: bool) -> Any:
    """What other loops call in place of a loop or a part."""
    options = {"no_cpython_wrapper": True, "forceinline": is_inlined, "_nrt": creates_arrays}
    return numba.njit(**_OPTIONS, **options)(function)


def register_parts(kind: type) -> None:
    """Let loops call the instances of this class, each of which has a `dispatcher`."""
    typeof_impl.register(kind)(lambda part, _: _PartType(part.dispatcher))


class _PartType(numba.types.Dispatcher):  # type: ignore[misc]
    """Numba's type for a part. A constant argument counts by its type, and not by its value."""

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        plain = numba.types.unliteral
        keywords = {name: plain(kind) for name, kind in kws.items()}
        return super().get_call_type(context, tuple(map(plain, args)), keywords)


register_model(_PartType)(models.OpaqueModel)
