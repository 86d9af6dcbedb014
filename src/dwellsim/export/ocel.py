"""An object-centric event log for process mining, in the JSON of OCEL 2.0."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dwellsim.export.activity_places import find_activity_places
from dwellsim.export.coded import Coded, coded, distinct_rows, scalar
from dwellsim.export.incidents import sort_incidents
from dwellsim.export.job import ExportJob, ExportJobs, iso
from dwellsim.export.ocel_objects import OcelObjects, Tie
from dwellsim.export.ordered_readings import ReadingColumns, ordered_readings
from dwellsim.export.process_logs import number_activities, wanted_events
from dwellsim.export.text_columns import (
    Piece,
    clock_texts,
    integer_texts,
    joined,
    joined_rows,
    json_strings,
    number_texts,
    write_lines,
)
from dwellsim.runs.tables import arrow_numbers, arrow_texts
from dwellsim.world.states import is_missing

#: The standard's time for an object's attribute that never changes.
_ALWAYS = "1970-01-01T00:00:00+00:00"
_ACTIVITIES = f"""SELECT activity, {iso("start_time")}, {iso("end_time")}, depth, category, agent,
        rooms, used, stopped_at
    FROM instances LEFT JOIN activity_places USING (instance) ORDER BY instance"""
# Whoever puts a thing down is the last to have taken it.
_HANDLED = f"""SELECT if(event = 'departure', 'take', 'put'), {iso("time")}, space, thing,
        coalesce(via, lag(via) OVER (PARTITION BY thing ORDER BY time, nth)) AS who
    FROM (SELECT *, row_number() OVER () AS nth FROM things)
    WHERE thing IN (SELECT unnest($things)) AND event IN ('departure', 'arrival')
    QUALIFY who IS NOT NULL ORDER BY time, nth"""
_INCIDENTS = f"""SELECT kind, {iso("start_time")}, {iso("end_time")}, family, subject, detail
    FROM sorted_incidents ORDER BY start_time, subject, kind, end_time, detail"""


class _Time(str):
    """A time in ISO 8601, as the value of an attribute."""


class _OcelEvent(NamedTuple):
    """An event of the log. An attribute that is None is left out."""

    type: str
    time: str
    attributes: Mapping[str, object]
    ties: list[Tie]


#: OCEL's JSON has every value as a string, which its attribute's type says how to read.
_TYPES: dict[type, str] = {_Time: "time", str: "string", int: "integer", float: "float"}
#: For each type of event or of object, the type of each of its attributes.
_Declared = dict[str, dict[str, str]]
#: A value of each form that a reading's property may have.
_SAMPLES = (0.0, "", None)
_REMEMBERED_TIES = 200_000
_json_strings = partial(json_strings, only_ascii=True)


def write_ocel(jobs: ExportJobs, file: TextIO) -> None:
    """The objects come last, since an incident can add one."""
    object_types: _Declared = {"person": {}, "sensor": {}}
    entries: list[str] = []
    events = _EventWriter(file)
    file.write('{"events": [')
    for job in jobs:
        sort_incidents(job)
        objects, keys, prefix = OcelObjects(job), job.tag.keys, job.tag.prefix
        activities, sensed = wanted_events(job, "both")
        if activities:
            events.write(job, chain(_activities(job, objects), _handlings(job, objects)))
        if sensed:
            events.write_readings(job, objects)
        events.write(job, _incidents(job, objects))
        for id_, (kind, attributes, ties) in objects.found.items():
            known = _attributes({**keys, **attributes}, object_types.setdefault(kind, {}))
            entry = {
                "id": prefix + id_,
                "type": kind,
                "attributes": [each | {"time": _ALWAYS} for each in known],
                "relationships": _relationships(ties, prefix),
            }
            entries.append(f"\n{json.dumps(entry)}")
    file.write(f'],\n"objects": [{",".join(entries)}')
    file.write(f'],\n"objectTypes": {_listed(object_types)},\n')
    file.write(f'"eventTypes": {_listed(events.types)}}}\n')


class _EventWriter:
    """The writer of the log's events, which numbers them and notes their types."""

    def __init__(self, file: TextIO) -> None:
        self.file, self.count = file, 0
        self.types: _Declared = {}

    def write(self, job: ExportJob, events: Iterable[_OcelEvent]) -> None:
        for kind, time, attributes, ties in events:
            declared = self.types.setdefault(kind, {})
            event = {
                "id": f"e{self.count}",
                "type": kind,
                "time": time,
                "attributes": _attributes({**job.tag.keys, **attributes}, declared),
                "relationships": _relationships(ties, job.tag.prefix),
            }
            self.file.write(f"{',' * bool(self.count)}\n{json.dumps(event)}")
            self.count += 1

    def write_readings(self, job: ExportJob, objects: OcelObjects) -> None:
        """In the same form, from whole columns."""
        sensors = job.run.sensors
        names = arrow_texts(list(sensors))
        kinds = coded(arrow_texts([f"{about['type']} reading" for about in sensors.values()]))
        ties = lru_cache(_REMEMBERED_TIES)(partial(_reading_ties, objects, job.tag.prefix))
        for rows in ordered_readings(job.run):
            starts, kind = rows.starts(), kinds.at(rows.sensor.position_in(names))
            attributes = self._reading_attributes(rows, starts, kind, job.tag.keys)
            sensor, cause = rows.sensor.at(starts), rows.cause.at(starts)
            firsts, which = distinct_rows(sensor.codes, cause.codes)
            pairs = (each.at(firsts).text().to_pylist() for each in (sensor, cause))
            related = Coded(which, arrow_texts(list(map(ties, *pairs))))
            numbers = self.count + np.arange(len(starts))
            opening = Coded(np.minimum(numbers, 1), arrow_texts(["\n", ",\n"]))
            line: list[Piece] = [opening, '{"id": "e', integer_texts(numbers)]
            line += ['", "type": ', kind.at(starts).mapped(_json_strings)]
            line += [', "time": "', clock_texts(rows.time[starts], "T"), '+00:00", "attributes": [']
            write_lines(self.file, [*line, attributes, '], "relationships": ', related], "}")
            self.count += len(starts)

    def _reading_attributes(
        self,
        rows: ReadingColumns,
        starts: NDArray[np.intp],
        kind: Coded,
        keys: Mapping[str, object],
    ) -> pa.Array:
        is_text = np.isnan(rows.value)
        says_nothing = np.array(list(map(is_missing, rows.text.words.to_pylist())))
        form = is_text * (1 + says_nothing[rows.text.codes])  # a position in _SAMPLES
        firsts, _ = distinct_rows(kind.codes, rows.property.codes, form)
        words = (each.at(firsts).text().to_pylist() for each in (kind, rows.property))
        for own, name, number in zip(*words, form[firsts].tolist(), strict=True):
            _attributes({**keys, name: _SAMPLES[number]}, self.types.setdefault(own, {}))
        numbers = number_texts(rows.value + 0.0, ".0")  # the sum turns -0.0 into 0.0
        values = rows.text.where(is_text, numbers).mapped(_json_strings)
        name = rows.property.mapped(_json_strings)
        items = joined([', {"name": ', name, ', "value": ', values, "}"])
        items = pc.if_else(arrow_numbers(form == _SAMPLES.index(None)), scalar(""), items)
        tagged = joined([json.dumps(_attributes(keys, {}))[1:-1], joined_rows(items, starts)])
        return pc.ascii_ltrim(tagged, ", ")


