"""Copies a set of sensors for a look ahead, several times faster than `deepcopy` does."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, TypeVar, cast

import numpy as np

from dwellsim.core.specs import Spec
from dwellsim.core.specs.calendar import Calendar
from dwellsim.devs import Stream
from dwellsim.messages.sharing import is_shared

State = TypeVar("State")
#: The copies that have been made, by the `id` of the original.
_Copies = dict[int, Any]
_Copier = Callable[[Any, _Copies], Any]


class KeyStreams(dict[int, Stream]):
    """Streams that only give their keys. A look ahead shares them, and a new seed changes them."""


_FEW = 30
_UNCHANGING = (int, float, str, type(None), np.int64, np.float64, KeyStreams, Calendar, Spec)


def copy_state(state: State) -> State:
    """As `deepcopy`, for data in which no list or dict is held twice."""
    return cast(State, _of_list([state], {})[0])


def _of_list(items: Any, copies: _Copies) -> list[Any]:
    return [make(each, copies) if (make := _COPIERS[type(each)]) else each for each in items]


def _of_dict(items: dict[Any, Any], copies: _Copies) -> dict[Any, Any]:
    copy = items.copy()
    if len(items) > _FEW and not any(map(_COPIERS.__getitem__, set(map(type, items.values())))):
        return copy
    for key, each in items.items():
        if make := _COPIERS[type(each)]:
            copy[key] = make(each, copies)
    return copy


def _of_tuple(items: tuple[Any, ...], copies: _Copies) -> tuple[Any, ...]:
    return tuple.__new__(type(items), _of_list(items, copies))


def _of_array(array: Any, copies: _Copies) -> Any:
    if (key := id(array)) not in copies:
        copies[key] = array.copy("K")
    return copies[key]


def _of_object(value: Any, copies: _Copies) -> Any:
    if (key := id(value)) not in copies:
        copies[key] = copy = object.__new__(type(value))
        copy.__dict__ = _of_dict(value.__dict__, copies)
    return copies[key]


class _Copiers(dict[type, _Copier | None]):
    """The function that copies each type, or None if its values never change."""

    def __missing__(self, kind: type) -> _Copier | None:
        if issubclass(kind, _UNCHANGING) or is_shared(kind):
            self[kind] = None
        elif hasattr(kind, "__deepcopy__"):
            self[kind] = deepcopy
        elif issubclass(kind, tuple) and hasattr(kind, "_fields"):
            self[kind] = _of_tuple
        else:
            self[kind] = _of_object if _is_plain(kind) else deepcopy
        return self[kind]


_COPIERS = _Copiers({list: _of_list, dict: _of_dict, tuple: _of_tuple, np.ndarray: _of_array})


def _is_plain(kind: type) -> bool:
    """Whether it is a class of ours, with all of its state in its `__dict__`."""
    return all(
        base.__module__.startswith("dwellsim.") and "__slots__" not in vars(base)
        for base in kind.__mro__[:-1]
    )
