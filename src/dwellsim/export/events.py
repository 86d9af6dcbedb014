"""Exports with a line for each reading: CSV and JSON Lines."""

import io
import json
from collections.abc import Callable
from datetime import tzinfo
from functools import partial
from typing import TextIO

import numpy as np
import pyarrow.compute as pc
from duckdb import ConstantExpression
from numpy.typing import NDArray

from dwellsim.export import incidents, text_tables
from dwellsim.export.coded import Coded
from dwellsim.export.job import ExportJob, ExportJobs, shown
from dwellsim.export.ordered_readings import ReadingColumns, ordered_readings
from dwellsim.export.text_columns import (
    Piece,
    clock_texts,
    csv_cells,
    filled,
    integer_texts,
    joined,
    joined_rows,
    json_strings,
    local_times,
    number_texts,
    offset_texts,
    write_lines,
)
from dwellsim.messages.rows import NEVER
from dwellsim.runs.tables import arrow_texts

_TIMES = ("time", "reported", "received")
_TRUTH = ("category", *incidents.COLUMNS)
_CSV_COLUMNS = (
    *("time", "sensor", "seq", "property", "value", "text", "cause", "activity", "step"),
    *("reported", "received", *_TRUTH),
)
_JSON_KEYS = ("sensor", "seq", "cause", "activity", "step", *_TIMES, *_TRUTH)


class _GroundTruth:
    """The activities and incidents of a run, which are looked up for its readings."""

    def __init__(self, job: ExportJob) -> None:
        self.labels, self.incidents = job.labels(), incidents.incident_timelines(job)

    def of(self, rows: ReadingColumns) -> dict[str, Coded]:
        doing = self.labels.rows_at(rows.time, rows.cause)
        found = {name: self.labels.column(name, doing) for name in ("activity", "step", "category")}
        for name, timeline in self.incidents.items():
            whose = rows.sensor if name == "fault" else rows.cause
            found[name] = timeline.column("kinds", timeline.rows_at(rows.time, whose))
        return found


def write_csv(jobs: ExportJobs, file: TextIO) -> None:
    for number, job in enumerate(jobs):
        headings, keys = _csv_keys(job)
        if not number:
            file.write(headings + ",".join(_CSV_COLUMNS) + "\n")
        truth = _GroundTruth(job)
        for rows in ordered_readings(job.run, lost=True):
            texts = {n: each for n, each in rows._asdict().items() if isinstance(each, Coded)}
            texts |= truth.of(rows)
            pieces: dict[str, list[Piece]] = {
                **{name: [each.mapped(csv_cells)] for name, each in texts.items()},
                **_times(rows, partial(_csv_time, job.run.start.tzinfo)),
                "seq": [filled(integer_texts(rows.seq), "")],
                "value": [number_texts(rows.value, ".0").mapped(partial(filled, text=""))],
            }
            line = [piece for name in _CSV_COLUMNS for piece in (",", *pieces[name])]
            write_lines(file, [keys, *line[1:]])


def _csv_keys(job: ExportJob) -> tuple[str, str]:
    """The headings and the cells that tell the run from the others, each with its comma."""
    keys = [ConstantExpression(value).alias(name) for name, value in job.tag.keys.items()]
    if not keys:
        return "", ""
    row = job.database.sql("SELECT 0").project(*keys, ConstantExpression(0).alias("0"))
    both, cells = io.StringIO(), io.StringIO()
    text_tables.write_csv(row, both)
    text_tables.write_csv(row, cells, header=False)
    headings = both.getvalue().removesuffix(cells.getvalue())
    return headings.removesuffix("0\n"), cells.getvalue().removesuffix("0\n")


def _times(
    rows: ReadingColumns, written: Callable[[NDArray[np.int64]], list[Piece]]
) -> dict[str, list[Piece]]:
    """The three times, which are mostly the same."""
    found = {"time": written(rows.time)}
    for name, time in (("reported", rows.reported), ("received", rows.received)):
        found[name] = found["time"] if np.array_equal(time, rows.time) else written(time)
    return found


def _csv_time(zone: tzinfo | None, time: NDArray[np.int64]) -> list[Piece]:
    """As DuckDB writes it, like `2025-03-04 06:00:00.25+01`."""
    local = local_times(time, zone)
    clock = pc.ascii_rtrim(pc.ascii_rtrim(clock_texts(local), "0"), ".")
    return [filled(clock, ""), _unless_never(time, offset_texts(local - time, False), "")]


def _json_time(time: NDArray[np.int64]) -> list[Piece]:
    clock = filled(clock_texts(time, "T"), "null")
    return [_unless_never(time, '"', ""), clock, _unless_never(time, '+00:00"', "")]


def _unless_never(time: NDArray[np.int64], piece: str | Coded, instead: str) -> Piece:
    if (known := time != NEVER).all():
        return piece
    everywhere = np.zeros(len(time), np.int32)
    column = Coded(everywhere, arrow_texts([piece])) if isinstance(piece, str) else piece
    return column.where(known, Coded(everywhere, arrow_texts([instead])))


def write_jsonl(jobs: ExportJobs, file: TextIO) -> None:
    for job in jobs:
        keys = json.dumps(dict(job.tag.keys), ensure_ascii=False)[:-1] + ", " * bool(job.tag.keys)
        truth = _GroundTruth(job)
        for rows in ordered_readings(job.run, lost=True):
            values: list[Piece] = [rows.property.mapped(json_strings), ": ", json_values(rows)]
            if len(starts := rows.starts(rows.reported, rows.received)) < len(rows.time):
                values, rows = [joined_rows(joined(values), starts, ", ")], rows.at(starts)
            texts = {"sensor": rows.sensor, "cause": rows.cause} | truth.of(rows)
            pieces: dict[str, list[Piece]] = {
                **{name: [each.mapped(json_strings)] for name, each in texts.items()},
                **_times(rows, _json_time),
                "seq": [filled(integer_texts(rows.seq), "null")],
            }
            line = (piece for key in _JSON_KEYS for piece in (f'"{key}": ', *pieces[key], ", "))
            write_lines(file, [keys, *line, '"values": {', *values, "}}"])


def json_values(rows: ReadingColumns) -> Coded:
    """Each row's number, or else its text."""
    numbers = number_texts(rows.value, spell=lambda value: json.dumps(shown(value, None)))
    return rows.text.mapped(json_strings).where(np.isnan(rows.value), numbers)
