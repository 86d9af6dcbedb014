"""Exports with a line for each reading: CSV, CASAS, JSON Lines and Linac's payloads."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, TextIO

from dwellsim.export import text_tables
from dwellsim.export.job import Job, iso, shown
from dwellsim.export.linac_payload import linac_payload

_ORDER = "ORDER BY time, sensor, seq, property"

# An activity is marked on the first and the last reading that its person causes during it.
_CASAS = f"""
WITH marks AS (
    SELECT cause, headline,
           min((time, sensor, seq, property)) AS first, max((time, sensor, seq, property)) AS last
    FROM labelled WHERE headline IS NOT NULL GROUP BY ALL HAVING count(*) > 1)
SELECT strftime(reported, '%Y-%m-%d %H:%M:%S.%f'), sensor, property, value, text, cause,
       headline.name,
       CASE (time, sensor, seq, property) WHEN first THEN 'begin' WHEN last THEN 'end' END
FROM labelled LEFT JOIN marks USING (cause, headline) {_ORDER}
"""


def write_csv(job: Job, file: TextIO) -> None:
    job.with_labels(lost=True)
    columns = "time, sensor, seq, property, value, text, cause, activity, step, reported, received"
    text_tables.write_csv(job.database.sql(f"SELECT {columns} FROM labelled {_ORDER}"), file)


def write_casas(job: Job, file: TextIO) -> None:
    def word(text: object) -> str:
        return text_tables.inert(re.sub(r"[\s,]+", "_", str(text)))

    job.with_labels()
    sensors, several = job.run.sensors, len(job.people()) > 1
    for time, sensor, name, value, text, cause, activity, mark in job.rows(_CASAS):
        source = sensor if len(sensors[sensor]["properties"]) == 1 else f"{sensor}_{name}"
        source = f"{sensor}_{cause}" if sensors[sensor]["type"] == "rssi" else source
        label = f" {word(f'{cause}_{activity}' if several else activity)} {mark}" if mark else ""
        file.write(f"{time} {word(source)} {word(shown(value, text))}{label}\n")


def readings(job: Job, *times: str, lost: bool = False) -> Iterator[tuple[Any, ...]]:
    """(sensor, seq, cause, activity, step, *times, values) of each, given SQL for the times."""
    job.with_labels(lost)
    columns = f"sensor, seq, cause, activity, step, {', '.join(times)}, property, value, text"
    rows = job.rows(f"SELECT {columns} FROM labelled {_ORDER}")
    for head, parts in groupby(rows, key=lambda row: row[:-3]):
        yield *head, {name: shown(value, text) for *_, name, value, text in parts}


def write_jsonl(job: Job, file: TextIO) -> None:
    times = ("time", "reported", "received")
    keys = ("sensor", "seq", "cause", "activity", "step", *times, "values")
    for reading in readings(job, *map(iso, times), lost=True):
        file.write(json.dumps(dict(zip(keys, reading, strict=True)), ensure_ascii=False) + "\n")


def write_linac(job: Job, file: TextIO) -> None:
    file.writelines(f"{payload}\n" for payload in linac_payloads(job))


def linac_payloads(job: Job) -> Iterator[str]:
    sensors = job.run.sensors
    for sensor, *_, time, values in readings(job, "strftime(reported, '%Y-%m-%dT%H:%M:%S.%f')"):
        yield linac_payload(time, sensors[sensor]["class"], sensor, values)
