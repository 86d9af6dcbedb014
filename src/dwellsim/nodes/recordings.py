"""Reads the file that a `replay` model plays: times, then a column for each series."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from dwellsim.errors import InputError, Place, quoted, unknown
from dwellsim.nodes.kinds import typed
from dwellsim.specs import parse_duration, plain_name
from dwellsim.specs.calendar import Calendar
from dwellsim.specs.moments import parse_moment
from dwellsim.units import MILLISECOND

Series = list[tuple[int, float | str]]

_SEPARATORS = "\t;|, "  # a comma may be a decimal mark, and a space part of a date
_UNIT = re.compile(r"[(\[_ ](ms|s|sec|seconds|min|minutes|h|hours)[)\]]?$|^(ms|minutes|hours)$")
_EMPTY = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")


class _Row(NamedTuple):
    line: int
    cells: list[str]


class Recording:
    """Rows above the last one that has no time are a title, and that one holds the headings."""

    def __init__(self, text: str, file: str, calendar: Calendar) -> None:
        self.file, self.calendar, self.unit = file, calendar, "s"
        rows = list(self._rows(text))
        first = next((n for n, row in enumerate(rows) if _starts_with_time(row)), None)
        if first is None:
            raise InputError.at(file, "no row has a time, then a value. Write rows like 2.5,20.1")
        self.rows = rows[first:]
        self.headings = [plain_name(cell) for cell in rows[first - 1].cells] if first else []
        if len(self.headings) < 2:
            self.headings = []
        elif unit := _UNIT.search(self.headings[0].casefold()):
            self.unit = unit[1] or unit[2]
        self.width = len(self.headings) or len(self.rows[0].cells)

    def series(self, column: str | None) -> Series:
        index, found = self._index(column), []
        for line, cells in self.rows:
            try:
                if len(cells) > self.width:
                    raise ValueError(
                        f"this row has {len(cells)} cells, and the first has {self.width}. With "
                        "decimal commas, separate the cells with semicolons."
                    )
                time = self._time(cells[0])
                if index < len(cells) and cells[index].casefold() not in _EMPTY:
                    found.append((time, _value(cells[index]), line))
            except ValueError as error:
                raise InputError.at(Place(self.file, line), str(error)) from None
        if not found:
            raise InputError.at(self.file, f"the column {quoted(column or index + 1)} is empty.")
        words = [(value, line) for _, value, line in found if isinstance(value, str)]
        if 0 < len(words) < len(found):
            message = f"{quoted(words[0][0])} is not a number, and others in its column are."
            raise InputError.at(Place(self.file, words[0][1]), message)
        return sorted(((time, value) for time, value, _ in found), key=lambda row: row[0])

    def _rows(self, text: str) -> Iterator[_Row]:
        last = next((line for line in reversed(text.split("\n")) if re.match(r"\W*\d", line)), "")
        bare = re.sub(r'"[^"]*"', "", last).strip()
        separator = next((each for each in _SEPARATORS if each in bare), ",")
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                cells = [cell.strip() for cell in cells]
                while cells and not cells[-1]:
                    cells.pop()
                if cells and not cells[0].startswith("#"):
                    yield _Row(reader.line_num, cells)
        except csv.Error as error:
            raise InputError.at(Place(self.file, reader.line_num), f"{error}.") from None

    def _index(self, column: str | None) -> int:
        names = self.headings[1:]
        if column is None and self.width == 2:
            return 1
        if column is None or not names:
            advice = f"Name one with column: {', '.join(names)}." if names else "Add a heading row."
            raise InputError.at(self.file, f"it is not clear which column to play. {advice}")
        same = [n for n, name in enumerate(names, 1) if name == column]
        same = same or [n for n, name in enumerate(names, 1) if _loose(name) == _loose(column)]
        if len(same) > 1:
            raise InputError.at(self.file, f"two columns are headed {quoted(column)}.")
        if not same:
            raise InputError.at(self.file, unknown("column", column, names))
        return same[0]

    def _time(self, cell: str) -> int:
        # Cadmium writes hours:minutes:seconds:milliseconds.
        if clock := re.fullmatch(r"(\d{1,6}):(\d\d):(\d\d(?:[.,]\d+)?)(?::(\d{3}))?", cell):
            hours, minutes, seconds, milli = clock.groups("0")
            whole = parse_duration(f"{hours}h {minutes}min {seconds.replace(',', '.')}s")
            return whole + int(milli) * MILLISECOND
        if re.fullmatch(r"\d+:\d\d", cell):
            raise ValueError(f"{quoted(cell)} may be hours or minutes. Write it like 00:{cell}.")
        if len(re.findall(r"[-/.: ]+", cell)) < 2 or re.search(r"\d ?(s|ms|min|h|d)\b", cell):
            return parse_duration(_point(cell), self.unit)
        time = self.calendar.offset_of(parse_moment(cell))
        if time < 0:
            start = f"{self.calendar.start:%Y-%m-%d %H:%M}"
            raise ValueError(f"{cell} is before the run starts, at {start}. Move its start.")
        return time


def _starts_with_time(row: _Row) -> bool:
    return len(row.cells) > 1 and bool(
        re.match(r"-?\.?\d|[A-Za-z]{3,9}\.? \d\d?,? \d{4}", row.cells[0])
    )


def _loose(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.casefold())


def _point(cell: str) -> str:
    """With a decimal comma as a point."""
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", cell):
        raise ValueError(
            f"in {quoted(cell)} the comma may mark decimals or thousands. Use a point."
        )
    return cell.replace(",", ".") if re.fullmatch(r"[+-]?\d*,\d+(e[+-]?\d+)?", cell, re.I) else cell


def _value(cell: str) -> float | str:
    value = typed(_point(cell.replace("\N{MINUS SIGN}", "-")))
    if isinstance(value, str) and re.match(r"[+-]?\.?\d", value):
        raise ValueError(f"{quoted(cell)} is not a plain number. Leave out units and separators.")
    return value
