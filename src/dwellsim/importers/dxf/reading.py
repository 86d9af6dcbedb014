"""Reads the lines and texts of a DXF file, through ezdxf."""

import cmath
import io
import logging
import math
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import ezdxf.path
from ezdxf import recover
from ezdxf.filemanagement import readfile
from ezdxf.lldxf.const import DXFError
from ezdxf.lldxf.encoding import decode_dxf_unicode, decode_mif_to_unicode
from ezdxf.math import Vec3

from dwellsim.core import limits
from dwellsim.core.errors import InputError, quoted
from dwellsim.core.textfiles.text import start_of
from dwellsim.importers.dxf.sheet import BlockUse, Caption, Sheet, Stroke
from dwellsim.importers.dxf.words import block_role, layer_role

_CURVES = {"ARC", "CIRCLE", "ELLIPSE", "SPLINE", "SOLID", "TRACE", "3DFACE"}
_ANNOTATIONS = {"DIMENSION", "ARC_DIMENSION", "LEADER", "MULTILEADER", "MLEADER", "POINT"}
_ANNOTATIONS |= {"ATTDEF", "VIEWPORT", "WIPEOUT", "XLINE", "RAY", "TOLERANCE", "ACAD_TABLE"}
_DASHED = re.compile("dash|hidden|cent|phantom|dot|strich|verdeckt|cache|trazo|iso0", re.I)
_PIECES = 8  # of a quarter of a circle
_LETTER = 0.75  # a letter's width, for a height of 1
_WRAPPED = 20  # letters in a line of an MTEXT, beyond which it is broken at its width
_FARTHEST = 1e12
_WALL_LINES = 8  # a block with more lines on layers of walls is no symbol, whatever its name
#: What ezdxf raises for a file or an entity that breaks the format's rules.
_DAMAGE = (DXFError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError)


class DxfFile(NamedTuple):
    """What a DXF file holds, in its own unit."""

    sheet: Sheet
    #: $INSUNITS, which is 0 if the file names no unit.
    unit_code: int
    hidden_layers: set[str]
    #: How many of each sort of thing could not be read.
    unread: Counter[str]


def read_dxf(file: Path) -> DxfFile:
    document, mended = _opened(file)
    reader = _SheetReader(document, file)
    sheet = reader.read(document.modelspace(), ())
    for layout in () if sheet.strokes else document.layouts:
        sheet = max(sheet, reader.read(layout, ()), key=lambda each: len(each.strokes))
    reader.unread["damaged parts of the file"] += mended
    hidden = {
        reader.layer_named(layer.dxf.name)
        for layer in document.layers
        if layer.is_off() or layer.is_frozen()
    }
    return DxfFile(sheet, document.header.get("$INSUNITS", 0), hidden, +reader.unread)


def _opened(file: Path) -> tuple[Any, int]:
    """The document, and the number of faults that had to be mended."""
    logging.getLogger("ezdxf").setLevel(logging.CRITICAL)  # it warns of things that we never read
    try:
        size = file.stat().st_size
        if size > limits.DRAWING_BYTES:
            message = f"this is past the limit of {limits.DRAWING_BYTES // 1_000_000} MB."
            raise InputError.at(str(file), f"{message} Save one storey's plan alone.")
        if not size:
            raise InputError.at(str(file), "this file is empty.")
        if re.search(r"SECTION[ \t]+\n", start_of(file, 2_000)):  # ezdxf takes no padded lines
            lines = map(bytes.rstrip, file.read_bytes().splitlines())
            return recover.read(io.BytesIO(b"\n".join(lines)))[0], 0
        with suppress(*_DAMAGE, OSError, StopIteration):
            return readfile(file), 0
        document, audit = recover.readfile(file)
    except OSError as error:
        raise InputError.at(str(file), f"cannot read this: {error.strerror}.") from None
    except InputError:
        raise
    except (*_DAMAGE, StopIteration) as error:
        cause = quoted(" ".join(str(error).split())) if str(error) else "it ends too early"
        message = f"this is damaged, or is no DXF file ({cause}). Save it again as DXF."
        raise InputError.at(str(file), message) from None
    return document, max(len(audit.errors) + len(audit.fixes), 1)


