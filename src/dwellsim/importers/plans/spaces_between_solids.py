"""Finds the spaces that walls enclose, where walls and doors are known solids, as in IFC."""

from collections.abc import Iterable

from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from dwellsim.importers.plans.shapes import grown, joined, polygons_in

_GAP = 130  # an outer wall still encloses a space if it has a gap this wide
_NARROWEST = 45
_PORCH = 40_000  # a space of fewer square centimetres behind such a gap is outdoors


def filled(shape: BaseGeometry) -> BaseGeometry:
    return joined(Polygon(part.exterior) for part in polygons_in(shape))


def without_slivers(shape: BaseGeometry) -> list[Polygon]:
    """The parts of the shape in which someone could stand."""
    wide = grown(grown(shape, -_NARROWEST / 2), _NARROWEST / 2 + 0.01).intersection(shape)
    return [part for part in polygons_in(wide) if part.area > _NARROWEST**2]


def enclosed_spaces(solids: Iterable[BaseGeometry]) -> list[Polygon]:
    """The spaces between walls, to their faces. Give doors, windows and known rooms too."""
    solid = joined(solids)
    tight = grown(grown(solid, 3), -3).union(solid)
    envelope = filled(grown(grown(solid, _GAP / 2), -_GAP / 2).union(tight))
    rim = envelope.boundary.buffer(1)
    return [
        space
        for space in without_slivers(envelope.difference(tight))
        for mouth in [space.exterior.intersection(rim).length]
        if mouth < 5 or (space.area > _PORCH and mouth < 0.15 * space.exterior.length)
    ]
