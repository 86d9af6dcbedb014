"""Draws durations, counts and speeds from a `Distribution`, inside compiled loops or outside."""

import math
from typing import Any

import numpy as np

from dwellsim.compiled.loops import compiled, inner
from dwellsim.compiled.randomness import draw, normal, uniform
from dwellsim.core.distributions import (
    BETA,
    EXPONENTIAL,
    GAMMA,
    LOGNORMAL,
    NORMAL,
    POISSON,
    REST,
    SHARE,
    TRIANGULAR,
    UNIFORM,
    WEIBULL,
)
from dwellsim.core.specs import LONGEST


@inner
def amount(distribution: Any, key: np.uint64) -> int:
    """A whole number drawn from a record of the type DISTRIBUTION."""
    kind, a, b, c = distribution["kind"], distribution["a"], distribution["b"], distribution["c"]
    return round(sample(kind, a, b, c, key, 0, 0))


@compiled
def sample(kind: int, a: float, b: float, c: float, key: np.uint64, left: int, whole: int) -> float:
    """A draw, never below 0. `left` and `whole` are times of the current activity or `during`."""
    chance, value = uniform(key, 0), a
    if kind == UNIFORM:
        value = a + (b - a) * chance
    elif kind == NORMAL:
        value = a + b * normal(key, 0)
    elif kind == LOGNORMAL and a > 0:
        variance = math.log(1 + (b / a) ** 2)
        value = a * math.exp(math.sqrt(variance) * normal(key, 0) - variance / 2)
    elif kind == EXPONENTIAL:
        value = -a * math.log(1 - chance)
    elif kind == TRIANGULAR:
        rising = chance * (c - a) < b - a
        area = chance * (b - a) if rising else (1 - chance) * (c - b)
        value = a + math.sqrt(area * (c - a)) if rising else c - math.sqrt(area * (c - a))
    elif kind == WEIBULL and a > 0:
        value = a * (-math.log(1 - chance)) ** (1 / b)
    elif kind == REST:
        value = float(left)
    elif kind == SHARE:
        value = (a + max(b - a, 0.0) * chance) * whole  # with b, any share from a to b
    elif kind >= GAMMA:
        value = _by_iteration(kind, a, b, c, key)
    return min(max(value, 0.0), float(LONGEST))


@inner
def _by_iteration(kind: int, a: float, b: float, c: float, key: np.uint64) -> float:
    """A draw from one of the distributions whose inverse has no formula."""
    if kind == GAMMA:
        return b * math.exp(_log_of_gamma_draw(a, key))
    if kind == BETA:
        ratio = _log_of_gamma_draw(b, draw(key, 1)) - _log_of_gamma_draw(a, draw(key, 2))
        return c / (1 + math.exp(ratio))
    if kind == POISSON:
        return c * _count(a, a, a, 0.0, key)
    # Count the rarer of successes and failures, whose odds are at most 1.
    rarer = b if b <= 0.5 else 1 - b
    odds = rarer / (1 - rarer)
    count = _count(a * rarer, a * rarer * (1 - rarer), a * odds, odds, key)
    return c * (count if b <= 0.5 else a - count)


@inner
def _log_of_gamma_draw(shape: float, key: np.uint64) -> float:
    """By Marsaglia and Tsang's method (2000). A small shape's draw would itself round to 0."""
    boost = math.log(1 - uniform(key, 0)) / shape if shape < 1 else 0.0
    d = shape + 2 / 3 if shape < 1 else shape - 1 / 3
    while True:
        key = draw(key, 3)
        x = normal(key, 1)
        root = 1 + x / math.sqrt(9 * d)
        v = root * root * root
        if v > 0 and math.log(1 - uniform(key, 0)) < x * x / 2 + d * (1 - v + math.log(v)):
            return math.log(d * v) + boost


@inner
def _count(mean: float, variance: float, rise: float, fall: float, key: np.uint64) -> float:
    """A count, where k + 1 is (rise - fall * k) / (k + 1) times as likely as k.

    It goes up through all likely counts. Each one replaces the choice so far, with a chance that
    is its share of the weights so far.
    """
    reach = 9 * math.sqrt(variance) + 9
    count = chosen = float(math.floor(mean - reach)) if mean > reach else 0.0
    weight = total = 1.0
    while count < mean + reach and weight > 0:
        weight *= (rise - fall * count) / (count + 1)
        count += 1
        total += weight
        if uniform(key, int(count)) * total < weight:
            chosen = count
    return chosen
