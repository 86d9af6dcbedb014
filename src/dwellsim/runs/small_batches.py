"""Joins small batches of rows, since making one an Arrow batch costs as much as 1,000 rows do."""

from typing import Any

import numpy as np

from dwellsim.messages.rows import Labels, Rows, Vocabulary, cells, labels
from dwellsim.runs.tables import FEW_ROWS, row_count

_MOST_JOINED = 5_000


class SmallBatches:
    """A buffer for the small batches of one table. It keeps all rows in their order."""

    def __init__(self, table: str) -> None:
        self.table, self.count = table, 0
        self._cells: dict[str, list[Any]] = {}
        self._text_columns: set[str] = set()

    def add(self, rows: Rows) -> list[Rows]:
        """Returns the batches that are to be passed on now."""
        texts = {name: each for name, each in rows.columns.items() if isinstance(each, Labels)}
        # A Vocabulary is written as its codes, which joining would lose.
        if row_count(rows) > FEW_ROWS or any(type(t.words) is Vocabulary for t in texts.values()):
            return [*self.drain(), rows]
        fits = self.count < _MOST_JOINED and self._cells.keys() == rows.columns.keys()
        ready = [] if fits else self.drain()
        for name, column in rows.columns.items():
            self._cells.setdefault(name, []).extend(cells(column))
        self._text_columns, self.count = set(texts), self.count + row_count(rows)
        return ready

    def drain(self) -> list[Rows]:
        """All that it holds as one batch, or no batch. It is then empty."""
        held, count, self._cells, self.count = self._cells, self.count, {}, 0
        columns = {
            name: labels(column) if name in self._text_columns else np.array(column)
            for name, column in held.items()
        }
        return [Rows(self.table, columns)] if count else []
