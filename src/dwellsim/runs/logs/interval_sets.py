"""Makes readings and activities of a data set's files of intervals."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import InputError, SourceLocation, quoted
from dwellsim.core.textfiles.tables import plain_text
from dwellsim.runs.logs.activities import LabelledActivity, agent_and_activity
from dwellsim.runs.logs.facts import SensorFacts, StatedType
from dwellsim.runs.logs.intervals import IntervalCells, IntervalFile
from dwellsim.runs.logs.keys import KeyEntry, Keys, Subject, subject_of_names
from dwellsim.runs.logs.notes import SHOWN
from dwellsim.runs.logs.places import is_room
from dwellsim.runs.logs.rows import LogReader, LogRows
from dwellsim.runs.logs.sensor_types import described_type
from dwellsim.runs.logs.words import as_name, in_english

GUESSED = "Files that do not say whether they hold sensors or activities"
NOT_IN_KEY = "Ids that no key explains, which are kept as names"
OVERLAPS = "Rows that start while their sensor is still on, so that ON follows ON"
NOT_ONE = "Rows whose value is not 1, which count as ON all the same"
#: What a key says for each id of a sensor.
_NamesAndRooms = dict[str, tuple[str, str | None]]


def subjects(reader: LogReader, files: Sequence[IntervalFile], has_readings: bool) -> list[Subject]:
    """What each file is of. `has_readings` says that the log has readings in another form.

    Of files that do not say, the one with the most rows has the sensors, if no other file does.
    """
    found = [each.subject for each in files]
    for number, file in enumerate(files):
        names = [each.name for each in file.cells.values()]
        if not file.subject and subject_of_names(names) == "activities":
            found[number] = "activities"
    for number in sorted(range(len(files)), key=lambda n: -files[n].rows):
        if not found[number]:
            subject = found[number] = (
                "activities" if has_readings or "sensors" in found else "sensors"
            )
            message = f'it is taken for {subject}. To choose, put "sensors" or "activities" in '
            reader.notes.add(GUESSED, SourceLocation(files[number].name), f"{message}its name.")
    return [each for each in found if each]


def interval_readings(
    reader: LogReader, files: Sequence[IntervalFile], keys: Keys, stated: StatedType
) -> list[LogRows]:
    """Two readings for each row."""
    distinct = dict.fromkeys(_sensor_of(each) for file in files for each in file.cells.values())
    told = list(map(_names_and_rooms, keys.of["sensors"]))
    facts = {each: _facts(each, told) for each in distinct}
    names = _unique_names({each: name for each, (name, _) in facts.items()})
    first = len(reader.contents)
    for sensor, name in names.items():
        about = facts[sensor][1]
        reader.add_two_state_sensor(name, about, stated(name, about.id))
    numbers = {sensor: first + 2 * number for number, sensor in enumerate(names)}
    parts = []
    for file in files:
        codes = np.array([numbers[_sensor_of(each)] for each in file.cells.values()], np.int32)
        parts.append(_rows(reader, file, codes[np.searchsorted(list(file.cells), file.code)]))
        _note_cells(reader, file, keys, "sensors")
    return parts


def interval_activities(
    reader: LogReader, file: IntervalFile, keys: Keys, people: Sequence[str]
) -> list[LabelledActivity]:
    _note_cells(reader, file, keys, "activities")
    named = {
        code: agent_and_activity(keys.label(each.name) or each.name, each.agent or None, people)
        for code, each in file.cells.items()
    }
    reader.account(file.name, file.form, file.rows, len(file.code), activities=len(file.code))
    rows = zip(file.code.tolist(), file.start.tolist(), file.end.tolist(), strict=True)
    return [LabelledActivity(*named[code], start, end) for code, start, end in rows]


def check_overlap(file: IntervalFile, first: int, last: int) -> None:
    """Refuse a file of labels that are all before or after the readings."""
    if file.end.max() < first or file.start.min() > last:
        when = "before the first" if file.end.max() < first else "after the last"
        message = f"all these activities are {when} reading. Are the files of the same home?"
        raise InputError.at(file.name, message)


def _sensor_of(cells: IntervalCells) -> IntervalCells:
    return IntervalCells(cells.name, cells.type, cells.room)


def _facts(sensor: IntervalCells, keys: Sequence[_NamesAndRooms]) -> tuple[str, SensorFacts]:
    """The sensor's name, and what its cells and the keys say of it."""
    told = [key[sensor.name] for key in keys if sensor.name in key]
    names = [name for name, _ in told] or [sensor.name]
    room = sensor.room or next((room for _, room in told if room), None)
    description = in_english(names[0]) if told else sensor.name
    others = in_english(" ".join(names[1:]))
    kind = described_type(f"{others} {sensor.type}", description) or described_type("", others)
    thing = sensor.name if sensor.type else None
    about = SensorFacts(kind, room, thing, description=description, id=sensor.name)
    return (as_name(names[0]) if told else sensor.name), about


