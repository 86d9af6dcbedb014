"""Takes the XML out of a Sweet Home 3D file, within the limits."""

import zipfile
import zlib
from pathlib import Path
from typing import Any, TypeAlias

from lxml import etree

from dwellsim.core import limits
from dwellsim.core.errors import InputError, SourceLocation
from dwellsim.core.textfiles.text import opened

#: An element of lxml's. Its class has no public name that type checkers know.
Element: TypeAlias = Any
XML_ENTRY, _JAVA_ENTRY = "Home.xml", "Home"
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)


def is_home(file: Path) -> bool:
    return file.suffix.casefold() in (".sh3d", ".sh3x")


def read_xml(file: Path) -> Element:
    data, inner = _unpacked(file), f"{file}/{XML_ENTRY}"
    # Entities can be declared nowhere else. The parser is held to UTF-8, so this cannot hide.
    if b"<!DOCTYPE" in data:
        raise InputError.at(inner, "this has a DOCTYPE, which Sweet Home 3D never writes.")
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        message = "this is not well-formed XML in UTF-8. Save it again in Sweet Home 3D."
        raise InputError.at(SourceLocation(inner, error.lineno or None), message) from None
    if root.tag != "home":
        raise InputError.at(inner, "this is not a home from Sweet Home 3D.")
    return root


def _unpacked(file: Path) -> bytes:
    with opened(file) as stream:
        _check_size(file, "this file", file.stat().st_size, limits.ARCHIVE_BYTES)
        try:
            archive = zipfile.ZipFile(stream)
            entry = _entry(file, archive)
            with archive.open(entry) as unpacking:
                # With a size, no more is unpacked than the entry declares.
                return unpacking.read(entry.file_size + 1)
        except (*_DAMAGED, OSError):
            message = "this is damaged, or is not from Sweet Home 3D. Save it again there."
            raise InputError.at(str(file), message) from None


def _entry(file: Path, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    entries = {entry.filename: entry for entry in archive.infolist()}
    unpacked = sum(entry.file_size for entry in entries.values())
    _check_size(file, "unpacked, this file", unpacked, limits.ARCHIVE_BYTES)
    if XML_ENTRY not in entries:
        raise InputError.at(
            str(file),
            "an old Sweet Home 3D saved this in a form that only Java reads. Open it in a current "
            "version and save it again."
            if _JAVA_ENTRY in entries
            else f"this archive holds no {XML_ENTRY}, so it is not from Sweet Home 3D.",
        )
    entry = entries[XML_ENTRY]
    _check_size(file, f"its {XML_ENTRY}", entry.file_size, limits.FILE_BYTES)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile  # Java writes no others, and they unpack without bound
    return entry


def _check_size(file: Path, what: str, size: int, limit: int) -> None:
    if size > limit:
        message = f"{what} is larger than the limit of {limit // 1_000_000:,} MB."
        raise InputError.at(str(file), message)
