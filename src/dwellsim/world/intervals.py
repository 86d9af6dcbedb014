"""Writes `activities`, and people's rows of `incidents`."""

from typing import TYPE_CHECKING

from dwellsim.core.categories import category_of
from dwellsim.devs import Population
from dwellsim.messages.home import IntervalMark
from dwellsim.messages.rows import INTERVALS, Interval
from dwellsim.world.row_buffer import RowBuffer

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class IntervalRecorder(Population):
    """The recorder of intervals.

    It pairs starts with ends. An activity that takes no time leaves no row.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.marks = self.input_port("marks")
        self.open: dict[tuple[str, str], list[IntervalMark]] = {}
        self.closed = {table: RowBuffer(each, self.hand_over) for table, each in INTERVALS.items()}

    def external(self, elapsed: int, bag: "Bag") -> None:
        for mark in bag[self.marks]:
            begun = self.open.setdefault((mark.table, mark.subject), [])
            if mark.starts:
                around = (begun[-1].category if begun else None) or "other"
                begun.append(
                    mark._replace(category=mark.category or category_of(mark.name, around))
                )
            else:
                same = (
                    n
                    for n, start in enumerate(begun)
                    if (start.name, start.detail) == (mark.name, mark.detail)
                )
                self._close(begun, max(same), mark.time)

    def catch_up(self) -> None:
        for rows in self.closed.values():
            rows.flush()

    def going_on(self, table: str, end: int) -> list[Interval]:
        """The rows of that table which have begun and not ended, as if they ended at `end`."""
        return [
            Interval(mark.subject, mark.name, mark.time, end, depth, mark.detail, mark.category)
            for begun in self.open.values()
            for depth, mark in enumerate(begun)
            if mark.table == table
        ]

    def finish(self, end: int) -> None:
        """Close what is still going on when the run ends."""
        for begun in self.open.values():
            while begun:
                self._close(begun, len(begun) - 1, end)
        self.catch_up()

    def _close(self, begun: list[IntervalMark], depth: int, end: int) -> None:
        table, subject, name, start, _, detail, category = begun.pop(depth)
        if end > start or table == "incidents":
            self.closed[table].add(Interval(subject, name, start, end, depth, detail, category))
