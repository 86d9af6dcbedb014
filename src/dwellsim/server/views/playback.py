"""The frames of a stored run, for any moment, with only a stretch of its rows in memory."""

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
from dwellsim.runs import Run
from dwellsim.server.views.frames import INTERVALS, Frame, FrameBuilder
from dwellsim.server.views.latest_rows import LatestRows, RowOwners

_STRETCH_ROWS = 50_000  # at least
_WINDING_S = 3  # a larger run opens meanwhile, and its first seeks wait
_LAST = 2**62


class Playback:
    """It shows the rows that were there when it was made. Any thread may ask for a frame."""

    def __init__(self, run: Run, fleet: CheckedFleet | None) -> None:
        self.run, self.lock = run, threading.Lock()
        self.framer = FrameBuilder(
            run.start, list(run.info["sensors"]), run.info.get("things", []), fleet
        )
        strands = self.framer.strands.items()
        self.tapes = {
            name: _StoredTable(s, parts) for name, s in strands if (parts := run.parts(s.table))
        }
        self.intervals = {table: run.table(table) for table in INTERVALS}

    def prepare(self) -> None:
        """Start winding a complete run, wait a little for that, and go to its start."""
        if self.run.complete:
            (winding := threading.Thread(target=self.wind, daemon=True)).start()
            winding.join(_WINDING_S)
            with self.lock:
                for tape in self.tapes.values():
                    tape.reel_at(self.framer.start)

    def wind(self) -> None:
        """Go through all rows once, after which any moment is as quick to find as any other."""
        for tape in self.tapes.values():
            for number in range(len(tape.stretches)):
                with self.lock:
                    tape.wind_to(number)
                sleep(0.001)  # lets a frame that waits go first

    def frame(self, at: int) -> Frame:
        """`at` is microseconds from the start."""
        time = self.framer.start + at
        with self.lock:
            reels = {name: tape.reel_at(time) for name, tape in self.tapes.items()}
        # Whatever was going on when the run ended still is in its last frame.
        length = round(self.run.summary.get("simulated_s", 0) * SECOND)
        moment, going_on = min(time, self.framer.start + length - 1), {}
        for table, rows in self.intervals.items():
            start, end = (rows[edge].cast(pa.int64()) for edge in ("start_time", "end_time"))
            now = pc.and_(pc.less_equal(start, moment), pc.greater(end, moment))
            going_on[table] = rows.filter(now)
        return self.framer.frame(at, reels, going_on)


class _LoadedRows(NamedTuple):
    parts: list[Path]
    earliest: int
    latest: int


class _StoredTable:
    """A table's parts follow one another in time, but for rows that became final late."""

    def __init__(self, strand: RowOwners, parts: list[Path]) -> None:
        self.strand, self.stretches = strand, list[_LoadedRows]()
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
            if rows >= _STRETCH_ROWS or part == parts[-1]:
                self.stretches.append(
                    _LoadedRows(held, min(times, default=0), max(times, default=0))
                )
                held, times, rows = [], [], 0
        #: For each stretch as far as one has been asked for, every owner's last row before it.
        self.before: list[list[pa.Table]] = [[]]
        self._rows = lru_cache(8)(self._read)
        self._reel = lru_cache(2)(self._join)

    def reel_at(self, time: int) -> LatestRows:
        last = len(self.stretches) - 1
        first = next((n for n, each in enumerate(self.stretches) if each.latest > time), last)
        later = range(first + 2, last + 1)
        begun = [n for n in later if self.stretches[n].earliest <= time]
        return self._reel((*range(first, min(first + 1, last) + 1), *begun))

    def wind_to(self, number: int) -> None:
        while (known := len(self.before) - 1) < number:
            reel = LatestRows(self.strand, [*self.before[known], self._rows(known)])
            self.before.append([reel.latest(_LAST)])

    def _join(self, numbers: tuple[int, ...]) -> LatestRows:
        self.wind_to(numbers[0])
        return LatestRows(self.strand, [*self.before[numbers[0]], *map(self._rows, numbers)])

    def _read(self, number: int) -> pa.Table:
        columns = list({*self.strand.columns, *self.strand.among})
        parts = [pq.ParquetFile(part).read(columns) for part in self.stretches[number].parts]
        return self.strand.taken_from(pa.concat_tables(parts))
