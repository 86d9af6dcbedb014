"""The furnished plan: where people can stand, and what they can reach from where."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled.small_work import call_on_few
from dwellsim.core.errors import quoted
from dwellsim.messages.sharing import shared
from dwellsim.space.fixtures import Fixtures
from dwellsim.space.footprints import Footprint, around
from dwellsim.space.layout import Layout
from dwellsim.space.paths import NO_REGION, PathGrid, PathSearch, find_path, find_regions
from dwellsim.space.raster import Mask, Moves, moves_between_objects
from dwellsim.space.room_kinds import room_kind
from dwellsim.space.tiles import STRAIGHT, Tiles, union

_ARM_M = 1.0  # how far someone reaches over furniture
_KEPT_WALKS = 100_000


@shared
class Plan:
    """A layout with its furniture and fixtures. It is read-only, so copies of a run share it."""

    def __init__(
        self,
        layout: Layout,
        things: Iterable[tuple[str, Footprint]],
        fixtures: Fixtures,
        room_kinds: Sequence[str] = (),
    ) -> None:
        self.layout, self.fixtures = layout, fixtures
        #: The kind of each room, by its number in `layout.room_of`.
        self.room_kinds: Sequence[str] = room_kinds or tuple(map(room_kind, layout.rooms))
        self.frame = layout.frame
        self.obstacles = [(name, thing) for name, thing in things if not thing.walkable]
        free = layout.is_floor.copy()
        for _, thing in self.obstacles:
            free[thing.physical] = False
        #: Free tiles, and those of an obstacle that are in its own interact area, like a bed's.
        self.standable = free.copy()
        for _, thing in self.obstacles:
            self.standable[np.intersect1d(thing.physical, thing.interact)] = True
        self.standable &= layout.is_floor
        moves = moves_between_objects(self.frame, layout.moves, free, self.standable)
        self.grid = _grid(layout, moves, free)
        self.search = PathSearch.over(self.grid)
        self.region = call_on_few(self.frame.size, find_regions, self.grid)
        # One more entry at the end, where NO_REGION points.
        self._region_size = np.append(np.bincount(self.region[free]), 0)
        self._walks_m: dict[tuple[int, int], float | None] = {}

    def metres_between(self, start: int, goal: int) -> float | None:
        """The length of the shortest walk from one tile to another, or None if there is none."""
        if (start, goal) not in self._walks_m:
            if len(self._walks_m) >= _KEPT_WALKS:
                self._walks_m.clear()
            is_found = call_on_few(
                self.frame.size, find_path, self.grid, self.search, start, goal, 0.0, np.uint64(0)
            )
            metres = float(self.search.cost[goal]) * self.frame.tile_m
            self._walks_m[start, goal] = metres if is_found else None
        return self._walks_m[start, goal]

    def clear_of_furniture(self, thing: Footprint) -> Footprint:
        """The footprint, with a default interact area moved off furniture to free tiles."""
        area = thing.interact
        for _ in range(1 + round(_ARM_M / self.frame.tile_m) if thing.is_default_area else 0):
            if self.grid.free[area].any():
                return thing._replace(interact=area[self.grid.free[area]])
            area = union([area, around(self.layout, area)])
        return thing

    def home_region(self, tiles: Tiles) -> int:
        """The largest region that can be entered from one of `tiles`."""
        regions = self._regions_beside(tiles).ravel()
        return int(regions[self._region_size[regions].argmax()]) if len(regions) else NO_REGION

    def reachable(self, region: int, tiles: Tiles) -> Tiles:
        """Those of `tiles` at which a walk within `region` can end."""
        if region == NO_REGION:
            return tiles[:0]
        within: Mask = (self._regions_beside(tiles) == region).any(axis=0)
        return tiles[within]

    def goals(self, region: int, thing: Footprint) -> Tiles:
        """Where a walk to `thing` may end: on other furniture only if there is nowhere else."""
        tiles = self.reachable(region, thing.interact)
        fitting = self.grid.free[tiles]
        if not thing.walkable:
            fitting |= np.isin(tiles, thing.physical)
        return tiles[fitting] if fitting.any() else tiles

    def free_beside(self, tile: int) -> int:
        """The tile itself if it is free; else a free one beside it, if there is one."""
        near = [
            tile + self.frame.offset(m) for m in range(STRAIGHT) if self.grid.moves[tile] >> m & 1
        ]
        return next((other for other in (tile, *near) if self.grid.free[other]), tile)

    def obstacle_at(self, tile: int) -> str | None:
        return next((name for name, thing in self.obstacles if tile in thing.physical), None)

    def why_cut_off(self, start: int, targets: Tiles) -> str:
        """Why none of `targets` is reachable from `start`, in words for the user."""
        layout = self.layout
        targets = targets[layout.is_floor[targets]]
        if not len(targets):
            return "its interact area holds no floor"
        if self.home_region(targets) == NO_REGION:
            obstacle = quoted(self.obstacle_at(targets[0]))
            return f"{obstacle} covers the place, with no free tile beside it"
        if self.home_region(np.array([start])) == NO_REGION:
            return f"they start on {quoted(self.obstacle_at(start))}, with no free tile beside them"
        bare = _grid(layout, layout.moves, layout.is_floor)
        unfurnished = call_on_few(self.frame.size, find_regions, bare)
        if (unfurnished[targets] == unfurnished[start]).any():
            return self._name_blockers(start, targets)
        for tile in (int(targets[0]), start):
            room = layout.room_name(tile)
            if room and (unfurnished == unfurnished[tile]).sum() <= len(layout.rooms[room]):
                floors = {self.frame.address(end)[0] for end in (start, int(targets[0]))}
                if len(floors) == 1:
                    return f"the room {quoted(room)} has no door{self._outer_doors(start, tile)}"
        floor = self.frame.address(int(targets[0]))[0]
        if floor not in self.frame.address(np.flatnonzero(unfurnished == unfurnished[start]))[0]:
            return f"no stairs lead from there to floor {floor}"
        return "walls close it off. Add a door"

    def _outer_doors(self, *tiles: int) -> str:
        """A remark on the doors of these tiles' rooms that may have been meant to join them."""
        room_of = self.layout.room_of
        rooms = [{room} for room in room_of[list(tiles)].tolist()]
        outer = [
            n for n, sides in self.layout.doors.items() if set(room_of[sides].tolist()) in rooms
        ]
        return f" to another room ({quoted(outer[0])} leads outdoors)" if outer else ""

    def _name_blockers(self, start: int, targets: Tiles) -> str:
        """Name the obstacles that border on both sides, or else on the smaller side."""
        layout = self.layout
        sides = {self.home_region(np.array([start])), self.home_region(targets)} - {NO_REGION}
        smaller = min(sides, key=lambda side: self._region_size[side], default=NO_REGION)
        bordering = {
            name: sides & set(self._regions_beside(thing.physical, layout.moves).ravel().tolist())
            for name, thing in self.obstacles
        }
        names = [name for name, borders in bordering.items() if len(borders) == 2]
        if not names and len(sides) == 2:
            names = [name for name, borders in bordering.items() if smaller in borders]
        listed = ", ".join(quoted(name) for name in names[:5]) or "objects"
        return f"the way is blocked by {listed}. Leave a free tile to pass"

    def _regions_beside(self, tiles: Tiles, moves: Moves | None = None) -> NDArray[np.int32]:
        """For each tile, its own region and those one straight move away."""
        allowed = (self.grid.moves if moves is None else moves)[tiles]
        beside = [tiles + self.frame.offset(m) * (allowed >> m & 1 == 1) for m in range(STRAIGHT)]
        return self.region[np.array([tiles, *beside])]


def _grid(layout: Layout, moves: Moves, free: Mask) -> PathGrid:
    frame = layout.frame
    flights = sorted(
        (origin, end, flight.length_m / frame.tile_m)
        for flight in layout.stairs.values()
        for lanes in flight.lanes()
        for origin, end in lanes
    )
    origins, ends, lengths = np.array(flights).reshape(-1, 3).T
    first_flight = np.searchsorted(origins, np.arange(frame.size + 1)).astype(np.int32)
    origins, ends = origins.astype(np.int64), ends.astype(np.int64)
    return PathGrid(frame, moves, free, layout.room_of, first_flight, origins, ends, lengths.copy())
