"""The `plan` part of a scenario."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, WrapValidator, model_validator

from dwellsim.core import limits
from dwellsim.core.errors import unknown
from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.base import Names, listed
from dwellsim.core.specs.deferred import Deferred

Metres = Annotated[float, Field(ge=-100_000, le=100_000)]
Length = Annotated[float, Field(ge=0.001, le=100_000)]
Point = tuple[Metres, Metres]
Rect = tuple[Metres, Metres, Length, Length]
Polygon = Annotated[list[Point], Field(min_length=3, max_length=limits.CORNERS)]
TileNumber = Annotated[int, Field(ge=-10_000_000, le=10_000_000)]
Floor = Annotated[int, Field(ge=-20, le=200, description="The floor; 0 is the ground floor.")]
#: From light to heavy: where two rooms share a wall, the heavier material counts.
Material = Literal["glass", "drywall", "wood", "brick", "concrete", "coated_glass", "metal"]

#: The largest n at which fewer than 1 move in 1,000 is counterproductive.
#: See docs/explanation/validation.md.
PATH_NOISE = 3.0
WIDEST_STAIRS_M = 20
#: A door or window goes through both faces of a wall that is no thicker.
THICKEST_M = 0.6


class Outlined(Spec):
    """Something with a shape. It gives that with exactly one of the keys in `ways`."""

    ways: ClassVar[tuple[str, ...]] = ("rect", "polygon")
    needs_place: ClassVar[bool] = True

    rect: Rect | None = Field(None, description="[x, y, width, height] in metres.")
    polygon: Polygon | None = Field(None, description="Its corners, [[x, y], …], in metres.")

    @model_validator(mode="after")
    def _says_where_once(self) -> Self:
        given = [way for way in self.ways if getattr(self, way) is not None]
        if len(given) > 1:
            raise ValueError(f"it has both {given[0]} and {given[1]}. Keep one of them.")
        if not given and self.needs_place:
            raise ValueError(f"say where it is, with one of: {', '.join(self.ways)}.")
        return self

    def way(self) -> str | None:
        """The key that gives its shape."""
        return next((way for way in self.ways if getattr(self, way) is not None), None)

    def corners(self) -> list[Point] | None:
        if self.rect is None:
            return self.polygon
        x, y, width, height = self.rect
        return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]

    def area_m2(self) -> float:
        corners = self.corners() or []
        pairs = zip(corners, corners[1:] + corners[:1], strict=True)
        return abs(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in pairs)) / 2


class AreaSpec(Outlined):
    """A set of tiles: those whose centre lies inside, or those nearest to a thinner shape."""

    ways: ClassVar[tuple[str, ...]] = (*Outlined.ways, "at", "tiles")

    at: Point | None = Field(None, description="A point, [x, y], in metres.")
    tiles: list[tuple[TileNumber, TileNumber]] | None = Field(
        None, description="[[column, row], …]."
    )


def _word_or_area(given: Any, _: object) -> object:
    if not isinstance(given, str):
        return AreaSpec.model_validate(given)
    if given not in ("around", "top"):
        raise ValueError(unknown("interact area", given, ["around", "top"]))
    return given


class Placed(AreaSpec):
    """An object or a sensor, with its place on the plan and the area from which it is used."""

    #: Whether people come to use it, as opposed to merely being seen by it.
    handled: ClassVar[bool] = True

    floor: Floor = 0
    walkable: bool = Field(False, description="Whether people may walk through it.")
    interact: (
        Annotated[Literal["around", "top"] | Deferred[AreaSpec], WrapValidator(_word_or_area)]
        | None
    ) = Field(
        None,
        description="Where people stand to use it: `around` it, on `top` of it, or in an area "
        "that you give. The default is `top` for a bed, sofa, chair or anything walkable, and "
        "otherwise `around`.",
    )
    range: Annotated[Length, Field(le=100)] | None = Field(
        None,
        description="Use this instead of `interact` to make the interact area all tiles in sight "
        "within this many metres.",
    )

    @model_validator(mode="after")
    def _has_one_interact_area(self) -> Self:
        if self.interact is not None and self.range is not None:
            raise ValueError("it has both interact and range. Keep one of them.")
        return self


Amount = Annotated[float, Field(ge=0, le=1_000_000)]


class ObjectSpec(Placed):
    """An object. Its physical area is where it is; its interact area is where people use it."""

    kind: Name | None = Field(
        None,
        description="The kind by which routines find it, such as bed. By default, a known kind "
        "that is in its name.",
    )
    owner: Name | list[Name] | None = Field(
        None,
        description="The person, people or group who own it. By default, those whose names are in "
        "its name.",
    )
    power: Amount | None = Field(
        None, description="The watts that it draws while on. The default depends on its kind."
    )
    standby: Amount | None = Field(None, description="Watts while off.")
    water: Amount | None = Field(None, description="Litres a minute while on.")
    vapour: Amount | None = Field(None, description="Grams of water into the air an hour while on.")
    loss: Annotated[float, Field(ge=0, le=200)] | None = Field(
        None,
        description="By how many dB it weakens a radio signal. The default depends on its kind.",
    )

    def owners(self) -> list[str]:
        return [self.owner] if isinstance(self.owner, str) else self.owner or []


class RoomSpec(Outlined):
    """A room. It has a wall along its whole outline, except at doors and for `open_to`."""

    kind: Name | None = Field(
        None,
        description="What it is for: bedroom, bathroom, kitchen, living, dining, study, hall or "
        "another word. By default, this follows from its name, or else from its furniture.",
    )
    floor: Floor = 0
    material: Material = Field("drywall", description="What its walls are made of.")
    open_to: Names = Field(
        [],
        description="Neighbouring rooms with no wall between. A room that lies round others "
        "names itself.",
    )


class WallSpec(Spec):
    """A further wall. Along a room's wall, it sets the material of that part."""

    start: Point = Field(alias="from", description="One end, [x, y].")
    end: Point = Field(alias="to", description="The other end.")
    floor: Floor = 0
    material: Material = Field("drywall", description="What it is made of.")


