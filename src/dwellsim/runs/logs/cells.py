"""What the cells of a row say, beside its time."""

import math
import re
from typing import NamedTuple

from dwellsim import limits
from dwellsim.errors import quoted
from dwellsim.runs.logs.names import STATES
from dwellsim.specs.base import CONTROL
from dwellsim.textfiles.tables import MISSING, NUMBER, number, plain_text

_MARK = re.compile(r"""(.+?)(?:\s+|\s*=\s*)["']?(begin|start|end)["']?""", re.IGNORECASE)
BEGIN, END, DURING = "begin", "end", "during"


class Cells(NamedTuple):
    sensor: str
    value: str
    label: str = ""
    property: str = ""
    agent: str = ""


class Content(NamedTuple):
    sensor: str
    #: NaN if there is a `text`.
    value: float
    text: str | None
    property: str | None
    cause: str | None
    #: Each is an activity with BEGIN, END or DURING.
    labels: tuple[tuple[str, str], ...]


def content(cells: Cells, decimal_commas: bool) -> Content:
    """Raises ValueError with what is wrong."""
    sensor, value, label, name, agent = (_plain(cell) for cell in cells)
    if not sensor:
        raise ValueError("it names no sensor.")
    if sensor in STATES:
        raise ValueError(
            f"{quoted(sensor)} is in place of its sensor. Add a heading row to name the columns."
        )
    if label and not is_value(value) and NUMBER.fullmatch(label.split()[-1]):
        raise ValueError(
            f"{quoted(label)} follows its value. Add a heading row to name the columns."
        )
    if value.casefold() in MISSING:
        raise ValueError(f"it has no value after {quoted(sensor)}.")
    for word in (sensor, value, label, name, agent):
        if "\N{REPLACEMENT CHARACTER}" in word:
            raise ValueError(f"{quoted(word)} is not UTF-8 text. Save the file as UTF-8.")
        if CONTROL.search(word):
            raise ValueError(f"{quoted(word)} holds a character that cannot be shown.")
    if len(word := max(sensor, label, name, agent, key=len)) > limits.NAME_LENGTH:
        raise ValueError(f"{quoted(word)} is over the limit of {limits.NAME_LENGTH} characters.")
    said = _value(value, decimal_commas)
    return Content(sensor, *said, name or None, agent or None, _labels(label))


def is_value(cell: str) -> bool:
    """Beyond doubt: a number, or a well-known state."""
    return cell.strip().upper() in STATES or bool(NUMBER.fullmatch(cell.strip()))


def _plain(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return re.sub(r"^'(?=[-=+@])", "", plain_text(cell))


def _value(cell: str, decimal_commas: bool) -> tuple[float, str | None]:
    if (found := number(cell, decimal_commas)) is not None:
        return found, None
    return math.nan, cell.upper() if cell.upper() in STATES else cell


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
    return tuple((label, DURING) for label in cell.split("; "))
