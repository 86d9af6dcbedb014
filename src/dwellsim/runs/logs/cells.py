"""What the cells of a row say, beside its time."""

import math
import re
from typing import NamedTuple

from dwellsim import limits
from dwellsim.errors import quoted
from dwellsim.runs.logs.names import STATES

_MARK = re.compile(r"""(.+?)(?:\s+|\s*=\s*)["']?(begin|start|end)["']?""", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null")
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


def content(cells: Cells) -> Content:
    """Raises ValueError with what is wrong."""
    sensor, value, label, name, agent = (_plain(cell) for cell in cells)
    if not sensor:
        raise ValueError("it names no sensor.")
    if sensor in STATES:
        raise ValueError(
            f"{quoted(sensor)} is in place of its sensor. Add a heading row to name the columns."
        )
    if label and not is_value(value) and _NUMBER.fullmatch(label.split()[-1]):
        raise ValueError(
            f"{quoted(label)} follows its value. Add a heading row to name the columns."
        )
    if value.casefold() in _MISSING:
        raise ValueError(f"it has no value after {quoted(sensor)}.")
    for word in (sensor, value, label, name, agent):
        if "\N{REPLACEMENT CHARACTER}" in word:
            raise ValueError(f"{quoted(word)} is not UTF-8 text. Save the file as UTF-8.")
        if not word.isprintable():
            raise ValueError(f"{quoted(word)} holds a character that cannot be shown.")
    if len(word := max(sensor, label, name, agent, key=len)) > limits.NAME_LENGTH:
        raise ValueError(f"{quoted(word)} is over the limit of {limits.NAME_LENGTH} characters.")
    return Content(sensor, *_value(value), name or None, agent or None, _labels(label))


def is_value(cell: str) -> bool:
    """Beyond doubt: a number, or a well-known state."""
    return cell.strip().upper() in STATES or bool(_NUMBER.fullmatch(cell.strip()))


def _plain(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return re.sub(r"^'(?=[-=+@])", "", " ".join(cell.split()))


def _value(cell: str) -> tuple[float, str | None]:
    cell = cell.replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell):
        raise ValueError(f"in {quoted(cell)} the comma may mark decimals or thousands.")
    if _NUMBER.fullmatch(cell) and math.isfinite(number := float(cell.replace(",", "."))):
        return number, None
    if re.match(r"[-+]?\.?\d", cell):
        raise ValueError(f"{quoted(cell)} is not a plain number. Leave out units and separators.")
    return math.nan, cell.upper() if cell.upper() in STATES else cell


def _labels(cell: str) -> tuple[tuple[str, str], ...]:
    if not cell:
        return ()
    if _MARK.match(cell):
        marks = list(re.finditer(rf"\s*{_MARK.pattern}(?:\s+|$)", cell, re.IGNORECASE))
        if marks and marks[-1].end() == len(cell):
            return tuple((mark[1], END if mark[2].lower() == END else BEGIN) for mark in marks)
    if _NUMBER.fullmatch(cell):
        raise ValueError(
            f"{quoted(cell)} follows its value. With decimal commas, separate by semicolons."
        )
    if STATES & set(cell.split()):
        raise ValueError(
            f"{quoted(cell)} follows its value. Add a heading row to name the columns."
        )
    return tuple((label, DURING) for label in cell.split("; "))
