"""Checks the names and values that a test gives a home."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from dwellsim.core.conditions import ValueRange, ValueTest, check_states, parse_value, split_name
from dwellsim.core.errors import InputError, Problems, SourceLocation, at_option, quoted, unknown
from dwellsim.core.specs.base import checked
from dwellsim.core.values import encode, is_number
from dwellsim.nodes.possible_values import actuator_values
from dwellsim.nodes.zigbee.exposes import SETPOINT
from dwellsim.scenario import Scenario
from dwellsim.sensors.possible_values import possible_values

#: The keys of commands that stand for an actuator's own value, or for one of its settings.
_THERMOSTAT_KEYS = {"setpoint": "", SETPOINT: "", "system_mode": ".mode"}


class HomeNames:
    """The names of a home's sensors, devices and actuators, and the values that each can have.

    `sensors` are as in run.json. Each method raises InputError for what it does not know.
    """

    def __init__(self, scenario: Scenario, sensors: Mapping[str, Mapping[str, Any]]) -> None:
        self.scenario, self.sensors, self.actuators = scenario, sensors, scenario.nodes.actuators

    def own_name(self, name: str) -> str:
        """The run's name for DEVICE.PROPERTY or THERMOSTAT.setpoint. Any other name is kept."""
        owner, _, key = name.rpartition(".")
        if name in self.sensors or key in self.sensors.get(owner, {}).get("properties", ()):
            return name
        for sensor in self._parts_of(owner):
            if key in self.sensors[sensor]["properties"]:
                return f"{sensor}.{key}"
        if (actuator := self.actuators.get(owner)) and owner not in self.sensors:
            if actuator.type == "thermostat" and key in _THERMOSTAT_KEYS:
                return owner + _THERMOSTAT_KEYS[key]
            if key == "state" and actuator.switched:
                return owner
        return name

    def to_fail(self, name: str, fault: str) -> list[str]:
        """The sensors that get the fault. A dropout of a device is one of all its sensors."""
        parts, sensor = self._parts_of(name), split_name(self.own_name(name), self.sensors)[0]
        if len(parts) == 1 or (parts and fault == "dropout"):
            return parts
        if sensor in self.sensors:
            return [self._property(name)[0]]
        if parts:
            message = f"{fault} is a fault of one sensor. Name one of: {', '.join(parts)}."
        elif name in self.actuators:
            message = f"{quoted(name)} is an actuator with no sensor, and only sensors have faults."
        else:
            devices = (about.get("device", each) for each, about in self.sensors.items())
            message = unknown("sensor or device", name, [*self.sensors, *devices])
        raise InputError.at("sensor", message)

    def reading(self, name: str, value: object) -> tuple[str, dict[str, Any]]:
        """The sensor and the values of a made-up reading. A number may be beyond the scale."""
        sensor, quantity = self._property(name)
        values = self._sensor_values(sensor, quantity)
        with at_option("value"):
            value = _without_bool(name, value, values)
            if values is None:
                return sensor, {quantity: value}
            if isinstance(value, str):
                value = parse_value(value)
            elif isinstance(value, Real) and not isinstance(value, int):
                value = float(value)
            for state in values.states:
                if value == state or str(value).casefold() == str(state).casefold():
                    return sensor, {quantity: state}
            if values.states or not is_number(value):
                raise ValueError(f"{quoted(name)} is {values}, never {quoted(value)}.")
        return sensor, {quantity: value}

    def test(self, name: str, wanted: object) -> ValueTest:
        """The test that `wanted` stands for, unless its result is the same for every value."""
        values = self._values(self.own_name(name))
        given = wanted if isinstance(wanted, Mapping) else {"is": wanted}
        with at_option("wanted"):
            given = {key: _without_bool(name, each, values) for key, each in given.items()}
        test = checked(ValueTest, given, Problems(lambda path: SourceLocation("wanted")))
        assert test is not None
        if values is None:
            return test
        with at_option("wanted"):
            check_states(name, test, [each for each in values.states if isinstance(each, str)])
            if objection := values.objection(name, test):
                raise ValueError(objection)
            if len(values.states) > 1 and all(map(test.passes, values.states)):
                raise ValueError(f"{quoted(name)} is {values}, and each of those is {test}.")
        return test

    def _parts_of(self, device: str) -> list[str]:
        return [name for name, about in self.sensors.items() if about.get("device", name) == device]

    def _property(self, name: str) -> tuple[str, str]:
        sensor, quantity = split_name(self.own_name(name), self.sensors)
        if sensor not in self.sensors:
            raise InputError.at("sensor", unknown("sensor", name, self.sensors))
        known = list(self.sensors[sensor]["properties"])
        if (quantity := quantity or known[0]) not in known:
            raise InputError.at("sensor", unknown(f"property of {sensor}", quantity, known))
        return sensor, quantity

    def _values(self, name: str) -> ValueRange | None:
        sensor, quantity = split_name(name, self.sensors)
        known = list(self.sensors[sensor]["properties"]) if sensor in self.sensors else []
        if known and quantity in (None, *known):
            return self._sensor_values(sensor, quantity or known[0])
        if name in self.scenario.nodes.openings:
            return ValueRange(("OPEN", "CLOSED"))
        return actuator_values(self.actuators, name)

    def _sensor_values(self, sensor: str, quantity: str) -> ValueRange | None:
        about = self.sensors[sensor]
        if about["states"] and quantity == next(iter(about["properties"])):
            return ValueRange(tuple(reversed(about["states"])))
        return possible_values(self.scenario.spec.sensors, sensor, quantity)


def _without_bool(name: str, value: object, values: ValueRange | None) -> object:
    """True is ON. For other states it is unclear: Zigbee2MQTT's `contact` is true when closed."""
    if not isinstance(value, bool) or values is None:
        return value
    if encode(value) not in values.states:
        raise ValueError(f"{value} stands for {encode(value)}, and {quoted(name)} is {values}.")
    return encode(value)
