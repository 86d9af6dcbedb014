"""Collects shapes, text and images, and writes them as SVG."""

import base64
import io
import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dwellsim.core.blocks import DrawingBlock
from dwellsim.core.drawing.colours import FAINT, INK, ColourRamp

WIDTH, TEXT_SIZE, LINE_HEIGHT = 1_100, 12, 17
_LETTER = 0.57  # a letter's mean width, as a share of its size
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_BAR_WIDTH = 260
#: The outline of each kind of mark, round its centre.
SHAPES = {
    "dot": "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "square": "m-3-3h6v6h-6z",
    "diamond": "m0-6 6 6-6 6-6-6z",
    "triangle": "m0-9 8 14h-16z",
    "cross": "m0-3 4-4 3 3-4 4 4 4-3 3-4-4-4 4-3-3 4-4-4-4 3-3z",
    "patch": "m-6-5h12v10h-12z",
    "dash": "m-8-2h16v4h-16z",
    "ring": "m-12 0a12 12 0 1 0 24 0a12 12 0 1 0-24 0m3.5 0a8.5 8.5 0 1 1 17 0a8.5 8.5 0 1 1-17 0",
    "stairs": "m-5 5v-3h3v-3h3v-3h4v9z",
}


def text_width(text: str, size: float = TEXT_SIZE) -> float:
    return len(text) * size * _LETTER


def shortened(text: str, most: int) -> str:
    """Names mostly differ at their ends, so the middle is left out."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - (most + 1) // 2 :]}"


class Canvas:
    """A drawing, in pixels from its top left corner. It grows down as far as `height`.

    A `style` gives attributes of SVG, with _ in place of -.
    """

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.height = 0.0

    def text(self, text: str, x: float, y: float, size: float = TEXT_SIZE, **style: Any) -> None:
        """Write a text. `y` is the middle of its line."""
        place = {"x": round(x, 1), "y": round(y + 0.35 * size, 1), "font_size": size}
        words = escape(_NOT_IN_XML.sub("\ufffd", text))
        self.parts.append(f"<text{_attributes(place | style)}>{words}</text>")

    def path(self, command: str, *columns: Any, **style: Any) -> None:
        """Draw a path that repeats `command`, with the numbers of each row in place of its #."""
        rows = np.column_stack(np.broadcast_arrays(*map(np.atleast_1d, columns)))
        if len(rows := rows[np.isfinite(rows).all(axis=1)]):
            steps = command.replace("#", "%.1f") * len(rows) % tuple(rows.ravel().tolist())
            self.parts.append(f'<path d="{steps}"{_attributes(style)}/>')

    def segments(self, x0: Any, y0: Any, x1: Any, y1: Any, colour: str, **style: Any) -> None:
        self.path("M# #L# #", x0, y0, x1, y1, stroke=colour, **style)

    def boxes(self, x0: Any, y0: Any, x1: Any, y1: Any, colour: str, **style: Any) -> None:
        self.path("M# #H#V#H#z", x0, y0, x1, y1, x0, fill=colour, **style)

    def marks(self, x: Any, y: Any, shape: str, colour: str) -> None:
        self.path(f"M# #{SHAPES[shape]}", x, y, fill=colour, stroke="white", stroke_width=0.8)

    def line(self, x: Any, y: Any, **style: Any) -> None:
        """Draw a line through the points, with a break wherever a value is NaN."""
        points, known = np.column_stack([x, y]), np.isfinite(x) & np.isfinite(y)
        edges = np.flatnonzero(np.diff(known, prepend=False, append=False)).reshape(-1, 2)
        stretches = (
            ("M" + "%.1f %.1f " * (stop - first)) % tuple(points[first:stop].ravel().tolist())
            for first, stop in edges.tolist()
        )
        self.parts.append(
            f'<path d="{"".join(stretches)}"{_attributes({"fill": "none"} | style)}/>'
        )

    def image(
        self, pixels: NDArray[np.uint8], x0: float, y0: float, x1: float, y1: float, **style: Any
    ) -> None:
        """Rows of red, green, blue and opacity, stretched over a box."""
        Image.fromarray(pixels).save(png := io.BytesIO(), format="png", compress_level=3)
        box = {"x": x0, "y": y0, "width": x1 - x0, "height": y1 - y0}
        self.parts.append(
            f'<image href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"'
            f' preserveAspectRatio="none"{_attributes(box | style)}/>'
        )

    def key(self, colours: Mapping[str, str], shapes: Iterable[str] = ()) -> None:
        """Add a key below all else."""
        x, shape = 50.0, iter(shapes)
        for name, colour in colours.items():
            width = 36 + text_width(name := shortened(name, 60))
            if x + width > WIDTH:
                x, self.height = 50, self.height + LINE_HEIGHT
            self.marks(x, self.height + 12, next(shape, "patch"), colour)
            self.text(name, x + 14, self.height + 12)
            x += width
        self.height += LINE_HEIGHT + 8

    def colour_bar(self, ramp: ColourRamp, opacity: float = 1) -> None:
        """Add the key to a ramp below all else."""
        left, top = 44, self.height + 6
        pixels = ramp.at_shares(np.linspace(0, 1, _BAR_WIDTH)[None])
        self.image(pixels, left, top, left + _BAR_WIDTH, top + 12, opacity=opacity)
        for value, text in ramp.scale.ticks:
            x = left + _BAR_WIDTH * float(ramp.scale.share(value))
            self.segments(x, top + 12, x, top + 16, FAINT)
            self.text(text, x, top + 24, 11, text_anchor="middle", fill=FAINT)
        self.text(ramp.unit, left + _BAR_WIDTH + 12, top + 6)
        self.height += 42

    def block(self, title: str, about: str) -> DrawingBlock:
        size = f'width="{WIDTH}" height="{self.height:.0f}" viewBox="0 0 {WIDTH} {self.height:.0f}"'
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} fill="{INK}" '
            'font-family="system-ui, Arial, sans-serif" style="image-rendering: pixelated">'
            f"{''.join(self.parts)}</svg>"
        )
        return DrawingBlock(title=title, about=about, svg=base64.b64encode(svg.encode()).decode())


def _attributes(style: Mapping[str, Any]) -> str:
    return "".join(
        f' {key.replace("_", "-")}="{round(value, 2) if isinstance(value, float) else value}"'
        for key, value in style.items()
    )
