"""Writes names on a plan's picture, each where it covers as little as it can."""

import math
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

_LETTER = 0.6  # a letter's width, as a share of its height
_DOT_PT = 7


class _Label(NamedTuple):
    text: str
    at: tuple[float, float]
    #: The preferred position, in points from `at`.
    offset: tuple[float, float]
    style: dict[str, Any]


class LabelPlacer:
    """A layout that places the names on a plan's picture so that they cover few dots and few other
    names.

    Add the dots and the names first. `write` then places the names in the order in which they came.
    """

    def __init__(self, axes: Axes, points_per_metre: float) -> None:
        self.axes, self.scale = axes, points_per_metre
        self.taken: list[Bbox] = []
        self.labels: list[_Label] = []

    def keep_clear(self, x: float, y: float) -> None:
        self.taken.append(self._box((x, y), (0, 0), _DOT_PT, _DOT_PT))

    def add(self, text: str, x: float, y: float, offset: tuple[float, float], **style: Any) -> None:
        self.labels.append(_Label(text, (x, y), offset, style))

    def write(self) -> None:
        for text, at, (right, up), style in self.labels:
            lines, size = text.split("\n"), style["fontsize"]
            sides = max(map(len, lines)) * size * _LETTER, len(lines) * size
            width, height = sides[::-1] if style.get("rotation") else sides
            others = [(right, up + line * 9) for line in (-1, 1, -2, 2, -3, 3, -4, 4)]
            others += [(side * (width / 2 + _DOT_PT), 0) for side in (1, -1)]
            offsets = [(right, up), *sorted(others, key=lambda offset: math.hypot(*offset))]
            boxes = {offset: self._box(at, offset, width, height) for offset in offsets}
            best = min(boxes, key=lambda offset: boxes[offset].count_overlaps(self.taken))
            self.taken.append(boxes[best])
            centred: Any = {"textcoords": "offset points", "ha": "center", "va": "center"}
            self.axes.annotate(text, at, best, **centred, **style)

    def _box(
        self, at: tuple[float, float], offset: tuple[float, float], width: float, height: float
    ) -> Bbox:
        x, y = at[0] * self.scale + offset[0], -at[1] * self.scale + offset[1]
        return Bbox.from_bounds(x - width / 2, y - height / 2, width, height)
