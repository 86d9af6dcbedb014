"""Gives an empty office its desks, and each desk of a workplace a computer."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import chain

import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from dwellsim.core import limits
from dwellsim.importers.plans.draft import PlanDraft
from dwellsim.importers.plans.lines import WallLine
from dwellsim.importers.plans.stretches import band
from dwellsim.space.furniture import kind_of

#: Along its back, and out from that.
DESK_SIZE = 130, 70
_AREA_FOR_EACH = 100_000  # 10 m² of an office for each desk
_CHAIR, _BETWEEN, _AISLE = 80, 25, 110
_PLACE_KEYS = ("rect", "polygon", "floor", "walkable")


def desks_for(room: Polygon, along_walls: Iterable[WallLine], taken: BaseGeometry) -> list[Polygon]:
    """Places for the desks that the area suggests: along the walls, and then in rows between."""
    wanted, depth = round(room.area / _AREA_FOR_EACH), DESK_SIZE[1]
    inside, places = room.buffer(0.5), list[Polygon]()
    shapely.prepare([inside, taken])
    used: list[Polygon] = []
    for spot in chain(along_walls, _in_rows(room)):
        if len(places) >= wanted:
            break
        with_chair = band(spot, 0, depth + _CHAIR)
        fits = inside.contains(with_chair) and not taken.intersects(with_chair)
        if fits and not shapely.dwithin(used, with_chair, _BETWEEN).any():
            places.append(band(spot, 0, depth))
            used.append(with_chair)
    return places


def _in_rows(room: Polygon) -> Iterator[WallLine]:
    """The backs of desks that stand apart, with an aisle on every side."""
    (width, depth), (left, top, right, bottom) = DESK_SIZE, map(round, room.bounds)
    margin = depth + _CHAIR + _AISLE
    for y in range(top + margin, bottom - margin, margin):
        for x in range(left + margin, right - margin - width, width + _AISLE):
            yield WallLine(complex(x, y), complex(x + width, y))


def add_computers(draft: PlanDraft) -> int:
    """Give each desk a computer, unless most have one. Returns how many were added.

    A computer has its desk's outline, so it is used from the same places and bars no further way.
    """
    objects = draft.parts["objects"]
    kinds = {name: kind_of(name, entry.get("kind")) for name, entry in objects.items()}
    desks = [objects[name] for name, kind in kinds.items() if kind == "desk"]
    drawn = sum(kind in ("computer", "laptop") for kind in kinds.values())
    if drawn > len(desks) / 2 or len(objects) + len(desks) > limits.PLAN_PARTS:
        return 0
    for desk in desks:
        place = {key: desk[key] for key in _PLACE_KEYS if key in desk}
        draft.add("objects", "assumed_computer", "computer", 0, deepcopy(place))
    return len(desks)
