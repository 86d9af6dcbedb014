"""A table for machine learning: a row for each window of fixed length, with features and labels."""

import csv
import math
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple, TextIO

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.core.specs import parse_duration
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.textfiles.formulas import escape_formula
from dwellsim.core.values import state_number
from dwellsim.export.incidents import sort_incidents
from dwellsim.export.job import ExportJob, FormatSettings
from dwellsim.options.results import ExportOptions
from dwellsim.runs import Run
from dwellsim.runs.queries import connected
from dwellsim.world.states import STATE_SQL

_CELLS_AT_ONCE = 1_000_000
_NO_LABEL = "none"

# $own has the two states, at rest and active, of each sensor that has words of its own for them.
_FEATURES = f"""
SELECT (epoch_us(time) - $origin) // $window - $first AS nth, sensor, property, count(*),
    arg_max(coalesce((list_position($own::TEXT[], concat(sensor, chr(10), text)) - 1) % 2,
        {STATE_SQL}, 'nan'), (time, seq))
FROM readings WHERE received IS NOT NULL AND time >= make_timestamptz($since)
    AND time < make_timestamptz($until) GROUP BY ALL
"""
_INSTALLED = """
SELECT entity FROM entities
WHERE level = 'sensor' AND epoch_us(appears) > $origin
"""
_SPELLS = """
CREATE TEMP TABLE spells AS
WITH timeline AS (SELECT *, lead(time) OVER (PARTITION BY agent ORDER BY time) AS until FROM labels)
SELECT 'activity:' || agent AS heading, headline.name AS label, time AS since, until FROM timeline
UNION ALL SELECT 'step:' || agent, step, time, until FROM timeline
UNION ALL SELECT 'category:' || agent, category, time, until FROM timeline
UNION ALL SELECT if(kind LIKE '%_drift', 'drift:', 'incident:') || subject, kind, start_time,
    end_time FROM sorted_incidents WHERE family != 'fault'
UNION ALL SELECT 'fault:' || subject, kind, start_time, end_time FROM sorted_incidents
    WHERE family = 'fault'
UNION ALL SELECT 'incidents', kind, start_time, end_time FROM sorted_incidents
    WHERE end_time > start_time
"""
_LONGEST = """
WITH pieces AS (
    SELECT heading, label, epoch_us(since) - $origin AS since, epoch_us(until) - $origin AS until
    FROM spells WHERE label IS NOT NULL AND epoch_us(until) > $since AND epoch_us(since) < $until),
shares AS (
    SELECT heading, label, nth,
        sum(least(until, (nth + 1) * $window) - greatest(since, nth * $window)) AS share
    FROM pieces, unnest(range(greatest(since, $since - $origin) // $window,
                              (least(until, $until - $origin) - 1) // $window + 1)) AS windows(nth)
    GROUP BY ALL)
SELECT nth - $first, heading,
    if(heading = 'incidents', string_agg(label, '; ' ORDER BY label),
        arg_max(label, (share, label)))
FROM shares GROUP BY nth, heading
HAVING 2 * sum(share) >= $window OR NOT regexp_matches(heading, '^(activity|step|category):')
"""
_FAULTY = "SELECT DISTINCT subject FROM sorted_incidents WHERE family = 'fault' ORDER BY subject"


class _Windows(NamedTuple):
    """Some consecutive windows. Each array has a row for each of them."""

    starts: list[datetime]
    counts: NDArray[np.int64]
    latest: NDArray[np.float64]
    labels: NDArray[np.object_]


