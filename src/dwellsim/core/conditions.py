"""The one language of conditions: tests of a value, and the sensors' properties that they test.

A scenario writes a test as keys, such as `co2: {above: 900}`. A script writes it with an operator,
such as `co2 > 900`. Both become a ValueTest. `core.values.passes` decides it, on a board too.
"""

import math
import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any, NamedTuple, Protocol, Self

from pydantic import BeforeValidator, Field, model_validator

from dwellsim.core.errors import KeyPath, Problems, quoted, unknown
from dwellsim.core.specs import Name, Spec
from dwellsim.core.values import as_number, decode, passes, plain

Number = Annotated[float, Field(ge=-1e12, le=1e12)]
#: Each operator of a script, with the field of Comparisons that means the same.
_FIELDS = {
    "==": "equals",
    "!=": "is_not",
    ">": "above",
    ">=": "at_least",
    "<": "below",
    "<=": "at_most",
}
_HUGE = 1e29  # stands for no limit, and still counts as a number


def parse_value(text: str) -> float | str:
    """A value as a scenario or a script writes it: a number if it can be read as one."""
    value = plain(decode(text))
    return value if isinstance(value, float) else text


def split_name(name: str, owners: Collection[str]) -> tuple[str, str | None]:
    """Split OWNER.PART. An owner's name may hold dots itself, and any other name has no part."""
    owner, _, part = name.rpartition(".")
    return (owner, part) if name not in owners and owner in owners else (name, None)


class Comparisons(Spec):
    """The keys that compare a value. It passes if it passes all that are given."""

    equals: str | None = Field(None, alias="is", description="It is this state or number.")
    is_not: str | None = Field(None, description="It has a value, and that is not this one.")
    above: Number | None = Field(None, description="It is more than this.")
    at_least: Number | None = Field(None, description="It is this or more.")
    below: Number | None = Field(None, description="It is less than this.")
    at_most: Number | None = Field(None, description="It is this or less.")

    @model_validator(mode="after")
    def _allows_some_number(self) -> Self:
        least, most = self.bounds()
        if least > most:
            raise ValueError(f"nothing is {self.in_words()}. Swap the two, or keep one.")
        return self

    def comparisons(self) -> list[tuple[str, float | str]]:
        """(operator, value) for each key that is given, as `core.values.passes` takes them."""
        return [
            (operator, parse_value(given) if isinstance(given, str) else given)
            for operator, field in _FIELDS.items()
            if (given := getattr(self, field)) is not None
        ]

    def bounds(self) -> tuple[float, float]:
        """The least and the most that `above`, `at_least`, `below` and `at_most` let pass."""
        above = None if self.above is None else math.nextafter(self.above, math.inf)
        below = None if self.below is None else math.nextafter(self.below, -math.inf)
        return (
            max(limit for limit in (-math.inf, above, self.at_least) if limit is not None),
            min(limit for limit in (math.inf, below, self.at_most) if limit is not None),
        )

    def in_words(self) -> str:
        """Such as "ON", "not ON" or "above 5 and at most 9"."""
        words = [self.equals, self.is_not and f"not {self.is_not}"]
        for field in ("above", "at_least", "below", "at_most"):
            if (limit := getattr(self, field)) is not None:
                words.append(f"{field.replace('_', ' ')} {limit:.15g}")
        return " and ".join(filter(None, words))


class ValueTest(Comparisons):
    """What a value must be. `ON` is short for `{is: ON}`."""

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        if not self.comparisons():
            raise ValueError(f"give a state such as ON, or one of: {', '.join(self.known_keys())}.")
        return self

    @classmethod
    def of(cls, operator: str, value: str) -> "ValueTest":
        """The test that a script's operator stands for. Raises ValueError."""
        given: Any = value
        if operator not in ("==", "!=") and isinstance(given := parse_value(value), str):
            raise ValueError(f"{operator} compares numbers, and {quoted(value)} is not one.")
        return cls.model_construct(None, **{_FIELDS[operator]: given})

    def passes(self, value: object) -> bool:
        return passes(value, self.comparisons())

    def __str__(self) -> str:
        return self.in_words()


def _spelled_out(given: object) -> object:
    return given if isinstance(given, dict) else {"is": given}


#: Tests by the names of what they test.
Tests = dict[
    Name,
    Annotated[
        ValueTest, BeforeValidator(_spelled_out, json_schema_input_type=ValueTest | str | bool)
    ],
]


