"""Makes the table `sensors`: what each sensor is, where it is, and what it is on."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from dwellsim.messages.rows import NEVER, Rows, labels
from dwellsim.messages.tables import SENSORS
from dwellsim.scenario import Scenario
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.space.actuators import light_name
from dwellsim.space.footprints import room_holding
from dwellsim.space.layout import NO_ROOM
from dwellsim.space.site import Spot


class SensorPlace(NamedTuple):
    """What is known of where a sensor is."""

    room: str | None = None
    room_kind: str | None = None
    object: str | None = None
    object_kind: str | None = None
    on_exit: bool = False
    spot: Spot | None = None
    wearer: str | None = None


def sensor_rows(
    entries: Mapping[str, Mapping[str, Any]],
    scenario: Scenario | None,
    logged: Mapping[str, SensorPlace] | None = None,
) -> Rows:
    """A row for each of these entries of run.json.

    `logged` has the places that a real log tells. Those on the `scenario`'s plan win over them.
    """
    known = _SensorLocator(scenario).places() if scenario else {}
    places = [known.get(name) or (logged or {}).get(name, SensorPlace()) for name in entries]
    installations = scenario.site.installations if scenario else {}
    texts = ("room", "room_kind", "object", "object_kind", "wearer")
    spots = [each.spot or Spot(NEVER, np.nan, np.nan) for each in places]
    installed = [NEVER if logged else installations.get(name, 0) for name in entries]
    return Rows(
        SENSORS.name,
        {
            "sensor": labels(list(entries)),
            "type": labels([entry["type"] for entry in entries.values()]),
            **{key: labels([getattr(each, key) for each in places]) for key in texts},
            "on_exit": np.array([each.on_exit for each in places], np.bool_),
            "floor": np.array([spot.floor for spot in spots], np.int64),
            "x": np.array([spot.x for spot in spots], np.float64),
            "y": np.array([spot.y for spot in spots], np.float64),
            "installed": np.array(installed, np.int64),
        },
    )


class _SensorLocator:
    """The finder of the places of a scenario's sensors, and of its radios, which may scan."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.plan = scenario, scenario.plan
        self.rooms = list(self.plan.layout.rooms)
        self.lights = {light_name(room) for room in self.rooms}

    def places(self) -> dict[str, SensorPlace]:
        radios = self.scenario.site.radios
        found = {
            radio.name: self._of_radio(radios.get(radio.name), radio.carrier)
            for radio in self.scenario.declared.radios
        }
        return found | {each.name: self._of_sensor(each) for each in self.scenario.sensors}

    def _of_radio(self, spot: Spot | None, carrier: str | None) -> SensorPlace:
        tile = -1 if spot is None else int(self.plan.frame.under(*map(np.asarray, spot)))
        room = NO_ROOM if tile < 0 else int(self.plan.layout.room_of[tile])
        return self._in(room)._replace(spot=spot, wearer=carrier)

    def _of_sensor(self, mounted: MountedSensor) -> SensorPlace:
        site, way = self.scenario.site, mounted.sensor.way()
        if way is None or not len(mounted.footprint.location):
            return SensorPlace(wearer=site.sensed[mounted.name].wearer)
        room = room_holding(self.plan.layout, mounted.footprint)
        host, kind, on_exit = None, None, False
        if way in ("door", "window"):
            host, kind = getattr(mounted.sensor, way), way
            opening = self.plan.fixtures[site.fixture(way, host)]
            room = min(opening.rooms, key=self._openness)
            on_exit = opening.kind == "exit" and mounted.sensor.type == "contact"
        elif way == "object":
            host = str(mounted.sensor.object)
            kind = self._kind_of_object(host)
        spot = site.spot_of_sensor(mounted.name)
        return self._in(room)._replace(object=host, object_kind=kind, on_exit=on_exit, spot=spot)

    def _in(self, room: int) -> SensorPlace:
        if room == NO_ROOM:
            return SensorPlace()
        return SensorPlace(self.rooms[room], self.plan.room_kinds[room])

    def _openness(self, room: int) -> tuple[bool, bool, int]:
        """A door belongs to the side for which this is less, such as the bathroom off a hall."""
        if room == NO_ROOM:
            return True, True, 0
        size = len(self.plan.layout.rooms[self.rooms[room]])
        return False, self.plan.room_kinds[room] == "hall", size

    def _kind_of_object(self, name: str) -> str | None:
        fixtures, actuators = self.plan.fixtures, self.scenario.spec.actuators
        if ("object", name) in fixtures.numbers:
            return fixtures[fixtures.numbers["object", name]].kind
        if name in actuators:
            return actuators[name].type
        return "light" if name in self.lights else None