def write_windows(job: ExportJob, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(_header(job))
    for starts, counts, latest, labels in _windows(job):
        cells = latest.astype(object)
        cells[np.isnan(latest)] = ""
        for start, *row in zip(starts, counts.tolist(), cells.tolist(), labels, strict=True):
            when = start.isoformat(" "), _hour(start), start.weekday()
            writer.writerow([*when, *row[0], *row[1], *map(escape_formula, row[2])])


def windows_table(run: Run, window: str | timedelta) -> pa.Table:
    """The rows that `write_windows` writes. A value that is not known is null."""
    length = parse_duration(ExportOptions.fields()["window"].checked(window))
    if run.end == run.start:
        raise InputError.at(Option.WINDOW, "the run is shorter than one window.")
    with connected(run) as database:
        job = ExportJob(run, database, FormatSettings(window=length))
        header = _header(job)
        batches = [pa.record_batch(_columns(each, run.timezone), header) for each in _windows(job)]
    return pa.Table.from_batches(batches)


def _columns(windows: _Windows, timezone: str) -> list[pa.Array]:
    starts, counts, latest, labels = windows
    return [
        pa.array(starts, pa.timestamp("us", timezone)),
        pa.array(map(_hour, starts), pa.float64()),
        pa.array((start.weekday() for start in starts), pa.int64()),
        *(pa.array(column) for column in counts.T),
        *(pa.array(column, mask=np.isnan(column)) for column in latest.T),
        *(pa.array(column, pa.string()) for column in labels.T),
    ]


def _hour(start: datetime) -> float:
    return round(start.hour + start.minute / 60 + start.second / 3600, 4)


def _channels(run: Run) -> list[tuple[str, str]]:
    """Each sensor with each of its properties."""
    return [(sensor, name) for sensor, about in run.sensors.items() for name in about["properties"]]


def _label_headings(job: ExportJob) -> list[str]:
    sort_incidents(job)
    people = job.people()
    kinds = ("activity", "step", "incident", "category", "drift")
    faults = [f"fault:{subject}" for (subject,) in job.rows(_FAULTY)]
    return [*(f"{kind}:{person}" for kind in kinds for person in people), *faults, "incidents"]


def _header(job: ExportJob) -> list[str]:
    sensors = job.run.sensors
    names = [s if len(sensors[s]["properties"]) == 1 else f"{s}.{p}" for s, p in _channels(job.run)]
    features = [f"{kind}:{name}" for kind in ("count", "last") for name in names]
    return ["start", "hour", "weekday", *features, *_label_headings(job)]


def _windows(job: ExportJob) -> Iterator[_Windows]:
    """All whole windows, in portions. One that the run's end cuts short is left out."""
    run, window = job.run, job.options.window
    channels = _channels(run)
    headings = {heading: number for number, heading in enumerate(_label_headings(job))}
    job.with_labels()
    job.database.execute(_SPELLS)
    calendar = Calendar(run.start)
    total, at_once = calendar.offset_of(run.end) // window, 1 + _CELLS_AT_ONCE // len(_header(job))
    if not total and run.end > run.start:
        raise InputError.at(
            Option.WINDOW, "the run is shorter than one window. Choose a shorter one."
        )
    origin = round(run.start.timestamp() * 1e6)
    latest = _initial_values(job, channels, origin)
    for first in range(0, total, at_once):
        size = min(at_once, total - first)
        since = origin + first * window
        bounds = {
            "origin": origin,
            "window": window,
            "first": first,
            "since": since,
            "until": since + size * window,
        }
        counts, values = _features(job, bounds, channels, size, latest)
        labels = np.full((size, len(headings)), _NO_LABEL, object)
        for nth, heading, label in job.database.execute(_LONGEST, bounds).fetchall():
            if heading in headings:  # and not an alert, for one
                labels[nth, headings[heading]] = label
        starts = [calendar.local((first + nth) * window) for nth in range(size)]
        yield _Windows(starts, counts, values, labels)
        latest = values[-1]


def _initial_values(job: ExportJob, channels: list[tuple[str, str]], origin: int) -> NDArray[Any]:
    """A simulated sensor with states starts in a known one, unless it is installed later."""
    values = np.full(len(channels), math.nan)
    if "logs" in job.run.info:
        return values
    later = {name for (name,) in job.rows(_INSTALLED, origin=origin)}
    for number, (sensor, name) in enumerate(channels):
        about = job.run.sensors[sensor]
        value = None if sensor in later else about["initial"].get(name)
        if isinstance(value, str | int | float):
            values[number] = _state(value, about["states"]) if isinstance(value, str) else value
    return values


def _state(text: str | None, own_states: list[str]) -> float:
    """1 if active and 0 at rest. A plug-in may have words of its own. Other text has no number."""
    number = own_states.index(text) if text in own_states else state_number(text)
    return math.nan if number is None else number


def _features(
    job: ExportJob,
    bounds: dict[str, int],
    channels: list[tuple[str, str]],
    size: int,
    latest: NDArray[Any],
) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each window and channel: how many readings, and the latest value so far, or NaN."""
    column = {channel: number for number, channel in enumerate(channels)}
    counts, values = np.zeros((size, len(channels)), np.int64), np.zeros((size + 1, len(channels)))
    own = [
        f"{sensor}\n{state}"
        for sensor, about in job.run.sensors.items()
        if list(map(state_number, about["states"])) != [0, 1]
        for state in about["states"]
    ]
    found = job.database.execute(_FEATURES, {**bounds, "own": own}).fetchall()
    for nth, sensor, name, count, number in found:
        counts[nth, column[sensor, name]], values[nth + 1, column[sensor, name]] = count, number
    values[0] = latest
    source = np.maximum.accumulate(np.where(counts > 0, np.arange(1, size + 1)[:, None], 0))
    return counts, np.take_along_axis(values, source, axis=0)
