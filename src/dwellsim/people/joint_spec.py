"""The `together` part of a scenario."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from dwellsim.core import limits
from dwellsim.core.specs import Duration, Name, Spec
from dwellsim.core.specs.base import Names
from dwellsim.core.specs.calendar import WEEKDAYS
from dwellsim.core.units import HOUR
from dwellsim.people.spec import (
    ActivityCategory,
    ActivityLabel,
    Clocks,
    DailyChance,
    Days,
    Lengths,
    check_lengths,
    check_order,
    pair,
)

Count = Annotated[int, Field(ge=1, le=limits.ENTITIES)]
_EITHER = BeforeValidator(pair, json_schema_input_type=int | tuple[int, int])


class JointTask(Spec):
    """What one person does for a joint activity."""

    do: Name = Field(description="The macro to run.")
    label: Name | None = Field(
        None, description="Its name in the table `activities`. By default, the macro's."
    )
    lasts: Lengths | None = Field(
        None, description="How long: [least, most], or one duration. `during` takes none."
    )
    by: Names = Field([], description="The people of whom one does it. By default, the members.")

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        check_lengths(self.lasts)
        return self


class JointSpec(Spec):
    """An activity that several people do at the same time. It replaces their own of that name."""

    who: Annotated[Names, Field(min_length=1)] = Field(
        description="Its members: people or groups who have a routine."
    )
    size: Annotated[tuple[Count, Count], _EITHER] | None = Field(
        None, description="How many members are called each time: [least, most]. By default, all."
    )
    start: Clocks = Field(description="When it, or `before`, starts: [earliest, latest].")
    lasts: Lengths = Field(description="How long: [least, most], or one duration.")
    do: Name | None = Field(
        None, description="The macro that each member runs. By default, that with its name."
    )
    label: ActivityLabel = None
    category: ActivityCategory = None
    chance: DailyChance = 1
    days: Days = Field(list(WEEKDAYS), min_length=1, description="The days on which it can happen.")
    patience: Duration = Field(
        "2h",
        validate_default=True,
        description="How much later a member still does `missed`. `before` is offered for as "
        "long, up to an hour.",
    )
    meal: bool = Field(False, description="Whether the anomaly skipped_meal can skip it.")
    before: JointTask | None = Field(None, description="What one person does first, such as cook.")
    during: JointTask | None = Field(None, description="What one person does meanwhile.")
    after: JointTask | None = Field(None, description="What one person does afterwards.")
    missed: JointTask | None = Field(None, description="What a member does who comes too late.")

    @model_validator(mode="after")
    def _has_its_times(self) -> Self:
        check_order("start", self.start)
        check_lengths(self.lasts)
        if self.size and self.size[0] > self.size[1]:
            raise ValueError("size is [least, most]. Swap the two.")
        for key, task in self.tasks().items():
            if (key == "during") == bool(task.lasts):
                raise ValueError(f"{key} {'takes no' if task.lasts else 'needs'} lasts.")
        if self.missed and self.missed.by:
            raise ValueError("missed takes no by, since each member does it.")
        return self

    def tasks(self) -> dict[str, JointTask]:
        given = {key: getattr(self, key) for key in ("before", "during", "after", "missed")}
        return {key: task for key, task in given.items() if task}

    @property
    def longest_delay(self) -> int:
        """How long `before` is offered. If nobody takes it by then, the activity is called off."""
        return min(self.patience, HOUR)
