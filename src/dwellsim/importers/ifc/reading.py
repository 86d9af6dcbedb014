"""Reads an IFC file with IfcOpenShell. It runs as a process, on the folder that it is given."""

import math
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import ifcopenshell
import numpy as np
from ifcopenshell.util import element as relations
from ifcopenshell.util import placement, unit

from dwellsim.core import limits
from dwellsim.importers.ifc.model import Family, IfcElement, IfcModel, Triangles
from dwellsim.importers.ifc.solids import Entity, outlines_of, solids_of
from dwellsim.importers.plans.vocabulary import has_word, kind_of_object
from dwellsim.space.furniture import words_in

_CLASSES: dict[Family, str] = {
    "space": "IfcSpace",
    "wall": "IfcWall",
    "curtain": "IfcCurtainWall IfcPlate",
    "column": "IfcColumn",
    "door": "IfcDoor",
    "window": "IfcWindow",
    "stairs": "IfcStair IfcStairFlight IfcRamp IfcRampFlight",
    "cover": "IfcSlab IfcRoof",
    "object": "IfcFurnishingElement",
    "lift": "IfcTransportElement",
}
#: These are objects only if their name or type is that of a known kind.
_PERHAPS_OBJECTS = "IfcFlowTerminal IfcBuildingElementProxy"
#: What an element of no class is, by the first word of its name.
_PROXIES: dict[Family, str] = {
    "wall": "wall *wand mur muur vaeg muro pared parete",
    "stairs": "stair stairs staircase *treppe escalier trap trappe escalera scala",
}
_NOT_OF_THE_WHOLE = ("IfcDoor", "IfcWindow", "IfcRailing", "IfcOpeningElement")
_AREAS = ("NetFloorArea", "GrossFloorArea", "Area", "GSA BIM Area")
#: What IfcOpenShell's functions raise at an attribute that is missing or of the wrong type.
_MALFORMED = (AttributeError, TypeError, ValueError, IndexError, RuntimeError)
_UNSAID = ("NOTDEFINED", "USERDEFINED")


class UnreadableModel(ValueError):
    """The file cannot be read. The message says why."""


def read_file(path: Path) -> IfcModel:
    _take_log()
    file = _opened(path)
    faults = _take_log().casefold().count("[error]")
    unit_m = float(unit.calculate_unit_scale(file))
    chosen = list(_chosen(file))
    if len(chosen) > limits.ENTITIES:
        raise UnreadableModel(f"this has more than the limit of {limits.ENTITIES:,} parts.")
    sources = [_sources(family, entity) for family, entity in chosen]
    shapes = solids_of(file, list({part.id(): part for each in sources for part in each}.values()))
    lacking = [
        (family, entity)
        for (family, entity), parts in zip(chosen, sources, strict=True)
        if not any(part.id() in shapes for part in parts)
    ]
    shapes |= solids_of(file, [e for family, e in lacking if family in ("door", "window")])
    shapes |= outlines_of(file, [e for family, e in lacking if family == "space"])
    elements, shapeless = [], []
    for (family, entity), parts in zip(chosen, sources, strict=True):
        try:
            element = _described(file, family, entity, unit_m)
        except _MALFORMED:
            element, faults = IfcElement(family, [_text(entity.Name), ""]), faults + 1
        found = [shapes[part.id()] for part in parts if part.id() in shapes]
        found = found or [shapes.get(entity.id(), _from_size(entity, unit_m))]
        element.triangles = np.concatenate(found)
        if len(element.triangles):
            elements.append(element)
        else:
            shapeless.append((str(family), next(filter(None, element.names), f"#{entity.id()}")))
    storeys = [
        (_text(storey.Name), float(_matrix(storey)[2, 3] * unit_m))
        for storey in file.by_type("IfcBuildingStorey")
    ]
    return IfcModel(elements, storeys, _north(file), _site(file), unit_m, shapeless, faults)


