"""Means over seeds, with Student's confidence intervals."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from dwellsim.study.arrays import Floats

LEVEL = 0.95


class MeanEstimate(NamedTuple):
    """A mean with its interval, `mean` ± `margin`. Either is NaN if there are too few values."""

    seeds: int
    mean: float
    margin: float


def estimate(values: Floats, level: float = LEVEL) -> MeanEstimate:
    """The mean of a value for each seed, without NaNs. Pass differences for a paired interval."""
    known = values[~np.isnan(values)]
    count = len(known)
    if count < 2:
        return MeanEstimate(count, float(known[0]) if count else math.nan, math.nan)
    if known.min() == known.max():
        return MeanEstimate(count, float(known[0]), 0.0)
    error = float(known.std(ddof=1)) / math.sqrt(count)
    return MeanEstimate(count, float(known.mean()), critical_t(count - 1, level) * error)


@cache
def critical_t(freedom: int, level: float = LEVEL) -> float:
    """The bound that Student's |t| stays within with the probability `level`."""
    low, high = 0.0, math.pi / 2
    for _ in range(60):
        angle = (low + high) / 2
        low, high = (angle, high) if _within(angle, freedom) < level else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _within(angle: float, freedom: int) -> float:
    """P(|t| < √freedom tan angle), by Abramowitz and Stegun 26.7.3 and 26.7.4."""
    sine, cosine, odd = math.sin(angle), math.cos(angle), freedom % 2
    steps = np.arange(2 + odd, freedom - 1, 2)
    series = 1 + float(np.cumprod((steps - 1) / steps * cosine**2).sum())
    if not odd:
        return sine * series
    return 2 / math.pi * (angle + (sine * cosine * series if freedom > 1 else 0))
