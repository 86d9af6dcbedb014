"""Splits many sensors by place, so that a walk makes only those near it look ahead again."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dwellsim.messages.hazards import Damage
from dwellsim.messages.home import Switch
from dwellsim.messages.movement import Movement, Segments
from dwellsim.sensors.gauges import Gauge
from dwellsim.sensors.groups import SensorGroup
from dwellsim.sensors.kinds import PassiveSensor
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.sensor_set import SensorSet
from dwellsim.sensors.tile_index import TileSensorIndex
from dwellsim.space import Tiles
from dwellsim.space.segments import tiles_at_ends
from dwellsim.space.site import Site
from dwellsim.space.tiles import union

_SENSORS_IN_EACH, _FEWEST_PARTS = 20, 3
#: Each neighbourhood has its own indexes of all tiles, so their number is limited by memory.
_MOST_TILES_INDEXED = 4_000_000


def neighbourhoods(
    sensors: Mapping[int, MountedSensor], site: Site
) -> list[dict[int, MountedSensor]]:
    """Those that see only their own area, in parts that lie together. None if they are few."""
    local = [number for number, each in sensors.items() if _is_local(each)]
    count = min(len(local) // _SENSORS_IN_EACH, _MOST_TILES_INDEXED // site.plan.frame.size)
    if count < _FEWEST_PARTS:
        return []
    local.sort(key=lambda number: sensors[number].footprint.location[:1].tolist())
    parts = np.array_split(local, count)
    return [{number: sensors[number] for number in sorted(part.tolist())} for part in parts]


def _is_local(mounted: MountedSensor) -> bool:
    sensor = mounted.sensor
    return (
        sensor.source.is_local if isinstance(sensor, Gauge) else isinstance(sensor, PassiveSensor)
    )


class _LatestMovement(NamedTuple):
    """The neighbourhoods that an agent's latest movement touches, and those that were given it."""

    touched: frozenset[int]
    told: frozenset[int]
    #: Movement that is sent from then on replaces none of it.
    settled_at: int


class MovementRouter:
    """Finds the neighbourhoods that a message concerns."""

    def __init__(self, groups: Sequence[SensorGroup], site: Site) -> None:
        self.groups, self.frame = list(groups), site.plan.frame
        areas = {n: _tiles_that_matter(group.sensors, site) for n, group in enumerate(groups)}
        self.index = TileSensorIndex.of(areas, self.frame.size)
        self.by_fixture: dict[int, list[SensorGroup]] = {}
        for group in groups:
            for fixture in group.sensors.members.fixtures:
                self.by_fixture.setdefault(fixture, []).append(group)
        self.latest: dict[int, _LatestMovement] = {}

    def concerned(self, now: int, message: object) -> list[SensorGroup]:
        """Call it once for each message, in order."""
        if isinstance(message, Switch):
            return self.by_fixture.get(message.fixture, [])
        if not isinstance(message, Movement):
            return self.groups if isinstance(message, Damage) else []
        return [self.groups[number] for number in sorted(self._to_tell(now, message.segments))]

    def _to_tell(self, now: int, segments: Segments) -> frozenset[int]:
        """Those that the agents go to, those that they may leave, and those with a stale plan."""
        if not len(segments):
            return frozenset()
        tiles = np.concatenate(tiles_at_ends(segments, self.frame))
        told = touched = frozenset(self.index.watchers(tiles))
        agents = set(segments["agent"].tolist())
        for agent in agents & self.latest.keys():
            before = self.latest[agent]
            told |= before.told if now < before.settled_at else before.touched
        settled_at = int(np.minimum(segments["start"] + 1, segments["end"]).max())
        self.latest |= dict.fromkeys(agents, _LatestMovement(touched, told, settled_at))
        return told


def _tiles_that_matter(sensors: SensorSet, site: Site) -> Tiles:
    """Its sensors' areas, and both sides of the doors that they watch or look through."""
    footprints, doorways = [each.footprint for each in sensors.members.sensors], site.doorways
    steps = doorways.steps[np.isin(doorways.doors, list(sensors.members.fixtures))]
    behind = [tiles for each in footprints for _, tiles in each.behind_doors]
    return union([steps // site.plan.frame.size, *behind, *(each.interact for each in footprints)])
