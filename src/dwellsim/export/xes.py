"""An event log for process mining in XES (IEEE 1849-2016)."""

from itertools import groupby
from typing import Any, TextIO
from xml.sax.saxutils import quoteattr

from dwellsim.export.incidents import sort_incidents, with_incidents
from dwellsim.export.job import ARRIVED, ExportJob, ExportJobs, iso
from dwellsim.export.members import members_of
from dwellsim.export.process_logs import number_activities, wanted_events

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1849-2016" xes.features="{features}" xmlns="http://www.xes-standard.org/">
<extension name="Concept" prefix="concept" uri="http://www.xes-standard.org/concept.xesext"/>
<extension name="Time" prefix="time" uri="http://www.xes-standard.org/time.xesext"/>
<extension name="Lifecycle" prefix="lifecycle" uri="http://www.xes-standard.org/lifecycle.xesext"/>
<extension name="Organizational" prefix="org" uri="http://www.xes-standard.org/org.xesext"/>
<global scope="trace"><string key="concept:name" value=""/></global>
<global scope="event"><string key="concept:name" value=""/>\
<string key="concept:instance" value=""/>\
<date key="time:timestamp" value="1970-01-01T00:00:00+00:00"/>\
<string key="lifecycle:transition" value="complete"/></global>
<classifier name="Activity" keys="concept:name"/>
"""
_CASES = {"person-day": "who || ' ' || day", "person": "who", "day": "day::VARCHAR"}
# An activity has each anomaly of its person that overlaps it, and the drift at its start.
_ACTIVITIES = """
CREATE TEMP TABLE xes_activities AS
SELECT * FROM instances LEFT JOIN (
    SELECT instance,
        string_agg(DISTINCT kind, '; ' ORDER BY kind) FILTER (family = 'anomaly') AS anomaly,
        string_agg(DISTINCT kind, '; ' ORDER BY kind) FILTER (family = 'drift') AS drift
    FROM instances own JOIN sorted_incidents incident ON subject = agent
    WHERE incident.end_time > own.start_time AND incident.start_time < own.end_time
        AND (family = 'anomaly' OR family = 'drift' AND incident.start_time <= own.start_time)
    GROUP BY instance) USING (instance)
"""
_OF_ACTIVITY = """agent AS who, start_time::DATE AS day, 0 AS seq, activity AS name,
    instance::VARCHAR AS instance, depth, NULL::DOUBLE AS value, category, anomaly, drift,
    NULL::VARCHAR AS fault FROM xes_activities"""
# At one instant, inner activities end before outer ones, and then outer ones start before inner.
# One that takes no time ends after the starts.
_STARTS = f"SELECT start_time AS time, 1 + depth AS turn, 'start' AS transition, {_OF_ACTIVITY}"
_COMPLETES = f"""SELECT end_time AS time, if(end_time > start_time, -1, 999999) - depth AS turn,
    'complete' AS transition, {_OF_ACTIVITY}"""
_SENSED = """SELECT time, 1000000 AS turn, 'complete' AS transition,
    coalesce(cause, 'nobody') AS who, time::DATE AS day, seq,
    sensor || ' ' || CASE WHEN text IS NULL OR regexp_matches(text, '^[\\[{]')
        THEN property ELSE text END AS name,
    sensor || ' ' || seq AS instance, NULL::BIGINT AS depth, value, NULL::VARCHAR AS category,
    anomaly, drift, fault FROM """
#: The type of each attribute of an event, by its key. One that is null is left out.
_EVENT = {
    "concept:name": "string",
    "concept:instance": "string",
    "time:timestamp": "date",
    "lifecycle:transition": "string",
    "org:resource": "string",
    "depth": "int",
    "value": "float",
    **dict.fromkeys(("category", "anomaly", "drift", "fault"), "string"),
}
_TYPES = {int: "int", float: "float"}
_INCIDENT = dict.fromkeys(("family", "subject"), "string") | {
    "start": "date",
    "end": "date",
    "detail": "string",
}


def write_xes(jobs: ExportJobs, file: TextIO) -> None:
    """The incidents are an attribute of the log, since as events they would enter each process."""
    has_incidents = any(run.has_rows("incidents") for run, _ in members_of(jobs.source))
    file.write(_HEAD.format(features="nested-attributes" if has_incidents else ""))
    file.write(f'<string key="concept:name" value={quoteattr(jobs.source.name)}/>\n')
    if has_incidents:
        file.write('<list key="incidents"><values>\n')
        for job in jobs.having("incidents"):
            _write_incidents(job, file)
        file.write("</values></list>\n")
    for job in jobs:
        _write_traces(job, file)
    file.write("</log>\n")


def _write_traces(job: ExportJob, file: TextIO) -> None:
    sort_incidents(job)
    query = f"""SELECT {_CASES[job.options.case]} AS trace, name, instance, {iso("time")},
        transition, who, depth, value, category, anomaly, drift, fault
        FROM ({" UNION ALL ".join(_events(job))}) ORDER BY trace, time, turn, seq, name, who"""
    for trace, events in groupby(job.rows(query), key=lambda row: row[0]):
        name = quoteattr(job.tag.prefix + trace)
        file.write(f'<trace><string key="concept:name" value={name}/>{_keys(job)}\n')
        file.writelines(f"<event>{_attributes(_EVENT, values)}</event>\n" for _, *values in events)
        file.write("</trace>\n")


def _events(job: ExportJob) -> list[str]:
    """A query for each kind of event that is wanted."""
    default = "activities" if job.run.has_rows("activities") else "sensors"
    activities, sensed = wanted_events(job, default)
    queries = []
    if activities:
        number_activities(job)
        job.database.execute(_ACTIVITIES)
        queries += [_COMPLETES, _STARTS] if job.options.lifecycle == "both" else [_COMPLETES]
    if sensed:
        queries.append(_SENSED + with_incidents(job, ARRIVED))
    return queries


def _write_incidents(job: ExportJob, file: TextIO) -> None:
    sort_incidents(job)
    query = f"""SELECT kind, family, subject, {iso("start_time")}, {iso("end_time")}, detail
        FROM sorted_incidents ORDER BY start_time, subject, kind, end_time, detail"""
    for kind, *values in job.rows(query):
        about = _attributes(_INCIDENT, values) + _keys(job)
        file.write(f'<string key="incident" value={quoteattr(kind)}>{about}</string>\n')


def _keys(job: ExportJob) -> str:
    """The attributes that say which run of a batch or a corpus this is."""
    types = {key: _TYPES.get(type(value), "string") for key, value in job.tag.keys.items()}
    return _attributes(types, list(job.tag.keys.values()))


def _attributes(types: dict[str, str], values: list[Any]) -> str:
    return "".join(
        f'<{kind} key="{key}" value={quoteattr(value)}/>'
        if kind == "string"
        else f'<{kind} key="{key}" value="{value}"/>'
        for (key, kind), value in zip(types.items(), values, strict=True)
        if value is not None
    )
