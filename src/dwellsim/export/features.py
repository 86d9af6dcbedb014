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

from dwellsim.core.units import DAY, MINUTE, SECOND
from dwellsim.export.coded import NULL, Coded
from dwellsim.export.job import ExportJob, ExportJobs
from dwellsim.export.members import ManyRuns
from dwellsim.export.minute_labels import MinuteLabels
from dwellsim.export.text_columns import (
    Piece,
    count_texts,
    csv_cells,
    decimal_texts,
    joined,
    local_times,
    weekdays,
    write_lines,
)
from dwellsim.messages.tables import PEOPLE, SENSORS
from dwellsim.runs import Run
from dwellsim.runs.queries import connected, no_rows
from dwellsim.runs.tables import arrow_array, arrow_numbers, arrow_texts
from dwellsim.world.states import NUMBER_SQL

PLACES = ("bedroom", "bathroom", "kitchen", "living", "hall", "other", "exit")
#: Activations are counted over each of these numbers of minutes.
_SPANS = (1, 5, 30)
#: The time since an activation is cut off here, in minutes. It is the same if there was none.
_LONG_AGO = 1_440
_ROWS_AT_ONCE = 50_000
_DECIMALS, _HOUR_DECIMALS = 3, 4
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
WITH placed AS (
    SELECT sensor, property, (row_number() OVER ())::INT AS number,
        (list_position({list(PLACES)}, place) - 1)::TINYINT AS place,
        type IN {_MOTION_TYPES} AS is_motion, type = 'contact' AS is_contact
    FROM ({_PLACED}) JOIN (SELECT unnest($sensors::TEXT[]) AS sensor,
        unnest($properties::TEXT[]) AS property) USING (sensor)),
states AS (
    SELECT number, place, is_motion, is_contact, epoch_us(time) AS at_us, seq,
        {NUMBER_SQL} > 0 AS active
    FROM readings JOIN placed USING (sensor, property) WHERE received IS NOT NULL)
SELECT place, at_us, active IS TRUE AND (is_motion OR lag(active IGNORE NULLS) OVER own IS NOT TRUE)
        AS activates,
    is_contact,
    coalesce(active, false)::INT - coalesce(lag(active) OVER own, false)::INT AS step
FROM states WINDOW own AS (PARTITION BY number ORDER BY at_us, seq) ORDER BY at_us
"""


class _PlaceHistory(NamedTuple):
    """What the sensors of one kind of place did. Times are microseconds from 1970, in order."""

    #: The first is minus infinity.
    activations: NDArray[np.float64]
    changes: NDArray[np.int64]
    #: At first, and after each change: how many contacts are open, and how many others active.
    open: NDArray[np.int64]
    active: NDArray[np.int64]


class _Minutes(NamedTuple):
    """Some consecutive minutes of one run. Each has a row for each of the `people`."""

    #: The cells that are the same in all rows, by column.
    fixed: dict[str, int | str | None]
    people: pa.Array
    #: By the local clock, in microseconds from 1970.
    starts: NDArray[np.int64]
    #: For each row.
    labels: Coded
    #: For each minute, by column.
    features: dict[str, NDArray[Any]]

    def of_rows(self) -> tuple[NDArray[Any], Coded]:
        """Each row's minute, and its person."""
        minute, person = np.divmod(np.arange(len(self.labels.codes)), len(self.people))
        return minute, Coded(person, self.people)


def write_features(jobs: ExportJobs, file: TextIO) -> None:
    file.write(",".join(SCHEMA.names) + "\n")
    for minutes in _portions(jobs):
        write_lines(file, _line(minutes))


def write_features_parquet(jobs: ExportJobs, file: TextIO) -> None:
    with pq.ParquetWriter(file.buffer, SCHEMA, compression="zstd") as writer:
        for minutes in _portions(jobs):
            writer.write_table(_table(minutes))


def features_table(source: Run | ManyRuns) -> pa.Table:
    """The rows that `write_features` writes."""
    portions = list(map(_table, _portions(ExportJobs(source))))
    return pa.concat_tables(portions) if portions else no_rows(SCHEMA)