def _take_log() -> str:
    """What the parser has complained of since the last call."""
    return str(ifcopenshell.get_log())  # type: ignore[no-untyped-call]


def _opened(path: Path) -> Entity:
    with path.open("rb") as stream:
        named = re.search(rb"FILE_SCHEMA\s*\(\s*\(\s*'([\w ]{1,60})", stream.read(100_000))
    schema = named[1].decode() if named else None
    try:
        return ifcopenshell.open(path)
    except (ifcopenshell.Error, OSError, RuntimeError):
        if schema and schema.upper() not in ("IFC2X3", "IFC4", "IFC4X3", "IFC4X3_ADD2"):
            raise UnreadableModel(f"this follows the schema {schema}, which is not read.") from None
        if offsets := re.findall(r"offset (\d+)", _take_log()):
            with path.open("rb") as stream:
                line = 1 + stream.read(int(offsets[0])).count(b"\n")
            raise UnreadableModel(f"this model is damaged near line {line:,}.") from None
        raise


def _all(file: Entity, classes: str) -> Iterator[Entity]:
    for name in classes.split():
        yield from file.by_type(name)


def _chosen(file: Entity) -> Iterator[tuple[Family, Entity]]:
    """The elements that matter. A part of a wall, staircase or roof comes with its whole."""
    for family, classes in _CLASSES.items():
        for entity in _all(file, classes):
            whole: Entity = relations.get_aggregate(entity)
            is_part = whole is not None and whole.is_a("IfcElement")
            if not is_part or family in ("door", "window") or whole.is_a("IfcElementAssembly"):
                yield family, entity
    for entity in _all(file, _PERHAPS_OBJECTS):
        names = " ".join(_names(entity))
        if kind := kind_of_object(names):
            if kind not in ("lamp", "fan"):
                yield "object", entity
        elif entity.is_a("IfcBuildingElementProxy"):
            first = "".join(words_in(names)[:1])
            yield from ((f, entity) for f, words in _PROXIES.items() if has_word(first, words))
    for opening in file.by_type("IfcOpeningElement"):
        hosts = [each.RelatingBuildingElement for each in opening.VoidsElements]
        is_niche = "RECESS" in f"{opening.ObjectType} {_predefined(opening)}".upper()
        if not (opening.HasFillings or is_niche) and any(h and h.is_a("IfcWall") for h in hosts):
            yield "doorway", opening


def _sources(family: Family, entity: Entity) -> list[Entity]:
    """The entities whose shapes make up the element's."""
    if family in ("door", "window"):
        # The opening is simpler, and has no handles, frames or open leaves.
        openings = [each.RelatingOpeningElement for each in entity.FillsVoids]
        if own := [each for each in openings if each and len(each.HasFillings) == 1]:
            return own
    if family == "space":
        return [entity]
    found, waiting = {}, [entity]
    while waiting:
        part = waiting.pop()
        found[part.id()] = part
        inner = (each for link in part.IsDecomposedBy for each in link.RelatedObjects)
        waiting += [
            each
            for each in inner
            if each.id() not in found
            and not any(map(each.is_a, _NOT_OF_THE_WHOLE))
            and not (family == "stairs" and each.is_a("IfcMember"))
        ]
    return list(found.values())


def _described(file: Entity, family: Family, entity: Entity, unit_m: float) -> IfcElement:
    element = IfcElement(family, _names(entity))
    if family in ("wall", "column", "door"):
        element.layers = list(_layers(entity, unit_m))
    elif family == "space":
        element.names = [_text(entity.LongName), _text(entity.Name), *element.names[1:]]
        said = [pair for group in relations.get_psets(entity).values() for pair in group.items()]
        outside = getattr(entity, "InteriorOrExteriorSpace", None) or _predefined(entity)
        element.external = ("IsExternal", True) in said or outside == "EXTERNAL"
        scale = unit.calculate_unit_scale(file, "AREAUNIT")
        areas = (value for key, value in said if key in _AREAS and isinstance(value, float))
        element.stated_areas_m2 = [area * scale for area in areas if area > 0]
    return element


