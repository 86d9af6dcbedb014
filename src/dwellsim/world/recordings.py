"""Reads the file that a `replay` model plays: a column of times, and one for each series."""

import re
from datetime import UTC
from functools import cached_property

import numpy as np

from dwellsim.core.conditions import parse_value
from dwellsim.core.errors import InputError, SourceLocation, at_option, quoted, unknown
from dwellsim.core.specs import parse_duration
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.dates import DATE, UnclearDate
from dwellsim.core.specs.stamps import STAMP, UNIX, StampParser, whole_stamp
from dwellsim.core.textfiles import tables
from dwellsim.core.textfiles.tables import Row
from dwellsim.core.units import MILLISECOND, SECOND
from dwellsim.core.values import MISSING_WORDS

Series = list[tuple[int, float | str]]

_UNIT = re.compile(r"[(\[_ ](ms|s|sec|seconds|min|minutes|h|hours)[)\]]?$|^(ms|minutes|hours)$")
#: A capital T is a temperature.
_TIME = re.compile(
    r"(?i:time|timestamp|date|datetime|when|seconds|ms|minutes|hours)(?![A-Za-z0-9])"
    r"|t($|[ _(\[]+(ms|s|min|h)\b)"
)
_DAY = re.compile(rf"(?!\d+$){DATE}", re.VERBOSE | re.IGNORECASE)
#: Cadmium writes hours:minutes:seconds:milliseconds.
_ELAPSED = re.compile(r"(\d{1,6}):(\d\d):(\d\d(?:[.,]\d+)?)(?::(\d{3}))?")
_EMPTY = (*tables.MISSING, *MISSING_WORDS.casefold().split("|"), "-")


