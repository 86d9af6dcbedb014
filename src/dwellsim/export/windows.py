"""A table for machine learning: a row for each window of fixed length, with features and labels."""

import csv
import math
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.textfiles.formulas import inert
from dwellsim.devices.values import state_number
from dwellsim.export.job import ExportJob
from dwellsim.runs.states import STATE_SQL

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
UNION ALL SELECT 'incident:' || subject, kind, start_time, end_time FROM incidents
    WHERE kind NOT LIKE '%_drift'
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
SELECT nth - $first, heading, arg_max(label, (share, label)) FROM shares
GROUP BY ALL HAVING 2 * sum(share) >= $window OR heading LIKE 'incident:%'
"""


def write_windows(job: ExportJob, file: TextIO) -> None:
    """A window that the run's end cuts short is left out."""
    run, window = job.run, job.options.window
    channels = [(s, p) for s, about in run.sensors.items() for p in about["properties"]]
    people = job.people()
    headings = [
        f"{kind}:{person}" for kind in ("activity", "step", "incident") for person in people
    ]
    job.with_labels()
    job.database.execute(_SPELLS)
    names = [s if len(run.sensors[s]["properties"]) == 1 else f"{s}.{p}" for s, p in channels]
    header = [
        "start",
        "hour",
        "weekday",
        *(f"{kind}:{n}" for kind in ("count", "last") for n in names),
    ]
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow([*header, *headings])

    calendar = Calendar(run.start)
    total, at_once = calendar.offset_of(run.end) // window, 1 + _CELLS_AT_ONCE // len(header)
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
            if heading in headings:  # and not a sensor's incident
                labels[nth, headings.index(heading)] = inert(label)
        cells = values.astype(object)
        cells[np.isnan(values)] = ""
        for nth, row in enumerate(
            zip(counts.tolist(), cells.tolist(), labels.tolist(), strict=True)
        ):
            start = calendar.local((first + nth) * window)
            hour = round(start.hour + start.minute / 60 + start.second / 3600, 4)
            writer.writerow(
                [start.isoformat(" "), hour, start.weekday(), *row[0], *row[1], *row[2]]
            )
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
