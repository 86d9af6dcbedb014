"""Reads the payloads of Zigbee2MQTT's `/set` and `/get`, and turns them into our own commands."""

from collections.abc import Mapping

from dwellsim.core.errors import quoted
from dwellsim.core.values import decode, is_number
from dwellsim.nodes.actuator_commands import (
    TOGGLE,
    ActuatorCommand,
    fields_in,
    number_within,
    own_keys,
    shown,
)
from dwellsim.nodes.command_topics import Decoded, sensor_command
from dwellsim.nodes.zigbee.devices import ZigbeeDevice
from dwellsim.nodes.zigbee.exposes import GETTABLE, SETPOINT, SETTABLE
from dwellsim.space.actuators import Actuator
from dwellsim.world.ignored_commands import IgnoredCommand

#: The payloads that Zigbee2MQTT takes for a state, although they are not JSON.
_BARE_STATES = ("on", "off", "toggle", "open", "close", "stop", "lock", "unlock")
_SWITCH_STATES = "ON, OFF or TOGGLE"
_ANGLES = {"OPEN": 0.0, "CLOSE": 90.0}


def fields_of(payload: str, key: str | None) -> dict[str, object]:
    """`key` is the topic's level after `set` or `get`. Raises ValueError for what is not JSON."""
    if key or payload.lower() in _BARE_STATES or isinstance(decode(payload), dict):
        return fields_in(payload, key)
    raise ValueError(f'{quoted(payload)} is not a JSON object, such as {{"state": "ON"}}.')


def refusals_of_get(device: ZigbeeDevice, fields: Mapping[str, object]) -> list[str]:
    """A sentence for each key that cannot be asked for."""
    known = [key for key, each in device.keys.items() if each["access"] & GETTABLE]
    others = f"It answers for {', '.join(known)}." if known else "It sleeps between its reports."
    name = quoted(device.friendly_name)
    return [f"{name} cannot be asked for {quoted(k)}. {others}" for k in fields if k not in known]


def decode_set(
    topic: str, device: ZigbeeDevice, fields: Mapping[str, object], actuator: Actuator | None
) -> list[Decoded]:
    """What to tell the controller of the actuators."""
    decoded: list[Decoded] = []
    if device.active and "command" in fields:
        decoded.append(sensor_command(topic, device.active[0], fields["command"], device.active[1]))
        fields = {key: value for key, value in fields.items() if key != "command"}
        if not fields:
            return decoded
    keys, usable, refusals = _keys_of(device, actuator), {}, []
    for key, value in fields.items():
        if key in device.keys and not device.keys[key]["access"] & SETTABLE:
            why = "is not simulated" if key in device.model.fixed else "can only be read"
            refusals.append(f"{quoted(key)} {why}.")
        elif actuator is None:
            refusals.append(f"{quoted(device.friendly_name)} has no {quoted(key)} to set.")
        else:
            try:
                usable[key] = _our_value(device, key, value) if key in keys else value
            except ValueError as wanted:
                refusals.append(f"{quoted(key)} takes {wanted}, not {shown(value)}.")
    if usable == {"state": None}:  # null only keeps another key from switching it
        usable = {}
        refusals.append(f'"state" takes {_SWITCH_STATES}, not {shown(None)}.')
    if device.actuator is None:
        return [*decoded, IgnoredCommand(topic, " ".join(refusals) or "it holds no command.")]
    return [*decoded, ActuatorCommand(topic, device.actuator, usable, keys, tuple(refusals))]


def _keys_of(device: ZigbeeDevice, actuator: Actuator | None) -> dict[str, str]:
    """Our name for each key that the device takes."""
    if actuator is None:
        return {}
    if device.kind == "thermostat":
        return {SETPOINT: "setpoint", "system_mode": "mode"}
    if device.kind == "light":
        return {key: key for key in own_keys(actuator) if key != "value"}
    further = {"switch": {"on_time": "on_time"}, "blind": {"position": "value"}}
    return {"state": "state"} | further.get(str(device.kind), {"level": "value"})


def _our_value(device: ZigbeeDevice, key: str, value: object) -> object:
    """Raises ValueError with what the value should have been."""
    if key == "position":
        return 90 * (1 - number_within(value, 0, 100) / 100)
    if key == "state" and device.kind == "blind":
        if str(value).upper() not in _ANGLES:
            raise ValueError("OPEN or CLOSE, since a blind moves at once")
        return _ANGLES[str(value).upper()]
    if key == "state" and value is not None and str(value).upper() not in ("ON", "OFF", TOGGLE):
        raise ValueError(_SWITCH_STATES)
    number = decode(value) if isinstance(value, str) else value
    if key == SETPOINT and isinstance(number, int | float) and is_number(number):
        limits = device.keys[key]["value_min"], device.keys[key]["value_max"]
        return int(number_within(number, *limits) * 2 + 0.5) / 2
    return value
