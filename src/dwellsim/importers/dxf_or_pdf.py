"""Recognises a DXF drawing or a PDF, and hands it to its reader."""

import re
from collections.abc import Sequence
from pathlib import Path

from dwellsim.core.errors import InputError
from dwellsim.core.extras import require
from dwellsim.core.options import mark
from dwellsim.core.textfiles.text import start_of
from dwellsim.importers.plans.dxf_or_pdf_result import ConvertedDrawing
from dwellsim.options.drawings import DrawingOptions

_DXF = re.compile(r"AutoCAD Binary DXF|\s*(999\s*\n.*\n\s*)*0\s*\nSECTION\s*\n\s*2\s*\n")
_OPTIONS = {"dxf": ("unit", "layers", "scale"), "pdf": ("page", "scale")}


def drawing_format(file: Path) -> str | None:
    """The file's format, `dxf` or `pdf`, by how it starts or else by its name."""
    start = start_of(file, 2_000)
    by_start = "pdf" if start.startswith("%PDF-") else "dxf" if _DXF.match(start) else None
    return by_start or next((name for name in _OPTIONS if file.suffix.lower() == f".{name}"), None)


def refuse_options(options: DrawingOptions, format: str | None) -> None:
    """Raise InputError if an option is given that is not for a file of that format."""
    for option in options.given():
        if option not in _OPTIONS.get(format or "", ()):
            formats = " or ".join(name.upper() for name in _OPTIONS if option in _OPTIONS[name])
            raise InputError.at(mark(option), f"this is only for a {formats} file.")


def convert_drawing(files: Sequence[Path], stem: str, options: DrawingOptions) -> ConvertedDrawing:
    """Convert a DXF or PDF file. `stem` starts the names of the backdrops' files."""
    file = next(filter(drawing_format, files))
    format = str(drawing_format(file))
    if len(files) > 1:
        raise InputError.at(str(file), f"a {format.upper()} file is imported alone. Give one file.")
    refuse_options(options, format)
    require(format, str(file))
    if format == "pdf":
        from dwellsim.importers.pdf import convert_pdf

        return convert_pdf(file, stem, options)
    from dwellsim.importers.dxf.convert import convert_dxf

    return convert_dxf(file, stem, options)
