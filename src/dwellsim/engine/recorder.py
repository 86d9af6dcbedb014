"""Keeps a run's folder up to date while the run goes on."""

import json
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from dwellsim.core.errors import RunError
from dwellsim.core.specs import LONGEST, format_duration
from dwellsim.core.system import peak_memory_mb
from dwellsim.core.textfiles.names import safe_name
from dwellsim.examples import SCENARIO_FILE
from dwellsim.messages.rows import Rows, cells, taken
from dwellsim.runs.folder import COMPLETE, INFO_FILE, Run, open_run
from dwellsim.runs.origin import origin_entry
from dwellsim.runs.record import building_entities, description_rows, flushed_record, opening_record
from dwellsim.runs.tables import row_count, to_tables
from dwellsim.runs.writing import RunWriter, create_folder, info_text
from dwellsim.scenario import Scenario, World
from dwellsim.scenario.impossible import cut_off
from dwellsim.scenario.saving import scenario_files

if TYPE_CHECKING:
    from dwellsim.simulators.outside.process import OutsideProcess

_FLUSH_S = 2.0
_FLUSH_ROWS, _FEWEST_FLUSH_ROWS = 200_000, 4_000
#: The keys of run.json that an edit can change.
_EDITABLE = ("sensors", "actuators", "radios", "subscribes", "building")


