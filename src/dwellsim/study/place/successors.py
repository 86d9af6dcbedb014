"""Gives new radios the names and settings of those that they replace."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from dwellsim.space.site import Spot

#: What a new radio never takes over, and what it takes only from the one that it replaces.
_PLACE, _OWN = ("type", "hub", "at", "floor", "channel"), ("outages", "installed")
#: The search assumes that these are the same for all new radios.
ASSUMED = ("power", "sensitivity", "children")


class OldRadio(NamedTuple):
    """A radio of the scenario, with its entry as it is written there."""

    spot: Spot
    entry: Mapping[str, Any]


def usual_keys(pattern: Mapping[str, Any]) -> dict[str, Any]:
    """What all new radios copy from the first old one."""
    return {key: value for key, value in pattern.items() if key not in _PLACE + _OWN}


def successors(
    spots: Sequence[Spot],
    going: Mapping[str, OldRadio],
    named: Collection[str],
    usual: Mapping[str, Any],
    new_names: Iterator[str],
) -> dict[str, dict[str, Any]]:
    """The name and the inherited keys of each new radio, in the order of `spots`.

    Each old radio is followed by the nearest new one that is still free, which takes its settings.
    It takes its name too if that is `named` elsewhere, or has outages, whose random times go by the
    name. If no new radio is free, the nearest gets its outages on top of its own.
    """
    entries, names = [dict(usual) for _ in spots], dict[int, str]()
    free = set(range(len(spots)))
    first = sorted(
        going, key=lambda name: (name not in named, not going[name].entry.get("outages"))
    )
    for name in first if spots else ():
        (floor, x, y), entry = going[name]
        far = [(abs(each.floor - floor), math.hypot(each.x - x, each.y - y)) for each in spots]
        nearest = min(sorted(free) or range(len(spots)), key=far.__getitem__)
        if nearest in free:
            free.remove(nearest)
            own = {key: value for key, value in entry.items() if key not in _PLACE + ASSUMED}
            entries[nearest] = {key: usual[key] for key in ASSUMED if key in usual} | own
            if name in named or entry.get("outages"):
                names[nearest] = name
        elif outages := entry.get("outages"):
            before = entries[nearest].get("outages")
            entries[nearest]["outages"] = [*before, *outages] if before else outages
    unused = (name for name in new_names if name not in names.values())
    return {names.get(nth) or next(unused): entry for nth, entry in enumerate(entries)}
