"""The `forecast` part of a scenario: the patterns to look for, and what to do about them."""

import math
from collections.abc import Iterator
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dwellsim.core import limits
from dwellsim.core.conditions import Tests, ValueTest, check_sensor_test
from dwellsim.core.errors import KeyPath, Problems, quoted
from dwellsim.core.specs import Duration, Name, Spec, format_duration
from dwellsim.core.specs.base import Names, listed
from dwellsim.core.specs.deferred import Deferred
from dwellsim.core.units import SECOND
from dwellsim.space import Tiles
from dwellsim.space.places import Places
from dwellsim.space.site import Site
from dwellsim.world.checking import CheckContext, Finding
from dwellsim.world.declarations import Stations
from dwellsim.world.forms import FormPage, Heading, LayerForms
from dwellsim.world.layer import Layer
from dwellsim.world.mqtt_topics import TopicName


def _whole_seconds(duration: int) -> int:
    if not duration or duration % SECOND:
        raise ValueError("give a whole number of seconds, from 1s up.")
    return duration


Seconds = Annotated[Duration, AfterValidator(_whole_seconds)]


class CountermeasureSpec(Spec):
    """An MQTT message, such as a command to an actuator or one that raises an alert."""

    topic: TopicName = Field(description="Its topic. `{base}` stands for `mqtt.base`.")
    payload: str = Field("ON", max_length=limits.PAYLOAD_BYTES, description="Its text.")


Measures = Annotated[
    list[CountermeasureSpec],
    BeforeValidator(listed, json_schema_input_type=CountermeasureSpec | list[CountermeasureSpec]),
    Field(max_length=100),
]


class CrowdingSpec(Spec):
    """A pattern in which so many people are in a place at once."""

    place: Places = Field(
        [],
        alias="in",
        description="One or more places, each of which is forecast separately. By default, the "
        "whole building.",
    )
    people: int = Field(ge=1, le=2 * limits.ENTITIES, description="At least this many.")


class PatternSpec(Spec):
    """Something to foresee. It has one of `crowded`, `reading`, `empty` and `full`."""

    crowded: CrowdingSpec | None = Field(None, description="A place is crowded.")
    reading: Tests = Field(
        {},
        description="One of these sensors reports such a value, as in {hall_co2: {above: 1200}}.",
    )
    empty: Names = Field(
        [], description="One of these subspaces of a fleet, or of these groups, holds no thing."
    )
    full: Names = Field(
        [], description="One of these subspaces of a fleet, or of these groups, has no free seat."
    )
    countermeasure: Measures = Field(
        [], description="Messages that are sent at each forecast during an alert."
    )
    all_clear: Measures = Field(
        [], description="Messages that are sent when the pattern's last alert has ended."
    )

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(map(bool, (self.crowded, self.reading, self.empty, self.full))) != 1:
            raise ValueError("give one of: crowded, reading, empty, full.")
        if any(test.is_not is not None for test in self.reading.values()):
            raise ValueError("a pattern takes no is_not. Name the state or the range to foresee.")
        return self


class ForecastSpec(Spec):
    """What `dwellsim forecast` looks for, and how. A run takes no notice of it."""

    patterns: dict[Name, PatternSpec] = Field(
        min_length=1, max_length=100, description="Patterns by name."
    )
    horizon: Seconds = Field("5min", validate_default=True, description="How far it looks ahead.")
    interval: Seconds = Field(
        "1min", validate_default=True, description="The time between forecasts."
    )
    copies: int = Field(
        40,
        ge=2,
        le=limits.COPIES,
        description="How many copies of the scenario are run ahead for each forecast.",
    )
    threshold: float = Field(
        0.5,
        gt=0,
        le=1,
        description="The probability at which a forecast becomes an alert. The alert ends below "
        "half of this.",
    )
    stale: Seconds | None = Field(
        None,
        description="The input is stale after this long with no reading. By default three "
        "periods of the most frequent sensor, or if none has a period, an hour.",
    )

    @model_validator(mode="after")
    def _looks_whole_intervals_ahead(self) -> Self:
        if self.horizon % self.interval or self.horizon > limits.HORIZON_INTERVALS * self.interval:
            raise ValueError(
                f"the horizon, {format_duration(self.horizon)}, must be a whole number of "
                f"intervals of {format_duration(self.interval)}, and at most "
                f"{limits.HORIZON_INTERVALS:,} of them."
            )
        return self


