"""Reads the tables in which a user gives the rooms of sensors and the categories of labels."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dwellsim.core.categories import CATEGORIES, Category
from dwellsim.core.errors import InputError, SourceLocation, quoted, unknown
from dwellsim.core.textfiles.formulas import unescape_formula
from dwellsim.core.textfiles.tables import (
    MISSING,
    cells_of,
    check_width,
    heading,
    is_blank,
    plain_text,
    rows_in,
    separator_of,
)
from dwellsim.core.values import as_number
from dwellsim.runs.logs.cells import check_name
from dwellsim.runs.logs.facts import SensorFacts
from dwellsim.runs.logs.keys import plain_id
from dwellsim.runs.logs.layouts import HEADINGS, LABEL_HEADINGS
from dwellsim.runs.logs.names import label_key, sensor_key
from dwellsim.runs.logs.notes import LogNotes
from dwellsim.runs.logs.rows import UNUSED
from dwellsim.runs.logs.sensor_types import given_type

NOT_IN_LOG = "Rows of a table that name nothing in the log"
_SENSOR_COLUMNS = {
    "name": HEADINGS["sensor"],
    "room": ("room", "area", "place", "location"),
    "type": ("type", "sensortype"),
    "object": ("object",),
    "on_exit": ("onexit", "exit"),
}
_LABEL_COLUMNS = {"name": (*LABEL_HEADINGS, "id", "name"), "category": ("category",)}
_OF_A_LOG = {*HEADINGS["time"], *HEADINGS["date"], *HEADINGS["value"], "start", "starttime"}
#: The README of ARAS has a key under this heading.
_OF_A_KEY = "column"


class TableLayout(NamedTuple):
    """The layout of a table of sensors or of labels."""

    #: The number of the heading line.
    above: int
    separator: str
    headings: list[str]
    columns: dict[str, int]


def table_layout(head: Sequence[str]) -> TableLayout | None:
    """The layout of a file with these first lines, if it is one of the two tables."""
    for number, line in enumerate(head, 1):
        separator = separator_of(line)
        headings = cells_of(line.lstrip("# ").rstrip("\n"), separator)
        plain = list(map(heading, headings))
        if separator == " " or _OF_A_KEY in plain or _OF_A_LOG & set(plain):
            continue
        for roles in (_LABEL_COLUMNS, _SENSOR_COLUMNS):
            columns = {
                role: next(plain.index(name) for name in names if name in plain)
                for role, names in roles.items()
                if set(names) & set(plain)
            }
            if "name" in columns and len(columns) > 1:
                return TableLayout(number, separator, headings, columns)
    return None


class UserTables:
    """What the user's tables say. Names match whatever their case."""

    def __init__(self, notes: LogNotes) -> None:
        self.notes = notes
        self.sensors: dict[str, SensorFacts] = {}
        self.categories: dict[str, Category] = {}
        #: The rows that have not yet matched anything in the log.
        self.unmatched: dict[tuple[bool, str], tuple[SourceLocation, str]] = {}

    def read(self, lines: Sequence[str], file: str, layout: TableLayout) -> int:
        """Add a table, and return its number of rows."""
        of_labels, count = "category" in layout.columns, 0
        for place, cells in self._rows(lines, file, layout):
            name = cells.pop("name") or ""
            key = label_key(name) if of_labels else sensor_key(plain_id(name))
            try:
                if not name:
                    raise ValueError(f"this row names no {'label' if of_labels else 'sensor'}.")
                if of_labels and cells["category"]:
                    said = _category(cells["category"])
                    is_new = self.categories.setdefault(key, said) == said
                else:
                    facts = _facts(cells)
                    is_new = of_labels or self.sensors.setdefault(key, facts) == facts
                if not is_new:
                    other = self.unmatched[of_labels, key][0]
                    raise ValueError(f"{other} says something else of {quoted(name)}.")
            except ValueError as error:
                raise InputError.at(place, str(error)) from None
            self.unmatched[of_labels, key] = place, name
            count += 1
        return count

    def of_sensor(self, *names: str | None) -> SensorFacts | None:
        """The facts that are given under any of a sensor's names."""
        keys = [key for name in names if name and (key := sensor_key(name)) in self.sensors]
        for key in keys:
            self.unmatched.pop((False, key), None)
        return self.sensors[keys[0]] if keys else None

    def of_label(self, *names: str) -> Category | None:
        keys = [label_key(name) for name in names]
        for key in keys:
            self.unmatched.pop((True, key), None)
        return next((self.categories[key] for key in keys if key in self.categories), None)

    def note_unmatched(self) -> None:
        for place, name in self.unmatched.values():
            self.notes.add(NOT_IN_LOG, place, f"{quoted(name)}.")

    def _rows(
        self, lines: Sequence[str], file: str, layout: TableLayout
    ) -> Iterator[tuple[SourceLocation, dict[str, str | None]]]:
        used = layout.columns.values()
        if unused := [quoted(h) for n, h in enumerate(layout.headings) if h and n not in used]:
            self.notes.add(UNUSED, SourceLocation(file, layout.above), ", ".join(unused))
        below = ("\n" if is_blank(line) else line for line in lines[layout.above :])
        for row in rows_in(below, layout.separator, file, layout.above):
            place = SourceLocation(file, row.line)
            cells = {
                r: unescape_formula(plain_text(row.cell(n))) for r, n in layout.columns.items()
            }
            try:
                check_width(row.cells, len(layout.headings))
                for cell in cells.values():
                    check_name(cell)
            except ValueError as error:
                raise InputError.at(place, str(error)) from None
            yield place, {r: None if c.casefold() in MISSING else c for r, c in cells.items()}


def _category(cell: str) -> Category:
    for category in CATEGORIES:
        if category == cell.casefold():
            return category
    raise ValueError(unknown("category", cell, CATEGORIES))


def _facts(cells: dict[str, str | None]) -> SensorFacts:
    kind, on_exit = cells.get("type"), cells.get("on_exit")
    said = None if on_exit is None else {"1": 1, "0": 0}.get(on_exit, as_number(on_exit))
    if on_exit and said is None:
        raise ValueError(f"on_exit is {quoted(on_exit)}. Write true or false.")
    is_exit = None if said is None else bool(said)
    return SensorFacts(kind and given_type(kind), cells.get("room"), cells.get("object"), is_exit)
