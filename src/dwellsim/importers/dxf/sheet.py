"""The lines and texts of a drawing, with all blocks put in place. A point is x + yj."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import numpy.typing as npt
from shapely import LineString

from dwellsim.importers.plans.shapes import line_through


class BlockUse(NamedTuple):
    """One place at which a block is inserted."""

    name: str
    #: Tells it from the other uses of the block.
    key: tuple[int, ...]


class Stroke(NamedTuple):
    """A line through points. A curve is a row of short, straight pieces."""

    layer: str
    points: list[complex]
    width: float = 0
    dashed: bool = False
    block: BlockUse | None = None

    def shape(self) -> LineString:
        return line_through(*self.points)


class Caption(NamedTuple):
    """A text in the drawing, which may have several lines."""

    layer: str
    text: str
    middle: complex
    #: The direction in which its letters stand, as long as they are high.
    up: complex


class Sheet(NamedTuple):
    """All that a drawing shows."""

    strokes: list[Stroke]
    captions: list[Caption]

    def moved(self, move: Callable[[complex], complex]) -> "Sheet":
        """The sheet with each point sent through `move`, which must keep lines straight."""
        origin = move(0)
        scale = (abs(move(1) - origin) * abs(move(1j) - origin)) ** 0.5
        return Sheet(
            [
                Stroke(layer, [*map(move, points)], width * scale, dashed, block)
                for layer, points, width, dashed, block in self.strokes
            ],
            [c._replace(middle=move(c.middle), up=move(c.up) - origin) for c in self.captions],
        )

    def exploded(self, largest: float) -> "Sheet":
        """The sheet with each block that is larger than this broken up into its lines."""
        blocks: dict[BlockUse | None, list[complex]] = defaultdict(list)
        for stroke in self.strokes:
            blocks[stroke.block] += stroke.points
        large = {b for b, points in blocks.items() if b and abs(extent_of(points)) > largest}
        strokes = [s._replace(block=None) if s.block in large else s for s in self.strokes]
        return Sheet(strokes, self.captions)


def segments_of(strokes: Iterable[Stroke]) -> npt.NDArray[np.complex128]:
    """The start and end of each straight piece, as the two columns of an array."""
    pairs = [pair for stroke in strokes for pair in pairwise(stroke.points) if pair[0] != pair[1]]
    return np.array(pairs, complex).reshape(-1, 2)


def extent_of(points: Iterable[complex]) -> complex:
    """The width and height of the box round them."""
    every = np.array(list(points))
    return complex(np.ptp(every.real), np.ptp(every.imag))
