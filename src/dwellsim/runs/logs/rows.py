"""Reads one file of a log into columns, and notes each row that cannot be read."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import InputError, SourceLocation, counted, quoted
from dwellsim.core.options import Option
from dwellsim.core.specs.dates import UnclearDate
from dwellsim.core.specs.stamps import AmbiguousRows, ParsedTimes, StampParser, undated
from dwellsim.core.textfiles.tables import HEAD, has_decimal_commas, is_blank
from dwellsim.core.values import state_number
from dwellsim.runs.logs.cells import RowContent
from dwellsim.runs.logs.delivery_columns import DeliveryColumns
from dwellsim.runs.logs.facts import SensorFacts
from dwellsim.runs.logs.layouts import FORM, HeadedLayout, LogLayout, is_row, layout_of
from dwellsim.runs.logs.lines import LineReader, first_characters
from dwellsim.runs.logs.notes import LogNotes
from dwellsim.runs.logs.row_collector import RowCollector

UNREADABLE, TITLES = "Rows that cannot be read", "Lines above the first row, taken for a title"
UNUSED = "Files with columns that are not imported"
ROUNDED = "Files whose times have no seconds, which a spreadsheet may have dropped"
SAMPLE = 1_000_000  # characters, among which decimal commas are looked for
#: If this many ONs and OFFs all come on the minute, it is not by chance.
_ROUNDING_EVIDENCE = 20


class LogRows(NamedTuple):
    """The readable rows of one file. If the file has the newest first, they are reversed."""

    #: In Unix microseconds.
    time: NDArray[np.int64]
    #: An index into a list of `RowContent`. Rows repeat themselves, so each is worked out once.
    content: NDArray[np.int32]
    line: NDArray[np.int32]
    #: Whether its time was written with no offset.
    local: NDArray[np.bool_]
    ambiguous: list[AmbiguousRows]
    #: Those that the file has of `seq`, and of the delays to `reported` and `received`.
    delivery: dict[str, NDArray[np.int64]]


class LogReader:
    """The reader of all files of one log. They share `contents`."""

    def __init__(self, date_order: str | None, zone: ZoneInfo, notes: LogNotes) -> None:
        self.date_order, self.zone, self.notes = date_order, zone, notes
        self.contents: list[RowContent] = []
        self.lines = LineReader()
        #: What the files say of their sensors, by name.
        self.facts: dict[str, SensorFacts] = {}
        #: A sentence on what became of each file's rows, and further ones on the whole log.
        self.accounts: list[str] = []
        self.remarks: list[str] = []
        #: Whether any file has a heading row, and whether all are our own CSV.
        self.headed, self.ours = False, True
        self.first_fault: tuple[int, str] | None = None

    def read(self, path: Path) -> tuple[LogRows, LogLayout, int]:
        """Read a file whose rows have one time each. It also gives how many rows there were."""
        file, first = str(path), len(self.contents)
        self.first_fault = None
        unreadable = self.notes.counts[UNREADABLE]
        commas = has_decimal_commas(first_characters(path, SAMPLE))
        head = list(islice(LineReader().one_by_one(path), HEAD))
        layout, above = layout_of(head, file)
        headed = layout if isinstance(layout, HeadedLayout) else None
        self.note_titles(head[:above], file, headed=bool(headed))
        self.headed |= bool(headed)
        self.ours &= bool(headed and headed.ours)
        if headed and headed.unused:
            self.notes.add(UNUSED, SourceLocation(file, above), ", ".join(headed.unused))
        found = RowCollector(layout, self.contents, commas)
        for block in self.lines.blocks(path):
            for number, fault in found.add(block, above):
                self._note_unreadable(file, number, fault)
        stamps, line_of, deliveries = found.stamps, found.line_of, found.deliveries
        times = self.times(stamps, line_of, file)
        for row, fault in times.faults.items():
            self._note_unreadable(file, line_of[row], fault)
        if not len(times.time):
            raise self._no_rows(file)
        codes = np.asarray(found.content_of)[times.rows]
        if not stamps.has_seconds:
            self._note_rounding(codes, SourceLocation(file, line_of[0]))
        if all(each.text is None and each.value != each.value for each in self.contents[first:]):
            raise InputError.at(SourceLocation(file, line_of[0]), f"no row has a value. {FORM}")
        delivery = self._delivery(deliveries, times, line_of, file) if deliveries else {}
        numbers = np.asarray(line_of)[times.rows]
        rows = len(codes) + self.notes.counts[UNREADABLE] - unreadable
        read = LogRows(times.time, codes, numbers, times.local, times.ambiguous, delivery)
        return read, layout, rows

    def account(
        self, file: str, form: str, rows: int, used: int, readings: int = 0, activities: int = 0
    ) -> None:
        """Say what became of a file's rows, of which `used` could be read."""
        made = [counted(readings, "reading")] if readings or not activities else []
        made += [f"{activities:,} activit{'y' if activities == 1 else 'ies'}"] if activities else []
        left_out = f", less {rows - used:,} left out" if rows > used else ""
        self.accounts.append(
            f"{file} ({form}): {' and '.join(made)} from {counted(rows, 'row')}{left_out}."
        )

    def add_two_state_sensor(self, name: str, facts: SensorFacts, stated_type: str | None) -> None:
        """Add two contents for a sensor whose rows have no states: at rest, and active."""
        self.facts[name], self.ours = facts, False
        is_contact = (stated_type or facts.type) == "contact"
        for state in ("CLOSED", "OPEN") if is_contact else ("OFF", "ON"):
            self.contents.append(RowContent(name, np.nan, state, None, None, ()))

    def _delivery(
        self, deliveries: DeliveryColumns, times: ParsedTimes, lines: Sequence[int], file: str
    ) -> dict[str, NDArray[np.int64]]:
        time = np.zeros(len(lines), np.int64)
        if deliveries.has_delays:
            time[times.rows] = times.time
        try:
            columns, faults = deliveries.columns(time, self.zone, self.date_order)
        except UnclearDate as error:
            advice = f"Choose its date order ({Option.DATE_ORDER})."
            raise InputError.at(file, f"{error} {advice}") from None
        for row in sorted(faults.keys() - times.faults.keys()):
            raise InputError.at(
                SourceLocation(file, lines[row]), f"in reported or received, {faults[row]}"
            )
        return {name: column[times.rows] for name, column in columns.items()}

    def times(
        self, stamps: StampParser, lines: Sequence[int] | NDArray[np.int32], file: str
    ) -> ParsedTimes:
        try:
            return stamps.times(self.zone, self.date_order)
        except UnclearDate as error:
            choices = " or ".join(map(Option.DATE_ORDER.set_to, error.orders))
            advice = f"Choose its date order (with {choices})."
            place = SourceLocation(file, int(lines[stamps.first_on(error.text)]))
            raise InputError.at(place, f"{error} {advice}") from None

    def _note_rounding(self, codes: NDArray[np.int32], place: SourceLocation) -> None:
        pulsing = np.array([state_number(each.text) is not None for each in self.contents])
        if pulsing[codes].sum() >= _ROUNDING_EVIDENCE:
            self.notes.add(ROUNDED, place, "every ON and OFF is on the minute.")

    def note_titles(self, lines: list[str], file: str, headed: bool) -> None:
        for number, line in enumerate(lines[: len(lines) - headed], 1):
            if is_row(line) and not headed:
                self._note_unreadable(file, number, undated(line))
            elif not is_blank(line):
                self.notes.add(TITLES, SourceLocation(file, number), quoted(line.strip()))

    def _note_unreadable(self, file: str, line: int, message: str) -> None:
        self.first_fault = self.first_fault or (line, message)
        self.notes.add(UNREADABLE, SourceLocation(file, line), message)

    def _no_rows(self, file: str) -> InputError:
        if self.first_fault is None:
            return InputError.at(file, f"this log has no rows. {FORM}")
        line, message = self.first_fault
        return InputError.at(SourceLocation(file, line), f"{message} No row can be read. {FORM}")
