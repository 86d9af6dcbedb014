"""How the rows of a log are laid out: as CASAS writes them, or under a heading row."""

import csv
import re
from collections.abc import Hashable, Sequence
from typing import Any, Protocol

from dwellsim.errors import InputError, Place, quoted
from dwellsim.runs.logs.cells import Cells, is_value
from dwellsim.runs.logs.stamps import STAMP, UNIX, Minute, unix_minute

_SEPARATORS = "\t;|,"
_HEADINGS = {
    "date": ("date", "day"),
    "time": ("time", "timestamp", "datetime", "lastchanged", "when", "ts"),
    "sensor": ("sensor", "sensorid", "sensorname", "entityid", "device", "deviceid", "name", "id"),
    "value": ("value", "state", "status", "message", "reading", "sensorvalue"),
    "text": ("text",),
    "label": ("activity", "label", "annotation"),
    "property": ("property",),
    "agent": ("cause", "agent", "resident", "person"),
}
#: What a spreadsheet saves for a cell that is too narrow, or in error. It is no comment.
_SPOILT = re.compile(r"\s*(##+\s*[,;|\t]|#{5,}\s+\d|#N/A|#[A-Z/0]+[!?])")
FORM = "A row reads like 2025-03-04 06:00:00,M001,ON"


class Layout(Protocol):
    def split(self, line: str) -> tuple[Minute, float, Hashable]:
        """Its minute, its seconds and the rest. Raises ValueError with what is wrong."""

    def cells(self, rest: Any) -> Cells: ...


class Bare:
    """The time, the sensor, the value, and perhaps a label."""

    def split(self, line: str) -> tuple[Minute, float, str]:
        return _stamped(line)

    def cells(self, rest: str) -> Cells:
        rest = rest.strip()
        if rest.startswith((",", ";", "|")):
            cells = _cells(rest[1:], rest[0])
        elif not any(map(is_value, (cells := _cells(rest, "\t"))[1:2])):  # CASAS mixes the two
            cells = _cells(rest.replace("\t", " "), " ")
        sensor, value, *label = [*cells, "", ""]
        return Cells(sensor, value, " ".join(label))


class Headed:
    """Columns in any order, known by their headings."""

    def __init__(self, headings: list[str], separator: str, columns: dict[str, int]) -> None:
        self.separator, self.width = separator, len(headings)
        self.when = [columns[name] for name in ("date", "time") if name in columns]
        wanted = ("sensor", "value", "text", "label", "property", "agent")
        self.what = [columns.get(name, self.width) for name in wanted]
        self.unused = [
            quoted(name) for n, name in enumerate(headings) if name and n not in columns.values()
        ]

    def split(self, line: str) -> tuple[Minute, float, tuple[str, ...]]:
        cells = _cells(line, self.separator)
        if any(map(str.strip, cells[self.width :])):
            raise ValueError(
                f"it has more cells than the {self.width} headings. With decimal commas, "
                "separate by semicolons."
            )
        cells += [""] * (self.width + 1 - len(cells))
        stamp = cells[self.when[-1]]
        if len(self.when) > 1 and not (STAMP.match(stamp) or UNIX.match(stamp)):
            stamp = f"{cells[self.when[0]]} {stamp}"
        minute, seconds, rest = _stamped(stamp)
        if rest.strip():
            raise ValueError(f"{quoted(stamp)} is not a date and time.")
        return minute, seconds, tuple([cells[column] for column in self.what])

    def cells(self, rest: tuple[str, ...]) -> Cells:
        sensor, value, text, *others = rest
        return Cells(sensor, value.strip() or text, *others)


def layout_of(head: Sequence[str], file: str) -> tuple[Layout, int]:
    """From a file's first lines: its layout, and how many of them are titles and headings."""
    fault = None
    for number, line in enumerate(head):
        dated = STAMP.match(line) or UNIX.match(line)
        if dated and not fault:
            if number and _is_wide(head[number - 1], line[dated.end() :]):
                message = "this seems to have a column for each sensor. Give each reading a row."
                raise InputError.at(Place(file, number), f"{message} {FORM}")
            return Bare(), number
        try:
            if not dated and (headed := _headed(line)):
                return headed, number + 1
        except ValueError as error:  # unless it is a title, and the headings follow
            fault = InputError.at(Place(file, number + 1), str(error))
    if fault:
        raise fault
    return Bare(), 0


def is_empty(line: str) -> bool:
    """Or a comment."""
    comment = line.lstrip().startswith(("#", "```")) and not _SPOILT.match(line)
    return comment or not line.strip(' \t\n,;|"')


def is_row(line: str) -> bool:
    """By its looks, even if it cannot be read. A title has no time of day, or begins in words."""
    return bool(_SPOILT.match(line) or re.match(r'[\s"]*\d.*\d:\d\d', line))


def _is_wide(above: str, rest: str) -> bool:
    """Whether unknown headings stand over a row that has a number where its sensor should be."""
    headed = max(map(above.count, _SEPARATORS)) > 1
    return headed and bool(re.match(r'[\s",;|]*-?\d+([.,]\d+)?["\s]*[,;|\t]', rest))


def _headed(line: str) -> Headed | None:
    line = line.lstrip("# ").rstrip("\n")
    separator = max(_SEPARATORS, key=line.count)
    separator = separator if separator in line else " "
    headings = _cells(line, separator)
    plain = [re.sub(r"[(\[].*|[\W_]", "", heading.casefold()) for heading in headings]
    columns = {
        role: next(plain.index(name) for name in names if name in plain)
        for role, names in _HEADINGS.items()
        if set(names) & set(plain)
    }
    missing = [
        roles[0]
        for roles in (("time", "date"), ("sensor",), ("value", "text"))
        if not columns.keys() & set(roles)
    ]
    if len(missing) == 1 and separator != " ":
        known = ", ".join(_HEADINGS[missing[0]][:3])
        raise ValueError(f"no column holds the {missing[0]}. Head one with: {known}.")
    if missing:
        return None
    if twice := next((plain[n] for n in columns.values() if plain.count(plain[n]) > 1), None):
        raise ValueError(f"two columns are headed {quoted(twice)}.")
    return Headed(headings, separator, columns)


def _cells(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(None if separator == " " else separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(f"{error}.") from None


def _stamped(line: str) -> tuple[Minute, float, str]:
    if stamp := STAMP.match(line):
        day, clock, seconds, suffix = stamp.groups("0")
        return (day, clock, suffix), float(seconds.replace(",", ".")), line[stamp.end() :]
    if unix := UNIX.match(line):
        return *unix_minute(unix[1]), line[unix.end() :]
    if serial := re.match(r"\W*([1-7]\d{4}([.,]\d+)?)\b", line):
        raise ValueError(f"{serial[1]} may be a spreadsheet's date. Write the date and time out.")
    raise ValueError(undated(line))


def undated(line: str) -> str:
    return f"{quoted(line.strip())} does not start with a date and a time of day."
