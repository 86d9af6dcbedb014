"""Zigbee2MQTT's name for each sensor's property, and the `exposes` of a device's keys."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from dwellsim.nodes.actuator_commands import MODES, TOGGLE
from dwellsim.space.actuators import FULL_BRIGHTNESS, SETPOINTS

Expose = dict[str, Any]

#: The bits of an expose's `access`.
PUBLISHED, SETTABLE, GETTABLE = 1, 2, 4
READABLE, ALL = PUBLISHED | GETTABLE, PUBLISHED | SETTABLE | GETTABLE
#: The key of an event, which is sent once and not kept.
ACTION = "action"
SETPOINT = "occupied_heating_setpoint"

#: By type of sensor: the key of its first property, and its values at rest and in use.
_TWO_STATES: dict[str, tuple[str, object, object]] = {
    "motion": ("occupancy", False, True),
    "pressure": ("occupancy", False, True),
    "contact": ("contact", True, False),
    "item": ("vibration", False, True),
    "wearable": ("sos", False, True),
    "light": ("state", "OFF", "ON"),
    "switch": ("state", "OFF", "ON"),
}
_UNITS = {
    **dict.fromkeys(("temperature", "device_temperature", "local_temperature_calibration"), "°C"),
    "frost_protection_temperature": "°C",
    "pressure": "hPa",
    "detection_interval": "s",
    "occupancy_timeout": "s",
    "voltage": "V",
}


class SensedKey(NamedTuple):
    """A sensor's property as a key of a device."""

    key: str
    expose: Expose
    #: The device's value for each of the sensor's two states, if it has those.
    states: Mapping[object, object] = {}


def expose(kind: str, key: str, access: int, **more: object) -> Expose:
    label = key.replace("_", " ").capitalize()
    given = {name: value for name, value in more.items() if value is not None}
    return {"type": kind, "name": key, "label": label, "property": key, "access": access} | given


def numeric(key: str, access: int, unit: str | None, least: float, most: float) -> Expose:
    return expose("numeric", key, access, unit=unit, value_min=least, value_max=most)


def sensed_key(about: Mapping[str, Any], quantity: str, access: int) -> SensedKey:
    """`about` is a sensor's entry in run.json."""
    if quantity == "triggered":
        return SensedKey(ACTION, expose("enum", ACTION, PUBLISHED, values=[quantity]))
    if about["states"] and quantity == next(iter(about["properties"])):
        key, off, on = _TWO_STATES.get(about["type"], (quantity, False, True))
        described = expose("binary", key, access, value_on=on, value_off=off)
        return SensedKey(key, described, dict(zip(about["states"], (off, on), strict=False)))
    unit = about.get("display", {}).get(quantity, {}).get("unit")
    is_number = unit is not None or isinstance(about["initial"][quantity], int | float)
    kind = "numeric" if is_number else "text"
    return SensedKey(quantity, expose(kind, quantity, access, unit=unit))


def fixed_expose(key: str, value: object) -> Expose:
    if isinstance(value, bool):
        return expose("binary", key, PUBLISHED, value_on=True, value_off=False)
    if isinstance(value, str):
        return expose("enum", key, PUBLISHED, values=[value])
    return expose("numeric", key, PUBLISHED, unit=_UNITS.get(key))


def actuator_exposes(kind: str) -> list[Expose]:
    """`kind` is the actuator's type."""
    state = expose("binary", "state", ALL, value_on="ON", value_off="OFF", value_toggle=TOGGLE)
    switch = {"type": "switch", "features": [state]}
    if kind == "light":
        brightness = numeric("brightness", ALL, None, 0, FULL_BRIGHTNESS)
        return [{"type": "light", "features": [state, brightness]}]
    if kind == "blind":
        state = expose("enum", "state", ALL, values=["OPEN", "CLOSE", "STOP"])
        return [{"type": "cover", "features": [state, numeric("position", ALL, "%", 0, 100)]}]
    if kind == "thermostat":
        features = [
            numeric(SETPOINT, ALL, "°C", *SETPOINTS) | {"value_step": 0.5},
            expose("numeric", "local_temperature", READABLE, unit="°C"),
            expose("enum", "system_mode", ALL, values=list(MODES)),
            expose("enum", "running_state", READABLE, values=["idle", "heat"]),
        ]
        return [{"type": "climate", "features": features}]
    return [switch] if kind == "switch" else [switch, numeric("level", ALL, None, 0, 1)]


def by_key(exposes: list[Expose]) -> dict[str, Expose]:
    """Each key's expose, with those taken out that a light, switch, cover or climate holds."""
    return {each["property"]: each for top in exposes for each in top.get("features", [top])}
