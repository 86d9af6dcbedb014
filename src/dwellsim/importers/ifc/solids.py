"""Has IfcOpenShell work out the shapes of elements, as triangles."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import ifcopenshell.geom
import numpy as np
import shapely

from dwellsim.importers.ifc.model import Triangles

#: An entity of IfcOpenShell's, or its file. Their attributes depend on the file's schema.
Entity: TypeAlias = Any
_GEOMETRY: Any = ifcopenshell.geom
_FARTHEST_M = 1e11  # room for map coordinates in millimetres that are declared as metres
_NO_BODIES = ("footprint", "box", "axis", "annotation", "profile", "clearance", "plan", "cog")


def solids_of(file: Entity, elements: Sequence[Entity]) -> dict[int, Triangles]:
    """The solids by element number. No openings are cut, which is quick and keeps walls whole."""
    drawn, settings = [each for each in elements if _bodies(each)], _settings()
    found: dict[int, Triangles] = {}
    for shape in _all_at_once(file, drawn, settings):
        found |= _triangles(shape)
    # That passes over a body in a context that is missing, or is not called "Model".
    for element in (each for each in drawn if each.id() not in found):
        for shape in _one_by_one(file, element, _bodies(element)[:1], settings):
            found |= _triangles(shape)
    return found


def outlines_of(file: Entity, spaces: Sequence[Entity]) -> dict[int, Triangles]:
    """Flat shapes for the spaces that have only a line round their floor."""
    found, settings = {}, _settings()
    settings.set("dimensionality", ifcopenshell.ifcopenshell_wrapper.CURVES)
    for space in spaces:
        lines = [each for each in _representations(space) if _label(each) in ("footprint", "plan")]
        for shape in _one_by_one(file, space, lines[:1], settings):
            if not len(points := _points(shape)):
                continue
            edges = points[np.frombuffer(shape.geometry.edges_buffer, np.int32).reshape(-1, 2)]
            noded = shapely.union_all(shapely.linestrings(edges[..., :2]), grid_size=1e-4)
            parts = shapely.constrained_delaunay_triangles(shapely.build_area(noded))
            if len(flat := shapely.get_coordinates(parts).reshape(-1, 4, 2)[:, :3]):
                found[space.id()] = np.dstack([flat, np.full(flat.shape[:2], points[:, 2].min())])
    return found


def _settings() -> Any:
    settings = _GEOMETRY.settings()
    settings.set("disable-opening-subtractions", True)
    settings.set("no-normals", True)
    return settings


def _representations(element: Entity) -> list[Entity]:
    listed = getattr(element.Representation, "Representations", None) or ()
    return [each for each in listed if each and each.is_a("IfcShapeRepresentation")]


def _label(representation: Entity) -> str:
    return str(representation.RepresentationIdentifier).casefold()


def _bodies(element: Entity) -> list[Entity]:
    return [each for each in _representations(element) if _label(each) not in _NO_BODIES]


def _all_at_once(file: Entity, elements: list[Entity], settings: Any) -> Iterator[Any]:
    """This works out only once a shape that many elements share."""
    try:
        shapes = _GEOMETRY.iterator(settings, file, 1, include=elements) if elements else None
        more = shapes is not None and shapes.initialize()
        while shapes is not None and more:
            yield shapes.get()
            more = shapes.next()
    except RuntimeError:
        return


def _one_by_one(
    file: Entity, element: Entity, representations: list[Entity], settings: Any
) -> Iterator[Any]:
    for each in representations:
        try:
            if each.ContextOfItems is None:
                each.ContextOfItems = file.by_type("IfcGeometricRepresentationContext")[0]
            yield _GEOMETRY.create_shape(settings, element, each)
        except (RuntimeError, IndexError):
            continue


def _points(shape: Any) -> Triangles:
    matrix = np.array(shape.transformation.matrix).reshape(4, 4)
    local = np.frombuffer(shape.geometry.verts_buffer, np.float64).reshape(-1, 3)
    points: Triangles = local @ matrix[:3, :3] + matrix[3, :3]
    return points if (abs(points) < _FARTHEST_M).all() else points[:0]


def _triangles(shape: Any) -> dict[int, Triangles]:
    points, faces = _points(shape), np.frombuffer(shape.geometry.faces_buffer, np.int32)
    return {shape.id: points[faces.reshape(-1, 3)]} if len(points) and len(faces) else {}
