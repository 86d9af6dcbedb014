"""Reads all files of a log, whatever their forms, into one `Log`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar
from zoneinfo import ZoneInfo

import pyarrow as pa

from dwellsim.core import limits
from dwellsim.core.errors import InputError, at_option, counted, some, unknown
from dwellsim.core.options import Option
from dwellsim.core.specs import LONGEST
from dwellsim.core.specs.dates import DATE_ORDERS
from dwellsim.core.specs.moments import check_timezone
from dwellsim.runs.logs.activities import LabelledActivity
from dwellsim.runs.logs.aras import read_days
from dwellsim.runs.logs.areas import name_by_areas
from dwellsim.runs.logs.categorising import GivenCategory, activity_table
from dwellsim.runs.logs.clock_changes import check_clock_changes
from dwellsim.runs.logs.coded_readings import CodedReadings
from dwellsim.runs.logs.facts import NO_FACTS, SensorFacts
from dwellsim.runs.logs.interval_layouts import IntervalLayout
from dwellsim.runs.logs.interval_sets import (
    check_overlap,
    interval_activities,
    interval_readings,
    subjects,
)
from dwellsim.runs.logs.intervals import IntervalFile, read_intervals
from dwellsim.runs.logs.keys import Keys, key_entries, subject_of, subject_of_names
from dwellsim.runs.logs.layouts import MarkLayout
from dwellsim.runs.logs.log_files import LogFile, log_files
from dwellsim.runs.logs.marks import marked_activities
from dwellsim.runs.logs.merging import MergedRows
from dwellsim.runs.logs.names import sensor_key
from dwellsim.runs.logs.notes import LogNotes
from dwellsim.runs.logs.other_homes import note_other_homes
from dwellsim.runs.logs.outings import empty_spells, is_done_elsewhere, outings
from dwellsim.runs.logs.places import sensor_places
from dwellsim.runs.logs.rows import LogReader, LogRows
from dwellsim.runs.logs.sensor_types import MOTION
from dwellsim.runs.logs.user_tables import TableLayout, UserTables
from dwellsim.runs.logs.wide import read_wide
from dwellsim.runs.logs.wide_layouts import WideLayout
from dwellsim.runs.sensor_table import SensorPlace

_NOTICING_PEOPLE = (MOTION, "contact", "pressure")
_Readings = TypeVar("_Readings")


@dataclass(frozen=True)
class _MergedLog(Generic[_Readings]):
    """A log, whatever the form of its readings."""

    #: time, sensor, value, text, and the property and cause if a column gave them. In time order.
    #: It also has seq, reported and received, if a file has them.
    readings: _Readings
    #: agent, activity, start_time, end_time, depth, category. In order of their starts.
    activities: pa.Table
    #: Each sensor's type, such as motion or contact, as far as the files and its values tell.
    sensors: dict[str, str]
    #: What is wrong in the log. Each is a count, and then a line for each of the first cases.
    notes: list[str]
    timezone: str
    #: Each sensor's room and object, as far as the files tell.
    places: dict[str, SensorPlace] = field(default_factory=dict)
    #: The sensors whose room is guessed from what they are on.
    guessed_rooms: list[str] = field(default_factory=list)
    #: The files that were read, and what became of their rows and labels.
    files: list[Path] = field(default_factory=list)
    account: list[str] = field(default_factory=list)


class Log(_MergedLog[pa.Table]):
    """A real home's log, read and merged."""


class CodedLog(_MergedLog[CodedReadings]):
    """A log whose readings are not yet a table, and so take less memory."""


def read_logs(
    files: Sequence[Path | str],
    *,
    date_order: str | None = None,
    timezone: str = "UTC",
    people: Sequence[str] = (),
    types: Mapping[str, str] | None = None,
) -> Log:
    """Read the files of one log, or their folder. They may be in any order.

    Times with no offset are in `timezone`. A label may start with the name of one of `people`.
    `types` gives the type of each sensor that is known, for example from a plan.
    """
    log = read_coded_logs(files, date_order, timezone, people, types or {})
    table = log.readings.table(pa.timestamp("us", log.timezone))
    return Log(**vars(log) | {"readings": table})


