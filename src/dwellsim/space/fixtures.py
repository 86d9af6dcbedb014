"""Fixtures: the objects, doors, windows and lights that people switch or open."""

from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from dwellsim.messages.sharing import shared
from dwellsim.space.footprints import Footprint, room_holding
from dwellsim.space.furniture import FURNITURE, Consumption, kind_of
from dwellsim.space.layout import NO_ROOM, Layout
from dwellsim.space.spec import PlanSpec
from dwellsim.space.walls import Wall

_PAST_A_THICK_WALL_M = 0.61
_WALLS_AT_ONCE = 64


class Fixture(NamedTuple):
    """Something that can be switched or opened: an object, a door, a window or a room's light."""

    family: str  # object, door, window or light; or lid, for whether an object is open or taken
    name: str  # a light has the name of its room
    kind: str | None
    #: A door or window has a room on each side. NO_ROOM is outdoors.
    rooms: tuple[int, ...]
    #: Where one stands to use it.
    footprint: Footprint
    starts_on: bool = False
    draws: Consumption = Consumption()
    #: The keys of `draws` that the scenario gives. These hold exactly, whatever its load pattern.
    steady: frozenset[str] = frozenset()


@shared
class Fixtures(tuple[Fixture, ...]):
    """All fixtures of a plan. Messages name one by its index here. Copies share this object."""

    numbers: dict[tuple[str, str], int]
    first_light: int

    @classmethod
    def of(cls, spec: PlanSpec, layout: Layout, objects: Mapping[str, Footprint]) -> Self:
        found = []
        for name, footprint in objects.items():
            given = spec.objects[name]
            kind = kind_of(name, given.kind)
            own = {key: getattr(given, key) for key in Consumption._fields}
            own = {key: amount for key, amount in own.items() if amount is not None}
            draws = FURNITURE.get(kind or "", Consumption())._replace(**own)
            room = room_holding(layout, footprint)
            found.append(
                Fixture("object", name, kind, (room,), footprint, False, draws, frozenset(own))
            )
            found.append(Fixture("lid", name, None, (room,), footprint))
        openings = {(wall.kind, wall.name): wall for wall in reversed(layout.walls) if wall.name}
        for (family, name), wall in sorted(openings.items()):
            sides = rooms_beside(layout, wall)
            if family == "door" and name in layout.doors:
                area = Footprint.of(layout.doors[name])
                outer = "exit" if spec.doors[name].exit else "balcony_door"
                kind = outer if sides.count(NO_ROOM) == 1 else "door"
                found.append(Fixture(family, name, kind, sides, area, spec.doors[name].open))
            elif family == "window":
                tiles = layout.snapper.candidates(wall.floor, _probe(wall, 0))
                area = Footprint(np.sort(tiles), np.sort(tiles), True, is_default_area=True)
                found.append(Fixture(family, name, family, sides, area, spec.windows[name].open))
        for number, (name, tiles) in enumerate(layout.rooms.items()):
            draws = Consumption(power=round(spec.lighting * spec.rooms[name].area_m2()))
            found.append(Fixture("light", name, None, (number,), Footprint.of(tiles), draws=draws))
        fixtures = cls(found)
        fixtures.numbers = {(each.family, each.name): n for n, each in enumerate(found)}
        fixtures.first_light = len(found) - len(layout.rooms)
        return fixtures

    def light_of(self, room: int) -> int:
        return self.first_light + room


def rooms_beside(layout: Layout, wall: Wall) -> tuple[int, ...]:
    """The room on each side of a wall, thick or thin; NO_ROOM for outdoors."""
    if wall not in layout.faces and wall not in layout.known_sides:
        if not layout.known_sides:
            for floor, walls in groupby(sorted(layout.walls, key=_floor_of), _floor_of):
                _find_sides(layout, floor, [each for each in walls if each not in layout.faces])
        if wall not in layout.known_sides:
            _find_sides(layout, wall.floor, [wall])
    return layout.faces.get(wall) or layout.known_sides[wall]


def _floor_of(wall: Wall) -> int:
    return wall.floor


def _find_sides(layout: Layout, floor: int, walls: list[Wall]) -> None:
    """Put these walls of one floor in `known_sides`."""
    for first in range(0, len(walls), _WALLS_AT_ONCE):
        part = walls[first : first + _WALLS_AT_ONCE]
        near, far = (
            np.array([_probe(wall, side * aside_m) for wall in part for side in (1, -1)]).T
            for aside_m in (1e-3, _PAST_A_THICK_WALL_M)
        )
        beyond = layout.frame.under(floor, *far)
        tiles = np.column_stack([layout.snapper.candidates_of_each(floor, *near), beyond])
        rooms = np.where(tiles >= 0, layout.room_of[tiles], NO_ROOM)
        found = rooms[np.arange(len(rooms)), (rooms != NO_ROOM).argmax(axis=1)]
        layout.known_sides.update(zip(part, map(tuple, found.reshape(-1, 2).tolist()), strict=True))


def _probe(wall: Wall, aside_m: float) -> tuple[float, float]:
    """The point that lies this far to the side of the wall's middle."""
    (x0, y0), (x1, y1) = wall.start, wall.end
    scale = aside_m / float(np.hypot(x1 - x0, y1 - y0))
    return (x0 + x1) / 2 + (y0 - y1) * scale, (y0 + y1) / 2 + (x1 - x0) * scale
