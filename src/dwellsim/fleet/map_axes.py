"""What the report's maps of a fleet have in common."""

import math
from typing import Any


def dot_size(dots: int) -> float:
    return min(max(20_000 / max(dots, 1), 1), 70)


def label_map(axes: Any, latitude: float) -> None:
    """Name the axes, and give both the same scale in metres at that latitude."""
    axes.set_aspect(1 / max(math.cos(math.radians(latitude)), 0.05), adjustable="datalim")
    axes.ticklabel_format(useOffset=False)
    axes.set(xlabel="longitude", ylabel="latitude")