def parse_comparison(text: str) -> tuple[str, ValueTest] | None:
    """The name and the test in a text such as `co2 > 900`, or None if it has no operator."""
    found = re.fullmatch(r"(.*?[^=!<>])([=!<>]=|[<>=])([^=<>]+)", text)
    if not found:
        return None
    name, operator, value = (part.strip() for part in found.groups())
    return name, ValueTest.of("==" if operator == "=" else operator, value)


class ValueRange(NamedTuple):
    """The values that something can have: its `states`, or else the numbers from low to high."""

    states: tuple[float | str, ...] = ()
    low: float = -math.inf
    high: float = math.inf
    #: Whether ON, which stands for 1, makes sense for it.
    has_on: bool = True

    def can_pass(self, test: ValueTest) -> bool:
        if self.states:
            return any(map(test.passes, self.states))
        named = [value for _, value in test.comparisons()]
        if not self.has_on and any(isinstance(value, str) and as_number(value) for value in named):
            return False
        # If any number passes, one of the ends does, or one that the test names.
        least, most = test.bounds()
        ends = max(self.low, least, -_HUGE), min(self.high, most, _HUGE)
        numbers = [number for number in map(as_number, (*ends, *named)) if number is not None]
        return any(self.low <= number <= self.high and test.passes(number) for number in numbers)

    def objection(self, name: str, test: ValueTest) -> str | None:
        """Why the thing called `name` can never pass the test, or None if it can."""
        return None if self.can_pass(test) else f"{quoted(name)} is {self}, never {quoted(test)}."

    def __str__(self) -> str:
        if self.states:
            return " or ".join(s if isinstance(s, str) else f"{s:g}" for s in self.states)
        if self.high < math.inf:
            return f"a number from {self.low:g} to {self.high:g}"
        return "a number" + (" from 0 up" if self.low == 0 else "")


def check_states(name: str, test: ValueTest, states: Collection[str]) -> None:
    """Raises ValueError if none of the states passes, or if `is_not` names no state."""
    excluded = [] if test.is_not is None else [ValueTest.of("==", test.is_not)]
    for each in (test, *excluded) if states else ():
        if objection := ValueRange(tuple(states)).objection(name, each):
            raise ValueError(objection)


class TestableSensor(Protocol):
    """What a condition needs to know of a sensor."""

    @property
    def properties(self) -> Collection[str]: ...

    @property
    def states(self) -> Collection[str]:
        """The only values that it has, if there is such a list."""


def find_property(name: str, sensors: Mapping[str, TestableSensor]) -> tuple[str, str] | None:
    """The sensor and property that SENSOR or SENSOR.PROPERTY names, or None if it names no sensor.

    A sensor's name alone stands for its first property. Raises ValueError for a wrong property.
    """
    sensor, part = split_name(name, sensors)
    if sensor not in sensors:
        return None
    properties = sensors[sensor].properties
    if part is not None and part not in properties:
        raise ValueError(unknown(f"property of {quoted(sensor)}", part, properties))
    return sensor, part or next(iter(properties))


class SensorTest(NamedTuple):
    """A test of one property of a sensor."""

    sensor: str
    property: str
    test: ValueTest

    @classmethod
    def find(
        cls, name: str, test: ValueTest, sensors: Mapping[str, TestableSensor]
    ) -> "SensorTest | None":
        """None if `name` names no sensor. Raises ValueError for a wrong property or state."""
        if (found := find_property(name, sensors)) is None:
            return None
        check_states(name, test, sensors[found[0]].states)
        return cls(*found, test)

    def met_by(self, sensor: str, values: Mapping[str, object]) -> bool:
        """Whether a reading of that sensor, with these values, passes."""
        return sensor == self.sensor and self.test.passes(values[self.property])


def check_sensor_test(
    name: str,
    test: ValueTest,
    sensors: Mapping[str, TestableSensor],
    path: KeyPath,
    problems: Problems,
) -> SensorTest:
    """The test of SENSOR or SENSOR.PROPERTY. After a problem at `path`, it has no property."""
    with problems.at(path):
        if found := SensorTest.find(name, test, sensors):
            return found
        problems.unknown(path, "sensor", name, sensors)
    return SensorTest(split_name(name, sensors)[0], "", test)