def read_coded_logs(
    files: Sequence[Path | str],
    date_order: str | None,
    timezone: str,
    people: Sequence[str],
    types: Mapping[str, str],
) -> CodedLog:
    """As `read_logs`, in less memory."""
    if date_order not in (None, *DATE_ORDERS):
        raise InputError.at(Option.DATE_ORDER, unknown("order", str(date_order), DATE_ORDERS))
    with at_option(Option.TIMEZONE):
        timezone = check_timezone(timezone)
    found = log_files([Path(file) for file in files])
    data_set = _DataSet(LogReader(date_order, ZoneInfo(timezone), LogNotes()), people, types)
    data_set.read(found)
    reader, clock = data_set.reader, pa.timestamp("us", timezone)
    merged = data_set.merged()
    facts = data_set.facts(merged.names())
    sensors = merged.sensors(facts, from_casas=not reader.headed)
    places, guessed_rooms = sensor_places(sensors, facts)
    merged.respell_presence(sensors)
    given = data_set.given_categories(merged, sensors, places)
    activities = activity_table(data_set.all_activities(merged), given, clock)
    merged.check_motion(sensors)
    data_set.tables.note_unmatched()
    readings = merged.readings()
    return CodedLog(
        readings=readings,
        activities=activities,
        sensors=sensors,
        notes=reader.notes.texts(),
        timezone=timezone,
        places=places,
        guessed_rooms=guessed_rooms,
        files=[each.path for each in found if each.form != "text"],
        account=[*reader.accounts, *reader.remarks],
    )


