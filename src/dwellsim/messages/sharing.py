"""Marks what never changes during a run, so that copies of a simulation can share it."""

from typing import TypeVar

Kind = TypeVar("Kind", bound=type)


def shared(kind: Kind) -> Kind:
    """A decorator and not a base, since a named tuple can have none."""
    kind.__deepcopy__ = _itself  # type: ignore[attr-defined]
    return kind


def is_shared(kind: type) -> bool:
    return getattr(kind, "__deepcopy__", None) is _itself


def _itself(value: object, memo: object) -> object:
    return value
