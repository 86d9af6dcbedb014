"""Finds the tests of expectations and rules that no value can pass."""

from collections.abc import Iterator, Mapping

from dwellsim.core.conditions import ValueRange, parse_value, split_name
from dwellsim.core.errors import quoted
from dwellsim.nodes import kinds
from dwellsim.nodes.actuator_commands import MODES
from dwellsim.nodes.checked import CheckedNodes
from dwellsim.nodes.spec import NodeSpec
from dwellsim.space.actuators import FULL_BRIGHTNESS, Actuator
from dwellsim.world.checking import CheckContext, Finding, if_impossible


def impossible_tests(
    specs: Mapping[str, NodeSpec], checked: CheckedNodes, context: CheckContext
) -> Iterator[Finding]:
    ranges, sensors = _Ranges(specs, checked, context), checked.sensors
    for expectation in checked.expectations:
        for key in ("when", "then", "always"):
            for name, test in getattr(expectation.spec, key).items():
                path = ("expect", expectation.name, key, name)
                yield from if_impossible(path, name, ranges.of_expected(name), test)
        for check in expectation.when if expectation.spec.held else ():
            if check.key[1] and check.key[0] in sensors and sensors[check.key[0]].pulses:
                yield (
                    ("expect", expectation.name, "for"),
                    f"a reading of {quoted(check.name)} lasts no time, so it never holds that "
                    "long. Take out `for`, or use a motion sensor.",
                )
    for group, node in specs.items():
        for name, rule in node.models.items() if node.names(group) else ():
            if isinstance(rule, kinds.RuleSpec):
                path = ("nodes", group, "models", name)
                for source in (each for each in rule.input if isinstance(each, str)):
                    values = ranges.of_source(node.names(group)[0], source)
                    yield from if_impossible(path, source, values, rule.test())


def actuator_values(actuators: Mapping[str, Actuator], name: str) -> ValueRange | None:
    """The values of ACTUATOR or ACTUATOR.SETTING, or None if `name` is neither."""
    if actuator := actuators.get(name):
        return ValueRange(("ON", "OFF")) if actuator.switched else ValueRange((), *actuator.scale)
    owner, _, setting = name.rpartition(".")
    if owner not in actuators or setting not in actuators[owner].first_settings:
        return None
    return ValueRange(tuple(MODES)) if setting == "mode" else ValueRange((), 1, FULL_BRIGHTNESS)


class _Ranges:
    """Looks up the values of a scenario's sensors, actuators and ports. None is for unknown."""

    def __init__(
        self, specs: Mapping[str, NodeSpec], checked: CheckedNodes, context: CheckContext
    ) -> None:
        self.checked, self.context = checked, context
        self.nodes = {name: node for group, node in specs.items() for name in node.names(group)}

    def of_source(self, node: str, name: str) -> ValueRange | None:
        """`name` is an input of a model in that node."""
        models = self.nodes[node].models
        model = models.get(split_name(name, models)[0])
        if model is None:
            return self.context.values_of(name)
        if isinstance(model, kinds.RelaySpec):
            return ValueRange(("ON", "OFF"))
        if isinstance(model, kinds.RuleSpec):
            return ValueRange((parse_value(model.then), parse_value(model.otherwise)))
        if isinstance(model, kinds.MotorSpec):
            return ValueRange(low=0, high=1)
        gives_numbers = kinds.AdcSpec | kinds.PidSpec | kinds.PlantSpec | kinds.ListenerSpec
        return ValueRange() if isinstance(model, gives_numbers) else None

    def of_expected(self, name: str) -> ValueRange | None:
        values, sensors = actuator_values(self.checked.actuators, name), self.checked.sensors
        is_setting = values is not None and name not in self.checked.actuators
        if split_name(name, sensors)[0] in sensors and not is_setting:
            return self.context.values_of(name)
        if values is not None:  # a wrong state has been refused already
            return None if values.states else values
        node, _, port = name.partition(".")
        return self.of_source(node, port) if node in self.nodes else None
