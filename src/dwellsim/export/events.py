"""Exports with a line for each reading: CSV, CASAS, JSON Lines and Linac's payloads."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, TextIO

from duckdb import ConstantExpression, StarExpression

from dwellsim.core.textfiles.formulas import escape_formula
from dwellsim.export import incidents, text_tables
from dwellsim.export.job import ARRIVED, WHOSE, ExportJob, ExportJobs, iso, shown
from dwellsim.export.linac_payload import linac_payload

_ORDER = "ORDER BY time, sensor, seq, property"
_TRUTH = ("category", *incidents.COLUMNS)

# An activity is marked on the first and the last reading that its person causes during it. One
# that ends quietly, such as sleep, also takes their next reading, if that is nearer to its end.
_CASAS = f"""
WITH ends AS (
    SELECT agent AS cause, headline AS before, max(until) AS ended
    FROM (SELECT *, lead(time) OVER (PARTITION BY agent ORDER BY time) AS until FROM labels)
    GROUP BY ALL),
following AS (
    SELECT *, lag(headline) OVER own AS before, lag(time) OVER own AS time_before FROM labelled
    WINDOW own AS (PARTITION BY cause {_ORDER})),
stretched AS (
    SELECT * REPLACE (CASE WHEN time >= ended
            AND ended - time_before > time - ended + INTERVAL 5 MINUTES
        THEN before ELSE headline END AS headline)
    FROM following LEFT JOIN ends USING (cause, before)),
marks AS (
    SELECT cause, headline,
           min((time, sensor, seq, property)) AS first, max((time, sensor, seq, property)) AS last
    FROM stretched WHERE headline IS NOT NULL GROUP BY ALL HAVING count(*) > 1)
SELECT strftime(reported, '%Y-%m-%d %H:%M:%S.%f'), sensor, property, value, text, cause,
       headline.name,
       CASE (time, sensor, seq, property) WHEN first THEN 'begin' WHEN last THEN 'end' END
FROM stretched LEFT JOIN marks USING (cause, headline) {_ORDER}
"""
# A real log's marks go back on the first reading of their instant, or if that was lost, on the
# next that arrived: ends, then begins.
_REAL_CASAS = f"""
WITH arrived AS (FROM readings WHERE received IS NOT NULL),
edges AS (
    SELECT start_time AS time, 1 AS turn, depth, {WHOSE} || activity AS label, 'begin' AS mark
    FROM activities UNION ALL
    SELECT end_time, 2 * (end_time = start_time)::INT, -depth, {WHOSE} || activity, 'end'
    FROM activities),
marks AS (
    SELECT coalesce(later.time, (SELECT max(time) FROM arrived)) AS time,
        list([label, mark] ORDER BY edges.time, turn, depth, label) AS marks
    FROM edges ASOF LEFT JOIN (SELECT DISTINCT time FROM arrived) later ON edges.time <= later.time
    GROUP BY 1),
firsts AS (
    FROM arrived JOIN marks USING (time)
    QUALIFY row_number() OVER (PARTITION BY time {_ORDER}) = 1)
SELECT strftime(arrived.reported, '%Y-%m-%d %H:%M:%S.%f'), sensor, property, arrived.value,
    arrived.text, marks
FROM arrived LEFT JOIN firsts USING (time, sensor, seq, property) {_ORDER}
"""


def write_csv(jobs: ExportJobs, file: TextIO) -> None:
    columns = "time, sensor, seq, property, value, text, cause, activity, step, reported, received"
    for number, job in enumerate(jobs):
        job.with_labels(lost=True)
        source = incidents.with_incidents(job, "labelled")
        rows = job.database.sql(f"SELECT {columns}, {', '.join(_TRUTH)} FROM {source} {_ORDER}")
        keys = (ConstantExpression(value).alias(name) for name, value in job.tag.keys.items())
        text_tables.write_csv(rows.project(*keys, StarExpression()), file, header=not number)


def write_casas(job: ExportJob, file: TextIO) -> None:
    def word(text: object) -> str:
        return escape_formula(re.sub(r"[\s,]+", "_", str(text)))

    sensors = job.run.sensors
    for time, sensor, name, value, text, cause, marks in _marked(job):
        source = sensor if len(sensors[sensor]["properties"]) == 1 else f"{sensor}_{name}"
        source = f"{sensor}_{cause}" if cause and sensors[sensor]["type"] == "rssi" else source
        said = "unknown" if value is None and text is None else shown(value, text)
        labels = "".join(f" {word(label)} {mark}" for label, mark in marks)
        file.write(f"{time} {word(source)} {word(said)}{labels}\n")


def _marked(job: ExportJob) -> Iterator[tuple[Any, ...]]:
    """Each reading, with its cause and its marks. A mark is a label with begin or end."""
    if "logs" in job.run.info:
        yield from ((*row, None, marks or ()) for *row, marks in job.rows(_REAL_CASAS))
        return
    job.with_labels()
    several = len(job.people()) > 1
    for *row, cause, activity, mark in job.rows(_CASAS):
        yield *row, cause, [(f"{cause}_{activity}" if several else activity, mark)] if mark else ()


def readings(job: ExportJob, source: str, *more: str) -> Iterator[tuple[Any, ...]]:
    """Each reading as (sensor, seq, cause, *more, values). `source` and `more` are SQL."""
    columns = f"sensor, seq, cause, {', '.join(more)}, property, value, text"
    rows = job.rows(f"SELECT {columns} FROM {source} {_ORDER}")
    for head, parts in groupby(rows, key=lambda row: row[:-3]):
        yield *head, {name: shown(value, text) for *_, name, value, text in parts}


def write_jsonl(jobs: ExportJobs, file: TextIO) -> None:
    times = ("time", "reported", "received")
    keys = ("sensor", "seq", "cause", "activity", "step", *times, *_TRUTH, "values")
    for job in jobs:
        job.with_labels(lost=True)
        source = incidents.with_incidents(job, "labelled")
        for reading in readings(job, source, "activity", "step", *map(iso, times), *_TRUTH):
            line = {**job.tag.keys, **dict(zip(keys, reading, strict=True))}
            file.write(json.dumps(line, ensure_ascii=False) + "\n")


def write_linac(job: ExportJob, file: TextIO) -> None:
    file.writelines(f"{payload}\n" for payload in linac_payloads(job))


def linac_payloads(job: ExportJob) -> Iterator[str]:
    sensors = job.run.sensors
    local = "strftime(reported, '%Y-%m-%dT%H:%M:%S.%f')"
    for sensor, *_, time, values in readings(job, ARRIVED, local):
        yield linac_payload(time, sensors[sensor]["class"], sensor, values)
