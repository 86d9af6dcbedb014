"""Reads a file's rows a column at a time. Each distinct cell is worked out once."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dwellsim.core.errors import InputError, SourceLocation
from dwellsim.core.specs.stamps import StampColumn, StampParser, whole_stamp
from dwellsim.core.textfiles.tables import cells_of
from dwellsim.runs.logs.clock_changes import note_ambiguous_hours
from dwellsim.runs.logs.lines import NumberedLines
from dwellsim.runs.logs.notes import SHOWN
from dwellsim.runs.logs.rows import UNREADABLE, LogReader

_Parsed = TypeVar("_Parsed")
#: What stands between cells once a row is split. A cell that holds it is refused later anyway.
BETWEEN_CELLS = "\x1f"
_SECONDS = r"^(?P<minute>.*\d:\d\d):(?P<seconds>[0-5]\d(?:\.\d+)?)(?P<suffix>[^\d:,.].*|)$"


def distinct(column: pa.Array) -> tuple[list[str], NDArray[np.int32]]:
    """The distinct texts of a column, and which of them each row has."""
    coded = column.dictionary_encode()
    return coded.dictionary.to_pylist(), coded.indices.to_numpy()


def joined(columns: Sequence[pa.Array], separator: str) -> pa.Array:
    return pc.binary_join_element_wise(*columns, pa.scalar(separator, columns[0].type))


class ColumnFile:
    """The rows of one file, and which of them can be read so far."""

    def __init__(self, reader: LogReader, file: str, lines: NumberedLines) -> None:
        self.reader, self.file, self.lines = reader, file, lines
        self.readable = np.ones(len(lines.number), np.bool_)
        self.first_fault: tuple[int, str] | None = None

    def place(self, row: int) -> SourceLocation:
        return SourceLocation(self.file, int(self.lines.number[row]))

    def note(self, kind: str, rows: NDArray[np.intp], message: Callable[[int], str]) -> None:
        for row in rows[:SHOWN].tolist():
            self.reader.notes.add(kind, self.place(row), message(row))
        self.reader.notes.add_unshown(kind, len(rows[SHOWN:]))

    def leave_out(
        self, bad: NDArray[np.bool_], message: Callable[[int], str], kind: str = UNREADABLE
    ) -> None:
        """Count these rows as faults, unless they have been left out already."""
        rows = np.flatnonzero(bad & self.readable)
        if len(rows) and not self.first_fault:
            self.first_fault = int(rows[0]), message(int(rows[0]))
        self.note(kind, rows, message)
        self.readable[rows] = False

    def check_any_left(self, advice: str) -> None:
        if self.readable.any():
            return
        if self.first_fault is None:
            raise InputError.at(self.file, f"this file has no rows. {advice}")
        row, message = self.first_fault
        raise InputError.at(self.place(row), f"{message} No row can be read. {advice}")

    def parsed(
        self, column: pa.Array, parse: Callable[[str], _Parsed]
    ) -> tuple[dict[int, _Parsed], NDArray[np.int32]]:
        """What each distinct text means, by its code; and each row's code.

        A row is left out if `parse` raises ValueError for its text.
        """
        texts, codes = distinct(column)
        found, faults = {}, {}
        for code in np.unique(codes[self.readable]).tolist():
            try:
                found[code] = parse(texts[code])
            except ValueError as error:
                faults[code] = str(error)
        self.leave_out(np.isin(codes, list(faults)), lambda row: faults[codes[row]])
        return found, codes

    def cells(self, separator: str, width: int) -> list[pa.Array]:
        """The first `width` columns. A row with values beyond them is left out."""
        text = self.lines.text
        has_quotes = pc.match_substring(text, '"')
        written, codes = distinct(text.filter(has_quotes))
        unquoted = [BETWEEN_CELLS.join(cells_of(line, separator)) for line in written]
        if separator == " ":
            text = pc.replace_substring_regex(pc.utf8_trim_whitespace(text), r"\s+", " ")
        text = pc.replace_substring(text, separator, BETWEEN_CELLS)
        text = pc.replace_with_mask(text, has_quotes, pa.array(unquoted, text.type).take(codes))
        padded = joined([text, pa.scalar("", text.type)], BETWEEN_CELLS * width)
        rows = pc.split_pattern(padded, BETWEEN_CELLS, max_splits=width)
        *cells, beyond = (
            pc.utf8_trim_whitespace(pc.list_element(rows, column)) for column in range(width + 1)
        )
        fault = f"this row has more cells than the {width} headings. With decimal commas, "
        self.leave_out(
            pc.match_substring_regex(beyond, rf"[^\s{BETWEEN_CELLS}]").to_numpy(False),
            lambda _: f"{fault}separate the cells with semicolons.",
        )
        return cells

    def on_dates(self, date: pa.Array, time: pa.Array) -> pa.Array:
        """Timestamps from a column of dates and one of times, unless those have dates too."""
        is_clock = pc.match_substring_regex(time, r"^\d\d?[:.]\d\d([^\d.]|\.\d\d$|$)")
        return pc.if_else(is_clock, joined([date, time], " "), time)

    def times(self, *columns: pa.Array) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """The Unix microseconds of each column, and whether each was written with no offset."""
        stamps, numbers = StampParser(), []
        for number, column in enumerate(columns):
            rows = self._add_stamps(column, stamps)
            numbers.append(rows + number * len(column))
        cell, count = np.concatenate(numbers), len(self.readable)
        lines = self.lines.number[cell % count]
        times = self.reader.times(stamps, lines, self.file)
        faults = {int(cell[row]) % count: fault for row, fault in times.faults.items()}
        self.leave_out(np.isin(np.arange(count), list(faults)), faults.__getitem__)
        note_ambiguous_hours(times.ambiguous, self.file, lines[times.rows], self.reader.notes)
        time = np.zeros(len(columns) * count, np.int64)
        local = np.zeros(len(time), np.bool_)
        time[cell[times.rows]], local[cell[times.rows]] = times.time, times.local
        return time.reshape(len(columns), count), local.reshape(len(columns), count)

    def _add_stamps(self, column: pa.Array, stamps: StampParser) -> NDArray[np.intp]:
        """Add the timestamps that are well formed, and return their rows."""
        parts = pc.extract_regex(column, _SECONDS)
        minute, seconds, suffix = parts.flatten()
        without_seconds = pc.coalesce(joined([minute, suffix], ""), column)
        found, codes = self.parsed(without_seconds, whole_stamp)
        rows = np.flatnonzero(self.readable)
        which = np.searchsorted(list(found), codes[rows])
        written = np.array([each[1] for each in found.values()], np.float64)[which]
        written += seconds.cast(pa.float64()).fill_null(0).to_numpy()[rows]
        minutes, later = [each[0] for each in found.values()], np.zeros(len(rows), np.int8)
        stamps.add_all(StampColumn(minutes, which.astype(np.int32), later, written))
        return rows
