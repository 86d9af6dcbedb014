"""Reads the cells of a log's row other than its time: sensor, value and label."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from dwellsim.core import limits
from dwellsim.core.errors import quoted
from dwellsim.core.specs.base import CONTROL
from dwellsim.core.textfiles.formulas import unescape_formula
from dwellsim.core.textfiles.tables import MISSING, NUMBER, number, plain_text

_MARK = re.compile(r"""(.+?)(?:\s+|\s*=\s*)["']?(begin|start|end)["']?""", re.IGNORECASE)
#: States that nobody would call a sensor or an activity, so that they show where a row's value is.
STATES = frozenset({"ON", "OFF", "OPEN", "CLOSE", "CLOSED", "PRESENT", "ABSENT"})
BEGIN, END, DURING = "begin", "end", "during"
#: A row that has the sensor's code and two names has both names as its area, with this between.
BETWEEN_AREAS = " / "
#: The meaning of so many cells is remembered, since rows combine the same ones in many ways.
_REMEMBERED = 4_096


class RowCells(NamedTuple):
    """The cells of one row as they are written, sorted by their role."""

    sensor: str
    value: str
    label: str = ""
    property: str = ""
    agent: str = ""
    #: Whether a heading row says what each cell is.
    headed: bool = False
    #: Whether the value is text and the label a name, whatever they look like, as in our own CSV.
    is_text: bool = False
    plain_label: bool = False
    area: str = ""


class RowContent(NamedTuple):
    """What one row says, apart from its time."""

    sensor: str
    #: NaN if there is a `text`, or if the sensor had no value.
    value: float
    text: str | None
    property: str | None
    cause: str | None
    #: Each is an activity with BEGIN, END or DURING.
    labels: tuple[tuple[str, str], ...]
    #: Where the sensor is, in a CASAS log with two names.
    area: str | None = None


def content(cells: RowCells, decimal_commas: bool) -> RowContent:
    """Read the cells. Raises ValueError with what is wrong."""
    sensor, value, label, name, agent = map(_plain, cells[:5])
    if not sensor:
        raise ValueError("it names no sensor.")
    if sensor in STATES and not cells.headed:
        raise ValueError(
            f"{quoted(sensor)} is in place of its sensor. Add a heading row to name the columns."
        )
    if label and not cells.headed and not is_value(value) and NUMBER.fullmatch(label.split()[-1]):
        raise ValueError(
            f"{quoted(label)} follows its value. Add a heading row to name the columns."
        )
    if not value and not cells.headed:
        raise ValueError(f"it has no value after {quoted(sensor)}.")
    _check_text(value)
    for word in (sensor, label, name, agent, cells.area):
        check_name(word)
    said = (math.nan, value) if cells.is_text else _value(value, decimal_commas)
    labels = _during(label) if cells.plain_label else _labels(label)
    return RowContent(sensor, *said, name or None, agent or None, labels, cells.area or None)


@lru_cache(_REMEMBERED)
def _plain(cell: str) -> str:
    return unescape_formula(plain_text(cell))


@lru_cache(_REMEMBERED)
def check_name(name: str) -> None:
    """Raise ValueError if it cannot be the name of a sensor, an activity or a room."""
    _check_text(name)
    if len(name) > limits.NAME_LENGTH:
        raise ValueError(f"{quoted(name)} is over the limit of {limits.NAME_LENGTH} characters.")


def _check_text(word: str) -> None:
    if "\N{REPLACEMENT CHARACTER}" in word:
        raise ValueError(f"{quoted(word)} is not UTF-8 text. Save the file as UTF-8.")
    if CONTROL.search(word):
        raise ValueError(f"{quoted(word)} holds a character that cannot be shown.")


def is_value(cell: str) -> bool:
    """Whether the cell is certainly a value: a number, or a well-known state."""
    return cell.strip().upper() in STATES or bool(NUMBER.fullmatch(cell.strip()))


@lru_cache(_REMEMBERED)
def _value(cell: str, decimal_commas: bool) -> tuple[float, str | None]:
    if cell.casefold() in MISSING:
        return math.nan, None
    if (found := number(cell, decimal_commas)) is not None:
        return found, None
    return math.nan, cell.upper() if cell.upper() in STATES else cell


@lru_cache(_REMEMBERED)
def _labels(cell: str) -> tuple[tuple[str, str], ...]:
    if not cell:
        return ()
    if _MARK.match(cell):
        marks = list(re.finditer(rf"\s*{_MARK.pattern}(?:\s+|$)", cell, re.IGNORECASE))
        if marks and marks[-1].end() == len(cell):
            return tuple((mark[1], END if mark[2].lower() == END else BEGIN) for mark in marks)
    if NUMBER.fullmatch(cell):
        raise ValueError(
            f"{quoted(cell)} follows its value. With decimal commas, separate by semicolons."
        )
    if STATES & set(cell.split()):
        raise ValueError(
            f"{quoted(cell)} follows its value. Add a heading row to name the columns."
        )
    return _during(cell)


@lru_cache(_REMEMBERED)
def _during(cell: str) -> tuple[tuple[str, str], ...]:
    return tuple((label, DURING) for label in cell.split("; ") if label)
