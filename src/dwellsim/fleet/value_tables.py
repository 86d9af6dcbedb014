"""What a sensor's readings are drawn from: a table of the cumulative distribution."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core import limits
from dwellsim.core.distributions import called
from dwellsim.core.errors import quoted, unknown
from dwellsim.core.units import DAY, HOUR

Floats = NDArray[np.float64]
_CELLS = 4_096
FORMS = {
    "uniform": "LEAST, MOST",
    "normal": "MEAN, DEVIATION",
    "lognormal": "MEAN, DEVIATION",
    "exponential": "MEAN",
    "triangular": "LEAST, LIKELIEST, MOST",
    "weibull": "SCALE, SHAPE",
    "gamma": "SHAPE, SCALE",
    "beta": "ALPHA, BETA",
    "binomial": "TRIES, CHANCE",
    "bernoulli": "CHANCE",
    "poisson": "MEAN",
}
_log_gamma = np.vectorize(math.lgamma)


class CumulativeTable(NamedTuple):
    """Cell n has the chance `below[n + 1] - below[n]`, spread from `edges[n]` to the next."""

    edges: Floats
    below: Floats
    #: Whether all of a cell's chance is at its lower edge.
    stepped: bool


class FittedDistribution(NamedTuple):
    table: CumulativeTable
    correlation: float
    #: What is added in the middle of each hour.
    hourly: Floats


def parse(text: str) -> tuple[str, list[float]]:
    """Raises ValueError. A plain number is a constant."""
    name, arguments = called(text) or ("constant", [text])
    if name not in (*FORMS, "constant"):
        raise ValueError(unknown("distribution", name, FORMS))
    try:
        numbers = [float(argument) for argument in arguments]
    except ValueError:
        numbers = []
    if name == "constant" and not numbers:
        raise ValueError(
            f"{quoted(text)} is neither a number nor a distribution such as normal(20, 3)."
        )
    form = FORMS.get(name, "VALUE")
    if len(numbers) != form.count(",") + 1 or not all(abs(each) <= 1e12 for each in numbers):
        raise ValueError(f"write {name}({form}).")
    first, last = numbers[0], numbers[-1]
    if name in ("binomial", "bernoulli") and not 0 <= last <= 1:
        raise ValueError(f"a chance is from 0 to 1, not {last:g}.")
    sound = {
        "constant": True,
        "bernoulli": True,
        "uniform": first < last,
        "triangular": first < last and numbers == sorted(numbers),
        "normal": last > 0,
        "binomial": first.is_integer() and 1 <= first <= limits.COUNTED_VALUES,
        "poisson": 0 < first <= limits.COUNTED_VALUES / 2,
    }.get(name, min(numbers) > 0)
    if not sound:
        raise ValueError(f"{quoted(text)} does not make sense as {name}({form}).")
    return name, numbers


def check_distribution(text: str) -> str:
    parse(text)
    return text


def tabulate(text: str, least: float | None, most: float | None) -> CumulativeTable:
    """Cut off at `least` and `most`, except that a beta is stretched between them."""
    name, numbers = parse(text)
    low, high = -math.inf if least is None else least, math.inf if most is None else most
    stepped = name in ("constant", "bernoulli", "binomial", "poisson")
    with np.errstate(all="ignore"):
        if stepped:
            values, chances = _chances(name, numbers)
            kept = (values >= low) & (values <= high)
            edges, chances = np.append(values[kept], 0), chances[kept]
        elif name == "beta":
            edges, chances = _beta(*numbers)
            edges = (least or 0) + edges * (
                ((least or 0) + 1 if most is None else most) - (least or 0)
            )
        else:
            edges, chances = _cells(name, numbers, low, high)
    if not chances.sum() > 0:
        raise ValueError(f"{quoted(text)} gives nothing from min to max.")
    return CumulativeTable(edges, np.append(0, chances.cumsum()) / chances.cumsum()[-1], stepped)


def _chances(name: str, numbers: Sequence[float]) -> tuple[Floats, Floats]:
    if name == "constant":
        return np.array(numbers), np.ones(1)
    if name == "poisson":
        mean = numbers[0]
        k = np.arange(math.ceil(mean + 12 * math.sqrt(mean) + 12.0), dtype=np.float64)
        return k, np.exp(k * math.log(mean) - mean - _log_gamma(k + 1))
    n, p = (1.0, numbers[0]) if name == "bernoulli" else numbers
    k = np.arange(n + 1)
    ways = math.lgamma(n + 1) - _log_gamma(k + 1) - _log_gamma(n - k + 1)
    logs = ways + np.where(k, k * np.log(p), 0) + np.where(n - k, (n - k) * np.log1p(-p), 0)
    return k, np.exp(logs)


def _beta(a: float, b: float) -> tuple[Floats, Floats]:
    """Each half takes the power of its own end exactly, so a density without bound does no harm."""
    half = (1 - np.cos(np.linspace(0, math.pi / 2, _CELLS // 2 + 1))) / 2
    middle = np.log1p(-(half[1:] + half[:-1]) / 2)
    logs = [_log_power_steps(half, near) + (far - 1) * middle for near, far in ((a, b), (b, a))]
    joined = np.concatenate([logs[0], logs[1][::-1]])
    return np.concatenate([half, 1 - half[-2::-1]]), np.exp(joined - joined.max())


def _log_power_steps(edges: Floats, power: float) -> Floats:
    """The logarithm of the integral of x^(power - 1) over each cell."""
    steps: Floats = power * np.log(edges[1:]) + np.log1p(-((edges[:-1] / edges[1:]) ** power))
    return steps - math.log(power)


def _cells(name: str, numbers: Sequence[float], low: float, high: float) -> tuple[Floats, Floats]:
    a, b = numbers[0], numbers[-1]
    spread = math.sqrt(math.log(1 + (b / a) ** 2)) if name == "lognormal" else 0.0
    centre = math.log(a) - spread**2 / 2 if name == "lognormal" else 0.0
    erf = np.vectorize(math.erf)
    below: Callable[[Floats], Floats] | None = None
    if name in ("uniform", "triangular"):
        start, end, mode = a, b, numbers[len(numbers) // 2]
        rise, fall = max(mode - a, 1e-300), max(b - mode, 1e-300)

        def below(x: Floats) -> Floats:
            peaked = np.where(x < mode, (x - a) ** 2 / rise, b - a - (b - x) ** 2 / fall)
            return x if name == "uniform" else peaked
    elif name == "normal":
        start, end, below = a - 7 * b, a + 7 * b, lambda x: erf((x - a) / b / math.sqrt(2))
    elif name == "lognormal":
        start, end = math.exp(centre - 7 * spread), math.exp(centre + 7 * spread)
        below = lambda x: erf((np.log(x) - centre) / spread / math.sqrt(2))  # noqa: E731
    elif name == "gamma":
        start, end = b * max(a - 8 * math.sqrt(a), 0), b * (a + 8 * math.sqrt(a) + 25)
    else:
        shape = b if name == "weibull" else 1.0
        start, end = 0.0, a * 25 ** (1 / max(shape, 0.02))
        below = lambda x: -np.expm1(-((x / a) ** shape))  # noqa: E731
    start, end = max(start, low), min(end, high)
    if start >= end:
        return np.zeros(1), np.zeros(1)
    skewed = name not in ("uniform", "triangular", "normal")  # so the cells widen to the right
    edges = start + (end - start) * np.linspace(0, 1, _CELLS + 1) ** (4 if skewed else 1)
    if below:
        return edges, np.maximum(np.diff(below(edges)), 0)
    logs = np.nan_to_num(_log_power_steps(edges, a), nan=-np.inf) - (edges[1:] + edges[:-1]) / 2 / b
    return edges, np.exp(logs - logs.max())


def fitted(
    times: NDArray[np.int64], values: Floats, local: NDArray[np.int64]
) -> FittedDistribution:
    """The mean day, the distribution of what is left, and how long that stays alike."""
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
