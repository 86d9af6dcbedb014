"""Hashes everything that goes into a compiled loop, to tell when its cached code is out of date.

Numba itself looks only at the loop's own file. It would miss a change to a part, a constant or a
default argument in any other.
"""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import cache
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

#: Numba brings its own versions of these packages' functions.
_BUILT_IN = {"numba", "numpy", *sys.stdlib_module_names}
_CONSTANTS = (Number, str, bytes, Enum, np.generic, np.dtype, frozenset, numba.types.Type)


def code_fingerprint(function: Callable[..., object]) -> str:
    """A hash of the functions and classes that a loop reaches, their files and their constants."""
    reached: list[object] = [function]
    facts = [fact for each in reached for fact in _definition_facts(each, reached)]
    return _hash([_file_hash(str(Path(__file__).with_name("dispatchers.py"))), *facts])


def signature_fingerprint(signature: Iterable[Any]) -> str:
    """A hash of a loop's argument types, with the field names that Numba's own comparison omits."""

    def described(kind: Any) -> object:
        if isinstance(kind, numba.types.BaseTuple):
            return str(kind), getattr(kind, "fields", ()), [described(each) for each in kind]
        if isinstance(kind, numba.types.StructRef):
            return [(name, described(each)) for name, each in kind.field_dict.items()]
        return str(kind)

    return _hash([described(kind) for kind in signature])


def _definition_facts(definition: Any, reached: list[object]) -> Iterator[object]:
    """Of one function or class. Those that it uses are appended to `reached`."""
    yield _file_hash(getattr(sys.modules.get(definition.__module__), "__file__", None))
    if isinstance(definition, FunctionType):
        cells = tuple(cell.cell_contents for cell in definition.__closure__ or ())
        names = sorted(_names_in(definition.__code__))
        used = (
            definition.__code__,
            definition.__defaults__,
            tuple((definition.__kwdefaults__ or {}).items()),
            cells,
            _named(definition.__globals__, names),
        )
        yield from _value_facts(used, names, reached)
    elif issubclass(definition, Enum):
        yield list(definition)
    elif issubclass(definition, tuple):
        yield from _value_facts((definition.__new__.__defaults__, definition._fields), [], reached)


def _value_facts(value: Any, names: list[str], reached: list[object]) -> Iterator[object]:
    """Of a value that a function uses. Of a module, only the attributes in `names` count."""
    if isinstance(value, tuple):
        yield getattr(value, "_fields", len(value))
        for each in value:
            yield from _value_facts(each, names, reached)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        yield from _value_facts(value.co_consts, names, reached)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, ModuleType):
        yield value.__name__
        if _is_followed(value.__name__):
            # Modules may import each other, so a name is followed only once along a path.
            for name, each in _named(vars(value), names):
                yield from _value_facts(each, [n for n in names if n != name], reached)
    elif isinstance(value, _CONSTANTS):
        yield value
    elif callable(value):
        value = inspect.unwrap(value)
        yield getattr(value, "__name__", None)
        is_definition = isinstance(value, FunctionType | type)
        if is_definition and _is_followed(value.__module__) and value not in reached:
            reached.append(value)
    else:
        yield type(value).__name__


def _names_in(code: CodeType) -> set[str]:
    nested = (each for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*map(_names_in, nested))


def _named(scope: dict[str, Any], names: list[str]) -> tuple[tuple[str, Any], ...]:
    return tuple((name, scope[name]) for name in names if name in scope)


def _is_followed(module: str | None) -> bool:
    return (module or "").partition(".")[0] not in _BUILT_IN


@cache
def _file_hash(path: str | None) -> bytes:
    try:
        return hashlib.sha256(Path(path or "").read_bytes()).digest()
    except OSError:  # code that was typed in, or that is in a zip file
        return b""


def _hash(facts: list[object]) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]
