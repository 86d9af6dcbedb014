"""Conditions on sensors, fixtures and the weather, and what a person knows of those."""

import operator
import re
from typing import Any, NamedTuple

from dwellsim.core.errors import quoted

#: ("sensor", name, property), ("fixture", number), ("dark",) or ("rain",).
Key = tuple[Any, ...]

_TESTS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}


class Condition(NamedTuple):
    key: Key
    test: str
    value: float | str

    def holds(self, known: Any) -> bool:
        """False while nothing is known."""
        if isinstance(known, str):
            known = known.casefold()
        if known is None or isinstance(known, str) != isinstance(self.value, str):
            return False
        return bool(_TESTS[self.test](known, self.value))

    def is_about_the_building(self) -> bool:
        return len(self.key) > 1


def split_condition(text: str) -> tuple[str, str, float | str] | None:
    """(subject, test, value) of a comparison; None if the text is none. Raises ValueError."""
    found = re.fullmatch(r"(.*?[^=!<>])([=!<>]=|[<>=])([^=<>]+)", text)
    if not found:
        return None
    subject, test, value = (part.strip() for part in found.groups())
    test = "==" if test == "=" else test
    if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", value):
        return subject, test, float(value)
    if test not in ("==", "!="):
        raise ValueError(f"{test} compares numbers, and {quoted(value)} is not one.")
    return subject, test, value.casefold()


class Knowledge:
    """The latest value of each key.

    What is learnt at an instant counts only after it, so that the order of the steps within an
    instant, which listeners can change, never changes a decision.
    """

    def __init__(self, initial: dict[Key, Any]) -> None:
        self.facts = {key: (-1, value, value) for key, value in initial.items()}

    def learn(self, key: Key, value: object, now: int) -> None:
        self.facts[key] = now, value, self.value(key, now)

    def latest(self, key: Key) -> Any:
        return self.facts[key][1]

    def value(self, key: Key, now: int) -> Any:
        since, value, before = self.facts[key]
        return before if since == now else value
