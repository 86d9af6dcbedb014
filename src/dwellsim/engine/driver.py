"""Drives a simulation from pause to pause, and keeps its run folder up to date."""

import json
import signal
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from typing import Any, NamedTuple

from dwellsim.core import limits
from dwellsim.core.errors import KeyPath, RunError, SimulatorError
from dwellsim.core.interrupts import every
from dwellsim.core.options import Option
from dwellsim.core.specs import LONGEST
from dwellsim.core.system import peak_memory_mb
from dwellsim.devs import Simulator, StallError
from dwellsim.engine.links import LinkSession, Watcher
from dwellsim.engine.staging import Stage
from dwellsim.messages.rows import Rows
from dwellsim.runs.folder import COMPLETE, Run
from dwellsim.runs.record import flushed_record, world_summary
from dwellsim.runs.tables import to_tables
from dwellsim.runs.writing import RunWriter, info_text
from dwellsim.scenario import World
from dwellsim.scenario.timed_events import cut_off
from dwellsim.simulators.outside.process import OutsideProcess

_PROGRESS_S = 0.2
_FLUSH_S = 2.0
_FLUSH_ROWS = 200_000


class Progress(NamedTuple):
    share: float  # from 0 to 1
    simulated: timedelta
    readings: int


class Course(NamedTuple):
    #: Microseconds, or None to run until the last script ends.
    length: int | None
    #: Whether Ctrl-C completes the run.
    by_hand: bool = False
    partners: Collection[OutsideProcess] = ()
    watchers: Collection[Watcher] = ()
    #: Its stored scenario gets the length of a run that is ended by hand.
    stage: Stage | None = None


