"""The places that a plan's motion sensors can tell apart, and the routes between them."""

from typing import NamedTuple

import numpy as np

from dwellsim.sensors.mounting import MountedSensor
from dwellsim.space import Plan, Tiles
from dwellsim.space.paths import find_path
from dwellsim.space.tiles import MOVES
from dwellsim.study.arrays import Flags, Floats


class SensedRoute(NamedTuple):
    """The shortest walk between two tiles. It is empty if there is none."""

    #: The distance from the start to each tile of the walk.
    metres: Floats
    #: For each sensor and each tile of the walk, whether the sensor sees the tile.
    seen: Flags


class Spots:
    """The floor, cut into patches that lie in one room and are seen by the same sensors.

    A spot is the tile in the middle of a patch. Sensors go by their number in `sensors`.
    """

    def __init__(self, plan: Plan, sensors: list[MountedSensor]) -> None:
        self.plan, self.sensors = plan, sensors
        #: For each sensor and tile, whether the sensor sees the tile.
        self.sees = np.zeros((len(sensors), plan.frame.size), np.bool_)
        for number, sensor in enumerate(sensors):
            self.sees[number, sensor.footprint.interact] = True
        self._region = plan.home_region(np.flatnonzero(self.sees.any(axis=0)))
        #: `beside` has, for each spot, the spots of the patches that touch its own.
        patches, self.beside = self._patches(self.in_reach(np.flatnonzero(plan.standable)))
        self.tiles = np.array([self._middle(np.array(patch)) for patch in patches], np.int64)
        #: For each sensor and spot, whether the sensor sees the spot.
        self.watched: Flags = self.sees[:, self.tiles]

    def in_reach(self, tiles: Tiles) -> Tiles:
        """Those that people can walk to, from the largest part of the plan that has a sensor."""
        return self.plan.reachable(self._region, tiles)

    def typical(self, sensor: int) -> int:
        """The tile that best stands for a sensor, which must see some tile in reach.

        Of the tiles that the fewest other sensors see, it is nearest to the middle of the view.
        """
        view, centre = self.sensors[sensor].footprint.interact, self.plan.frame.centre
        tiles = self.in_reach(view)
        (x, y), (middle_x, middle_y) = centre(tiles), np.mean(centre(view), axis=1)
        order = np.lexsort((np.hypot(x - middle_x, y - middle_y), self.sees[:, tiles].sum(axis=0)))
        return int(tiles[order[0]])

    def route(self, start: int, goal: int) -> SensedRoute:
        """From one tile to another, as a resident walks it with no path noise."""
        plan = self.plan
        steps = find_path(plan.grid, plan.search, int(start), int(goal), 0.0, np.uint64(0))
        path = plan.search.path[:steps]
        return SensedRoute(plan.search.cost[path] * plan.frame.tile_m, self.sees[:, path])

    def _patches(self, floor: Tiles) -> tuple[list[list[int]], list[set[int]]]:
        """The tiles of each patch, and the patches beside it."""
        watchers = map(bytes, np.packbits(self.sees[:, floor], axis=0).T)
        kinds = zip(self.plan.layout.room_of[floor].tolist(), watchers, strict=True)
        kind_of = dict(zip(floor.tolist(), kinds, strict=True))
        patch_of: dict[int, int] = {}
        patches: list[list[int]] = []
        for seed, kind in kind_of.items():
            if seed not in patch_of:
                patch_of[seed] = len(patches)
                patches.append(patch := [seed])
                for tile in patch:
                    for other in self._next_to(tile):
                        if other not in patch_of and kind_of.get(other) == kind:
                            patch_of[other] = patch_of[seed]
                            patch.append(other)
        around = ({other for tile in patch for other in self._next_to(tile)} for patch in patches)
        return patches, [{patch_of[tile] for tile in near if tile in patch_of} for near in around]

    def _next_to(self, tile: int) -> list[int]:
        grid, frame = self.plan.grid, self.plan.frame
        moves = int(grid.moves[tile])
        flights = grid.flight_to[grid.first_flight[tile] : grid.first_flight[tile + 1]].tolist()
        return [*(tile + frame.offset(m) for m in range(len(MOVES)) if moves >> m & 1), *flights]

    def _middle(self, patch: Tiles) -> int:
        """The tile nearest to the patch's centre, and off the furniture if any is."""
        x, y = self.plan.frame.centre(patch)
        order = np.lexsort((np.hypot(x - x.mean(), y - y.mean()), ~self.plan.grid.free[patch]))
        return int(patch[order[0]])
