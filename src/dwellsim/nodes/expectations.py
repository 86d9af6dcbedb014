"""The `expect` part of a scenario, and what its names stand for."""

from collections.abc import Mapping
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from dwellsim.core.conditions import Tests, ValueTest, check_sensor_test, check_states, split_name
from dwellsim.core.errors import KeyPath, Problems
from dwellsim.core.specs import Duration, Spec, format_duration
from dwellsim.messages.home import SensorInfo
from dwellsim.nodes.actuator_commands import MODES
from dwellsim.nodes.blueprints import Blueprint, PortAddress
from dwellsim.space.actuators import Actuator


class ExpectationSpec(Spec):
    """Something that must happen: either `when`, `then` and `within`, or `always`.

    Each of them maps names to tests, which must all pass. A name is a sensor, `SENSOR.PROPERTY`, an
    actuator, `LIGHT.brightness`, `THERMOSTAT.mode` or `NODE.MODEL.PORT`.
    """

    when: Tests = Field({}, description="What sets it off, such as {hall_motion: ON}.")
    held: Duration | None = Field(
        None, alias="for", description="It is triggered only once `when` has held for this long."
    )
    then: Tests = Field({}, description="What must follow, such as {hall_light: ON}.")
    within: Duration | None = Field(None, description="How soon, in simulated time.")
    always: Tests = Field({}, description="What must hold all the time.")
    after: Duration | None = Field(None, description="It is not checked before this time.")
    at_least: int = Field(
        0, ge=0, description="It is not met if it is checked fewer times than this."
    )

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        response = [bool(self.when), bool(self.then), self.within is not None]
        if (any(response) or self.held is not None) if self.always else not all(response):
            raise ValueError("give either when, then and within, or always.")
        return self


class ExpectedValue(NamedTuple):
    """One test in an expectation, with the value that it starts from."""

    #: A sensor's name and property, or an actuator's or port's name and None.
    key: tuple[str, str | None]
    name: str
    test: ValueTest
    initial: object


class Expectation(NamedTuple):
    """An expectation that has been checked."""

    name: str
    spec: ExpectationSpec
    when: list[ExpectedValue]
    #: What must follow, or always hold.
    then: list[ExpectedValue]
    #: (node, port) of the outputs that it needs.
    ports: list[tuple[str, PortAddress]]

    def wanted(self) -> str:
        words = " and ".join(f"{check.name} {check.test}" for check in self.then)
        within = self.spec.within
        return words if within is None else f"{words} within {format_duration(within)}"


def check_expectations(
    specs: Mapping[str, ExpectationSpec],
    sensors: Mapping[str, SensorInfo],
    actuators: Mapping[str, Actuator],
    nodes: Mapping[str, Blueprint],
    problems: Problems,
) -> list[Expectation]:
    ports = {".".join((n, *end)): (n, end) for n, each in nodes.items() for end in each.outputs}
    settings = {f"{n}.{k}": v for n, a in actuators.items() for k, v in a.first_settings.items()}

    def check(name: str, test: ValueTest, path: KeyPath) -> ExpectedValue:
        key: tuple[str, str | None] = (name, None)
        initial: object = None
        if split_name(name, sensors)[0] in sensors and name not in settings:
            key = check_sensor_test(name, test, sensors, path, problems)[:2]
            initial = sensors[key[0]].properties.get(str(key[1]))
        elif name in actuators:
            initial = actuators[name].first_state
            with problems.at(path):
                check_states(name, test, ("OFF", "ON") if actuators[name].switched else ())
        elif name in settings:
            initial = settings[name]
            with problems.at(path):
                check_states(name, test, MODES if isinstance(initial, str) else ())
        elif name not in ports and name.partition(".")[0] not in problems.broken_names:
            known = [*sensors, *actuators, *settings, *ports]
            problems.unknown(path, "sensor, actuator or node's port", name, known)
        return ExpectedValue(key, name, test, initial)

    found = []
    for name, spec in specs.items():
        when, then, always = (
            [check(n, test, ("expect", name, key, n)) for n, test in getattr(spec, key).items()]
            for key in ("when", "then", "always")
        )
        needed = [ports[c.name] for c in when + then + always if c.name in ports and not c.key[1]]
        found.append(Expectation(name, spec, when, then or always, needed))
    return found