def _attributes(values: Mapping[str, object], declared: dict[str, str]) -> list[dict[str, str]]:
    """Their JSON. Their types are added to `declared`."""
    known = {name: value for name, value in values.items() if value is not None}
    for name, value in known.items():
        own = _TYPES[type(value)]
        declared[name] = own if declared.get(name, own) == own else "string"
    return [{"name": name, "value": str(value)} for name, value in known.items()]


def _relationships(ties: list[Tie], prefix: str) -> list[dict[str, str]]:
    return [{"objectId": prefix + id_, "qualifier": qualifier} for qualifier, id_ in ties]


def _listed(declared: _Declared) -> str:
    return json.dumps(
        [
            {"name": kind, "attributes": [{"name": n, "type": t} for n, t in types.items()]}
            for kind, types in declared.items()
        ]
    )


def _incidents(job: ExportJob, objects: OcelObjects) -> Iterator[_OcelEvent]:
    for kind, start, end, family, subject, detail in job.rows(_INCIDENTS):
        attributes = {"end": _Time(end), "family": family, "subject": subject, "detail": detail}
        ties = [("subject", objects.of_subject(family, subject))]
        yield _OcelEvent(f"{kind} incident", start, attributes, ties)


def _activities(job: ExportJob, objects: OcelObjects) -> Iterator[_OcelEvent]:
    number_activities(job)
    find_activity_places(job, objects.site, objects.hosts)
    for activity, start, end, depth, category, agent, *lists in job.rows(_ACTIVITIES):
        rooms, used, stopped_at = (each or [] for each in lists)
        ties = [("actor", objects.add("person", agent))]
        ties += [("location", objects.add("room", room)) for room in rooms[:1]]
        ties += [("visited", objects.add("room", room)) for room in rooms[1:]]
        ties += [("used", f"object:{name}") for name in used]
        ties += [("at", f"object:{name}") for name in stopped_at if name not in used]
        attributes = {"end": _Time(end), "depth": depth, "category": category}
        yield _OcelEvent(activity, start, attributes, ties)


def _handlings(job: ExportJob, objects: OcelObjects) -> Iterator[_OcelEvent]:
    things = job.run.info.get("things")
    for kind, time, room, thing, agent in job.rows(_HANDLED, things=things) if things else ():
        where = [("location", f"room:{room}")] if f"room:{room}" in objects.found else []
        ties = [("actor", f"person:{agent}"), *where, ("item", f"thing:{thing}")]
        yield _OcelEvent(kind, time, {"room": room or None}, ties)


def _reading_ties(objects: OcelObjects, prefix: str, sensor: str, cause: str | None) -> str:
    """The JSON of a reading's relationships."""
    ties = [("source", f"sensor:{sensor}")]
    if cause and f"person:{cause}" in objects.found:
        ties.append(("cause", f"person:{cause}"))
    return json.dumps(_relationships(ties + objects.found[f"sensor:{sensor}"].ties, prefix))
