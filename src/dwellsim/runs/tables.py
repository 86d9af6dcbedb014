"""The tables of a run, and how rows from the models become Arrow tables."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa

from dwellsim.messages.rows import NOTHING, Labels, Rows

TABLES = {
    "readings": "time:time sensor:text seq:int property:text value:float text:text cause:text "
    "reported:time received:time",
    "positions": "time:time agent:text floor:int x:float y:float",
    "activities": "agent:text activity:text start_time:time end_time:time",
    "incidents": "kind:text subject:text start_time:time end_time:time",
    "signals": "time:time model:text port:text value:float text:text",
    "packets": "time:time source:text target:text size:int payload:text received:time",
    "things": "time:time thing:text event:text space:text",
}


def schema(table: str, timezone: str) -> pa.Schema:
    types = {
        "time": pa.timestamp("us", timezone),
        "text": pa.string(),
        "int": pa.int64(),
        "float": pa.float64(),
    }
    columns = (column.split(":") for column in TABLES[table].split())
    return pa.schema([(name, types[kind]) for name, kind in columns])


def to_arrow(rows: Rows, start: datetime) -> pa.RecordBatch:
    """`start` is the run's, in its time zone."""
    epoch_us = (start - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)
    fields = schema(rows.table, str(start.tzinfo))
    arrays = []
    for field in fields:
        column = rows.columns.get(field.name)
        if column is None:
            arrays.append(pa.nulls(row_count(rows), field.type))
        elif isinstance(column, Labels):
            codes = pa.array(column.codes, mask=column.codes == NOTHING)
            arrays.append(pa.array(column.words, pa.string()).take(codes))
        elif pa.types.is_timestamp(field.type):
            arrays.append(pa.array(column + epoch_us, field.type))
        elif pa.types.is_floating(field.type):
            arrays.append(pa.array(column, field.type, mask=np.isnan(column)))
        else:
            arrays.append(pa.array(column.astype(np.int64, copy=False)))
    return pa.record_batch(arrays, schema=fields)


def row_count(rows: Rows) -> int:
    column = next(iter(rows.columns.values()))
    return len(column.codes if isinstance(column, Labels) else column)
