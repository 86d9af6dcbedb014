"""Turns rows from the models into Arrow tables."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dwellsim.core.errors import RunError, quoted
from dwellsim.messages.rows import NEVER, NOTHING, Labels, Rows, Vocabulary, cells, labels
from dwellsim.messages.tables import LATER_COLUMNS, TABLES, Table

#: Up to so many rows, plain Python is quicker than calls to NumPy and Arrow.
FEW_ROWS = 100
#: A run with fewer rows would spend longer on importing Arrow's `take` than on its labels.
_WORTH_TAKE = 2_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_CODED = pa.dictionary(pa.int32(), pa.string())
_SMALL = 30_000  # words; more would not fit a Parquet dictionary


def schema(table: str, timezone: str, tables: Mapping[str, Table] = TABLES) -> pa.Schema:
    if table not in tables:
        raise RunError(
            f"No layer declares the table {quoted(table)}. Add it to a layer's `tables`."
        )
    return _schema(tables[table], timezone)


@lru_cache(maxsize=256)
def _schema(table: Table, timezone: str) -> pa.Schema:
    types = {
        datetime: pa.timestamp("us", timezone),
        date: pa.date32(),
        str: pa.string(),
        int: pa.int64(),
        float: pa.float64(),
        bool: pa.bool_(),
    }
    return pa.schema([(name, types[kind]) for name, kind in table.types.items()])


@lru_cache(maxsize=256)
def _columns_of(table: Table, timezone: str) -> list[tuple[str, type, pa.DataType]]:
    """The name and both types of each column. Going through a schema is several times slower."""
    arrow_types = _schema(table, timezone).types
    return [(*column, kind) for column, kind in zip(table.types.items(), arrow_types, strict=True)]


def with_later_columns(name: str, rows: pa.Table) -> pa.Table:
    """Rows that an earlier version wrote, with nulls in the columns that were added since."""
    for column in LATER_COLUMNS.get(name, ()):
        if column not in rows.column_names:
            kind = schema(name, "UTC").field(column).type
            rows = rows.append_column(column, pa.nulls(rows.num_rows, kind))
    return rows


def to_arrow(
    rows: Rows, start: datetime, tables: Mapping[str, Table] = TABLES, coded: bool = False
) -> pa.RecordBatch:
    """`start` is the run's, in its time zone. Text from a small Vocabulary stays in its codes.

    If `coded`, so does all other text that has few words. Parquet is then written sooner.
    """
    fields = schema(rows.table, str(start.tzinfo), tables)
    epoch_us = (start - _EPOCH) // timedelta.resolution
    made: dict[int, pa.Array] = {}  # a column may serve twice, as `time` and as `reported`
    arrays = []
    for name, kind, arrow_type in _columns_of(tables[rows.table], str(start.tzinfo)):
        column = rows.columns.get(name)
        if column is None:
            arrays.append(
                pa.nulls(row_count(rows), _CODED if coded and kind is str else arrow_type)
            )
        elif isinstance(column, Labels):
            arrays.append(_of_labels(_with_distinct_words(column) if coded else column, coded))
        elif kind is datetime:
            if id(column) not in made:
                made[id(column)] = arrow_array(column + epoch_us, arrow_type, _given(column, NEVER))
            arrays.append(made[id(column)])
        elif kind is date:
            arrays.append(arrow_array(column.astype(np.int32), arrow_type, _given(column, NEVER)))
        elif kind is float:
            arrays.append(arrow_array(column, arrow_type, column == column))
        elif kind is bool:
            arrays.append(pa.Array.from_buffers(arrow_type, len(column), [None, _bits(column)]))
        else:
            numbers = column.astype(np.int64, copy=False)
            arrays.append(arrow_array(numbers, arrow_type, _given(numbers, NEVER)))
    if any(isinstance(each, pa.DictionaryArray) for each in arrays):
        return pa.RecordBatch.from_arrays(arrays, fields.names)
    return pa.RecordBatch.from_arrays(arrays, schema=fields)


def to_tables(
    batches: Iterable[Rows], start: datetime, tables: Mapping[str, Table] = TABLES
) -> dict[str, pa.Table]:
    """For each table that has rows among them, all of those, with text as plain text."""
    found: dict[str, list[pa.RecordBatch]] = {}
    for rows in batches:
        batch, plain = to_arrow(rows, start, tables), schema(rows.table, str(start.tzinfo), tables)
        found.setdefault(rows.table, []).append(
            batch if batch.schema.equals(plain) else batch.cast(plain)
        )
    return {name: pa.Table.from_batches(each) for name, each in found.items()}


def _given(column: NDArray[Any], missing: int) -> NDArray[np.bool_] | None:
    """Which cells are not `missing`, which is less than any other value. None if that is all."""
    return column != missing if len(column) and column.min() <= missing else None


def _with_distinct_words(column: Labels) -> Labels:
    """Parquet keeps a column's codes only if no word comes twice."""
    codes, words = column
    if isinstance(words, Vocabulary) or min(len(words), len(codes)) > _SMALL:
        return column
    if len(codes) < min(len(words), _WORTH_TAKE):
        return labels(cells(column))
    if len({*words, None}) > len(words):
        return column
    new_codes, distinct = labels([*words, None])  # NOTHING takes the last
    return Labels(new_codes.astype(np.int32).take(codes), distinct)


