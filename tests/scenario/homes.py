"""Writes small Sweet Home 3D files, with the elements and attributes of its DTD."""

import zipfile
from itertools import pairwise
from pathlib import Path
from xml.sax.saxutils import quoteattr

#: Width, depth, height and elevation in Sweet Home 3D 7.0's DefaultFurnitureCatalog.properties.
CATALOGUE = {
    "door": (91.5, 14.5, 208.5, 0),
    "doorFrame": (91.5, 9.5, 208.5, 0),
    "window85x123": (91, 34, 134, 87),
    "frenchWindow85x200": (91, 34, 210, 11),
    "serviceHatch": (50, 8.3, 50, 120),
    "bed140x190": (158, 208, 70, 0),
    "bedsideTable": (38, 38, 50, 0),
    "bookcase": (100, 40, 211, 0),
    "chair": (40, 42, 90, 0),
    "cooker": (60, 62, 85, 0),
    "curtains": (150, 22.9, 225, 8.5),
    "fittedBath": (178, 77, 72, 0),
    "frame": (50, 2.2, 35, 150),
    "fridgeFreezer": (60, 66, 185, 0),
    "laptop": (32.5, 35.5, 19.2, 0),
    "pendantLamp": (60, 60, 80, 170),
    "sink": (120, 64, 105.72, 0),
    "sofa": (147, 87, 87, 0),
    "staircase": (72, 222, 362.4, 0),
    "table": (150, 75, 74, 0),
    "toiletUnit": (40, 80, 62, 0),
    "washbasinWithCabinet": (62, 57, 97, 0),
}
OPENINGS = list(CATALOGUE)[:5]


def element(tag, inside="", **attributes):
    given = "".join(f" {k}={quoteattr(str(v))}" for k, v in attributes.items() if v is not None)
    return f"<{tag}{given}>{inside}</{tag}>\n"


def level(name, elevation, **more):
    return element(
        "level", id=name, name=name, elevation=elevation, floorThickness=12, height=250, **more
    )


def walls(*points, thickness=10, **more):
    return "".join(
        element("wall", xStart=x0, yStart=y0, xEnd=x1, yEnd=y1, thickness=thickness, **more)
        for (x0, y0), (x1, y1) in pairwise(points)
    )


def corners(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def shell(left, top, right, bottom, **more):
    return walls(*corners(left, top, right, bottom), (left, top), **more)


def room(name, points, **more):
    inside = "".join(element("point", x=x, y=y) for x, y in points)
    return element("room", inside, name=name, **more)


def piece(model, x, y, **more):
    sizes = dict(zip(("width", "depth", "height", "elevation"), CATALOGUE[model], strict=True))
    tag = "doorOrWindow" if model in OPENINGS else "pieceOfFurniture"
    given = {"catalogId": f"eTeks#{model}", "name": model, "x": x, "y": y} | sizes | more
    return element(tag, **given)


def archive(entries, name="home.sh3d"):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as written:
        for entry, content in entries.items():
            written.writestr(entry, content)
    return Path(name)


def home(*parts):
    text = f"<?xml version='1.0'?>\n<home version='7000'>\n{''.join(parts)}</home>"
    return archive({"Home.xml": text})
