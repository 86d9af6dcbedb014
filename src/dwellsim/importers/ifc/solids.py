"""Has IfcOpenShell work out the shapes of elements, as triangles."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import ifcopenshell.geom
import numpy as np
import shapely

from dwellsim.importers.ifc.model import Triangles

#: An entity of IfcOpenShell's, or its file. Their attributes depend on the file's schema.
Entity: TypeAlias = Any
_FARTHEST_M = 1e11  # room for map coordinates in millimetres that are declared as metres


def solids_of(file: Entity, elements: Sequence[Entity]) -> dict[int, Triangles]:
    """By the element's number. No openings are cut, which is quick and keeps walls whole."""
    found = {}
    for number, points, geometry in _shapes(file, elements, curves=False):
        if len(faces := np.frombuffer(geometry.faces_buffer, np.int32)):
            found[number] = points[faces.reshape(-1, 3)]
    return found


def outlines_of(file: Entity, spaces: Sequence[Entity]) -> dict[int, Triangles]:
    """Flat shapes for the spaces that have only a line round their floor."""
    found = {}
    for number, points, geometry in _shapes(file, spaces, curves=True):
        edges = points[np.frombuffer(geometry.edges_buffer, np.int32).reshape(-1, 2)]
        lines = shapely.linestrings(edges[..., :2])
        area = shapely.build_area(shapely.union_all(lines, grid_size=1e-4))
        parts = shapely.get_parts(shapely.constrained_delaunay_triangles(area))
        if len(parts):
            flat = shapely.get_coordinates(parts).reshape(-1, 4, 2)[:, :3]
            found[number] = np.dstack([flat, np.full(flat.shape[:2], points[:, 2].min())])
    return found


def _shapes(
    file: Entity, elements: Sequence[Entity], curves: bool
) -> Iterator[tuple[int, Triangles, Any]]:
    if not (drawn := [element for element in elements if element.Representation]):
        return
    geom: Any = ifcopenshell.geom
    settings = geom.settings()
    settings.set("disable-opening-subtractions", True)
    settings.set("no-normals", True)
    if curves:
        settings.set("dimensionality", ifcopenshell.ifcopenshell_wrapper.CURVES)
    shapes = geom.iterator(settings, file, 1, include=drawn)
    more = shapes.initialize()
    while more:
        shape = shapes.get()
        matrix = np.array(shape.transformation.matrix).reshape(4, 4)
        local = np.frombuffer(shape.geometry.verts_buffer, np.float64).reshape(-1, 3)
        points = local @ matrix[:3, :3] + matrix[3, :3]
        if len(points) and (abs(points) < _FARTHEST_M).all():
            yield shape.id, points, shape.geometry
        more = shapes.next()
