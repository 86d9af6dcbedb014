"""Reads ARAS's form: a file for each day and a row for each second, with no time."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import InputError, SourceLocation, counted, quoted
from dwellsim.core.textfiles.tables import is_blank
from dwellsim.core.units import DAY, SECOND
from dwellsim.runs.logs.activities import LabelledActivity
from dwellsim.runs.logs.columns import ColumnFile
from dwellsim.runs.logs.facts import SensorFacts, StatedType
from dwellsim.runs.logs.interval_sets import NOT_IN_KEY
from dwellsim.runs.logs.keys import KeyEntry, Keys
from dwellsim.runs.logs.log_files import LogFile, aras_cells
from dwellsim.runs.logs.places import is_room
from dwellsim.runs.logs.rows import LogReader, LogRows
from dwellsim.runs.logs.sensor_types import described_type

#: The files have no dates. This is a Monday, and the clocks change nowhere in the weeks after it.
FIRST_DAY = datetime(2001, 1, 1)
SHORT_DAYS = "Days with fewer than 86,400 rows, which are taken to start at midnight"
NO_KEY = "ARAS files with no README, so that the sensors have only the numbers of their columns"
_RESIDENTS, _SECONDS, _LAST_DAY = ("R1", "R2"), DAY // SECOND, 3_650
_DAY_NUMBER = re.compile(r"day[\W_]*([0-9]+)", re.IGNORECASE)
#: Both houses have 22 columns, and number their activities like this, from 1. Their sensors differ.
_COLUMNS = 22
_ACTIVITIES = """Other, Going Out, Preparing Breakfast, Having Breakfast, Preparing Lunch,
    Having Lunch, Preparing Dinner, Having Dinner, Washing Dishes, Having Snack, Sleeping,
    Watching TV, Studying, Having Shower, Toileting, Napping, Using Internet, Reading Book, Laundry,
    Shaving, Brushing Teeth, Talking on the Phone, Listening to Music, Cleaning,
    Having Conversation, Having Guest, Changing Clothes"""
_ADVICE = "This looks like ARAS, in which a row is 0 or 1 for each sensor, and then two activities."


class _Day(NamedTuple):
    """The rows of one file that differ from the row before."""

    time: NDArray[np.int64]
    line: NDArray[np.int32]
    #: A column for each sensor, and then one for each resident.
    cells: NDArray[np.int64]
    end: int
    rows: int
    readable: int


def read_days(
    reader: LogReader, files: Sequence[LogFile], keys: Keys, stated: StatedType
) -> tuple[dict[str, LogRows], list[LabelledActivity]]:
    """Each file's readings, which are its changes; and the activities of all days."""
    widths = Counter(len(cells) for line in files[0].head if (cells := aras_cells(line)))
    width = widths.most_common(1)[0][0]
    first = len(reader.contents)
    _add_sensors(reader, width - len(_RESIDENTS), keys, stated, str(files[0].path))
    if width == _COLUMNS and not any(keys.of["activities"]):
        names, place = enumerate(_ACTIVITIES.split(","), 1), SourceLocation(str(files[0].path))
        keys.add("activities", (KeyEntry(str(id), name, place) for id, name in names))
    midnight = int(FIRST_DAY.replace(tzinfo=reader.zone).timestamp()) * SECOND
    parts, activities = {}, list[LabelledActivity]()
    before: _Day | None = None
    latest: dict[str, int] = {}
    totals = np.zeros(3, np.int64)
    for number, file in sorted(_numbered(files).items()):
        name, day = str(file.path), _read_day(reader, file, midnight + (number - 1) * DAY, width)
        last = before.cells[-1] if before and before.end == day.time[0] else np.full(width, -1)
        changed = np.diff(day.cells, axis=0, prepend=last[None]) != 0
        rows, sensors = np.nonzero(changed[:, : -len(_RESIDENTS)])
        content = (first + 2 * sensors + day.cells[rows, sensors]).astype(np.int32)
        local = np.zeros(len(rows), np.bool_)
        parts[name] = LogRows(day.time[rows], content, day.line[rows], local, [], {})
        for column, agent in enumerate(_RESIDENTS, width - len(_RESIDENTS)):
            starts = np.flatnonzero(changed[:, column])
            edges = [*day.time[starts].tolist(), day.end]
            if edges[0] > day.time[0]:  # yesterday's last activity goes on
                activities[latest[agent]] = activities[latest[agent]]._replace(end=edges[0])
            for row, start, end in zip(starts.tolist(), edges, edges[1:], strict=False):
                place = SourceLocation(name, int(day.line[row]))
                label = _label(reader, keys, str(day.cells[row, column]), place)
                latest[agent] = len(activities)
                activities.append(LabelledActivity(agent, label, start, end))
        totals += (day.rows, day.readable, len(rows))
        before = day
    all_rows, readable, readings = totals.tolist()
    whole = next(iter(parts)) + (f" and {counted(len(parts) - 1, 'more day')}" if files[1:] else "")
    reader.account(whole, "ARAS", all_rows, readable, readings, len(activities))
    reader.remarks.append(
        f"ARAS gives no dates, so day 1 is put on {FIRST_DAY:%A %Y-%m-%d}. Each sensor has a "
        "reading at the start, and then one for each change."
    )
    return parts, activities


