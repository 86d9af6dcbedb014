"""Conditions on sensors, fixtures and the weather, and what a person knows of those."""

from functools import lru_cache
from typing import Any, NamedTuple

from dwellsim.core.conditions import ValueTest
from dwellsim.core.values import passes

#: ("sensor", name, property), ("fixture", number), ("dark",) or ("rain",).
Key = tuple[Any, ...]
_passes = lru_cache(maxsize=1_024, typed=True)(passes)


class Condition(NamedTuple):
    """A script's test of one thing that the person knows."""

    key: Key
    test: ValueTest
    comparisons: tuple[tuple[str, float | str], ...]

    @classmethod
    def of(cls, key: Key, test: ValueTest) -> "Condition":
        return cls(key, test, tuple(test.comparisons()))

    def holds(self, known: object) -> bool:
        """False while nothing is known."""
        return _passes(known, self.comparisons)

    def is_about_the_building(self) -> bool:
        return len(self.key) > 1


class Knowledge:
    """What a person knows: the latest value of each sensor, fixture or weather that they test.

    A value that arrives at an instant counts only after it. Listeners can change the order of the
    steps within an instant, and that must never change a decision.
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
