"""The places that a plan's motion sensors can tell apart, and the short walks between them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dwellsim.sensors.mounting import MountedSensor
from dwellsim.space import Plan, Tiles
from dwellsim.space.paths import find_path
from dwellsim.space.tiles import MOVES
from dwellsim.study.arrays import Flags

#: Seconds in a tick, the step of time in which people are tracked.
TICK = 0.25
#: Brisk, in m/s. Slower progress is a walk with pauses.
SPEED = 1.5


class SpotWalk(NamedTuple):
    """From a spot to a spot; or with both the same, a tick of moving about on one."""

    start: int
    goal: int
    seconds: float
    #: For each tick and sensor, whether that one sees it.
    seen: Flags


class Spots:
    """A spot is the middle of a patch of floor that the same sensors see."""

    def __init__(self, plan: Plan, sensors: list[MountedSensor]) -> None:
        self.plan, self.sensors = plan, sensors
        watched = np.concatenate([each.footprint.interact for each in sensors])
        floor = plan.reachable(plan.home_region(watched), np.flatnonzero(plan.standable))
        self._watchers: dict[int, list[int]] = defaultdict(list)
        for number, each in enumerate(sensors):
            for tile in each.footprint.interact.tolist():
                self._watchers[tile].append(number)
        patches, self._beside = self._patches(floor)
        self.tiles = [self._middle(np.array(patch)) for patch in patches]

    def watchers(self, spot: int) -> list[int]:
        return self._watchers[self.tiles[spot]]

    def walks(self) -> Iterator[SpotWalk]:
        """To each patch that is at most two away, and on each spot."""
        for spot, beside in enumerate(self._beside):
            seen = np.zeros((1, len(self.sensors)), np.bool_)
            seen[0, self.watchers(spot)] = True
            yield SpotWalk(spot, spot, TICK, seen)
            for goal in sorted(beside.union(*(self._beside[n] for n in beside)) - {spot}):
                if walk := self.walk(spot, goal):
                    yield walk

    def walk(self, start: int, goal: int) -> SpotWalk | None:
        """As a resident takes it, with no path noise."""
        plan, ends = self.plan, (self.tiles[start], self.tiles[goal])
        path = plan.search.path[: find_path(plan.grid, plan.search, *ends, 0.0, np.uint64(0))]
        if not len(path):
            return None
        arrivals = plan.search.cost[path] * plan.frame.tile_m / SPEED
        seen = np.zeros((max(round(arrivals[-1] / TICK), 1), len(self.sensors)), np.bool_)
        # For the sensors, the tile changes half-way through a step.
        changes = np.concatenate([[0], (arrivals[1:] + arrivals[:-1]) / 2, arrivals[-1:]])
        ticks = np.minimum(changes / arrivals[-1] * len(seen), len(seen) - 1).astype(int)
        for tile, first, last in zip(path.tolist(), ticks, ticks[1:], strict=False):
            seen[first : last + 1, self._watchers[tile]] = True
        return SpotWalk(start, goal, float(arrivals[-1]), seen)

    def _patches(self, floor: Tiles) -> tuple[list[list[int]], list[set[int]]]:
        """The tiles of each, and the patches beside it."""
        patch_of = dict.fromkeys(floor.tolist(), -1)
        patches: list[list[int]] = []
        for seed in patch_of:
            if patch_of[seed] < 0:
                patch_of[seed] = len(patches)
                patches.append(patch := [seed])
                for tile in patch:
                    for other in self._next_to(tile):
                        if patch_of.get(other) == -1 and self._kind(other) == self._kind(seed):
                            patch_of[other] = patch_of[seed]
                            patch.append(other)
        beside = [
            {
                patch_of[other]
                for tile in patch
                for other in self._next_to(tile)
                if other in patch_of
            }
            for patch in patches
        ]
        return patches, beside

    def _kind(self, tile: int) -> tuple[list[int], int]:
        return self._watchers[tile], int(self.plan.layout.room_of[tile])

    def _next_to(self, tile: int) -> list[int]:
        grid, frame = self.plan.grid, self.plan.frame
        moves = int(grid.moves[tile])
        flights = grid.flight_to[grid.first_flight[tile] : grid.first_flight[tile + 1]].tolist()
        return [*(tile + frame.offset(m) for m in range(len(MOVES)) if moves >> m & 1), *flights]

    def _middle(self, patch: Tiles) -> int:
        """Off the furniture, if it can be."""
        x, y = self.plan.frame.centre(patch)
        return int(
            patch[
                np.lexsort((np.hypot(x - x.mean(), y - y.mean()), ~self.plan.grid.free[patch]))[0]
            ]
        )
