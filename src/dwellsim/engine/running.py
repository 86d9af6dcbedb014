"""`run` and `start`: the two ways to simulate a scenario into a run folder."""

import signal
from contextlib import ExitStack

from dwellsim.core.errors import InputError
from dwellsim.core.interrupts import deferring_signals
from dwellsim.core.options import Option
from dwellsim.engine.arguments import length_of, outside_processes
from dwellsim.engine.expectations import check_expectations
from dwellsim.engine.inputs import COMMANDED, in_dialect_of, inputs_for
from dwellsim.engine.links import Watcher
from dwellsim.engine.live_run import Interfaces, LiveRun
from dwellsim.engine.loops import (
    Listeners,
    RunLoop,
    SteeredLoop,
    has_rows_to_send,
)
from dwellsim.engine.pacing import paced_clock
from dwellsim.options.model import takes
from dwellsim.options.running import RunOptions, StartOptions
from dwellsim.runs.folder import Run
from dwellsim.scenario import Scenario, load


class Interrupted(KeyboardInterrupt):
    """The exception for a run that Ctrl-C or a signal ended. `run` holds its rows so far."""

    def __init__(self, run: Run, cause: signal.Signals) -> None:
        super().__init__(f"{run.path}: {run.caveat()}")
        self.run, self.cause = run, cause


@takes(StartOptions)
def start(options: StartOptions) -> LiveRun:
    """Set a scenario up at its first instant, for your own loop to advance, read and control.

    The arguments are those of `run`, and the run ends where that would. If nothing would end it,
    it goes on until you finish it. Use the result in a `with` block, or call its `finish`.
    """
    return started(options, live_readings=False)


def started(options: StartOptions, live_readings: bool) -> LiveRun:
    """What `start` returns. A link to a broker needs `live_readings`."""
    scenario = _loaded(options)
    seed = scenario.spec.seed if options.seed is None else options.seed
    length = length_of(scenario, options.duration, may_be_endless=True)
    with ExitStack() as stack:
        processes = stack.enter_context(outside_processes(scenario, options))
        live = LiveRun(scenario, seed, length, Interfaces(live_readings, True, processes))
        live.record_to(options.out).info[COMMANDED] = True
        live.resources = stack.pop_all()
    return live


@takes(RunOptions)
def run(options: RunOptions) -> Run:
    """Run a scenario to its end, and open its run folder.

    With a `steering`, other threads can play, pause and edit the run. `on_reading` is called with
    every reading, and `on_progress` with a Progress a few times a second. With
    `cosim={"radio": "ns3"}`, ns-3 carries the radio traffic.
    """
    steering, speed, link, inputs = options.steering, options.speed, options.link, options.inputs
    with ExitStack() as stack:
        if steering:
            stack.enter_context(steering.in_use())
        scenario = _loaded(options)
        if inputs is not None:
            scenario = in_dialect_of(scenario, inputs)
        seed = scenario.spec.seed if options.seed is None else options.seed
        length, clock = length_of(scenario, options.duration), paced_clock(speed)
        recorded = inputs_for(scenario, seed, inputs)
        is_open = link is not None or options.http is not None or recorded is not None
        _check_outside_nodes(scenario, is_open)
        processes = stack.enter_context(outside_processes(scenario, options))

        interfaces = Interfaces(bool(link or options.on_reading), is_open, processes)
        live = LiveRun(scenario, seed, length, interfaces)
        for time, message in recorded or ():
            live.send(message, time)
        listeners = _connect(stack, live, options)
        signals = stack.enter_context(deferring_signals(live.pause))
        recorder = live.record_to(options.out, threaded=True)
        if recorded and inputs is None:
            recorder.info[COMMANDED] = True
        if steering:
            steering.set_speed(steering.speed if speed is None else speed)
            SteeredLoop(live, listeners, signals, steering).run()
        else:
            RunLoop(live, listeners, signals, clock).run()
    result = recorder.opened()
    if signals:
        raise Interrupted(result, signals[0])
    check_expectations(result, unpaced_link=bool(link and speed is None and not link.lockstep))
    return result


def _loaded(options: StartOptions) -> Scenario:
    return load(
        options.scenario,
        script=options.script,
        settings=options.settings,
        plugins=options.plugins,
        duration=options.duration,
    )


def _check_outside_nodes(scenario: Scenario, is_open: bool) -> None:
    if scenario.spec.mqtt.outside and not is_open:
        message = (
            f"a node that is outside needs a broker ({Option.LINK}, or {Option.INPUTS} "
            "with the run that it was in)."
        )
        raise InputError.at(scenario.file, message)


def _connect(stack: ExitStack, live: LiveRun, options: RunOptions) -> Listeners:
    """Reach the broker and open the HTTP port, so that a failure of either leaves no folder."""
    link, http, steering = options.link, options.http, options.steering
    session = stack.enter_context(link.connected(live.describe())) if link else None
    watchers: list[Watcher] = [stack.enter_context(http.serving())] if http else []
    # A watcher makes the run catch up five times a second, which delays a paced run's readings.
    if session and (steering or has_rows_to_send(live.scenario)):
        watchers.append(session.watcher)
    if steering and steering.watcher:
        watchers.append(steering.watcher)
    return Listeners(session, watchers, options.on_reading, options.on_progress)
