"""The look that all pictures share. Matplotlib is loaded only when it is to draw one."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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
    import matplotlib

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def figure_of(height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure(figsize=(_WIDTH, height), dpi=110, layout="constrained")


def dot_key(marker: str, colour: str, label: str) -> "Line2D":
    from matplotlib.lines import Line2D

    return Line2D([], [], marker=marker, color=colour, linestyle="", label=label)


def legend(owner: Any, handles: Iterable[Any], **style: Any) -> None:
    """Add a legend. The labels are passed explicitly, or matplotlib would drop any that start with
    _.
    """
    handles = list(handles)
    owner.legend(handles, [f" {handle.get_label()}" for handle in handles], **style)
