"""How a layer shows its part of a stored run: in the terminal, in comparisons and in the report."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from dwellsim.core.blocks import PageBlock
from dwellsim.core.specs import Spec
from dwellsim.messages.tables import Table
from dwellsim.space.site import Site

if TYPE_CHECKING:
    from dwellsim.core.drawing.scales import Scale
    from dwellsim.world.floor_drawing import FloorDrawing

Sections = TypeVar("Sections", bound=Spec)
#: The number of equal stretches of time that a chart cuts a run into.
BINS = 1_000
#: How many entries of one kind are listed in the terminal, and compared between runs.
MOST_LISTED, MOST_COMPARED = 6, 20
#: How many of the worst rows a planner's table shows in the report.
WORST_ROWS = 10
#: How many of them a sentence names.
MOST_NAMED = 3


class StoredRun(Protocol):
    """What a layer sees of a run folder. It may be incomplete, or imported from a real log."""

    #: All of run.json, and its summary. Either may lack a layer's entries.
    info: dict[str, Any]
    summary: dict[str, Any]
    start: datetime
    end: datetime

    def parts(self, table: str) -> list[Path]:
        """The Parquet files of a table."""


class ReportContext(Protocol):
    """What a layer makes its blocks of the report with."""

    @property
    def run(self) -> StoredRun: ...

    @property
    def site(self) -> Site | None:
        """The run's plan with its objects, if it has a building."""

    def sections(self, kind: type[Sections]) -> Sections:
        """The common keys of a scenario with a building, and those that are marked OF_PLAN."""

    def rows(self, query: str, **values: object) -> Iterator[tuple[Any, ...]]:
        """The answer to SQL over the run's tables. Pass users' text as `$name`, in `values`."""

    def columns(self, query: str, **values: object) -> list[Any]:
        """The same answer, as a NumPy array for each column. Leave no nulls in it."""

    def has_rows(self, table: Table) -> bool:
        """Whether the run has rows in this table, and not a plug-in's table of the same name."""

    def people(self) -> list[str]:
        """The names of everyone who was simulated."""

    def floor_drawing(self, is_large: bool = False) -> "FloorDrawing":
        """A new drawing of the plan to draw on."""

    def time_scale(self) -> "Scale":
        """The axis of a Chart that spans the run, in seconds since 1970."""

    def time_bin(self) -> str:
        """SQL for the bin that a row's `time` is in, from 0 up to BINS - 1."""

    def estimated_collection_bytes(self, time: int, one_in: int) -> int:
        """The bytes of the collection at that time, as estimated from one thing in so many."""

    def collection_size(self, time: int) -> tuple[int, int, int]:
        """The bytes, files and folders of the run's collection for search at that time."""


class LayerResults:
    """One layer's part of a stored run. A subclass overrides what it has to show."""

    def __init__(self, run: StoredRun) -> None:
        self.run, self.summary = run, run.summary

    def lines(self) -> Mapping[str, str]:
        """What `dwellsim run` prints at its end, by label. An empty text is left out."""
        return {}

    def figures(self) -> Iterable[tuple[str, float | None]]:
        """The numbers by which runs are compared, each with its label."""
        return ()

    def concerns(self, report: ReportContext) -> Iterable[str]:
        """A sentence on each thing that a planner must act on. The report opens with these."""
        return ()

    def planning(self, report: ReportContext) -> Iterable[PageBlock]:
        """Its blocks for planners, which come before those of `report`."""
        return ()

    def report(self, report: ReportContext) -> Iterable[PageBlock]:
        """Its blocks of the report. Import Matplotlib in here, since it is slow to load."""
        return ()

    def entries(self, key: str) -> list[tuple[str, Any]]:
        """The first entries of a mapping in the summary."""
        return list(self.summary.get(key, {}).items())[:MOST_COMPARED]


def listed_lines(entries: Mapping[str, Any], describe: Callable[[Any], str]) -> str:
    """A line for each of the first entries, and one that counts the rest."""
    lines = [f"{name}: {describe(entry)}" for name, entry in list(entries.items())[:MOST_LISTED]]
    more = [f"and {len(entries) - MOST_LISTED:,} more"] if len(entries) > MOST_LISTED else []
    return "\n".join(lines + more)


def only_worst(count: int, table: str) -> str:
    """A sentence to add to a paragraph, if the report shows only the worst of that many rows."""
    return f" These are the worst {WORST_ROWS}; the table “{table}” has all." * (count > WORST_ROWS)