def _of_labels(column: Labels, coded: bool) -> pa.Array:
    is_shared = isinstance(column.words, Vocabulary)
    if len(column.codes) <= _WORTH_TAKE and not (is_shared or coded):
        texts = cells(column)
        valid = column.codes != NOTHING if None in texts else None
        return arrow_texts([text or "" for text in texts], valid)
    if coded and not len(column.words):
        return pa.nulls(len(column.codes), _CODED)
    numbers = column.codes.astype(np.int32, copy=False)
    codes = arrow_array(numbers, pa.int32(), _given(numbers, NOTHING))
    if (is_shared or coded) and 0 < len(column.words) <= _SMALL:
        return pa.DictionaryArray.from_arrays(codes, arrow_texts(column.words), safe=not is_shared)
    return arrow_texts(column.words).take(codes)


# These stand in for pyarrow.array, which imports pandas if that is installed: half a second.
def arrow_array(
    values: NDArray[Any], kind: pa.DataType, valid: NDArray[np.bool_] | None = None
) -> pa.Array:
    buffers = [_validity(valid), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(kind, len(values), buffers)


def arrow_texts(words: Sequence[str], valid: NDArray[np.bool_] | None = None) -> pa.Array:
    if isinstance(words, Vocabulary):
        if words.encoded is None:
            words.encoded = arrow_texts(list(words))
        return words.encoded
    whole = "".join(words)
    sized = words if whole.isascii() else (word.encode(errors="replace") for word in words)
    offsets = array("i", list(accumulate(map(len, sized), initial=0)))
    data = pa.py_buffer(whole.encode(errors="replace"))
    buffers = [_validity(valid), pa.py_buffer(offsets), data]
    return pa.Array.from_buffers(pa.string(), len(words), buffers)


def arrow_numbers(values: NDArray[Any]) -> pa.Array:
    """Numbers or truth values, with the type that they have."""
    if values.dtype == np.bool_:
        return pa.Array.from_buffers(pa.bool_(), len(values), [None, _bits(values)])
    return arrow_array(values, pa.from_numpy_dtype(values.dtype))


def one_array(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The column in one piece. With no pieces, `combine_chunks` would import pandas."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.combine_chunks() if column.num_chunks else pa.nulls(0, column.type)


def numpy_numbers(column: pa.Array | pa.ChunkedArray, null: float = 0) -> NDArray[Any]:
    """Numbers, times or truth values, perhaps read-only. `to_numpy` too would import pandas."""
    values = one_array(column)
    if pa.types.is_boolean(values.type):
        return numpy_numbers(values.cast(pa.int8()), null).view(np.bool_)
    family = "f" if pa.types.is_floating(values.type) else "i"
    kind = np.dtype(f"{family}{values.type.byte_width}")
    data = values.buffers()[1] or b""
    found = np.frombuffer(data, kind, len(values), values.offset * kind.itemsize)
    return np.where(numpy_numbers(values.is_null()), null, found) if values.null_count else found


def numbered(column: pa.Array) -> NDArray[np.int32]:
    """A number for each distinct value, in the order in which they first come."""
    return numpy_numbers(column.dictionary_encode().indices)


def combined_keys(first: NDArray[Any], *others: NDArray[Any]) -> NDArray[np.int64]:
    """A number for each row, which is the same where all these codes are. Codes are from 0."""
    keys = first.astype(np.int64)
    for codes in others:
        size = int(codes.max(initial=0)) + 1
        if int(keys.max(initial=0)) * size >= 2**62:
            keys = numbered(arrow_numbers(keys)).astype(np.int64)
        keys *= size
        keys += codes
    return keys


def first_rows(numbers: NDArray[Any]) -> NDArray[np.intp]:
    """Where each number of `numbered` first comes."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def _validity(valid: NDArray[np.bool_] | None) -> pa.Buffer | None:
    return None if valid is None or np.count_nonzero(valid) == len(valid) else _bits(valid)


def _bits(mask: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))


def row_count(rows: Rows) -> int:
    column = next(iter(rows.columns.values()))
    return len(column.codes if isinstance(column, Labels) else column)
