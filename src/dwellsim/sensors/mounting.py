"""Puts a scenario's sensors on its plan."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from dwellsim.errors import Problems, quoted
from dwellsim.sensors.kinds import PassiveSensor, Sensor
from dwellsim.space import Footprint, Placer
from dwellsim.space.raster import Mask
from dwellsim.space.spec import Area


class Mounted(NamedTuple):
    """A sensor in its place. Read-only, so every copy of a simulation shares it."""

    name: str
    sensor: Sensor
    footprint: Footprint

    def __deepcopy__(self, memo: object) -> Self:
        return self


def mount(
    sensors: Mapping[str, Sensor], placer: Placer, objects: Mapping[str, Footprint]
) -> list[Mounted]:
    """Those that can be placed; the others are reported."""
    layout, problems = placer.layout, placer.problems
    hosts = {
        "object": objects,
        "room": {name: Footprint(tiles, tiles, True) for name, tiles in layout.rooms.items()},
        "door": {name: Footprint(tiles, tiles, True) for name, tiles in layout.doors.items()},
    }
    everywhere = np.flatnonzero(layout.is_floor)
    mounted = []
    for name, sensor in sensors.items():
        path = ("sensors", name)
        way = next((way for way in sensor.ways if getattr(sensor, way) is not None), None)
        host = None if way else Footprint(everywhere[:0], everywhere, True)
        if way in hosts:
            host = hosts[way].get(getattr(sensor, way))
            if host is None:
                problems.unknown((*path, way), way, getattr(sensor, way), hosts[way])
                problems.broken_names.add(name)
                continue
        if footprint := placer.place(sensor, path, host):
            mounted.append(Mounted(name, sensor, footprint))
    return mounted


def check_reach(mounted: list[Mounted], standable: Mask, problems: Problems) -> None:
    """Report passive sensors that could never fire, unless their tiles were listed one by one."""
    for name, sensor, footprint in mounted:
        listed = isinstance(sensor.interact, Area) and sensor.interact.tiles is not None
        if (
            isinstance(sensor, PassiveSensor)
            and not listed
            and not standable[footprint.interact].any()
        ):
            problems.add(
                ("sensors", name),
                f"{quoted(name)} could never fire: nobody can stand in the area that it covers. "
                "Give it a range, or move it off the furniture.",
            )
