"""The keys that every scenario has, and the marks that a layer can put on its own sections."""

from datetime import datetime
from enum import Enum, auto
from typing import Annotated, get_origin

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
)

from dwellsim.core import limits
from dwellsim.core.specs import Duration, Name, Spec
from dwellsim.core.specs.deferred import Deferred
from dwellsim.core.specs.moments import check_timezone, format_moment, localise, parse_moment
from dwellsim.space import PlanSpec
from dwellsim.space.actuators import ActuatorSpec

Seed = Annotated[int, Field(ge=0, lt=2**63)]
Moment = Annotated[
    datetime,
    BeforeValidator(parse_moment),
    PlainSerializer(format_moment),
    WithJsonSchema({"type": "string", "examples": ["2025-03-03 06:00"]}),
]


class Section(Enum):
    """A mark for a top-level key of a scenario. It goes in that key's `Annotated` type."""

    #: A scenario that has it must have a plan.
    NEEDS_PLAN = auto()
    #: A scenario that has it, and nothing that needs a plan, can do without one.
    STANDS_ALONE = auto()
    #: Other sections use its names. If the whole of it is faulty, they are not checked.
    REFERRED_TO = auto()
    #: It describes the building, so it is kept when a report loads the plan alone.
    OF_PLAN = auto()


class CommonSections(Spec):
    """The part of a scenario that all layers can read."""

    name: Name | None = Field(None, description="The scenario's name. By default, the file's name.")
    about: str | None = Field(None, description="What it shows, in a sentence.")
    timezone: Annotated[str, AfterValidator(check_timezone)] = Field(
        "UTC", description="The time zone of `start` and of the tables, such as Europe/Copenhagen."
    )
    start: Moment = Field(
        default="2020-01-01 00:00",
        validate_default=True,
        description="When the run starts, in local time.",
    )
    duration: Duration | None = Field(
        None, description="How long it runs. By default, until the last script ends."
    )
    seed: Seed = Field(0, description="The seed of all random draws.")
    plan: Annotated[PlanSpec, Section.REFERRED_TO] = Field(
        default_factory=PlanSpec, description="The building."
    )
    actuators: dict[Name, Deferred[ActuatorSpec]] = Field(
        {},
        max_length=limits.PLAN_PARTS,
        description="Heaters, coolers, fans, blinds and thermostats by name.",
    )

    @classmethod
    def keys_marked(cls, mark: Section) -> list[str]:
        return [key for key, field in cls.model_fields.items() if mark in field.metadata]

    @classmethod
    def named_sections(cls) -> list[str]:
        """The keys that map names to entries."""
        return [key for key, f in cls.model_fields.items() if get_origin(f.annotation) is dict]

    @property
    def has_building(self) -> bool:
        def has(mark: Section) -> bool:
            return any(getattr(self, key) for key in self.keys_marked(mark))

        return not has(Section.STANDS_ALONE) or has(Section.NEEDS_PLAN) or self.plan.is_drawn()

    @field_validator("start")
    @classmethod
    def _in_its_time_zone(cls, start: datetime, info: ValidationInfo) -> datetime:
        return localise(start, info.data.get("timezone", "UTC"))
