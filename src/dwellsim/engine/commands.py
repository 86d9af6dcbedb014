"""Checks a command from Python, and turns it into the MQTT message that a device would send."""

import json
from collections.abc import Mapping, Sequence

import numpy as np

from dwellsim.core.errors import InputError, at_option, quoted, unknown
from dwellsim.core.specs import format_duration
from dwellsim.core.values import as_number, decode, encode
from dwellsim.messages.mqtt import Publish
from dwellsim.nodes.actuator_commands import TOGGLE, ActuatorCommand, fields_in, read_command
from dwellsim.scenario import Scenario
from dwellsim.space.actuators import Actuator


def command_message(scenario: Scenario, name: str, value: object, now: int) -> Publish:
    """Raises InputError if nothing of that name can be set to that value."""
    checked_nodes, value = scenario.nodes, value.item() if isinstance(value, np.generic) else value
    owner, _, setting = name.rpartition(".")
    if name not in checked_nodes.actuators and owner in checked_nodes.actuators:
        name, value = owner, {setting: value}
    sensor, actuator = checked_nodes.sensors.get(name), checked_nodes.actuators.get(name)
    if actuator and now < actuator.installed:
        when = format_duration(actuator.installed)
        raise InputError.at("name", f"{name} is installed only {when} after the start.")
    with at_option("value"):
        if actuator and (fields := _fields_of(value, actuator)) is not None:
            family, payload = "actuators", json.dumps(fields, default=float)
            command = ActuatorCommand("", name, fields_in(payload))
            if refusals := read_command(command, actuator)[1]:
                raise ValueError(" ".join(refusals))
        elif actuator and actuator.switched:
            family, payload = "actuators", _state(name, value, "OFF", "ON")
        elif actuator:
            family, payload = "actuators", _level(name, value, actuator)
        elif sensor and sensor.commands:
            family, payload = "sensors", _word(name, value, sensor.commands)
        elif name in checked_nodes.openings:
            family, payload = "openings", _state(name, value, "CLOSED", "OPEN")
        elif name in _things(scenario):
            from dwellsim.fleet.moving import ACTIONS

            family, payload = "things", _word(name, value, ACTIONS)
        else:
            raise InputError.at("name", _cannot_set(scenario, name))
    return Publish(checked_nodes.topics.own(family, name, "set"), payload, False)


def _fields_of(value: object, actuator: Actuator) -> dict[str, object] | None:
    """The keys and values of a command that is more than a state or a level; or else None."""
    if isinstance(value, Mapping):
        return dict(value)
    dims = actuator.type == "light" and 0 < (_number(value) or 0) < 1
    return {"state": value} if dims or str(value).upper() == TOGGLE else None


def _number(value: object) -> float | None:
    """A number, also in a text; or 1 and 0 for true and false, and for states such as ON."""
    return as_number(decode(value) if isinstance(value, str) else value)


def _state(name: str, value: object, off: str, on: str) -> str:
    if (number := _number(value)) not in (0, 1):
        raise ValueError(f'{name} takes "{on}" or "{off}", or True or False, not {quoted(value)}.')
    return on if number else off


def _level(name: str, value: object, actuator: Actuator) -> str:
    number, (least, most) = _number(value), actuator.scale
    is_state = isinstance(decode(value) if isinstance(value, str) else value, str | bool)
    if number is None or not least <= number <= most or (is_state and not actuator.takes_states):
        raise ValueError(f"{name} takes a number from {least} to {most}, not {quoted(value)}.")
    return repr(number)


def _word(name: str, value: object, choices: Sequence[str]) -> str:
    given = encode(value) if isinstance(value, bool) else str(value)
    for choice in choices:
        if choice.casefold() == given.casefold():
            return choice
    raise ValueError(unknown(f"command of {name}", given, choices))


def _things(scenario: Scenario) -> list[str]:
    groups = scenario.fleet.things if scenario.fleet else ()
    return [name for group in groups for name in group.names()]


def _cannot_set(scenario: Scenario, name: str) -> str:
    checked_nodes = scenario.nodes
    if name in checked_nodes.sensors:
        return f"the sensor {quoted(name)} only measures, and takes no commands."
    active = [each for each, sensor in checked_nodes.sensors.items() if sensor.commands]
    known = [*checked_nodes.actuators, *active, *checked_nodes.openings, *_things(scenario)]
    return unknown("actuator, door, window or active sensor", name, known)
