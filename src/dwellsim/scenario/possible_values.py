"""Finds the tests that no value of their sensor, actuator or port can pass."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dwellsim.core.conditions import ValueRange, ValueTest, parse_value, split_name
from dwellsim.core.errors import KeyPath, SourceLocation, quoted
from dwellsim.nodes import kinds
from dwellsim.people.conditions import Condition
from dwellsim.people.first_times import steps_in
from dwellsim.people.steps import If
from dwellsim.sensors.gauges import Gauge
from dwellsim.world.checking import Finding

if TYPE_CHECKING:
    from dwellsim.scenario.checked import Scenario

_LABEL = re.compile(r"(.*?):(\d+)(?::\d+)?: ")


def hopeless_tests(scenario: "Scenario") -> Iterator[Finding]:
    """Where each is, and why. Nothing is said of plug-ins, whose values are not known."""
    ranges = _Ranges(scenario)
    for path, name, values, test in _tests(scenario, ranges):
        if values and (cause := values.objection(name, test)):
            advice = "" if values.states or not test.equals else " Test it with above or below."
            yield path, f"this can never hold: {cause}{advice}"
    sensors = scenario.equipment.sensors
    for expectation in scenario.equipment.expectations:
        for check in expectation.when if expectation.spec.held else ():
            if check.key[1] and check.key[0] in sensors and sensors[check.key[0]].pulses:
                yield (
                    ("expect", expectation.name, "for"),
                    f"a reading of {quoted(check.name)} lasts no time, so it never holds that "
                    "long. Take out `for`, or use a motion sensor.",
                )
    for label, (key, test) in _script_conditions(scenario):
        values = ranges.of_sensor(*key[1:]) if key[0] == "sensor" else None
        if values and (found := _LABEL.match(label)):
            is_first = key[2] == next(iter(sensors[key[1]].properties))
            if cause := values.objection(key[1] if is_first else f"{key[1]}.{key[2]}", test):
                yield SourceLocation(found[1], int(found[2])), cause


class _Ranges:
    """Looks up the values of a scenario's sensors, actuators and ports. None is for unknown."""

    def __init__(self, scenario: "Scenario") -> None:
        self.spec, self.equipment = scenario.spec, scenario.equipment
        self.nodes = {
            name: node for group, node in self.spec.nodes.items() for name in node.names(group)
        }

    def of_sensor(self, name: str, quantity: str | None) -> ValueRange | None:
        """A gauge declares its values. Our other kinds say "A or B", "1 to 4" or "always 1"."""
        sensor = self.spec.sensors.get(name)
        if isinstance(sensor, Gauge) and quantity in (None, sensor.quantity()):
            return ValueRange(sensor.states, *sensor.scale, has_on=False)
        if sensor is None or not type(sensor).__module__.startswith("dwellsim."):
            return None
        about = sensor.properties.get(quantity or next(iter(sensor.properties)))
        if about is None or "JSON" in about:
            return None
        if re.fullmatch(r"[A-Z]+( or [A-Z]+)+", about):
            return ValueRange(tuple(about.split(" or ")))
        if not sensor.faults and about == "always 1":
            return ValueRange((1,))
        if not sensor.faults and (span := re.fullmatch(r"(\d+) to (\d+)", about)):
            return ValueRange(low=int(span[1]), high=int(span[2]))
        return ValueRange()

    def of_reading(self, name: str) -> ValueRange | None:
        """`name` is SENSOR or SENSOR.PROPERTY."""
        return self.of_sensor(*split_name(name, self.equipment.sensors))

    def of_source(self, node: str, name: str) -> ValueRange | None:
        """`name` is an input of a model in that node."""
        models = self.nodes[node].models
        model = models.get(split_name(name, models)[0])
        if model is None:
            return self.of_reading(name)
        if isinstance(model, kinds.RelaySpec):
            return ValueRange(("ON", "OFF"))
        if isinstance(model, kinds.RuleSpec):
            return ValueRange((parse_value(model.then), parse_value(model.otherwise)))
        if isinstance(model, kinds.MotorSpec):
            return ValueRange(low=0, high=1)
        gives_numbers = kinds.AdcSpec | kinds.PidSpec | kinds.PlantSpec | kinds.ListenerSpec
        return ValueRange() if isinstance(model, gives_numbers) else None

    def of_expected(self, name: str) -> ValueRange | None:
        if split_name(name, self.equipment.sensors)[0] in self.equipment.sensors:
            return self.of_reading(name)
        if actuator := self.equipment.actuators.get(name):
            return None if actuator.switched else ValueRange((), *actuator.scale)
        node, _, port = name.partition(".")
        return self.of_source(node, port) if node in self.nodes else None


def _tests(
    scenario: "Scenario", ranges: _Ranges
) -> Iterator[tuple[KeyPath, str, ValueRange | None, ValueTest]]:
    spec = scenario.spec
    of_readings: list[tuple[KeyPath, dict[str, ValueTest]]] = [
        (("alerts", name, "when"), alert.when) for name, alert in spec.alerts.items()
    ]
    of_readings += [(("until", "reading"), spec.until.reading)] if spec.until else []
    for name, pattern in spec.forecast.patterns.items() if spec.forecast else ():
        of_readings.append((("forecast", "patterns", name, "reading"), pattern.reading))
    for path, tests in of_readings:
        yield from (((*path, n), n, ranges.of_reading(n), test) for n, test in tests.items())
    for name, expectation in spec.expect.items():
        for key in ("when", "then", "always"):
            for subject, test in getattr(expectation, key).items():
                yield ("expect", name, key, subject), subject, ranges.of_expected(subject), test
    for group, node in spec.nodes.items():
        for name, rule in node.models.items() if node.names(group) else ():
            if isinstance(rule, kinds.RuleSpec):
                yield from _rule_tests(
                    ("nodes", group, "models", name), rule, node.names(group)[0], ranges
                )


def _rule_tests(
    path: KeyPath, rule: kinds.RuleSpec, node: str, ranges: _Ranges
) -> Iterator[tuple[KeyPath, str, ValueRange | None, ValueTest]]:
    for source in rule.input:
        if isinstance(source, str):
            yield path, source, ranges.of_source(node, source), rule.test()


def _script_conditions(scenario: "Scenario") -> Iterator[tuple[str, Condition]]:
    """Each with the label of its block, which begins with its place in the script."""
    for person in scenario.people:
        if any(key[0] == "sensor" for key in person.keys):
            for trigger, block in person.handlers:
                if isinstance(trigger, Condition):
                    yield block.label, trigger
            steps = steps_in(*person.blocks, *(block for _, block in person.handlers))
            yield from ((step.then.label, step.condition) for step in steps if isinstance(step, If))
