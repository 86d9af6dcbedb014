"""Features that mean the same in every home: a row for each minute of each resident.

They tell of kinds of room, and never of a sensor by its name. A row uses only the readings up to
the end of its minute.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from dwellsim.core.units import MINUTE, SECOND
from dwellsim.export import text_tables
from dwellsim.export.job import LABELLED_ACTIVITIES, ExportJob, ExportJobs, label_timeline
from dwellsim.export.members import ManyRuns
from dwellsim.messages.tables import PEOPLE, SENSORS
from dwellsim.runs import Run
from dwellsim.runs.queries import connected
from dwellsim.world.states import NUMBER_SQL

PLACES = ("bedroom", "bathroom", "kitchen", "living", "hall", "other", "exit")
#: Activations are counted over each of these numbers of minutes.
_SPANS = (1, 5, 30)
#: The time since an activation is cut off here, in minutes. It is the same if there was none.
_LONG_AGO = 1_440
_MINUTES_AT_ONCE = 100_000
_MOTION_TYPES = ("motion", "mmwave")
_TYPES = (*_MOTION_TYPES, "contact", "pressure", "switch", "water")

SCHEMA = pa.schema(
    [
        ("home", pa.int64()),
        ("split", pa.string()),
        ("person", pa.string()),
        ("residents", pa.int32()),
        ("start", pa.timestamp("us")),
        ("label", pa.string()),
        ("clock:hour", pa.float32()),
        ("clock:weekday", pa.int32()),
        *((f"count_{span}min:{place}", pa.int32()) for span in _SPANS for place in PLACES),
        *((f"{state}:{place}", pa.int32()) for state in ("active", "open") for place in PLACES),
        *((f"since:{place}", pa.float32()) for place in (*PLACES, "any")),
        *((f"latest:{place}", pa.int32()) for place in PLACES),
    ]
)

_PLACED = f"""
SELECT sensor, type, CASE WHEN on_exit THEN 'exit'
    WHEN room_kind IN ('dining', 'study') THEN 'living'
    WHEN room_kind IN {PLACES[:-1]} THEN room_kind ELSE 'other' END AS place
FROM sensors WHERE type IN {_TYPES} AND wearer IS NULL
"""
# Several motion sensors of a real log may share a name, so each ON of theirs is an activation.
# A sensor that says `unavailable` is not active, and is not activated by coming back as it was.
_CHANGES = f"""
WITH placed AS ({_PLACED}),
states AS (
    SELECT sensor, place, type, epoch_us(time) AS at_us, seq, {NUMBER_SQL} > 0 AS active
    FROM readings JOIN placed USING (sensor)
    WHERE received IS NOT NULL AND concat(sensor, chr(10), property) IN (SELECT unnest($main)))
SELECT list_position({list(PLACES)}, place) - 1 AS place, at_us,
    active IS TRUE AND (type IN {_MOTION_TYPES} OR lag(active IGNORE NULLS) OVER own IS NOT TRUE)
        AS activates,
    type = 'contact' AS is_contact,
    coalesce(active, false)::INT - coalesce(lag(active) OVER own, false)::INT AS step
FROM states WINDOW own AS (PARTITION BY sensor ORDER BY at_us, seq) ORDER BY at_us
"""
_SPELLS = f"""
CREATE TEMP TABLE category_spells AS
SELECT agent, category, epoch_us(time) AS since,
    epoch_us(lead(time) OVER (PARTITION BY agent ORDER BY time)) AS until
FROM ({label_timeline(LABELLED_ACTIVITIES)}) QUALIFY category IS NOT NULL AND until > since
"""
# Minutes are numbered from 1970.
_LABELLED_MINUTES = f"""
WITH shares AS (
    SELECT agent, category, nth,
        sum(least(until, (nth + 1) * {MINUTE}) - greatest(since, nth * {MINUTE})) AS share
    FROM category_spells, unnest(range(greatest(floor(since / {MINUTE})::BIGINT, $first),
        least(ceil(until / {MINUTE})::BIGINT, $last))) AS minutes(nth)
    GROUP BY ALL),
longest AS (
    SELECT agent, nth, arg_max(category, (share, category)) AS label FROM shares GROUP BY ALL),
minutes AS (
    SELECT nth, make_timestamptz(nth * {MINUTE})::TIMESTAMP AS start
    FROM range($first, $last) AS minutes(nth))
SELECT person, start, label, round(hour(start) + minute(start) / 60, 4) AS "clock:hour",
    isodow(start) - 1 AS "clock:weekday"
