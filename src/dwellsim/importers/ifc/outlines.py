"""Works out flat shapes from an element's triangles."""

from collections.abc import Iterator

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from dwellsim.importers.ifc.model import Triangles
from dwellsim.importers.plans.shapes import points_of, polygons_in

_GRID = 0.01


def plan_areas(triangles: Triangles) -> Triangles:
    """The area of each triangle as seen from above, which is signed by the way that it turns."""
    (ax, ay), (bx, by) = (triangles[:, 1:, :2] - triangles[:, :1, :2]).transpose(1, 2, 0)
    areas: Triangles = (ax * by - ay * bx) / 2
    return areas


def footprint(triangles: Triangles) -> BaseGeometry:
    """All that the element covers, as seen from above."""
    seen = shapely.polygons(triangles[abs(plan_areas(triangles)) > _GRID][..., :2])
    whole = shapely.union_all(seen, grid_size=_GRID)
    parts = [
        Polygon(part.exterior, [ring for ring in part.interiors if Polygon(ring).area > 10])
        for part in polygons_in(whole)
    ]
    return shapely.make_valid(shapely.MultiPolygon(parts).simplify(0.1))


def hull(triangles: Triangles) -> BaseGeometry:
    return shapely.linestrings(triangles[..., :2].reshape(-1, 2)).convex_hull  # type: ignore[union-attr]


def box_round(shape: BaseGeometry) -> tuple[complex, complex, float, float]:
    """The smallest rectangle: its middle, the direction of its length, its length and its width."""
    corners = points_of(shapely.oriented_envelope(shape))
    if len(corners) < 4:
        corners = [corners[0], corners[-1], corners[-1]]
    short, long = sorted((corners[1] - corners[0], corners[2] - corners[1]), key=abs)
    return (corners[0] + corners[2]) / 2, long / abs(long) if long else 1, abs(long), abs(short)


def level_faces(triangles: Triangles) -> Iterator[tuple[float, Triangles]]:
    """The triangles that lie flat, by their height, from the lowest up."""
    flat = triangles[(np.ptp(triangles[..., 2], axis=1) < 0.5) & (abs(plan_areas(triangles)) > 1)]
    heights = flat[:, 0, 2].round()
    for height in np.unique(heights).tolist():
        yield height, flat[heights == height]
