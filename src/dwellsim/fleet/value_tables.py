"""What a sensor's readings are drawn from: a table of the cumulative distribution."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.distributions import (
    BETA,
    BINOMIAL,
    FIXED,
    GAMMA,
    LOGNORMAL,
    NORMAL,
    POISSON,
    TRIANGULAR,
    UNIFORM,
    WEIBULL,
    Distribution,
    parse_distribution,
    signed_number,
)
from dwellsim.core.errors import quoted
from dwellsim.core.units import DAY, HOUR

Floats = NDArray[np.float64]
_CELLS = 4_096
_log_gamma = np.vectorize(math.lgamma)


class CumulativeTable(NamedTuple):
    """A distribution as cells. Cell n has the chance `below[n + 1] - below[n]`.

    That chance is spread from `edges[n]` to the next edge.
    """

    edges: Floats
    below: Floats
    #: Whether all of a cell's chance is at its lower edge.
    stepped: bool


class FittedDistribution(NamedTuple):
    """The distribution, correlation time and daily profile that fit a recorded series."""

    table: CumulativeTable
    correlation: float
    #: What is added in the middle of each hour.
    hourly: Floats


def parse_values(text: str) -> Distribution:
    """The distribution of a sensor's values, which may be below 0. Raises ValueError."""
    return parse_distribution(text, signed_number)


def tabulate(text: str, least: float | None, most: float | None) -> CumulativeTable:
    """The table of a distribution, cut off at `least` and `most`. A beta is stretched to them."""
    distribution = parse_values(text)
    if _has_one_value(distribution):
        distribution = Distribution(FIXED, distribution.mean())
    low, high = -math.inf if least is None else least, math.inf if most is None else most
    stepped = distribution.kind in (FIXED, BINOMIAL, POISSON)
    with np.errstate(all="ignore"):
        if stepped:
            values, chances = _chances(distribution)
            kept = (values >= low) & (values <= high)
            edges, chances = np.append(values[kept], 0), chances[kept]
        elif distribution.kind == BETA:
            edges, chances = _beta(distribution.a, distribution.b)
            start = least or 0
            edges = start + edges * ((start + 1 if most is None else most) - start)
        else:
            edges, chances = _cells(distribution, low, high)
    if not chances.sum() > 0:
        raise ValueError(f"{quoted(text)} gives nothing from min to max.")
    return CumulativeTable(edges, np.append(0, chances.cumsum()) / chances.cumsum()[-1], stepped)


def _has_one_value(distribution: Distribution) -> bool:
    kind, a, b, c = distribution
    widths = {UNIFORM: b - a, TRIANGULAR: c - a, NORMAL: b, LOGNORMAL: a * b, GAMMA: b}
    return widths.get(kind, a) == 0


def _chances(distribution: Distribution) -> tuple[Floats, Floats]:
    if distribution.kind == FIXED:
        return np.array([distribution.a]), np.ones(1)
    if distribution.kind == POISSON:
        mean = distribution.a
        k = np.arange(math.ceil(mean + 12 * math.sqrt(mean) + 12.0), dtype=np.float64)
        return k, np.exp(k * math.log(mean) - mean - _log_gamma(k + 1))
    n, p = distribution.a, distribution.b
    k = np.arange(n + 1)
    ways = math.lgamma(n + 1) - _log_gamma(k + 1) - _log_gamma(n - k + 1)
    logs = ways + np.where(k, k * np.log(p), 0) + np.where(n - k, (n - k) * np.log1p(-p), 0)
    return k, np.exp(logs)


