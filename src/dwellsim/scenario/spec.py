"""The whole scenario file. Each model package owns its part."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
)

from dwellsim.alerts.spec import AlertSpec
from dwellsim.climate.spec import ClimateSpec
from dwellsim.core import limits
from dwellsim.core.specs import Duration, Name, Spec
from dwellsim.core.specs.moments import check_timezone, format_moment, localise, parse_moment
from dwellsim.crowds.spec import CrowdSpec
from dwellsim.fleet.spec import FleetSpec
from dwellsim.nodes.expectations import ExpectationSpec
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.nodes.spec import NodeSpec
from dwellsim.people.items import ItemSpec
from dwellsim.people.spec import PersonSpec, RoutineSpec
from dwellsim.radio.spec import DroneSpec, PropagationSpec, RadioSpec
from dwellsim.scenario.ending import UntilSpec
from dwellsim.scenario.metrics import AnyMetric
from dwellsim.scenario.patterns import ForecastSpec
from dwellsim.scenario.simulators import AnySimulator
from dwellsim.sensors.catalogue import AnySensor
from dwellsim.space import PlanSpec
from dwellsim.space.actuators import ActuatorSpec

FORMAT = 1
#: The sections that map names to entries, besides those of the plan.
NAMED = (
    *("parameters", "routines", "sensors", "people", "things", "crowds", "actuators", "nodes"),
    *("radios", "drones", "alerts", "simulators", "expect", "metrics"),
)

Seed = Annotated[int, Field(ge=0, lt=2**63)]
Moment = Annotated[
    datetime,
    BeforeValidator(parse_moment),
    PlainSerializer(format_moment),
    WithJsonSchema({"type": "string", "examples": ["2025-03-03 06:00"]}),
]


class Parameter(Spec):
    """A value that each run may set. `$name` stands for it. `name: 3` is short for a default."""

    default: Any = Field(
        None, description="Its value unless set. With none, its keys count as left out."
    )
    min: str | None = Field(None, description="The least number or duration allowed.")
    max: str | None = Field(None, description="The greatest.")
    choices: list[str] | None = Field(None, description="The only values allowed.")
    about: str | None = Field(None, description="What it means.")


_Declared = Parameter | str | bool | list[Any]


def _spelled_out(given: object) -> object:
    return given if isinstance(given, dict) else {"default": given}


class ParametersSpec(Spec):
    """The part of a scenario that is checked before the rest, since the rest depends on it."""

    format: int = Field(FORMAT, ge=1, description="The version of this file format.")
    parameters: dict[
        Name, Annotated[Parameter, BeforeValidator(_spelled_out, json_schema_input_type=_Declared)]
    ] = Field({}, description="Parameters by name.")

    @field_validator("format")
    @classmethod
    def _is_not_from_the_future(cls, version: int) -> int:
        if version > FORMAT:
            raise ValueError(f"version {version} is newer than this dwellsim reads. Upgrade it.")
        return version


class ScenarioSpec(ParametersSpec):
    """A scenario. It needs a `plan`, unless it has only `nodes`, `radios` or a `fleet`."""

    name: Name | None = Field(None, description="By default, the file's name.")
    about: str | None = Field(None, description="What it shows, in a sentence.")
    timezone: Annotated[str, AfterValidator(check_timezone)] = Field(
        "UTC", description="Of the start and of the tables, such as Europe/Copenhagen."
    )
    start: Moment = Field(
        default="2020-01-01 00:00",
        validate_default=True,
        description="When the run starts, in local time.",
    )
    duration: Duration | None = Field(
        None, description="How long it runs. By default, until the last script ends."
    )
    until: UntilSpec | None = Field(None, description="What ends it sooner.")
    seed: Seed = Field(0, description="Of all random draws.")
    plan: PlanSpec = Field(default_factory=PlanSpec, description="The building.")
    climate: ClimateSpec = Field(default_factory=ClimateSpec, description="Weather and indoor air.")
    routines: dict[Name, RoutineSpec] = Field({}, max_length=1_000, description="Routines by name.")
    sensors: dict[Name, AnySensor] = Field(
        {}, max_length=limits.ENTITIES, description="Sensors by name."
    )
    people: dict[Name, PersonSpec] = Field(
        {}, max_length=limits.ENTITIES, description="People by name."
    )
    script: str | None = Field(
        None, description="AIL for everyone, a file or inline: agent blocks and shared macros."
    )
    things: dict[Name, ItemSpec] = Field(
        {}, max_length=limits.PLAN_PARTS, description="What people carry about, by name."
    )
    crowds: dict[Name, CrowdSpec] = Field({}, max_length=1_000, description="Crowds by name.")
    actuators: dict[Name, ActuatorSpec] = Field(
        {}, max_length=limits.PLAN_PARTS, description="Heaters, coolers, fans and blinds by name."
    )
    nodes: dict[Name, NodeSpec] = Field({}, max_length=limits.NODES, description="Nodes by name.")
    mqtt: MqttSpec = Field(default_factory=MqttSpec, description="Topics, payloads and messages.")
    radios: dict[Name, RadioSpec] = Field(
        {}, max_length=limits.RADIOS, description="Radios and wires by name."
    )
    propagation: PropagationSpec = Field(
        default_factory=PropagationSpec, description="How radio signals weaken."
    )
    drones: dict[Name, DroneSpec] = Field({}, max_length=1_000, description="Drones by name.")
    alerts: dict[Name, AlertSpec] = Field({}, max_length=100, description="Alerts by name.")
    simulators: dict[Name, AnySimulator] = Field(
        {}, max_length=100, description="Further simulators by name, such as a fire."
    )
    fleet: FleetSpec | None = Field(None, description="A web of things.")
    expect: dict[Name, ExpectationSpec] = Field(
        {}, max_length=1_000, description="What must happen, by name. A miss fails the run."
    )
    metrics: dict[Name, AnyMetric] = Field(
        {}, max_length=limits.METRICS, description="What a batch measures in each run, by name."
    )
    forecast: ForecastSpec | None = Field(None, description="What a forecast looks for.")

    @property
    def has_building(self) -> bool:
        inside = self.sensors or self.people or self.things or self.crowds
        return not (self.nodes or self.radios or self.fleet) or bool(inside) or self.plan.is_drawn()

    def mentions(self) -> Iterator[str]:
        """Each text in the parts that can listen to a sensor."""
        parts = {"nodes", "expect", "alerts", "until"}
        ahead = list(self.model_dump(include=parts, exclude_unset=True).values())
        while ahead:
            if isinstance(value := ahead.pop(), str):
                yield value
            elif isinstance(value, dict | list):
                ahead += [*value, *(value.values() if isinstance(value, dict) else ())]

    @field_validator("start")
    @classmethod
    def _in_its_time_zone(cls, start: datetime, info: ValidationInfo) -> datetime:
        return localise(start, info.data.get("timezone", "UTC"))
