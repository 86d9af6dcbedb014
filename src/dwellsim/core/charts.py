"""The look that all pictures share."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

ORANGE, BLUE, GREEN, VIOLET, OCHRE = "#d9572b", "#1f6fb2", "#2e8b57", "#8a4fbf", "#b8860b"
GREY = "#9aa0ac"
#: Distinct colours for lines and marks, in the order in which they are used.
COLOURS = [ORANGE, BLUE, GREEN, VIOLET, OCHRE, "#c2185b", "#008b8b", "#555555"]
COLOURS += ["#7a4a1e", "#6b8e23", "#e377c2", "#17becf"]
_WIDTH = 11
_STYLE: Any = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlelocation": "left",
    "legend.frameon": False,
}


@contextmanager
def styled() -> Iterator[None]:
    """Apply the shared style. A figure must be both made and saved inside this block."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def figure_of(height: float) -> Figure:
    return Figure(figsize=(_WIDTH, height), dpi=110, layout="constrained")


def panels(count: int, height: float) -> tuple[Figure, list[Any]]:
    """A figure of `count` panels, one below the other, that share their horizontal axis."""
    figure = figure_of(0.4 + height * count)
    return figure, list(figure.subplots(count, squeeze=False, sharex=True)[:, 0])


def many_colours(names: Iterable[str]) -> dict[str, Any]:
    """A fill colour for each name. The first two are muted, so list the largest areas first."""
    palette: list[Any] = ["#39456b", "#dfe3ea"]
    for name, step in (("tab10", 1), ("Set2", 1), ("tab20b", -3), ("Pastel1", 1)):
        shades: Any = matplotlib.colormaps[name]
        palette += [c for c in shades.colors[::step] if max(c) - min(c) > 0.05]  # no greys
    return dict(zip(names, cycle(palette), strict=False))


def dot_key(marker: str, colour: str, label: str) -> Line2D:
    return Line2D([], [], marker=marker, color=colour, linestyle="", label=label)


def legend(owner: Any, handles: Iterable[Any], **style: Any) -> None:
    """Add a legend. The labels are passed explicitly, or matplotlib would drop any that start with
    _.
    """
    handles = list(handles)
    owner.legend(handles, [f" {handle.get_label()}" for handle in handles], **style)


def side_legend(axes: Any, handles: Iterable[Any] | None = None) -> None:
    """Add a legend to the right of the axes, by default of their lines."""
    handles = list(axes.lines if handles is None else handles)
    columns = 1 + (len(handles) > 6)
    legend(axes, handles, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, ncols=columns)
