"""Charts: panels with axes, one below the other."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from dwellsim.core.charts import COLOURS, GREY
from dwellsim.core.drawing.canvas import LINE_HEIGHT, WIDTH, Canvas, shortened, text_width
from dwellsim.core.drawing.colours import FAINT, RULE
from dwellsim.core.drawing.scales import Scale, scale_around

_LEFT, _SIDE_KEY, _LONGEST_NAME = 64, 200, 28
#: The x and the y of each point.
Curve = tuple[Any, Any]


class ChartPanel(NamedTuple):
    """A box of a canvas with a scale along each side. Its methods take values on those scales."""

    canvas: Canvas
    left: float
    top: float
    right: float
    bottom: float
    across: Scale
    up: Scale

    def x(self, values: Any) -> Any:
        return self.left + (self.right - self.left) * self.across.share(values)

    def y(self, values: Any) -> Any:
        return self.bottom + (self.top - self.bottom) * self.up.share(values)

    def line(self, x: Any, y: Any, colour: str) -> None:
        style = {"stroke_width": 1.3, "stroke_linejoin": "round", "stroke_linecap": "round"}
        self.canvas.line(self.x(x), self.y(y), stroke=colour, **style)

    def band(self, x: Any, low: Any, high: Any, colour: str) -> None:
        """Fill the area between two curves."""
        outline = np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]])
        self.canvas.line(self.x(outline[0]), self.y(outline[1]), fill=colour)

    def boxes(self, x0: Any, y0: Any, x1: Any, y1: Any, colour: str, **style: Any) -> None:
        self.canvas.boxes(self.x(x0), self.y(y0), self.x(x1), self.y(y1), colour, **style)

    def side_key(self, colours: Mapping[str, str]) -> None:
        step = min(LINE_HEIGHT, (self.bottom - self.top + 4) / max(len(colours), 1))
        for row, (name, colour) in enumerate(colours.items()):
            y = self.top + 4 + row * step
            self.canvas.marks(self.right + 20, y, "patch", colour)
            self.canvas.text(shortened(name, _LONGEST_NAME), self.right + 31, y, min(11, step))


class Chart(Canvas):
    """A canvas to which panels are added from the top down."""

    def panel(
        self,
        title: str,
        across: Scale,
        up: Scale,
        height: float,
        *,
        has_side_key: bool = False,
        column: tuple[int, int] = (0, 1),
    ) -> ChartPanel:
        """Add a panel. `column` is its number among those side by side, and their count."""
        texts = [shortened(text, 40) for _, text in up.ticks]
        margin = max([_LEFT, *(text_width(text, 11) + 14 for text in texts)])
        width, top = (WIDTH - (_SIDE_KEY if has_side_key else 40)) / column[1], self.height + 8
        left, right = column[0] * width + margin, (column[0] + 1) * width
        if title:
            self.text(title, left, top + 8, 13, font_weight=600)
            top += 24
        panel = ChartPanel(self, left, top, right, top + height, across, up)
        for (value, _), text in zip(up.ticks, texts, strict=True):
            y = float(panel.y(value))
            self.text(text, left - 7, y, 11, text_anchor="end", fill=FAINT)
            self.segments(left, y, right, y, RULE)
        for value, text in across.ticks:
            x = float(panel.x(value))
            self.text(text, x, panel.bottom + 14, 11, text_anchor="middle", fill=FAINT)
            self.segments(x, panel.bottom, x, panel.bottom + 4, GREY)
        self.segments(left, panel.bottom, right, panel.bottom, GREY)
        if column[0] == column[1] - 1:
            self.height = panel.bottom + 26
        return panel

    def curves(
        self,
        title: str,
        across: Scale,
        curves: Mapping[str, Curve],
        height: float = 140,
        from_zero: bool = False,
    ) -> ChartPanel:
        """Add a panel with a line for each curve, and a key to them."""
        up = scale_around(np.concatenate([y for _, y in curves.values()]), from_zero)
        panel = self.panel(title, across, up, height, has_side_key=True)
        colours = dict(zip(curves, cycle(COLOURS), strict=False))
        for name, curve in curves.items():
            panel.line(*curve, colours[name])
        panel.side_key(colours)
        return panel


def stepped(x: Any, y: Any, end: float) -> Curve:
    """The curve on which each value holds until the next, and the last until `end`."""
    return np.append(np.repeat(x, 2)[1:], end), np.repeat(y, 2)
