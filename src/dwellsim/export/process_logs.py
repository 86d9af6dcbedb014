"""Event logs for process mining: XES and OCEL 2.0."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any, TextIO
from xml.sax.saxutils import quoteattr

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.export.events import readings
from dwellsim.export.job import ExportJob, iso
from dwellsim.world.states import is_missing

_XES_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1849-2016" xes.features="" xmlns="http://www.xes-standard.org/">
<extension name="Concept" prefix="concept" uri="http://www.xes-standard.org/concept.xesext"/>
<extension name="Time" prefix="time" uri="http://www.xes-standard.org/time.xesext"/>
<extension name="Lifecycle" prefix="lifecycle" uri="http://www.xes-standard.org/lifecycle.xesext"/>
<extension name="Organizational" prefix="org" uri="http://www.xes-standard.org/org.xesext"/>
<global scope="trace"><string key="concept:name" value=""/></global>
<global scope="event"><string key="concept:name" value=""/>\
<date key="time:timestamp" value="1970-01-01T00:00:00+00:00"/>\
<string key="lifecycle:transition" value="complete"/></global>
<classifier name="Activity" keys="concept:name"/>
"""
_CASES = {"person-day": "who || ' ' || day", "person": "who", "day": "day::VARCHAR"}
# At one instant, inner activities end before outer ones, and then outer ones start before inner.
# One that takes no time ends after the starts.
_STARTS = """SELECT agent AS who, start_time::DATE AS day, start_time AS time,
    1 + depth AS turn, 0 AS seq, activity AS name, 'start' AS transition, depth,
    NULL::DOUBLE AS value FROM activities"""
_COMPLETES = """SELECT agent AS who, start_time::DATE AS day, end_time AS time,
    if(end_time > start_time, -1, 999999) - depth AS turn, 0 AS seq, activity AS name,
    'complete' AS transition, depth, NULL::DOUBLE AS value FROM activities"""
_SENSED = """SELECT coalesce(cause, 'nobody') AS who, time::DATE AS day, time, 1000000 AS turn, seq,
    sensor || ' ' || CASE WHEN text IS NULL OR regexp_matches(text, '^[\\[{]')
        THEN property ELSE text END AS name,
    'complete' AS transition, NULL::BIGINT AS depth, value FROM readings
    WHERE received IS NOT NULL"""
# Whoever puts a thing down is the last to have taken it.
_HANDLED = f"""SELECT if(event = 'departure', 'take', 'put'), {iso("time")}, space, thing,
        coalesce(via, lag(via) OVER (PARTITION BY thing ORDER BY time, nth)) AS who
    FROM (SELECT *, row_number() OVER () AS nth FROM things)
    WHERE thing IN (SELECT unnest($things)) AND event IN ('departure', 'arrival')
    QUALIFY who IS NOT NULL ORDER BY time, nth"""


class _Time(str):
    """A time in ISO 8601, as the value of an attribute."""


#: OCEL's JSON has every value as a string, which its attribute's type says how to read.
_OCEL_TYPES: dict[type, str] = {_Time: "time", str: "string", int: "integer", float: "float"}


def _wanted(job: ExportJob, default: str) -> tuple[bool, bool]:
    """Whether the log's events include the activities, and whether they include the readings."""
    events = job.options.events or default
    if events == "activities" and not job.run.has_rows("activities"):
        message = (
            "this run has no activities. Take its sensors as the events "
            f"({Option.EVENTS.set_to('sensors')}), or add activity blocks to its scripts."
        )
        raise InputError.at(str(job.run.path), message)
    return events != "sensors", events != "activities"


