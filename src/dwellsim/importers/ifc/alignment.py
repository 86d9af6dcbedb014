"""Brings a model to the plan's coordinates: centimetres, y down, and walls along the tiles."""

import cmath
import math

import numpy as np
from shapely import STRtree, box

from dwellsim.importers.ifc.model import IfcElement, IfcModel
from dwellsim.importers.ifc.outlines import hull
from dwellsim.importers.plans.shapes import dot_at, joined, polygons_in

_UNITS = {
    "metres": 1,
    "millimetres": 0.001,
    "centimetres": 0.01,
    "feet": 0.3048,
    "inches": 0.0254,
    "decimetres": 0.1,
}
#: The least, usual and greatest heights that are believable, in metres.
_DOOR_M, _ROOM_M = (1.4, 2.1, 4.5), (1.2, 2.8, 20)
_ROOM_M2 = 3, 100
_APART_M = 100  # buildings further apart than this are not put on one plan


def correct_unit(model: IfcModel) -> list[str]:
    """Rescale a model whose doors or walls have no believable height. Returns what to tell."""
    what, (least, usual, most), parts = "doors", _DOOR_M, model.of("door")
    if not parts:
        what, (least, usual, most), parts = "walls", _ROOM_M, model.of("wall")
    if not parts:
        what, parts = "spaces", model.of("space")
    heights = [part.top - part.bottom for part in parts if part.top > part.bottom]
    if not heights or least <= (height := float(np.median(heights))) <= most:
        return []
    floors = [hull(space.triangles).area for space in model.of("space")]
    if what != "doors" and floors and _ROOM_M2[0] <= np.median(floors) <= _ROOM_M2[1]:
        return []  # its rooms are only drawn flat
    drawn = height / model.unit_m
    name = min(_UNITS, key=lambda name: abs(math.log(drawn * _UNITS[name] / usual)))
    doubt = (
        f"The unit is doubtful: by the one that the file declares, {what} are {height:.3g} m high."
    )
    if not least <= drawn * _UNITS[name] <= most:
        return [f"{doubt} Check a length on the plan."]
    _rescale(model, _UNITS[name] / model.unit_m)
    return [f"{doubt} Lengths are taken as {name}. Check one on the plan."]


def _rescale(model: IfcModel, factor: float) -> None:
    model.storeys = [(name, elevation * factor) for name, elevation in model.storeys]
    for element in model.elements:
        element.triangles = element.triangles * factor
        element.layers = [(name, thickness * factor) for name, thickness in element.layers]


def drop_distant(model: IfcModel) -> list[IfcElement]:
    """Keep the largest group of buildings that stand together. Returns the walls and spaces cut."""
    parts = model.of("wall", "space")
    corners = [part.triangles[..., :2].reshape(-1, 2) for part in parts]
    boxes = [box(*(c.min(0) - _APART_M / 2), *(c.max(0) + _APART_M / 2)) for c in corners]
    tree = STRtree(boxes)
    site = max(polygons_in(joined(boxes)), key=lambda group: len(tree.query(group, "intersects")))
    near = [site.contains(dot_at(complex(*e.triangles[0, 0, :2]))) for e in model.elements]
    far = [e for e, is_near in zip(model.elements, near, strict=True) if not is_near]
    model.elements = [e for e, is_near in zip(model.elements, near, strict=True) if is_near]
    return [element for element in far if element.family in ("wall", "space")]


def align(model: IfcModel) -> float:
    """Turn, shift and scale the model. Returns the degrees by which it was turned clockwise."""
    parts = model.of("space") or model.of("wall")
    angle = _main_direction(model.of("wall") or parts)
    turn = cmath.rect(1, -angle)
    matrix = np.array([[turn.real, -turn.imag, 0], [-turn.imag, -turn.real, 0], [0, 0, 1]])
    corners = np.concatenate([part.triangles.reshape(-1, 3) for part in parts]) @ matrix
    origin = corners.min(axis=0) * (1, 1, 0)
    for element in model.elements:
        # The mirror image has its triangles turned back, so that those on top still turn one way.
        element.triangles = (element.triangles @ matrix - origin)[:, ::-1].round(6)
    layers = [element.layers for element in model.elements]
    _rescale(model, 100)
    for element, in_metres in zip(model.elements, layers, strict=True):
        element.layers = in_metres
    model.north += math.degrees(angle)
    return math.degrees(angle)


def _main_direction(parts: list[IfcElement]) -> float:
    """The angle, within 45° of the x axis, along or across which most upright faces run."""
    triangles = np.concatenate([part.triangles for part in parts])
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    quadrupled = np.exp(4j * np.arctan2(normals[:, 1], normals[:, 0]))
    weights = np.hypot(normals[:, 0], normals[:, 1])
    degrees = (np.angle(quadrupled, deg=True) / 2).round().astype(np.int64) % 180
    totals = np.bincount(degrees, weights, 180)
    if totals[0] >= 0.8 * totals.max() and abs(np.angle(quadrupled[degrees == 0])).max() < 1e-4:
        return 0.0
    chosen = degrees == totals.argmax()
    return float(np.angle((quadrupled[chosen] * weights[chosen]).sum()) / 4)
