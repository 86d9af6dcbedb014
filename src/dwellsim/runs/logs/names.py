"""Tells when two names are spellings of one sensor."""

import re
from collections.abc import Collection, Iterable


def sensor_key(name: str) -> str:
    """The same for all spellings of one sensor, such as M46, m046 and M046."""
    return re.sub(r"(?<![0-9])0+(?=[0-9])", "", name.casefold())


def label_key(label: str) -> str:
    """The same for all spellings of one label, such as Watch_TV and watch tv."""
    return re.sub(r"[\W_]", "", label.casefold()) or label


def spellings(names: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """How `known` spells each of the names that it has. Of several spellings, the last counts."""
    spelled = {sensor_key(name): name for name in known}
    found = {name: name if name in known else spelled.get(sensor_key(name)) for name in names}
    return {name: theirs for name, theirs in found.items() if theirs}
