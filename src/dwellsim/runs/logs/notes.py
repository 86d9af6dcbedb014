"""Counts what is wrong in a log, and keeps the first few cases of each kind to show."""

from collections import Counter
from collections.abc import Sequence

from dwellsim.core.errors import Problem, SourceLocation, some

SHOWN, _NAMED = 10, 100


class LogNotes:
    """The problems found in a log, grouped by kind."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.cases: dict[str, list[Problem]] = {}

    def add(self, kind: str, place: SourceLocation, message: str) -> None:
        self.counts[kind] += 1
        cases = self.cases.setdefault(kind, [])
        if len(cases) < SHOWN:
            cases.append(Problem(place, message))

    def add_unshown(self, kind: str, count: int) -> None:
        """Count more cases of a kind whose first ones have been added."""
        if count:
            self.counts[kind] += count

    def texts(self) -> list[str]:
        """A note for each kind: its count, and then a line for each case."""
        texts = []
        for kind, count in self.counts.items():
            cases = sorted(self.cases[kind], key=lambda case: (case.place.file, case.place.line))
            more = [f"… and {count - len(cases):,} more."] if count > len(cases) else []
            texts.append("\n  ".join([f"{kind}: {count:,}", *map(str, cases), *more]))
        return texts


def listed(kind: str, names: Sequence[str]) -> list[str]:
    """A note that names them, if there are any."""
    return [f"{kind}: {some(names, _NAMED)}"] if names else []