class RunRecorder:
    """The writing side of a run folder: its tables, its run.json and its copy of the scenario.

    Making one makes the folder. Flush it only when the models have caught up, so that all tables
    are complete up to the same moment. If it is `threaded`, a thread writes the files.

    `among` is the number of runs that this process records at once. With several, they share the
    time and the memory for writing, and the scenario is stored as JSON, which is quicker.
    """

    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        length: int | None,
        out: str | Path | None,
        threaded: bool,
        among: int = 1,
    ) -> None:
        self.among = among
        self._most_rows = max(_FLUSH_ROWS // among, min(_FEWEST_FLUSH_ROWS, _FLUSH_ROWS))
        self.scenario, self.seed, self.length = scenario, seed, length
        #: The contents of run.json.
        self.info: dict[str, Any] = opening_record(scenario, seed) | origin_entry(scenario, out)
        files = {INFO_FILE: info_text(self.info)} | self._scenario_files()
        try:
            given = None if out is None else Path(out)
            self.folder = create_folder(given, safe_name(scenario.name), files)
        except OSError as error:
            message = f"{out or 'runs'}: cannot make the run folder: {error.strerror}."
            raise RunError(message) from None
        self.writer = RunWriter(self.folder, scenario.spec.start, threaded, scenario.tables)
        #: The outside simulators, whose losses go into the summary.
        self.processes: Collection[OutsideProcess] = ()
        #: Gives the broker link's part of the summary.
        self.link_summary: Callable[[], dict[str, Any]] | None = None
        #: Is given the run as of each flush, with its open intervals, once that is on the disk.
        self.on_flushed: Callable[[Run], object] | None = None
        self.restart_timers()
        for rows in (*building_entities(scenario), *description_rows(scenario, self.info)):
            self.add(rows)

    def restart_timers(self) -> None:
        """The summary's `wall_s` and `cpu_s` count from here."""
        self._began = self._flushed = time.monotonic()
        self._cpu_began = time.process_time()

    def add(self, rows: Rows) -> None:
        self.writer.add(rows)

    def is_full(self) -> bool:
        return self.writer.rows_held >= self._most_rows

    def is_due(self) -> bool:
        """Whether to flush now. Whoever drives several runs also flushes each in turn."""
        return self.is_full() or (self.among == 1 and time.monotonic() - self._flushed >= _FLUSH_S)

    def flush(self, world: World, now: int) -> None:
        self._write(world, now, {})

    def wait(self) -> None:
        """Return when all that was flushed is on the disk."""
        with self._writing():
            self.writer.wait()

    def complete(self, world: World, end: int, ended_by: str) -> None:
        """The last flush of a run that has come to its end."""
        with self._writing():
            self.writer.stop_thread()
            if ended_by in ("duration", "hand") and end != self.length:
                self.length = end
                self.writer.rewrite(self._scenario_files())
        for rows in world.totals(end):
            if row_count(rows) and rows.table not in self.info["tables"]:
                self.add(rows)
        self._write(world, end, {"status": COMPLETE}, ended_by)

    def abandon(self, world: World, now: int, cause: str) -> None:
        """The last flush of a run that stays incomplete."""
        self._write(world, now, {"stopped_by": cause})
        self.wait()
        self.writer.close()

    def opened(self) -> Run:
        """The folder as a Run that knows its layers, so that its report needs no plug-in file."""
        run = open_run(self.writer.folder)
        run.layers = [type(layer) for layer in self.scenario.layers]
        return run

    def note_failure(self, cause: str) -> None:
        with suppress(OSError):  # on a full disk, the last run.json stays: it says incomplete
            self.writer.note_stop(cause.rstrip("."))

    def note_edit(self, scenario: Scenario, edit: dict[str, Any]) -> None:
        """Store `scenario`, which has the edit in it, in place of the one so far."""
        known = sum(row_count(rows) for rows in building_entities(self.scenario))
        for rows in building_entities(scenario):  # a new sensor is the last of them
            if row_count(rows) > known:
                self.add(taken(rows, np.arange(row_count(rows)) >= known))
        described = opening_record(scenario, self.seed)
        self._add_new_descriptions(description_rows(scenario, described))
        self.scenario = scenario
        self.info |= {key: described[key] for key in _EDITABLE}
        self.info["edits"] = [*self.info["edits"], edit]
        with self._writing():
            self.writer.rewrite(self._scenario_files())

    def _add_new_descriptions(self, edited: list[Rows]) -> None:
        """Add the rows of the sensors and people that the scenario so far lacks."""
        known = {
            "sensors": ("sensor", set(self.info["sensors"])),
            "people": ("agent", set(self.scenario.declared.agents.people)),
        }
        for rows in edited:
            key, names = known[rows.table]
            if (is_new := np.array([name not in names for name in cells(rows.columns[key])])).any():
                self.add(taken(rows, is_new))

    def _scenario_files(self) -> dict[str, str]:
        """The scenario's own file comes last, so that it never names a file that is missing."""
        changes: dict[str, object] = {"seed": self.seed}
        if self.length is not None and self.length < LONGEST:
            changes["duration"] = format_duration(self.length)
        files = scenario_files(
            self.scenario, SCENARIO_FILE, defaults=True, changes=changes, as_json=self.among > 1
        )
        return dict(reversed(files.items()))

    def _write(
        self, world: World, now: int, outcome: dict[str, str], ended_by: str | None = None
    ) -> None:
        with self._writing():
            self.writer.flush()
            self._flushed = time.monotonic()
            self.info |= flushed_record(self.writer, now)
            self.info["summary"] |= self._summary(world, now, ended_by)
            self.writer.write_info(self.info | outcome)
            if self.on_flushed:
                going_on = () if ended_by else world.going_on(now)
                tables = to_tables(going_on, self.writer.start, self.writer.tables)
                so_far = self._so_far(self.info | outcome, tables)
                self.writer.when_written(partial(self.on_flushed, so_far))
            if self.link_summary:  # the rows are safe, whatever the broker does next
                self.writer.wait()

    def _summary(self, world: World, now: int, ended_by: str | None) -> dict[str, Any]:
        lost = {each.name: each.losses for each in self.processes if each.losses and each.places}
        summary = {
            "wall_s": round(self._flushed - self._began, 3),
            "cpu_s": round(time.process_time() - self._cpu_began, 3),
            "peak_mb": peak_memory_mb(),
            **world.summary(),
            **({"ended_by": ended_by} if ended_by else {}),
            **({"lost": lost} if lost else {}),
            **(self.link_summary() if self.link_summary else {}),
        }
        if ended_by and (missed := self._missed(world, now, ended_by)):
            summary["notes"] = [*summary.get("notes", ()), f"The run ended before {missed}."]
        return summary

    def _missed(self, world: World, end: int, ended_by: str) -> str:
        """What the scenario schedules for after the run's end, in words."""
        includes_end = ended_by not in ("duration", "hand")
        return cut_off(self.scenario.declared.timed_events, end + includes_end, world.overdue())

    def _so_far(self, info: dict[str, Any], going_on: dict[str, Any]) -> Run:
        info = json.loads(info_text(info))
        for table, rows in going_on.items():
            info["summary"]["rows"][table] += rows.num_rows
        return Run(self.folder, info, going_on)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(f"Cannot write to {self.folder}: {error.strerror}.") from None
