"""Writes fitted lengths and weighted choices as AIL."""

from textwrap import indent, wrap

from dwellsim.study.learn.lengths import FittedLength
from dwellsim.study.script_writer import block

#: A choice that would take less than this share of both the turns and the time is left out.
_NEGLIGIBLE = 0.004
_WIDTH = 84

#: An option of a choice: the total time spent on it, the mean length of one turn, and its AIL.
ChoiceOption = tuple[float, float, str]


def choice(options: list[ChoiceOption], packed: bool = False) -> str:
    """A `choose` block that gives each option its time. If `packed`, short ones share a line."""
    time, turns = sum(o[0] for o in options), sum(o[0] / o[1] for o in options)
    shares = [(spent / each / turns, spent / time, body) for spent, each, body in options]
    kept = [s for s in shares if max(s[:2]) >= min(_NEGLIGIBLE, 1 / len(shares))]
    if len(kept) == 1:
        return kept[0][2]
    kept.sort(key=lambda share: -share[0])
    lines = [block(f"weight({_figures(100 * turn)})", [body]) for turn, _, body in kept]
    if packed:
        text = " ".join(line.replace(" ", "\0") for line in lines if "\n" not in line)
        short = [line.replace("\0", " ") for line in wrap(text, _WIDTH, break_long_words=False)]
        lines = [line for line in lines if "\n" in line] + short
    return "choose {\n" + indent("\n".join(lines), "  ") + "\n}"


def lognormal(length: FittedLength) -> str:
    return f"lognormal({rounded_duration(length.mean)}, {rounded_duration(length.deviation)})"


def rounded_duration(seconds: float) -> str:
    """A duration as text, with two significant figures, or three from 100 up."""
    unit, size = ("h", 3600) if seconds >= 18_000 else ("min", 60) if seconds >= 120 else ("s", 1)
    return f"{_figures(max(seconds, 0.1) / size)}{unit}"


def _figures(number: float) -> str:
    decimals = 0 if number >= 10 else 1 if number >= 1 else 3
    return f"{max(round(number, decimals), 0.001):.12g}"
