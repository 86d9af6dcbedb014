"""Random amounts in scripts: named distributions, and the compiled draw from them."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dwellsim.compiled import compiled, normal, uniform
from dwellsim.errors import quoted, unknown
from dwellsim.people.syntax import Word
from dwellsim.specs import LONGEST, parse_duration

FIXED, UNIFORM, NORMAL, LOGNORMAL, EXPONENTIAL, TRIANGULAR, REST, SHARE = range(8)
DISTRIBUTIONS = {
    "uniform": (UNIFORM, "LEAST, MOST"),
    "normal": (NORMAL, "MEAN, DEVIATION"),
    "lognormal": (LOGNORMAL, "MEAN, DEVIATION"),
    "exponential": (EXPONENTIAL, "MEAN"),
    "triangular": (TRIANGULAR, "LEAST, LIKELIEST, MOST"),
}


class Law(NamedTuple):
    kind: int
    a: float = 0.0
    b: float = 0.0
    c: float = 0.0

    def least(self) -> float:
        return self.a if self.kind in (FIXED, UNIFORM, TRIANGULAR) else 0.0


def number(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?|\.[0-9]+", text):
        raise ValueError(f"{quoted(text)} is not a number of 0 or more, such as 3 or 0.5.")
    return float(text)


def duration_law(word: Word) -> Law:
    if word.text == "rest":
        return Law(REST)
    if word.text.endswith("%"):
        return Law(SHARE, min(number(word.text[:-1].strip()), 1e4) / 100)
    return law_of(word, lambda text: parse_duration(text, bare_unit="s"))


def law_of(word: Word, read: Callable[[str], float]) -> Law:
    """A plain amount, or a distribution of amounts. Raises ValueError."""
    if word.arguments is None:
        return Law(FIXED, float(read(word.text)))
    if word.text not in DISTRIBUTIONS:
        raise ValueError(unknown("distribution", word.text, DISTRIBUTIONS))
    kind, form = DISTRIBUTIONS[word.text]
    values = [float(read(argument.text)) for argument in word.arguments]
    in_order = kind not in (UNIFORM, TRIANGULAR) or values == sorted(values)
    if len(values) != form.count(",") + 1 or not in_order:
        raise ValueError(f"write {word.text}({form}).")
    return Law(kind, *values)


def law_in(text: str, read: Callable[[str], float]) -> Law:
    """The same, from the text of a value in a scenario."""
    if "(" in text and ")" not in text:
        raise ValueError('inside { }, a distribution needs quotes, as in "uniform(1s, 5s)".')
    if not (call := re.fullmatch(r"\s*(\w+)\s*\((.*)\)\s*", text)):
        return law_of(Word(text.strip(), 1, 1), read)
    arguments = tuple(Word(part.strip(), 1, 1) for part in call[2].split(","))
    return law_of(Word(call[1].casefold(), 1, 1, arguments), read)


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
    elif kind == REST:
        value = float(left)
    elif kind == SHARE:
        value = a * whole
    return min(max(value, 0.0), float(LONGEST))
