"""Merges the files of a log into one table of readings and one of activities."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dwellsim import limits
from dwellsim.errors import InputError, Place, unknown
from dwellsim.runs.logs.cells import Content
from dwellsim.runs.logs.marks import Activity, paired
from dwellsim.runs.logs.names import sensor_type
from dwellsim.runs.logs.notes import Notes
from dwellsim.runs.logs.rows import Reader, Rows
from dwellsim.runs.logs.stamps import DATE_ORDERS
from dwellsim.specs.moments import check_timezone


@dataclass(frozen=True)
class Log:
    #: time, sensor, value, text, and the property and cause if a column gave them. In time order.
    readings: pa.Table
    #: agent, activity, start_time, end_time. In order of their starts.
    activities: pa.Table
    #: Each sensor's type, such as motion or contact, as far as its name and values tell.
    sensors: dict[str, str]
    #: What is amiss. Each is a count, and then a line for each of the first cases.
    notes: list[str]
    timezone: str


def read_logs(
    files: Sequence[Path | str],
    *,
    date_order: str | None = None,
    timezone: str = "UTC",
    people: Sequence[str] = (),
) -> Log:
    """Times with no offset are local to `timezone`. A label may start with one of `people`."""
    paths, notes = [Path(file) for file in files], Notes()
    timezone = _checked(paths, date_order, timezone)
    reader = Reader(date_order, ZoneInfo(timezone), notes)
    parts = [reader.read(path) for path in paths]
    ends = np.cumsum([len(part.time) for part in parts])
    rows = Rows._make(np.concatenate(column) for column in zip(*parts, strict=True))
    del parts
    order = np.argsort(rows.time, kind="stable")
    codes, contents = rows.content[order], reader.contents
    labelled = order[np.array([bool(each.labels) for each in contents])[codes]]

    def marks() -> Iterator[tuple[int, Content, Place]]:
        for row, file in zip(labelled, np.searchsorted(ends, labelled, "right"), strict=True):
            place = Place(str(paths[file]), int(rows.line[row]))
            yield int(rows.time[row]), contents[rows.content[row]], place

    sensors = _sensors([contents[code] for code in np.flatnonzero(np.bincount(codes))], paths[0])
    clock = pa.timestamp("us", timezone)
    activities = _activities(paired(marks(), people, notes), clock)
    readings = _readings(pa.array(rows.time[order], clock), codes, contents)
    return Log(readings, activities, sensors, notes.texts(), timezone)


def _checked(paths: list[Path], date_order: str | None, timezone: str) -> str:
    if not paths:
        raise InputError.at("the log", "name at least one file.")
    if date_order not in (None, *DATE_ORDERS):
        raise InputError.at("--date-order", unknown("order", str(date_order), DATE_ORDERS))
    whole = [path.resolve() for path in paths]
    for number, path in enumerate(whole):
        if path in whole[:number]:
            raise InputError.at(str(paths[number]), "this file is given twice.")
    try:
        return check_timezone(timezone)
    except ValueError as error:
        raise InputError.at("--timezone", str(error)) from None


def _sensors(contents: list[Content], file: Path) -> dict[str, str]:
    texts: dict[str, set[str]] = defaultdict(set)
    for content in contents:
        texts[content.sensor].add(content.text or "")
    if len(texts) > limits.LOG_SENSORS:
        message = f"the log names {len(texts):,} sensors, and the limit is {limits.LOG_SENSORS:,}."
        raise InputError.at(str(file), f"{message} Are its columns time, sensor and value?")
    said = {content.sensor: content.property for content in contents if content.property}
    return {name: said.get(name) or sensor_type(name, texts[name]) for name in sorted(texts)}


def _readings(time: pa.Array, codes: NDArray[np.int32], contents: list[Content]) -> pa.Table:
    values = np.array([content.value for content in contents])
    columns = {"time": time, "value": pa.array(values, mask=np.isnan(values)).take(codes)}
    for name in ("sensor", "text", "property", "cause"):
        columns[name] = pa.array([getattr(each, name) for each in contents], pa.string()).take(
            codes
        )
    return pa.table(columns).select(["time", "sensor", "value", "text", "property", "cause"])


def _activities(found: list[Activity], clock: pa.DataType) -> pa.Table:
    kinds = {"agent": pa.string(), "activity": pa.string(), "start_time": clock, "end_time": clock}
    columns = enumerate(kinds.items())
    return pa.table(
        {name: pa.array([row[n] for row in found], kind) for n, (name, kind) in columns}
    )
