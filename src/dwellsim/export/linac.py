"""The export of Linac's MQTT payloads. Each line is what `linac_payload` gives for its reading."""

import json
from collections.abc import Iterator
from typing import TextIO

import numpy as np
import pyarrow as pa

from dwellsim.export.coded import Coded, coded
from dwellsim.export.events import json_values
from dwellsim.export.job import ExportJob
from dwellsim.export.linac_payload import CONVERTED, linac_value
from dwellsim.export.ordered_readings import ReadingColumns, ordered_readings
from dwellsim.export.text_columns import (
    Piece,
    clock_texts,
    joined,
    joined_rows,
    json_strings,
    local_times,
    write_lines,
)
from dwellsim.runs.tables import arrow_texts


def write_linac(job: ExportJob, file: TextIO) -> None:
    for pieces in _payloads(job):
        write_lines(file, pieces)


def linac_payloads(job: ExportJob) -> Iterator[str]:
    for pieces in _payloads(job):
        yield from joined(pieces).to_pylist()


def _payloads(job: ExportJob) -> Iterator[list[Piece]]:
    names = arrow_texts(list(job.run.sensors))
    classes = coded(arrow_texts([about["class"] for about in job.run.sensors.values()]))
    for rows in ordered_readings(job.run):
        starts = rows.starts(rows.reported)
        items = joined([rows.property.mapped(json_strings), ":", _values(rows)])
        state, rows = joined_rows(items, starts, ","), rows.at(starts)
        time = clock_texts(local_times(rows.reported, job.run.start.tzinfo), "T")
        kind = classes.at(rows.sensor.position_in(names)).mapped(json_strings)
        about: list[Piece] = ['000","type":', kind, ',"name":', rows.sensor.mapped(json_strings)]
        yield ['{"time":"', time, *about, ',"state":{', state, "}}"]


def _values(rows: ReadingColumns) -> Coded:
    values = json_values(rows)
    which = rows.property.position_in(arrow_texts(CONVERTED))
    for number in np.unique(which[which >= 0]).tolist():
        is_own = which == number
        used, codes = np.unique(values.codes[is_own], return_inverse=True)
        words = _converted(CONVERTED[number], Coded(used, values.words).text())
        values = Coded(np.append(0, codes)[is_own.cumsum()], words).where(is_own, values)
    return values


def _converted(name: str, texts: pa.Array) -> pa.Array:
    values = (linac_value(name, json.loads(text)) for text in texts.to_pylist())
    return arrow_texts(
        [json.dumps(each, ensure_ascii=False, separators=(",", ":")) for each in values]
    )
