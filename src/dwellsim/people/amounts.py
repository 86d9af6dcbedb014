"""Random amounts as scripts write them."""

from collections.abc import Callable

from dwellsim.core.distributions import FIXED, REST, SHARE, Distribution, law_named, number
from dwellsim.core.specs import parse_duration
from dwellsim.people.syntax import Word


def duration_law(word: Word) -> Distribution:
    if word.text == "rest":
        return Distribution(REST)
    if word.text.endswith("%"):
        return Distribution(SHARE, min(number(word.text[:-1].strip()), 1e4) / 100)
    return law_of(word, lambda text: parse_duration(text, bare_unit="s"))


def law_of(word: Word, read: Callable[[str], float]) -> Distribution:
    """A plain amount, or a distribution of amounts. Raises ValueError."""
    if word.arguments is None:
        return Distribution(FIXED, float(read(word.text)))
    return law_named(word.text, [argument.text for argument in word.arguments], read)
