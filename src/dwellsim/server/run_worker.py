"""What the worker process of one run does: `work` is its job, and the rest answers the server.

Each process makes one run, so its state is the module's.
"""

from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from dwellsim.core.errors import InputError, RunError, at_option
from dwellsim.core.options import Option, spelling
from dwellsim.core.specs import parse_duration
from dwellsim.engine.expectations import ExpectationError
from dwellsim.engine.inputs import recorded_inputs
from dwellsim.engine.running import Interrupted, run
from dwellsim.live.link import Mqtt
from dwellsim.options.running import BrokerOptions
from dwellsim.runs import open_run
from dwellsim.scenario import Scenario, load
from dwellsim.server.orders import RunControl, RunOrder
from dwellsim.server.so_far import SavingSteering
from dwellsim.server.spelling import for_studio
from dwellsim.server.views.live_frames import LiveFrames

_frames = LiveFrames()
_steering = SavingSteering(watcher=_frames)
_started: Future[tuple[str, str]] = Future()
#: The first lines that the terminal would print about the broker.
_link_lines: list[str] = []


def prepare() -> None:
    """Does nothing, but the worker imports this module and the models in order to call it."""


def work(order: RunOrder) -> None:
    _steering.set_speed(order.speed)
    if order.paused:
        _steering.pause()
    _steering.call(lambda: _announce_start(order))
    # run.json tells of an unmet expectation and of an interruption.
    with spelling(for_studio), suppress(ExpectationError, Interrupted):
        link = _link(order)
        scenario, inputs = _loaded(order)
        given = order.model_dump(include={"seed", "duration", "cosim"})
        run(scenario, **given, link=link, inputs=inputs, steering=_steering)


def started() -> Future[tuple[str, str]]:
    """The name of the run's folder, once it has one, and what its first step waits for."""
    return _started


def frame() -> Future[bytes]:
    """Everything as it is now, as JSON."""

    def encode() -> bytes:
        live = {"paused": _steering.paused, "speed": _steering.speed}
        return to_json(_frames.frame() | {"live": live}, inf_nan_mode="null")

    return _steering.call(encode)


def edit(change: dict[str, Any]) -> Future[int]:
    """The time at which the edit took effect."""
    return _steering.edit(change)


def control(wanted: RunControl) -> Future[int]:
    """The time at which it was done."""
    if "speed" in wanted.model_fields_set:
        _steering.set_speed(wanted.speed)
    if wanted.do == "step":
        with at_option("length"):
            return _steering.step(parse_duration(wanted.length))
    if wanted.do:
        getattr(_steering, wanted.do)()
    return _steering.call(lambda: _steering.now)


def _announce_start(order: RunOrder) -> None:
    assert _steering.folder is not None
    waiting = (
        ". ".join(["Waiting for a program to connect", *_link_lines]) if order.lockstep else ""
    )
    _started.set_result((_steering.folder.name, waiting))


def _keep_link_line(line: str) -> None:
    if not _started.done():
        _link_lines.append(line)


def _link(order: RunOrder) -> Mqtt | None:
    if order.mqtt is not None:
        options = order.model_dump(include=set(BrokerOptions.fields()))
        return Mqtt(order.mqtt, notify=_keep_link_line, **options)
    if order.lockstep:
        raise InputError.at(Option.LOCKSTEP, f"this needs a broker. Give one in {Option.MQTT}.")
    return None


def _loaded(order: RunOrder) -> tuple[Scenario, Path | None]:
    """With the run whose inputs are fed in again, if any."""
    options = order.model_dump(include={"script", "settings", "plugins", "duration"})
    if order.zigbee2mqtt is not None:
        options["settings"] |= {"mqtt.zigbee2mqtt": order.zigbee2mqtt}
    scenario = load(order.scenario, **options)
    if not order.repeats:
        return scenario, None
    earlier = open_run(order.scenario)
    if not order.settings:  # a run's own scenario has its parameters filled in
        scenario = replace(scenario, parameters=earlier.info["parameters"])
    try:
        recorded_inputs(earlier)
    except RunError:
        return scenario, None
    return scenario, earlier.path
