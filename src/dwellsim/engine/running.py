"""Runs a scenario into a run folder."""

import math
import signal
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from datetime import timedelta
from pathlib import Path
from typing import Any

from dwellsim.core import limits
from dwellsim.core.errors import InputError, RunError, at_option, quoted
from dwellsim.core.interrupts import deferring_signals
from dwellsim.core.options import Option
from dwellsim.core.specs import LONGEST, format_duration, parse_duration
from dwellsim.core.specs.calendar import Calendar
from dwellsim.devs import DAY, SECOND, Simulator
from dwellsim.engine.driver import Course, Driver, Progress
from dwellsim.engine.links import Link, Server, recorded_inputs
from dwellsim.engine.pacing import Throttle, paced_clock
from dwellsim.engine.staging import Stage, stored_files
from dwellsim.engine.steered_loop import SteeredLoop
from dwellsim.engine.steering import Steering
from dwellsim.messages import Reading
from dwellsim.runs.folder import INFO_FILE, Run, open_run
from dwellsim.runs.origin import origin_entry
from dwellsim.runs.record import building_entities, opening_record, with_fleet_sensors
from dwellsim.runs.writing import RunWriter, create_folder, info_text
from dwellsim.scenario import Scenario, load
from dwellsim.scenario.saving import safe_name
from dwellsim.simulators.outside.addresses import RADIO, partners
from dwellsim.simulators.outside.model import Outside


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or a polite kill ended the run. `run` holds everything up to that moment."""

    def __init__(self, run: Run, cause: signal.Signals) -> None:
        super().__init__(f"{run.path}: {run.caveat()}")
        self.run, self.cause = run, cause


class ExpectationError(RunError):
    """The run is complete, and something that its scenario expects did not happen."""

    def __init__(self, run: Run, unpaced: bool) -> None:
        lines = []
        for name, verdict in run.summary["expectations"].items():
            if verdict["missed"]:
                first = Calendar(run.start).local(round(verdict["first_miss_s"] * SECOND))
                lines.append(
                    f"Unmet: {quoted(name)} wants {verdict['wanted']}. It missed "
                    f"{verdict['missed']:,} of {verdict['checked']:,}, "
                    f"first at {first:%Y-%m-%d %X}."
                )
                if waited_s := verdict["unanswered_s"]:
                    lines[-1] += (
                        " The last trigger was still unanswered when the run ended, "
                        f"{format_duration(round(waited_s) * SECOND)} later. If its answer is "
                        "only slow, run for longer."
                    )
            elif not verdict["met"]:
                lines.append(
                    f"Unmet: {quoted(name)} could be checked {verdict['checked']:,} times, and "
                    f"needs {verdict['at_least']:,}. What it names had no value, or never happened."
                )
        if unpaced:
            lines.append(
                f"At full speed (without {Option.SPEED}), a program outside has no time to answer."
            )
        super().__init__("\n".join(lines))
        self.run = run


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
    """Run a scenario into the new folder `out`, by default runs/NAME-N.

    `seed` and `duration` override the scenario's; `script`, `settings` and `plugins` go to `load`.
    `speed` paces the run, in simulated seconds for each real one. `on_reading` is called with each
    reading at its own instant. Neither changes the tables. `link` puts the run on a broker,
    `http` serves it as a web of things, and
    `inputs` names an earlier run whose messages from outside are fed in again. `cosim` gives
    each outside simulator's command or tcp://HOST:PORT, and then its spares'; {"radio": "ns3"}
    puts ns-3 in place of our medium. With `steering`, other threads play, pause and edit the run.
    """
    with steering.in_use() if steering else nullcontext(), ExitStack() as stack:
        if not isinstance(scenario, Scenario):
            scenario = load(
                scenario, script=script, settings=settings, plugins=plugins, duration=duration
            )
        elif script or settings or plugins:
            raise TypeError("script, settings and plugins are applied by load(), not to its result")
        seed = scenario.spec.seed if seed is None else checked_seed(seed)
        length = length_of(scenario, duration)
        recorded = [] if inputs is None else recorded_inputs(open_run(inputs))
        is_open = link is not None or http is not None or inputs is not None
        if scenario.spec.mqtt.outside and not is_open:
            message = (
                f"a node that is outside needs a broker ({Option.LINK}, or {Option.INPUTS} "
                "with the run that it was in)."
            )
            raise InputError.at(scenario.file, message)

        if RADIO in (cosim or ()) and any(
            r.battery for r in scenario.spec.radios.values() if r.type != "ble"
        ):
            message = "ns-3 drains no batteries here. Take them out to use it."
            raise InputError.at(Option.COSIM.entry(RADIO, "ns3"), message)

        wanted = [
            name for name, each in scenario.spec.simulators.items() if isinstance(each, Outside)
        ]
        has_radios = scenario.premises.radios is not None
        outside = stack.enter_context(partners(wanted, has_radios, cosim or {}, cosim_timeout_s))
        stage = Stage(scenario, seed, length, link is not None, is_open, outside, on_reading)
        world = stage.world(scenario)
        throttle = Throttle(steering.stirred) if steering else None
        if steering and speed is not None:
            steering.set_speed(speed)
        simulator = Simulator(world, clock=throttle or paced_clock(speed))
        stage.listen(world, simulator)
        for time, packet in recorded:
            assert world.network is not None
            simulator.inject(world.network.inbound, packet, time)
        record = opening_record(scenario, seed) | origin_entry(scenario, out)
        session = None
        if link:
            info = with_fleet_sensors(record, world, scenario.spec.start)
            session = stack.enter_context(link.connected(info))
        watchers = [stack.enter_context(http.serving())] if http else []
        # A watcher has the run catch up five times a second, which would make readings late.
        if session and (steering or _has_news_only_in_rows(scenario)):
            watchers.append(session.watcher)
        watchers += [steering.watcher] if steering and steering.watcher else []
        signals = stack.enter_context(deferring_signals(simulator.pause))
        folder = begin_folder(scenario, record, length, out)
        if session:
            session.begin(scenario, world, simulator, lambda: bool(signals))
        by_hand = bool(scenario.spec.until and scenario.spec.until.by_hand)
        writer = RunWriter(folder, scenario.spec.start)
        course = Course(length, by_hand, outside.values(), watchers, stage)
        for watcher in watchers:
            watcher.begin(scenario, world, simulator)
            writer.taps.append(watcher.take)
        for rows in building_entities(scenario):
            writer.add(rows)
        driver = Driver(simulator, world, writer, record, course, session)
        if steering and throttle:
            SteeredLoop(stage, driver, steering, throttle, signals).drive(on_progress)
        else:
            driver.drive(signals, on_progress)
    result = open_run(folder)
    if signals:
        raise Interrupted(result, signals[0])
    if not all(verdict["met"] for verdict in result.summary.get("expectations", {}).values()):
        raise ExpectationError(result, unpaced=link is not None and speed is None)
    return result


def begin_folder(
    scenario: Scenario, record: Mapping[str, Any], length: int | None, out: str | Path | None
) -> Path:
    """Make a run's folder, with its record and its scenario."""
    texts = {INFO_FILE: info_text(record)} | stored_files(scenario, record["seed"], length)
    try:
        return create_folder(None if out is None else Path(out), safe_name(scenario.name), texts)
    except OSError as error:
        raise RunError(f"{out or 'runs'}: cannot make the run folder: {error.strerror}.") from None


