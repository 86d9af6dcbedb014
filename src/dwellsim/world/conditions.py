"""Tests of a value, as expectations, alerts and end conditions write them."""

from collections.abc import Collection, Mapping
from typing import Annotated, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from dwellsim.core.errors import KeyPath, Problems, quoted
from dwellsim.core.specs import Name, Spec
from dwellsim.devices.values import decode, matches, plain
from dwellsim.messages import Reading
from dwellsim.messages.home import SensorInfo

Number = Annotated[float, Field(ge=-1e12, le=1e12)]


def typed(text: str) -> float | str:
    """A value in a scenario is a number if it can be read as one."""
    value = plain(decode(text))
    return value if isinstance(value, float) else text


def split(name: str, owners: Collection[str]) -> tuple[str, str | None]:
    """OWNER or OWNER.PART, where an owner's name may hold dots itself."""
    owner, _, part = name.rpartition(".")
    return (owner, part) if name not in owners and owner in owners else (name, None)


class ValueTest(Spec):
    """What a value must be. `ON` is short for `{is: ON}`."""

    equals: str | None = Field(None, alias="is", description="A state or a number.")
    above: Number | None = Field(None, description="It is more than this.")
    below: Number | None = Field(None, description="It is less than this.")

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        if self.equals is None and self.above is None and self.below is None:
            raise ValueError("give a state such as ON, or above or below.")
        if self.above is not None and self.below is not None and self.above >= self.below:
            raise ValueError(f"nothing is {self}. Swap the two, or keep one.")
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
    Name,
    Annotated[
        ValueTest, BeforeValidator(_spelled_out, json_schema_input_type=ValueTest | str | bool)
    ],
]


class SensorTest(NamedTuple):
    """A test of one property of a sensor."""

    sensor: str
    property: str
    test: ValueTest

    def met_by(self, reading: Reading) -> bool:
        return reading.sensor == self.sensor and self.test.passes(reading.values[self.property])


def watch(
    name: str, test: ValueTest, sensors: Mapping[str, SensorInfo], path: KeyPath, problems: Problems
) -> SensorTest:
    """`name` is SENSOR or SENSOR.PROPERTY."""
    sensor, part = split(name, sensors)
    if sensor not in sensors:
        problems.unknown(path, "sensor", name, sensors)
        return SensorTest(sensor, "", test)
    properties, states = sensors[sensor].properties, sensors[sensor].states
    if part is not None and part not in properties:
        problems.unknown(path, f"property of {quoted(sensor)}", part, properties)
    check_states(name, test, states, path, problems)
    return SensorTest(sensor, part or next(iter(properties)), test)


def check_states(
    name: str, test: ValueTest, states: Collection[str], path: KeyPath, problems: Problems
) -> None:
    if states and not any(map(test.passes, states)):
        problems.add(path, f"{quoted(name)} is {' or '.join(states)}, never {quoted(test)}.")
