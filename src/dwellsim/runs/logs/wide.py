"""Reads a table that has a time, and then a column for each sensor."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dwellsim.core import limits
from dwellsim.core.errors import InputError, SourceLocation, quoted
from dwellsim.core.specs.stamps import newest_first
from dwellsim.core.textfiles.formulas import unescape_formula
from dwellsim.core.textfiles.tables import MISSING, has_decimal_commas, plain_text
from dwellsim.runs.logs.activities import LabelledActivity, agent_and_activity, is_activity
from dwellsim.runs.logs.cells import RowCells, check_name, content
from dwellsim.runs.logs.columns import ColumnFile, distinct
from dwellsim.runs.logs.lines import first_characters
from dwellsim.runs.logs.log_files import LogFile
from dwellsim.runs.logs.rows import SAMPLE, UNUSED, LogReader, LogRows
from dwellsim.runs.logs.wide_layouts import WideLayout

BAD_CELLS = "Cells that cannot be read, which are left out"
_ADVICE = "This looks like a table with a column for each sensor, whose rows start with a time."
_EMPTY, _BAD = -1, -2


class _SensorColumn(NamedTuple):
    """The readings of one column."""

    #: Positions among the readable rows.
    rows: NDArray[np.intp]
    content: NDArray[np.int32]
    repeats: int


def read_wide(
    reader: LogReader, file: LogFile, layout: WideLayout, people: Sequence[str]
) -> tuple[LogRows, list[LabelledActivity]]:
    """A reading for each number, and for each change of a state; and the activities."""
    name = str(file.path)
    _check_headings(reader, layout, SourceLocation(name, layout.above))
    reader.note_titles(file.head[: layout.above], name, headed=True)
    table = ColumnFile(reader, name, reader.lines.below(file.path, layout.above))
    cells = table.cells(layout.separator, len(layout.headings))
    when = [cells[column] for column in layout.when]
    (time,), (local,) = table.times(table.on_dates(*when) if len(when) > 1 else when[0])
    labels = {column: table.parsed(cells[column], _label) for column in layout.labels}
    table.check_any_left(_ADVICE)
    rows = np.flatnonzero(table.readable)
    rows = rows[::-1] if newest_first(time[rows]) else rows
    in_time = time[rows].argsort(kind="stable")
    commas = has_decimal_commas(first_characters(file.path, SAMPLE))
    columns = [
        _sensor_column(table, layout.headings[column], cells[column], rows[in_time], commas)
        for column in layout.sensors
    ]
    activities = [
        each
        for column, (names, codes) in labels.items()
        for each in _activities(
            time[rows[in_time]], codes[rows[in_time]], names, layout.labels[column], people
        )
    ]
    which = in_time[np.concatenate([np.zeros(0, np.intp), *(each.rows for each in columns)])]
    order = which.argsort(kind="stable")
    codes = np.concatenate([np.zeros(0, np.int32), *(each.content for each in columns)])[order]
    kept = rows[which[order]]
    form = "a column for each sensor" if columns else "a label from each time on"
    made = {"readings": len(kept), "activities": len(activities)}
    reader.account(name, form, len(table.readable), len(rows), **made)
    if repeats := sum(each.repeats for each in columns):
        reader.remarks.append(f"In {name}, {repeats:,} cells repeat a state, and make no reading.")
    reader.headed, reader.ours = True, False
    return LogRows(time[kept], codes, table.lines.number[kept], local[kept], [], {}), activities


def _check_headings(reader: LogReader, layout: WideLayout, place: SourceLocation) -> None:
    names = [layout.headings[column] for column in layout.sensors]
    if len(names) > limits.LOG_SENSORS:
        raise InputError.at(place, f"this is over the limit of {limits.LOG_SENSORS:,} sensors.")
    for number, name in enumerate(names):
        try:
            check_name(name)
            if name in names[:number]:
                raise ValueError(f"two columns are headed {quoted(name)}.")
        except ValueError as error:
            raise InputError.at(place, str(error)) from None
    used = {*layout.when, *layout.sensors, *layout.labels}
    if unused := [quoted(name) for n, name in enumerate(layout.headings) if name and n not in used]:
        reader.notes.add(UNUSED, place, ", ".join(unused))


def _sensor_column(
    table: ColumnFile, sensor: str, cells: pa.Array, rows: NDArray[np.intp], commas: bool
) -> _SensorColumn:
    """`rows` are the readable ones, in order of time."""
    contents, (texts, which) = table.reader.contents, distinct(cells.take(rows))
    codes, faults = np.full(len(texts), _EMPTY, np.int32), {}
    known: dict[str | float, int] = {}
    for number, text in enumerate(texts):
        try:
            if text.casefold() not in MISSING:
                said = content(RowCells(sensor, text, headed=True), commas)
                codes[number] = known.setdefault(said.text or said.value, len(contents))
                contents += [said] if codes[number] == len(contents) else []
        except ValueError as error:
            codes[number], faults[number] = _BAD, f"under {quoted(sensor)}, {error}"
    code = codes[which]
    messages = dict(zip(rows[code == _BAD].tolist(), which[code == _BAD].tolist(), strict=True))
    table.note(BAD_CELLS, rows[code == _BAD], lambda row: faults[messages[row]])
    given = kept = np.flatnonzero(code >= 0)
    if all(isinstance(said, str) or said in (0, 1) for said in known):
        kept = given[np.diff(code[given], prepend=_EMPTY) != 0]
    return _SensorColumn(kept, code[kept], len(given) - len(kept))


def _label(cell: str) -> str:
    label = unescape_formula(plain_text(cell))
    check_name(label)
    return "" if label.casefold() in MISSING else label


def _activities(
    time: NDArray[np.int64],
    codes: NDArray[np.int32],
    labels: dict[int, str],
    agent: str | None,
    people: Sequence[str],
) -> list[LabelledActivity]:
    """Each lasts until the first row with another label, or else until the last row."""
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    edges = [*time[starts].tolist(), int(time[-1])]
    return [
        LabelledActivity(*agent_and_activity(labels[code], agent, people), start, end)
        for code, start, end in zip(codes[starts].tolist(), edges, edges[1:], strict=False)
        if labels[code] and is_activity(labels[code])
    ]