def _line(minutes: _Minutes) -> list[Piece]:
    """What is the same for everyone in a minute is put together once."""
    minute, person = minutes.of_rows()
    home, split, residents = ("" if v is None else str(v) for v in minutes.fixed.values())
    starts = arrow_array(minutes.starts // SECOND, pa.timestamp("s")).cast(pa.string())
    cells: list[Piece] = []
    for name in SCHEMA.names[SCHEMA.names.index("label") + 1 :]:
        values = minutes.features[name]
        places = _HOUR_DECIMALS if name == "clock:hour" else _DECIMALS
        cells += (
            [",", *decimal_texts(values, places)]
            if values.dtype.kind == "f"
            else [",", count_texts(values)]
        )
    start, features = (
        Coded(minute, each) if len(minutes.people) > 1 else each for each in (starts, joined(cells))
    )
    whose: list[Piece] = [f"{home},{split},", person.mapped(csv_cells), f",{residents},"]
    return [*whose, start, ",", minutes.labels.mapped(csv_cells), features]


def _table(minutes: _Minutes) -> pa.Table:
    minute, person = minutes.of_rows()
    columns = {"person": person.text(), "label": minutes.labels.text()}
    columns["start"] = arrow_numbers(minutes.starts[minute])
    for name, value in minutes.fixed.items():
        word = NULL if value is None else arrow_texts([str(value)])
        columns[name] = pa.repeat(word.cast(SCHEMA.field(name).type)[0], len(minute))
    for name, values in minutes.features.items():
        kind = np.float32 if values.dtype.kind == "f" else np.int32
        columns[name] = arrow_numbers(values.astype(kind)[minute])
    return pa.Table.from_arrays(
        [columns[each.name].cast(each.type) for each in SCHEMA], schema=SCHEMA
    )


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


def _portions(jobs: ExportJobs) -> Iterator[_Minutes]:
    """Each run's minutes, from that of its start to that of its end, a limited number at a time."""
    for job in jobs:
        names, histories = _residents(job), _histories(job)
        fixed = {"home": job.tag.number, "split": job.tag.split, "residents": len(names) or None}
        people = arrow_texts(names) if names else NULL
        labels = MinuteLabels(job, people)
        start, end = (round(each.timestamp() * SECOND) for each in (job.run.start, job.run.end))
        last, at_once = -(-end // MINUTE), 1 + _ROWS_AT_ONCE // len(people)
        for first in range(start // MINUTE, last, at_once):
            minutes = range(first, min(first + at_once, last))
            local = local_times(np.arange(first, minutes.stop) * MINUTE, job.run.start.tzinfo)
            hours = (local % DAY // MINUTE / 60).round(_HOUR_DECIMALS)
            features = {"clock:hour": hours, "clock:weekday": weekdays(local)}
            features |= _sensed(histories, minutes)
            yield _Minutes(fixed, people, local, labels.during(minutes), features)


def _sensed(histories: list[_PlaceHistory], minutes: range) -> dict[str, NDArray[Any]]:
    """The columns that come from the sensors."""
    back = max(_SPANS)
    edges = (np.arange(minutes.start - back, minutes.stop) + 1) * MINUTE
    totals = np.array([each.activations.searchsorted(edges) for each in histories])
    ends, so_far = edges[back:], totals[:, back:]
    by_place: dict[str, Any] = {
        f"count_{span}min": so_far - totals[:, back - span : -span] for span in _SPANS
    }
    latest = [(each, np.searchsorted(each.changes, ends)) for each in histories]
    by_place["active"] = [each.active[at] > 0 for each, at in latest]
    by_place["open"] = [each.open[at] > 0 for each, at in latest]
    ages = np.array(
        [
            (ends - each.activations[total - 1]) / MINUTE
            for each, total in zip(histories, so_far, strict=True)
        ]
    )
    least = ages.min(axis=0)
    by_place["since"] = np.minimum(ages, _LONG_AGO).round(_DECIMALS)
    by_place["latest"] = (ages == least) & np.isfinite(least)
    return {"since:any": np.minimum(least, _LONG_AGO).round(_DECIMALS)} | {
        f"{feature}:{place}": column
        for feature, columns in by_place.items()
        for place, column in zip(PLACES, columns, strict=True)
    }


def _histories(job: ExportJob) -> list[_PlaceHistory]:
    """The history of each of PLACES."""
    if not job.has_table(SENSORS):
        never, zero = np.zeros(0, np.int64), np.zeros(1, np.int64)
        return [_PlaceHistory(np.array([-np.inf]), never, zero, zero)] * len(PLACES)
    sensors = job.run.info["sensors"]
    main = [next(iter(about["properties"])) for about in sensors.values()]
    found = job.database.execute(_CHANGES, {"sensors": [*sensors], "properties": main}).fetchnumpy()
    place, at_us, activates, is_contact, step = (np.asarray(column) for column in found.values())
    steps = step * is_contact, step * ~is_contact
    return [
        _PlaceHistory(
            np.append(-np.inf, at_us[here & activates]),
            at_us[here],
            *(np.append(0, s[here].cumsum()) for s in steps),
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