class Recording:
    """The headings are the row above the first with a number in it; the rest is a title."""

    def __init__(self, text: str, file: str, calendar: Calendar) -> None:
        self.file, self.calendar = file, calendar
        self.decimal_commas = tables.has_decimal_commas(text)
        rows = _rows(text, file)
        first = next((n for n in range(_headed(rows), len(rows)) if _has_data(rows[n])), None)
        if first is None:
            raise InputError.at(file, "no row has a time and a value. Write rows like 2.5,20.1")
        above = [row.cells for row in rows[:first] if len(row.cells) > 1]
        units = above.pop() if len(above) > 1 and all(map(_is_unit, above[-1])) else []
        self.headings = list(map(tables.plain_text, above[-1] if above else []))
        self.width = len(self.headings) or max(len(row.cells) for row in rows[first : first + 2])
        self.rows = rows[first:]
        for row in (row for row in self.rows if len(row.cells) > self.width):
            with at_option(SourceLocation(file, row.line)):
                tables.check_width(row.cells, self.width)
        self.when = self._time_columns()
        said = " ".join(self.headings[self.when[0] :][:1] + units[self.when[0] :][:1])
        unit = _UNIT.search(said.casefold())
        self.unit = unit and (unit[1] or unit[2])

    def series(self, column: str | None, played: bool = True) -> Series:
        """One that is not `played` may be from before the run."""
        index = self._index(column)
        found: list[tuple[int, float | str, int]] = []
        try:
            for time, row in self._timed:
                if played and time < 0:
                    written = " ".join(map(row.cell, self.when))
                    start = f"{self.calendar.start:%Y-%m-%d %H:%M}"
                    raise ValueError(
                        f"{written} is before the run starts, at {start}. Move its start."
                    )
                if (cell := row.cell(index)).casefold() not in _EMPTY:
                    value = tables.number(cell, self.decimal_commas)
                    found.append((time, parse_value(cell) if value is None else value, row.line))
        except ValueError as error:
            raise InputError.at(SourceLocation(self.file, row.line), str(error)) from None
        if not found:
            raise InputError.at(self.file, f"the column {quoted(column or index + 1)} is empty.")
        words = [(value, line) for _, value, line in found if isinstance(value, str)]
        if 0 < len(words) < len(found):
            message = f"{quoted(words[0][0])} is not a number, and others in its column are."
            raise InputError.at(SourceLocation(self.file, words[0][1]), message)
        return [(time, value) for time, value, _ in found]

    def _time_columns(self) -> list[int]:
        """One, or else that of the date and that of the time of day."""
        cells = self.rows[0].cells
        named = [n for n, name in enumerate(self.headings) if _TIME.match(name)][:2]
        day = next((n for n, cell in enumerate(cells) if _DAY.fullmatch(cell)), None)
        clocks = [n for n, cell in enumerate(cells) if re.match(r"\d\d?:\d\d", cell)]
        clock = next((n for n in clocks if n in named or (not named and n - 1 == day)), None)
        if day is not None and clock is not None:
            return [day, clock]
        return [*named, *(n for n, cell in enumerate(cells) if _DAY.match(cell)), 0][:1]

    def _index(self, column: str | None) -> int:
        others = [n for n in range(self.width) if n not in self.when]
        names = {n: name for n, name in enumerate(self.headings) if name and n not in self.when}
        if column is None and 1 in (len(names), len(others)):
            return next(iter(names or others))
        if column is None or not names:
            choices = ", ".join(names.values())
            advice = f"Name one with column: {choices}." if names else "Add a heading row."
            raise InputError.at(self.file, f"it is not clear which column to play. {advice}")
        same = [n for n, name in names.items() if name == column]
        for spelling in (_loose, tables.heading):
            same = same or [n for n, name in names.items() if spelling(name) == _loose(column)]
        if len(same) > 1:
            raise InputError.at(self.file, f"two columns are headed {quoted(column)}.")
        if not same:
            raise InputError.at(self.file, unknown("column", column, names.values()))
        return same[0]

    @cached_property
    def _timed(self) -> list[tuple[int, Row]]:
        """In order, each with its time from the start of the run."""
        first = self.rows[0].cell(self.when[0])
        unix = UNIX.fullmatch(first) and (self.unit != "ms" or len(first) > 11)
        timed, dated, stamps = [], [], StampParser()
        try:
            for row in self.rows:
                cell = row.cell(self.when[0])
                if unix or len(self.when) > 1 or STAMP.match(cell):
                    stamps.add(*whole_stamp(*map(row.cell, self.when)))
                elif _DAY.fullmatch(cell):
                    stamps.add(*whole_stamp(cell, "00:00"))
                else:
                    timed.append((self._elapsed(cell, row is self.rows[0]), row))
                    continue
                dated.append(row)
            times = stamps.times(self.calendar.start.tzinfo or UTC)
        except UnclearDate as error:
            place = SourceLocation(self.file, dated[stamps.first_on(error.text)].line)
            raise InputError.at(place, f"{error} Write dates like 2025-03-04.") from None
        except ValueError as error:
            raise InputError.at(SourceLocation(self.file, row.line), str(error)) from None
        for number, fault in times.faults.items():
            raise InputError.at(SourceLocation(self.file, dated[number].line), fault)
        since = (times.time - round(self.calendar.start.timestamp() * SECOND)).tolist()
        numbers = np.arange(len(dated))[times.rows].tolist()
        timed += zip(since, (dated[number] for number in numbers), strict=True)
        return sorted(timed, key=lambda pair: pair[0])

    def _elapsed(self, cell: str, first: bool) -> int:
        if clock := _ELAPSED.fullmatch(cell):
            hours, minutes, seconds, milli = clock.groups("0")
            whole = parse_duration(f"{hours}h {minutes}min {seconds.replace(',', '.')}s")
            return whole + int(milli) * MILLISECOND
        if re.fullmatch(r"\d+:\d\d", cell):
            raise ValueError(f"{quoted(cell)} may be hours or minutes. Write it like 00:{cell}.")
        if first and not self.unit and re.fullmatch(r"\d{5,}([.,]\d*)?", cell):
            raise ValueError(
                f"{cell} may be a spreadsheet's date. Write dates out, or if it is seconds from "
                "the start, head the column time_s."
            )
        if re.match(r"\d+[-/.]\d+[-/.]", cell):
            raise ValueError(f"{quoted(cell)} is not a date and time.")
        plain = tables.NUMBER.fullmatch(cell)
        amount = tables.number(cell, self.decimal_commas) if plain else cell
        return parse_duration(amount, self.unit or "s")


def _rows(text: str, file: str) -> list[Row]:
    """Without comments, but for one that holds the headings, as NumPy writes them."""
    lines = re.sub(r"(?i)\A((?:#.*\n)*)# ?(?=(time|t)[,;\t].*\n\d)", r"\1", text).split("\n")
    last = next((line for line in reversed(lines) if re.match(r'[\s"]*\d', line)), None)
    last = last or next((line for line in reversed(lines) if re.search(r"\d", line)), "")
    kept = ("\n" if tables.is_blank(line) else f"{line}\n" for line in lines)
    return list(tables.rows_in(kept, tables.separator_of(last), file))


def _headed(rows: list[Row]) -> int:
    """Where headings stand below a title with numbers in it, such as a logger's serial number."""
    for number, row in enumerate(rows[: tables.HEAD]):
        if row.cells[0][:1].isdigit():
            break
        if len(row.cells) > 1 and any(map(_TIME.match, row.cells)) and not _has_data(row):
            return number
    return 0


def _has_data(row: Row) -> bool:
    numeric = r"[-+]?\.?\d[\d\W]*(e[-+]?\d+)?(ms|s|min|h|d)?$"
    return len(row.cells) > 1 and any(
        re.match(numeric, cell, re.IGNORECASE) or _DAY.match(cell) for cell in row.cells
    )


def _is_unit(cell: str) -> bool:
    return bool(re.fullmatch(r"[(\[].*[)\]]|-?|s|ms|min|h|°?[CFK]|%|ppm|lx|W", cell))


def _loose(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name.casefold())
