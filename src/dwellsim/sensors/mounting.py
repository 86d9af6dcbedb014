"""Puts a scenario's sensors on its plan."""

from collections import ChainMap
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from dwellsim.core.errors import Problems, quoted
from dwellsim.core.specs.calendar import Calendar
from dwellsim.messages.sharing import shared
from dwellsim.sensors.faults import NUMERIC, SensorFault
from dwellsim.sensors.gauges import (
    AirGauge,
    Gauge,
    MotionSensor,
    NumberGauge,
    PowerSensor,
    WearableSensor,
)
from dwellsim.sensors.kinds import Sensor
from dwellsim.sensors.sight import Sight
from dwellsim.space import Footprint, Placer, Plan
from dwellsim.space.actuators import ActuatorSpec, light_name
from dwellsim.space.fixtures import Fixtures
from dwellsim.space.footprints import room_holding
from dwellsim.space.layout import NO_ROOM
from dwellsim.space.paths import NO_REGION
from dwellsim.space.spec import AreaSpec
from dwellsim.space.tiles import union


@shared
class MountedSensor(NamedTuple):
    """A sensor in its place. Read-only, so every copy of a simulation shares it."""

    name: str
    sensor: Sensor
    footprint: Footprint


def mount(
    sensors: Mapping[str, Sensor],
    placer: Placer,
    fixtures: Fixtures,
    people: Collection[str],
    actuators: Mapping[str, ActuatorSpec],
) -> list[MountedSensor]:
    """Those that can be placed; the others are reported."""
    layout, problems = placer.layout, placer.problems
    hosts = {
        "object": {f.name: f.footprint for f in fixtures if f.family == "object"},
        "window": {f.name: f.footprint for f in fixtures if f.family == "window"},
        "room": {name: Footprint.of(tiles) for name, tiles in layout.rooms.items()},
        "door": {name: Footprint.of(tiles) for name, tiles in layout.doors.items()},
    }
    rooms = hosts["room"]
    electric = {name: rooms[each.room] for name, each in actuators.items() if each.room in rooms}
    electric |= {light_name(room): footprint for room, footprint in rooms.items()}
    everywhere = np.flatnonzero(layout.is_floor)
    mounted, sight = [], Sight(layout, fixtures)
    for name, sensor in sensors.items():
        path = ("sensors", name)
        way = sensor.way()
        if isinstance(sensor, WearableSensor):
            if sensor.wearer in people:
                mounted.append(MountedSensor(name, sensor, Footprint.of(everywhere[:0])))
            else:
                problems.unknown((*path, "wearer"), "person", sensor.wearer, people)
                problems.broken_names.add(name)
            continue
        host = None if way else Footprint(everywhere[:0], everywhere, True)
        if way in hosts:
            plug = way == "object" and isinstance(sensor, PowerSensor)
            known = ChainMap(hosts[way], electric if plug else {})
            host = known.get(getattr(sensor, way))
            if host is None:
                problems.unknown((*path, way), way, getattr(sensor, way), known)
                problems.broken_names.add(name)
                continue
        if footprint := placer.place(sensor, path, host):
            if isinstance(sensor, MotionSensor):
                footprint = sight.seen(sensor, footprint)
            mounted.append(MountedSensor(name, sensor, footprint))
    return mounted


def settle(
    mounted: list[MountedSensor], plan: Plan, calendar: Calendar, problems: Problems
) -> list[MountedSensor]:
    """The sensors among the furniture. One that could never work is reported."""
    settled = [each._replace(footprint=plan.settled(each.footprint)) for each in mounted]
    for name, sensor, footprint in settled:
        # Linac's plans list tiles one by one, and may hold such sensors.
        listed = isinstance(sensor.interact, AreaSpec) and sensor.interact.tiles is not None
        covered = union([footprint.interact, *(tiles for _, tiles in footprint.behind_doors)])
        if sensor.watches and not listed and plan.home_region(covered) == NO_REGION:
            problems.add(
                ("sensors", name),
                f"{quoted(name)} could never fire: nobody can walk into the area that it covers. "
                "Give it a range or an object, or move it off the furniture.",
            )
        if isinstance(sensor, AirGauge) and room_holding(plan.layout, footprint) == NO_ROOM:
            problems.add(
                ("sensors", name), f"{quoted(name)} must be in one of plan.rooms to sense its air."
            )
        for number, fault in enumerate(sensor.faults):
            if complaint := fault.too_early(calendar) or _misfit(fault, sensor):
                problems.add(("sensors", name, "faults", number), complaint)
    return settled


def _misfit(fault: SensorFault, sensor: Sensor) -> str | None:
    if isinstance(sensor, Gauge) and sensor.states and fault.type in NUMERIC:
        return (
            f"{fault.type} changes a number, and a {sensor.type} sensor has only two states. "
            "Use false_trigger, dropout or stuck."
        )
    if isinstance(sensor, NumberGauge) and fault.type == "false_trigger" and not fault.size:
        return f"a false trigger of a {sensor.type} sensor is a spike. Give its size."
    return None
