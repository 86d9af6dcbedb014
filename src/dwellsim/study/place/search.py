"""Chooses the few among many candidates that do most good together."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from dwellsim.study.arrays import Floats

#: Candidates by number.
Choice = tuple[int, ...]

_NOTICEABLE = 1e-6
_MOST_ROUNDS = 8
_SHAKES = 60  # shared among the devices, since each makes a shake dearer


class BenefitEstimate(Protocol):
    """The benefit that is to be expected, from 0 to 1, with the devices that stay."""

    def value(self, chosen: Sequence[int]) -> float: ...

    def gains(self, chosen: Sequence[int]) -> Floats:
        """What each candidate would add."""


def search(estimate: BenefitEstimate, counts: Sequence[int], seed: int) -> Iterator[Choice]:
    """A choice for each of the rising counts: add the best, move each, and shake now and then."""
    luck, candidates = np.random.default_rng(seed), len(estimate.gains([]))
    chosen: list[int] = []
    for count in counts:
        while len(chosen) < count:
            chosen.append(int(_open_gains(estimate, chosen).argmax()))
        chosen = _settled(estimate, chosen)
        for _ in range(_SHAKES // count if count > 1 else 0):
            staying = luck.permutation(chosen).tolist()[2:]
            others = np.setdiff1d(np.arange(candidates), staying)
            shaken = _settled(estimate, [*luck.choice(others, 2, replace=False).tolist(), *staying])
            if estimate.value(shaken) > estimate.value(chosen) + _NOTICEABLE:
                chosen = shaken
        yield tuple(sorted(chosen))


def _open_gains(estimate: BenefitEstimate, chosen: Sequence[int]) -> Floats:
    gains = estimate.gains(chosen)
    gains[list(chosen)] = -np.inf
    return gains


def _settled(estimate: BenefitEstimate, chosen: list[int]) -> list[int]:
    """Each device in turn moves to its best place, until none has a better one."""
    content = 0
    for _ in range(_MOST_ROUNDS * len(chosen)):
        own, *others = chosen
        gains = _open_gains(estimate, others)
        moves = gains.max() > gains[own] + _NOTICEABLE
        chosen = [*others, int(gains.argmax()) if moves else own]
        content = 1 if moves else content + 1
        if content == len(chosen):
            break
    return chosen
