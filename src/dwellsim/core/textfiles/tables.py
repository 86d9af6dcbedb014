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
#: So many lines at the top may be titles and headings.
HEAD = 50
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
#: What a spreadsheet saves for a cell that is too narrow, or in error. It is no comment.
SPOILT = re.compile(r"\s*(##+\s*[,;|\t]|#{5,}\s+\d|#N/A|#[A-Z/0]+[!?])")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_LONE_COMMA = re.compile(r'[;|\t"] ?([-+]?\d+,\d+) ?(?=[;|\t"]|$)', re.MULTILINE)


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def separator_of(line: str) -> str:
    """Each cell may hold one decimal comma, and a date spaces, so those two come last."""
    bare = re.sub(r'"[^"]*"', "", line).strip()
    mark = max("\t;|", key=bare.count)
    if mark in bare and bare.count(mark) + 1 >= bare.count(","):
        return mark
    return "," if "," in bare or " " not in bare else " "


def cells_of(line: str, separator: str) -> list[str]:
    """Of a row that is one line. Raises ValueError."""
    if '"' not in line:
        return line.split(None if separator == " " else separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(f"{error}.") from None


def rows_in(lines: Iterable[str], separator: str, file: str, above: int = 0) -> Iterator[Row]:
    """Those that are not empty, less their empty cells at the end. `above` lines came before."""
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
    if any(map(str.strip, cells[width:])):
        raise ValueError(
            f"this row has {len(cells)} cells, and the table {width} columns. With decimal "
            "commas, separate the cells with semicolons."
        )


def is_blank(line: str) -> bool:
    """Or a comment."""
    comment = line.lstrip().startswith(("#", "```")) and not SPOILT.match(line)
    return comment or not line.strip(' \t\n,;|"')


def plain_text(cell: str) -> str:
    """One spelling for texts that look alike: accents composed, and single plain spaces."""
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def heading(cell: str) -> str:
    """The same for all spellings, such as stop_id and "Stop ID", and without a unit in brackets."""
    return re.sub(r"(?<=.)[(\[].*|[\W_]", "", plain_text(cell).casefold())


def has_decimal_commas(text: str) -> bool:
    """Whether a cell such as 20,5 shows that in this table 1,250 is not over a thousand."""
    return not all(_THOUSANDS.fullmatch(found[1]) for found in _LONE_COMMA.finditer(text))


def number(cell: str, decimal_commas: bool = False) -> float | None:
    """None for a word. Raises ValueError for what starts as a number, and is not plainly one."""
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