class _DataSet:
    """What the files of one log hold, each read in its own form."""

    def __init__(self, reader: LogReader, people: Sequence[str], types: Mapping[str, str]) -> None:
        self.reader, self.people = reader, people
        self.types = {sensor_key(name): kind for name, kind in types.items()}
        self.keys, self.tables = Keys(), UserTables(reader.notes)
        self.parts: dict[str, LogRows] = {}
        self.activities: list[LabelledActivity] = []
        self.label_files: list[IntervalFile] = []
        self.has_days = False

    def read(self, files: Sequence[LogFile]) -> None:
        reader = self.reader
        self._read_rows_in_sequence(files)
        days = [file for file in files if file.form == "day"]
        intervals = [
            read_intervals(reader, file, file.form)
            for file in files
            if isinstance(file.form, IntervalLayout)
        ]
        of = subjects(reader, intervals, bool(self.parts or days))
        for each, subject in zip(intervals, of, strict=True):
            self.keys.add(subject, each.key)
        for file in files:
            self._read_explanation(file)
        switching = [each for each, its in zip(intervals, of, strict=True) if its == "sensors"]
        parts = interval_readings(reader, switching, self.keys, self._stated_type)
        self.parts |= {each.name: part for each, part in zip(switching, parts, strict=True)}
        self.label_files = [
            each for each, its in zip(intervals, of, strict=True) if its != "sensors"
        ]
        for each in self.label_files:
            self.activities += interval_activities(reader, each, self.keys, self.people)
        if days:
            self.has_days = True
            by_day, activities = read_days(reader, days, self.keys, self._stated_type)
            self.parts |= {name: part for name, part in by_day.items() if len(part.time)}
            self.activities += activities
        reader.remarks += [
            f"{file.path} is not read: {file.reason}" for file in files if file.reason
        ]
        if skipped := [file.path.name for file in files if file.form == "text" and not file.reason]:
            reader.remarks.append(f"Not read, since they hold no rows of a log: {some(skipped)}")
        if not self.parts:
            first = next(file for file in files if file.has_rows)
            message = "this has activities, and no file has readings. Give the sensors' file too."
            unread = (
                f"{file.path.name} is not read: {file.reason}" for file in files if file.reason
            )
            raise InputError.at(str(first.path), " ".join([message, *unread]))

    def _read_rows_in_sequence(self, files: Sequence[LogFile]) -> None:
        """Read the files whose rows have one time each, in which the clock may go back."""
        reader = self.reader
        for file in files:
            if file.form == "events":
                self._read_events(file.path)
            elif isinstance(file.form, WideLayout):
                part, activities = read_wide(reader, file, file.form, self.people)
                if file.form.sensors and not len(part.time):
                    raise InputError.at(str(file.path), "no row has a value under any sensor.")
                self.parts |= {str(file.path): part} if len(part.time) else {}
                self.activities += activities
        reader.facts |= name_by_areas(reader.contents)
        parts = list(self.parts.values())
        check_clock_changes(list(self.parts), parts, reader.contents, reader.zone, reader.notes)

    def _read_events(self, path: Path) -> None:
        name, (rows, layout, count) = str(path), self.reader.read(path)
        if isinstance(layout, MarkLayout):
            found = marked_activities(self.reader, name, rows, self.people)
            self.activities += found
            self.reader.account(name, layout.form, count, len(rows.time), activities=len(found))
        else:
            self.parts[name] = rows
            self.reader.account(name, layout.form, count, len(rows.time), readings=len(rows.time))

    def _read_explanation(self, file: LogFile) -> None:
        """Read the file if it is a key or one of the user's tables."""
        name = str(file.path)
        if isinstance(file.form, TableLayout):
            count = self.tables.read(list(self.reader.lines.one_by_one(file.path)), name, file.form)
            what = "label" if "category" in file.form.columns else "sensor"
            self.reader.accounts.append(f"{name}: a table of {counted(count, what)}.")
        elif file.form == "key":
            sections = key_entries(self.reader.lines.one_by_one(file.path), name)
            for stated, entries in sections.items():
                by_names = subject_of_names([each.text for each in entries])
                subject = stated or subject_of(file.path.name) or by_names
                self.keys.add(subject, entries)
                self.reader.accounts.append(f"{name}: a key to {len(entries)} ids of {subject}.")

    def _stated_type(self, name: str, id: str | None) -> str | None:
        """The type that the plan gives a sensor, or else the user's table."""
        return (
            self.types.get(sensor_key(name)) or (self.tables.of_sensor(name, id) or NO_FACTS).type
        )

    def merged(self) -> MergedRows:
        reader, paths = self.reader, list(map(Path, self.parts))
        merged = MergedRows(paths, list(self.parts.values()), reader.contents, reader.notes)
        self.parts.clear()  # a long log is not held twice
        merged.check_times()
        merged.unify_spellings(exact=reader.ours)
        merged.drop_repeats()
        if not self.has_days:  # which list only changes, so that a day may lack many sensors
            note_other_homes(merged)
        return merged

    def facts(self, names: Sequence[str]) -> dict[str, SensorFacts]:
        """What is stated of each sensor. The user's table wins over the data set's own files."""
        found = {}
        for name in names:
            own = self.reader.facts.get(name, NO_FACTS)
            facts = (self.tables.of_sensor(name, own.id) or NO_FACTS).over(own)
            found[name] = SensorFacts(self._stated_type(name, own.id)).over(facts)
        return found

    def all_activities(self, merged: MergedRows) -> list[LabelledActivity]:
        """Those of the files of labels, those on the rows, and the outings between them."""
        first, last = int(merged.time[0]), int(merged.time[-1])
        for file in self.label_files:
            check_overlap(file, first, last)
        on_rows, remarks = merged.activities(self.people)
        found = self.activities + on_rows
        edges = [first, last, *(edge for each in found for edge in (each.start, each.end))]
        if max(edges) - min(edges) >= LONGEST:
            message = f"its activities span over the limit of {limits.YEARS} years."
            raise InputError.at("the log", f"{message} Is one of the dates wrong?")
        away, unanswered = outings(found)
        if away or unanswered:
            rest = f" None is added after {counted(unanswered, 'leaving')} with no return next."
            remarks.append(
                f'Activities named "out" are added between leaving home and entering it: '
                f"{len(away):,}.{rest if unanswered else ''}"
            )
        self.reader.remarks += remarks
        return found + away

    def given_categories(
        self, merged: MergedRows, sensors: Mapping[str, str], places: Mapping[str, SensorPlace]
    ) -> GivenCategory:
        """The user's table may have a label with its resident, without, or by its id."""
        ids = self.keys.ids_by_label()
        stated = cache(
            lambda agent, label: self.tables.of_label(
                f"{agent}_{label}", label, *ids.get(label, ())
            )
        )
        exits = {name for name, place in places.items() if place.on_exit}
        indoors = {name for name, kind in sensors.items() if kind in _NOTICING_PEOPLE} - exits
        spells = empty_spells(merged.times_of(exits), merged.times_of(indoors, only_active=True))
        is_watched = any(sensors[name] == MOTION for name in indoors)
        return lambda each: (
            stated(each.agent, each.activity)
            or ("out" if is_watched and is_done_elsewhere(each, spells) else None)
        )
