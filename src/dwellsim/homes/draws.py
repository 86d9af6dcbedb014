"""The random choices from which a home is made."""

import math
from collections.abc import Mapping, Sequence
from typing import TypeVar

from dwellsim.devs import Stream

Item = TypeVar("Item")


class HomeDraws(Stream):
    """The random stream of one part of a home, so that fixing the kit changes no plan or person."""

    def __init__(self, seed: int, part: str) -> None:
        super().__init__(seed, "generated home", part)

    def between(self, least: int, most: int) -> int:
        """A whole number, which may be either end."""
        return least + self.below(most - least + 1)

    def chance(self, probability: float) -> bool:
        return self.uniform() < probability

    def one_of(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))]

    def by_weight(self, weights: Mapping[Item, float]) -> Item:
        return min(weights, key=lambda item: self.exponential(1 / weights[item]))

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self.bits())

    def by_ratio(self, least: float, most: float) -> float:
        """A number whose logarithm is uniform."""
        return math.exp(self.uniform(math.log(least), math.log(most)))
