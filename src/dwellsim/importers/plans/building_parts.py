"""A building as it was drawn, whichever program drew it. Lengths are centimetres."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from shapely import Polygon

from dwellsim.importers.plans.shapes import xy
from dwellsim.space.spec import Material

#: A trimming is left out: a curtain, for example.
Role = Literal["door", "window", "stairs", "furniture", "trimming"]


class DrawnWall(NamedTuple):
    """A wall as it was drawn: the line along its middle. A point is x + yj."""

    points: list[complex]
    thickness: float
    tall: bool = True


class DrawnRoom(NamedTuple):
    """A room as it was drawn."""

    name: str
    shape: Polygon
    roofed: bool = True
    #: Only if it does not follow from the name.
    kind: str | None = None


class WallBody(NamedTuple):
    """A wall as the shape that it covers."""

    shape: Polygon
    material: Material = "drywall"


class DrawnStairs(NamedTuple):
    """Stairs from one storey to another, by the middle of their first step and their last."""

    name: str
    foot: complex
    head: complex
    #: Of the storey that they lead to.
    top_elevation: float
    width: float


class Piece(NamedTuple):
    """A piece of furniture, a door, a window or a staircase."""

    role: Role
    name: str
    centre: complex
    #: The direction of its width. Its front faces a quarter turn clockwise from that.
    direction: complex
    width: float
    depth: float
    height: float = 200
    elevation: float = 0
    #: The kind of object, if it is known.
    kind: str | None = None
    #: Whether it is a door of glass, and whether it is a doorway with no leaf.
    glazed: bool = False
    bare: bool = False
    #: False for a door to a yard or a shaft, by which nobody leaves the building.
    leads_out: bool = True
    material: Material | None = None

    def is_opening(self) -> bool:
        return self.role in ("door", "window")

    def point(self, across: float, forward: float) -> complex:
        return self.centre + self.direction * complex(across, forward)

    def outline(self) -> Polygon:
        x, y = self.width / 2, self.depth / 2
        return Polygon([xy(self.point(*at)) for at in ((-x, -y), (x, -y), (x, y), (-x, y))])


@dataclass
class Storey:
    """One floor of the building, which may join several of the file's levels."""

    #: Of its lowest level, and of its highest.
    elevation: float
    top_elevation: float
    walls: list[DrawnWall] = field(default_factory=list)
    areas: list[DrawnRoom] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    #: Given in place of `walls`, these leave the areas as they were drawn, to the walls' faces.
    bodies: list[WallBody] | None = None
    stairs: list[DrawnStairs] = field(default_factory=list)
