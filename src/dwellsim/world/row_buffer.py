"""Gathers single rows into the batches that the writer takes."""

from collections.abc import Callable
from typing import Any

from dwellsim.messages.rows import RowFormat, Rows


class RowBuffer:
    """A buffer of final rows for one table. It passes them to `write` once it holds `size`.

    A model gives its own `hand_over` as `write`, and calls `flush` in its `catch_up`.
    """

    def __init__(
        self, row_format: RowFormat, write: Callable[[Rows], object], size: int = 10_000
    ) -> None:
        self.row_format, self.write, self.size = row_format, write, size
        self.rows: list[tuple[Any, ...]] = []

    def add(self, row: tuple[Any, ...]) -> None:
        self.rows.append(row)
        if len(self.rows) >= self.size:
            self.flush()

    def flush(self) -> None:
        if self.rows:
            self.write(self.row_format.batch(self.rows))
            self.rows = []