def _names_and_rooms(key: dict[str, KeyEntry]) -> _NamesAndRooms:
    """A key has a column of rooms, after or before the names, if nearly all entries have one."""
    found: _NamesAndRooms = {id: (plain_text(entry.text), None) for id, entry in key.items()}
    split = {id: cells for id in key if len(cells := _cells_of_entry(key[id].text)) > 1}
    for name, room in ((0, 1), (1, 0)):
        if sum(is_room(cells[room]) for cells in split.values()) > 0.75 * len(key):
            return found | {id: (cells[name], cells[room]) for id, cells in split.items()}
    return found


def _cells_of_entry(text: str) -> list[str]:
    separator = next((mark for mark in "\t;|," if mark in text), None)
    return [cell.strip(" '\"") for cell in text.split(separator) if cell]


def _unique_names(names: dict[IntervalCells, str]) -> dict[IntervalCells, str]:
    """Sensors that share a name get their room or their id after it, and then their type."""
    details = {each: (each.room or each.name, each.type) for each in names}
    for step in range(2):
        counts = Counter(name.casefold() for name in names.values())
        for each, name in names.items():
            if counts[name.casefold()] > 1:
                names[each] = as_name(f"{name} {details[each][step]}")
    return names


def _rows(reader: LogReader, file: IntervalFile, codes: NDArray[np.int32]) -> LogRows:
    """In order of their starts, so that at one instant an end comes before the next start."""
    order = np.lexsort((file.end, file.start))
    time = np.column_stack([file.start[order], file.end[order]]).ravel()
    content = np.column_stack([codes[order] + 1, codes[order]]).ravel()
    by_sensor = order[codes[order].argsort(kind="stable")]
    before, after = by_sensor[:-1], by_sensor[1:]
    early = np.sort(after[(codes[before] == codes[after]) & (file.start[after] < file.end[before])])
    for row in early[:SHOWN].tolist():
        place = SourceLocation(file.name, int(file.line[row]))
        reader.notes.add(OVERLAPS, place, f"{quoted(reader.contents[codes[row]].sensor)}.")
    reader.notes.add_unshown(OVERLAPS, len(early[SHOWN:]))
    reader.account(file.name, file.form, file.rows, len(codes), readings=len(time))
    return LogRows(time, content, file.line[order].repeat(2), np.zeros(len(time), np.bool_), [], {})


def _note_cells(reader: LogReader, file: IntervalFile, keys: Keys, subject: Subject) -> None:
    first_lines = file.line[np.unique(file.code, return_index=True)[1]].tolist()
    for cells, line in zip(file.cells.values(), first_lines, strict=True):
        place = SourceLocation(file.name, line)
        if any(keys.of[subject]) and not any(cells.name in key for key in keys.of[subject]):
            reader.notes.add(NOT_IN_KEY, place, f"{quoted(cells.name)}.")
        if cells.value.upper() not in ("", "1", "1.0", "1.00", "ON", "OPEN", "TRUE"):
            reader.notes.add(NOT_ONE, place, f"{quoted(cells.name)} has {quoted(cells.value)}.")
