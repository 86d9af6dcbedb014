"""Collects what was changed or left out in reading a city's data, to tell the user."""

from collections import Counter
from pathlib import PurePath

from dwellsim.core.errors import Problem, SourceLocation, quoted

_EXAMPLES = 3


class FeedNotes:
    """The flaws that were found in a feed: for each kind, its count and the first examples."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.examples: dict[str, list[str]] = {}
        #: The first part that could not be read. It is the error if nothing usable is left.
        self.first_fault: Problem | None = None

    def add(self, what: str, name: object, cause: str = "") -> None:
        """`name` is the user's own text, and `cause` is ready to be shown."""
        self.counts[what] += 1
        examples = self.examples.setdefault(what, [])
        if len(examples) < _EXAMPLES:
            example = quoted(name) + (f" ({cause.removesuffix('.')})" if cause else "")
            examples += [] if example in examples else [example]

    def add_fault(self, what: str, place: SourceLocation, cause: str) -> None:
        self.first_fault = self.first_fault or Problem(place, cause)
        self.add(what, place._replace(file=PurePath(place.file).name), cause)

    def sentences(self) -> list[str]:
        return [
            f"{what}: {count:,}. For example: {', '.join(self.examples[what])}."
            for what, count in self.counts.items()
        ]
