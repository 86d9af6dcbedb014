"""A simulated home on a broker, which a test moves on and acts in."""

import inspect
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from paho.mqtt import client as paho

from dwellsim.core.conditions import ValueTest
from dwellsim.core.errors import InputError, RunError, at_option, unknown
from dwellsim.core.options import MQTT_KEYS, Option
from dwellsim.core.specs import LONGEST, format_duration, parse_duration
from dwellsim.core.units import HOUR, MILLISECOND, SECOND
from dwellsim.engine.editing import Editor
from dwellsim.engine.expectations import ExpectationError, explained
from dwellsim.engine.running import started
from dwellsim.live.link import Mqtt
from dwellsim.messages import Reading, topics
from dwellsim.nodes.layer import NodesLayer
from dwellsim.options.running import BrokerOptions, StartOptions
from dwellsim.runs.folder import Run
from dwellsim.runs.nearby import events_around
from dwellsim.scenario.edits import checked_edit
from dwellsim.testing.names import HomeNames
from dwellsim.testing.programs import ProgramsUnderTest
from dwellsim.world.ignored_commands import IgnoredCommand

Place = str | tuple[float, float]


class HomeFailure(AssertionError):
    """The failure of a test, with the readings and commands around it."""


class HomeUnderTest:
    """A run in lock-step with a broker, in which time passes only in `run` and `expect`.

    It takes the arguments of `dwellsim.start` and of `dwellsim.Mqtt`, and the keys of a scenario's
    `mqtt` that the command line has flags for. The broker is by default an embedded one on a free
    port. Call `close` at the end, unless it came from the fixture `dwellsim_home`.
    """

    def __init__(self, scenario: Any, url: str = "embedded:0", **options: Any) -> None:
        known = [*inspect.signature(StartOptions).parameters, *BrokerOptions.fields(), *MQTT_KEYS]
        if wrong := [name for name in options if name not in known]:
            raise InputError.at(wrong[0], unknown("argument", wrong[0], known))
        options["lockstep"] = True
        link = Mqtt(url, **{k: options.pop(k) for k in BrokerOptions.fields() if k in options})
        keys = {f"mqtt.{key}": options.pop(key) for key in MQTT_KEYS if key in options}
        options["settings"] = {**(options.get("settings") or {}), **keys}
        with ExitStack() as stack:
            self.live = started(StartOptions(scenario, **options), live_readings=True)
            stack.enter_context(self.live.resources)
            stack.callback(self._abandon)
            self._bridge = stack.enter_context(link.connected(self.live.describe()))
            address = self._bridge.session.connections.access.address
            #: Where the broker is.
            self.host, self.port = address.host, address.port
            self._programs = ProgramsUnderTest(self.host, self.port)
            stack.callback(self._programs.close)
            self._stack = stack.pop_all()
        #: The working folder of the programs that are launched.
        self.folder_of_programs: Path | None = None
        self._editor: Editor | None = None
        self._is_finished = False
        #: What the test did, with its time, for the history.
        self._actions: list[tuple[int, str]] = []
        #: The sensor or actuator at whose changes the run pauses.
        self._watched: str | None = None
        self._misses_told = 0

    @property
    def time(self) -> datetime:
        """The simulated date and time."""
        return self.live.time

    @property
    def is_running(self) -> bool:
        return self._editor is not None and not (self._is_finished or self.live.failed)

    @property
    def ignored_commands(self) -> list[IgnoredCommand]:
        """The topic and the reason of each command that was not obeyed, for the first 20."""
        return sorted(self._bridge.told)

    def launch(self, *command: object) -> "subprocess.Popen[bytes]":
        """Start a program, until the end of the test. A `.py` file is run with this Python.

        It is told of the broker in MQTT_HOST and MQTT_PORT, and by `{host}` and `{port}` in its
        arguments.
        """
        self._check_not_begun("launch")
        return self._programs.launch([str(word) for word in command], self.folder_of_programs)

    def connect(self, client: paho.Client) -> None:
        """Connect a paho client to the broker, and run its loop until the end of the test."""
        self._check_not_begun("connect")
        self._programs.connect(client)

    def run(self, duration: str | timedelta | None = None) -> None:
        """Let that time pass, or by default all that is left. A missed expectation fails here."""
        __tracebackhide__ = True
        if duration is None and self.live.length == LONGEST:
            raise InputError.at(Option.DURATION, "nothing ends this scenario. Say how long to run.")
        goal = LONGEST if duration is None else self.live.now + _microseconds(duration)
        self._run_to_pause(goal)
        while self.live.now < goal and not self.live.ended:
            self._run_to_pause(goal)
        if duration is not None and self._ended_before(goal):
            span = format_duration(_microseconds(duration))
            message = f"The run ended at {self.time:%X}, before {span} had passed."
            raise self._failure(f"{message} Give it a longer duration.", self.live.reached)

    def value(self, name: str) -> Any:
        """The latest value of a sensor, of `sensor.property`, of an actuator, door or window."""
        return self.live.value(self._names.own_name(name))

    def expect(
        self,
        name: str,
        wanted: object,
        *,
        within: str | timedelta = "0s",
        stays: str | timedelta = "0s",
    ) -> None:
        """Let time pass until `name` has that value, and fail if that takes longer than `within`.

        Then let the time `stays` pass, and fail if the value changes. `wanted` may also be a
        comparison, such as `{"above": 20}`.
        """
        __tracebackhide__ = True
        test, own = self._names.test(name, wanted), self._names.own_name(name)
        began, patience = self.live.now, _microseconds(within)
        if not self._run_while(own, test, False, began + patience):
            span = f" within {format_duration(patience)}" if patience else ""
            raise self._failure(f"Expected {name} {test}{span}{self._state_of(name)}", began, own)
        goal = self.live.now + _microseconds(stays)
        if self._run_while(own, test, True, goal) or self._ended_before(goal):
            span = f"for {format_duration(_microseconds(stays))}{self._state_of(name)}"
            raise self._failure(f"Expected {name} to stay {test} {span}", self.live.reached, own)

    def set(self, name: str, value: object) -> None:
        """Open or close a door or window, or command an actuator or an active sensor, by hand."""
        self._begin()
        self.live.set(name, value)
        self._actions.append((self.live.now, f"sets {name} to {value}"))

    def move(self, person: str, to: Place) -> None:
        """Put someone in a room, at an object or at (x, y). They carry on from there."""
        self._edit(f"moves {person} to {to}", do="move_person", name=person, **self._point(to))

    def enter(self, person: str, at: Place, script: str | None = None) -> None:
        """A new person turns up, and follows a script such as `goto(hall); wait(1min);`."""
        place = self._point(at)
        self._edit(f"adds {person} at {at}", do="add_person", name=person, script=script, **place)

    def remove(self, person: str) -> None:
        """Someone is gone for good."""
        self._edit(f"removes {person}", do="remove_person", name=person)

    def fail(
        self,
        sensor: str,
        fault: str = "dropout",
        *,
        lasts: str | None = None,
        size: float | None = None,
    ) -> None:
        """Give a sensor a fault, such as `stuck`, or `bias` with a `size`.

        A dropout under a device's name silences all the sensors of that device.
        """
        for name in self._names.to_fail(sensor, fault):
            fields = {"name": name, "fault": fault, "lasts": lasts, "size": size}
            self._edit(f"gives {name} the fault {fault}", do="fail_sensor", **fields)

    def report(self, sensor: str, value: float | str) -> None:
        """Publish one made-up reading of a sensor, or of `sensor.property`.

        Only the programs get it. It is not in the run's tables, in `value` or in later messages.
        """
        name, values = self._names.reading(sensor, value)
        self._begin()
        now = self.live.now
        self._actions.append((now, f"makes {sensor} report {value}"))
        reading = Reading(now, name, 0, values, None, now)
        self._bridge.publisher.unsimulated_reading(now, reading, is_made_up=True)

    def finish(self) -> Run:
        """End the run here, and open its folder. It fails if an expectation is unmet."""
        __tracebackhide__ = True
        live = self.live
        if not self._is_finished:
            self._begin()
            self._is_finished = True
            with self._failing(), live.noting_failure():
                assert self._bridge.lockstep is not None
                self._programs.check_clients(self._bridge.lockstep.roster.step)
                live.flush()
                self._bridge.finish(live.reached)
            try:
                live.finish()
            except ExpectationError as error:
                raise self._unmet(str(error)) from None
        assert live.recorder is not None
        return live.recorder.opened()

    def history(self, around: int | None = None, *names: str) -> str:
        """The latest readings and commands, as lines of text."""
        live = self.live
        assert live.recorder is not None
        if not (live.closed or live.failed):
            live.flush()
            live.recorder.wait()
        run, at = live.recorder.opened(), live.reached if around is None else around
        lines = events_around(run, at, names, self._actions)
        notes = self._bridge.summary().get("notes", ())
        return "\n".join([*lines, *notes, f"The whole run is in {run.path}"])

    def close(self) -> None:
        """Stop the programs and the broker. A run that was not finished stays incomplete."""
        self._stack.close()

    @property
    def _names(self) -> HomeNames:
        return HomeNames(self.live.scenario, self._bridge.publisher.payloads.sensors)

    def _check_not_begun(self, call: str) -> None:
        if self._editor is not None:
            message = "the run has begun, and would not wait for this program."
            raise InputError.at(call, f"{message} Call {call} before anything else.")

    def _ended_before(self, goal: int) -> bool:
        """The first instant takes a microsecond, which must not count against the duration."""
        return self.live.ended and self.live.reached < goal - MILLISECOND

    def _abandon(self) -> None:
        if not (self.live.closed or self.live.failed):
            with suppress(RunError):
                self.live.abandon("the end of the test")

    def _begin(self) -> None:
        """Wait for the programs, and take the first instant, unless that has been done."""
        __tracebackhide__ = True
        if self._editor is not None:
            return
        live, bridge, lockstep = self.live, self._bridge, self._bridge.lockstep
        assert live.recorder is not None and lockstep is not None
        roster = lockstep.roster
        roster.expected = roster.expected or self._programs.count or None
        lockstep.while_waiting = lambda: self._programs.check_alive(roster.step)
        bridge.begin(live, lambda: False)
        live.recorder.link_summary = bridge.summary
        live.recorder.writer.tap(bridge.watcher.take)
        self._attach()
        self._editor = Editor(live, self._keep_connected, self._reattach)
        with self._failing():
            live.update_values()
            live.run_until(1)
            live.update_values()

    def _attach(self) -> None:
        world = self.live.world
        self._bridge.watcher.begin(self.live)
        world.listen(topics.DELIVERED, lambda _, each: self._note(each.sensor), world.site.sensed)
        world.listen(topics.ACTUATOR_STATES, lambda _, signal: self._note(signal[0]))

    def _reattach(self) -> None:
        self._attach()
        self._bridge.follow_edit(self.live)

    def _keep_connected(self) -> bool:
        self._bridge.session.connections.pump()
        return False

    def _note(self, changed: str) -> None:
        if self._watched and changed in (self._watched, self._watched.rpartition(".")[0]):
            self.live.pause()

    def _run_while(self, name: str, test: ValueTest, passes: bool, goal: int) -> bool:
        """Run while the test's result is `passes`. Returns whether that changed before `goal`."""
        __tracebackhide__ = True
        self._begin()
        live, self._watched = self.live, name
        pauses_itself = name.partition(".")[0] in {
            *live.scenario.spec.sensors,
            *live.scenario.nodes.actuators,
        }
        try:
            while test.passes(live.value(name)) == passes:
                if live.now >= goal or live.ended:
                    return False
                self._run_to_pause(goal if pauses_itself else min(goal, live.now + SECOND // 10))
        finally:
            self._watched = None
        return True

    def _run_to_pause(self, goal: int) -> None:
        __tracebackhide__ = True
        self._begin()
        live = self.live
        if self._is_finished or live.ended:
            raise self._failure("The run has ended. Give it a longer duration.", live.reached)
        assert self._editor is not None
        with self._failing():
            self._editor.keep_up()
            with live.noting_failure():
                live.run_to_pause(min(max(goal, live.now), live.now + HOUR))
            live.update_values()
        verdicts = self._verdicts()
        if (misses := sum(each["missed"] for each in verdicts.values())) > self._misses_told:
            self._misses_told, start = misses, live.scenario.spec.start
            missed = (explained(n, each, start) for n, each in verdicts.items() if each["missed"])
            raise self._unmet("\n".join(missed))

    def _verdicts(self) -> Mapping[str, Mapping[str, Any]]:
        network = self.live.world.models(NodesLayer)
        return network.checker.summaries() if network and network.checker else {}

    def _edit(self, action: str, **edit: object) -> None:
        __tracebackhide__ = True
        self._begin()
        assert self._editor is not None
        self._actions.append((self._editor.apply(checked_edit(edit)), action))

    def _point(self, place: Place) -> dict[str, object]:
        with at_option("place"):
            floor, x, y = self.live.scenario.site.spot(place)
        return {"at": [x, y], "floor": floor}

    def _state_of(self, name: str) -> str:
        ended = ", when the run ended" if self.live.ended else ""
        return f", but it is {self.value(name)} at {self.time:%X}{ended}."

    def _unmet(self, message: str) -> HomeFailure:
        """The failure for the scenario's expectations, with the history around the first miss."""
        verdicts = self._verdicts()
        misses = [(v["first_miss_s"], name) for name, v in verdicts.items() if v["missed"]]
        if not misses:
            return self._failure(message, self.live.reached)
        second, name = min(misses)
        [unmet] = (each for each in self.live.scenario.nodes.expectations if each.name == name)
        names = (each.name for each in (*unmet.when, *unmet.then))
        return self._failure(message, round(second * SECOND), *names)

    def _failure(self, message: str, around: int, *names: str) -> HomeFailure:
        return HomeFailure(f"{message}\n{self.history(around, *names)}")

    @contextmanager
    def _failing(self) -> Iterator[None]:
        __tracebackhide__ = True
        try:
            yield
        except RunError as error:
            raise self._failure(str(error).partition("\nThe run so")[0], self.live.now) from None


def _microseconds(duration: str | timedelta) -> int:
    with at_option(Option.DURATION):
        return parse_duration(duration)
