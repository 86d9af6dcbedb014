"""Keeps a compiled loop on disk, for as long as nothing that went into it changes."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.types.containers import BaseNamedTuple

from dwellsim.core.locks import file_lock

_LOADS_S = 1  # whoever has the turn for longer is compiling
_STUCK_S = 60


class Store(FunctionCache):  # type: ignore[misc]
    """In NUMBA_CACHE_DIR, or else beside the source, or else in the user's cache folder."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        # Numba's own stamp misses a change to a part or a constant in another file.
        self._cache_file._source_stamp = _fingerprint(function)

    @contextmanager
    def turn(self, on_wait: Callable[[], object]) -> Iterator[None]:
        """One process compiles a loop, and the others that need it wait and load it."""
        path = Path(self.cache_path, f"{self._impl.filename_base}.lock")
        with ExitStack() as stack:
            with suppress(OSError):
                if not stack.enter_context(file_lock(path, _LOADS_S)):
                    on_wait()
                    stack.enter_context(file_lock(path, _STUCK_S))
            yield

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # and no more of the compiler, which is slow to import
        try:
            return self._load_overload(signature, context)
        except Exception:  # the file is spoilt, or names a class that has since moved
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # such as a full disk; the run can do without
            super().save_overload(signature, result)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), _field_names(signature)


def _field_names(types: Any) -> tuple[object, ...]:
    """Of named tuples, whose types Numba takes for equal when two fields change places."""
    tuples = (each for each in types if isinstance(each, BaseNamedTuple))
    return tuple((each.fields, _field_names(each)) for each in tuples)


def _fingerprint(function: Callable[..., object]) -> bytes:
    """Of the function's code, and of the parts and constants that it uses, wherever they are."""
    digest = hashlib.sha256()
    reached: list[Any] = [function]
    for each in reached:
        for used in (each.numba_options, *_used(each.__code__, each.__globals__)):
            if hasattr(used, "numba_options"):
                if (part := inspect.unwrap(used)) not in reached:
                    reached.append(part)
            elif callable(used):
                digest.update(repr(getattr(used, "_fields", ())).encode())
            else:
                digest.update(used.tobytes() if type(used) is np.ndarray else repr(used).encode())
    return digest.digest()


def _used(code: CodeType, scope: dict[str, Any]) -> Iterator[Any]:
    yield code.co_code, code.co_names
    for constant in code.co_consts:
        yield from _used(constant, scope) if isinstance(constant, CodeType) else [constant]
    for value in (scope[name] for name in code.co_names if name in scope):
        if isinstance(value, ModuleType):
            yield from (vars(value)[name] for name in code.co_names if name in vars(value))
        else:
            yield value