class Driver:
    """Rows are flushed only at a pause, when all those before `now` are in hand."""

    def __init__(
        self,
        simulator: Simulator,
        world: World,
        writer: RunWriter,
        record: dict[str, Any],
        course: Course,
        session: LinkSession | None = None,
    ) -> None:
        self.writer, self.record, self.course, self.session = writer, record, course, session
        self.length = course.length
        self.ended: int | None = None
        self.began = self.flushed = time.monotonic()
        self.cpu_began = time.process_time()
        self.ended_by, self.failed, self.closed = "duration", False, False
        #: It is given the run as of each flush, with what was going on, once that is on the disk.
        self.on_flushed: Callable[[Run], object] | None = None
        self.adopt(simulator, world)

    def adopt(self, simulator: Simulator, world: World) -> None:
        """Drive this simulation from now on."""
        self.simulator, self.world = simulator, world
        #: A run with no length ends with their scripts. It does not wait for an endless newcomer.
        self.awaited = [each for each in world.residents if each.person.comes_to_an_end]
        self.scripts_running = sum(each.ended is None for each in self.awaited)
        simulator.writer = self._take
        simulator.listen(world.ended, self._end)
        if self.length is None:
            simulator.listen(world.finished, self._script_ended)

    def drive(
        self,
        signals: list[signal.Signals],
        on_progress: Callable[[Progress], object] | None,
        turn: Callable[[], object] | None = None,
    ) -> None:
        """Take one `turn` after another, by default `go_on`, until the run is over."""
        with self._noting_failure():
            with every(_PROGRESS_S, self.pause):
                while self.ended is None and not signals:
                    (turn or self.go_on)()
                    if self.course.watchers:
                        self.show()
                    if on_progress:
                        on_progress(self._progress())
            if self.ended is None and self.course.by_hand and signals[0] == signal.SIGINT:
                self.end_by_hand()
                signals.clear()
            if self.session:
                self._flush()  # the rows are safe, whatever the broker does now
                self.session.finish(self.simulator.now if self.ended is None else self.ended)
            if self.ended is None:
                self._flush(stopped_by="Ctrl-C" if signals[0] == signal.SIGINT else signals[0].name)
            else:
                self._flush(status=COMPLETE)
                self.show()

    def go_on(self, goal: int | None = None) -> None:
        """Up to the next pause, and no further than `goal`."""
        end = LONGEST if self.length is None else self.length
        self._go_on(end if goal is None else min(goal, end))

    def pause(self) -> None:
        self.simulator.pause()

    def show(self) -> None:
        """Bring the populations, and with them the watchers, up to now."""
        if not self.closed:
            self.simulator.catch_up()
        for watcher in self.course.watchers:
            watcher.reached(self.simulator.now)

    def save(self) -> None:
        """Put all rows so far on the disk."""
        self._flush()
        with self._writing():
            self.writer.wait()

    def end_by_hand(self) -> None:
        self.ended, self.ended_by = self.simulator.now, "hand"
        if stage := self.course.stage:
            stage.length = self.ended
            self.writer.rewrite(stage.files())

    def advance(self, until: int) -> None:
        """For a caller who keeps the clock, in place of `drive`. `close` comes last."""
        with self._noting_failure():
            while self.ended is None and self.simulator.now < until:
                self._go_on(until)

    def close(self, stopped_by: str | None) -> None:
        if not self.failed:
            with self._noting_failure():
                if stopped_by and self.ended is None:
                    return self._flush(stopped_by=stopped_by)
                self.ended = self.simulator.now if self.ended is None else self.ended
                self._flush(status=COMPLETE)
        return None

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.failed = True
            cause = str(error) if isinstance(error, RunError | StallError) else repr(error)
            if isinstance(error, SimulatorError):  # our own models are sound, up to this instant
                with suppress(RunError):
                    self._flush()
            with suppress(OSError):  # on a full disk, the last run.json stays: it says incomplete
                self.writer.note_stop(cause.rstrip("."))
            if isinstance(error, RunError | StallError):
                left = f"The run so far is in {self.writer.folder}, marked incomplete."
                raise RunError(f"{cause}\n{left}") from error
            raise

    def _go_on(self, until: int) -> None:
        self.simulator.run(until, catch_up=False)  # most pauses only move the progress bar
        if self.simulator.now == self.length and self.ended is None:
            self.ended = self.length
        elif self.simulator.now == LONGEST and self.ended is None:
            advice = f"Give the run a duration ({Option.DURATION})."
            raise RunError(f"The scripts have not ended after {limits.YEARS} years. {advice}")
        due = self.writer.rows_held >= _FLUSH_ROWS or time.monotonic() - self.flushed >= _FLUSH_S
        if due and self.ended is None:
            self._flush()

    def _take(self, rows: Rows) -> None:
        self.writer.add(rows)
        if self.writer.rows_held >= _FLUSH_ROWS:
            self.simulator.pause()

    def _script_ended(self, now: int, person: str) -> None:
        self.scripts_running -= 1
        if not self.scripts_running:
            self._end(now, "scripts")

    def _end(self, now: int, reason: str) -> None:
        if self.ended is None:
            self.ended, self.ended_by = now, reason
            self.simulator.pause()

    def _flush(self, **outcome: str) -> None:
        self.simulator.catch_up()
        now = self.simulator.now if self.ended is None else self.ended
        if outcome.get("status") == COMPLETE:
            self.world.finish(now)
            self.closed = True
        with self._writing():
            self.writer.flush()
            self.flushed = time.monotonic()
            lost = {p.name: p.losses for p in self.course.partners if p.losses and p.places}
            self.record |= flushed_record(self.writer, now)
            self.record["summary"] |= {
                "wall_s": round(self.flushed - self.began, 3),
                "cpu_s": round(time.process_time() - self.cpu_began, 3),
                "peak_mb": peak_memory_mb(),
                **world_summary(self.world),
                **({"ended_by": self.ended_by} if outcome.get("status") else {}),
                **({"lost": lost} if lost else {}),
                **(self.session.summary() if self.session else {}),
            }
            if self.closed and (notes := self._notes(now)):
                self.record["summary"]["notes"] = self.record["summary"].get("notes", []) + notes
            self.writer.write_info(self.record | outcome)
            if self.on_flushed:
                self.writer.when_written(partial(self.on_flushed, self._so_far(now, outcome)))
            if outcome or self.session:
                self.writer.wait()

    def _so_far(self, now: int, outcome: dict[str, str]) -> Run:
        going_on = to_tables(() if self.closed else self.world.going_on(now), self.writer.start)
        info = json.loads(info_text(self.record | outcome))
        for table, rows in going_on.items():
            info["summary"]["rows"][table] += rows.num_rows
        return Run(self.writer.folder, info, going_on)

    def _notes(self, end: int) -> list[str]:
        """What the scenario declares and the run did not come to."""
        still_due: set[KeyPath] = {
            ("people", resident.name, "anomalies", number)
            for resident in self.world.residents
            for number in resident.mishaps.not_yet_come()
        }
        end += self.ended_by not in ("duration", "hand")  # the other ends hold their last instant
        stage = self.course.stage
        missed = cut_off(stage.scenario, end, still_due) if stage else ""
        return [f"The run ended before {missed}."] if missed else []

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(f"Cannot write to {self.writer.folder}: {error.strerror}.") from None

    def _progress(self) -> Progress:
        now = self.simulator.now
        if self.length is None:
            share = min(resident.share_done() for resident in self.awaited)
        else:
            share = now / self.length if self.length else 1.0
        readings = sum(self.world.sensors.counts().values())
        readings += int(self.world.fleet.chains.samples.sum()) if self.world.fleet else 0
        return Progress(share, timedelta(microseconds=now), readings)
