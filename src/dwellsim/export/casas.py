"""The export in the form of CASAS's logs, in which readings mark where activities begin and end."""

import re
from functools import partial
from typing import Any, NamedTuple, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dwellsim.core.textfiles.formulas import escape_formula
from dwellsim.core.units import MINUTE
from dwellsim.export.coded import Coded, coded
from dwellsim.export.job import ARRIVED, WHOSE, ExportJob, shown
from dwellsim.export.ordered_readings import ReadingColumns, ordered_readings
from dwellsim.export.text_columns import (
    clock_texts,
    filled,
    joined,
    joined_rows,
    local_times,
    number_texts,
    rewritten,
    write_lines,
)
from dwellsim.export.timelines import Timeline
from dwellsim.runs.tables import arrow_texts, numpy_numbers

#: An activity that ends quietly, such as sleep, also takes its person's next reading, if that is
#: nearer to its end by this much.
_NEARER = 5 * MINUTE
# Each stretch of a person's headline has a number, which it keeps after an anomaly within it.
_HEADLINES = """
SELECT agent AS subject, time, headline.name AS name,
    dense_rank() OVER (ORDER BY agent) - 1 AS person,
    if(headline IS NULL, -1, dense_rank() OVER (ORDER BY agent, headline) - 1) AS number,
    max(until) OVER (PARTITION BY agent, headline) AS ended
FROM (SELECT *, lead(time) OVER (PARTITION BY agent ORDER BY time) AS until FROM labels)
"""
# At one instant, ends come before begins. Marks after the last reading go on its instant.
_REAL_MARKS = f"""
WITH edges AS (
    SELECT start_time AS time, 1 AS turn, depth, {WHOSE} || activity AS label, ' begin' AS mark
    FROM activities UNION ALL
    SELECT end_time, 2 * (end_time = start_time)::INT, -depth, {WHOSE} || activity, ' end'
    FROM activities)
SELECT least(time, (SELECT max(time) FROM {ARRIVED})) AS due, label, mark
FROM edges ORDER BY time, turn, depth, label
"""


class _Marks(NamedTuple):
    """The marks of a log, in order: the number of each one's line, and its text."""

    lines: NDArray[np.int64]
    texts: pa.Array

    def on(self, first: int, count: int) -> Coded:
        """What follows the value on each of these lines."""
        since, until = self.lines.searchsorted([first, first + count])
        lines, starts = np.unique(self.lines[since:until], return_index=True)
        codes = np.zeros(count, np.int32)
        codes[lines - first] = np.arange(len(lines)) + 1
        texts = joined_rows(self.texts[since:until], starts)
        return Coded(codes, pa.concat_arrays([arrow_texts([""]), texts]))


def write_casas(job: ExportJob, file: TextIO) -> None:
    marks = _real_marks(job) if "logs" in job.run.info else _simulated_marks(job)
    sensors, first = job.run.sensors.items(), 0
    several = arrow_texts([name for name, about in sensors if len(about["properties"]) != 1])
    scanners = [name for name, about in sensors if about["type"] == "rssi"]
    by_cause = arrow_texts([] if "logs" in job.run.info else scanners)
    for rows in ordered_readings(job.run):
        time = clock_texts(local_times(rows.reported, job.run.start.tzinfo))
        source = _sources(rows, several, by_cause).mapped(_words)
        numbers = number_texts(rows.value, spell=lambda n: _word(str(shown(n, None))))
        texts = rows.text.mapped(partial(filled, text="unknown")).mapped(_words)
        said = texts.where(np.isnan(rows.value), numbers)
        write_lines(file, [time, " ", source, " ", said, marks.on(first, len(rows.time))])
        first += len(rows.time)


