"""Draws a part of a drawing as a backdrop."""

import io
import warnings

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from dwellsim.importers.dxf.sheet import Sheet
from dwellsim.importers.plans.backdrops import MOST_PIXELS, Backdrop
from dwellsim.importers.plans.shapes import xy

_PIXELS_A_CM = 1.0
_DPI = 72  # so that a point is a pixel
_MOST_CAPTIONS = 1_000
_CAPITALS = 0.73  # their height, in a font of size 1


def draw(sheet: Sheet, corner: complex, size: complex) -> Backdrop:
    scale = min(_PIXELS_A_CM, MOST_PIXELS / max(xy(size)))
    width, height = (max(round(side * scale), 1) for side in xy(size))
    figure = Figure(((width + 0.01) / _DPI, (height + 0.01) / _DPI), _DPI)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.set(xlim=(corner.real, (corner + size).real), ylim=((corner + size).imag, corner.imag))
    lines = [np.array(stroke.points).view(float).reshape(-1, 2) for stroke in sheet.strokes]
    widths = [min(max(stroke.width * scale, 1.5), 100) for stroke in sheet.strokes]
    axes.add_collection(LineCollection(lines, linewidths=widths, colors="black"), autolim=False)
    shown = [
        caption
        for caption in sheet.captions
        for at in [caption.middle - corner]
        if 0 < at.real < size.real and 0 < at.imag < size.imag and 3 < abs(caption.up) * scale < 300
    ]
    for _, text, middle, up in sorted(shown, key=lambda c: -abs(c.up))[:_MOST_CAPTIONS]:
        turn, points = -np.angle(up * 1j, deg=True), abs(up) * scale / _CAPITALS
        style = {"ha": "center", "va": "center", "parse_math": False}
        axes.text(*xy(middle), text[:200], size=points, rotation=turn, **style)  # type: ignore[arg-type]
    stream = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # of letters that the font lacks
        figure.savefig(stream, format="png", dpi=_DPI, metadata={"Software": None})
    return Backdrop(stream.getvalue(), corner, size)


def main_part(sheet: Sheet) -> tuple[complex, complex]:
    """The corner and size of the box round all that is drawn, but for strays that lie far off."""
    points = np.array([point for stroke in sheet.strokes for point in stroke.points])
    flat = points.view(float).reshape(-1, 2)
    low, high = np.percentile(flat, [10, 90], axis=0)
    reach = 3 * max(high - low) or np.inf
    flat = flat[((flat >= low - reach) & (flat <= high + reach)).all(axis=1)]
    margin = max(np.ptp(flat, axis=0).max() / 50, 10)
    return complex(*(flat.min(axis=0) - margin)), complex(*(np.ptp(flat, axis=0) + 2 * margin))
