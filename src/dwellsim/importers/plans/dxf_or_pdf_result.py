"""What the readers of DXF and PDF hand back."""

from collections.abc import Sequence
from typing import NamedTuple


class DrawingLayer(NamedTuple):
    """A layer of a DXF drawing, with what was taken from it."""

    name: str
    #: None if nothing says what it holds.
    role: str | None
    #: How many lines and texts are on it.
    size: int
    taken: str


class ConvertedDrawing(NamedTuple):
    """The scenario that a drawing gives, and how the drawing was read."""

    text: str
    #: The backdrops, by the names of their files.
    files: dict[str, bytes]
    notes: list[str]
    unit: str | None = None
    layers: Sequence[DrawingLayer] = ()
    pages: int | None = None
    scale: str | None = None
