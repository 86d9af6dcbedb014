"""Finds the tile on which a person starts."""

import numpy as np

from dwellsim.core.errors import quoted
from dwellsim.space import Footprint, Layout
from dwellsim.space.footprints import middle
from dwellsim.space.spec import Point
from dwellsim.space.targets import TargetError, Targets


def start_tile(
    targets: Targets, floor: int, at: str | Point | None, tile: tuple[int, int] | None
) -> int:
    """The tile to start on. In an area, it is the middle of the part with most room around."""
    plan = targets.plan
    if tile is not None:
        place = targets.tile(floor, *tile)
    elif isinstance(at, tuple):
        place = targets.point(floor, at)
    else:
        place = _first_room(plan.layout, floor) if at is None else targets.named(at)
    area = place.interact[plan.standable[place.interact]]
    if not len(area):
        raise TargetError(f"{quoted(at or f'floor {floor}')} has no tile to stand on.")
    if floor not in (0, found := plan.frame.address(area[0])[0]):
        raise TargetError(f"{quoted(at)} is on floor {found}, not {floor}.")
    goals = plan.goals(plan.home_region(area), place)
    return middle(plan.layout, goals if len(goals) else area)


def _first_room(layout: Layout, floor: int) -> Footprint:
    areas = (*layout.rooms.values(), np.flatnonzero(layout.is_floor))
    on_floor = (tiles[layout.frame.address(tiles)[0] == floor] for tiles in areas)
    return Footprint.of(next((tiles for tiles in on_floor if len(tiles)), areas[0][:0]))
