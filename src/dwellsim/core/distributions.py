"""Reads random amounts, such as `uniform(1s, 5s)`, wherever a scenario or a script has one."""

import math
import re
from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import AfterValidator

from dwellsim.core import limits
from dwellsim.core.errors import quoted, unknown
from dwellsim.core.specs import parse_duration
from dwellsim.core.units import SECOND

FIXED, UNIFORM, NORMAL, LOGNORMAL, EXPONENTIAL, TRIANGULAR, WEIBULL = range(7)
#: Only in scripts: the time that is left of the current block, and a share of all of it.
REST, SHARE = range(7, 9)
GAMMA, BETA, BINOMIAL, POISSON = range(9, 13)

#: Each distribution's kind and parameters, by its name.
DISTRIBUTIONS = {
    "constant": (FIXED, ("VALUE",)),
    "uniform": (UNIFORM, ("LEAST", "MOST")),
    "normal": (NORMAL, ("MEAN", "DEVIATION")),
    "lognormal": (LOGNORMAL, ("MEAN", "DEVIATION")),
    "exponential": (EXPONENTIAL, ("MEAN",)),
    "triangular": (TRIANGULAR, ("LEAST", "LIKELIEST", "MOST")),
    "weibull": (WEIBULL, ("SCALE", "SHAPE")),
    "gamma": (GAMMA, ("SHAPE", "SCALE")),
    "beta": (BETA, ("ALPHA", "BETA")),
    "binomial": (BINOMIAL, ("TRIES", "CHANCE")),
    "bernoulli": (BINOMIAL, ("CHANCE",)),
    "poisson": (POISSON, ("MEAN",)),
}
#: Parameters that are plain numbers, even in a distribution of durations.
_UNITLESS = {"SHAPE", "ALPHA", "BETA", "TRIES", "CHANCE"}
_TINY, _HUGE = 1e-30, 1e15  # between these, no formula overflows

#: A `Distribution` as a field of a record.
DISTRIBUTION = np.dtype([("kind", np.int64), *((name, np.float64) for name in "abc")])


class Distribution(NamedTuple):
    """A random amount: its kind, and its parameters in the order in which they are written.

    A beta, binomial or Poisson distribution gives a number of units, and `c` is that unit.
    """

    kind: int
    a: float = 0.0
    b: float = 0.0
    c: float = 0.0

    def least(self) -> float:
        """The lowest value that a draw can have, if draws below 0 count as 0."""
        return self.a if self.kind in (FIXED, UNIFORM, TRIANGULAR) else 0.0

    def mean(self) -> float:
        """The mean, without the effect of counting draws below 0 as 0."""
        kind, a, b, c = self
        if kind == WEIBULL:
            return a * math.gamma(min(1 + 1 / b, 100))
        if kind == BETA:
            return a / (a + b) * c
        means = {UNIFORM: (a + b) / 2, TRIANGULAR: (a + b + c) / 3, GAMMA: a * b}
        return (means | {BINOMIAL: a * b * c, POISSON: a * c}).get(kind, a)


def signed_number(text: str) -> float:
    """Raises ValueError."""
    return _number_from(-_HUGE, text, "a number, such as 3 or -0.5")


def number(text: str) -> float:
    """A number of 0 or more. Raises ValueError."""
    return _number_from(0, text, "a number of 0 or more, such as 3 or 0.5")


def parse_distribution(
    text: str, read: Callable[[str], float] = number, unit: float = 1
) -> Distribution:
    """A plain amount, or a distribution of amounts. Raises ValueError.

    `read` reads one amount. `unit` is the amount that a count of 1 stands for.
    """
    if "(" in text and ")" not in text:
        raise ValueError('inside { }, a distribution needs quotes, as in "uniform(1s, 5s)".')
    call = "(" in text and re.fullmatch(r"\s*(\w+)\s*\((.*)\)\s*", text)
    if not call:
        return Distribution(FIXED, float(read(text.strip())))
    name, arguments = call[1].casefold(), [part.strip() for part in call[2].split(",")]
    if name not in DISTRIBUTIONS:
        raise ValueError(unknown("distribution", name, DISTRIBUTIONS))
    kind, parameters = DISTRIBUTIONS[name]
    if len(arguments) != len(parameters):
        raise ValueError(f"write {name}({', '.join(parameters)}).")
    values = {
        parameter: float((signed_number if parameter in _UNITLESS else read)(argument))
        for parameter, argument in zip(parameters, arguments, strict=True)
    }
    if fault := _fault_in(kind, values, unit):
        form = f"{name}({', '.join(parameters)})"
        raise ValueError(f"{quoted(text.strip())} does not make sense as {form}: {fault}.")
    if kind == POISSON:
        return Distribution(kind, values["MEAN"] / unit, 0.0, float(unit))
    if kind == BINOMIAL:
        return Distribution(kind, values.get("TRIES", 1.0), values["CHANCE"], float(unit))
    if kind == BETA:
        return Distribution(kind, values["ALPHA"], values["BETA"], float(unit))
    return Distribution(kind, *values.values())


def parse_delay(text: str, bare_unit: str | None = None) -> Distribution:
    """A duration, or a distribution of durations, in microseconds. Raises ValueError."""
    return parse_distribution(text, lambda amount: parse_duration(amount, bare_unit), SECOND)


def checked_by(parse: Callable[[str], Distribution]) -> AfterValidator:
    """The validator of a field that holds a distribution as its text."""
    return AfterValidator(lambda text: parse(text) and text)


#: A duration, or a distribution of durations.
Delay = Annotated[str, checked_by(parse_delay)]


def _number_from(least: float, text: str, wanted: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not least <= value < _HUGE:
        raise ValueError(f"{quoted(text)} is not {wanted}.")
    return value if abs(value) >= _TINY else 0.0


def _fault_in(kind: int, values: dict[str, float], unit: float) -> str | None:
    """The rule that the parameters break, if any."""
    if kind in (UNIFORM, TRIANGULAR) and list(values.values()) != sorted(values.values()):
        return "the values must go from the lowest to the highest"
    for parameter, value in values.items():
        if parameter in ("SHAPE", "ALPHA", "BETA") and value <= 0:
            return f"{parameter} must be above 0"
        is_size = parameter in ("DEVIATION", "SCALE") or (parameter == "MEAN" and kind != NORMAL)
        if is_size and value < 0:
            return f"{parameter} must be 0 or more"
    if not 0 <= values.get("CHANCE", 0) <= 1:
        return "a chance is from 0 to 1"
    tries, most = values.get("TRIES", 1.0), limits.COUNTED_VALUES
    if not tries.is_integer() or not 1 <= tries <= most:
        return f"TRIES must be a whole number from 1 to {most:,}"
    if kind == POISSON and values["MEAN"] / unit > most / 2:
        return f"MEAN must be at most {most // 2:,}{' seconds' if unit == SECOND else ''}"
    return None
