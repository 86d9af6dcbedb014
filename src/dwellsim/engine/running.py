"""`run` and `start`: the two ways to simulate a scenario into a run folder."""

import signal
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

from dwellsim.core.errors import InputError
from dwellsim.core.interrupts import deferring_signals
from dwellsim.core.options import Option
from dwellsim.engine.arguments import checked_seed, length_of, outside_processes
from dwellsim.engine.expectations import check_expectations
from dwellsim.engine.inputs import COMMANDED, inputs_for
from dwellsim.engine.links import Link, Server
from dwellsim.engine.live_run import Interfaces, LiveRun
from dwellsim.engine.loops import (
    Listeners,
    Progress,
    RunLoop,
    SteeredLoop,
    has_unannounced_readings,
)
from dwellsim.engine.pacing import paced_clock
from dwellsim.engine.steering import Steering
from dwellsim.messages import Reading
from dwellsim.runs.folder import Run, open_run
from dwellsim.scenario import Scenario, load


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or a request to terminate ended the run. `run` holds everything up to that moment."""

    def __init__(self, run: Run, cause: signal.Signals) -> None:
        super().__init__(f"{run.path}: {run.caveat()}")
        self.run, self.cause = run, cause


def start(
    scenario: str | Path | Scenario,
    *,
    seed: int | None = None,
    duration: str | timedelta | None = None,
    script: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    plugins: Iterable[str | Path] = (),
    out: str | Path | None = None,
    cosim: Mapping[str, str | Sequence[str]] | None = None,
    cosim_timeout_s: float = 60,
) -> LiveRun:
    """Set a scenario up at its first instant, for your own loop to advance, read and control.

    The arguments are those of `run`, and the run ends where that would. If nothing would end it,
    it goes on until you finish it. Use the result in a `with` block, or call its `finish`.
    """
    scenario = _loaded(scenario, script, settings, plugins, duration)
    seed = scenario.spec.seed if seed is None else checked_seed(seed)
    length = length_of(scenario, duration, may_be_endless=True)
    with ExitStack() as stack:
        processes = stack.enter_context(outside_processes(scenario, cosim, cosim_timeout_s))
        live = LiveRun(scenario, seed, length, Interfaces(open=True, processes=processes))
        live.record_to(out).info[COMMANDED] = True
        live.resources = stack.pop_all()
    return live


def run(
    scenario: str | Path | Scenario,
    *,
    seed: int | None = None,
    duration: str | timedelta | None = None,
    script: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    plugins: Iterable[str | Path] = (),
    out: str | Path | None = None,
    speed: float | None = None,
    steering: Steering | None = None,
    link: Link | None = None,
    http: Server | None = None,
    inputs: str | Path | None = None,
    cosim: Mapping[str, str | Sequence[str]] | None = None,
    cosim_timeout_s: float = 60,
    on_reading: Callable[[Reading], object] | None = None,
    on_progress: Callable[[Progress], object] | None = None,
) -> Run:
    """Run a scenario to its end, and open its run folder.

    Args:
        scenario: A file, a folder, an example's name, a dict, or what `load` returned.
        seed, duration: They replace the scenario's own.
        script, settings, plugins: As for `load`.
        out: The new folder. By default it is runs/NAME-N.
        speed: Simulated seconds for each real one. By default, as fast as possible.
        steering: Lets other threads play, pause and edit the run.
        link: Puts the run on an MQTT broker.
        http: Serves the run as a web of things.
        inputs: An earlier run, whose messages from outside are sent in again.
        cosim: Each outside simulator's command or tcp://HOST:PORT, and then those of its spares.
            {"radio": "ns3"} has ns-3 carry the radio traffic.
        cosim_timeout_s: How long to wait for an outside simulator's answer.
        on_reading: Is called with every reading.
        on_progress: Is called with a Progress a few times a second.
    """
    with ExitStack() as stack:
        if steering:
            stack.enter_context(steering.in_use())
        scenario = _loaded(scenario, script, settings, plugins, duration)
        seed = scenario.spec.seed if seed is None else checked_seed(seed)
        length, clock = length_of(scenario, duration), paced_clock(speed)
        recorded = inputs_for(scenario, inputs)
        is_open = link is not None or http is not None or recorded is not None
        _check_outside_nodes(scenario, is_open)
        processes = stack.enter_context(outside_processes(scenario, cosim, cosim_timeout_s))

        interfaces = Interfaces(bool(link or on_reading), is_open, processes)
        live = LiveRun(scenario, seed, length, interfaces)
        for time, message in recorded or ():
            live.send(message, time)
        listeners = _connect(stack, live, link, http, steering, on_reading, on_progress)
        signals = stack.enter_context(deferring_signals(live.pause))
        recorder = live.record_to(out, threaded=True)
        if recorded and inputs is None:
            recorder.info[COMMANDED] = True
        if steering:
            steering.set_speed(steering.speed if speed is None else speed)
            SteeredLoop(live, listeners, signals, steering).run()
        else:
            RunLoop(live, listeners, signals, clock).run()
    result = open_run(recorder.folder)
    if signals:
        raise Interrupted(result, signals[0])
    check_expectations(result, unpaced_link=link is not None and speed is None)
    return result


def _loaded(
    scenario: str | Path | Scenario,
    script: str | Path | None,
    settings: Mapping[str, object] | None,
    plugins: Iterable[str | Path],
    duration: str | timedelta | None,
) -> Scenario:
    if not isinstance(scenario, Scenario):
        return load(scenario, script=script, settings=settings, plugins=plugins, duration=duration)
    if script or settings or plugins:
        raise TypeError("script, settings and plugins are applied by load(), not to its result")
    return scenario


def _check_outside_nodes(scenario: Scenario, is_open: bool) -> None:
    if scenario.spec.mqtt.outside and not is_open:
        message = (
            f"a node that is outside needs a broker ({Option.LINK}, or {Option.INPUTS} "
            "with the run that it was in)."
        )
        raise InputError.at(scenario.file, message)


def _connect(
    stack: ExitStack,
    live: LiveRun,
    link: Link | None,
    http: Server | None,
    steering: Steering | None,
    on_reading: Callable[[Reading], object] | None,
    on_progress: Callable[[Progress], object] | None,
) -> Listeners:
    """Reach the broker and open the HTTP port, so that a failure of either leaves no folder."""
    session = stack.enter_context(link.connected(live.describe())) if link else None
    watchers = [stack.enter_context(http.serving())] if http else []
    premises = live.scenario.premises
    has_rows_to_send = has_unannounced_readings(live.scenario) or premises.things or premises.crowds
    # A watcher makes the run catch up five times a second, which delays a paced run's readings.
    if session and (steering or has_rows_to_send):
        watchers.append(session.watcher)
    if steering and steering.watcher:
        watchers.append(steering.watcher)
    return Listeners(session, watchers, on_reading, on_progress)
