"""Reads the rows, headings and numbers of a table, as people and spreadsheets write them."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dwellsim.core.errors import InputError, SourceLocation, quoted

#: What stands in a cell that has no value, in lower case.
MISSING = ("", "na", "n/a", "#n/a", "nan", "null")
#: This many lines at the top may be titles and headings.
HEAD = 50
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
#: What a spreadsheet saves for a cell that is too narrow, or in error. It is not a comment.
BROKEN_CELL = re.compile(r"\s*(##+\s*[,;|\t]|#{5,}\s+\d|#N/A|#[A-Z/0]+[!?])")
#: What `is_blank` accepts, as a pattern for Arrow.
BLANK_LINE = r"""^[ \t,;|"]*$|^\s*(```|#([^#A-Z]|[A-Z][a-z ]|#+ ?[A-Za-z]|$))"""
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_LONE_COMMA = re.compile(r'[;|\t"] ?([-+]?\d+,\d+) ?(?=[;|\t"]|$)', re.MULTILINE)


class Row(NamedTuple):
    """The cells of one row of a table, with its line number."""

    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def separator_of(line: str) -> str:
    """The mark between a line's cells. Commas and spaces come last, as cells may hold them."""
    bare = re.sub(r'"[^"]*"', "cell", line).strip()
    mark = max("\t;|", key=bare.count)
    if mark in bare and bare.count(mark) + 1 >= bare.count(","):
        return mark
    return "," if "," in bare or " " not in bare else " "


def cells_of(line: str, separator: str) -> list[str]:
    """The cells of a row that is on one line. Raises ValueError."""
    if '"' not in line:
        return line.split(None if separator == " " else separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(f"{error}.") from None


def cell_spans(line: str, separator: str) -> list[tuple[int, int]]:
    """Where each of `cells_of` starts and ends. Raises ValueError if one is not there as it is."""
    spans, end, has_quotes = [], 0, '"' in line
    for cell in cells_of(line, separator):
        start = end
        if has_quotes or separator == " ":
            start = line.index(cell, end)
            if line[end:start].strip(f'"{separator} \t') or '"' in cell:
                raise ValueError(f"{quoted(cell)} is not written as it is.")
        spans.append((start, start + len(cell)))
        end = start + len(cell) + (not has_quotes)
    return spans


def rows_in(lines: Iterable[str], separator: str, file: str, above: int = 0) -> Iterator[Row]:
    """The non-empty rows, without trailing empty cells. `above` counts the lines before."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for written in reader:
            cells = [cell.strip() for cell in written]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(above + reader.line_num, cells)
    except csv.Error as error:
        message = f"this cannot be read: {error}. Is a quote above never closed?"
        raise InputError.at(SourceLocation(file, above + reader.line_num), message) from None


def check_width(cells: list[str], width: int) -> None:
    """Raise ValueError if the row has values beyond the table's last column."""
    if any(map(str.strip, cells[width:])):
        raise ValueError(
            f"this row has {len(cells)} cells, and the table {width} columns. With decimal "
            "commas, separate the cells with semicolons."
        )


def is_blank(line: str) -> bool:
    """Whether the line is empty, holds only separators, or is a comment."""
    comment = line.lstrip().startswith(("#", "```")) and not BROKEN_CELL.match(line)
    return comment or not line.strip(' \t\n,;|"')


def plain_text(cell: str) -> str:
    """The text with composed accents and single plain spaces, so that look-alikes match."""
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def heading(cell: str) -> str:
    """A heading without case, punctuation or a unit in brackets: "Stop ID" matches stop_id."""
    return re.sub(r"(?<=.)[(\[].*|[\W_]", "", plain_text(cell).casefold())


def has_decimal_commas(text: str) -> bool:
    """Whether the table has a cell such as 20,5, which shows that 1,250 means 1.25."""
    return not all(_THOUSANDS.fullmatch(found[1]) for found in _LONE_COMMA.finditer(text))


def number(cell: str, decimal_commas: bool = False) -> float | None:
    """The cell's number, or None for a word. Raises ValueError for an unclear number."""
    cell = cell.strip().replace("\N{MINUS SIGN}", "-")
    if not decimal_commas and _THOUSANDS.fullmatch(cell):
        raise ValueError(
            f"in {quoted(cell)} the comma may mark decimals or thousands. Use a point."
        )
    if NUMBER.fullmatch(cell) and math.isfinite(found := float(cell.replace(",", "."))):
        return found
    if re.match(r"[-+]?\.?\d", cell):
        raise ValueError(f"{quoted(cell)} is not a plain number. Leave out units and separators.")
    return None