def _label(reader: LogReader, keys: Keys, id: str, place: SourceLocation) -> str:
    label = keys.label(id)
    if label is None and any(keys.of["activities"]):
        reader.notes.add(NOT_IN_KEY, place, f"{quoted(id)}.")
    return label or id


def _numbered(files: Sequence[LogFile]) -> dict[int, LogFile]:
    """The files by the number of their day, which is the last number in the name."""
    found: dict[int, LogFile] = {}
    for file in files:
        numbers = _DAY_NUMBER.findall(file.path.name) or re.findall("[0-9]+", file.path.name)
        number = int(numbers[-1]) if numbers else 1
        if number in found or number > _LAST_DAY or (not numbers and len(files) > 1):
            message = "this looks like ARAS, whose files have the number of the day in their name."
            if numbers and number in found:
                message = f"this is day {number} of ARAS, and so is {found[number].path}."
                raise InputError.at(str(file.path), f"{message} Give only one of the two.")
            raise InputError.at(str(file.path), f"{message} Name one home's files as DAY_1.txt.")
        found[number] = file
    return found


def _read_day(reader: LogReader, file: LogFile, midnight: int, width: int) -> _Day:
    above = next(number for number, line in enumerate(file.head) if aras_cells(line))
    while above and (is_blank(file.head[above - 1]) or file.head[above - 1][:1].isdecimal()):
        above -= 1  # a damaged row keeps its second
    reader.note_titles(file.head[:above], str(file.path), headed=False)
    table = ColumnFile(reader, str(file.path), reader.lines.below(file.path, above))
    count = len(table.readable)
    if count > _SECONDS and count % _SECONDS:
        message = f"this has {count:,} rows, and a day has {_SECONDS:,} seconds. {_ADVICE}"
        raise InputError.at(table.file, message)
    if count < _SECONDS:
        reader.notes.add(SHORT_DAYS, SourceLocation(table.file), f"it has {count:,}.")
    found, codes = table.parsed(table.lines.text, partial(_row, width=width))
    table.check_any_left(_ADVICE)
    rows = np.flatnonzero(table.readable)
    rows = rows[np.diff(codes[rows], prepend=-1) != 0]
    cells = np.array(list(found.values()))[np.searchsorted(list(found), codes[rows])]
    time, end = midnight + rows * SECOND, midnight + count * SECOND
    return _Day(time, table.lines.number[rows], cells, end, count, int(table.readable.sum()))


def _row(line: str, width: int) -> list[int]:
    cells = aras_cells(line)
    if cells is None or len(cells) != width:
        sensors = width - len(_RESIDENTS)
        raise ValueError(f"{quoted(line)} is not {sensors} times 0 or 1, and two activities.")
    return cells


def _add_sensors(reader: LogReader, count: int, keys: Keys, stated: StatedType, file: str) -> None:
    key = next(iter(keys.of["sensors"]), {})
    if not key:
        reader.notes.add(NO_KEY, SourceLocation(file), "give the house's README too.")
    elif key.keys() != {str(column + 1) for column in range(count)}:
        message = f"its rows have {count} sensors, and the key has {len(key)}. Is it this house's?"
        raise InputError.at(file, message)
    for column in map(str, range(1, count + 1)):
        name, facts = _sensor(key[column].text) if key else (column, SensorFacts())
        name = f"{name}_{column}" if name in reader.facts else name
        reader.add_two_state_sensor(name, facts._replace(id=column), stated(name, column))


def _sensor(entry: str) -> tuple[str, SensorFacts]:
    """From a line of the README, such as "Ph3  Photocell  Fridge"."""
    name, *rest = entry.split(None, 1)
    kind, *place = re.split(r"\s*[\t,;]\s*|\s{2,}", "".join(rest), maxsplit=1)
    where = re.sub(r"\s*\(.*\)", "", "".join(place) or kind)
    room, thing = (where, None) if is_room(where) else (None, where or None)
    return name, SensorFacts(described_type(kind, where), room, thing, description=where)
