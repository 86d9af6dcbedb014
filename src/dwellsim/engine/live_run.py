"""A simulation in progress. Everything that runs a scenario does so through a LiveRun."""

import copy
import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import pyarrow as pa

from dwellsim.core import limits
from dwellsim.core.errors import RunError, SimulatorError, at_option
from dwellsim.core.interrupts import deferring_signals
from dwellsim.core.options import Option
from dwellsim.core.plugins import naming_faults
from dwellsim.core.specs import LONGEST, parse_duration, plain_name
from dwellsim.core.specs.calendar import Calendar
from dwellsim.devs import CopyError, Population, Simulator, StallError
from dwellsim.devs.models import family
from dwellsim.engine.commands import command_message
from dwellsim.engine.expectations import check_expectations
from dwellsim.engine.readings import LatestValues, readings_table
from dwellsim.engine.recorder import RunRecorder
from dwellsim.fixtures.layer import FixturesLayer
from dwellsim.messages import topics
from dwellsim.messages.mqtt import Publish
from dwellsim.messages.rows import Rows
from dwellsim.nodes.layer import NodesLayer
from dwellsim.options.running import StartOptions
from dwellsim.people.layer import PeopleLayer
from dwellsim.runs.folder import Run
from dwellsim.runs.record import opening_record, with_fleet_sensors
from dwellsim.scenario import Scenario, World
from dwellsim.world.days import DayRecorder
from dwellsim.world.intervals import IntervalRecorder
from dwellsim.world.position_recorder import PositionRecorder
from dwellsim.world.signal_log import SignalLogger

if TYPE_CHECKING:
    from dwellsim.simulators.outside.process import OutsideProcess

#: A step leaves these to catch up at the next flush, which saves a fifth of its time.
_WITHOUT_READINGS = PositionRecorder, IntervalRecorder, DayRecorder, SignalLogger


@lru_cache(64)
def _microseconds(duration: str | timedelta) -> int:
    with at_option(Option.DURATION):
        return parse_duration(duration)


class Interfaces(NamedTuple):
    """How a simulation is connected to the outside. None of this changes its rows."""

    #: Whether each of the building's readings is sent at its own instant, which is slower.
    live_readings: bool = False
    #: Whether MQTT messages can be sent into it.
    open: bool = False
    #: The outside simulators, by name.
    processes: Mapping[str, "OutsideProcess"] = {}


