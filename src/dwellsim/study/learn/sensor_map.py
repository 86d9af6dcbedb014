"""One spot for each sensor that shows where people are, with distances, zones and names."""

from collections.abc import Collection
from copy import copy
from itertools import combinations

import numpy as np

from dwellsim.scenario import Scenario
from dwellsim.sensors.gauges import MotionSensor
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.space import Tiles
from dwellsim.space.footprints import middle
from dwellsim.space.furniture import words_in
from dwellsim.space.layout import NO_ROOM
from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.study.evidence.spots import Spots
from dwellsim.study.script_writer import fresh_name

#: The kind of the objects that mark where people stop.
SPOT = "spot"
_ZONE_M = 2.6  # from its busiest spot
#: From so many motion sensors on, a walk sets off a row of them.
DENSE = 16
_LONG_HOME_M = 15
_BESIDE_M = 0.8
_BY_THE_DOOR_M = 1.3  # beyond the spot that is nearest to it


class SensorMap:
    """The plan as its sensors show it, with one spot for each sensor.

    They are the motion sensors, and perhaps some on objects that no motion sensor sees.
    A sensor and its spot go by their number in `sensors`. Each sensor must see a tile in reach.
    """

    def __init__(self, scenario: Scenario, sensors: list[MountedSensor]) -> None:
        self.scenario, self.plan, self.sensors = scenario, scenario.plan, sensors
        self._spots = spots = Spots(self.plan, sensors)
        self.is_motion = np.array([isinstance(each.sensor, MotionSensor) for each in sensors])
        self.is_mat = np.array([each.sensor.type == "pressure" for each in sensors])
        exits = {fixture.name for fixture in self.plan.fixtures if fixture.kind == "exit"}
        self.on_exit = np.array([each.sensor.door in exits for each in sensors])
        #: Whether motion sensors follow people step by step, and not only from room to room.
        self.is_dense = bool(self.is_motion.all() and len(sensors) >= DENSE)
        self.tiles = np.array([self._tile(number) for number in range(len(sensors))])
        #: Whether the first sensor sees the second's spot.
        self.overlooks: Flags = spots.sees[:, self.tiles] & np.outer(self.is_motion, self.is_motion)
        #: The length of the walk between two spots, and the number of sensors that see a part
        #: of it that the sensors at its two ends do not.
        self.metres: Floats = np.zeros(self.overlooks.shape)
        self.passed: Integers = np.zeros(self.overlooks.shape, np.int64)
        for a, b in combinations(range(len(sensors)), 2):
            metres, seen = spots.route(self.tiles[a], self.tiles[b])
            unseen = ~seen[a] & ~seen[b]
            self.metres[a, b] = self.metres[b, a] = metres.max(initial=0)
            self.passed[a, b] = self.passed[b, a] = (
                seen[self.is_motion][:, unseen].any(axis=1).sum()
            )
        #: For each spot, its floor; or which end it is at, in a long home of one floor.
        self.parts = self._parts()
        #: For each outer door, the spots at which someone is last seen as they leave by it.
        self.exits: dict[str, Flags] = {}
        for fixture in self.plan.fixtures:
            away = self.metres_to(fixture.footprint.interact) if fixture.kind == "exit" else None
            if away is not None:
                self.exits[fixture.name] = away <= away.min() + _BY_THE_DOOR_M
        self.names = self._names()

    def as_sparse(self) -> "SensorMap":
        """The same map, for a twin that is fitted turn by turn."""
        sparse = copy(self)
        sparse.is_dense = False
        return sparse

    def metres_to(self, area: Tiles) -> Floats | None:
        """The walking distance from each spot to the area, or None if nobody can walk there."""
        if not len(area := self._spots.in_reach(area)):
            return None
        goal = middle(self.plan.layout, area)
        return np.array(
            [self._spots.route(tile, goal).metres.max(initial=0) for tile in self.tiles]
        )

    def zones(self, busyness: Floats) -> Integers:
        """For each spot, the busy spot nearby, in the same room, that is its zone's centre.

        Unless the sensors are dense, each motion sensor is a zone, and so are a room's objects.
        """
        room = self.plan.layout.room_of[self.tiles]
        if not self.is_dense:
            together = (room[:, None] == room) & ~self.is_motion & ~self.is_motion[:, None]
            mates = (together | np.eye(len(room), dtype=bool)) * (busyness + 1)
            return np.asarray(mates.argmax(axis=1))
        apart = np.where(room[:, None] == room, self.metres, np.inf)
        centres: list[int] = []
        for spot in np.argsort(-busyness, kind="stable").tolist():
            if (apart[spot, centres] > _ZONE_M).all():
                centres.append(spot)
        return np.array([centres[nearest] for nearest in apart[:, centres].argmin(axis=1)])

    def room_kind(self, spot: int) -> str | None:
        room = int(self.plan.layout.room_of[self.tiles[spot]])
        return None if room == NO_ROOM else self.plan.room_kinds[room]

    def seat(self, spot: int, person: str, people: Collection[str], kinds: list[str]) -> str | None:
        """Furniture in full view of the spot's sensor: the person's own, or else nobody's."""
        found = []
        for name, footprint in self.scenario.objects.items():
            kind = self.plan.fixtures[self.plan.fixtures.numbers["object", name]].kind
            if kind in kinds and len(tiles := self._spots.in_reach(footprint.interact)):
                given = self.scenario.spec.plan.objects[name].owners()
                owners = {p for p in people if p in given or p.casefold() in words_in(name)}
                if self._spots.sees[spot, tiles].all() and (person in owners or not owners):
                    found.append((kinds.index(kind), not owners, name))
        return min(found)[-1] if found else None

    def _tile(self, number: int) -> int:
        """A tile in the sensor's view; or for a mat, the nearest free one that is on no mat."""
        tile = self._spots.typical(number)
        floor = self._spots.in_reach(np.flatnonzero(self.plan.grid.free))
        floor = floor[self.plan.layout.room_of[floor] == self.plan.layout.room_of[tile]]
        floor = floor[~self._spots.sees[self.is_mat][:, floor].any(axis=0)]
        if not self.is_mat[number] or not len(floor):
            return tile
        centre = self.plan.frame.centre
        return int(floor[np.hypot(*(np.array(centre(floor)).T - centre(tile)).T).argmin()])

    def _parts(self) -> Integers:
        parts: Integers = self.plan.frame.address(self.tiles)[0]
        if np.ptp(parts) or self.metres.max() < _LONG_HOME_M:
            return parts
        ends = list(np.unravel_index(self.metres.argmax(), self.metres.shape))
        for _ in range(3):  # two medoids
            parts = self.metres[ends].argmin(axis=0)
            ends = [self.metres[parts == part].sum(axis=0).argmin() for part in (0, 1)]
        return parts

    def _names(self) -> list[str]:
        """Name each spot after an object beside it, or its room. A sensor might be moved."""
        layout, frame = self.plan.layout, self.plan.frame
        fixtures = [fixture for fixture in self.plan.fixtures if fixture.kind != SPOT]
        objects = {each.name: each.footprint for each in fixtures if each.family == "object"}
        taken = {*self.scenario.spec.sensors, *(f.name for f in fixtures if f.family != "lid")}
        taken |= {sensor.object for sensor in self.scenario.spec.sensors.values() if sensor.object}
        names = []
        for tile in self.tiles.tolist():
            stem, nearest = f"in_{layout.room_name(tile) or 'home'}", _BESIDE_M
            for name, footprint in objects.items():
                tiles = footprint.physical
                tiles = tiles[frame.address(tiles)[0] == frame.address(tile)[0]]
                tiles = tiles[layout.room_of[tiles] == layout.room_of[tile]]
                away = np.hypot(*(np.array(frame.centre(tiles)).T - frame.centre(tile)).T)
                if away.min(initial=np.inf) < nearest:
                    stem, nearest = f"by_{name}", away.min()
            names.append(fresh_name(stem, taken))
        return names
