"""Reads a file whose rows each have a start and an end."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dwellsim.core.errors import InputError, SourceLocation, quoted
from dwellsim.core.textfiles.formulas import unescape_formula
from dwellsim.core.textfiles.tables import MISSING, plain_text
from dwellsim.runs.logs.cells import check_name
from dwellsim.runs.logs.columns import BETWEEN_CELLS, ColumnFile, joined
from dwellsim.runs.logs.interval_layouts import IntervalLayout, cells_after_times
from dwellsim.runs.logs.keys import KeyEntry, Subject, key_entries, plain_id, subject_of
from dwellsim.runs.logs.lines import NumberedLines
from dwellsim.runs.logs.log_files import LogFile
from dwellsim.runs.logs.rows import UNUSED, LogReader

BACKWARDS = "Rows that end before they start, which are left out"
MISCOUNTED = "Files with another number of rows than their last line gives"
_ADVICE = (
    "This looks like Kasteren's or Ordóñez's form, in which a row reads like "
    "2008-02-25 00:20:14  2008-02-25 00:22:57  24"
)
_STAMP = r"""[^\t;|"]+?[T\s",;|]+\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:[\s\pZ]?[ap]\.?m\.?)?"""
_STAMP += r"(?:Z|\s?UTC|\s?GMT)?(?:\s?[+-]\d\d:?\d\d)?"
_TWO_TIMES = rf"""(?i)^[\s"]*(?P<start>{_STAMP})[\s",;|]+(?P<end>{_STAMP})(?P<rest>[\s",;|].*|)$"""
#: Kasteren's files end with their number of rows.
_FOOTER = re.compile(r"\s*length:?\s*(\d{1,9})[\s,;]*", re.IGNORECASE)
_NAMING = ("sensor", "label", "id")


class IntervalCells(NamedTuple):
    """What a row says apart from its times. A cell that the row lacks is empty."""

    #: The sensor or the activity, or its id.
    name: str
    type: str = ""
    room: str = ""
    value: str = ""
    agent: str = ""


class IntervalFile(NamedTuple):
    """The readable rows of a file of intervals, in the file's order."""

    name: str
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    line: NDArray[np.int32]
    #: An index into `cells`, for each row.
    code: NDArray[np.int32]
    cells: dict[int, IntervalCells]
    #: What its headings or its name say that the rows are of.
    subject: Subject | None
    #: The key above the rows, if there is one.
    key: list[KeyEntry]
    #: How many rows it has, with those that are left out.
    rows: int

    @property
    def form(self) -> str:
        if all(each.name.isdecimal() for each in self.cells.values()):
            return "Kasteren's form"
        return "start and end, as Ordóñez has them"


def read_intervals(reader: LogReader, file: LogFile, layout: IntervalLayout) -> IntervalFile:
    name = str(file.path)
    if layout.roles and not set(_NAMING) & set(layout.roles):
        message = "no column says what starts and ends. Head one with: sensor, activity, id."
        raise InputError.at(SourceLocation(name, layout.above), message)
    if layout.unused:
        reader.notes.add(UNUSED, SourceLocation(name, layout.above), ", ".join(layout.unused))
    lines = _without_footer(reader, name, reader.lines.below(file.path, layout.above))
    table = ColumnFile(reader, name, lines)
    start, end, rest = _split(table, layout)
    (start, end), _ = table.times(start, end)
    cells, code = table.parsed(rest, partial(_cells, layout=layout))
    written = lines.text
    table.leave_out(end < start, lambda row: quoted(plain_text(written[row].as_py())), BACKWARDS)
    table.check_any_left(_ADVICE)
    rows = np.flatnonzero(table.readable)
    cells = {each: cells[each] for each in np.unique(code[rows]).tolist()}
    keys = key_entries(file.head[: layout.above], name)
    subject = _subject(layout.roles) or next(filter(None, keys), None) or subject_of(file.path.name)
    if not subject and any(each.room or each.value for each in cells.values()):
        subject = "sensors"
    key = [entry for entries in keys.values() for entry in entries]
    columns = start[rows], end[rows], lines.number[rows], code[rows]
    return IntervalFile(name, *columns, cells, subject, key, len(written))


def _subject(roles: Sequence[str]) -> Subject | None:
    if "sensor" in roles:
        return "sensors"
    return "activities" if "label" in roles else "sensors" if "value" in roles else None


def _without_footer(reader: LogReader, file: str, lines: NumberedLines) -> NumberedLines:
    last = len(lines.text) - 1
    footer = last >= 0 and _FOOTER.fullmatch(lines.text[last].as_py())
    if not footer:
        return lines
    if int(footer[1]) != last:
        place = SourceLocation(file, int(lines.number[last]))
        reader.notes.add(MISCOUNTED, place, f"it says {footer[1]}, and there are {last}.")
    return NumberedLines(lines.text[:last], lines.number[:last])


def _split(table: ColumnFile, layout: IntervalLayout) -> Sequence[pa.Array]:
    """The text of each row's start, of its end, and of the rest."""
    text = table.lines.text
    if layout.separator is None:
        parts = pc.extract_regex(text, _TWO_TIMES)
        table.leave_out(
            parts.is_null().to_numpy(False),
            lambda row: f"{quoted(text[row].as_py())} does not start with two dates and times.",
        )
        return [part.fill_null("") for part in parts.flatten()]
    cells = table.cells(layout.separator, len(layout.roles))
    by_role = dict(zip(layout.roles, cells, strict=True))
    times = []
    for edge in ("start", "end"):
        day = by_role.get(f"{edge}_date", by_role.get("start_date", by_role.get("date")))
        times.append(by_role[edge] if day is None else table.on_dates(day, by_role[edge]))
    wanted = {*_NAMING, *IntervalCells._fields}
    blank = pa.repeat(pa.scalar("", text.type), len(text))
    rest = [by_role[role] if role in wanted else blank for role in layout.roles]
    return *times, joined(rest, BETWEEN_CELLS)


def _cells(rest: str, layout: IntervalLayout) -> IntervalCells:
    """Raises ValueError with what is wrong."""
    roles = layout.roles
    cells = rest.split(BETWEEN_CELLS) if layout.separator else cells_after_times(rest, len(roles))
    if not roles:
        roles = _usual_roles(cells)
    if len(roles) == 1:
        cells = [" ".join(cells)]
    if len(cells) > len(roles):
        raise ValueError(f"{quoted(rest.strip())} is more than the {len(roles)} headings name.")
    given = {r: unescape_formula(plain_text(c)) for r, c in zip(roles, cells, strict=False)}
    name = next((given[role] for role in _NAMING if role in given), "")
    if name.casefold() in MISSING:
        raise ValueError("it names no sensor or activity.")
    found = IntervalCells(plain_id(name), *(given.get(r, "") for r in IntervalCells._fields[1:]))
    for cell in found:
        check_name(cell)
    return found


def _usual_roles(cells: Sequence[str]) -> list[str]:
    """The roles in a file with no headings, which are Kasteren's or Ordóñez's."""
    if len(cells) == 2 and plain_id(cells[1]).isdecimal():
        return ["id", "value"]
    is_type = len(cells) == 3 and cells[1].casefold() in _ORDONEZ_TYPES
    return ["id", "type", "room"] if is_type else ["id"]


_ORDONEZ_TYPES = ("pir", "magnetic", "flush", "pressure", "electric")
