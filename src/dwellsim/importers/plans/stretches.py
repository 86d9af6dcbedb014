"""Works with stretches of a straight line, which are measured from its start."""

from collections.abc import Iterable

from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from dwellsim.importers.plans.lines import WallLine
from dwellsim.importers.plans.shapes import points_of, xy

Stretch = tuple[float, float]
_JOINT = 3  # stretches this close are one


def band(line: WallLine, low: float, high: float, inset: float = 0) -> Polygon:
    """The strip beside the line, between two distances towards +j, less `inset` at each end."""
    first, last = inset, abs(line.end - line.start) - inset
    corners = (first, low), (last, low), (last, high), (first, high)
    return Polygon([xy(line.start + line.direction() * complex(*at)) for at in corners])


def stretch_of(line: WallLine, shape: BaseGeometry) -> Stretch:
    along = [((point - line.start) / line.direction()).real for point in points_of(shape)]
    return min(along), max(along)


def merged(stretches: Iterable[Stretch]) -> list[Stretch]:
    found: list[Stretch] = []
    for low, high in sorted(stretches):
        if found and low <= found[-1][1] + _JOINT:
            found[-1] = found[-1][0], max(high, found[-1][1])
        else:
            found.append((low, high))
    return found


def uncovered(length: float, covered: list[Stretch], least: float) -> list[Stretch]:
    """The stretches of at least this length that are left between merged ones."""
    ends = [0, *(end for stretch in covered for end in stretch), length]
    return [(a, b) for a, b in zip(ends[::2], ends[1::2], strict=True) if b - a >= least]