def _text(value: object) -> str:
    return " ".join(value.split())[: limits.NAME_LENGTH] if isinstance(value, str) else ""


def _predefined(entity: Entity) -> str:
    value = getattr(entity, "PredefinedType", None)
    return "" if value in _UNSAID else _text(value)


def _names(entity: Entity) -> list[str]:
    """An element's own name, what the file says that it is, and the name of its type."""
    names = [entity.Name, entity.ObjectType, _predefined(entity)]
    if kind := relations.get_type(entity):
        names += [_predefined(kind), kind.Name]
    return [_text(name) for name in names]


def _layers(entity: Entity, unit_m: float) -> Iterator[tuple[str, float]]:
    for part in _sources("wall", entity):
        material: Entity = relations.get_material(part, should_skip_usage=True)
        if material is not None and material.is_a("IfcMaterialLayerSet"):
            for layer in material.MaterialLayers:
                if layer.Material:
                    yield _text(layer.Material.Name), (layer.LayerThickness or 0) * unit_m
        elif material is not None:
            yield from ((_text(each.Name), 0.0) for each in relations.get_materials(part) if each)


def _matrix(entity: Entity) -> Triangles:
    where = entity.ObjectPlacement
    if where is None or not where.is_a("IfcLocalPlacement"):
        return np.eye(4)
    return np.array(placement.get_local_placement(where))


def _from_size(entity: Entity, unit_m: float) -> Triangles:
    """A shape for a door or window that has only a place, a width and a height."""
    width, height = (getattr(entity, key, None) for key in ("OverallWidth", "OverallHeight"))
    if not (width and height and entity.ObjectPlacement):
        return np.empty((0, 3, 3))
    deep = 0.05 / unit_m
    corners = [(0, -deep, 0), (width, -deep, 0), (width, deep, height), (0, deep, height)]
    points = np.array(corners) @ _matrix(entity)[:3, :3].T + _matrix(entity)[:3, 3]
    found: Triangles = points[np.array([[0, 1, 2], [0, 2, 3]])] * unit_m
    return found


def _north(file: Entity) -> float:
    """A conversion to map coordinates says it, and else the model's context."""
    for conversion in file.by_type("IfcMapConversion") if file.schema != "IFC2X3" else ():
        if conversion.XAxisOrdinate or (conversion.XAxisAbscissa or 0) < 0:
            turn = math.atan2(conversion.XAxisOrdinate or 0, conversion.XAxisAbscissa or 0)
            return math.degrees(turn)
    for context in file.by_type("IfcGeometricRepresentationContext", include_subtypes=False):
        if context.TrueNorth:
            return math.degrees(math.atan2(*context.TrueNorth.DirectionRatios[:2]))
    return 0.0


def _site(file: Entity) -> tuple[float, float] | None:
    for site in file.by_type("IfcSite"):
        if site.RefLatitude and site.RefLongitude:
            north, east = _degrees(site.RefLatitude), _degrees(site.RefLongitude)
            if (north or east) and abs(north) <= 90 and abs(east) <= 180:
                return north, east
    return None


def _degrees(parts: tuple[int, ...]) -> float:
    """Degrees, minutes, seconds and millionths. Some programs give only the first a sign."""
    size = sum(abs(part) / share for part, share in zip(parts, (1, 60, 3600, 3.6e9), strict=False))
    return -size if min(parts) < 0 else size


if __name__ == "__main__":
    FOLDER = Path(sys.argv[1])
    try:
        read_file(FOLDER / "model.ifc").save(FOLDER)
    except UnreadableModel as fault:
        (FOLDER / "fault.txt").write_text(str(fault), encoding="utf-8")
        sys.exit(1)