class LiveRun:
    """A simulation in progress, which moves only when it is told to. `dwellsim.start` makes one.

    Users call `advance`, `value`, `set`, `copy` and `finish`. The methods after those are for the
    rest of dwellsim, and count time in microseconds from the start.

    It ends after `length`, or if that is None with the last script. The scenario's `until` ends it
    sooner, unless `obeys_until` is false. It writes nothing unless `record_to` is called.
    """

    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        length: int | None = LONGEST,
        interfaces: Interfaces = Interfaces(),  # noqa: B008
        obeys_until: bool = True,
        built_for: int | None = None,
    ) -> None:
        self.seed, self.length = seed, length
        #: The length by which its layers decide what is worth simulating. By default `length`.
        self.built_for = (length or 0) if built_for is None else built_for
        self.interfaces, self.obeys_until = interfaces, obeys_until
        #: When it ended, and what ended it.
        self.ended_at: int | None = None
        self.ended_by = "duration"
        #: Whether all its rows have been made.
        self.closed = False
        self._why_unusable: str | None = None
        self._latest = LatestValues()
        #: The readings that `advance` has yet to return. None while nobody uses it.
        self._new_readings: list[Rows] | None = None
        #: Each is given every batch of rows.
        self.row_listeners: list[Callable[[Rows], object]] = []
        self.recorder: RunRecorder | None = None
        #: What it holds open until it is finished, such as outside simulators.
        self.resources = ExitStack()
        announced = list(scenario.spec.sensors) if interfaces.live_readings else ()
        world = World(
            scenario, seed, announced, interfaces.open, interfaces.processes, self.built_for
        )
        self.drive(scenario, Simulator(world))

    @property
    def time(self) -> datetime:
        """The simulated date and time, in the scenario's time zone."""
        return Calendar(self.scenario.spec.start).local(self.reached)

    @property
    def ended(self) -> bool:
        """Whether it has come to its end, after which time does not pass."""
        return self.ended_at is not None

    def advance(self, duration: str | timedelta) -> pa.Table:
        """Simulate `duration` more, or up to the end. Returns the new readings, in order of time.

        After Ctrl-C the run can go on, and the next call also returns the readings up to then.
        """
        step = _microseconds(duration if isinstance(duration, timedelta) else str(duration))
        self._check_usable()
        readings = self._new_readings = self._new_readings or []
        with deferring_signals(self.pause, [signal.SIGINT]) as signals:
            self.run_until(self.now + step, lambda: bool(signals))
            if self.ended:
                self.close()
            else:
                with self.noting_failure():
                    for model in self._reading_models:
                        model.catch_up()
        if signals:
            raise KeyboardInterrupt
        self._new_readings = []
        return readings_table(readings, self.scenario.spec.start)

    def value(self, name: str) -> Any:
        """The latest value of a sensor, of `sensor.property`, of an actuator, door or window.

        Before a sensor's first reading it is the state that it starts in, or None if it has none.
        """
        return self._latest.value(plain_name(str(name)), self._sensors, self._states)

    def set(self, name: str, value: object) -> None:
        """Command an actuator, a door, a window, an active sensor or a fleet's thing.

        The command takes effect in the next `advance`, and is recorded in the table `signals`.
        """
        message = command_message(self.scenario, plain_name(str(name)), value, self.now)
        self._check_usable()
        if not self.ended:
            self.send(message)

    def copy(self, seed: int | None = None) -> Self:
        """A run in the same state, which goes on alone and writes nothing.

        Its random draws are this run's, unless it is given a `seed` for those still to come.
        """
        self._check_usable()
        if type(seed) is not int or not 0 <= seed < 2**64:  # a forecast draws all 64 bits
            seed = StartOptions.fields()["seed"].checked(seed)
        twin = copy.copy(self)
        twin.row_listeners, twin.recorder, twin.resources = [], None, ExitStack()
        if not self.closed:
            try:
                twin.drive(self.scenario, self.simulator.copy(seed))
            except CopyError as error:
                raise RunError(f"This run cannot be copied. {error}") from error
        twin._latest, twin._new_readings = self._latest.copy(), copy.copy(self._new_readings)
        return twin

    def finish(self) -> Run:
        """End the run here, complete its folder, and open that.

        Raises ExpectationError, which holds the run, if one of the scenario's expectations failed.
        """
        if self.recorder is None:
            raise RunError(
                "A copy has no run folder, so there is nothing to finish. "
                "Keep the readings that its advance() returns."
            )
        with self.resources:
            if not self.closed:
                self._check_usable()
                self.close()
        self._why_unusable = "This run is finished. Start another."
        run = self.recorder.opened()
        check_expectations(run, cut_short=self.ended_by == "hand")
        return run

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """Finishes the run. After an exception, its folder is marked incomplete instead."""
        with self.resources:
            if self.recorder is None or self._why_unusable:
                return
            if error is None:
                self.finish()
            elif not self.closed:
                with suppress(RunError):  # the first error is the one to report
                    self.abandon("Ctrl-C" if isinstance(error, KeyboardInterrupt) else repr(error))

    def __repr__(self) -> str:
        state = "ended at" if self.ended else "at"
        return f"<LiveRun {self.scenario.name!r}, {state} {self.time:%Y-%m-%d %X}>"

    # The rest is for dwellsim's own use.

    @property
    def now(self) -> int:
        """The simulator's clock. Everything before it has happened."""
        return self.simulator.now

    @property
    def reached(self) -> int:
        """`now`, or the end once there is one. The clock may be a microsecond past that."""
        return self.now if self.ended_at is None else self.ended_at

    def describe(self) -> dict[str, Any]:
        """Its run.json before the first row, with a fleet's sensors added."""
        record = opening_record(self.scenario, self.seed)
        return with_fleet_sensors(record, self.world, self.scenario.spec.start)

    def record_to(
        self, out: str | Path | None, threaded: bool = False, among: int = 1
    ) -> RunRecorder:
        """Write all rows to the new folder `out`, by default runs/NAME-N. Call it at the start."""
        self.recorder = RunRecorder(self.scenario, self.seed, self.length, out, threaded, among)
        self.recorder.processes = self.interfaces.processes.values()
        return self.recorder

    def drive(self, scenario: Scenario, simulator: Simulator) -> None:
        """Drive this simulation of `scenario` from now on, in place of any earlier one."""
        assert isinstance(simulator.top, World)
        self.scenario, self.simulator, self.world = scenario, simulator, simulator.top
        # A run that ends with its scripts does not wait for an endless one that an edit has added.
        people = self.world.models(PeopleLayer)
        residents = people.residents if people else []
        self._awaited = [each for each in residents if each.person.comes_to_an_end]
        self._scripts_running = sum(each.ended is None for each in self._awaited)
        self._reading_models = [
            model
            for model in family(self.world)
            if isinstance(model, Population) and not isinstance(model, _WITHOUT_READINGS)
        ]
        simulator.writer = self._take
        if self.obeys_until:
            self.world.listen(topics.RUN_ENDED, self._end_at)
        if self.length is None:
            self.world.listen(topics.SCRIPT_ENDED, self._script_ended)

    def send(self, message: Publish, at: int | None = None) -> None:
        """Give the simulated broker a message from outside, as soon as possible or `at` a time."""
        if at is None and self.now == 0:
            at = 1  # the devices subscribe in the first instant
        self.world.inject(topics.MQTT_INBOUND, message, at)

    def run_until(self, goal: int, stop: Callable[[], bool] = bool) -> None:
        """Simulate up to `goal` or the end, or until `stop()` is true at a pause."""
        with self.noting_failure():
            while self.now < goal and not (self.ended or stop()):
                self.run_to_pause(goal)

    def run_to_pause(self, goal: int | None = None) -> None:
        """Simulate up to the next pause, `goal` or the end, and then write rows if that is due."""
        end = LONGEST if self.length is None else self.length
        self.simulator.run(end if goal is None else min(goal, end), catch_up=False)
        if self.now == self.length:
            self.end("duration")
        elif self.now == LONGEST and not self.ended:
            advice = f"Give the run a duration ({Option.DURATION})."
            raise RunError(f"The scripts have not ended after {limits.YEARS} years. {advice}")
        if self.recorder and self.recorder.is_due() and not self.ended:
            self.flush()

    def pause(self) -> None:
        """Make `run_to_pause` return after the current instant. Any thread may call this."""
        self.simulator.pause()

    def catch_up(self) -> None:
        """Have the models hand over all rows that are final by now."""
        if not self.closed:
            with self.noting_failure():
                self.simulator.catch_up()

    def update_values(self) -> None:
        """Bring `value` up to date without `advance`. Call it before the first step too."""
        self._new_readings = []
        self.catch_up()
        self._new_readings = []

    def flush(self) -> None:
        """Hand all rows that are final by now to the folder."""
        assert self.recorder is not None
        self.simulator.catch_up()
        self.recorder.flush(self.world, self.reached)

    def end(self, reason: str = "hand") -> None:
        """End it now, unless it has ended already."""
        if not self.ended:
            self.ended_at, self.ended_by = self.now, reason

    def close(self) -> None:
        """End it, close the intervals that are still open, and complete its folder."""
        if self.closed:
            return
        self.end()
        with self.noting_failure():
            self.simulator.catch_up()
            self.world.finish(self.reached)
            if self.recorder:
                self.recorder.complete(self.world, self.reached, self.ended_by)
            self.closed = True

    def abandon(self, cause: str) -> None:
        """Write the rows so far, and leave the folder marked incomplete for this cause."""
        assert self.recorder is not None
        with self.noting_failure():
            self.simulator.catch_up()
            self.recorder.abandon(self.world, self.reached, cause)
        self._why_unusable = f"This run was stopped ({cause}). Start another."

    @property
    def failed(self) -> bool:
        """Whether it stopped before its end, and cannot go on."""
        return bool(self._why_unusable) and not self.closed

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        """An exception inside stops the run for good, and its folder says why."""
        try:
            with naming_faults():
                yield
        except BaseException as error:
            if self._why_unusable:
                raise
            expected = isinstance(error, RunError | StallError)
            cause = str(error) if expected else repr(error)
            self._why_unusable = f"This run has failed, and cannot go on. The cause was: {cause}"
            if self.recorder:
                if isinstance(error, SimulatorError):  # our own models are sound up to now
                    with suppress(RunError):
                        self.flush()
                self.recorder.note_failure(cause)
                cause += f"\nThe run so far is in {self.recorder.folder}, marked incomplete."
            if isinstance(error, StallError) or (expected and self.recorder):
                raise RunError(cause) from error
            raise

    def share_done(self) -> float:
        """How much of the run is done, from 0 to 1."""
        if self.length is None:
            return min(resident.share_done() for resident in self._awaited)
        return self.now / self.length if self.length else 1.0

    @cached_property
    def _sensors(self) -> dict[str, dict[str, Any]]:
        return dict(self.describe()["sensors"])

    def _states(self) -> dict[str, object]:
        """The state of each door, window and actuator."""
        fixtures, network = self.world.models(FixturesLayer), self.world.models(NodesLayer)
        assert fixtures is not None
        is_on = fixtures.on
        openings = self.scenario.nodes.openings.items()
        states: dict[str, object] = {name: "OPEN" if is_on[n] else "CLOSED" for name, n in openings}
        return states | dict(network.actuator_controller.values() if network else {})

    def _check_usable(self) -> None:
        if self._why_unusable:
            raise RunError(self._why_unusable)

    def _take(self, rows: Rows) -> None:
        if self._new_readings is not None and rows.table == "readings":
            self._new_readings.append(rows)
            self._latest.add(rows)
        for listener in self.row_listeners:
            listener(rows)
        if self.recorder:
            self.recorder.add(rows)
            if self.recorder.is_full():
                self.pause()

    def _script_ended(self, now: int, person: str) -> None:
        self._scripts_running -= 1
        if not self._scripts_running:
            self._end_at(now, "scripts")

    def _end_at(self, now: int, reason: str) -> None:
        if not self.ended:
            self.end(reason)
            self.pause()
