"""Merges the state of a running simulation with what an edit has changed in its first state."""

from collections import deque
from collections.abc import Hashable, Mapping
from copy import copy, deepcopy
from functools import cached_property, partial
from types import FunctionType, MethodType
from typing import Any

import numpy as np
from pydantic import BaseModel

from dwellsim.devs import Simulator
from dwellsim.space import Plan
from dwellsim.space.paths import PathSearch

_SCALARS = {int, float, bool, str, bytes, type(None)}
#: Read-only, but for what searches leave in them. An edit compares the plans' own parts once.
_WITH_WORKSPACE = Plan, PathSearch


class NeedsPast(Exception):
    """The error for an edit whose effect can be found only by running from the start."""


class StateMerger:
    """A three-way merge of plain data, as version control has for text.

    `first` is a value as the old scenario builds it, `running` is what the run has made of it, and
    `amended` is the value as the new scenario builds it. Whichever of those two differs from
    `first` is taken. If both do, their parts are merged. None of the three is changed.

    `names` has a name for the id of each model and port, which is the same in all three worlds.
    `copies` is the memo of `deepcopy`. It leads from those of the running world to the amended.
    """

    def __init__(self, names: Mapping[int, Hashable], copies: dict[int, Any]) -> None:
        self.names, self.copies = names, copies
        #: The classes of which the amended object is always taken as it is.
        self.replaced: tuple[type, ...] = ()
        #: Whether anything else may differ between `first` and `amended`.
        self.may_differ = True
        #: With both objects, so that their ids are not used again.
        self._compared: dict[tuple[int, int], tuple[bool, object, object]] = {}

    def same(self, one: Any, other: Any) -> bool:
        """Whether they hold equal data."""
        kind = type(one)
        if one is other:
            return True
        if kind is not type(other):  # a default of 1 is 1.0 once it has been saved and read
            return {kind, type(other)} == {int, float} and bool(one == other)
        if kind in _SCALARS or isinstance(one, np.generic):
            return bool(one == other or (one != one and other != other))
        if id(one) in self.names or id(other) in self.names:
            return self.names.get(id(one)) == self.names.get(id(other))
        if isinstance(one, (*_WITH_WORKSPACE, *self.replaced)):
            return kind in _WITH_WORKSPACE
        if (pair := (id(one), id(other))) not in self._compared:
            self._compared[pair] = True, one, other  # for data that refers to itself
            self._compared[pair] = self._same_parts(one, other), one, other
        return self._compared[pair][0]

    def merged(self, first: Any, running: Any, amended: Any) -> Any:
        if id(running) in self.copies:
            return self.copies[id(running)]
        if isinstance(amended, self.replaced):
            return amended
        if self.same(first, amended):
            result = self.copied(running)
        elif type(first) is type(running) is type(amended):
            result = self._merged_parts(first, running, amended)
        else:
            result = self._changed_by_edit(first, running, amended)
        if _is_plain(running):
            self.copies[id(running)] = result
            if first is not amended:
                self.copies[id(amended)] = result
        return result

    def copied(self, value: Any) -> Any:
        """A copy that refers to the models and ports of the amended world."""
        return value.copy() if isinstance(value, Simulator) else deepcopy(value, self.copies)

    def merged_entries(
        self, first: Mapping[Any, Any], running: Mapping[Any, Any], amended: Mapping[Any, Any]
    ) -> dict[Any, Any]:
        before, after = (
            {self._key(key): value for key, value in each.items()} for each in (first, amended)
        )
        result = {}
        for key, value in running.items():
            name = self._key(key)
            if name in before and name in after:
                result[self.copied(key)] = self.merged(before[name], value, after[name])
            elif name in before:
                self._changed_by_edit(before[name], value, None)
            elif name in after:
                raise NeedsPast(f"the run and the edit have both added {key!r}")
            else:
                result[self.copied(key)] = self.copied(value)
        added = {key: value for key, value in amended.items() if self._key(key) not in before}
        return result | (self._changed_by_edit(None, None, added) if added else {})

    def _key(self, key: Hashable) -> Hashable:
        return self.names.get(id(key), key)

    def _same_parts(self, one: Any, other: Any) -> bool:
        if isinstance(one, np.ndarray):
            if (one.shape, one.dtype) != (other.shape, other.dtype):
                return False
            if fields := one.dtype.names:  # the bytes between them are anything
                return all(self._same_parts(one[field], other[field]) for field in fields)
            if one.dtype.hasobject:
                return self.same(one.tolist(), other.tolist())
            return bool(one.tobytes() == other.tobytes())
        if isinstance(one, set | frozenset):
            return set(map(self._key, one)) == set(map(self._key, other))
        if isinstance(one, list | tuple | deque):
            return len(one) == len(other) and all(map(self.same, one, other))
        if isinstance(one, Mapping):
            return self.same(list(one.items()), list(other.items()))
        if isinstance(one, MethodType):
            return one.__func__ is other.__func__ and self.same(one.__self__, other.__self__)
        if isinstance(one, partial):
            return self.same(*((each.func, each.args, each.keywords) for each in (one, other)))
        if isinstance(one, FunctionType | type):
            return False
        if hasattr(one, "__dict__") or getattr(one, "__slots__", None):
            return self.same(attributes_of(one), attributes_of(other))
        return bool(one == other)

    def _merged_parts(self, first: Any, running: Any, amended: Any) -> Any:
        kind: Any = type(amended)
        is_read_only = hasattr(kind, "__deepcopy__") or isinstance(amended, BaseModel)
        if isinstance(amended, tuple) and hasattr(kind, "_fields"):
            merge = self._either if is_read_only else self.merged
            return kind._make(map(merge, first, running, amended))
        if isinstance(amended, np.ndarray) and not self.same(first, running):
            return self._grown(first, running, amended)
        if is_read_only:
            return self._changed_by_edit(first, running, amended)
        if isinstance(amended, dict):
            result = _emptied(running)
            result.update(self.merged_entries(first, running, amended))
            return result
        if isinstance(amended, set | frozenset) and first <= amended:
            return kind(running | self._changed_by_edit(None, None, amended - first))
        if kind in (list, tuple):
            return kind(self._merged_items(first, running, amended))
        if _is_plain(amended):
            result = self.copies[id(running)] = object.__new__(kind)
            parts = self.merged_entries(*map(attributes_of, (first, running, amended)))
            for name, value in parts.items():
                object.__setattr__(result, name, value)
            return result
        return self._changed_by_edit(first, running, amended)

    def _merged_items(self, first: Any, running: Any, amended: Any) -> Any:
        """The edit may add items at the end, and the run may take items off the front."""
        count, taken = len(first), len(first) - len(running)
        if taken > 0 and self.same(first[taken:], running):
            return self._changed_by_edit(first[:taken], amended[:taken], amended[taken:])
        if count == len(running) == len(amended):
            return map(self.merged, first, running, amended)
        if not taken and self.same(first, amended[:count]):
            return [*self.copied(running), *self._changed_by_edit(None, None, amended[count:])]
        return self._changed_by_edit(first, running, amended)

    def _grown(self, first: Any, running: Any, amended: Any) -> Any:
        known = tuple(map(slice, first.shape))
        if first.shape != running.shape or first.ndim != amended.ndim:
            raise NeedsPast("the run and the edit have both changed an array's shape")
        result = self._changed_by_edit(first, amended[known], amended.copy())
        result[known] = running
        return result

    def _either(self, first: Any, running: Any, amended: Any) -> Any:
        """For what is read-only. The running one is kept if it can be, since others refer to it."""
        if isinstance(amended, self.replaced):
            return amended
        is_kept = self.same(first, amended)
        return running if is_kept else self._changed_by_edit(None, None, amended)

    def _changed_by_edit(self, first: Any, running: Any, amended: Any) -> Any:
        if not self.may_differ:
            raise NeedsPast("the edit changes how it is built")
        if not self.same(first, running):
            raise NeedsPast(f"the run and the edit have both changed a {type(first).__name__}")
        return amended


def attributes_of(value: object) -> dict[str, Any]:
    """Its attributes by name, but for those that are only kept to save working them out again."""
    state: Any = vars(value) if isinstance(value, BaseModel) else object.__getstate__(value)
    return {
        name: attribute
        for part in (state if isinstance(state, tuple) else [state])
        for name, attribute in (part or {}).items()
        if not isinstance(getattr(type(value), name, None), cached_property)
    }


def _emptied(entries: dict[Any, Any]) -> dict[Any, Any]:
    """An empty dict of the same class, and with the same default if it has one."""
    result = copy(entries)
    result.clear()
    return result


def _is_plain(value: object) -> bool:
    """Whether it is an object of ours that can change, with all its state in its attributes."""
    kind = type(value)
    return (
        not hasattr(kind, "__deepcopy__")
        and all(base.__module__.startswith("dwellsim.") for base in kind.__mro__[:-1])
        and kind is not object
    )