def _beta(a: float, b: float) -> tuple[Floats, Floats]:
    """The cells of a beta. The power at each end is integrated exactly, as it may be unbounded."""
    half = (1 - np.cos(np.linspace(0, math.pi / 2, _CELLS // 2 + 1))) / 2
    middle = np.log1p(-(half[1:] + half[:-1]) / 2)
    logs = [_log_power_steps(half, near) + (far - 1) * middle for near, far in ((a, b), (b, a))]
    joined = np.concatenate([logs[0], logs[1][::-1]])
    return np.concatenate([half, 1 - half[-2::-1]]), np.exp(joined - joined.max())


def _log_power_steps(edges: Floats, power: float) -> Floats:
    """The logarithm of the integral of x^(power - 1) over each cell."""
    steps: Floats = power * np.log(edges[1:]) + np.log1p(-((edges[:-1] / edges[1:]) ** power))
    return steps - math.log(power)


def _cells(distribution: Distribution, low: float, high: float) -> tuple[Floats, Floats]:
    kind, a, b, c = distribution
    spread = math.sqrt(math.log(1 + (b / a) ** 2)) if kind == LOGNORMAL else 0.0
    centre = math.log(a) - spread**2 / 2 if kind == LOGNORMAL else 0.0
    erf = np.vectorize(math.erf)
    below: Callable[[Floats], Floats] | None = None
    if kind in (UNIFORM, TRIANGULAR):
        start, mode, end = a, b, c if kind == TRIANGULAR else b
        top, rise, fall = end, max(mode - a, 1e-300), max(end - mode, 1e-300)

        def below(x: Floats) -> Floats:
            peaked = np.where(x < mode, (x - a) ** 2 / rise, top - a - (top - x) ** 2 / fall)
            return x if kind == UNIFORM else peaked
    elif kind == NORMAL:
        start, end, below = a - 7 * b, a + 7 * b, lambda x: erf((x - a) / b / math.sqrt(2))
    elif kind == LOGNORMAL:
        start, end = math.exp(centre - 7 * spread), math.exp(centre + 7 * spread)
        below = lambda x: erf((np.log(x) - centre) / spread / math.sqrt(2))  # noqa: E731
    elif kind == GAMMA:
        start, end = b * max(a - 8 * math.sqrt(a), 0), b * (a + 8 * math.sqrt(a) + 25)
    else:
        shape = b if kind == WEIBULL else 1.0
        start, end = 0.0, a * 25 ** (1 / max(shape, 0.02))
        below = lambda x: -np.expm1(-((x / a) ** shape))  # noqa: E731
    start, end = max(start, low), min(end, high)
    if start >= end:
        return np.zeros(1), np.zeros(1)
    skewed = kind not in (UNIFORM, TRIANGULAR, NORMAL)  # so the cells widen to the right
    edges = start + (end - start) * np.linspace(0, 1, _CELLS + 1) ** (4 if skewed else 1)
    if below:
        return edges, np.maximum(np.diff(below(edges)), 0)
    logs = np.nan_to_num(_log_power_steps(edges, a), nan=-np.inf) - (edges[1:] + edges[:-1]) / 2 / b
    return edges, np.exp(logs - logs.max())


def fitted(
    times: NDArray[np.int64], values: Floats, local: NDArray[np.int64]
) -> FittedDistribution:
    """Fit a series: its mean day, and the distribution and correlation time of the residuals."""
    if len(values) < 3 or times[-1] == times[0]:
        raise ValueError("a series needs at least three rows, at different times.")
    hour, hourly = local % DAY / HOUR, np.zeros(24)
    stepped = len(np.unique(values)) <= 12
    if times[-1] - times[0] >= 1.5 * DAY and not stepped:
        counts, sums = (np.bincount(hour.astype(np.int64), w, 24) for w in (None, values))
        seen = np.flatnonzero(counts)
        hourly = (
            np.interp(np.arange(24), seen, sums[seen] / counts[seen], period=24) - values.mean()
        )
    rest = values - np.interp(hour, np.arange(24) + 0.5, hourly, period=24)
    if stepped:
        edges, counts = np.unique(rest, return_counts=True)
        table = CumulativeTable(
            np.append(edges, 0), np.append(0, counts.cumsum()) / len(rest), True
        )
    else:
        shares = np.linspace(0, 1, min(len(rest), _CELLS))
        table = CumulativeTable(np.quantile(rest, shares), shares, False)
    alike = np.corrcoef(rest[:-1], rest[1:])[0, 1] if rest[:-1].std() and rest[1:].std() else 0
    gap = float(np.median(np.diff(times)))
    return FittedDistribution(
        table, -gap / math.log(min(alike, 1 - 1e-9)) if alike > 0 else 0.0, hourly
    )
