"""Writes a run folder so that it opens at any moment, whatever happens to the process."""

import base64
import itertools
import json
from collections import deque
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dwellsim.core.textfiles.drafts import FolderTaken, fill, new_folder, replacing
from dwellsim.messages.rows import Rows
from dwellsim.messages.tables import TABLES, Table
from dwellsim.runs.folder import INFO_FILE, part_name
from dwellsim.runs.small_batches import SmallBatches
from dwellsim.runs.tables import row_count, schema, to_arrow
from dwellsim.runs.used_names import is_unused

_BATCHES_APART = 64  # more are joined, so that many small ones do not weigh more than their rows


def create_folder(
    out: Path | None,
    name: str,
    files: Mapping[str, str | bytes],
    private: Collection[str] = (),
    hidden_files_allowed: bool = False,
) -> Path:
    """Make `out`, or the first unused runs/NAME-N, holding `files`. Nothing is ever overwritten."""
    if out is not None:
        with new_folder(out, hidden_files_allowed) as draft:
            fill(draft, files, private)
        return out
    numbered = (Path("runs", f"{name}-{number}") for number in itertools.count(1))
    while True:
        if is_unused(folder := next(numbered), Path()):
            with suppress(FolderTaken):  # another process took the name in between
                return create_folder(folder, name, files, private)


def info_text(info: Mapping[str, Any]) -> str:
    text = json.dumps(info, indent=2, ensure_ascii=False, default=_plain) + "\n"
    return text.encode(errors="replace").decode()  # a file's name need not be UTF-8


def _plain(value: object) -> object:
    """A layer's summary may hold NumPy's numbers and arrays."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)


def note_stop(folder: Path, cause: str) -> None:
    path = folder / INFO_FILE
    _replace(path, info_text(json.loads(path.read_bytes()) | {"stopped_by": cause}).encode())


class RunWriter:
    """The writer of a run's tables. Each `flush` makes a Parquet part of the rows held so far.

    If it is `threaded`, a thread writes the files in order while the run goes on, and a failure is
    raised by the next `flush` or `wait`. Nothing is written after a failure.
    """

    def __init__(
        self,
        folder: Path,
        start: datetime,
        threaded: bool = True,
        tables: Mapping[str, Table] = TABLES,
    ) -> None:
        self.folder, self.start, self.tables = folder.absolute(), start, tables
        self.rows_written = dict.fromkeys(tables, 0)
        self.parts_written = dict.fromkeys(tables, 0)
        self.rows_held = 0
        self._taps: list[Callable[[str, pa.RecordBatch], object]] = []
        self._small: dict[str, SmallBatches] = {}
        self._held: dict[str, list[pa.RecordBatch]] = {}
        self._thread = ThreadPoolExecutor(1) if threaded else None
        self._jobs: deque[Future[None]] = deque()
        self._failed = False

    def tap(self, take: Callable[[str, pa.RecordBatch], object]) -> None:
        """Call `take` with the table's name and each batch that is held, or is added later."""
        self._drain_small()
        self._taps.append(take)
        for name, batches in self._held.items():
            for batch in batches:
                take(name, batch.cast(self._schema(name)))

    def add(self, rows: Rows) -> None:
        self.rows_held += row_count(rows)
        if rows.table not in self._small:
            self._small[rows.table] = SmallBatches(rows.table)
        for ready in [rows] if self._taps else self._small[rows.table].add(rows):
            self._hold(ready)

    def flush(self) -> None:
        self._drain_small()
        held, self._held, self.rows_held = self._held, {}, 0
        self.wait()
        for name, batches in held.items():
            table = self._table(name, batches)
            part = self.folder / name / part_name(self.parts_written[name])
            self._write(part, partial(_parquet, table, self._schema(name)))
            self.parts_written[name] += 1
            self.rows_written[name] += table.num_rows

    def write_info(self, info: Mapping[str, Any]) -> None:
        self._write(self.folder / INFO_FILE, info_text(info).encode)

    def when_written(self, call: Callable[[], object]) -> None:
        """Call `call` on the writing thread, once all that came before it is on the disk."""

        def job() -> None:
            if not self._failed:
                call()

        self._submit(job)

    def rewrite(self, files: Mapping[str, str]) -> None:
        """Replace these files in order, each atomically."""
        for name, text in files.items():
            self._write(self.folder / name, text.encode)

    def note_stop(self, cause: str) -> None:
        """Add the cause to the last run.json that reached the disk, even after a failure."""
        if self._thread:
            self._thread.shutdown()
        note_stop(self.folder, cause)

    def stop_thread(self) -> None:
        """Wait, and write whatever else comes at once. That spares a short run its thread."""
        self.wait()
        self.close()
        self._thread = None

    def close(self) -> None:
        """Let the thread end, so that nothing more is written."""
        if self._thread:
            self._thread.shutdown(cancel_futures=True)

    def wait(self) -> None:
        """Return when everything is on the disk. Raises OSError if a write has failed."""
        while self._jobs:
            self._jobs.popleft().result()

    def _drain_small(self) -> None:
        for small in self._small.values():
            for rows in small.drain():
                self._hold(rows)

    def _hold(self, rows: Rows) -> None:
        batches = self._held.setdefault(rows.table, [])
        batches.append(to_arrow(rows, self.start, self.tables, coded=not self._taps))
        for tap in self._taps:
            tap(rows.table, batches[-1])
        if len(batches) > _BATCHES_APART:
            batches[:] = self._table(rows.table, batches).combine_chunks().to_batches()

    def _schema(self, name: str) -> pa.Schema:
        return schema(name, str(self.start.tzinfo), self.tables)

    def _submit(self, job: Callable[[], None]) -> None:
        if self._thread:
            self._jobs.append(self._thread.submit(job))
        else:
            job()

    def _table(self, name: str, batches: list[pa.RecordBatch]) -> pa.Table:
        if any(batch.schema != batches[0].schema for batch in batches):
            fields = zip(self._schema(name), *(batch.schema for batch in batches), strict=True)
            common = pa.schema(own[0] if len(set(own)) == 1 else plain for plain, *own in fields)
            batches = [batch.cast(common) for batch in batches]
        return pa.Table.from_batches(batches)

    def _write(self, path: Path, content: Callable[[], Any]) -> None:
        def job() -> None:
            if not self._failed:
                self._failed = True
                path.parent.mkdir(exist_ok=True)
                _replace(path, content())
                self._failed = False

        self._submit(job)


def _parquet(table: pa.Table, plain: pa.Schema) -> Any:
    """The table as Parquet. Readers see the `plain` schema, also for dictionary columns."""
    counted = [f.name for f in plain if pa.types.is_timestamp(f.type) or f.name == "seq"]
    table = _with_one_dictionary(table)
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        table.schema,
        use_dictionary=[name for name in table.column_names if name not in counted],
        column_encoding=dict.fromkeys(counted, "DELTA_BINARY_PACKED"),
        write_statistics=counted[:1],
        write_batch_size=16_384,
        store_schema=False,
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"ARROW:schema": base64.b64encode(plain.serialize())})
    return sink.getvalue()


def _with_one_dictionary(table: pa.Table) -> pa.Table:
    """Parquet writes a column as plain text from where its batches' words begin to differ."""
    for number, column in enumerate(table.columns):
        if column.num_chunks > 1 and pa.types.is_dictionary(column.type):
            first, *others = (chunk.dictionary for chunk in column.chunks)
            if not all(first.equals(each) for each in others):
                table = table.set_column(number, table.field(number), column.unify_dictionaries())
    return table


def _replace(path: Path, data: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(data)
