"""Reads the columns `seq`, `reported` and `received`, as our own CSV has them."""

from array import array
from collections.abc import Sequence
from contextlib import suppress
from datetime import tzinfo
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import quoted
from dwellsim.core.specs.stamps import StampParser, whole_stamp
from dwellsim.core.textfiles.tables import MISSING
from dwellsim.messages.rows import NEVER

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


class DeliveryColumns:
    """A collector of those columns in one file. `time` is the position of the row's own time."""

    def __init__(self, columns: dict[str, int], time: int) -> None:
        self.time, self.seq = time, columns.get(SEQ)
        self.clocks = {name: column for name, column in columns.items() if name != SEQ}
        self.times_of = itemgetter(time, *self.clocks.values())
        self.numbers, self.lost = array("q"), array("q")
        #: The times that differ from their row's own, with the number of each one's row.
        self.stamps = {name: (StampParser(), array("q")) for name in self.clocks}

    def add(self, cells: list[str]) -> None:
        """Add a row. If it is wrong, nothing of it is kept, and ValueError says why."""
        number = NEVER if self.seq is None else _seq(cells[self.seq])
        if self.clocks and self.times_of(cells).count(cells[self.time]) <= len(self.clocks):
            self._add_times(cells)
        self.numbers.append(number)

    def _add_times(self, cells: list[str]) -> None:
        differing = [
            (name, None if cell.strip().casefold() in MISSING else whole_stamp(cell))
            for name, column in self.clocks.items()
            if (cell := cells[column]) != cells[self.time]
        ]
        for name, stamp in differing:
            if stamp:
                self.stamps[name][0].add(*stamp)
                self.stamps[name][1].append(len(self.numbers))
            elif name == RECEIVED:
                self.lost.append(len(self.numbers))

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
