"""How the rows of a log are laid out: as CASAS writes them, or under a heading row."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Protocol

from dwellsim.core.errors import InputError, SourceLocation, quoted
from dwellsim.core.specs.stamps import (
    NOWHERE,
    STAMP,
    UNIX,
    Minute,
    Span,
    split_stamp,
    stamp_spans,
    whole_stamp,
    whole_stamp_spans,
)
from dwellsim.core.textfiles.tables import (
    BROKEN_CELL,
    MISSING,
    cell_spans,
    cells_of,
    check_width,
    heading,
    separator_of,
)
from dwellsim.runs.logs.cells import BETWEEN_AREAS, STATES, RowCells, is_value
from dwellsim.runs.logs.delivery_columns import delivery_columns, delivery_spans

LABEL_HEADINGS = ("activity", "label", "annotation")
HEADINGS = {
    "date": ("date", "day"),
    "time": ("time", "timestamp", "datetime", "lastchanged", "when", "ts"),
    "sensor": ("sensor", "sensorid", "sensorname", "entityid", "device", "deviceid", "name", "id"),
    "value": ("value", "state", "status", "message", "reading", "sensorvalue"),
    "text": ("text",),
    "label": LABEL_HEADINGS,
    "property": ("property",),
    "agent": ("cause", "agent", "resident", "person"),
}
FORM = "A row reads like 2025-03-04 06:00:00,M001,ON"
#: What CASAS writes in place of a name that it does not give.
_NO_NAME = "Ignore"
_CODE = re.compile(r"[A-Z]{1,6}\d+")
_ONLY_A_MARK = re.compile(r""".+[ =]"?(begin|start|end)"?""", re.IGNORECASE)
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d\d:\d\d")


class LogLayout(Protocol):
    """A way to split the lines of a log."""

    #: What the summary calls it.
    form: str
    #: How many texts the rest of a line consists of.
    parts: int

    def split(self, line: str) -> tuple[Minute, float, tuple[str, ...]]:
        """A line's minute, its seconds and the rest. Raises ValueError with what is wrong."""

    def spans(self, line: str) -> list[Span]:
        """Where `split` finds the parts of the time, and then the rest. Raises ValueError."""

    def cells(self, rest: tuple[str, ...]) -> RowCells: ...


class BareLayout:
    """The layout without headings: the time, the sensor, the value, and perhaps a label."""

    form, parts = "CASAS", 1

    def split(self, line: str) -> tuple[Minute, float, tuple[str, ...]]:
        minute, seconds, rest = split_stamp(line)
        return minute, seconds, (rest.removesuffix("\n"),)

    def spans(self, line: str) -> list[Span]:
        spans, end = stamp_spans(line)
        return [*spans, (end, len(line))]

    def cells(self, rest: tuple[str, ...]) -> RowCells:
        sensor, value, *label = [*_bare_cells(*rest), "", ""]
        return RowCells(sensor, value, " ".join(label))


class AreaLayout(BareLayout):
    """CASAS's layout with two names: the time, the area, the sensor, the value and a label.

    In its raw files, the sensor's code comes before both, and the kind of device after the value.
    """

    form = "CASAS with two names"

    def __init__(self, names: int) -> None:
        self.names = names

    def cells(self, rest: tuple[str, ...]) -> RowCells:
        cells = _bare_cells(*rest)
        if len(cells) <= self.names or (
            not is_value(cells[self.names]) and any(map(is_value, cells[1 : self.names]))
        ):
            raise ValueError(f"it lacks the {self.names} names and the value that other rows have.")
        names, (value, *label) = cells[: self.names], cells[self.names :]
        named = [name for name in names if name != _NO_NAME] or [_NO_NAME]
        sensor = named.pop(0 if self.names > 2 or _CODE.fullmatch(named[0]) else -1)
        if self.names > 2 and label and "-" in label[0]:  # such as Control4-Motion
            del label[0]
        return RowCells(sensor, value, " ".join(label), area=BETWEEN_AREAS.join(named))


class MarkLayout(BareLayout):
    """The layout of a file of labels with no readings: the time, the label, and begin or end."""

    form = "labels with begin and end"

    def cells(self, rest: tuple[str, ...]) -> RowCells:
        return RowCells("no sensor", "no value", " ".join(_bare_cells(*rest)))


def _bare_cells(rest: str) -> list[str]:
    rest = rest.strip()
    if rest.startswith((",", ";", "|")):
        return [cell.strip() for cell in cells_of(rest[1:], rest[0])]
    if any(map(is_value, (cells := cells_of(rest, "\t"))[1:2])):
        return cells
    return cells_of(rest.replace("\t", " "), " ")  # CASAS mixes the two


def _bare_layout(lines: Sequence[str], place: SourceLocation) -> BareLayout:
    """Chosen by what most of these first rows have after their time."""
    rows = []
    for line in lines:
        with suppress(ValueError):
            rows.append([cell for cell in _bare_cells(split_stamp(line)[2]) if cell])

    def most(test: Callable[[list[str]], object]) -> bool:
        return sum(bool(test(cells)) for cells in rows) > 0.8 * len(rows)

    if most(lambda cells: len(cells) > 2 and all(map(is_value, cells))):
        message = "this seems to have a column for each sensor. Add a heading row, such as "
        raise InputError.at(place, f"{message}time,hall_motion,front_door.")
    if most(
        lambda cells: _ONLY_A_MARK.fullmatch(" ".join(cells)) and not any(map(is_value, cells))
    ):
        return MarkLayout()
    if most(lambda cells: _names_in(cells) == 2):
        return AreaLayout(2)
    if most(lambda cells: _names_in(cells) == 3 and _CODE.fullmatch(cells[0])):
        return AreaLayout(3)
    return BareLayout()


