"""Reads the file that a `replay` model plays: a column of times, and one for each series."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from dwellsim.conditions import typed
from dwellsim.errors import InputError, Place, quoted, unknown
from dwellsim.specs import parse_duration, plain_name
from dwellsim.specs.calendar import Calendar
from dwellsim.specs.moments import parse_moment
from dwellsim.units import MILLISECOND

Series = list[tuple[int, float | str]]

_SEPARATORS = "\t;|, "  # a comma may be a decimal mark, and a space part of a date
_UNIT = re.compile(r"[(\[_ ](ms|s|sec|seconds|min|minutes|h|hours)[)\]]?$|^(ms|minutes|hours)$")
_TIME = re.compile(r"(time|timestamp|date|datetime|when|t|seconds|ms|minutes|hours)(?![a-z0-9])")
_EMPTY = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")


class _Row(NamedTuple):
    line: int
    cells: list[str]


class Recording:
    """The headings are the fullest row above the first with a number in it; the rest is a title."""

    def __init__(self, text: str, file: str, calendar: Calendar) -> None:
        self.file, self.calendar = file, calendar
        rows = list(self._rows(text))
        first = next((n for n, row in enumerate(rows) if _has_data(row)), None)
        if first is None:
            raise InputError.at(file, "no row has a time and a value. Write rows like 2.5,20.1")
        above = [row.cells for row in rows[:first] if len(row.cells) > 1]
        units = above.pop() if len(above) > 1 and all(map(_is_unit, above[-1])) else []
        self.rows, self.headings = rows[first:], list(map(plain_name, above[-1] if above else []))
        self.width = len(self.headings) or max(len(row.cells) for row in self.rows[:2])
        timed = (n for n, name in enumerate(self.headings) if _TIME.match(name.casefold()))
        self.clock = next(timed, 0)
        said = " ".join(self.headings[self.clock :][:1] + units[self.clock :][:1]).casefold()
        unit = _UNIT.search(said)
        self.unit = unit and (unit[1] or unit[2])

    def series(self, column: str | None, played: bool = True) -> Series:
        """One that is not `played` may be from before the run."""
        index = self._index(column)
        found: list[tuple[int, float | str, int]] = []
        for line, cells in self.rows:
            try:
                if len(cells) > self.width:
                    raise ValueError(
                        f"this row has {len(cells)} cells, and the first has {self.width}. With "
                        "decimal commas, separate the cells with semicolons."
                    )
                cells = cells + [""] * (self.width - len(cells))
                time = self._time(cells[self.clock], first=not found)
                if played and time < 0:
                    start = f"{self.calendar.start:%Y-%m-%d %H:%M}"
                    raise ValueError(
                        f"{cells[self.clock]} is before the run starts, at {start}. Move its start."
                    )
                if cells[index].casefold() not in _EMPTY:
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
                if cells and not re.match(r"#(?![A-Z/0]+[!?]?$)|```", cells[0]):  # a comment
                    yield _Row(reader.line_num, cells)
        except csv.Error as error:
            raise InputError.at(Place(self.file, reader.line_num), f"{error}.") from None

    def _index(self, column: str | None) -> int:
        names = {n: name for n, name in enumerate(self.headings) if name and n != self.clock}
        if column is None and (len(names) == 1 or self.width == 2):
            return next(iter(names), 1)
        if column is None or not names:
            choices = ", ".join(names.values())
            advice = f"Name one with column: {choices}." if names else "Add a heading row."
            raise InputError.at(self.file, f"it is not clear which column to play. {advice}")
        same = [n for n, name in names.items() if name == column]
        same = same or [n for n, name in names.items() if _loose(name) == _loose(column)]
        if len(same) > 1:
            raise InputError.at(self.file, f"two columns are headed {quoted(column)}.")
        if not same:
            raise InputError.at(self.file, unknown("column", column, names.values()))
        return same[0]

    def _time(self, cell: str, first: bool) -> int:
        # Cadmium writes hours:minutes:seconds:milliseconds.
        if clock := re.fullmatch(r"(\d{1,6}):(\d\d):(\d\d(?:[.,]\d+)?)(?::(\d{3}))?", cell):
            hours, minutes, seconds, milli = clock.groups("0")
            whole = parse_duration(f"{hours}h {minutes}min {seconds.replace(',', '.')}s")
            return whole + int(milli) * MILLISECOND
        if re.fullmatch(r"\d+:\d\d", cell):
            raise ValueError(f"{quoted(cell)} may be hours or minutes. Write it like 00:{cell}.")
        if len(re.findall(r"[-/.: ]+", cell)) < 2 or re.search(r"\d ?(s|ms|min|h|d)\b", cell):
            if first and not self.unit and re.fullmatch(r"\d{5,}([.,]\d*)?", cell):
                raise ValueError(
                    f"{cell} may be a spreadsheet's date or a Unix time. Write dates out, or if "
                    "it is seconds from the start, head the column time_s."
                )
            return parse_duration(_point(cell), self.unit or "s")
        return self.calendar.offset_of(parse_moment(cell))


def _has_data(row: _Row) -> bool:
    numeric = r"[-+]?\.?\d[\d\W]*(ms|s|min|h|d|T[\d\W]+Z?)?$|[A-Za-z]{3,9}\.? \d\d?,? \d{4}"
    return len(row.cells) > 1 and any(re.match(numeric, cell) for cell in row.cells)


def _is_unit(cell: str) -> bool:
    return bool(re.fullmatch(r"[(\[].*[)\]]|-?|s|ms|min|h|°?[CFK]|%|ppm|lx|W", cell))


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
