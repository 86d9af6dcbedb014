"""Puts a scenario's sensors on its plan."""

from collections import ChainMap
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from dwellsim.core.errors import Problems, quoted
from dwellsim.core.specs.calendar import Calendar
from dwellsim.messages.sharing import shared
from dwellsim.sensors.kinds import Sensor
from dwellsim.sensors.sight import Sight
from dwellsim.space import Footprint, Placer, Plan
from dwellsim.space.actuators import ActuatorSpec, light_name
from dwellsim.space.fixtures import Fixtures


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
    """Place the sensors, and return those that have a place. The others are reported."""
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
        if way == "wearer":
            if (wearer := getattr(sensor, way)) in people:
                mounted.append(MountedSensor(name, sensor, Footprint.of(everywhere[:0])))
            else:
                problems.unknown((*path, "wearer"), "person", wearer, people)
                problems.broken_names.add(name)
            continue
        host = None if way else Footprint(everywhere[:0], everywhere, True)
        if way in hosts:
            plug = way == "object" and sensor.fits_actuators()
            known = ChainMap(hosts[way], electric if plug else {})
            host = known.get(getattr(sensor, way))
            if host is None:
                problems.unknown((*path, way), way, getattr(sensor, way), known)
                problems.broken_names.add(name)
                continue
        if footprint := placer.place(sensor, path, host):
            mounted.append(MountedSensor(name, sensor, sensor.sensed_area(footprint, sight)))
    return mounted


def fit_among_furniture(
    mounted: list[MountedSensor], plan: Plan, calendar: Calendar, problems: Problems
) -> list[MountedSensor]:
    """Adjust the sensors' areas to the furniture, and report each that could never work."""
    settled = [each._replace(footprint=plan.clear_of_furniture(each.footprint)) for each in mounted]
    for name, sensor, footprint in settled:
        if problem := sensor.place_problem(plan, footprint):
            problems.add(("sensors", name), f"{quoted(name)} {problem}")
        for number, fault in enumerate(sensor.faults):
            if problem := fault.too_early(calendar) or sensor.fault_problem(fault):
                problems.add(("sensors", name, "faults", number), problem)
    return settled
