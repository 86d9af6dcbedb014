"""Durations and numbers of times, as scripts write them."""

import re
from functools import lru_cache

from dwellsim.core.distributions import (
    FIXED,
    REST,
    SHARE,
    Distribution,
    number,
    parse_delay,
    parse_distribution,
)


@lru_cache(maxsize=4_096)
def parse_length(text: str) -> Distribution:
    """How long something lasts. A plain number is in seconds. Raises ValueError."""
    if text == "rest":
        return Distribution(REST)
    if text.endswith("%"):
        return Distribution(SHARE, _share(text))
    if shares := re.fullmatch(r"uniform\((.*%), ?(.*%)\)", text):
        return Distribution(SHARE, *sorted(map(_share, shares.groups())))
    return parse_delay(text, bare_unit="s")


def _share(text: str) -> float:
    return min(number(text[:-1].strip()), 1e4) / 100


def parse_times(text: str) -> Distribution:
    """How often something is repeated. Raises ValueError."""
    times = parse_distribution(text)
    if times.kind == FIXED and not times.a.is_integer():
        raise ValueError(f"{text} is not a whole number of times.")
    return times
