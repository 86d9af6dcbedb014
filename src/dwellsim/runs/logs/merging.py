"""Merges the files of a log into one table of readings and one of activities."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dwellsim import limits
from dwellsim.errors import InputError, Place, at_option, quoted, unknown
from dwellsim.runs.logs.cells import DURING, Content
from dwellsim.runs.logs.marks import Activity, paired, spanned
from dwellsim.runs.logs.names import sensor_key, sensor_type
from dwellsim.runs.logs.notes import Notes
from dwellsim.runs.logs.rows import Reader, Rows
from dwellsim.specs import LONGEST
from dwellsim.specs.dates import DATE_ORDERS
from dwellsim.specs.moments import check_timezone
from dwellsim.units import DAY

SILENCES = "Silences of over a day, which count as days without events"
REPEATS = "Rows that another file has too, which are kept twice"
UNMEASURED = "Readings of a motion sensor that are neither ON nor OFF, and count as no motion"
RESPELLED = "Sensors that are spelled in more than one way, and taken for one"


@dataclass(frozen=True)
class Log:
    #: time, sensor, value, text, and the property and cause if a column gave them. In time order.
    readings: pa.Table
    #: agent, activity, start_time, end_time. In order of their starts.
    activities: pa.Table
    #: Each sensor's type, such as motion or contact, as far as its name and values tell.
    sensors: dict[str, str]
    #: What is amiss. Each is a count, and then a line for each of the first cases.
    notes: list[str]
    timezone: str


def read_logs(
    files: Sequence[Path | str],
    *,
    date_order: str | None = None,
    timezone: str = "UTC",
    people: Sequence[str] = (),
) -> Log:
    """Times with no offset are local to `timezone`. A label may start with one of `people`."""
    paths, notes = [Path(file) for file in files], Notes()
    timezone = _checked(paths, date_order, timezone)
    reader = Reader(date_order, ZoneInfo(timezone), notes)
    merged = _Merged(
        paths, _in_order([reader.read(path) for path in paths]), reader.contents, notes
    )
    merged.check_times()
    merged.spell_alike()
    merged.note_repeats()
    clock = pa.timestamp("us", timezone)
    sensors, activities = merged.sensors(), _activity_table(merged.activities(people), clock)
    merged.note_odd_states(sensors)
    return Log(merged.readings(clock), activities, sensors, notes.texts(), timezone)


def _checked(paths: list[Path], date_order: str | None, timezone: str) -> str:
    if not paths:
        raise InputError.at("the log", "name at least one file.")
    if date_order not in (None, *DATE_ORDERS):
        raise InputError.at("--date-order", unknown("order", str(date_order), DATE_ORDERS))
    whole = [path.resolve() for path in paths]
    for number, path in enumerate(whole):
        if path in whole[:number]:
            raise InputError.at(str(paths[number]), "this file is given twice.")
    with at_option("--timezone"):
        return check_timezone(timezone)


def _in_order(parts: list[Rows]) -> tuple[Rows, NDArray[np.int32]]:
    """With the file of each row. Rows of one instant keep the order in which they were read."""
    order = np.concatenate([part.time for part in parts]).argsort(kind="stable")
    file = np.repeat(np.arange(len(parts), dtype=np.int32), [len(part.time) for part in parts])
    rows = Rows._make(np.concatenate(column)[order] for column in zip(*parts, strict=True))
    return rows, file[order]


class _Merged:
    def __init__(
        self,
        paths: list[Path],
        ordered: tuple[Rows, NDArray[np.int32]],
        contents: list[Content],
        notes: Notes,
    ) -> None:
        (self.time, self.code, self.line), self.file = ordered
        self.paths, self.contents, self.notes = paths, contents, notes
        #: The contents that rows have, from the one that comes most often.
        counts = np.bincount(self.code)
        self.used: list[int] = np.argsort(-counts, kind="stable")[: (counts > 0).sum()].tolist()

    def place(self, row: int) -> Place:
        return Place(str(self.paths[self.file[row]]), int(self.line[row]))

    def check_times(self) -> None:
        steps = np.diff(self.time)
        if self.time[-1] - self.time[0] >= LONGEST:
            row = int(steps.argmax())
            message = f"with {self.place(row)}, this spans over the limit of {limits.YEARS} years."
            raise InputError.at(self.place(row + 1), f"{message} Is one of the dates wrong?")
        for row in np.flatnonzero(steps > DAY).tolist():
            message = f"this comes {steps[row] / DAY:,.1f} days after {self.place(row)}."
            self.notes.add(SILENCES, self.place(row + 1), message)

    def spell_alike(self) -> None:
        names = dict.fromkeys(self.contents[code].sensor for code in self.used)
        if len(names) > limits.LOG_SENSORS:
            limit = f"{len(names):,} sensors, and the limit is {limits.LOG_SENSORS:,}"
            message = f"the log names {limit}. Are its columns time, sensor and value?"
            raise InputError.at(str(self.paths[0]), message)
        spelled: dict[str, str] = {}
        usual = {name: spelled.setdefault(sensor_key(name), name) for name in names}
        for code in self.used:
            name = self.contents[code].sensor
            if usual[name] != name:
                self.contents[code] = self.contents[code]._replace(sensor=usual[name])
                if names.pop(name, True) is None:
                    place = self.place(int((self.code == code).argmax()))
                    self.notes.add(RESPELLED, place, f"{quoted(name)} is {quoted(usual[name])}.")

    def note_repeats(self) -> None:
        """Files that overlap would count their events twice."""
        tied = np.flatnonzero((np.diff(self.time) == 0) & (np.diff(self.file) != 0))
        for time in np.unique(self.time[tied]):
            seen: dict[tuple[str, str], int] = {}
            for row in range(*self.time.searchsorted([time, time + 1])):
                content = self.contents[self.code[row]]
                first = seen.setdefault((content.sensor, content.text or repr(content.value)), row)
                if self.file[first] != self.file[row]:
                    self.notes.add(REPEATS, self.place(row), f"as {self.place(first)}.")

    def note_odd_states(self, sensors: dict[str, str]) -> None:
        """Such as a damaged OFF, or 1 and 0. A row that names its property knows what it says."""
        odd = [
            sensors.get(each.sensor) == "motion" and each.text not in ("ON", "OFF")
            for each in self.contents
        ]
        for row in self._rows(odd).tolist():
            if not (content := self.contents[self.code[row]]).property:
                said = content.text or f"{content.value:g}"
                message = f"{quoted(content.sensor)} says {quoted(said)}."
                self.notes.add(UNMEASURED, self.place(row), message)

    def sensors(self) -> dict[str, str]:
        texts: dict[str, set[str]] = defaultdict(set)
        said: dict[str, str] = {}
        for content in (self.contents[code] for code in self.used):
            texts[content.sensor].add(content.text or "")
            said |= {content.sensor: content.property} if content.property else {}
        return {name: said.get(name) or sensor_type(name, texts[name]) for name in sorted(texts)}

    def activities(self, people: Sequence[str]) -> list[Activity]:
        marks = {mark for content in self.contents for _, mark in content.labels}
        if marks != {DURING}:
            rows = self._rows([bool(each.labels) for each in self.contents])
            marked = ((int(self.time[r]), self.contents[self.code[r]], self.place(r)) for r in rows)
            return paired(marked, people, self.notes)
        # A thermometer's row has no label, and ends nothing.
        caused = any(each.cause for each in self.contents)
        rows = self._rows(
            [bool(c.labels or (c.cause if caused else c.text)) for c in self.contents]
        )
        return spanned(((int(self.time[r]), self.contents[self.code[r]]) for r in rows), people)

    def _rows(self, wanted: list[bool]) -> NDArray[np.int64]:
        return np.flatnonzero(np.array(wanted)[self.code])

    def readings(self, clock: pa.DataType) -> pa.Table:
        values = np.array([content.value for content in self.contents])
        columns = {"value": pa.array(values, mask=np.isnan(values))}
        for name in ("sensor", "text", "property", "cause"):
            columns[name] = pa.array([getattr(each, name) for each in self.contents], pa.string())
        table = pa.table(columns).select(["sensor", "value", "text", "property", "cause"])
        return table.take(self.code).add_column(0, "time", pa.array(self.time, clock))


def _activity_table(found: list[Activity], clock: pa.DataType) -> pa.Table:
    found = sorted(found, key=lambda each: (each.start, -each.end))
    kinds = {"agent": pa.string(), "activity": pa.string(), "start_time": clock, "end_time": clock}
    columns = enumerate(kinds.items())
    return pa.table(
        {name: pa.array([row[n] for row in found], kind) for n, (name, kind) in columns}
    )
