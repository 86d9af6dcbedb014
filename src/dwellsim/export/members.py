"""The runs that an export is made from: a single one, or those of a batch or a corpus."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from dwellsim.core.errors import InputError
from dwellsim.runs.folder import Run

#: The split of each of ten groups in turn. Three groups are enough to have one of each.
_SPLITS = ("train", "test", "validation", *["train"] * 7)


class RunTag(NamedTuple):
    """What tells a run from the others of its batch or corpus. That of a single run is empty."""

    #: Its home; or its number, seed and parameters in a batch.
    keys: Mapping[str, str | float | None] = {}
    #: Runs that have the same group are never in different splits.
    group: int | None = None

    @property
    def number(self) -> int:
        return int(next(iter(self.keys.values()), None) or 0)

    @property
    def prefix(self) -> str:
        """What stands before its names and ids in a log of many runs, such as `home3/`."""
        return f"{next(iter(self.keys))}{self.number}/" if self.keys else ""

    @property
    def split(self) -> str | None:
        return None if self.group is None else split_of(self.group)


class ManyRuns(Protocol):
    """A batch or a corpus, as an export sees it."""

    name: str
    path: Path

    @property
    def done(self) -> int: ...

    def members(self) -> Iterator[tuple[Run, RunTag]]: ...


def split_of(group: int) -> str:
    return _SPLITS[group % len(_SPLITS)]


def members_of(source: Run | ManyRuns) -> Iterator[tuple[Run, RunTag]]:
    if isinstance(source, Run):
        return iter([(source, RunTag())])
    if not source.done:
        raise InputError.at(str(source.path), "no run in it is complete yet. Resume it first.")
    return source.members()