def _names_in(cells: list[str]) -> int:
    """How many cells stand before the value. A number before a state is a name."""
    states = (n for n, cell in enumerate(cells[:4]) if n and cell.upper() in STATES)
    return next(states, 0) or next((n for n, cell in enumerate(cells) if n and is_value(cell)), 1)


class HeadedLayout:
    """The layout with a heading row, which names the columns in any order."""

    parts = 6

    def __init__(
        self, headings: list[str], separator: str, columns: dict[str, int], below: Sequence[str]
    ) -> None:
        """`below` are the first lines under the headings."""
        self.separator, self.width = separator, len(headings)
        self.when = [columns[name] for name in ("date", "time") if name in columns]
        wanted = ("sensor", "value", "text", "label", "property", "agent")
        self.what = [columns.get(name, self.width) for name in wanted]
        self.least = min(columns.get(name, self.width) for name in ("value", "text")) + 1
        #: Whether it is our own CSV, in which every name and text is to be taken as it stands.
        self.ours = {"value", "text", "property"} <= columns.keys()
        #: There, the state of a button or an event is the time when it last fired.
        self.from_home_assistant = heading(headings[columns["sensor"]]) == "entityid"
        self.form = "Home Assistant's history" if self.from_home_assistant else "a row a reading"
        rows = [line.replace('"', "").split(separator) for line in below]
        self.delivery = delivery_columns(list(map(heading, headings)), rows)
        used = {*columns.values(), *self.delivery.values()}
        self.unused = [quoted(name) for n, name in enumerate(headings) if name and n not in used]
        #: The cells of the row that was split last.
        self.row: list[str] = []

    def split(self, line: str) -> tuple[Minute, float, tuple[str, ...]]:
        cells = self.row = cells_of(line.rstrip("\n"), self.separator)
        check_width(cells, self.width)
        cut_short = len(cells) < self.least
        cells += [""] * (self.width + 1 - len(cells))
        minute, seconds = whole_stamp(*[cells[column] for column in self.when])
        if cut_short:
            raise ValueError("it ends before its value.")
        return minute, seconds, tuple([cells[column] for column in self.what])

    def spans(self, line: str) -> list[Span]:
        """They are followed by those of `delivery_spans`."""
        cells = cell_spans(line, self.separator)
        check_width([line[start:end] for start, end in cells[self.width :]], 0)
        if len(cells) < self.least:
            raise ValueError("it ends before its value.")
        cells += [NOWHERE] * (self.width + 1 - len(cells))
        time = whole_stamp_spans(line, *[cells[column] for column in self.when])
        delivery = delivery_spans(line, cells, self.delivery, self.when[-1])
        return [*time, *[cells[column] for column in self.what], *delivery]

    def cells(self, rest: tuple[str, ...]) -> RowCells:
        sensor, value, text, label, name, agent = rest
        in_text = bool(text.strip()) and value.strip().casefold() in MISSING
        said = text if in_text else value
        is_time = self.from_home_assistant and bool(_DATE_OR_TIME.match(said.strip()))
        is_text = is_time or (self.ours and in_text)
        return RowCells(sensor, said, label, name, agent, True, is_text, self.ours)


def layout_of(head: Sequence[str], file: str) -> tuple[LogLayout, int]:
    """A file's layout, and its number of title and heading lines. `head` is its first lines."""
    fault = None
    for number, line in enumerate(head):
        dated = STAMP.match(line) or UNIX.match(line)
        if dated and not fault:
            return _bare_layout(head[number:], SourceLocation(file, number + 1)), number
        try:
            if not dated and (headed := _headed(line, head[number + 1 :])):
                return headed, number + 1
        except ValueError as error:  # unless it is a title, and the headings follow
            fault = InputError.at(SourceLocation(file, number + 1), str(error))
    if fault:
        raise fault
    return BareLayout(), 0


def is_row(line: str) -> bool:
    """Whether the line looks like a row, even a broken one, and not like a title."""
    return bool(
        STAMP.match(line) or BROKEN_CELL.match(line) or re.match(r'[\s"]*\d.*\d:\d\d', line)
    )


def has_event_headings(head: Sequence[str]) -> bool:
    """Whether these first lines have headings for a time, a sensor and a value."""
    for line in head:
        if STAMP.match(line) or UNIX.match(line):
            break
        with suppress(ValueError):
            if _headed(line, ()):
                return True
    return False


def _headed(line: str, below: Sequence[str]) -> HeadedLayout | None:
    line = line.lstrip("# ").rstrip("\n")
    separator = separator_of(line)
    headings = cells_of(line, separator)
    plain = list(map(heading, headings))
    columns = {
        role: next(plain.index(name) for name in names if name in plain)
        for role, names in HEADINGS.items()
        if set(names) & set(plain)
    }
    missing = [
        roles[0]
        for roles in (("time", "date"), ("sensor",), ("value", "text"))
        if not columns.keys() & set(roles)
    ]
    if len(missing) == 1 and separator != " ":
        known = ", ".join(HEADINGS[missing[0]][:3])
        raise ValueError(f"no column holds the {missing[0]}. Head one with: {known}.")
    if missing:
        return None
    if twice := next((plain[n] for n in columns.values() if plain.count(plain[n]) > 1), None):
        raise ValueError(f"two columns are headed {quoted(twice)}.")
    return HeadedLayout(headings, separator, columns, below)
