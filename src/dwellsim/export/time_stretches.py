"""Reads a run's readings one stretch of time after another.

A row is written when it is final, so one that was held back, as by a thing that was offline, is in
a later part than others of its time. Such rows are first copied to a scratch file, by stretch.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dwellsim.core.textfiles.drafts import scratch_folder
from dwellsim.messages.rows import NEVER
from dwellsim.messages.tables import READINGS
from dwellsim.runs.folder import Run, reading_part
from dwellsim.runs.tables import arrow_numbers, numpy_numbers, schema

TEXTS = [name for name, kind in READINGS.types.items() if kind is str]
#: A column that takes more for each row, in a part with more than a few rows, has many words.
_CODE_BYTES, _FEW_ROWS = 4, 20_000
_END = int(np.iinfo(np.int64).max)


class _Stretch(NamedTuple):
    """Consecutive parts, and the times after `since` and up to `until`, in Unix microseconds."""

    parts: list[Path]
    since: int
    until: int
    #: Whether the parts also have rows of earlier stretches.
    has_late_rows: bool


def readings_by_stretch(run: Run, least_rows: int) -> Iterator[pa.Table]:
    """Each table's rows are later than those of the one before.

    Its texts are dictionaries, but for those that hardly repeat, such as the names of a fleet.
    """
    parts = run.parts(READINGS.name)
    stretches = _stretches(parts, least_rows)
    repeating = _repeating_texts(parts[len(parts) // 2]) if parts else []
    if not any(each.has_late_rows for each in stretches):
        yield from (_read(run, each, repeating) for each in stretches)
        return
    with scratch_folder() as folder:
        batches = _copy_late_rows(run, stretches, file := str(folder / "late.arrow"))
        with pa.OSFile(file) as source, pa.ipc.open_file(source) as late:
            for number, stretch in enumerate(stretches):
                own = _read(run, stretch, repeating)
                if stretch.has_late_rows:
                    own = own.filter(arrow_numbers(numpy_numbers(own["time"]) > stretch.since))
                more = pa.Table.from_batches(map(late.get_batch, batches[number]), late.schema)
                yield pa.concat_tables([own, _encoded(more, own.schema)]) if len(more) else own


def _stretches(parts: list[Path], least_rows: int) -> list[_Stretch]:
    found: list[_Stretch] = []
    own, rows, first, since, until = [], 0, _END, NEVER, NEVER
    for part in parts:
        count, earliest, latest = _extent(part)
        own.append(part)
        rows, first, until = rows + count, min(first, earliest), max(until, latest)
        if rows >= least_rows or part is parts[-1]:
            found.append(_Stretch(own, since, until, first <= since))
            own, rows, first, since = [], 0, _END, until
    return found


def _extent(part: Path) -> tuple[int, int, int]:
    """Its number of rows, and its earliest and latest time."""
    with reading_part(part), pq.ParquetFile(part) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        known = [group.column(0).statistics for group in groups]
        if all(each and each.has_min_max for each in known):
            times = np.array([(each.min_raw, each.max_raw) for each in known], np.int64)
        else:
            times = numpy_numbers(file.read(["time"])["time"])
        return file.metadata.num_rows, int(times.min(initial=_END)), int(times.max(initial=NEVER))


def _repeating_texts(part: Path) -> list[str]:
    """The columns of text that Parquet has stored mostly as codes."""
    sizes: Counter[str] = Counter()
    with reading_part(part), pq.ParquetFile(part) as file:
        for group in map(file.metadata.row_group, range(file.num_row_groups)):
            for column in map(group.column, range(group.num_columns)):
                sizes[column.path_in_schema] += column.total_uncompressed_size
        most = _CODE_BYTES * max(file.metadata.num_rows, _FEW_ROWS)
    return [name for name in TEXTS if sizes[name] <= most]


def _read(run: Run, stretch: _Stretch, dictionaries: list[str]) -> pa.Table:
    tables, plain = [], schema(READINGS.name, run.timezone)
    for part in stretch.parts:
        with reading_part(part), pq.ParquetFile(part, read_dictionary=dictionaries) as file:
            tables.append(file.read(use_threads=False))
            tables[-1].validate(full=True)
            kinds = [getattr(each, "value_type", each) for each in tables[-1].schema.types]
            if kinds != plain.types:
                raise ValueError(f"its columns are not those of readings in {run.timezone}")
    return pa.concat_tables(tables)


def _copy_late_rows(run: Run, stretches: list[_Stretch], file: str) -> dict[int, list[int]]:
    """Returns the numbers of the file's batches that belong to each stretch."""
    plain, ends = schema(READINGS.name, run.timezone), np.array([each.until for each in stretches])
    batches: dict[int, list[int]] = defaultdict(list)
    with pa.OSFile(file, "wb") as sink, pa.ipc.new_file(sink, plain) as writer:
        for stretch in (each for each in stretches if each.has_late_rows):
            rows = _read(run, stretch, [])
            late = rows.filter(arrow_numbers(numpy_numbers(rows["time"]) <= stretch.since))
            late, homes = late.cast(plain), ends.searchsorted(numpy_numbers(late["time"]))
            for home in np.unique(homes).tolist():
                for batch in late.filter(arrow_numbers(homes == home)).to_batches():
                    batches[home].append(writer.stats.num_record_batches)
                    writer.write_batch(batch)
    return batches


def _encoded(rows: pa.Table, wanted: pa.Schema) -> pa.Table:
    columns = [
        column.combine_chunks().dictionary_encode() if pa.types.is_dictionary(kind) else column
        for kind, column in zip(wanted.types, rows.columns, strict=True)
    ]
    return pa.Table.from_arrays(columns, schema=wanted)
