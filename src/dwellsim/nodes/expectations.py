"""The `expect` part of a scenario, and what its names stand for."""

from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from dwellsim.devices.values import matches
from dwellsim.errors import KeyPath, Problems, quoted
from dwellsim.messages.home import Sensed
from dwellsim.nodes.blueprints import Blueprint, End, split
from dwellsim.nodes.kinds import Number, typed
from dwellsim.space.actuators import Actuator
from dwellsim.specs import Duration, Name, Spec, format_duration


class Test(Spec):
    """What a value must be. `ON` is short for `{is: ON}`."""

    equals: str | None = Field(None, alias="is", description="A state or a number.")
    above: Number | None = Field(None, description="It is more than this.")
    below: Number | None = Field(None, description="It is less than this.")

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        if self.equals is None and self.above is None and self.below is None:
            raise ValueError("give a state such as ON, or above or below.")
        return self

    def passes(self, value: object) -> bool:
        return matches(value, self.equals and typed(self.equals), self.above, self.below)

    def __str__(self) -> str:
        limits = [
            f"{key} {n:g}" for key in ("above", "below") if (n := getattr(self, key)) is not None
        ]
        return " and ".join([*filter(None, [self.equals]), *limits])


def _spelled_out(given: object) -> object:
    return given if isinstance(given, dict) else {"is": given}


Tests = dict[
    Name, Annotated[Test, BeforeValidator(_spelled_out, json_schema_input_type=Test | str | bool)]
]


class ExpectationSpec(Spec):
    """Either `when`, `then` and `within`, or `always`. Each maps names to tests, and all must pass.

    A name is a sensor, `SENSOR.PROPERTY`, an actuator, or `NODE.MODEL.PORT`.
    """

    when: Tests = Field({}, description="What sets it off, such as {hall_motion: ON}.")
    held: Duration | None = Field(None, alias="for", description="Only once that has held so long.")
    then: Tests = Field({}, description="What must follow, such as {hall_light: ON}.")
    within: Duration | None = Field(None, description="How soon, in simulated time.")
    always: Tests = Field({}, description="What must hold all the time.")
    after: Duration | None = Field(None, description="It is not checked before this time.")
    at_least: int = Field(0, ge=0, description="It is unmet if it is checked fewer times.")

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        response = [bool(self.when), bool(self.then), self.within is not None]
        if (any(response) or self.held is not None) if self.always else not all(response):
            raise ValueError("give either when, then and within, or always.")
        return self


class Check(NamedTuple):
    #: A sensor's name and property, or an actuator's or port's name and None.
    key: tuple[str, str | None]
    name: str
    test: Test
    initial: object


class Expectation(NamedTuple):
    name: str
    spec: ExpectationSpec
    when: list[Check]
    #: What must follow, or always hold.
    then: list[Check]
    #: (node, port) of the outputs that it needs.
    ports: list[tuple[str, End]]

    def wanted(self) -> str:
        words = " and ".join(f"{check.name} {check.test}" for check in self.then)
        within = self.spec.within
        return words if within is None else f"{words} within {format_duration(within)}"


def resolve(
    specs: Mapping[str, ExpectationSpec],
    sensors: Mapping[str, Sensed],
    actuators: Mapping[str, Actuator],
    nodes: Mapping[str, Blueprint],
    problems: Problems,
) -> list[Expectation]:
    ports = {".".join((n, *end)): (n, end) for n, each in nodes.items() for end in each.outputs}

    def check(name: str, test: Test, path: KeyPath) -> Check:
        sensor, part = split(name, sensors)
        key: tuple[str, str | None] = (name, None)
        initial: object = None
        states: Sequence[str] = ()
        if sensor in sensors:
            properties, states = sensors[sensor].properties, sensors[sensor].states
            key = sensor, part or next(iter(properties))
            initial = properties.get(str(key[1]))
            if key[1] not in properties:
                problems.unknown(path, f"property of {quoted(sensor)}", str(part), properties)
        elif name in actuators:
            initial, states = ("OFF", ("OFF", "ON")) if actuators[name].switched else (0.0, ())
        elif name not in ports and name.partition(".")[0] not in problems.broken_names:
            known = [*sensors, *actuators, *ports]
            problems.unknown(path, "sensor, actuator or node's port", name, known)
        if states and not any(map(test.passes, states)):
            problems.add(path, f"{quoted(name)} is {' or '.join(states)}, never {quoted(test)}.")
        return Check(key, name, test, initial)

    found = []
    for name, spec in specs.items():
        when, then, always = (
            [check(n, test, ("expect", name, key, n)) for n, test in getattr(spec, key).items()]
            for key in ("when", "then", "always")
        )
        needed = [ports[c.name] for c in when + then + always if c.name in ports and not c.key[1]]
        found.append(Expectation(name, spec, when, then or always, needed))
    return found
