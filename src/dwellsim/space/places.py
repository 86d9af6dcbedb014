"""How a scenario says where: by a name, a point or a shape."""

from typing import Annotated, Any

from pydantic import BeforeValidator, WrapValidator

from dwellsim.core.specs import Name
from dwellsim.core.specs.base import check_name
from dwellsim.space.spec import AreaSpec, Floor, Point


class Patch(AreaSpec):
    """A part of one floor."""

    floor: Floor = 0


def _name_or_patch(given: Any, _: object) -> object:
    if isinstance(given, list | tuple):
        return Patch.model_validate({"at": given})
    return Patch.model_validate(given) if isinstance(given, dict) else check_name(str(given))


def _several(given: Any) -> object:
    """A pair of numbers is one point, not two names."""
    if not isinstance(given, list | tuple):
        return [given]
    numbers = [str(part).lstrip("-").replace(".", "", 1).isdecimal() for part in given]
    return [given] if numbers == [True, True] else given


def _name_or_point(given: Any, handler: Any) -> object:
    try:
        return handler(given)
    except ValueError:
        raise ValueError("write the name of an object or room, or [x, y] in metres.") from None


#: The name of a room, object, door, sensor or radio; a point; or a shape such as {rect: […]}.
Place = Annotated[Name | Patch, WrapValidator(_name_or_patch)]
Places = Annotated[
    list[Place],
    BeforeValidator(_several, json_schema_input_type=str | Patch | Point | list[str | Patch]),
]
NameOrPoint = Annotated[Name | Point, WrapValidator(_name_or_point)]
