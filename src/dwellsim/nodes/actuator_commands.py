"""Reads a command to an actuator, and says which parts of it cannot be obeyed, and why."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dwellsim.core.errors import quoted
from dwellsim.core.units import SECOND
from dwellsim.core.values import as_number, decode, is_number
from dwellsim.space.actuators import FULL_BRIGHTNESS, Actuator

TOGGLE = "TOGGLE"
MODES = ("off", "auto", "heat")
_LONGEST_ON_TIME_S = 6_553  # Zigbee counts it in tenths of a second, in 16 bits
_READ_FIRST = {"state": -2, "value": -1}
_KEYS = {
    "light": (
        *("state", "value", "brightness", "brightness_percent", "brightness_step"),
        *("brightness_step_onoff", "on_time"),
    ),
    "switch": ("state", "value", "on_time"),
    "thermostat": ("setpoint", "mode", "state", "value"),
}


class ActuatorCommand(NamedTuple):
    """A message to an actuator. `fields` has its keys and values as the sender wrote them."""

    topic: str
    actuator: str
    fields: Mapping[str, object]
    #: Our name for each key that the sender's dialect has for this actuator; None for our own.
    keys: Mapping[str, str] | None = None
    #: Why parts of the message have been left out already.
    refusals: tuple[str, ...] = ()


@dataclass
class ActuatorChange:
    """What a command asks for. What is None stays as it is."""

    #: ON, OFF or TOGGLE; or for an actuator that is not switched, also a level.
    state: float | str | None = None
    settings: dict[str, float | str] = field(default_factory=dict)
    #: What is added to a light's brightness, and whether that may switch it on and off.
    step: int = 0
    step_switches: bool = False
    #: After this many microseconds it goes off again.
    on_for: int | None = None


def own_keys(actuator: Actuator) -> tuple[str, ...]:
    """The keys that a command to this actuator may have."""
    return _KEYS.get(actuator.type, ("state", "value"))


def fields_in(payload: str, key: str | None = None) -> dict[str, object]:
    """The keys and values of a payload. A bare value is that of `key`, by default `state`."""
    given = decode(payload)
    return given if isinstance(given, dict) and key is None else {key or "state": given}


def read_command(
    command: ActuatorCommand, actuator: Actuator
) -> tuple[ActuatorChange | None, list[str]]:
    """The change, if any part can be obeyed; and a sentence for each part that cannot."""
    keys = command.keys or {key: key for key in own_keys(actuator)}
    change, refusals, obeyed = ActuatorChange(), list(command.refusals), set()
    #: The key that has set each thing, and what it asked for.
    setters: dict[str, tuple[str, ActuatorChange]] = {}
    ranks = {key: _READ_FIRST.get(keys.get(key, ""), 0) for key in command.fields}
    for key, value in sorted(command.fields.items(), key=lambda item: ranks[item[0]]):
        if key == "transition":
            refusals.append('"transition" is not simulated: a change takes no time.')
        elif key not in keys:
            known = ", ".join(keys)
            refusals.append(f"{quoted(command.actuator)} has no {quoted(key)}. It takes {known}.")
            if actuator.type == "heater" and key.endswith("setpoint"):
                refusals.append("For a setpoint, give it the type thermostat.")
        elif keys[key] == "state" and value is None and len(command.fields) > 1:
            obeyed.add("no state")  # Zigbee2MQTT's way to dim without switching on
        else:
            try:
                _read_part(part := ActuatorChange(), keys[key], value, actuator)
            except ValueError as wanted:
                taker = command.actuator if len(command.fields) == 1 and key == "state" else key
                refusals.append(f"{quoted(taker)} takes {wanted}, not {shown(value)}.")
                continue
            targets = _targets(keys[key], part)
            earlier = (setters[target] for target in targets if target in setters)
            if other := next((name for name, asked in earlier if asked != part), None):
                refusals.append(f"{quoted(key)} contradicts {quoted(other)}. Send one of them.")
                continue
            _read_part(change, keys[key], value, actuator)
            obeyed.add(keys[key])
            # A plain ON leaves it to another key to say how far on.
            is_plain_on = keys[key] == "state" and actuator.takes_states and as_number(value) == 1
            setters |= dict.fromkeys(["on"] if is_plain_on else targets, (key, part))
    if not command.fields and not refusals:
        refusals.append("it holds no command.")
    if obeyed & {"brightness", "brightness_percent"} and "no state" not in obeyed:
        change.state = change.state or ("ON" if change.settings["brightness"] else "OFF")
    if change.settings.get("brightness") == 0:  # a light that is off keeps its brightness
        change.settings = {"brightness": 1} if change.state == "ON" else {}
    if change.step and change.state not in (None, "ON"):
        key = setters["brightness"][0]
        change.step = 0
        refusals.append(f"{quoted(key)} needs the state ON, or no state.")
    change.step_switches &= change.state is None
    if change.on_for and change.state != "ON":
        change.on_for = None
        refusals.append('"on_time" needs the state ON.')
    return change if obeyed - {"no state"} else None, refusals


def shown(value: object) -> str:
    """A value of a payload, for a message."""
    if is_number(value):
        return quoted(f"{value:g}")
    return quoted(value if isinstance(value, str) else json.dumps(value))


def set_level(change: ActuatorChange, level: float, given: object, actuator: Actuator) -> None:
    """`level` is what `given` amounts to. A number dims a light, and a word does not."""
    change.state = ("ON" if level else "OFF") if actuator.switched else level
    if actuator.type == "light" and level and is_number(given):
        change.settings["brightness"] = max(round(level * FULL_BRIGHTNESS), 1)


def number_within(value: object, least: float, most: float) -> float:
    """A number, also in a text. Raises ValueError with what it should have been."""
    number: Any = decode(value) if isinstance(value, str) else value
    if not (is_number(number) and least <= number <= most):
        raise ValueError(f"a number from {least:g} to {most:g}")
    return float(number)


def _targets(key: str, part: ActuatorChange) -> list[str]:
    """What one key sets, which no other key of the command may set to something else."""
    is_dimmed = part.settings.get("brightness", FULL_BRIGHTNESS) != FULL_BRIGHTNESS
    sets = {
        "state": part.state is not None,
        "on": part.state in ("OFF", TOGGLE, 0),
        "brightness": key.startswith("brightness") or is_dimmed,
    }
    return [target for target, is_set in sets.items() if is_set]


def _read_part(change: ActuatorChange, key: str, value: object, actuator: Actuator) -> None:
    """Raises ValueError with what the value should have been."""
    if key == "brightness":  # many programs count to 255
        change.settings[key] = min(round(number_within(value, 0, 255)), FULL_BRIGHTNESS)
    elif key == "brightness_percent":
        change.settings["brightness"] = round(number_within(value, 0, 100) * FULL_BRIGHTNESS / 100)
    elif key.startswith("brightness_step"):
        change.step = round(number_within(value, -255, 255))
        change.step_switches = key.endswith("onoff")
    elif key == "on_time":
        change.on_for = round(number_within(value, 0, _LONGEST_ON_TIME_S) * SECOND)
    elif key == "mode":
        if str(value).lower() not in MODES:
            raise ValueError("off, auto or heat")
        change.settings[key] = str(value).lower()
    elif not actuator.takes_states:
        change.state = number_within(value, *actuator.scale)
    elif str(value).upper() == TOGGLE:
        change.state = TOGGLE
    else:
        given = decode(value) if isinstance(value, str) else value
        if (level := as_number(given)) is None or not 0 <= level <= 1:
            raise ValueError("ON, OFF, TOGGLE or a number from 0 to 1")
        set_level(change, level, given, actuator)
