"""Random amounts in scripts and scenarios: named distributions, and the compiled draw from them."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import AfterValidator

from dwellsim.compiled import compiled, inner, normal, uniform
from dwellsim.core.errors import quoted, unknown
from dwellsim.core.specs import LONGEST, parse_duration

FIXED, UNIFORM, NORMAL, LOGNORMAL, EXPONENTIAL, TRIANGULAR, WEIBULL, REST, SHARE = range(9)
LAW = np.dtype([("kind", np.int64), *((name, np.float64) for name in "abc")])
DISTRIBUTIONS = {
    "uniform": (UNIFORM, "LEAST, MOST"),
    "normal": (NORMAL, "MEAN, DEVIATION"),
    "lognormal": (LOGNORMAL, "MEAN, DEVIATION"),
    "exponential": (EXPONENTIAL, "MEAN"),
    "triangular": (TRIANGULAR, "LEAST, LIKELIEST, MOST"),
    "weibull": (WEIBULL, "SCALE, SHAPE"),
}


class Distribution(NamedTuple):
    kind: int
    a: float = 0.0
    b: float = 0.0
    c: float = 0.0

    def least(self) -> float:
        return self.a if self.kind in (FIXED, UNIFORM, TRIANGULAR) else 0.0

    def mean(self) -> float:
        """But for a normal law's being cut off at 0."""
        kind, a, b, c = self
        if kind == WEIBULL:
            return a * math.gamma(min(1 + 1 / b, 100))
        return (a + b) / 2 if kind == UNIFORM else (a + b + c) / 3 if kind == TRIANGULAR else a


def number(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?|\.[0-9]+", text):
        raise ValueError(f"{quoted(text)} is not a number of 0 or more, such as 3 or 0.5.")
    return float(text)


def law_named(name: str, arguments: Sequence[str], read: Callable[[str], float]) -> Distribution:
    """Raises ValueError."""
    if name not in DISTRIBUTIONS:
        raise ValueError(unknown("distribution", name, DISTRIBUTIONS))
    kind, form = DISTRIBUTIONS[name]
    if len(arguments) != form.count(",") + 1:
        raise ValueError(f"write {name}({form}).")
    readers = (read, number) if kind == WEIBULL else (read,) * len(arguments)
    values = [float(reader(argument)) for reader, argument in zip(readers, arguments, strict=True)]
    disordered = kind in (UNIFORM, TRIANGULAR) and values != sorted(values)
    if disordered or (kind == WEIBULL and not values[1]):
        raise ValueError(f"write {name}({form}).")
    return Distribution(kind, *values)


def called(text: str) -> tuple[str, list[str]] | None:
    """The name and the arguments in a value such as uniform(1s, 5s); None for a plain one."""
    if "(" in text and ")" not in text:
        raise ValueError('inside { }, a distribution needs quotes, as in "uniform(1s, 5s)".')
    call = re.fullmatch(r"\s*(\w+)\s*\((.*)\)\s*", text)
    return (call[1].casefold(), [part.strip() for part in call[2].split(",")]) if call else None


def law_in(text: str, read: Callable[[str], float]) -> Distribution:
    """A plain amount or a distribution, from a value in a scenario."""
    call = called(text)
    return law_named(*call, read) if call else Distribution(FIXED, float(read(text.strip())))


def delay_law(text: str) -> Distribution:
    return law_in(text, parse_duration)


#: A duration, or a distribution of durations. It is held as its text.
Delay = Annotated[str, AfterValidator(lambda text: delay_law(text) and text)]


@inner
def amount(law: Any, key: np.uint64) -> int:
    """A draw from a record of the type LAW."""
    return round(sample(law["kind"], law["a"], law["b"], law["c"], key, 0, 0))


@compiled
def sample(kind: int, a: float, b: float, c: float, key: np.uint64, left: int, whole: int) -> float:
    """Never below 0. `left` and `whole` are of the activity or `during` block in hand."""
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
    elif kind == WEIBULL:
        value = a * (-math.log(1 - chance)) ** (1 / b)
    elif kind == REST:
        value = float(left)
    elif kind == SHARE:
        value = a * whole
    return min(max(value, 0.0), float(LONGEST))