def _sources(rows: ReadingColumns, several: pa.Array, by_cause: pa.Array) -> Coded:
    """The sensor, with its property if it has `several`, or with whom a scanner has seen."""
    has_cause = np.isin(rows.cause.codes, np.flatnonzero(_has_text(rows.cause.words)))
    sees = (rows.sensor.position_in(by_cause) >= 0) & has_cause
    is_longer = sees | (rows.sensor.position_in(several) >= 0)
    if not is_longer.any():
        return rows.sensor
    endings = rows.cause.where(sees, rows.property).at(is_longer)
    longer = joined([rows.sensor.at(is_longer), "_", endings])
    return Coded(is_longer.cumsum() - 1, longer).where(is_longer, rows.sensor)


def _has_text(words: pa.Array) -> NDArray[np.bool_]:
    return numpy_numbers(pc.binary_length(words)) > 0


def _word(text: str) -> str:
    return escape_formula(re.sub(r"[\s,]+", "_", text))


def _words(texts: pa.Array) -> pa.Array:
    return rewritten(texts, r"^[-=+@']|[,\pZ\pC]", _word)


def _real_marks(job: ExportJob) -> _Marks:
    """Each goes back on the first reading of its instant, or if that was lost, on the next."""
    marks = job.table(_REAL_MARKS)
    due, lines = numpy_numbers(marks["due"]), np.zeros(len(marks), np.int64)
    placed = first = 0
    for rows in ordered_readings(job.run) if len(marks) else ():
        until = int(due.searchsorted(rows.time[-1], "right"))
        lines[placed:until] = first + rows.time.searchsorted(due[placed:until])
        placed, first = until, first + len(rows.time)
    texts = joined([" ", coded(marks["label"]).mapped(_words), coded(marks["mark"])])
    return _Marks(lines[:placed], texts[:placed])


def _simulated_marks(job: ExportJob) -> _Marks:
    """An activity is marked on the first and the last reading that its person causes during it."""
    job.add_labels()
    timeline = Timeline(table := job.table(_HEADLINES))
    first, last = _first_and_last_lines(job, timeline)
    number = numpy_numbers(table["number"])
    marked = np.flatnonzero(first < last)
    row = np.zeros(len(first), np.int64)  # one of the timeline's for each headline
    row[number] = np.arange(len(number))
    lines = np.append(first[marked], last[marked])
    order = lines.argsort()
    rows = np.tile(row[marked], 2)[order]
    whose = [timeline.column("subject", rows), "_"] if len(job.people()) > 1 else []
    labels = _words(joined([*whose, timeline.column("name", rows)]))
    ends = Coded((order >= len(marked)).astype(np.int32), arrow_texts([" begin", " end"]))
    return _Marks(lines[order], joined([" ", labels, ends]))


def _first_and_last_lines(job: ExportJob, timeline: Timeline) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each headline's number, those of the readings that belong to it."""
    person, number, ended = (
        numpy_numbers(timeline.table[name]) for name in ("person", "number", "ended")
    )
    # The last entry takes the readings that have no headline.
    first, last = np.full(len(number) + 1, np.iinfo(np.int64).max), np.full(len(number) + 1, -1)
    latest_row = np.full(person.max(initial=0) + 1, -1)  # of each person's reading so far
    latest_time, line = np.zeros(len(latest_row), np.int64), 0
    for readings in ordered_readings(job.run) if len(number) else ():
        found = timeline.rows_at(readings.time, readings.cause)
        own = np.flatnonzero(found >= 0)
        own = own[person[found[own]].argsort(kind="stable")]
        rows, time, who = found[own], readings.time[own], person[found[own]]
        is_first = np.diff(who, prepend=-1) != 0
        before = np.where(is_first, latest_row[who], np.roll(rows, 1))
        time_before = np.where(is_first, latest_time[who], np.roll(time, 1))
        latest_row[who], latest_time[who] = rows, time
        end = ended[before]
        is_taken = (before >= 0) & (number[before] >= 0) & (time >= end)
        is_taken &= end - time_before > time - end + _NEARER
        headline = number[np.where(is_taken, before, rows)]
        np.minimum.at(first, headline, line + own)
        np.maximum.at(last, headline, line + own)
        line += len(readings.time)
    last[-1] = -1
    return first, last
