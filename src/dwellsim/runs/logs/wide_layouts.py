"""How a table with a column for each sensor is laid out."""

from collections.abc import Sequence
from typing import NamedTuple

from dwellsim.core.specs.stamps import STAMP, UNIX
from dwellsim.core.textfiles.formulas import unescape_formula
from dwellsim.core.textfiles.tables import (
    MISSING,
    cells_of,
    heading,
    is_blank,
    plain_text,
    separator_of,
)
from dwellsim.core.values import state_number
from dwellsim.core.words import words_of
from dwellsim.runs.logs.cells import is_value
from dwellsim.runs.logs.layouts import HEADINGS, LABEL_HEADINGS, is_row
from dwellsim.world.states import is_missing

_OTHER_CLOCKS = ("unix", "unixtime", "epoch", "index", "unnamed0")
_CLOCKS = {*HEADINGS["date"], *HEADINGS["time"]}
_OF_A_LONG_TABLE = {*HEADINGS["sensor"], *HEADINGS["value"]} - {"id"}


class WideLayout(NamedTuple):
    """The layout of a table with a time, and then a column for each sensor or resident."""

    #: The number of the heading line.
    above: int
    separator: str
    headings: list[str]
    #: The column of the time, or those of the date and the time.
    when: list[int]
    sensors: list[int]
    #: The columns of labels, each with the resident whom its heading names, if any.
    labels: dict[int, str | None]


def wide_layout(head: Sequence[str]) -> WideLayout | None:
    """The layout of a file with these first lines, if it is such a table.

    It may have columns of labels alone.
    """
    first = next((n for n, line in enumerate(head) if is_row(line) or UNIX.match(line)), len(head))
    headings = {n: cells for n, line in enumerate(head[:first]) if any(cells := _headings(line))}
    # A row of units may stand below the headings, and a title above them.
    named = [n for n, cells in headings.items() if _CLOCKS & set(map(heading, cells))]
    number = max(named or (headings if first < len(head) else ()), default=None)
    if number is None or len(headings[number]) < 2:
        return None
    separator = separator_of(head[number])
    below = head[first if first < len(head) else number + 1 :]
    rows = [cells_of(line.rstrip("\n"), separator) for line in below if not is_blank(line)]
    return _layout(number + 1, separator, headings[number], rows)


def _headings(line: str) -> list[str]:
    cells = cells_of(line.lstrip("# ").rstrip("\n"), separator_of(line))
    return [unescape_formula(plain_text(cell)) for cell in cells]


def _layout(
    above: int, separator: str, headings: list[str], rows: list[list[str]]
) -> WideLayout | None:
    plain = list(map(heading, headings))
    if _OF_A_LONG_TABLE & set(plain):
        return None
    columns = [[cell.strip() for row in rows for cell in row[n : n + 1]] for n in range(len(plain))]
    when = [
        next(plain.index(name) for name in HEADINGS[role] if name in plain)
        for role in ("date", "time")
        if set(HEADINGS[role]) & set(plain)
    ]
    dated = (n for n, cells in enumerate(columns) if cells and STAMP.fullmatch(cells[0]))
    when = when or list(dated)[:1]
    others = [n for n, name in enumerate(plain) if name not in ("", "id", *_OTHER_CLOCKS)]
    others = [n for n in others if n not in when]
    labels = {n: _resident(headings[n]) for n in others if _is_of_labels(headings[n], columns[n])}
    sensors = [n for n in others if n not in labels]
    cells = [cell for n in sensors for cell in columns[n]]
    if not when or not others or sum(map(_is_reading, cells)) < 0.6 * len(cells):
        return None
    if separator == " " and not any(len(row) == len(headings) for row in rows):
        return None
    return WideLayout(above, separator, headings, when, sensors, labels)


def _is_of_labels(name: str, cells: list[str]) -> bool:
    words = words_of(name)
    if len(words) == 1:
        return words[0] in LABEL_HEADINGS
    return bool(set(words) & set(LABEL_HEADINGS)) and not any(map(is_value, cells))


def _resident(name: str) -> str | None:
    """Such as R1 for the heading activity_R1."""
    parts = name.replace("_", " ").split()
    return "_".join(part for part in parts if part.casefold() not in LABEL_HEADINGS) or None


def _is_reading(cell: str) -> bool:
    is_absent = cell.casefold() in MISSING or is_missing(cell)
    return is_absent or is_value(cell) or state_number(cell) is not None
