"""Puts a scenario's sensors on its plan."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from dwellsim.errors import Problems, quoted
from dwellsim.sensors.kinds import PassiveSensor, Sensor
from dwellsim.space import Footprint, Placer, Plan
from dwellsim.space.paths import NO_REGION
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
        "room": {name: Footprint.of(tiles) for name, tiles in layout.rooms.items()},
        "door": {name: Footprint.of(tiles) for name, tiles in layout.doors.items()},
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


def settle(mounted: list[Mounted], plan: Plan, problems: Problems) -> list[Mounted]:
    """The sensors among the furniture. A passive one that could never fire is reported."""
    settled = [each._replace(footprint=plan.settled(each.footprint)) for each in mounted]
    for name, sensor, footprint in settled:
        # Linac's plans list tiles one by one, and may hold such sensors.
        listed = isinstance(sensor.interact, Area) and sensor.interact.tiles is not None
        watches = isinstance(sensor, PassiveSensor) and not listed
        if watches and plan.home_region(footprint.interact) == NO_REGION:
            problems.add(
                ("sensors", name),
                f"{quoted(name)} could never fire: nobody can walk into the area that it covers. "
                "Give it a range or an object, or move it off the furniture.",
            )
    return settled
