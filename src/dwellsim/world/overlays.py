"""Paints a quantity over the floors of a plan's picture."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colorbar import Colorbar

from dwellsim.space import TileGrid

_SCALE_DBM, _EDGE = (-100, -30), "#7a1f1f"
#: Radios whose edge lies below _LONG_RANGE_DBM, such as LoRaWAN's, have a scale of their own.
_LONG_RANGE_DBM, _LONG_RANGE_SCALE_DBM = -115, (-145, -75)


def paint(axes: Any, layer: Any, label: str | None, **style: Any) -> Colorbar | None:
    """Paint `layer`, an array that spans one floor. With a `label`, add a colour bar."""
    limits, extent = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}, axes.images[0].get_extent()
    image = axes.imshow(layer, extent=extent, zorder=0.5, **style)
    axes.set(**limits)
    bar: Any = {"label": label, "shrink": 0.7, "format": "%g", "pad": 0.01}
    return axes.figure.colorbar(image, ax=axes, **bar) if label else None


def paint_tiles(
    floors: Mapping[int, Axes], frame: TileGrid, values: Any, label: str | None, **style: Any
) -> None:
    """Paint a value for each tile. Tiles with the value 0 stay unpainted."""
    layers = np.ma.masked_equal(values, 0).reshape(frame.floors, frame.rows, frame.columns)
    for floor, axes in floors.items():
        paint(axes, layers[floor - frame.lowest], label, **{"cmap": "YlOrRd"} | style)


def paint_signal(axes: Any, dbm: Any, edge: float) -> None:
    """Paint a signal's strength, with a contour line where it is `edge` dBm."""
    if min(dbm.shape) > 1 and dbm.min() < edge < dbm.max():
        axes.set_autoscale_on(False)
        extent = axes.images[0].get_extent()
        axes.contour(
            dbm, [edge], extent=extent, origin="upper", colors=_EDGE, linewidths=1, linestyles="-"
        )
    low, high = _LONG_RANGE_SCALE_DBM if edge < _LONG_RANGE_DBM else _SCALE_DBM
    if bar := paint(axes, dbm, "dBm", cmap="RdYlGn", vmin=low, vmax=high, alpha=0.65):
        bar.add_lines([edge], [_EDGE], [1])
