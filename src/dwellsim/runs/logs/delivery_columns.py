"""Reads the columns `seq`, `reported` and `received`, as our own CSV has them."""

import re
from array import array
from collections.abc import Sequence
from contextlib import suppress
from datetime import tzinfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dwellsim.core.errors import quoted
from dwellsim.core.specs.stamps import (
    NOWHERE,
    STAMP_SPANS,
    Span,
    StampColumn,
    StampParser,
    whole_stamp,
    whole_stamp_spans,
)
from dwellsim.core.textfiles.tables import MISSING
from dwellsim.messages.rows import NEVER
from dwellsim.runs.logs.line_shapes import ShapedLines
from dwellsim.runs.tables import numpy_numbers

SEQ, REPORTED, RECEIVED = "seq", "reported", "received"
#: What a row has without such a column: no number, and no delay.
DEFAULTS = {SEQ: NEVER, REPORTED: 0, RECEIVED: 0}


def delivery_columns(headings: list[str], rows: Sequence[list[str]]) -> dict[str, int]:
    """The positions of those three columns, by name.

    Other programs use the same headings for other things, so the first rows are checked.
    """
    found = {name: headings.index(name) for name in DEFAULTS if name in headings}
    if "property" in headings and "text" in headings:
        return found
    return {
        name: column
        for name, column in found.items()
        if name != SEQ and any(_is_time(cell) for row in rows for cell in row[column : column + 1])
    }


def _is_time(cell: str) -> bool:
    with suppress(ValueError):
        return bool(whole_stamp(cell))
    return False


def delivery_spans(line: str, cells: list[Span], columns: dict[str, int], time: int) -> list[Span]:
    """Where a line has the cell of its time and its seq, and each other time's cell and parts.

    Raises ValueError unless all are plain.
    """
    if not columns:
        return []
    seq = cells[columns[SEQ]] if SEQ in columns else NOWHERE
    if SEQ in columns and not re.fullmatch("[0-9]{1,18}", line[slice(*seq)]):
        raise ValueError("its seq is not a plain number.")
    spans = [cells[time], seq]
    for cell in (cells[column] for name, column in columns.items() if name != SEQ):
        is_missing = line[slice(*cell)].strip().casefold() in MISSING
        spans += (
            [NOWHERE] * (1 + STAMP_SPANS) if is_missing else [cell, *whole_stamp_spans(line, cell)]
        )
    return spans


class DeliveryColumns:
    """A collector of those columns in one file. `time` is the position of the row's own time.

    It takes a block of lines at a time: `begin`, then `put` for each line that was split by itself,
    and then `keep`.
    """

    def __init__(self, columns: dict[str, int], time: int) -> None:
        self.time, self.seq = time, columns.get(SEQ)
        self.clocks = {name: column for name, column in columns.items() if name != SEQ}
        #: How many spans `delivery_spans` gives.
        self.width = 2 + len(self.clocks) * (1 + STAMP_SPANS)
        self.numbers, self.lost = array("q"), array("q")
        #: The times that differ from their row's own, with the number of each one's row.
        self.stamps = {name: (StampParser(), array("q")) for name in self.clocks}

    @property
    def has_delays(self) -> bool:
        return any(rows for _, rows in self.stamps.values())

    def begin(self, lines: ShapedLines, first: int, is_plain: NDArray[np.bool_]) -> None:
        """Read the plain lines, from the span `first` on. One that proves not to be is unmarked."""
        rows, size = np.flatnonzero(is_plain), len(is_plain)
        self._numbers, self._is_lost = np.full(size, NEVER), np.zeros(size, np.bool_)
        self._times: dict[str, tuple[StampColumn, NDArray[np.bool_]]] = {}
        if self.seq is not None:
            self._numbers[rows] = numpy_numbers(lines.text(first + 1, rows).cast(pa.int64()))
        own = lines.text(first, rows)
        for number, name in enumerate(self.clocks):
            cell, differs = first + 2 + number * (1 + STAMP_SPANS), np.zeros(size, np.bool_)
            differs[rows] = numpy_numbers(pc.not_equal(lines.text(cell, rows), own))
            if name == RECEIVED:
                self._is_lost = differs & (lines.lengths(cell) == 0)
            differs &= lines.lengths(cell) > 0
            stamps, is_valid = lines.stamps(cell + 1, np.flatnonzero(differs))
            is_plain &= is_valid | ~differs
            self._times[name] = stamps, differs

    def put(self, row: int, cells: list[str]) -> None:
        """Read one line of the block. If it is wrong, ValueError says why."""
        self._numbers[row] = NEVER if self.seq is None else _seq(cells[self.seq])
        for name, column in self.clocks.items():
            (stamps, differs), cell = self._times[name], cells[column]
            is_own = cell == cells[self.time]
            is_missing = not is_own and cell.strip().casefold() in MISSING
            differs[row] = not (is_own or is_missing)
            if differs[row]:
                stamps.put(row, *whole_stamp(cell))
            if name == RECEIVED:
                self._is_lost[row] = is_missing

    def keep(self, rows: NDArray[np.intp]) -> None:
        """Add these lines of the block."""
        numbers = np.arange(len(rows), dtype=np.int64) + len(self.numbers)
        for name, (stamps, differs) in self._times.items():
            self.stamps[name][0].add_all(stamps, rows[differs[rows]])
            self.stamps[name][1].frombytes(numbers[differs[rows]].tobytes())
        self.lost.frombytes(numbers[self._is_lost[rows]].tobytes())
        self.numbers.frombytes(self._numbers[rows].tobytes())

    def columns(
        self, time: NDArray[np.int64], zone: tzinfo, date_order: str | None
    ) -> tuple[dict[str, NDArray[np.int64]], dict[int, str]]:
        """The columns, with times as delays after the row's own; and each bad row's fault."""
        found = {} if self.seq is None else {SEQ: np.asarray(self.numbers)}
        faults: dict[int, str] = {}
        for name, (stamps, numbers) in self.stamps.items():
            times, rows = stamps.times(zone, date_order), np.asarray(numbers)
            found[name] = np.zeros(len(self.numbers), np.int64)
            found[name][rows[times.rows]] = times.time - time[rows[times.rows]]
            faults |= {numbers[number]: fault for number, fault in times.faults.items()}
        if RECEIVED in found:
            found[RECEIVED][np.asarray(self.lost)] = NEVER
        return found, faults


def _seq(cell: str) -> int:
    digits = cell if cell.isdecimal() else cell.strip().removesuffix(".0").removesuffix(",0")
    if digits.isdecimal() and len(digits) < 19:
        return int(digits)
    if digits.casefold() in MISSING:
        return NEVER
    raise ValueError(f"its seq, {quoted(cell)}, is not a whole number from 0.")
