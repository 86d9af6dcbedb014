"""An event log for process mining in XES (IEEE 1849-2016)."""

from collections import defaultdict
from itertools import pairwise
from tempfile import TemporaryFile
from typing import IO, Any, TextIO
from xml.sax.saxutils import quoteattr

import numpy as np
import pyarrow as pa

from dwellsim.export.coded import Coded, coded, each_once
from dwellsim.export.incidents import incident_timelines, sort_incidents
from dwellsim.export.job import ARRIVED, ExportJob, ExportJobs, iso
from dwellsim.export.members import members_of
from dwellsim.export.process_logs import number_activities, wanted_events
from dwellsim.export.text_columns import (
    Piece,
    clock_texts,
    filled,
    joined,
    number_texts,
    rewritten,
    text_bytes,
)
from dwellsim.export.timelines import Timeline
from dwellsim.runs.tables import first_rows, numpy_numbers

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
    instance, depth, NULL::DOUBLE AS value, category, anomaly, drift,
    NULL::VARCHAR AS sensor, false AS has_cause FROM xes_activities"""
# At one instant, inner activities end before outer ones, and then outer ones start before inner.
# One that takes no time ends after the starts.
_STARTS = f"SELECT start_time AS time, 1 + depth AS turn, 'start' AS transition, {_OF_ACTIVITY}"
_COMPLETES = f"""SELECT end_time AS time, if(end_time > start_time, -1, 999999) - depth AS turn,
    'complete' AS transition, {_OF_ACTIVITY}"""
_SENSED = """SELECT time, 1000000 AS turn, 'complete' AS transition,
    coalesce(cause, 'nobody') AS who, time::DATE AS day, seq,
    sensor || ' ' || CASE WHEN text IS NULL OR regexp_matches(text, '^[\\[{]')
        THEN property ELSE text END AS name,
    seq AS instance, NULL::BIGINT AS depth, value, NULL::VARCHAR AS category,
    NULL::VARCHAR AS anomaly, NULL::VARCHAR AS drift, sensor, cause IS NOT NULL AS has_cause
    FROM """
_EVENTS_AT_ONCE, _SORTED_AT_ONCE = 32_000, 250_000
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
        with TemporaryFile() as waiting:
            _write_traces(job, file, waiting)
    file.write("</log>\n")


def _write_traces(job: ExportJob, file: TextIO, waiting: IO[bytes]) -> None:
    """Events are sorted one stretch of time after another, and wait in a file until all are."""
    default = "activities" if job.run.has_rows("activities") else "sensors"
    activities, sensed = wanted_events(job, default)
    queries = [*(_activity_queries(job) if activities else ()), *[_SENSED + ARRIVED] * sensed]
    timelines = incident_timelines(job) if sensed else {}
    codec, traces = pa.Codec("lz4"), defaultdict[str, list[tuple[int, int, int]]](list)
    for stretch in _stretches(job) if sensed else ["true"]:
        query = f"""SELECT {_CASES[job.options.case]} AS trace, * EXCLUDE (day, turn, seq)
            FROM ({" UNION ALL ".join(queries)}) WHERE {stretch}
            ORDER BY trace, time, turn, seq, name, who"""
        for events in job.database.sql(query).to_arrow_reader(_EVENTS_AT_ONCE):
            lines, names = joined(_event(events, timelines)), coded(events["trace"])
            edges = pairwise([*first_rows(names.codes).tolist(), len(lines)])
            for name, (first, last) in zip(names.words[:-1].to_pylist(), edges, strict=True):
                text = text_bytes(lines[first:last])
                traces[name].append(
                    (waiting.tell(), waiting.write(codec.compress(text)), len(text))
                )
    file.flush()
    for name in sorted(traces):
        title = quoteattr(job.tag.prefix + name)
        file.buffer.write(
            f'<trace><string key="concept:name" value={title}/>{_keys(job)}\n'.encode()
        )
        for start, size, full_size in traces.pop(name):
            waiting.seek(start)
            file.buffer.write(codec.decompress(waiting.read(size), full_size))
        file.buffer.write(b"</trace>\n")


def _stretches(job: ExportJob) -> list[str]:
    """SQL conditions that cut all time into stretches, with a limited number of readings each."""
    ((readings,),) = job.rows("SELECT count(*) FROM readings")
    span = job.run.start.timestamp(), job.run.end.timestamp()
    cuts = np.linspace(*span, 2 + readings // _SORTED_AT_ONCE)[1:-1]
    edges = ["'-infinity'", *(f"to_timestamp({cut})" for cut in cuts.tolist()), "'infinity'"]
    return [f"time >= {since} AND time < {until}" for since, until in pairwise(edges)]


def _event(events: pa.RecordBatch, timelines: dict[str, Timeline]) -> list[Piece]:
    """The element of each event. A reading's incidents are looked up in the `timelines`."""
    time, who, sensor = numpy_numbers(events["time"]), coded(events["who"]), coded(events["sensor"])
    is_sensed = numpy_numbers(events["sensor"].is_valid())
    cause = Coded(
        np.where(numpy_numbers(events["has_cause"]), who.codes, len(who.words) - 1), who.words
    )
    labels = {key: coded(events[key]) for key in ("category", "anomaly", "drift")}
    for key, whose in (
        (("anomaly", cause), ("drift", cause), ("fault", sensor)) if timelines else ()
    ):
        found = timelines[key].column("kinds", timelines[key].rows_at(time, whose))
        labels[key] = found.where(is_sensed, labels.get(key, found))
    source = sensor.mapped(lambda names: filled(joined([names, " "]), ""))
    instance = each_once(joined([source, events["instance"].cast(pa.string())]))
    return [
        "<event>",
        _attribute("string", "concept:name", coded(events["name"])),
        _attribute("string", "concept:instance", instance),
        *('<date key="time:timestamp" value="', clock_texts(time, "T"), '+00:00"/>'),
        _attribute("string", "lifecycle:transition", coded(events["transition"])),
        _attribute("string", "org:resource", who),
        _attribute("int", "depth", coded(events["depth"])),
        _attribute("float", "value", number_texts(numpy_numbers(events["value"], np.nan), ".0")),
        *(_attribute("string", key, column) for key, column in labels.items()),
        "</event>\n",
    ]


def _attribute(kind: str, key: str, column: Coded) -> Coded:
    """The attribute's element for each row. It is empty where the value is null."""
    elements = joined([f'<{kind} key="{key}" value=', _quoted(column.words), "/>"])
    return Coded(column.codes, filled(elements, ""))


def _quoted(words: pa.Array) -> pa.Array:
    needs_more = r'(?s).[&<>"\n\r\t].'
    return rewritten(joined(['"', words, '"']), needs_more, lambda word: quoteattr(word[1:-1]))


def _activity_queries(job: ExportJob) -> list[str]:
    sort_incidents(job)
    number_activities(job)
    job.database.execute(_ACTIVITIES)
    return [_COMPLETES, _STARTS] if job.options.lifecycle == "both" else [_COMPLETES]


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
        f'<{kind} key="{key}" value={quoteattr(str(value))}/>'
        for (key, kind), value in zip(types.items(), values, strict=True)
        if value is not None
    )
