"""Names the kinds of file that people give in place of a scenario, or of one to import."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dwellsim.core.errors import InputError
from dwellsim.core.system import join_command

_AS_IFC = "Export it from there as IFC, or a floor plan of it as DXF, and import that."
_AS_DXF = "Save or export it as DXF, and import that."
_FROM_SOURCE = "Export IFC, DXF or PDF from the program that made it, and import that."
_TRACE = "To draw rooms over it, click New scenario in the studio, and then Trace a picture."
_SNIFFED = 2_000


class FileKind(NamedTuple):
    """A kind of file, with the endings of its names and the bytes that it starts with."""

    words: str
    advice: str
    suffixes: str
    starts: tuple[bytes, ...] = ()
    #: For XML, the start of its outermost tag.
    tag: bytes | None = None
    #: For other text, a pattern for how it starts, in any letter case.
    text: bytes | None = None


_KINDS = (
    FileKind(
        "an AutoCAD drawing (DWG)",
        "Save it as DXF in a CAD program, or convert it with the ODA File Converter or "
        "LibreDWG's dwg2dxf, and import that.",
        "dwg dwt",
        (b"AC100", b"AC101", b"AC102", b"AC103"),
    ),
    FileKind("a published drawing (DWF)", _FROM_SOURCE, "dwf dwfx", (b"(DWF V",)),
    FileKind("a Revit model", _AS_IFC, "rvt rfa rte"),
    FileKind("an Archicad project", _AS_IFC, "pln pla bpn"),
    FileKind("a SketchUp model", _AS_IFC, "skp", (b"\xff\xfe\xff\x0eS\0k\0e\0t\0c\0h\0U\0p",)),
    FileKind("a MicroStation drawing (DGN)", _AS_DXF, "dgn"),
    FileKind("a Vectorworks drawing", _AS_IFC, "vwx"),
    FileKind("a Rhino model", _AS_DXF, "3dm", (b"3D Geometry File Format",)),
    FileKind("a FreeCAD model", _AS_IFC, "fcstd"),
    FileKind("a Navisworks model", _FROM_SOURCE, "nwd nwc nwf"),
    FileKind("a Visio drawing", _AS_DXF, "vsd vsdx"),
    FileKind("an energy model in gbXML", _FROM_SOURCE, "gbxml", tag=b"<gbXML"),
    FileKind("an EnergyPlus or OpenStudio model", _FROM_SOURCE, "idf epjson"),
    FileKind("a city model in CityGML", _FROM_SOURCE, "citygml", tag=b"CityModel"),
    FileKind("a 3D model with no rooms", _FROM_SOURCE, "obj stl fbx dae gltf glb 3ds blend usdz"),
    FileKind("a solid model with no rooms", _FROM_SOURCE, "step stp iges igs"),
    FileKind("a point cloud", _FROM_SOURCE, "e57 las laz rcp ply", (b"ASTM-E57", b"LASF\0")),
    FileKind(
        "a picture",
        _TRACE,
        "png jpg jpeg webp",
        (b"\x89PNG\r\n", b"\xff\xd8\xff\xe0", b"\xff\xd8\xff\xe1"),
    ),
    FileKind(
        "a picture",
        f"Save it as PNG. {_TRACE}",
        "tif tiff gif bmp heic avif",
        (b"II*\0", b"MM\0*", b"GIF87a", b"GIF89a"),
    ),
    FileKind(
        "a vector picture", "Save it as DXF or PDF, and import that.", "svg eps ai", tag=b"<svg"
    ),
    FileKind(
        "a document or slides",
        "Save the plan's page as PDF, and import that.",
        "doc docx odt ppt pptx",
    ),
    FileKind(
        "a weather file (EPW)",
        "Put it beside a scenario, and name it there as climate.weather. In the studio, choose it "
        "in the form Climate.",
        "epw",
        text=rb"LOCATION[,;].*[\r\n]+DESIGN CONDITIONS",
    ),
    FileKind("an archive that cannot be opened here", "Unpack it first.", "rar 7z", (b"Rar!\x1a",)),
)
_TO_IMPORT = (
    FileKind("an IFC model", "", "ifc ifczip ifcxml", text=rb"ISO-10303-21;"),
    FileKind("a DXF drawing", "", "dxf", (b"AutoCAD Binary DXF",), text=rb"0\s+SECTION\s+2\s"),
    FileKind("a PDF", "", "pdf", text=rb"%PDF-"),
    FileKind("a Sweet Home 3D plan", "", "sh3d"),
    FileKind("a zip archive", "", "zip"),
)


def refuse_unsupported(file: Path) -> None:
    """Raise InputError if the file is of a kind that is known and cannot be imported."""
    if kind := _kind_of(file, _KINDS):
        raise InputError.at(
            str(file), f"this is {kind.words}, which cannot be imported. {kind.advice}"
        )


def refuse_as_scenario(file: Path) -> None:
    """Raise InputError if the file is of a kind that is known and is no scenario."""
    if kind := _kind_of(file, (*_KINDS, *_TO_IMPORT)):
        command = join_command(["dwellsim", "import", str(file)])
        advice = kind.advice or f"Import it first: {command}"
        raise InputError.at(str(file), f"this is {kind.words}, and not a scenario. {advice}")


def _kind_of(file: Path, kinds: Sequence[FileKind]) -> FileKind | None:
    """The kind that the file's start shows, or else its name."""
    start = b""
    try:
        if file.is_file():  # a pipe can be read only once
            with file.open("rb") as stream:
                start = stream.read(_SNIFFED)
    except OSError:  # its reader will say what is wrong
        return None
    text = start.lstrip(b"\xef\xbb\xbf \r\n")
    xml = start if text.startswith(b"<") else b""
    if start.startswith(b"\xff\xfe<\0"):  # Revit writes gbXML in UTF-16
        xml = start[2::2]
    binary = start if b"\0" in start or start.startswith(b"\x89") else b""
    by_start = (k for k in kinds if binary.startswith(k.starts) or (k.tag and k.tag in xml))
    by_name = (
        k for k in kinds if file.is_file() and file.suffix.casefold()[1:] in k.suffixes.split()
    )
    by_text = (k for k in kinds if k.text and re.match(k.text, text, re.IGNORECASE))
    return next(by_start, None) or next(by_name, None) or next(by_text, None)
