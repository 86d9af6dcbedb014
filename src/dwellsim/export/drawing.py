"""The look that all pictures share."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

ORANGE, BLUE, GREEN, VIOLET, OCHRE = "#d9572b", "#1f6fb2", "#2e8b57", "#8a4fbf", "#b8860b"
GREY = "#9aa0ac"
#: For things that are to be told apart, in this order.
COLOURS = (ORANGE, BLUE, GREEN, VIOLET, OCHRE, "#c2185b", "#008b8b", "#555555")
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
    """A figure is both made and saved inside this."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def figure_of(height: float) -> Figure:
    return Figure(figsize=(_WIDTH, height), dpi=110, layout="constrained")


def panels(count: int, height: float) -> tuple[Figure, list[Any]]:
    """So many of that height, one below the other, on one horizontal scale."""
    figure = figure_of(0.4 + height * count)
    return figure, list(figure.subplots(count, squeeze=False, sharex=True)[:, 0])


def dot_key(marker: str, colour: str, label: str) -> Line2D:
    return Line2D([], [], marker=marker, color=colour, linestyle="", label=label)


def legend(owner: Any, handles: Iterable[Any], **style: Any) -> None:
    """With the labels given outright, since matplotlib would drop one that starts with _."""
    handles = list(handles)
    owner.legend(handles, [f" {handle.get_label()}" for handle in handles], **style)


def side_legend(axes: Any, handles: Iterable[Any] | None = None) -> None:
    """By default, of its lines."""
    handles = list(axes.lines if handles is None else handles)
    columns = 1 + (len(handles) > 6)
    legend(axes, handles, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, ncols=columns)
