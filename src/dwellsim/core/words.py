"""Splits a label, or the name of a sensor or a room, into words."""

import re

_BETWEEN_WORDS = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z]{4})(?=door(?![a-z]))"
)


def words_of(name: str) -> list[str]:
    """In lower case: front and door for each of FrontDoor, front_door and Frontdoor."""
    return re.findall(r"[^\W_]+", _BETWEEN_WORDS.sub(" ", name).casefold())