class DoorSpec(Spec):
    """A door: a gap in the nearest wall, through which people pass."""

    at: Point = Field(description="Its middle, [x, y], within 0.5 m of a wall.")
    floor: Floor = 0
    width: Length | None = Field(
        None,
        description="Its width in metres. By default 0.9, or just over one tile if that is more.",
    )
    material: Material = Field("wood", description="What it is made of.")
    open: bool = Field(
        False, description="Whether it stands open. If not, it opens as people pass."
    )
    exit: bool = Field(
        True,
        description="Whether people can leave the building by it, if it is in an outer wall. Set "
        "it to false for a balcony.",
    )


class WindowSpec(Spec):
    """A window: a part of the nearest wall, which nobody passes through."""

    at: Point = Field(description="Its middle, [x, y], within 0.5 m of a wall.")
    floor: Floor = 0
    width: Length | None = Field(None, description="Its width in metres. By default 1.2.")
    material: Material = Field("glass", description="What it is made of.")
    open: bool = Field(False, description="Whether it is open at the start.")


class StairsSpec(Spec):
    """Stairs, which join a tile on one floor to a tile on another, in both directions."""

    at: Point = Field(description="Where they start on the first of their floors, [x, y].")
    to: Point | None = Field(None, description="Where they end on the second; by default `at`.")
    floors: tuple[Floor, Floor] = Field((0, 1), description="The two floors.")
    length: Annotated[Length, Field(le=1_000)] | None = Field(
        None,
        description="Using them takes as long as a walk of this many metres. By default 6 for "
        "each floor. It is never less than the distance between their ends.",
    )
    width: float = Field(
        1.2,
        ge=0.5,
        le=WIDEST_STAIRS_M,
        description="Their width in metres, which limits the flow of people.",
    )


class PictureSpec(Spec):
    """A picture of the plan, which the studio shows to trace over. A run takes no notice of it."""

    file: str = Field(description="A PNG, JPEG or WebP file beside the scenario.")
    rect: Rect = Field(description="Where it lies, [x, y, width, height] in metres.")
    floor: Floor = 0


_FEW = Field(max_length=limits.PLAN_PARTS)


class PlanSpec(Spec):
    """The building. Lengths are metres; x runs to the right and y down."""

    tile: float = Field(0.5, ge=0.01, le=100, description="The side of a tile in metres.")
    north: float | None = Field(
        None,
        ge=-360,
        le=360,
        description="Where north is, in degrees clockwise from the top of the plan. By default 0. "
        "It decides which windows get the sun.",
    )
    thickest_wall: float = Field(
        THICKEST_M,
        ge=0,
        le=2,
        description="Rooms that are drawn up to this many metres apart share one wall, for radio "
        "and climate.",
    )
    path_noise: float = Field(
        PATH_NOISE,
        ge=0,
        le=1_000,
        description="How much paths vary, as the n of the randomised A*. 0 gives shortest paths.",
    )
    map: Annotated[list[str], BeforeValidator(listed, json_schema_input_type=str | list[str])] = (
        Field(
            [],
            max_length=200,
            description="Floor 0 drawn in tiles, with `#` for wall and `.` for floor. A list gives "
            "one map for each floor from 0 up. On such a floor, rooms only name areas and have no "
            "walls.",
        )
    )
    lighting: Annotated[float, Field(ge=0, le=100)] = Field(
        2.0,
        description="The watts that a room's light draws for each square metre. The default is "
        "for LED lamps in a home. An office has about 7.5.",
    )
    rooms: Annotated[dict[Name, RoomSpec], _FEW] = Field({}, description="Rooms by name.")
    walls: Annotated[list[WallSpec], _FEW] = Field([], description="Further walls.")
    doors: Annotated[dict[Name, DoorSpec], _FEW] = Field({}, description="Doors by name.")
    windows: Annotated[dict[Name, WindowSpec], _FEW] = Field({}, description="Windows by name.")
    stairs: Annotated[dict[Name, Deferred[StairsSpec]], _FEW] = Field(
        {}, description="Stairs by name."
    )
    objects: dict[Name, ObjectSpec] = Field(
        {}, max_length=limits.ENTITIES, description="Objects by name."
    )
    pictures: Annotated[dict[Name, Deferred[PictureSpec]], _FEW] = Field(
        {}, exclude=True, description="Pictures to trace over, by name."
    )

    def is_drawn(self) -> bool:
        return any((self.map, self.rooms, self.walls, self.doors, self.windows, self.objects))
