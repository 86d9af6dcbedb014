"""The loops that take a LiveRun to its end: straight through, or as a Steering says."""

import signal
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

from dwellsim.core.interrupts import every
from dwellsim.devs import Clock
from dwellsim.engine.links import LinkSession, Watcher
from dwellsim.engine.live_run import LiveRun
from dwellsim.engine.pacing import AdjustableClock
from dwellsim.engine.readings import report_readings
from dwellsim.fleet.layer import FleetLayer
from dwellsim.messages import Reading, topics
from dwellsim.scenario import Scenario
from dwellsim.sensors.layer import SensorsLayer

if TYPE_CHECKING:
    from dwellsim.engine.steering import Steering

_PROGRESS_S = 0.2


class Progress(NamedTuple):
    """How far a run has come, as `on_progress` is told."""

    share: float  # from 0 to 1
    simulated: timedelta
    readings: int


class Listeners(NamedTuple):
    """Everyone who follows a run while it goes on."""

    session: LinkSession | None
    watchers: Sequence[Watcher]
    on_reading: Callable[[Reading], object] | None
    on_progress: Callable[[Progress], object] | None


class RunLoop:
    """A loop that runs a recorded LiveRun to its end, or until one of `signals` has come.

    It pauses the run five times a second, to tell the listeners how far it is.
    """

    def __init__(
        self,
        live: LiveRun,
        listeners: Listeners,
        signals: list[signal.Signals],
        clock: Clock | None,
    ) -> None:
        assert live.recorder is not None
        self.live, self.recorder = live, live.recorder
        self.listeners, self.signals = listeners, signals
        live.simulator.clock = clock
        if session := listeners.session:
            session.begin(live, lambda: bool(signals))
            self.recorder.link_summary = session.summary
        self._attach()
        for watcher in listeners.watchers:
            self.recorder.writer.tap(watcher.take)
        if on_reading := listeners.on_reading:
            live.row_listeners.append(
                lambda rows: report_readings(rows, on_reading, live.scenario.spec.sensors)
            )
        self.recorder.restart_timers()

    def run(self) -> None:
        live, (session, watchers, on_reading, on_progress) = self.live, self.listeners
        with live.noting_failure():
            with every(_PROGRESS_S, live.pause):
                while not (live.ended or self.signals):
                    self._turn()
                    if watchers or (on_reading and has_unannounced_readings(live.scenario)):
                        self.update_watchers()
                    if on_progress:
                        on_progress(self._progress())
            until = live.scenario.spec.until
            if not live.ended and until and until.by_hand and self.signals[0] == signal.SIGINT:
                live.end()
                self.signals.clear()
            if session:
                live.flush()
                session.finish(live.reached)
            if live.ended:
                live.close()
                self.update_watchers()
            else:
                live.abandon("Ctrl-C" if self.signals[0] == signal.SIGINT else self.signals[0].name)

    def _turn(self) -> None:
        self.live.run_to_pause()

    def _attach(self) -> None:
        """Connect the listeners to the simulation: at the start, and after an edit replaces it."""
        live = self.live
        if on_reading := self.listeners.on_reading:
            live.world.listen(
                topics.READINGS, lambda _, reading: on_reading(reading), live.world.site.sensed
            )
        for watcher in self.listeners.watchers:
            watcher.begin(live)

    def update_watchers(self) -> None:
        self.live.catch_up()
        for watcher in self.listeners.watchers:
            watcher.reached(self.live.now)

    def _progress(self) -> Progress:
        live, world = self.live, self.live.world
        sensors, fleet = world.models(SensorsLayer), world.models(FleetLayer)
        readings = sum(sensors.source.counts().values()) if sensors else 0
        readings += int(fleet.source.samples.sum()) if fleet else 0
        return Progress(live.share_done(), timedelta(microseconds=live.now), readings)


class SteeredLoop(RunLoop):
    """A RunLoop that plays, pauses, steps and edits the run as a Steering asks."""

    def __init__(
        self,
        live: LiveRun,
        listeners: Listeners,
        signals: list[signal.Signals],
        steering: "Steering",
    ) -> None:
        #: The run's clock. With a link, the link is the clock, and waits by this one.
        self.clock = AdjustableClock(steering.changed)
        super().__init__(live, listeners, signals, self.clock)
        self.steering = steering
        self.saved_at: int | None = None
        steering.folder, steering.interrupt = self.recorder.folder, live.pause
        self.recorder.on_flushed = steering.keep
        from dwellsim.engine.editing import Editor

        self.editor = Editor(live, self._keep_link_alive, self._reattach)
        steering.editor = self.editor.apply

    def run(self) -> None:
        self.update_watchers()
        super().run()
        self.steering.now = self.live.reached

    def _turn(self) -> None:
        live, steering, simulator = self.live, self.steering, self.live.simulator
        wanted = steering.wanted(live.now)
        for _ in range(wanted.requests):
            self.update_watchers()
            steering.next_request().carry_out()
        if wanted.stop:
            return live.end()
        self.editor.keep_up()
        if wanted.paused and self.saved_at != live.now:
            self.saved_at = live.now
            live.flush()
            self.recorder.wait()
        steering.resolve_steps()
        self.clock.set(wanted.speed if wanted.goal is None else None, wanted.paused)
        if not self.listeners.session:
            live.simulator.clock = None if self.clock.speed is None else self.clock
        if wanted.paused:
            return self._wait(lambda: bool(self.signals))
        if live.simulator is not simulator:
            return None  # an edit's new simulator has missed any pause asked for meanwhile
        return live.run_to_pause(wanted.goal)

    def _wait(self, until: Callable[[], bool]) -> None:
        """Let no simulated time pass. A link, as the clock, serves its connections meanwhile."""
        simulator = self.live.simulator
        (simulator.clock or self.clock).wait(simulator.now, simulator.now, until)

    def _keep_link_alive(self) -> bool:
        """Called during a long edit. Returns whether the run has been interrupted."""
        self.clock.set(None, held=False)
        self._wait(lambda: True)
        return bool(self.signals)

    def _reattach(self) -> None:
        self._attach()
        if session := self.listeners.session:
            session.follow_edit(self.live)


def has_rows_to_send(scenario: Scenario) -> bool:
    """Whether some of its messages to a broker can only be made from its rows."""
    agents = scenario.declared.agents
    # Agents that their own layer records, such as a crowd's, are heard of only through their rows.
    return has_unannounced_readings(scenario) or any(
        agents.names_of(role) for role in agents.roles if not role.is_recorded
    )


def has_unannounced_readings(scenario: Scenario) -> bool:
    """Whether it has a fleet or a scanning radio, whose readings come only as batches of rows."""
    return bool(scenario.fleet) or any(radio.scan for radio in scenario.spec.radios.values())
