"""Writes small IFC files with IfcOpenShell's API. Lengths are metres, and y runs up."""

import cmath
import math
from pathlib import Path

import ifcopenshell
import numpy as np
from ifcopenshell import api
from ifcopenshell.util.shape_builder import ShapeBuilder
from shapely import LineString, Polygon, box

METRES_IN = {"m": 1, "mm": 0.001, "ft": 0.3048}


class Building:
    """An IFC file that is being written. `drawn_in` is the true unit, if it declares another."""

    def __init__(self, schema="IFC4", unit="m", degrees=0, origin=(0, 0, 0), drawn_in=None):
        self.file = api.run("project.create_file", version=schema)
        self.scale = 1 / METRES_IN[drawn_in or unit]
        self.origin, self.turn = origin, cmath.rect(1, math.radians(degrees))
        self.project = self.entity("IfcProject", "Project")
        if unit == "ft":
            length = self.run("unit.add_conversion_based_unit", name="foot")
        else:
            length = self.run("unit.add_si_unit", prefix="MILLI" if unit == "mm" else None)
        self.run("unit.assign_unit", units=[length])
        self.context = self.run("context.add_context", context_type="Model")
        view = {"context_identifier": "Body", "target_view": "MODEL_VIEW", "parent": self.context}
        self.body = self.run("context.add_context", context_type="Model", **view)
        self.site, self.shapes = self.entity("IfcSite", "Site"), ShapeBuilder(self.file)
        self.z = 0

    def run(self, usecase, **settings):
        return api.run(usecase, self.file, **settings)

    def entity(self, ifc_class, name=None, **attributes):
        guid = ifcopenshell.guid.new()
        return self.file.create_entity(ifc_class, GlobalId=guid, Name=name, **attributes)

    def _placement(self, z):
        x, y, height = self.origin
        place = self.file.createIfcCartesianPoint(
            [float(v * self.scale) for v in (x, y, height + z)]
        )
        up, along = (0.0, 0.0, 1.0), (self.turn.real, self.turn.imag, 0.0)
        axes = self.file.createIfcAxis2Placement3D(
            place, *map(self.file.createIfcDirection, (up, along))
        )
        return self.file.createIfcLocalPlacement(None, axes)

    def storey(self, name, z):
        """What is added next stands on it."""
        self.z = z
        self.entity("IfcBuildingStorey", name, ObjectPlacement=self._placement(z))

    def line(self, ring):
        points = (np.array(ring.coords[:-1]) * self.scale).tolist()
        corners = [self.file.createIfcCartesianPoint(point) for point in points]
        return self.file.createIfcPolyline([*corners, corners[0]])

    def solid(self, ifc_class, name, *prisms, **attributes):
        """Each prism is a shape, and the heights of its bottom and top above the storey."""
        items = []
        for shape, bottom, top in prisms:
            holes = [self.line(ring) for ring in shape.interiors]
            profile = self.shapes.profile(self.line(shape.exterior), inner_curves=holes)
            at = (0.0, 0.0, float(bottom * self.scale))
            items.append(self.shapes.extrude(profile, float((top - bottom) * self.scale), at))
        return self.shaped(
            ifc_class, name, self.shapes.get_representation(self.body, items), **attributes
        )

    def shaped(self, ifc_class, name, representation, **attributes):
        shape = self.file.createIfcProductDefinitionShape(None, None, [representation])
        where = self._placement(self.z)
        return self.entity(
            ifc_class, name, Representation=shape, ObjectPlacement=where, **attributes
        )

    def link(self, ifc_class, *ends):
        self.file.create_entity(ifc_class, ifcopenshell.guid.new(), None, None, None, *ends)

    def space(self, name, shape, number=None, height=2.7):
        return self.solid("IfcSpace", number, (shape, 0, height), LongName=name)

    def wall(self, *points, thick=0.2, layers=None, height=2.8, ifc_class="IfcWall"):
        shape = LineString(points).buffer(thick / 2, cap_style="square", join_style="mitre")
        wall = self.solid(ifc_class, "Wall", (shape, 0, height))
        if layers:
            made = [
                self.file.createIfcMaterialLayer(
                    self.file.createIfcMaterial(name), size * self.scale
                )
                for name, size in layers.items()
            ]
            self.link("IfcRelAssociatesMaterial", [wall], self.file.createIfcMaterialLayerSet(made))
        return wall

    def opening(self, wall, x, y, degrees=0, width=0.9, filling="IfcDoor", deep=1.2):
        """As deep as ArchiCAD draws them. With no wall, the door or window stands alone."""
        half = cmath.rect(width / 2, math.radians(degrees))
        line = LineString([(x - half.real, y - half.imag), (x + half.real, y + half.imag)])
        heights = (0.9, 2.1) if filling == "IfcWindow" else (0, 2.1)
        leaf = filling and self.solid(
            filling, None, (line.buffer(0.03, cap_style="flat"), *heights)
        )
        if wall:
            hole = line.buffer(deep / 2, cap_style="flat"), *heights
            opening = self.solid("IfcOpeningElement", None, hole)
            self.link("IfcRelVoidsElement", wall, opening)
            if leaf:
                self.link("IfcRelFillsElement", opening, leaf)
        return leaf

    def flight(self, x, y, run, low, high, width=1.0, ifc_class="IfcStairFlight"):
        """Six steps, from (x, y) along x, between two heights."""
        going, rise = run / 6, (high - low) / 6
        steps = [
            (box(x + n * going, y, x + (n + 1) * going, y + width), low, low + (n + 1) * rise)
            for n in range(6)
        ]
        return self.solid(ifc_class, "Stairs", *steps)

    def shell(self, left, bottom, right, top, **how):
        """The south, east, north and west walls."""
        corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
        return [
            self.wall(a, b, **how) for a, b in zip(corners, corners[1:] + corners[:1], strict=True)
        ]

    def write(self, name="model.ifc"):
        self.file.write(name)
        return Path(name)


def flat(spaces=True, thick=0.2, **how):
    """A bedroom and a living room, of 4 and 6 by 5 m between the middles of their walls."""
    building, half = Building(**how), thick / 2
    building.storey("Level 0", 0)
    south, east, _, _ = building.shell(0, 0, 10, 5, layers={"Stahlbeton": 0.2})
    inner = building.wall((4, half + 0.05), (4, 4.95 - half), thick=thick, layers={"Ziegel": thick})
    building.opening(inner, 4, 2.5, 90)
    building.opening(south, 7, 0)
    building.opening(east, 10, 2.5, 90, 1.5, "IfcWindow")
    if spaces:
        building.space("Chambre", box(0.1, 0.1, 4 - half, 4.9))
        building.space("Séjour", box(4 + half, 0.1, 9.9, 4.9))
    return building


def sector(centre, inner, outer, first, last):
    """A part of a ring, between two angles in degrees."""
    angles = np.radians(np.linspace(first, last, 1 + round((last - first) / 3)))
    points = [(r, a) for r, side in ((outer, angles), (inner, angles[::-1])) for a in side]
    return Polygon([(centre[0] + r * math.cos(a), centre[1] + r * math.sin(a)) for r, a in points])
