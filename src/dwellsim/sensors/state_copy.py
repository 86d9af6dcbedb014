"""Copies a set of sensors for a look ahead, several times faster than `deepcopy` does."""

from copy import deepcopy
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np

from dwellsim.devs import Stream

State = TypeVar("State")

_UNCHANGING = {int, float, bool, str, type(None), np.int64, np.float64}


class KeyStreams(dict[int, Stream]):
    """Streams that only give their keys. A look ahead shares them, and a new seed changes them."""


def copy_state(state: State) -> State:
    """As `deepcopy`, for data in which no list or dict is held twice."""
    return cast(State, _copied(state, {}))


def _copied(value: Any, copies: dict[int, Any]) -> Any:
    kind: Any = type(value)
    same = _UNCHANGING
    if kind is np.ndarray:
        if id(value) not in copies:
            copies[id(value)] = value.copy("K")
        return copies[id(value)]
    if kind in (list, dict) and same.issuperset(
        map(type, value.values() if kind is dict else value)
    ):
        return value.copy()
    if kind is list:
        return [each if type(each) in same else _copied(each, copies) for each in value]
    if kind is dict:
        return {
            k: each if type(each) in same else _copied(each, copies) for k, each in value.items()
        }
    if kind in same or kind is KeyStreams:
        return value
    if own := getattr(kind, "__deepcopy__", None):
        return own(value, copies)
    if kind is tuple or (isinstance(value, tuple) and hasattr(kind, "_fields")):
        items = [each if type(each) in same else _copied(each, copies) for each in value]
        return tuple.__new__(kind, items)
    if id(value) in copies:
        return copies[id(value)]
    if not _is_plain(kind):
        return deepcopy(value, copies)
    copies[id(value)] = copy = object.__new__(kind)
    copy.__dict__ = _copied(value.__dict__, copies)
    return copy


@cache
def _is_plain(kind: type) -> bool:
    """Whether it is a class of ours, with all of its state in its `__dict__`."""
    return all(
        base.__module__.startswith("dwellsim.") and "__slots__" not in vars(base)
        for base in kind.__mro__[:-1]
    )
