"""What a sensor's name and values tell about it."""

import re
from collections.abc import Set

#: The letters that CASAS gives each kind of sensor.
_PREFIXES = {
    "M": "motion",
    "MA": "motion",
    "D": "contact",
    "I": "item",
    "T": "temperature",
    "P": "power",
    "L": "light",
    "LL": "light",
    "LS": "illuminance",
}
_STATES = {
    "motion": {"ON", "OFF"},
    "contact": {"OPEN", "CLOSE", "CLOSED"},
    "item": {"PRESENT", "ABSENT"},
}
STATES = frozenset().union(*_STATES.values())
OTHER = "other"


def sensor_key(name: str) -> str:
    """The same for all spellings of one sensor, such as M46, m046 and M046."""
    return re.sub(r"(?<![0-9])0+(?=[0-9])", "", name.casefold())


def sensor_type(name: str, texts: Set[str]) -> str:
    """By its CASAS letter, or else by the states that it reports."""
    coded = re.fullmatch(r"([A-Z]{1,4})\d+", name.upper())
    if coded and coded[1] in _PREFIXES:
        return _PREFIXES[coded[1]]
    fitting = (kind for kind, states in _STATES.items() if texts & states)
    return next(fitting, OTHER)
