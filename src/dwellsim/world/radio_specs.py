"""The keys that radios in a building share with those of a fleet."""

from typing import Annotated, ClassVar, Self

from pydantic import BeforeValidator, Field, model_validator

from dwellsim.core.specs import Spec
from dwellsim.core.specs.episodes import Episodic

Milliamps = Annotated[float, Field(ge=0, le=10_000)]


class Outage(Episodic):
    """A time in which a radio is off. By default it lasts to the end; with 0s, there is none."""

    may_take_no_time: ClassVar[bool] = True

    @model_validator(mode="after")
    def _ends_if_it_recurs(self) -> Self:
        if self.every is not None and self.lasts is None:
            raise ValueError("an outage that comes again needs lasts.")
        return self


class Battery(Spec):
    """A radio's battery.

    `battery: 2400` is short for its capacity. The default currents depend on the radio's type.
    """

    capacity: float = Field(gt=0, le=1_000_000, description="In mAh.")
    sending: Milliamps | None = Field(None, description="mA while it sends.")
    receiving: Milliamps | None = Field(None, description="mA while it listens.")
    idle: Milliamps | None = Field(
        None,
        description="mA otherwise. A hub always listens, and so does a radio of a mesh "
        "that is not sleepy.",
    )


def _capacity(given: object) -> object:
    return given if isinstance(given, dict) else {"capacity": given}


BatteryKey = Annotated[
    Annotated[Battery, BeforeValidator(_capacity, json_schema_input_type=Battery | float)] | None,
    Field(description="Its battery. By default, it has mains power."),
]