FROM minutes CROSS JOIN (SELECT unnest($people::TEXT[]) AS person)
LEFT JOIN longest ON agent = person AND longest.nth = minutes.nth ORDER BY minutes.nth, person
"""


class _PlaceHistory(NamedTuple):
    """What the sensors of one kind of place did. Times are microseconds from 1970, in order."""

    activations: NDArray[np.int64]
    changes: NDArray[np.int64]
    #: At first, and after each change: how many contacts are open, and how many others active.
    open: NDArray[np.int64]
    active: NDArray[np.int64]


def write_features(jobs: ExportJobs, file: TextIO) -> None:
    for number, (job, rows) in enumerate(_portions(jobs)):
        text_tables.write_csv(job.database.from_arrow(rows), file, header=not number)
    if not file.tell():
        file.write(",".join(SCHEMA.names) + "\n")


def write_features_parquet(jobs: ExportJobs, file: TextIO) -> None:
    with pq.ParquetWriter(file.buffer, SCHEMA, compression="zstd") as writer:
        for _, rows in _portions(jobs):
            writer.write_table(rows)


def features_table(source: Run | ManyRuns) -> pa.Table:
    """The rows that `write_features` writes."""
    portions = [rows for _, rows in _portions(ExportJobs(source))]
    return pa.concat_tables(portions) if portions else SCHEMA.empty_table()


def features_caveat(run: Run) -> str | None:
    """What a user should be told if the run has no labels, or its sensors make poor features."""
    unlabelled = (
        "It has no activities, so the column `label` is empty, and nothing can be trained on it."
    )
    caveats = [_sensors_caveat(run), None if run.has_rows("activities") else unlabelled]
    return " ".join(filter(None, caveats)) or None


def _sensors_caveat(run: Run) -> str | None:
    with connected(run) as database:
        job = ExportJob(run, database)
        query = f"SELECT count(*), count(*) FILTER (place = 'other') FROM ({_PLACED})"
        ((used, unplaced),) = job.rows(query) if job.has_table(SENSORS) else [(0, 0)]
    if not used:
        kinds = f"{', '.join(_TYPES[:-1])} or {_TYPES[-1]}"
        return f"Its table `sensors` has none of the type {kinds}, so the features tell nothing."
    if 2 * unplaced > used:
        return (
            f"{unplaced:,} of the {used:,} sensors that features come from are in no known kind "
            "of room, and count as `other`. Say where they are, and make the run again."
        )
    return None


def _portions(jobs: ExportJobs) -> Iterator[tuple[ExportJob, pa.Table]]:
    """Each run's minutes, from that of its start to that of its end, a limited number at a time."""
    for job in jobs:
        people, histories = _residents(job), _histories(job)
        job.database.execute(_SPELLS)
        start, end = (round(each.timestamp() * SECOND) for each in (job.run.start, job.run.end))
        last, at_once = -(-end // MINUTE), 1 + _MINUTES_AT_ONCE // max(len(people), 1)
        for first in range(start // MINUTE, last, at_once):
            minutes = range(first, min(first + at_once, last))
            yield job, _rows(job, people, histories, minutes)


def _rows(
    job: ExportJob, people: list[str], histories: list[_PlaceHistory], minutes: range
) -> pa.Table:
    everyone: list[str | None] = [*people] or [None]
    values = {"first": minutes.start, "last": minutes.stop, "people": everyone}
    labelled = job.database.sql(_LABELLED_MINUTES, params=values).to_arrow_table()
    ends = (np.arange(minutes.start, minutes.stop) + 1) * MINUTE
    columns = {name: labelled[name] for name in labelled.column_names}
    for name, column in _sensed(histories, ends).items():
        columns[name] = np.repeat(column, len(everyone))
    fixed = {"home": job.tag.number, "split": job.tag.split, "residents": len(people) or None}
    for name, value in fixed.items():
        columns[name] = pa.repeat(pa.scalar(value, SCHEMA.field(name).type), len(labelled))
    return pa.table(columns).select(SCHEMA.names).cast(SCHEMA)


def _sensed(histories: list[_PlaceHistory], ends: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
    """The columns that come from the sensors, for the minutes that end at these times."""
    so_far = [np.searchsorted(each.activations, ends) for each in histories]
    by_place: dict[str, Any] = {
        f"count_{span}min": [
            total - np.searchsorted(each.activations, ends - span * MINUTE)
            for each, total in zip(histories, so_far, strict=True)
        ]
        for span in _SPANS
    }
    latest = [(each, np.searchsorted(each.changes, ends)) for each in histories]
    by_place["active"] = [each.active[at] > 0 for each, at in latest]
    by_place["open"] = [each.open[at] > 0 for each, at in latest]
    ages = np.array(
        [
            (ends - np.append(-np.inf, each.activations)[total]) / MINUTE
            for each, total in zip(histories, so_far, strict=True)
        ]
    )
    least = ages.min(axis=0)
    by_place["since"] = np.minimum(ages, _LONG_AGO).round(3)
    by_place["latest"] = (ages == least) & np.isfinite(least)
    return {"since:any": np.minimum(least, _LONG_AGO).round(3)} | {
        f"{feature}:{place}": column
        for feature, columns in by_place.items()
        for place, column in zip(PLACES, columns, strict=True)
    }


def _histories(job: ExportJob) -> list[_PlaceHistory]:
    """The history of each of PLACES."""
    if not job.has_table(SENSORS):
        never, zero = np.zeros(0, np.int64), np.zeros(1, np.int64)
        return [_PlaceHistory(never, never, zero, zero)] * len(PLACES)
    sensors = job.run.info["sensors"].items()
    main = [f"{name}\n{next(iter(about['properties']))}" for name, about in sensors]
    found = job.database.execute(_CHANGES, {"main": main or [""]}).fetchnumpy()
    place, at_us, activates, is_contact, step = (np.asarray(column) for column in found.values())
    steps = step * is_contact, step * ~is_contact
    return [
        _PlaceHistory(
            at_us[here & activates], at_us[here], *(np.append(0, s[here].cumsum()) for s in steps)
        )
        for here in (place == number for number in range(len(PLACES)))
    ]


def _residents(job: ExportJob) -> list[str]:
    """Those who get rows: the residents, or the staff where nobody lives."""
    if not (job.has_table(PEOPLE) and job.run.has_rows(PEOPLE.name)):
        return sorted(job.run.summary.get("people", ()))
    query = """SELECT agent FROM people WHERE role IN ('resident', 'staff')
        QUALIFY role = min(role) OVER () ORDER BY agent"""
    return [agent for (agent,) in job.rows(query)]
