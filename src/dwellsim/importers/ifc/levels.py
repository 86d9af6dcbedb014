"""Finds a model's floors, and what stands on each.

Floors follow from the heights of spaces and doors. Programs disagree too much about which storey
holds an element, and many storeys are only a footing, a ceiling or a parapet.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import get_args

from shapely import Polygon, STRtree
from shapely.geometry.base import BaseGeometry

from dwellsim.core import limits
from dwellsim.importers.ifc.model import Family, IfcElement, IfcModel
from dwellsim.importers.ifc.outlines import footprint, hull
from dwellsim.importers.plans.building_parts import DrawnStairs, WallBody
from dwellsim.importers.plans.rooms import PlanTooComplex
from dwellsim.importers.plans.shapes import grown, joined, polygons_in
from dwellsim.importers.plans.vocabulary import material_of
from dwellsim.space.spec import Material

_STOREY = 150  # levels that are closer than this are steps of one floor
_KERB, _CHEST = 45, 150  # a wall that parts rooms stands somewhere between these heights
_SUNK = 40  # how far below its floor a window or an object may start
_SKIN_M = 0.04  # a thinner layer is a finish
_MASONRY = 17  # a thicker wall of no known material is taken as brick


@dataclass(eq=False)
class Level:
    """One floor of the model, with the elements that stand on it."""

    elevation: float
    #: Of the lowest and the highest step of this floor.
    lowest: float
    highest: float
    name: str = ""
    parts: dict[Family, list[IfcElement]] = field(default_factory=lambda: defaultdict(list))
    bodies: list[WallBody] = field(default_factory=list)
    #: Those of the bodies that are higher than a parapet, and those that are curtain walls.
    tall: list[Polygon] = field(default_factory=list)
    curtains: list[Polygon] = field(default_factory=list)
    #: The slabs and roofs above.
    covers: list[BaseGeometry] = field(default_factory=list)
    stairs: list[DrawnStairs] = field(default_factory=list)
    #: Where stairs start or end.
    landings: list[complex] = field(default_factory=list)

    @cached_property
    def walls(self) -> STRtree:
        return STRtree([body.shape for body in self.bodies])

    @cached_property
    def cover(self) -> BaseGeometry:
        return joined(self.covers)

    def walls_in(self, shape: BaseGeometry) -> BaseGeometry:
        return joined(self.walls.geometries[self.walls.query(shape)]).intersection(shape)


def levels_of(model: IfcModel) -> tuple[list[Level], int]:
    """The floors, from the lowest up; and the number of walls whose material is a guess."""
    levels = _empty_levels(model)
    for element in model.of("space", "door", "doorway", "window", "object", "lift"):
        bottom = element.bottom
        if element.family in ("space", "door"):
            level = min(levels, key=lambda level: abs(level.elevation - bottom))
        else:
            level = next((v for v in levels[::-1] if v.lowest - _SUNK <= bottom), levels[0])
        level.parts[element.family].append(element)
    for cover in model.of("cover"):
        shape = (
            hull(cover.triangles) if len(cover.triangles) > 2_000 else footprint(cover.triangles)
        )
        for level in levels:
            level.covers += [shape] if cover.top > level.elevation + _CHEST else []
    walls = model.of("wall", "curtain") + model.of("column")
    guessed = sum(_add_wall(wall, levels) for wall in walls)
    return levels, guessed


def _empty_levels(model: IfcModel) -> list[Level]:
    weights: dict[float, float] = defaultdict(float)
    for space in model.of("space"):
        weights[round(space.bottom)] += hull(space.triangles).area
    for door in model.of("door"):
        weights[round(door.bottom)] += 100
    for _, elevation in model.storeys:
        weights[round(elevation)] += 1e-3
    for wall in model.of("wall") if not model.of("space", "door") else ():
        weights[round(wall.bottom)] += 1
    levels: list[Level] = []
    for height in sorted(weights, key=lambda height: (-weights[height], abs(height))):
        near = min(levels, key=lambda level: abs(level.elevation - height), default=None)
        if near is None or abs(near.elevation - height) >= _STOREY:
            levels.append(Level(height, height, height))
        elif weights[height] > 100:
            near.lowest, near.highest = min(near.lowest, height), max(near.highest, height)
        if len(levels) > limits.LEVELS:
            raise PlanTooComplex(f"there are more than {limits.LEVELS} floors")
    for level in levels:
        named = [(abs(z - level.elevation), name) for name, z in model.storeys]
        level.name = min(named)[1] if named and min(named)[0] < _STOREY else ""
    return sorted(levels, key=lambda level: level.elevation)


def _add_wall(wall: IfcElement, levels: list[Level]) -> bool:
    """Add it to each floor that it stands on. Returns whether its material is a guess."""
    bottom, top = wall.bottom, wall.top
    met = [v for v in levels if bottom < v.highest + _CHEST and top > v.elevation + _KERB]
    met = [level for level in met if level.bodies or wall.family != "column"]
    if not met:
        return False
    shape = footprint(wall.triangles)
    if wall.family == "curtain":  # its panes are thin, and have gaps between them
        shape = grown(grown(shape if shape.area else hull(wall.triangles), 8), -5)
    known = "glass" if wall.family == "curtain" else _material(wall)
    if wall.family == "column":  # it closes the gap between two walls
        known = known or "concrete"
    is_thick = not grown(shape, -_MASONRY / 2).is_empty
    material: Material = known or ("brick" if is_thick else "drywall")
    for level in met:
        level.parts[wall.family].append(wall)
        level.bodies += [WallBody(part, material) for part in polygons_in(shape)]
        level.tall += polygons_in(shape) if top > level.elevation + _CHEST else []
        level.curtains += polygons_in(shape) if material == "glass" else []
    return known is None


def _material(wall: IfcElement) -> Material | None:
    """The heaviest layer that is more than a finish; or else what the wall's name says."""
    layers = [(material_of(name), thickness) for name, thickness in wall.layers]
    # Metal among other layers is a frame.
    found = [(m, t) for m, t in layers if m and (m != "metal" or len(layers) == 1)]
    if solid := [m for m, thickness in found if not 0 < thickness < _SKIN_M]:
        return max(solid, key=get_args(Material).index)
    if found and all(m or thickness < 0.15 for m, thickness in layers):
        return max(found, key=lambda layer: layer[1])[0]
    return next(filter(None, map(material_of, wall.names)), None)
