"""Chooses the few candidates that together give the highest benefit."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from dwellsim.study.arrays import Floats

#: Candidates by number.
Choice = tuple[int, ...]

_NOTICEABLE = 1e-6
_MOST_ROUNDS = 8
_RESTARTS = 60  # divided by the number of devices, since each makes a restart slower


class BenefitEstimate(Protocol):
    """A measure that estimates the benefit, from 0 to 1, of new devices together with those that
    stay.
    """

    def value(self, chosen: Sequence[int]) -> float: ...

    def gains(self, chosen: Sequence[int]) -> Floats:
        """What each candidate would add."""


def search(estimate: BenefitEstimate, counts: Sequence[int], seed: int) -> Iterator[Choice]:
    """The best choice found for each of the rising `counts`.

    It adds the best candidate, and moves each device to its best place. It then restarts a few
    times with two devices put at random.
    """
    rng, candidates = np.random.default_rng(seed), len(estimate.gains([]))
    chosen: list[int] = []
    for count in counts:
        while len(chosen) < count:
            chosen.append(int(_unused_gains(estimate, chosen).argmax()))
        chosen = _locally_best(estimate, chosen)
        for _ in range(_RESTARTS // count if count > 1 else 0):
            staying = rng.permutation(chosen).tolist()[2:]
            others = np.setdiff1d(np.arange(candidates), staying)
            restarted = _locally_best(
                estimate, [*rng.choice(others, 2, replace=False).tolist(), *staying]
            )
            if estimate.value(restarted) > estimate.value(chosen) + _NOTICEABLE:
                chosen = restarted
        yield tuple(sorted(chosen))


def _unused_gains(estimate: BenefitEstimate, chosen: Sequence[int]) -> Floats:
    gains = estimate.gains(chosen)
    gains[list(chosen)] = -np.inf
    return gains


def _locally_best(estimate: BenefitEstimate, chosen: list[int]) -> list[int]:
    """Move each device in turn to its best place, until none has a better one."""
    unmoved = 0
    for _ in range(_MOST_ROUNDS * len(chosen)):
        own, *others = chosen
        gains = _unused_gains(estimate, others)
        moves = gains.max() > gains[own] + _NOTICEABLE
        chosen = [*others, int(gains.argmax()) if moves else own]
        unmoved = 1 if moves else unmoved + 1
        if unmoved == len(chosen):
            break
    return chosen
