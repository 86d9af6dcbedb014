"""An object-centric event log for process mining, in the JSON of OCEL 2.0."""

import json
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple, TextIO

from dwellsim.export.activity_places import find_activity_places
from dwellsim.export.events import readings
from dwellsim.export.incidents import sort_incidents
from dwellsim.export.job import ARRIVED, ExportJob, ExportJobs, iso
from dwellsim.export.ocel_objects import OcelObjects, Tie
from dwellsim.export.process_logs import number_activities, wanted_events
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


def write_ocel(jobs: ExportJobs, file: TextIO) -> None:
    """The objects come last, since an incident can add one."""
    event_types: _Declared = {}
    object_types: _Declared = {"person": {}, "sensor": {}}
    entries: list[str] = []
    numbers = count()
    file.write('{"events": [')
    for job in jobs:
        sort_incidents(job)
        objects, keys, prefix = OcelObjects(job), job.tag.keys, job.tag.prefix
        for kind, time, attributes, ties in _events(job, objects):
            event = {
                "id": f"e{(number := next(numbers))}",
                "type": kind,
                "time": time,
                "attributes": _attributes({**keys, **attributes}, event_types.setdefault(kind, {})),
                "relationships": _relationships(ties, prefix),
            }
            file.write(f"{',' * bool(number)}\n{json.dumps(event)}")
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
    file.write(f'"eventTypes": {_listed(event_types)}}}\n')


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


def _events(job: ExportJob, objects: OcelObjects) -> Iterator[_OcelEvent]:
    activities, sensed = wanted_events(job, "both")
    if activities:
        yield from _activities(job, objects)
        yield from _handlings(job, objects)
    if sensed:
        yield from _readings(job, objects)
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


def _readings(job: ExportJob, objects: OcelObjects) -> Iterator[_OcelEvent]:
    sensors = job.run.sensors
    for sensor, _, cause, time, values in readings(job, ARRIVED, iso("time")):
        ties = [("source", f"sensor:{sensor}")]
        ties += (
            [("cause", f"person:{cause}")] if cause and f"person:{cause}" in objects.found else []
        )
        ties += objects.found[f"sensor:{sensor}"].ties
        known: dict[str, Any] = {
            name: value if isinstance(value, str) else float(value)
            for name, value in values.items()
            if isinstance(value, int | float) or not is_missing(value)
        }
        yield _OcelEvent(f"{sensors[sensor]['type']} reading", time, known, ties)