class ForecastTarget(NamedTuple):
    """A pattern at one place. It holds when a quantity passes `test`. The rest says which."""

    pattern: str
    place: str
    test: ValueTest
    #: The people on these tiles.
    area: Tiles | None = None
    #: The latest reading of this sensor and property.
    reading: tuple[str, str] | None = None
    #: The things in the fleet's place with this number.
    station: int | None = None


class ForecastSections(Spec):
    """The forecasts' part of a scenario."""

    forecast: Deferred[ForecastSpec] | None = Field(None, description="What a forecast looks for.")


class ForecastForms(LayerForms):
    """The studio's forms for forecasts."""

    pages = (
        FormPage(
            Heading.OUTCOME,
            "Forecast",
            "forecast",
            "What a forecast is to foresee, and what is then done about it.",
        ),
    )


class ForecastLayer(Layer[ForecastSections, None]):
    """What a forecast looks for. It has no models, since a run takes no notice of it."""

    sections = ForecastSections
    forms = ForecastForms

    def check(self, context: CheckContext) -> None:
        #: Each pattern at each of its places.
        self.targets = _check_patterns(
            self.spec.forecast, context.site, context.declared.stations, context.problems
        )

    def find_impossible(self, context: CheckContext) -> Iterator[Finding]:
        for name, pattern in self.spec.forecast.patterns.items() if self.spec.forecast else ():
            path = ("forecast", "patterns", name, "reading")
            yield from context.impossible_tests(path, pattern.reading)


def _check_patterns(
    spec: ForecastSpec | None, site: Site, fleet: Stations | None, problems: Problems
) -> list[ForecastTarget]:
    targets: dict[tuple[str, str], ForecastTarget] = {}
    for name, pattern in spec.patterns.items() if spec else ():
        path = ("forecast", "patterns", name)
        with problems.at(path):
            for target in _targets(name, pattern, site, fleet, path, problems):
                targets[name, target.place] = target
                if len(targets) > limits.FORECAST_PLACES:
                    raise ValueError(
                        f"the patterns may have at most {limits.FORECAST_PLACES:,} places in all."
                    )
    return list(targets.values())


def _targets(
    name: str,
    pattern: PatternSpec,
    site: Site,
    fleet: Stations | None,
    path: KeyPath,
    problems: Problems,
) -> Iterator[ForecastTarget]:
    if throng := pattern.crowded:
        test = ValueTest.model_validate({"above": throng.people - 0.5})
        for nth, place in enumerate(throng.place, 1):
            title = place if isinstance(place, str) else f"area {nth}"
            yield ForecastTarget(name, title, test, area=site.area([place]))
        if not throng.place:
            yield ForecastTarget(name, "the building", test, area=site.area([]))
    for key, test in pattern.reading.items():
        sensor, quantity, _ = check_sensor_test(
            key, test, site.sensed, (*path, "reading", key), problems
        )
        yield ForecastTarget(name, key, test, reading=(sensor, quantity))
    for given in (*pattern.empty, *pattern.full):
        if fleet is None:
            if not problems.found:
                raise ValueError("empty and full are for a fleet's subspaces. There is no fleet.")
            return
        for station in _stations(given, fleet, path, problems):
            seats = fleet.seats[station]
            if pattern.full and math.isinf(seats):
                raise ValueError(f"{quoted(given)} can never be full. Give it seats.")
            test = ValueTest.model_validate(
                {"above": seats - 0.5} if pattern.full else {"below": 0.5}
            )
            yield ForecastTarget(name, fleet.names[station], test, station=station)


def _stations(name: str, fleet: Stations, path: KeyPath, problems: Problems) -> range:
    groups = fleet.groups
    if name in groups:
        return groups[name]
    number = fleet.names.index(name) if name in fleet.names else -1
    if not any(number in members for members in groups.values()):
        problems.unknown(path, "subspace", name, groups)
        return range(0)
    return range(number, number + 1)