class _SheetReader:
    """Reads each block once, and puts a copy wherever it is inserted."""

    def __init__(self, document: Any, file: Path) -> None:
        self.document, self.file = document, str(file)
        self.blocks: dict[str, Sheet] = {}
        self.unread: Counter[str] = Counter()
        self.spellings: dict[str, str] = {}
        self.dashed_layers = {
            self.layer_named(layer.dxf.name)
            for layer in document.layers
            if _DASHED.search(layer.dxf.linetype)
        }
        self.points = self.uses = 0

    def layer_named(self, name: str) -> str:
        """The names of layers are the same in any letter case."""
        if name not in self.spellings:
            decoded = self._decoded(name).replace("\n", " ")
            self.spellings[name] = self.spellings.setdefault(name.upper(), decoded)
        return self.spellings[name]

    def read(self, entities: Iterable[Any], within: tuple[str, ...]) -> Sheet:
        sheet = Sheet([], [])
        for entity in entities:
            try:
                if entity.dxftype() not in _ANNOTATIONS and not _is_invisible(entity):
                    self._add(entity, sheet, within)
            except InputError:
                raise
            except _DAMAGE:
                self.unread["damaged parts of the file"] += 1
        return sheet

    def _add(self, entity: Any, sheet: Sheet, within: tuple[str, ...]) -> None:
        kind = entity.dxftype()
        if kind == "INSERT":
            self._count(entity.mcount)
            for use in entity.multi_insert() if entity.mcount > 1 else [entity]:
                self._insert(use, sheet, within)
        elif kind in ("TEXT", "MTEXT"):
            sheet.captions.extend(self._caption(entity))
        elif lines := list(_lines_of(entity)):
            layer, style = self.layer_named(entity.dxf.layer), entity.dxf.linetype
            by_layer = style.upper() == "BYLAYER" and layer in self.dashed_layers
            dashed = by_layer or bool(_DASHED.search(style))
            for line in lines:
                points = [complex(vertex.x, vertex.y) for vertex in line]
                self._count(len(points))
                if len(set(points)) > 1 and _are_finite(points):
                    sheet.strokes.append(Stroke(layer, points, _width_of(entity), dashed))
        else:
            self.unread[f"entities of the type {quoted(kind)}"] += 1

    def _count(self, points: int) -> None:
        self.points += points
        if self.points > limits.DRAWING_POINTS:
            message = f"this has more than the limit of {limits.DRAWING_POINTS:,} points"
            advice = "Save one storey's plan alone."
            raise InputError.at(self.file, f"{message}, with its blocks put in place. {advice}")

    def _insert(self, insert: Any, sheet: Sheet, within: tuple[str, ...]) -> None:
        name, layer = insert.dxf.name, self.layer_named(insert.dxf.layer)
        block = self._block(name, within)
        self._count(sum(len(stroke.points) for stroke in block.strokes) + len(block.captions))
        rows = insert.matrix44().rows()
        across, up, _, origin = (complex(row[0], row[1]) for row in rows)
        if not _are_finite([across, up, origin]):
            raise ValueError("a block's place is no number")
        placed = block.moved(lambda point: origin + point.real * across + point.imag * up)
        self.uses += 1
        use = BlockUse(self._decoded(name), (self.uses,))
        walls = sum(layer_role(stroke.layer) == "walls" for stroke in block.strokes)
        is_symbol = block_role(use.name) is not None and walls <= _WALL_LINES
        for stroke in placed.strokes:
            inner = stroke.block
            owner = use if is_symbol or not inner else inner._replace(key=use.key + inner.key)
            # What is on layer 0 in a block takes the layer of the insert.
            on = layer if stroke.layer == "0" else stroke.layer
            sheet.strokes.append(stroke._replace(layer=on, block=owner))
        attributes = (c for a in insert.attribs if not a.is_invisible for c in self._caption(a))
        for caption in (*placed.captions, *attributes):
            sheet.captions.append(
                caption._replace(layer=layer) if caption.layer == "0" else caption
            )

    def _block(self, name: str, within: tuple[str, ...]) -> Sheet:
        if name in within:
            message = f"the block {quoted(name)} holds itself. Mend the drawing with AUDIT."
            raise InputError.at(self.file, message)
        if len(within) >= limits.NESTING:
            message = f"its blocks are nested more than the limit of {limits.NESTING} deep."
            raise InputError.at(self.file, f"{message} Explode them, and save it again.")
        if name not in self.blocks:
            block = self.document.blocks.get(name)
            self.blocks[name] = self.read(block or (), (*within, name))
            if block is None or (block.block.is_xref and not len(block)):
                self.unread["blocks or xrefs that are not in the file (bind them)"] += 1
        return self.blocks[name]

    def _caption(self, entity: Any) -> Iterator[Caption]:
        text = self._decoded(entity.plain_text()).strip()
        lines = text.splitlines()
        if not lines:
            return
        if entity.dxftype() == "MTEXT":
            height, anchor = entity.dxf.char_height, entity.dxf.insert
            row, column = divmod(entity.dxf.attachment_point - 1, 3)
            way = entity.get_text_direction()
            if (letters := entity.dxf.get("width", 0) / (_LETTER * height)) > _WRAPPED:
                lines = [part for line in lines for part in textwrap.wrap(line, round(letters))]
            offset = complex(1 - column, (row - 1) * (1.6 * len(lines) - 0.6))
        else:
            height, aligned = entity.dxf.height, entity.dxf.halign or entity.dxf.valign
            anchor = entity.dxf.insert
            if aligned and entity.dxf.halign not in (3, 5):  # those two span from `insert` on
                anchor = entity.dxf.get("align_point", anchor)
            anchor = entity.ocs().to_wcs(anchor)
            way = entity.ocs().to_wcs(Vec3.from_deg_angle(entity.dxf.rotation))
            column = {1: 1, 2: 2, 4: 1}.get(entity.dxf.halign, 0)
            offset = complex(1 - column, {2: 0, 3: -1}.get(entity.dxf.valign, 1))
        along = cmath.rect(height, math.atan2(way.y, way.x))
        half = complex(offset.real * _LETTER * max(map(len, lines)), offset.imag) / 2
        middle = complex(anchor.x, anchor.y) + along * half
        if along and _are_finite([middle, along]):
            yield Caption(self.layer_named(entity.dxf.layer), "\n".join(lines), middle, along * 1j)

    def _decoded(self, text: str) -> str:
        """Some programs write UTF-8 where the header names a code page, or the other way round."""
        if not text.isascii():
            raw = b""
            with suppress(UnicodeError):
                raw = text.encode(self.document.output_encoding, "surrogateescape")
                text, raw = raw.decode(), b""
            text = raw.decode(self.document.encoding, "replace") if raw else text
        with suppress(ValueError):
            text = decode_mif_to_unicode(decode_dxf_unicode(text))
        return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def _is_invisible(entity: Any) -> bool:
    return bool(entity.dxf.is_supported("invisible") and entity.dxf.invisible)


