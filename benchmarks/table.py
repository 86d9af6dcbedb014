"""The rows of the benchmark table. A part is a module whose `rows()` yields them."""

from typing import NamedTuple


class Skipped(Exception):
    """Raised by a part that cannot go on here, with the reason and what to do."""


class Score(NamedTuple):
    figure: str = ""
    target: str = ""
    verdict: str = ""


class Row(NamedTuple):
    benchmark: str
    ours: str
    score: Score = Score()
    peer: str = ""


def at_most(limit, value, unit):
    return _judged(value, f"≤ {limit:,}", unit, value <= limit)


def at_least(limit, value, unit):
    return _judged(value, f"≥ {limit:,}", unit, value >= limit)


def untargeted(value, unit):
    return Score(f"{rounded(value)} {unit}")


def rounded(value):
    """To three digits, or to a whole number."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _judged(value, target, unit, met):
    return Score(f"{rounded(value)} {unit}", target, "met" if met else "MISSED")


def markdown(rows):
    lines = [("Benchmark", "Ours", "Peer", "Figure", "Target", "Verdict"), ("---",) * 6]
    lines += [(row.benchmark, row.ours, row.peer, *row.score) for row in rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
