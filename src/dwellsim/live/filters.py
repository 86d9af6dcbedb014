"""Turns subscriptions into ones that do not overlap, since a broker may deliver once for each."""

from collections.abc import Iterable
from itertools import zip_longest


def disjoint(filters: Iterable[str]) -> list[str]:
    """Filters that do not overlap, and that match all topics that the given ones do, or more."""
    found: list[str] = []
    for new in filters:
        while joins := [(old, both) for old in found if (both := _joined(old, new))]:
            found.remove(joins[0][0])
            new = joins[0][1]
        found.append(new)
    return found


def _joined(first: str, second: str) -> str | None:
    """One filter for the two, if some topic matches both."""
    if first.startswith("$") != second.startswith("$"):
        return None
    levels: list[str] = []
    for one, other in zip_longest(first.split("/"), second.split("/")):
        if "#" in (one, other):
            return "/".join([*levels, "#"])
        if one is None or other is None or (one != other and "+" not in (one, other)):
            return None
        levels.append(one if one == other else "+")
    return "/".join(levels)
