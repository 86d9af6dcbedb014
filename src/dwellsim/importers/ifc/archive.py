"""Recognises an IFC file, zipped or not, and copies its text out within the limits."""

import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from dwellsim.core import limits
from dwellsim.core.errors import InputError, some
from dwellsim.core.textfiles.text import opened

_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError)
_FIRST, _LAST = b"ISO-10303-21", b"END-ISO-10303-21"
_SUFFIXES = (".ifc", ".ifczip", ".ifcxml")
_CHUNK = 1 << 20
#: Drafts and withdrawn schemas, and those that describe buildings in the same way.
_SCHEMAS = {rb"'IFC4X3\w*'": b"'IFC4X3_ADD2'", rb"'IFC4(X[12]|_ADD)\w*'": b"'IFC4'"}
EXPORT_AGAIN = "Export it again as IFC 2x3 or IFC4."


def is_ifc(file: Path) -> bool:
    if file.suffix.casefold() == ".zip":
        try:
            with zipfile.ZipFile(file) as archive:
                return bool(_models_in(archive))
        except (*_DAMAGED, OSError):
            return False
    return file.suffix.casefold() in _SUFFIXES


def unpack(file: Path, target: Path) -> None:
    """Write the model's text to `target`."""
    with opened(file) as stream:
        zipped = stream.read(2) == b"PK"
        stream.seek(0)
        if not zipped:
            _copy(file, stream, file.stat().st_size, target)
            return
        try:
            archive = zipfile.ZipFile(stream)
            entry = _only_model(file, archive)
            with archive.open(entry) as unpacking:
                _copy(file, unpacking, entry.file_size, target)
        except InputError:
            raise
        except _DAMAGED:
            message = "this archive is damaged, or has a password. Give the IFC file itself."
            raise InputError.at(str(file), message) from None


def _models_in(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The IFC files in the archive, without the hidden copies that macOS adds."""
    return [
        entry
        for entry in archive.infolist()
        for path in [PurePosixPath(entry.filename)]
        if path.suffix.casefold() in (".ifc", ".ifcxml") and not path.name.startswith("._")
    ]


def _only_model(file: Path, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    models = _models_in(archive)
    if not models:
        raise InputError.at(str(file), "this archive holds no file whose name ends in .ifc.")
    if len(models) > 1:
        names = some([repr(entry.filename) for entry in models], 4)
        message = (
            f"this archive holds several models: {names}. Unpack it, and give the architect's."
        )
        raise InputError.at(str(file), message)
    if models[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile  # the others unpack without bound
    return models[0]


def _escaped(letters: re.Match[bytes]) -> bytes:
    """Some programs write accents as they are. IFC forbids that, and the parser would drop them."""
    try:
        text = letters[0].decode()
    except UnicodeDecodeError:
        text = letters[0].decode("latin-1")
    return b"\\X2\\" + text.encode("utf-16-be").hex().upper().encode() + b"\\X0\\"


def _check_size(file: Path, size: int) -> None:
    if size > limits.IFC_BYTES:
        raise InputError.at(
            str(file),
            f"this model is larger than the limit of {limits.IFC_BYTES // 1_000_000:,} MB. Export "
            "only its spaces, walls, doors, windows, stairs and furniture.",
        )


def _copy(file: Path, stream: IO[bytes], size: int, target: Path) -> None:
    _check_size(file, size)
    chunk = stream.read(_CHUNK)
    if (start := chunk.find(_FIRST, 0, 10_000)) < 0:
        if not chunk.strip():
            raise InputError.at(str(file), f"this is empty. {EXPORT_AGAIN}")
        what = "this is not an IFC file, since it does not start with ISO-10303-21."
        if chunk.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<?xml"):
            what = "this is XML, and only IFC's usual text form is read."
        elif chunk.startswith((b"\xff\xfe", b"\xfe\xff")):
            what = "this was saved as UTF-16, which an IFC file never is."
        raise InputError.at(str(file), f"{what} {EXPORT_AGAIN}")
    chunk, end = chunk[start:], b""
    for pattern, schema in _SCHEMAS.items():
        chunk = re.sub(rb"(FILE_SCHEMA[\s(]{1,20})" + pattern, rb"\1" + schema, chunk, count=1)
    with target.open("wb") as copy:
        while chunk:
            chunk += stream.readline(10_000)  # so that no letter is cut in two
            copy.write(chunk if chunk.isascii() else re.sub(rb"[\x80-\xff]+", _escaped, chunk))
            _check_size(file, copy.tell())
            end, chunk = (end + chunk)[-10_000:], stream.read(_CHUNK)
    if _LAST not in end:
        message = "this file is cut short: it does not end with END-ISO-10303-21."
        raise InputError.at(str(file), f"{message} Copy or export it again.")
