"""The `people` part of a scenario."""

from typing import Annotated, Any, Self

from pydantic import Field, WrapValidator, model_validator

from dwellsim.space.spec import Floor, Point, TileNumber
from dwellsim.specs import Name, Spec


def _name_or_point(given: Any, handler: Any) -> object:
    try:
        return handler(given)
    except ValueError:
        raise ValueError("write the name of an object or room, or [x, y] in metres.") from None


class PersonSpec(Spec):
    """Someone who walks about as a script says."""

    speed: float = Field(1.0, ge=0.01, le=100, description="Walking speed in m/s.")
    at: Annotated[Name | Point, WrapValidator(_name_or_point)] | None = Field(
        None,
        description="Where they start: the name of an object or room, or [x, y] in metres. "
        "By default, the middle of the first room.",
    )
    tile: tuple[TileNumber, TileNumber] | None = Field(
        None, description="In place of `at`: [column, row]."
    )
    floor: Floor = 0
    script: str | None = Field(None, description="An AIL file beside the scenario, or AIL itself.")

    @model_validator(mode="after")
    def _starts_in_one_place(self) -> Self:
        if self.at is not None and self.tile is not None:
            raise ValueError("it has both at and tile. Keep one of them.")
        return self