def checked_seed(seed: Any) -> int:
    if not hasattr(seed, "__index__") or not 0 <= seed < 2**63:
        message = f"a seed is a whole number from 0 to 2^63 - 1, not {seed!r}."
        raise InputError.at(Option.SEED, message)
    return int(seed)


def length_of(scenario: Scenario, duration: str | timedelta | None) -> int | None:
    """Microseconds, or None to run until the last script ends."""
    with at_option(Option.DURATION):
        length = scenario.spec.duration if duration is None else parse_duration(duration)
    if length is not None:
        return length
    if until := scenario.spec.until:
        return LONGEST if until.by_hand else DAY
    people = [each for each in scenario.people if each.joins is None or each.comes_to_an_end]
    sizes = [person.size for person in people]
    if not any(size.steps for size in sizes):
        message = (
            "nobody has a script, so nothing would end this run. It needs one, or a duration. "
            f"(Give {Option.SCRIPT} or {Option.DURATION}.)"
        )
        if scenario.spec.crowds or scenario.spec.radios or scenario.spec.fleet:
            message = (
                f"nothing would end this run. Give it a duration ({Option.DURATION}), or until."
            )
        raise InputError.at(scenario.file, message)
    for person in people:
        if not person.comes_to_an_end:
            message = (
                f"{person.name} goes on for ever. Give the run a duration ({Option.DURATION})."
            )
            raise InputError.at(scenario.file, message)
    sizes = [size for size in sizes if math.isfinite(size.steps)]
    if any(size.waiting > LONGEST or size.steps > limits.INSTRUCTIONS for size in sizes):
        raise InputError.at(
            scenario.file,
            f"a script runs past the limit of {limits.YEARS} years or {limits.INSTRUCTIONS:,} "
            f"instructions. Shorten it, or give the run a duration ({Option.DURATION}).",
        )
    return None


def _has_news_only_in_rows(scenario: Scenario) -> bool:
    scans = any(radio.scan for radio in scenario.spec.radios.values())
    return bool(scans or scenario.fleet or scenario.premises.things or scenario.premises.crowds)
