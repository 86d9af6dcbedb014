"""Sorts a run's incidents into anomalies, drift and faults, and says which go on at any time."""

from typing import TextIO, get_args

from dwellsim.export import text_tables
from dwellsim.export.job import ExportJob
from dwellsim.export.timelines import Timeline
from dwellsim.messages.faults import FaultType

#: The columns that say what is wrong with a reading, or with the home at its time.
COLUMNS = ("anomaly", "drift", "fault", "incidents")
_NODE_FAULTS = ("crash", "stick", "lie", "offline", "restart")
_FAULTS = (*get_args(FaultType), *_NODE_FAULTS, "outage", "flat_battery", "destroyed")
_CHANGES = ("joined", "moved", "removed", "installed")

_SORTED = """
CREATE TEMP TABLE IF NOT EXISTS sorted_incidents AS
SELECT kind, CASE
        WHEN kind IN (SELECT unnest($changes::TEXT[])) THEN 'change'
        WHEN subject IN (SELECT unnest($people::TEXT[])) AND kind != 'alert'
                AND NOT (is_fault AND subject IN (SELECT unnest($sensors::TEXT[])))
            THEN if(ends_with(kind, '_drift'), 'drift', 'anomaly')
        WHEN is_fault THEN 'fault' ELSE 'other' END AS family,
    subject, start_time, end_time, detail
FROM (SELECT *, kind IN (SELECT unnest($faults::TEXT[])) AS is_fault FROM incidents)
"""
# From each start or end on: the kinds that are going on, for each family and subject. The family
# `incidents` has those of all subjects.
_STATES = """
CREATE TEMP TABLE incident_states AS
WITH spans AS (
    SELECT family, subject, kind, start_time, end_time FROM sorted_incidents
    UNION ALL SELECT 'incidents', '', kind, start_time, end_time FROM sorted_incidents),
edges AS (
    SELECT family, subject, kind, unnest([start_time, end_time]) AS time, unnest([1, -1]) AS step
    FROM spans WHERE end_time > start_time),
counts AS (
    SELECT family, subject, kind, time,
        sum(sum(step)) OVER (PARTITION BY family, subject, kind ORDER BY time) AS going
    FROM edges GROUP BY family, subject, kind, time),
moments AS (
    FROM (SELECT DISTINCT family, subject, time FROM counts)
    JOIN (SELECT DISTINCT family, subject, kind FROM counts) USING (family, subject))
SELECT family, subject, moments.time,
    string_agg(kind, '; ' ORDER BY kind) FILTER (going > 0) AS kinds
FROM moments ASOF JOIN counts USING (family, subject, kind, time) GROUP BY ALL
"""


def sort_incidents(job: ExportJob) -> None:
    """Add the table `sorted_incidents`, in which each incident has a `family`.

    That is anomaly, drift, fault, change or other. A second call does nothing.
    """
    names = {"people": job.people(), "sensors": list(job.run.info["sensors"])}
    job.database.execute(_SORTED, names | {"changes": list(_CHANGES), "faults": list(_FAULTS)})


def incident_timelines(job: ExportJob) -> dict[str, Timeline]:
    """The `kinds` that go on, for each of COLUMNS."""
    sort_incidents(job)
    job.database.execute(_STATES)
    found = {}
    for name in COLUMNS:
        columns = "time, kinds" if name == "incidents" else "subject, time, kinds"
        query = f"SELECT {columns} FROM incident_states WHERE family = '{name}'"
        found[name] = Timeline(job.table(query))
    return found


def write_incidents(job: ExportJob, file: TextIO) -> None:
    """All incidents as CSV."""
    sort_incidents(job)
    query = "FROM sorted_incidents ORDER BY start_time, subject, kind, end_time, detail"
    text_tables.write_csv(job.database.sql(query), file)
