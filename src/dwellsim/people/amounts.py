"""Random amounts as scripts write them."""

from collections.abc import Callable

from dwellsim.laws import FIXED, REST, SHARE, Law, law_named, number
from dwellsim.people.syntax import Word
from dwellsim.specs import parse_duration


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
    return law_named(word.text, [argument.text for argument in word.arguments], read)
