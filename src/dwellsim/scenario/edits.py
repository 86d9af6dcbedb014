"""The changes that can be made to a run while it goes on."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from dwellsim.core.errors import InputError, Problems, SourceLocation, unknown
from dwellsim.core.specs import Duration, Name, Spec
from dwellsim.core.specs.base import checked
from dwellsim.messages.faults import FaultType
from dwellsim.space.spec import Floor, Point

#: Where an edit's problems are said to be.
PLACE = SourceLocation("edit")


class AddPerson(Spec):
    """An edit by which someone turns up. With neither a script nor a routine, they stand still."""

    do: Literal["add_person"] = "add_person"
    name: Name
    at: Point = Field(description="[x, y] in metres.")
    floor: Floor = 0
    routine: Name | None = Field(None, description="A persona, or one of the scenario's routines.")
    script: str | None = Field(None, description="AIL itself, never the name of a file.")
    speed: float | None = Field(None, description="Walking speed in m/s.")


class MovePerson(Spec):
    """A resident or a crowd's member is put somewhere else, and carries on."""

    do: Literal["move_person"] = "move_person"
    name: Name
    at: Point = Field(description="[x, y] in metres.")
    floor: Floor = 0


class RemovePerson(Spec):
    """A resident or a crowd's member is gone for good, and gives up what they were using."""

    do: Literal["remove_person"] = "remove_person"
    name: Name


class FailSensor(Spec):
    """A sensor gets a fault."""

    do: Literal["fail_sensor"] = "fail_sensor"
    name: Name
    fault: FaultType = "dropout"
    lasts: Duration | None = Field(None, description="By default, to the end.")
    size: float | None = Field(None, description="For the faults that need one, such as noise.")


class AddDevice(Spec):
    """A device is installed."""

    do: Literal["add_device"] = "add_device"
    section: Literal["sensors", "radios", "actuators", "nodes"]
    name: Name
    spec: dict[str, Any] = Field(description="Its entry, as in a scenario file.")


Edit = Annotated[
    AddPerson | MovePerson | RemovePerson | FailSensor | AddDevice, Field(discriminator="do")
]
_KINDS: dict[str, type[Edit]] = {
    kind.model_fields["do"].default: kind
    for kind in (AddPerson, MovePerson, RemovePerson, FailSensor, AddDevice)
}


def checked_edit(given: Edit | Mapping[str, Any]) -> Edit:
    if not isinstance(given, Mapping):
        return given
    if (do := str(given.get("do"))) not in _KINDS:
        raise InputError.at(PLACE, unknown("edit", do, _KINDS))
    return checked(_KINDS[do], dict(given), Problems(lambda path: PLACE))