def write_xes(job: ExportJob, file: TextIO) -> None:
    activities, sensed = _wanted(job, "activities" if job.run.has_rows("activities") else "sensors")
    parts = [_COMPLETES] * activities + [_SENSED] * sensed
    parts += [_STARTS] * (activities and job.options.lifecycle == "both")
    query = f"""SELECT {_CASES[job.options.case]} AS trace, {iso("time")}, name, transition,
        who, depth, value
        FROM ({" UNION ALL ".join(parts)}) ORDER BY trace, time, turn, seq, name, who"""
    file.write(f'{_XES_HEAD}<string key="concept:name" value={quoteattr(job.run.name)}/>\n')
    for trace, events in groupby(job.rows(query), key=lambda row: row[0]):
        file.write(f'<trace><string key="concept:name" value={quoteattr(trace)}/>\n')
        for _, time, name, transition, who, depth, value in events:
            file.write(
                f'<event><string key="concept:name" value={quoteattr(name)}/>'
                f'<date key="time:timestamp" value="{time}"/>'
                f'<string key="lifecycle:transition" value="{transition}"/>'
                f'<string key="org:resource" value={quoteattr(who)}/>'
                + ("" if depth is None else f'<int key="depth" value="{depth}"/>')
                + ("" if value is None else f'<float key="value" value="{value}"/>')
                + "</event>\n"
            )
        file.write("</trace>\n")
    file.write("</log>\n")


def write_ocel(job: ExportJob, file: TextIO) -> None:
    """An activity is tied to its person; a reading to its sensor, and to whoever caused it."""
    sensors, people = job.run.sensors, dict.fromkeys(job.people())
    things = job.run.info.get("things", [])
    types: dict[str, dict[str, str]] = {}
    objects = [{"id": f"person:{name}", "type": "person"} for name in people]
    objects += [{"id": f"sensor:{name}", "type": "sensor"} for name in sensors]
    objects += [{"id": f"thing:{name}", "type": "thing"} for name in things]
    kinds = ["person", "sensor", *(["thing"] if things else [])]
    object_types: list[Any] = [{"name": name, "attributes": []} for name in kinds]
    file.write(
        f'{{"objectTypes": {json.dumps(object_types)},\n'
        f'"objects": {json.dumps(objects)},\n"events": ['
    )
    for number, (kind, time, attributes, ties) in enumerate(_ocel_events(job)):
        declared = types.setdefault(kind, {})
        for name, value in attributes.items():
            own = _OCEL_TYPES[type(value)]
            declared[name] = own if declared.get(name, own) == own else "string"
        event = {
            "id": f"e{number}",
            "type": kind,
            "time": time,
            "attributes": [{"name": name, "value": str(v)} for name, v in attributes.items()],
            "relationships": [{"objectId": id_, "qualifier": role} for role, id_ in ties.items()],
        }
        file.write(f"{',' * bool(number)}\n{json.dumps(event)}")
    event_types = [
        {
            "name": kind,
            "attributes": [{"name": name, "type": type_} for name, type_ in attributes.items()],
        }
        for kind, attributes in types.items()
    ]
    file.write(f'],\n"eventTypes": {json.dumps(event_types)}}}\n')


def _ocel_events(job: ExportJob) -> Iterator[tuple[str, str, dict[str, Any], dict[str, str]]]:
    activities, sensed = _wanted(job, "both")
    query = f"""SELECT activity, {iso("start_time")}, {iso("end_time")}, depth, agent
        FROM activities ORDER BY start_time, depth, agent"""
    for activity, start, end, depth, agent in job.rows(query) if activities else ():
        yield activity, start, {"end": _Time(end), "depth": depth}, {"actor": f"person:{agent}"}
    things = job.run.info.get("things") if activities else None
    for kind, time, room, thing, agent in job.rows(_HANDLED, things=things) if things else ():
        ties = {"actor": f"person:{agent}", "item": f"thing:{thing}"}
        yield kind, time, {"room": room} if room else {}, ties
    sensors, people = job.run.sensors, dict.fromkeys(job.people())
    for sensor, _, cause, _, _, time, values in readings(job, iso("time")) if sensed else ():
        ties = {"source": f"sensor:{sensor}"} | (
            {"cause": f"person:{cause}"} if cause in people else {}
        )
        known = {
            name: value if isinstance(value, str) else float(value)
            for name, value in values.items()
            if isinstance(value, int | float) or not is_missing(value)
        }
        yield f"{sensors[sensor]['type']} reading", time, known, ties