def _are_finite(points: list[complex]) -> bool:
    return all(abs(point) < _FARTHEST for point in points)


def _lines_of(entity: Any) -> Iterator[Iterable[Any]]:
    kind = entity.dxftype()
    numbers = (v for v in entity.dxf.all_existing_dxf_attribs().values() if isinstance(v, float))
    if not _are_finite([*numbers]):  # ezdxf would never finish such a curve
        raise ValueError("a size or an angle is no number")
    is_mesh = kind == "POLYLINE" and (entity.is_poly_face_mesh or entity.is_polygon_mesh)
    if kind == "LINE":
        yield entity.dxf.start, entity.dxf.end
    elif kind in ("HATCH", "MPOLYGON"):
        yield from map(_flattened, ezdxf.path.from_hatch(entity))
    elif kind in _CURVES or (kind in ("LWPOLYLINE", "POLYLINE") and not is_mesh):
        yield _flattened(ezdxf.path.make_path(entity))
    elif is_mesh or kind in ("MLINE", "ACAD_PROXY_ENTITY"):
        for part in entity.virtual_entities():
            yield from _lines_of(part)


def _flattened(path: Any) -> Iterable[Any]:
    return list(path.approximate(_PIECES))


def _width_of(entity: Any) -> float:
    width = 0.0
    if entity.dxftype() == "LWPOLYLINE":
        width = entity.dxf.const_width or max((point[2] for point in entity), default=0)
    elif entity.dxftype() == "POLYLINE":
        widths = (vertex.dxf.start_width for vertex in entity.vertices)
        width = entity.dxf.default_start_width or max(widths, default=0)
    return float(width) if 0 < width < _FARTHEST else 0
