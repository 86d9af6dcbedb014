"""Reads one file of a log into columns, and notes each row that cannot be read."""

import io
from array import array
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from dwellsim import limits
from dwellsim.errors import InputError, Place, quoted
from dwellsim.runs.logs.cells import Content, content
from dwellsim.runs.logs.layouts import FORM, Headed, is_row, layout_of
from dwellsim.runs.logs.notes import Notes
from dwellsim.specs.dates import UnclearDate
from dwellsim.specs.stamps import Stamps, Times, undated
from dwellsim.textfiles.tables import HEAD, has_decimal_commas, is_blank
from dwellsim.textfiles.text import lines_in, opened, start_of

UNREAD, TITLES = "Rows that cannot be read", "Lines above the first row, taken for a title"
UNUSED = "Files with columns that are not imported"
ROUNDED = "Files whose times have no seconds, which a spreadsheet may have dropped"
_SAMPLE = 1_000_000  # characters, among which decimal commas are looked for
#: So many ONs and OFFs do not all come on the minute by chance.
_NO_CHANCE = 20


class Rows(NamedTuple):
    #: In Unix microseconds.
    time: NDArray[np.int64]
    #: An index into a list of `Content`. Rows repeat themselves, so each is worked out once.
    content: NDArray[np.int32]
    line: NDArray[np.int32]


class Reader:
    """Reads the files of one log."""

    def __init__(self, date_order: str | None, zone: ZoneInfo, notes: Notes) -> None:
        self.date_order, self.zone, self.notes = date_order, zone, notes
        self.contents: list[Content] = []
        self.lines_left = limits.LOG_ROWS

    def read(self, path: Path) -> Rows:
        file = str(path)
        self.first_fault: tuple[int, str] | None = None
        known: dict[Hashable, int] = {}
        stamps, content_of, line_of = Stamps(), array("i"), array("i")
        commas = has_decimal_commas(start_of(path, _SAMPLE))
        lines = self._lines(path)
        head = list(islice(lines, HEAD))
        layout, above = layout_of(head, file)
        self._note_titles(head[:above], file, headed=isinstance(layout, Headed))
        if isinstance(layout, Headed) and layout.unused:
            self.notes.add(UNUSED, Place(file, above), ", ".join(layout.unused))
        for number, line in enumerate(chain(head[above:], lines), above + 1):
            try:
                minute, seconds, rest = layout.split(line)
                if (code := known.get(rest)) is None:
                    self.contents.append(content(layout.cells(rest), commas))
                    code = known[rest] = len(self.contents) - 1
            except ValueError as error:
                if not is_blank(line):
                    self._unread(file, number, str(error))
                continue
            stamps.add(minute, seconds)
            content_of.append(code)
            line_of.append(number)
        times = self._times(stamps, line_of, file)
        if not len(times.rows):
            raise self._no_rows(file)
        codes = np.asarray(content_of)[times.rows]
        if not any(stamps.seconds):
            self._note_rounding(codes, Place(file, line_of[0]))
        return Rows(times.time, codes, np.asarray(line_of)[times.rows])

    def _times(self, stamps: Stamps, lines: Sequence[int], file: str) -> Times:
        try:
            times = stamps.times(self.zone, self.date_order)
        except UnclearDate as error:
            advice = f"Settle it with --date-order {' or --date-order '.join(error.orders)}."
            place = Place(file, lines[stamps.first_on(error.text)])
            raise InputError.at(place, f"{error} {advice}") from None
        for row, fault in times.faults.items():
            self._unread(file, lines[row], fault)
        return times

    def _note_rounding(self, codes: NDArray[np.int32], place: Place) -> None:
        pulsing = np.array([each.text in ("ON", "OFF") for each in self.contents])
        if pulsing[codes].sum() >= _NO_CHANCE:
            self.notes.add(ROUNDED, place, "every ON and OFF is on the minute.")

    def _lines(self, path: Path) -> Iterator[str]:
        """A byte that is not UTF-8 spoils only its own row."""
        with opened(path) as data, io.TextIOWrapper(data, "utf-8-sig", "replace") as stream:
            for number, line in enumerate(lines_in(stream, str(path)), 1):
                if number == 1 and ("\0" in line or line.startswith("\ufffd\ufffd")):
                    message = "this is not UTF-8 text. Unpack it, or save it as CSV in UTF-8."
                    raise InputError.at(str(path), message)
                self.lines_left -= 1
                if self.lines_left < 0:
                    message = f"the log is over the limit of {limits.LOG_ROWS:,} lines."
                    raise InputError.at(str(path), f"{message} Take a part of it.")
                yield line

    def _note_titles(self, lines: list[str], file: str, headed: bool) -> None:
        for number, line in enumerate(lines[: len(lines) - headed], 1):
            if is_row(line) and not headed:
                self._unread(file, number, undated(line))
            elif not is_blank(line):
                self.notes.add(TITLES, Place(file, number), quoted(line.strip()))

    def _unread(self, file: str, line: int, message: str) -> None:
        self.first_fault = self.first_fault or (line, message)
        self.notes.add(UNREAD, Place(file, line), message)

    def _no_rows(self, file: str) -> InputError:
        if self.first_fault is None:
            return InputError.at(file, f"this log has no rows. {FORM}")
        line, message = self.first_fault
        return InputError.at(Place(file, line), f"{message} No row can be read. {FORM}")
