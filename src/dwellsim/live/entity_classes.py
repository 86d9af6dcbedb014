"""Chooses Home Assistant's component, device class, unit and state class for a sensor's property.

What a kind of sensor declares comes first. The tables here serve for the rest: a fleet's sensors,
a real log's, and kinds that declare nothing. The classes, and the units and state classes that
each allows, are those of Home Assistant's `sensor` and `binary_sensor` components.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from dwellsim.live.payloads import as_text
from dwellsim.sensors.catalogue import usual_displays

#: The payload that makes an entity's state unknown.
_UNKNOWN = "None"
_LONGEST_STATE = 255
_PULSE_S = 10

#: The states that Home Assistant's "off" and "on" stand for.
_STATE_PAIRS = (
    ("OFF", "ON"),
    ("CLEAR", "ALARM"),
    ("CLOSED", "OPEN"),
    ("PRESENT", "ABSENT"),
    ("NO", "YES"),
)
#: The unit of each of our own sensors whose description of a property is not just its unit.
_UNITS_IN_WORDS = {
    "litres a minute": "L/min",
    "litres a second now": "L/s",
    "litres since the start": "L",
    "litres in this flush": "L",
    "How many are there": "people",
    "distance in tiles to the centre of its physical area": "tiles",
}
#: Home Assistant writes "micro" with the Greek letter, and takes the micro sign for it too.
_MICROGRAMS = ("\N{GREEK SMALL LETTER MU}g/m³", "\N{MICRO SIGN}g/m³")
#: Units that tell the device class whatever the property is called.
_CLASS_BY_UNIT = {
    unit: device_class
    for device_class, units in {
        "temperature": ("°C", "°F", "K"),
        "illuminance": ("lx",),
        "power": ("mW", "W", "kW", "MW"),
        "voltage": ("mV", "V"),
        "current": ("mA", "A"),
        "signal_strength": ("dBm",),
        "volume_flow_rate": ("L/s", "L/min", "L/h", "m³/h"),
        "pressure": ("Pa", "hPa", "kPa", "bar", "mmHg"),
        "speed": ("m/s", "km/h"),
        "blood_glucose_concentration": ("mg/dL",),
    }.items()
    for unit in units
}
#: For units that several classes share: by property, the class and the units that it allows.
_CLASS_BY_PROPERTY = {
    "humidity": ("humidity", ("%",)),
    "battery": ("battery", ("%",)),
    "co2": ("carbon_dioxide", ("ppm",)),
    "co": ("carbon_monoxide", ("ppm", "mg/m³", *_MICROGRAMS)),
    "no2": ("nitrogen_dioxide", ("ppm", *_MICROGRAMS)),
    "pm25": ("pm25", _MICROGRAMS),
    "pm10": ("pm10", _MICROGRAMS),
    "consumed_water": ("water", ("L", "m³")),
    "energy": ("energy", ("Wh", "kWh", "MWh")),
    "flush_amount": ("volume", ("L",)),
}
#: By device class. Any other number is a "measurement", which these classes do not allow.
_STATE_CLASSES = {"water": "total_increasing", "energy": "total_increasing", "volume": None}
#: Numbers that only name something, so that a mean of them says nothing.
_LABELS = ("channel",)


class EntityClass(NamedTuple):
    """How one property appears in Home Assistant."""

    component: str
    config: dict[str, Any]
    #: Of a binary sensor: the values that are "off" and "on". One that only pulses has none.
    states: tuple[str, ...] = ()

    @property
    def pulses(self) -> bool:
        return "off_delay" in self.config

    def state(self, value: object) -> str:
        """The payload for a value. Home Assistant refuses a long one."""
        if self.pulses:
            return "ON"
        if self.states:
            return dict(zip(self.states, ("OFF", "ON"), strict=False)).get(str(value), _UNKNOWN)
        text = as_text(value)
        if text in ("", "null") or ("state_class" in self.config and isinstance(value, str)):
            return _UNKNOWN
        return text if len(text) <= _LONGEST_STATE else f"{text[: _LONGEST_STATE - 1]}…"


def entity_class(about: Mapping[str, Any], quantity: str, imported: bool) -> EntityClass:
    """How to show one property. `about` is a sensor's entry in run.json.

    A sensor that was `imported` from a real log need not use the two states of its type.
    """
    description = about["properties"][quantity]
    if quantity == "triggered":
        return EntityClass("binary_sensor", {"device_class": "occupancy", "off_delay": _PULSE_S})
    states = tuple(about["states"]) if quantity == next(iter(about["properties"])) else ()
    if not states and not imported:
        named = set(description.split(" or "))
        states = next((pair for pair in _STATE_PAIRS if set(pair) == named), ())
    declared = about.get("display", {}).get(quantity, {})
    if states:
        usual = usual_displays().get(quantity, {})
        # The class of a number does not suit two states.
        classes = (each.get("device_class") for each in (declared, usual) if "unit" not in each)
        device_class = next(filter(None, classes), None)
        return EntityClass("binary_sensor", _given(device_class=device_class), states)

    first = about["initial"][quantity]
    unit = about["unit"] if "unit" in about else declared.get("unit", _unit_in(description))
    is_number = "unit" in about or unit is not None or isinstance(first, int | float)
    if not is_number or isinstance(first, str) or quantity in _LABELS:
        return EntityClass("sensor", {})
    by_property, units = _CLASS_BY_PROPERTY.get(quantity, (None, ()))
    guessed = by_property if unit in units else _CLASS_BY_UNIT.get(unit or "")
    device_class = declared.get("device_class") or guessed
    state_class = _STATE_CLASSES.get(device_class or "", "measurement")
    config = _given(device_class=device_class, unit_of_measurement=unit, state_class=state_class)
    return EntityClass("sensor", config)


def _unit_in(description: str) -> str | None:
    """A plug-in's property has a unit if its description starts with one, as in "°F, outdoors"."""
    if description in _UNITS_IN_WORDS:
        return _UNITS_IN_WORDS[description]
    start = description.partition(",")[0].strip()
    shared = any(start in units for _, units in _CLASS_BY_PROPERTY.values())
    return start if shared or start in _CLASS_BY_UNIT else None


def _given(**config: str | None) -> dict[str, Any]:
    return {key: value for key, value in config.items() if value}
