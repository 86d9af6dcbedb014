"""The frames of a stored run, for any moment, with only a chunk of its rows in memory."""

import threading
from functools import lru_cache
from pathlib import Path
from time import sleep
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dwellsim.core.units import SECOND
from dwellsim.fleet.checks import CheckedFleet
from dwellsim.messages.tables import is_standard
from dwellsim.runs import Run
from dwellsim.server.views.frames import INTERVALS, Frame, FrameBuilder
from dwellsim.server.views.latest_rows import LatestRows, RowSelection

_CHUNK_ROWS = 50_000  # at least
_INDEXING_S = 3  # a larger run opens before it is indexed, and its first seeks are slow
_LAST = 2**62


class Playback:
    """A view of a run that makes frames from the rows that a run had when this was made.

    Any thread may use it.
    """

    def __init__(self, run: Run, fleet: CheckedFleet | None) -> None:
        self.run, self.lock = run, threading.Lock()
        self.builder = FrameBuilder(
            run.start,
            list(run.info["sensors"]),
            run.info.get("things", []),
            fleet,
            bool(run.info.get("radios")),
        )
        selections = [
            (name, each)
            for name, each in self.builder.selections.items()
            if is_standard(run.tables[each.table])
        ]
        self.tables = {
            name: _StoredTable(s, parts) for name, s in selections if (parts := run.parts(s.table))
        }
        self.intervals = {table: run.table(table) for table in INTERVALS}

    def prepare(self) -> None:
        """Start to index a complete run, wait a little for that, and load its first rows."""
        if self.run.complete:
            (indexing := threading.Thread(target=self.index_all, daemon=True)).start()
            indexing.join(_INDEXING_S)
            with self.lock:
                for stored in self.tables.values():
                    stored.rows_at(self.builder.start)

    def index_all(self) -> None:
        """Go through all rows once, after which any moment is as quick to find as any other."""
        for stored in self.tables.values():
            for number in range(len(stored.chunks)):
                with self.lock:
                    stored.index_up_to(number)
                sleep(0.001)  # lets a frame that waits go first

    def frame(self, at: int) -> Frame:
        """`at` is microseconds from the start."""
        time = self.builder.start + at
        with self.lock:
            indexes = {name: stored.rows_at(time) for name, stored in self.tables.items()}
        # Whatever was going on when the run ended still is in its last frame.
        length = round(self.run.summary.get("simulated_s", 0) * SECOND)
        moment, going_on = min(time, self.builder.start + length - 1), {}
        for table, rows in self.intervals.items():
            start, end = (rows[edge].cast(pa.int64()) for edge in ("start_time", "end_time"))
            now = pc.and_(pc.less_equal(start, moment), pc.greater(end, moment))
            going_on[table] = rows.filter(now)
        return self.builder.frame(at, indexes, going_on)


class _PartChunk(NamedTuple):
    parts: list[Path]
    earliest: int
    latest: int


class _StoredTable:
    """A table, read in chunks. Those are in order of time, but for rows that were written late."""

    def __init__(self, selection: RowSelection, parts: list[Path]) -> None:
        self.selection, self.chunks = selection, list[_PartChunk]()
        held: list[Path] = []
        times: list[int] = []
        rows = 0
        for part in parts:
            about = pq.read_metadata(part)
            groups = [about.row_group(n) for n in range(about.num_row_groups)]
            known = [group.column(0).statistics for group in groups if group.num_rows]
            times += [time for each in known for time in (each.min_raw, each.max_raw)]
            held.append(part)
            rows += about.num_rows
            if rows >= _CHUNK_ROWS or part == parts[-1]:
                self.chunks.append(_PartChunk(held, min(times, default=0), max(times, default=0)))
                held, times, rows = [], [], 0
        #: For each chunk that has been indexed, every owner's last row before it.
        self.before: list[list[pa.Table]] = [[]]
        self._rows = lru_cache(8)(self._read)
        self._indexed = lru_cache(2)(self._join)

    def rows_at(self, time: int) -> LatestRows:
        last = len(self.chunks) - 1
        first = next((n for n, each in enumerate(self.chunks) if each.latest > time), last)
        later = range(first + 2, last + 1)
        begun = [n for n in later if self.chunks[n].earliest <= time]
        return self._indexed((*range(first, min(first + 1, last) + 1), *begun))

    def index_up_to(self, number: int) -> None:
        while (known := len(self.before) - 1) < number:
            index = LatestRows(self.selection, [*self.before[known], self._rows(known)])
            self.before.append([index.latest(_LAST)])

    def _join(self, numbers: tuple[int, ...]) -> LatestRows:
        self.index_up_to(numbers[0])
        return LatestRows(self.selection, [*self.before[numbers[0]], *map(self._rows, numbers)])

    def _read(self, number: int) -> pa.Table:
        columns = list({*self.selection.columns, *self.selection.among})
        parts = [pq.ParquetFile(part).read(columns) for part in self.chunks[number].parts]
        return self.selection.taken_from(pa.concat_tables(parts))
